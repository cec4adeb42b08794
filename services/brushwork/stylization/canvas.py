"""The geometry of a job: the size at which a photo is painted, its margins and its tiles."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

from brushwork.errors import TooLarge
from brushwork.models.generator import GeneratorConfig
from brushwork.stylization.engine import Pixels

NATIVE_PIXELS = 1_100_000  # up to here a photo is painted pixel for pixel
_MARGIN = 16  # mirrored, then cut off, so the edge of the picture is not an edge to the network
_MIN_SIDE = 32
_WHOLE_PIXELS = 2_400_000
_TILE = 1280
_HALO = 144  # more than the compact generator can see, so tiles agree
Box = tuple[slice, slice]


def max_pixels(config: GeneratorConfig) -> int:
    """A generator with instance norm needs the whole canvas at once, at about 600 bytes a pixel."""
    return 128_000_000 if config.local else 4_200_000


def canvas_size(size: tuple[int, int], stroke: float | None, limit: int) -> tuple[int, int]:
    pixels = size[0] * size[1]
    scale = stroke or max(math.sqrt(pixels / NATIVE_PIXELS), 1)
    width, height = (max(round(side / scale), 1) for side in size)
    if width * height > limit:
        raise TooLarge(
            f"stroke {scale:g} makes a canvas of {width * height:,} pixels; the limit here is {limit:,}. "
            f"Use a stroke of {math.ceil(math.sqrt(pixels / limit) * 100 + 0.5) / 100:g} or more"
        )
    return width, height


class Canvas:
    def __init__(self, photo: Image.Image, size: tuple[int, int], config: GeneratorConfig) -> None:
        self.image = photo if photo.size == size else photo.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)
        margin = _MARGIN if config.local else 0
        sides = (size[1], size[0])
        padded = [max(-(-(side + 2 * margin) // config.grid) * config.grid, _MIN_SIDE) for side in sides]
        widths = [(margin, full - side - margin) for full, side in zip(padded, sides, strict=True)]
        self.padded: Pixels = np.pad(np.asarray(self.image), [*widths, (0, 0)], "symmetric")
        self.inside: Box = (slice(margin, margin + sides[0]), slice(margin, margin + sides[1]))
        self._whole = not config.local or padded[0] * padded[1] <= _WHOLE_PIXELS

    def tiles(self) -> Iterator[tuple[Box, Box, Box]]:
        """For each tile: what to paint, the part of that to keep, and where the part goes."""
        height, width = self.padded.shape[:2]
        step = max(height, width) if self._whole else _TILE
        for rows in _spans(height, step):
            for columns in _spans(width, step):
                yield (rows[0], columns[0]), (rows[1], columns[1]), (rows[2], columns[2])


def _spans(length: int, step: int) -> Iterator[tuple[slice, slice, slice]]:
    for start in range(0, length, step):
        end, first = min(start + step, length), max(start - _HALO, 0)
        yield slice(first, min(end + _HALO, length)), slice(start - first, end - first), slice(start, end)
