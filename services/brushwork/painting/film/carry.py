"""Moves a keyframe's paint to where another frame needs it.

A canvas is H x W x 4 bytes: RGB, and where the subject is. OpenCV moves four channels much faster than three.
"""

import math

import cv2
import numpy as np
from PIL import Image

from brushwork.painting.canvas import Size
from brushwork.painting.film.motion import moved, places, size_of
from brushwork.painting.film.spans import Span, Step
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, F, blur, ramp, resize
from brushwork.painting.marks.plan import LEAST_ZOOM

_MOST_SPARE = 1.5  # pixels of canvas to one of the film; with more, sampling would skip some
_SOFTNESS = 0.4  # in pixels of the film
_FAINT = 0.004  # a share that changes no byte
_STAIN = 10.0  # levels


def canvas_size(size: Size) -> Size:
    """Marks are never drawn smaller than this anyway, and the spare pixels keep moved paint sharp."""
    spare = min(max(LEAST_ZOOM * working_shape(*size[::-1])[1] / size[0], 1), _MOST_SPARE)
    return math.ceil(size[0] * spare), math.ceil(size[1] * spare)


def as_canvas(painting: Image.Image, subject: Image.Image | None, size: Size) -> Array:
    """Detail that a film of `size` cannot show is taken out, or it would shimmer as it moves."""
    canvas = cv2.cvtColor(np.asarray(painting), cv2.COLOR_RGB2RGBA)
    if subject:
        canvas[..., 3] = np.asarray(subject)
    return cv2.GaussianBlur(canvas, (3, 3), _SOFTNESS * painting.width / size[0])


class Passage:
    """The paint over one span: the last keyframe's, moved, with `fresh` paint where the span asks for it."""

    def __init__(self, old: Array | None, fresh: Array | None, span: Span) -> None:
        self._old, self._stains = old, np.zeros_like(span.fresh)
        if old is None or span.fresh.min() == 1:
            assert fresh is not None
            self.canvas = fresh  # at the span's own keyframe
            return
        self.canvas = _moved(old, span.steps[-1].back, old.shape[:2], cv2.INTER_CUBIC)
        if fresh is not None:
            self._stains = _stains(self.canvas, fresh, span.fresh)
            _lay_over(self.canvas, fresh, None, np.maximum(span.fresh, self._stains))

    def picture(self, step: Step, size: Size, before: Array | None) -> Array:
        """`before` is the picture of the frame before."""
        if self._old is None or step.time == 1:
            picture = _moved(self.canvas, None, size[::-1])
        else:
            picture = _moved(self._old, step.back, size[::-1])
        if step.share is not None:
            stains = F(step.time) * moved(self._stains, step.ahead, cv2.BORDER_CONSTANT)
            _lay_over(picture, self.canvas, step.ahead, np.maximum(step.share, stains))
        if before is not None and step.lingering is not None:
            _lay_over(picture, before, step.before, step.lingering, cv2.INTER_CUBIC)
        return picture


def _stains(old: Array, fresh: Array, changed: Array) -> Array:
    """Where paint near a change is not what it would now be, as when a long stroke or a wash outlasts its subject."""
    difference = cv2.subtract(resize(old, changed.shape), resize(fresh, changed.shape), dtype=cv2.CV_32F)
    off = size_of(blur(difference, 4))
    stained = (off > _STAIN) & (blur(changed, 12) > 0.02)
    return ramp(blur(stained.astype(F), 3), 0.1, 0.25)


def _moved(
    canvas: Array, flow: Array | None, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR, needed: Array | bool = True
) -> Array:
    """A new picture of this shape. Outside the `needed` cells of the motion's grid, it may be left unmoved."""
    if flow is None or not (box := _box(((flow[..., 0] != 0) | (flow[..., 1] != 0)) & needed, shape)):
        return resize(canvas, shape)
    sides = np.array(canvas.shape[1::-1], F)
    zoom = sides / shape[1::-1]
    steps = resize(cv2.transform(flow, np.diag(sides / flow.shape[1::-1])), shape)[box]
    steps = steps + cv2.transform(places(shape[:2])[box], np.column_stack([np.diag(zoom), (zoom - 1) / 2]))
    part = cv2.remap(canvas, steps, None, how, borderMode=cv2.BORDER_REFLECT)
    if part.shape[:2] == shape[:2]:
        return part
    picture = resize(canvas, shape)
    picture[box] = part
    return picture


def _lay_over(picture: Array, canvas: Array, flow: Array | None, share: Array, how: int = cv2.INTER_LINEAR) -> None:
    """Mixes `share` of the moved canvas into the picture."""
    if box := _box(needed := share > _FAINT, picture.shape):
        paint, share = _moved(canvas, flow, picture.shape, how, needed)[box], resize(share, picture.shape)[box]
        picture[box] = cv2.blendLinear(picture[box], paint, 1 - share, share)


def _box(cells: Array, shape: tuple[int, ...]) -> tuple[slice, slice] | None:
    """The part of a picture of this shape that the true cells of the motion's grid reach."""
    left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
    down, across = shape[0] / cells.shape[0], shape[1] / cells.shape[1]
    rows = slice(max(int((top - 1) * down), 0), math.ceil((top + height + 1) * down))
    return (rows, slice(max(int((left - 1) * across), 0), math.ceil((left + width + 1) * across))) if width else None
