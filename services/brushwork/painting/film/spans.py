"""Where a keyframe needs new paint, and how the frames before it take theirs from it and from the last keyframe.

Since they take it from both, what is being revealed is already painted.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from brushwork.api import slices
from brushwork.imaging.palette import Pixels
from brushwork.painting.film.motion import Match, View, match, moved, size_of
from brushwork.painting.marks.fields import Array, F, blur, clouds, ramp
from brushwork.painting.shot import Shot

_STALE = 9.0  # levels by which a place may change before it is painted again
_EDGES = 0.08  # and this share of its contrast more, since an edge never lines up exactly
_MOST_WEAR = 0.6  # see Paintwork
_WEAR_OF_MOVING = 0.04  # each time that paint is resampled
_REACH = 11  # cells across which a thing's colour gets into the marks around it
_ABRUPT = 6  # frames; new paint that comes in over so few would flicker, so some of each picture lingers in the next
_LINGERING = 0.5
_OTHER_SCENE = 0.55, 0.25  # the share of colours that differ from the shot's first frame's: gradually, and at a cut


@dataclass
class Step:
    """How one frame is made from the paint of the keyframes before and after it."""

    frame: Pixels | None  # None if it was not asked for
    time: float  # from 0 at the one to 1 at the other
    back: Array | None  # flows to those two
    ahead: Array | None = None
    share: Array | None = None  # of the later one's paint; None for none
    before: Array | None = None  # the flow to the frame before
    lingering: Array | None = None  # the share of that frame's picture that stays in this one


@dataclass(frozen=True)
class Span:
    """The frames after one keyframe, up to and with the next."""

    steps: list[Step]
    key: Pixels  # the last of them
    fresh: Array  # from 0 to 1: where the keyframe needs new paint
    shot: Shot


@dataclass
class Tracked:
    frame: Pixels | None
    view: View
    camera: Array  # from the last keyframe
    back: Match  # against that

    def match_with(self, other: "Tracked", neighbour: Match | None = None) -> Match:
        return match(self.view, other.view, self.camera @ np.linalg.inv(other.camera), neighbour)


class Paintwork:
    """The state of the paint at the last keyframe.

    `drift` is how far each place has changed since it was painted. `wear` is how far its paint has been stretched, as
    a share of its size, plus a little for each resampling.
    """

    def __init__(self, key: View, earlier: "Paintwork | None" = None) -> None:
        self.key = key
        self._drift, self._wear = np.zeros((*key.shape, 4), F), np.zeros(key.shape, F)
        self._rng = np.random.default_rng(0)
        self.shot, self._colours = Shot(), _histogram(key)
        if earlier and earlier._colours_changed(key) < _OTHER_SCENE[1]:  # a jolt or a flash, and not a cut
            self.shot, self._colours = earlier.shot, earlier._colours

    def _colours_changed(self, view: View) -> float:
        return float(np.abs(_histogram(view) - self._colours).sum()) / 2

    def opening(self, frame: Pixels) -> Span:
        """The first frame, which is painted all over."""
        return Span([Step(frame, 1, None)], frame, np.ones(self.key.shape, F), self.shot)

    def advance(self, waiting: list[Tracked]) -> Span:
        """Makes the last of `waiting` the keyframe."""
        last = waiting[-1]
        assert last.frame is not None
        flow = last.back.flow
        drift = moved(self._drift, flow) + last.back.difference
        wear = moved(self._wear, flow) + _wear(flow, last.camera)
        fresh = self._fresh(size_of(drift) - _EDGES * last.view.edges, wear, last.back.seen)
        if self._colours_changed(last.view) > _OTHER_SCENE[0]:  # as after a fade, which no palette outlasts
            self.shot, self._colours, fresh = Shot(), _histogram(last.view), np.ones_like(fresh)
        self.key = last.view
        self._drift, self._wear = drift * (1 - fresh)[..., None], wear * (1 - fresh)
        return Span(_steps(waiting, fresh), last.frame, fresh, self.shot)

    def _fresh(self, change: Array, wear: Array, seen: Array) -> Array:
        """With an uneven edge, since a straight seam would show."""
        changed = blur(change, 1) * seen > _STALE
        stale = changed | (blur(wear, 2) > _MOST_WEAR) | (seen < 0.5)
        if not stale.any():
            return np.zeros_like(seen)
        grown = cv2.dilate(stale.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_REACH, _REACH)))
        uneven = np.clip(clouds(self._rng, seen.shape, 5), -2, 2)
        return np.maximum(ramp(blur(grown.astype(F), 2.5) + 0.13 * uneven, 0.35, 0.55), stale)


def _steps(waiting: list[Tracked], fresh: Array) -> list[Step]:
    """New paint comes in over the span, and sooner or later where only one keyframe shows what is there."""
    key, ahead = waiting[-1], None
    steps = [Step(each.frame, (index + 1) / len(waiting), each.back.flow) for index, each in enumerate(waiting)]
    if not fresh.any():
        return steps
    for frame, step in zip(waiting[-2::-1], steps[-2::-1], strict=True):
        slices.checkpoint()
        ahead = frame.match_with(key, ahead)
        old, new = (1 - step.time) * _trust(frame.back), step.time * _trust(ahead)
        wanted = np.maximum(moved(fresh, ahead.flow), 1 - np.minimum(4 * old / (1 - step.time), 1))
        step.ahead, step.share = ahead.flow, wanted * new / (new + old)
    if len(waiting) <= _ABRUPT:
        for index, (frame, step) in enumerate(zip(waiting, steps, strict=True)):
            before = frame.match_with(waiting[index - 1]) if index else frame.back
            step.before, step.lingering = before.flow, _LINGERING * _trust(before)
    return steps


def _trust(found: Match) -> Array:
    """From near 0 to 1."""
    error = blur(cv2.dilate(found.error, np.ones((3, 3), np.uint8)), 1.5) / _STALE
    return found.seen / (1 + np.square(error * error)) + F(1e-6)


def _wear(flow: Array | None, camera: Array) -> Array | F:
    zoom = F(abs(np.log(np.linalg.det(camera))))  # with this it counts threefold, since enlarged paint is blurred
    if flow is None:
        return zoom
    (xx, yx), (xy, yy) = (cv2.split(cv2.Sobel(flow, -1, dx, 1 - dx, scale=1 / 8)) for dx in (1, 0))
    stretch = np.abs(xx + yy) / 2 + np.sqrt(np.square(xx - yy) + np.square(xy + yx)) / 2  # turning costs nothing
    return zoom + stretch + _WEAR_OF_MOVING * np.minimum(5 * np.abs(flow).sum(2), 1)


def _histogram(view: View) -> Array:
    """The shares of 8 x 8 x 8 colours, each spread to its neighbours so that a small change moves little."""
    counts = cv2.calcHist([view.colours], [0, 1, 2], None, [8] * 3, [0, 256] * 3).reshape(8, 8, 8)
    spread = np.eye(8) + 0.5 * (np.eye(8, k=1) + np.eye(8, k=-1))
    counts = np.einsum("abc,ai,bj,ck->ijk", counts, spread, spread, spread, optimize=True)
    return counts / counts.sum()
