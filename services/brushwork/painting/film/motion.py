"""Where each place of one frame lies in another: the camera's motion, and optical flow for what moves by itself.

Everything here is on a grid of half the working size. A flow is H x W x 2: the steps across and down, in cells.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from brushwork.imaging.palette import Pixels
from brushwork.painting.marks.fields import Array, F, blur, luma, ramp, resize, shrink

STILL = np.eye(3)  # the camera's motion when it has none
_NOISE = 5.0  # levels of difference that a sensor or a codec makes by itself
_SECTORS = 8, 12  # each gives one corner to track, so that a busy subject cannot outvote the scenery
_FEWEST_CORNERS = 8
_REACH = 5  # cells across; paint that is so near a moving thing may show it, and so moves with it
_PLAIN_SPAN = 21  # cells; a plain area that lies between moving edges no further apart moves with them

_AROUND = 16  # cells around what moves, in which optical flow is looked for
_LEAST_SIDE = 64
_LIGHTING = 12  # levels of broad change that are put down to light


class View:
    """A frame, as it is compared with others."""

    def __init__(self, frame: Pixels, shape: tuple[int, int]) -> None:
        while frame.shape[0] >= 2 * shape[0] and frame.shape[1] >= 2 * shape[1]:
            frame = shrink(frame, 2)
        colours = blur(resize(frame, shape), 0.7)
        self.shape, self.grey = shape, luma(colours)
        self.colours = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA)  # OpenCV moves four channels faster than three

    @cached_property
    def edges(self) -> Array:
        """The range of levels around each cell."""
        return cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(F)

    @cached_property
    def corners(self) -> Array:
        """N x 2: x and y."""
        strength, found = cv2.cornerMinEigenVal(self.grey, 5), []
        tops, lefts = (
            np.linspace(3, side - 3, n + 1).astype(int) for side, n in zip(self.shape, _SECTORS, strict=True)
        )
        for top, bottom in itertools.pairwise(tops):
            for left, right in itertools.pairwise(lefts):
                if (sector := strength[top:bottom, left:right]).size and sector.max() > 2e-6:
                    found.append(np.add(cv2.minMaxLoc(sector)[3], (left, top)))
        return np.array(found, F).reshape(-1, 2)


@dataclass(frozen=True)
class Match:
    """A frame against a keyframe."""

    flow: Array | None  # from the frame to the keyframe; None where nothing has moved at all
    own: Array | None  # the part of that which is not the camera's
    seen: Array  # 1 where the keyframe shows this place, and 0 where it was outside
    difference: Array  # the frame less the keyframe moved onto it, in levels
    error: Array  # the size of that, where a change of light counts for little


def camera_motion(view: View, key: View, guess: Array) -> Array:
    """The 3 x 3 affine map from the keyframe to the frame. `guess` is that of the frame before."""
    if len(key.corners) < _FEWEST_CORNERS:
        return STILL
    expected = cv2.transform(key.corners[None], guess[:2])[0]
    found, tracked, _ = cv2.calcOpticalFlowPyrLK(
        key.grey, view.grey, key.corners, expected, winSize=(13, 13), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    if (kept := tracked.ravel() > 0).sum() < _FEWEST_CORNERS:
        return guess
    fit, _ = cv2.estimateAffinePartial2D(key.corners[kept], found[kept], ransacReprojThreshold=0.4)
    if fit is None or not 0.5 < np.linalg.det(fit[:, :2]) < 2:
        return guess
    # The rim of the picture decides, or a plain wall would sway with the person before it.
    moved = np.vstack([fit, STILL[2]])
    return moved if _misfit(view, key, moved) < 0.9 * _misfit(view, key, STILL) else STILL


def _misfit(view: View, key: View, camera: Array) -> float:
    aligned = cv2.warpAffine(key.grey, camera[:2], view.shape[::-1], None, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
    difference = cv2.subtract(view.grey, aligned, dtype=cv2.CV_32F)
    height, width = view.shape
    misfit = np.minimum(np.abs(difference - blur(difference, 4)), 6)
    return float(misfit.sum() - misfit[height // 5 :, width // 4 : -width // 4].sum())


def match(view: View, key: View, camera: Array, neighbour: Match | None = None) -> Match:
    """`camera` maps the keyframe to the frame. `neighbour` is the match of the next frame towards the keyframe."""
    flow = None if np.abs(camera - STILL).max() < 1e-6 else flow_of(np.linalg.inv(camera), view.shape)
    by_camera = _compared(view, key, flow, None)
    allowed = _NOISE + (0.08 if flow is None else 0.2) * view.edges  # a moved edge never lines up exactly
    moving: Array = (by_camera.error > allowed).view(np.uint8)
    if flow is not None:
        moving &= cv2.erode(by_camera.seen, np.ones((5, 5), np.uint8)) == 1
    least = np.ones((2, 2) if flow is None else (3, 3), np.uint8)
    if not (moving := cv2.morphologyEx(moving, cv2.MORPH_OPEN, least)).any():
        return by_camera
    # In plain areas optical flow is a guess, which would make the paint swim. So it counts only near a change.
    left, top, width, height = cv2.boundingRect(moving)
    box = np.s_[max(top - _AROUND, 0) : top + height + _AROUND, max(left - _AROUND, 0) : left + width + _AROUND]
    near: Array = cv2.dilate(moving[box], np.ones((_PLAIN_SPAN, _PLAIN_SPAN), np.uint8))
    near = cv2.erode(near, np.ones((_PLAIN_SPAN - _REACH + 1,) * 2, np.uint8))
    near = np.minimum(1.5 * blur(near.astype(F), 1.8), 1)
    aligned = np.where(by_camera.seen > 0, moved(key.grey, flow), view.grey)
    guess = neighbour.own[box] if neighbour and neighbour.own is not None else None
    own = np.zeros((*view.shape, 2), F)
    own[box] = _filled(_optical_flow(view.grey[box], aligned[box], guess), view.edges[box]) * cv2.merge([near, near])
    return _compared(view, key, own if flow is None else own + moved(flow, own), own)


def _optical_flow(grey: Array, other: Array, guess: Array | None) -> Array:
    """Dense inverse search (Kroeger et al., 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(0)
    search.setPatchStride(4)
    search.setVariationalRefinementIterations(0)

    def padded(field: Array) -> Array:  # to the least size that its pyramid takes
        below, beside = (max(_LEAST_SIDE - side, 0) for side in grey.shape)
        return cv2.copyMakeBorder(field, 0, below, 0, beside, cv2.BORDER_REPLICATE)

    flow = search.calc(padded(grey), padded(other), None if guess is None else padded(guess))  # type: ignore[arg-type]
    return flow[: grey.shape[0], : grey.shape[1]]


def _filled(flow: Array, edges: Array) -> Array:
    """Motion can be seen only at edges. Between them it is that of the edges around."""
    sure = ramp(edges, 4, 20)
    weighted = cv2.merge([*(part * sure for part in cv2.split(flow)), sure])
    across, down, weight = cv2.split(blur(weighted, 1.5) + F(0.05) * blur(weighted, 7))
    return cv2.merge([across / (weight + 1e-4), down / (weight + 1e-4)])


def _compared(view: View, key: View, flow: Array | None, own: Array | None) -> Match:
    difference = cv2.subtract(view.colours, moved(key.colours, flow), dtype=cv2.CV_32F)
    seen: Array = np.ones(view.shape, F)
    if flow is not None:
        last = view.shape[1] - 0.5, view.shape[0] - 0.5
        seen = cv2.inRange(places(view.shape) + flow, np.array([-0.5, -0.5]), np.array(last)).astype(F) / 255
    lighting = resize(np.clip(blur(shrink(difference, 4), 2), -_LIGHTING, _LIGHTING), view.shape)
    return Match(flow, own, seen, difference, np.minimum(size_of(difference), size_of(difference - lighting)))


def size_of(difference: Array) -> Array:
    """H x W, for a difference of H x W x 4."""
    return cv2.cvtColor(np.abs(difference), cv2.COLOR_RGBA2GRAY)


def moved(field: Array, flow: Array | None, border: int = cv2.BORDER_REPLICATE) -> Array:
    """A keyframe's field, where the frame has it."""
    if flow is None:
        return field
    return cv2.remap(field, places(flow.shape[:2]) + flow, None, cv2.INTER_LINEAR, borderMode=border)


def flow_of(affine: Array, shape: tuple[int, int]) -> Array:
    return cv2.transform(places(shape), (affine - STILL)[:2])


@lru_cache(4)
def places(shape: tuple[int, ...]) -> Array:
    """H x W x 2: each sample's x and y."""
    return cv2.merge(list(np.indices(shape, F)[::-1]))
