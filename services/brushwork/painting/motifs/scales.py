"""The sizes at which pictures and paintings are compared."""

import math

from torch import Tensor
from torch.nn import functional as F

from brushwork.models.hypercolumns import CELL

SIDES = (72, 128, 224, 400)  # of a square with the picture's area, from coarse to fine
QUICK_SCALES = 2  # the one-pass way stops after so many
_MIN_SIDE = 16
_MAX_ASPECT = 16


def size_at(side: float, height: int, width: int) -> tuple[int, int]:
    """Height and width in whole cells, with about this shape and an area of side x side."""
    stretch = math.sqrt(min(max(height / width, 1 / _MAX_ASPECT), _MAX_ASPECT))
    tall, wide = (max(round(length / CELL) * CELL, _MIN_SIDE) for length in (side * stretch, side / stretch))
    return tall, wide


def resize(images: Tensor, size: tuple[int, ...]) -> Tensor:
    if images.shape[2:] == size:
        return images
    shrinks = size[0] < images.shape[2] or size[1] < images.shape[3]
    return F.interpolate(images.contiguous(), size, mode="bilinear" if shrinks else "bicubic", antialias=shrinks)
