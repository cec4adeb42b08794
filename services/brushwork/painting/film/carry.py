"""Moves a keyframe's paint to where another frame needs it."""

import math

import cv2
import numpy as np

from brushwork.painting.canvas import Size
from brushwork.painting.film.keyframes import Span, Step
from brushwork.painting.film.motion import places
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, F, resize
from brushwork.painting.marks.plan import LEAST_ZOOM

_MOST_SPARE = 1.5  # pixels of canvas to one of the film; with more, sampling would skip some


def canvas_size(size: Size) -> Size:
    """Marks are never drawn smaller than this anyway, and the spare pixels keep moved paint sharp."""
    spare = min(max(LEAST_ZOOM * working_shape(*size[::-1])[1] / size[0], 1), _MOST_SPARE)
    return math.ceil(size[0] * spare), math.ceil(size[1] * spare)


def carried(old: Array | None, fresh: Array | None, span: Span) -> Array:
    """The canvas at the span's keyframe: the last one's, moved, with `fresh` paint where the span asks for it."""
    if old is None or (span.fresh.all() and span.fresh.min() == 1):
        assert fresh is not None
        return fresh
    kept = _sampled(old, span.steps[-1].back, old.shape[1::-1], cv2.INTER_CUBIC)
    return kept if fresh is None else _mixed(kept, fresh, span.fresh)


def between(old: Array, new: Array, step: Step, size: Size) -> Array:
    picture = _sampled(old, step.back, size)
    return picture if step.share is None else _mixed(picture, _sampled(new, step.ahead, size), step.share)


def shown(canvas: Array, size: Size) -> Array:
    return _sampled(canvas, None, size)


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
