"""Chooses which frames are painted, and where their paint is needed. It looks at the frames alone, not at any paint.

The frames between two keyframes take their paint from both, so what is being revealed is already painted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from brushwork.api import slices
from brushwork.imaging.palette import Pixels
from brushwork.painting.film.motion import STILL, Match, View, camera_motion, match, moved, size_of, steadied
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, F, blur, clouds, ramp, resize
from brushwork.painting.shot import Shot

LONGEST_SPAN = 24  # frames
_WRONG = 16.0  # levels of error from which a place is not what the keyframe showed
_MOST_WRONG = 0.004  # the share of a frame that may be so before it is painted
_MOST_WRONG_FEATURES = 0.04  # the same, of the eyes and mouths
_MOST_UNSEEN = 0.25
_FEATURE = 0.25  # from which their map counts
_CUT = 0.2  # the share that turns wrong from one frame to the next
_STALE = 9.0  # levels by which a place may change before it is painted again
_MOST_WEAR = 0.45  # see Paintwork
_WEAR_OF_MOVING = 0.04  # each time that paint is resampled
_REACH = 11  # cells across which a thing's colour gets into the marks around it
_OTHER_SCENE = 0.55, 0.25  # the share of colours that differ from the shot's first frame's: gradually, and at a cut


@dataclass(frozen=True)
class Step:
    """How one frame is made from the paint of the keyframes before and after it."""

    frame: Pixels | None  # if it was asked for
    time: float  # from 0 at the one to 1 at the other
    back: Array | None  # flows to those two
    ahead: Array | None
    share: Array | None  # of the later one's paint; None for none


@dataclass(frozen=True)
class Span:
    """The frames after one keyframe, up to and with the next."""

    steps: list[Step]
    key: Pixels  # the last of them
    fresh: Array  # from 0 to 1: where the keyframe needs new paint
    shot: Shot


@dataclass(frozen=True)
class _Tracked:
    frame: Pixels | None
    view: View
    camera: Array
    back: Match


class Keyframes:
    def __init__(self, frames: Iterable[Pixels], *, keep_frames: bool) -> None:
        self._spans = self._find(frames, keep_frames)
        self._features: Array | None = None

    def next(self, features: Array | None = None) -> Span | None:
        """`features` is a map of the eyes and mouths in the last keyframe, where a small change matters."""
        self._features = features
        return next(self._spans, None)

    def _find(self, frames: Iterable[Pixels], keep_frames: bool) -> Iterator[Span]:
        paintwork: _Paintwork | None = None
        waiting: list[_Tracked] = []
        wrong_before, before = 0.0, np.empty(0, np.uint8)
        for frame in frames:
            slices.checkpoint()
            height, width = working_shape(*frame.shape[:2])
            view, kept = View(frame, (height // 2, width // 2)), frame if keep_frames else None
            if paintwork:
                if self._features is not None:
                    paintwork.features, self._features = resize(self._features, view.shape), None
                camera = camera_motion(view, paintwork.key, waiting[-1].camera if waiting else STILL)
                back = match(view, paintwork.key, camera, waiting[-1].back if waiting else None)
                wrong = float((back.error * back.seen > _WRONG).mean())
            if not paintwork or wrong - wrong_before > _CUT:
                if paintwork and waiting:
                    yield paintwork.advance(waiting, before)
                paintwork, waiting = _Paintwork(view, paintwork), []
                yield Span([Step(kept, 1, None, None, None)], frame, np.ones(view.shape, F), paintwork.shot)
            else:
                waiting.append(_Tracked(kept, view, camera, back))
                if wrong > _MOST_WRONG or len(waiting) == LONGEST_SPAN or paintwork.is_left_behind(back):
                    yield paintwork.advance(waiting, frame)
                    waiting = []
            wrong_before, before = wrong if waiting else 0, frame
        if paintwork and waiting:
            yield paintwork.advance(waiting, before)


class _Paintwork:
    """The state of the paint at the last keyframe.

    `drift` is how far each place has changed since it was painted. `wear` is how far its paint has been stretched, as
    a share of its size, plus a little for each resampling.
    """

    def __init__(self, key: View, earlier: "_Paintwork | None") -> None:
        self.key, self.features = key, np.zeros(key.shape, F)
        self._drift, self._wear = np.zeros((*key.shape, 3), F), np.zeros(key.shape, F)
        self._rng = np.random.default_rng(0)
        self.shot, self._colours = Shot(), _histogram(key)
        if earlier and earlier._colours_changed(key) < _OTHER_SCENE[1]:  # a jolt or a flash, and not a cut
            self.shot, self._colours = earlier.shot, earlier._colours

    def _colours_changed(self, view: View) -> float:
        return float(np.abs(_histogram(view) - self._colours).sum()) / 2

    def is_left_behind(self, frame: Match) -> bool:
        """Whether the frame has moved far from the keyframe, or a face has blinked or spoken."""
        if 1 - frame.seen.mean() > _MOST_UNSEEN:
            return True
        if self.features.max() < _FEATURE:
            return False
        on_features = frame.error[moved(self.features, frame.flow) >= _FEATURE]
        return bool((on_features > _WRONG).sum() > max(_MOST_WRONG_FEATURES * len(on_features), 2))

    def advance(self, waiting: list[_Tracked], frame: Pixels) -> Span:
        """Makes the last of `waiting`, which is `frame`, the keyframe."""
        last = waiting[-1]
        flow = last.back.flow
        drift, wear = moved(self._drift, flow) + last.back.difference, moved(self._wear, flow) + _wear(flow)
        fresh = self._fresh(drift, wear, last.back.seen)
        if self._colours_changed(last.view) > _OTHER_SCENE[0]:  # as after a fade, which no palette outlasts
            self.shot, self._colours, fresh = Shot(), _histogram(last.view), np.ones_like(fresh)
        steps = _steps_before(waiting, fresh)
        self.key, self.features = last.view, moved(self.features, flow)
        self._drift, self._wear = drift * (1 - fresh)[..., None], wear * (1 - fresh)
        return Span([*steps, Step(last.frame, 1, flow, None, None)], frame, fresh, self.shot)

    def _fresh(self, drift: Array, wear: Array, seen: Array) -> Array:
        """With an uneven edge, since a straight seam would show."""
        changed = blur(size_of(drift), 1) * seen > _STALE
        stale = changed | (blur(wear, 2) > _MOST_WEAR) | (seen < 0.5)
        if not stale.any():
            return np.zeros_like(seen)
        grown = cv2.dilate(stale.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_REACH, _REACH)))
        uneven = np.clip(clouds(self._rng, seen.shape, 5), -2, 2)
        return np.maximum(ramp(blur(grown.astype(F), 2.5) + 0.13 * uneven, 0.35, 0.55), stale)


def _steps_before(waiting: list[_Tracked], fresh: Array) -> list[Step]:
    """For all but the last frame, which is the keyframe.

    New paint comes in over the span, and sooner or later where only one keyframe shows what is there.
    """
    *frames, key = waiting
    backs = steadied([None, *(each.back.flow for each in waiting)])
    times = [(index + 1) / len(waiting) for index in range(len(frames))]
    if not fresh.any():
        return [Step(each.frame, time, back, None, None) for each, time, back in zip(frames, times, backs, strict=True)]
    flows: list[Array | None] = [None]
    shares, ahead = [], None
    for frame, time in zip(frames[::-1], times[::-1], strict=True):
        slices.checkpoint()
        ahead = match(frame.view, key.view, frame.camera @ np.linalg.inv(key.camera), ahead)
        old, new = _trust(frame.back), _trust(ahead)
        wanted = np.maximum(moved(fresh, ahead.flow), 1 - np.minimum(4 * old, 1))
        shares.append(wanted * time * new / (time * new + (1 - time) * old))
        flows.append(ahead.flow)
    aheads = [*steadied(flows), flows[-1]][: len(frames)]
    parts = zip(frames, times, backs, aheads[::-1], shares[::-1], strict=True)
    return [Step(each.frame, time, back, flow, share) for each, time, back, flow, share in parts]


def _trust(found: Match) -> Array:
    """From near 0 to 1."""
    error = blur(cv2.dilate(found.error, np.ones((3, 3), np.uint8)), 1.5) / _STALE
    return found.seen / (1 + np.square(error * error)) + F(1e-6)


def _wear(flow: Array | None) -> Array | float:
    if flow is None:
        return 0
    (xx, yx), (xy, yy) = (cv2.split(cv2.Sobel(flow, -1, dx, 1 - dx, scale=1 / 8)) for dx in (1, 0))
    stretch = np.abs(xx + yy) / 2 + np.sqrt(np.square(xx - yy) + np.square(xy + yx)) / 2  # turning costs nothing
    return stretch + _WEAR_OF_MOVING * np.minimum(5 * np.abs(flow).sum(2), 1)


def _histogram(view: View) -> Array:
    """The shares of 8 x 8 x 8 colours, each spread to its neighbours so that a small change moves little."""
    counts = cv2.calcHist([view.colours], [0, 1, 2], None, [8] * 3, [0, 256] * 3).reshape(8, 8, 8)
    spread = np.eye(8) + 0.5 * (np.eye(8, k=1) + np.eye(8, k=-1))
    counts = np.einsum("abc,ai,bj,ck->ijk", counts, spread, spread, spread, optimize=True)
    return counts / counts.sum()
