"""Places a medium's marks on a picture, and draws them at any size."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import cv2
import numpy as np

from brushwork.api import slices
from brushwork.api.errors import InvalidInput
from brushwork.compute.helpers import helpers
from brushwork.painting.marks import (
    blocks,
    cartouche,
    discs,
    facets,
    flats,
    hatching,
    kinds,
    lines,
    panes,
    patterns,
    shading,
    strokes,
    tesserae,
    washes,
)
from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.attention import Attention
from brushwork.painting.marks.compiled import compiled
from brushwork.painting.marks.fields import Array, F, resize
from brushwork.painting.marks.tile import Placed, Tile
from brushwork.painting.shot import Shot

_PLACERS: dict[type, Callable[[Analysis, Any, np.random.Generator], Placed]] = {
    kinds.Strokes: strokes.place,
    kinds.Lines: lines.place,
    kinds.Accents: lines.place_accents,
    kinds.Hatching: hatching.place,
    kinds.Shading: shading.place,
    kinds.Washes: washes.place,
    kinds.Flats: flats.place,
    kinds.Blocks: blocks.place,
    kinds.Pattern: patterns.place,
    kinds.Discs: discs.place,
    kinds.Cartouche: cartouche.place,
    kinds.Tiles: tesserae.place,
    kinds.Panes: panes.place,
    kinds.Facets: facets.place,
}
_THREADS = 2
_SCALES = 0.25, 16.0
LEAST_ZOOM = 1.5  # pixels to a unit; a smaller picture is drawn at this and reduced


@dataclass(frozen=True)
class Marks:
    shape: tuple[int, int]  # the frame's height and width in units
    medium: kinds.Medium
    layers: tuple[Placed, ...]  # one for each of the medium's


def place(
    picture: Array,
    medium: kinds.Medium,
    *,
    seed: int = 0,
    scale: float = 1.0,
    attention: Attention | None = None,
    shot: Shot | None = None,
) -> Marks:
    """`picture` is H x W x 3 uint8 RGB. `scale` multiplies the size of the marks."""
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InvalidInput(f"a picture must be H x W x 3 uint8, not {picture.shape} {picture.dtype}")
    if not scale > 0:
        raise InvalidInput(f"the scale of marks must be above 0, not {scale}")
    first, *others = np.random.default_rng(seed % 2**64).spawn(1 + len(medium.layers))
    analysis = Analysis(
        picture, medium, min(max(float(scale), _SCALES[0]), _SCALES[1]), first, attention, shot or Shot()
    )
    with helpers(_THREADS) as pool:
        layers = tuple(pool.map(lambda layer, rng: _PLACERS[type(layer)](analysis, layer, rng), medium.layers, others))
    return Marks(analysis.shape, medium, layers)


def draw(marks: Marks, size: tuple[int, int], *, threads: int = _THREADS, tile: int = 288) -> Array:
    """H x W x 3 uint8 RGB, for a `size` of (width, height). Each thread holds one square of `tile` pixels at most."""
    if min(size) < 1:
        raise InvalidInput(f"a picture must be at least 1 x 1, not {size[0]} x {size[1]}")
    least = min(max(2 * size[0] / marks.shape[1], 1), LEAST_ZOOM)  # a thumbnail is as smooth from twice its size
    width, height = (max(a, math.ceil(b * least)) for a, b in zip(size, marks.shape[::-1], strict=True))
    zoom = width / marks.shape[1], height / marks.shape[0]
    border = 1 + min(int(min(zoom) / 4), 8)  # pixels around each tile, for the slopes that the light needs
    out = np.empty((height, width, 3), np.uint8)
    job = slices.current.get()  # the pool's threads do not inherit it

    def fill(part: tuple[tuple[int, int], tuple[int, int]]) -> None:
        job.checkpoint()
        (top, bottom), (left, right) = part
        piece = Tile(
            range(top - border, bottom + border), range(left - border, right + border), zoom, marks.medium.surface
        )
        for layer in marks.layers:
            layer(piece)
        out[top:bottom, left:right] = _lit(piece, border)[: bottom - top, : right - left]

    cuts = (np.linspace(0, side, -(-side // tile) + 1).astype(int).tolist() for side in (height, width))
    with helpers(threads) as pool:
        list(pool.map(fill, product(*map(pairwise, cuts))))
    return out if (width, height) == tuple(size) else resize(out, size[::-1], cv2.INTER_AREA)


def _lit(tile: Tile, border: int) -> Array:
    """The tile under a light from the upper left, as bytes, without its border."""
    surface = tile.surface
    height: Array = cv2.GaussianBlur(tile.height, (2 * border - 1,) * 2, 0)  # or an edge would be a cliff in a print
    out = np.empty((3, *tile.shape), np.uint8)
    relief, steepness = F(0.3 * surface.relief * surface.grain), F(0.5 / tile.pixel)
    _light(tile.colour, height, tile.tooth, relief, steepness, F(surface.gloss), out)
    return cv2.merge(list(out))[border:, border:]


@compiled
def _light(colour: Array, height: Array, tooth: Array, relief: F, steepness: F, gloss: F, out: Array) -> None:
    """Leaves the outermost pixels of `out` unset, and `height` spoilt."""
    rows, columns = height.shape
    for j in range(rows):
        for i in range(columns):
            height[j, i] += tooth[j, i] * relief / (F(1) + F(8) * height[j, i] * height[j, i])
    for j in range(rows - 2):
        for i in range(columns - 2):  # a row's slopes replace the row above it, which is not needed again
            down, across = height[j + 2, i + 1] - height[j, i + 1], height[j + 1, i + 2] - height[j + 1, i]
            slope = (F(0.8) * down + F(0.6) * across) * steepness
            height[j, i + 1] = slope / np.sqrt(F(1) + slope * slope)
        for c in range(3):
            for i in range(columns):
                slope = height[j, i]
                shine = max(slope, F(0))
                lit = colour[c, j + 1, i] * (F(255) + F(100) * slope) + F(255) * gloss * shine * shine
                out[c, j + 1, i] = np.int32(min(max(lit + F(0.5), F(0)), F(255)))
