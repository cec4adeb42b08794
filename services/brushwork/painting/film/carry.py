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
        self.canvas = _sampled(old, span.steps[-1].back, old.shape[1::-1], cv2.INTER_CUBIC)
        if fresh is not None:
            self._stains = _stains(self.canvas, fresh, span.fresh)
            self.canvas = _mixed(self.canvas, fresh, np.maximum(span.fresh, self._stains))

    def picture(self, step: Step, size: Size) -> Array:
        if self._old is None or step.time == 1:
            return _sampled(self.canvas, None, size)
        picture = _sampled(self._old, step.back, size)
        if step.share is None:
            return picture
        share = np.maximum(step.share, F(step.time) * moved(self._stains, step.ahead, cv2.BORDER_CONSTANT))
        return _mixed(picture, _sampled(self.canvas, step.ahead, size), share)


def _stains(old: Array, fresh: Array, changed: Array) -> Array:
    """Where paint near a change is not what it would now be, as when a long stroke or a wash outlasts its subject."""
    difference = cv2.subtract(resize(old, changed.shape), resize(fresh, changed.shape), dtype=cv2.CV_32F)
    off = size_of(blur(difference, 4)[..., :3])
    stained = (off > _STAIN) & (blur(changed, 12) > 0.02)
    return ramp(blur(stained.astype(F), 3), 0.1, 0.25)


def _sampled(canvas: Array, flow: Array | None, size: tuple[int, ...], how: int = cv2.INTER_LINEAR) -> Array:
    if flow is None:
        return resize(canvas, size[::-1])
    sides = np.array(canvas.shape[1::-1], F)
    zoom = sides / size
    steps = resize(cv2.transform(flow, np.diag(sides / flow.shape[1::-1])), size[::-1])
    steps += cv2.transform(places(size[::-1]), np.column_stack([np.diag(zoom), (zoom - 1) / 2]))
    return cv2.remap(canvas, steps, None, how, borderMode=cv2.BORDER_REFLECT)


def _mixed(old: Array, new: Array, share: Array) -> Array:
    share = resize(share, old.shape)
    return cv2.blendLinear(old, new, 1 - share, share)
