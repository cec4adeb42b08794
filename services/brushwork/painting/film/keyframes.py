"""Chooses which frames are painted. It looks at the frames alone, and not at any paint."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from brushwork.api import slices
from brushwork.imaging.palette import Pixels
from brushwork.painting.film.motion import STILL, View, camera_motion, match, moved
from brushwork.painting.film.spans import Paintwork, Span, Tracked
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, resize

LONGEST_SPAN = 24  # frames
KEPT_BYTES = 150_000_000  # of one span's frames; a span of very large ones is shorter
_WRONG = 16.0  # levels of error from which a place is not what the keyframe showed
_DOUBTFUL = 11.0  # and from which paint from two keyframes would make a ghost
# Shares of a frame. A keyframe is due when so much is wrong or new, and cannot be put off if the next frame
# leaves so much of it lost. A cut turns so much wrong at once.
_MOST_WRONG, _MOST_UNSEEN, _MOST_LOST, _CUT = 0.004, 0.25, 0.002, 0.2
_MOST_WRONG_FEATURES = 0.04  # of the eyes and mouths
_FEATURE = 0.25  # from which their map counts


class Keyframes:
    """With `keep_frames`, each step holds its frame."""

    def __init__(self, frames: Iterable[Pixels], *, keep_frames: bool) -> None:
        self._spans, self._keep_frames = self._find(iter(frames)), keep_frames
        self._waiting: list[Tracked] = []  # the frames since the last keyframe
        self._features: Array | None = None

    def next(self, features: Array | None = None) -> Span | None:
        """`features` is a map of the eyes and mouths in the last keyframe, where a small change matters."""
        if features is not None:
            self._features = features
        return next(self._spans, None)

    def _find(self, frames: Iterator[Pixels]) -> Iterator[Span]:
        if (first := next(frames, None)) is None:
            return
        self._paintwork, due = Paintwork(_view(first)), False
        yield self._paintwork.opening(first)
        longest = min(max(KEPT_BYTES // first.nbytes, 2), LONGEST_SPAN) if self._keep_frames else LONGEST_SPAN
        for frame in frames:
            slices.checkpoint()
            tracked = self._track(frame, view := _view(frame))
            if due and not self._bridges(tracked):
                yield self._advance()
                tracked, due = self._track(frame, view), False
            if _share_wrong(tracked) - sum(map(_share_wrong, self._waiting[-1:])) > _CUT:
                if self._waiting:
                    yield self._advance()
                self._paintwork, due = Paintwork(view, self._paintwork), False
                yield self._paintwork.opening(frame)
                continue
            if self._waiting and not self._keep_frames:
                self._waiting[-1].frame = None
            self._waiting.append(tracked)
            if due or len(self._waiting) == longest:
                yield self._advance()
            due = bool(self._waiting) and self._is_due(tracked)
        if self._waiting:
            yield self._advance()

    def _track(self, frame: Pixels, view: View) -> Tracked:
        key, before = self._paintwork.key, self._waiting[-1] if self._waiting else None
        camera = camera_motion(view, key, before.camera if before else STILL)
        return Tracked(frame, view, camera, match(view, key, camera, before.back if before else None))

    def _advance(self) -> Span:
        waiting, self._waiting = self._waiting, []
        if self._features is not None:
            self._features = moved(resize(self._features, self._paintwork.key.shape), waiting[-1].back.flow)
        return self._paintwork.advance(waiting)

    def _is_due(self, frame: Tracked) -> bool:
        return (
            _share_wrong(frame) > _MOST_WRONG
            or 1 - frame.back.seen.mean() > _MOST_UNSEEN
            or self._spoils_a_face(frame, frame.back.error > _WRONG)
        )

    def _bridges(self, following: Tracked) -> bool:
        """Whether what the frame that is due lacks from the last keyframe is in the frame that follows it."""
        frame = self._waiting[-1]
        back, ahead = frame.back, frame.match_with(following)
        lost = ((back.error > _DOUBTFUL) | (back.seen == 0)) & ((ahead.error > _DOUBTFUL) | (ahead.seen == 0))
        blots = cv2.morphologyEx(lost.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))  # slivers never show
        return blots.mean() <= _MOST_LOST and not self._spoils_a_face(frame, lost & (back.error > _WRONG))

    def _spoils_a_face(self, frame: Tracked, wrong: Array) -> bool:
        if self._features is None or self._features.max() < _FEATURE:
            return False
        on_features = wrong[moved(resize(self._features, wrong.shape), frame.back.flow) >= _FEATURE]
        return bool(on_features.sum() > max(_MOST_WRONG_FEATURES * len(on_features), 2))


def _view(frame: Pixels) -> View:
    height, width = working_shape(*frame.shape[:2])
    return View(frame, (height // 2, width // 2))


def _share_wrong(frame: Tracked) -> float:
    return float((frame.back.error * frame.back.seen > _WRONG).mean())
