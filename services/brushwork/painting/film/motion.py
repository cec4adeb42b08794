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
_REACH = 9  # cells; paint that is this near a moving thing may show it, and so moves with it


class View:
    """A frame, as it is compared with others."""

    def __init__(self, frame: Pixels, shape: tuple[int, int]) -> None:
        while frame.shape[0] >= 2 * shape[0] and frame.shape[1] >= 2 * shape[1]:
            frame = shrink(frame, 2)
        self.shape, self.colours = shape, blur(resize(frame, shape), 0.7)
        self.grey = luma(self.colours)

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
    seen: Array  # 1 where the keyframe shows this place, and 0 where it was outside
    difference: Array  # the frame less the keyframe moved onto it, in levels of RGB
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


def match(view: View, key: View, camera: Array) -> Match:
    """`camera` maps the keyframe to the frame."""
    flow = None if np.allclose(camera, STILL) else _flow_of(np.linalg.inv(camera), view.shape)
    by_camera = _compared(view, key, flow)
    moving: Array = (by_camera.error * by_camera.seen > _NOISE).view(np.uint8)
    if not (moving := cv2.morphologyEx(moving, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))).any():
        return by_camera
    # In plain areas optical flow is a guess, which would make the paint swim. So it counts only near a change.
    near = np.minimum(1.5 * blur(cv2.dilate(moving, np.ones((_REACH, _REACH), np.uint8)).astype(F), 3), 1)
    aligned = np.where(by_camera.seen > 0, moved(key.grey, flow), view.grey)
    own = _optical_flow(view.grey, aligned) * cv2.merge([near, near])
    return _compared(view, key, own if flow is None else own + moved(flow, own))


def _optical_flow(grey: Array, other: Array) -> Array:
    """Dense inverse search (Kroeger et al., 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(1)
    search.setPatchStride(3)
    search.setVariationalRefinementIterations(2)
    padded = [np.pad(each, [(0, max(64 - side, 0)) for side in grey.shape], "edge") for each in (grey, other)]
    return search.calc(*padded, None)[: grey.shape[0], : grey.shape[1]]  # type: ignore[call-overload]


def _compared(view: View, key: View, flow: Array | None) -> Match:
    difference = cv2.subtract(view.colours, moved(key.colours, flow), dtype=cv2.CV_32F)
    seen = np.ones(view.shape, F)
    if flow is not None:
        seen = ramp(moved(seen, flow, cv2.BORDER_CONSTANT), 0.3, 0.9)
    lighting = np.clip(blur(difference, 8), -12, 12)
    return Match(flow, seen, difference, size_of(difference - lighting))


def size_of(difference: Array) -> Array:
    """H x W, for a difference of H x W x 3."""
    return cv2.transform(np.abs(difference), np.array([[0.35, 0.45, 0.2]], F))


def moved(field: Array, flow: Array | None, border: int = cv2.BORDER_REPLICATE) -> Array:
    """A keyframe's field, where the frame has it."""
    if flow is None:
        return field
    return cv2.remap(field, places(flow.shape[:2]) + flow, None, cv2.INTER_LINEAR, borderMode=border)


def _flow_of(affine: Array, shape: tuple[int, int]) -> Array:
    return cv2.transform(places(shape), (affine - STILL)[:2])


@lru_cache(4)
def places(shape: tuple[int, ...]) -> Array:
    """H x W x 2: each sample's x and y."""
    return cv2.merge(list(np.indices(shape, F)[::-1]))
