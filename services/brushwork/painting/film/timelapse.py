"""A photo's painting being made, from the bare sheet to the last mark."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from brushwork.api.errors import InvalidInput
from brushwork.imaging.decode import Picture
from brushwork.painting.canvas import Size
from brushwork.painting.marks import kinds
from brushwork.painting.marks.fields import Array, F, clouds, scatter
from brushwork.painting.marks.plan import Marks
from brushwork.painting.marks.tile import Placed, Tile
from brushwork.painting.plan import Plan
from brushwork.painting.render import render

RATE = 25  # frames a second
FRAMES = 150
_AT_WORK = FRAMES - RATE  # the finished picture stays for the last second
# The other kinds are areas.
_ONE_BY_ONE = (
    kinds.Strokes
    | kinds.Lines
    | kinds.Hatching
    | kinds.Pattern
    | kinds.Discs
    | kinds.Cartouche
    | kinds.Tiles
    | kinds.Facets
)
_COATS: dict[type, int] = {
    kinds.Washes: 3,
    kinds.Flats: 2,
    kinds.Blocks: 2,
    kinds.Shading: 6,
}  # in which an area is brought up to its colour
# How long each kind of mark takes, against the others of its medium.
_TIMES: dict[type, float] = {
    kinds.Strokes: 8,
    kinds.Washes: 6,
    kinds.Flats: 4,
    kinds.Blocks: 5,
    kinds.Pattern: 0.7,
    kinds.Cartouche: 0.5,
    kinds.Hatching: 3,
    kinds.Accents: 0.7,
}
_USUAL_TIME = 2.0
_LATE = 0.45, 0.95  # when rubbed tone and fine texture come in, which would give the picture away
_DAB = 34  # units between the dabs with which an area is brushed in


def timelapse(plan: Plan, size: Size) -> Iterator[Picture]:
    """FRAMES pictures, of which the last is what `render` gives."""
    if not isinstance(marks := plan.painted, Marks):
        raise InvalidInput("a timelapse shows marks, and this model or refine recipe makes none: name a medium")
    return _frames(plan, marks, size)


def _frames(plan: Plan, marks: Marks, size: Size) -> Iterator[Picture]:
    schedule, order = _schedule(marks.medium.layers), _order_of_dabs(marks.shape)
    for frame in range(_AT_WORK):
        layers = []
        for layer, kind, times in zip(marks.layers, marks.medium.layers, schedule, strict=True):
            if share := float(np.interp(frame / _AT_WORK, times, (0, 1))):
                layers.append(layer if share == 1 else _begun(layer, kind, share, order))
        shown = float(np.interp(frame / _AT_WORK, _LATE, (0, 1)))
        texture: Array | None = None
        if plan.texture is not None:
            texture = cv2.convertScaleAbs(plan.texture, None, shown, 128 * (1 - shown))
        yield render(replace(plan, painted=replace(marks, layers=tuple(layers)), texture=texture), size)
    yield from [render(plan, size)] * (FRAMES - _AT_WORK)


def _schedule(layers: Sequence[kinds.Layer]) -> list[tuple[float, float]]:
    """When each layer begins and ends, from 0 to 1. The outlines are drawn first, wherever they end up lying."""
    marked = [index for index, kind in enumerate(layers) if not isinstance(kind, kinds.Shading)]
    marked.sort(key=lambda index: not isinstance(layers[index], kinds.Lines))
    ends = np.cumsum([0, *(_TIMES.get(type(layers[index]), _USUAL_TIME) for index in marked)])
    turns = dict(zip(marked, pairwise(ends / ends[-1]), strict=True))
    return [turns.get(index, _LATE) for index in range(len(layers))]


def _begun(layer: Placed, kind: kinds.Layer, share: float, order: Array) -> Placed:
    if isinstance(kind, _ONE_BY_ONE):  # broad strokes come first and are few, and each should be seen
        return partial(_some_marks, layer, share * (0.02 + 0.98 * share**2 if isinstance(kind, kinds.Strokes) else 1))
    return partial(_brushed_in, layer, share, _COATS.get(type(kind), 1), order)


def _some_marks(layer: Placed, share: float, tile: Tile) -> None:
    tile.share_of_marks = share
    layer(tile)
    tile.share_of_marks = 1  # for the layers above


def _brushed_in(layer: Placed, share: float, coats: int, order: Array, tile: Tile) -> None:
    colour, height = tile.colour.copy(), tile.height.copy()
    layer(tile)
    finished, begun = divmod(share * coats, 1)
    cover = (F(finished) + np.clip((F(1.03 * begun) - tile.sample(order)) / F(0.03), 0, 1)) / coats
    tile.colour = colour + (tile.colour - colour) * cover
    tile.height = height + (tile.height - height) * cover


def _order_of_dabs(shape: tuple[int, int]) -> Array:
    """From 0 to 1: when a broad brush that wanders down the sheet first touches each place."""
    rng = np.random.default_rng(0)
    centres = scatter(rng, shape, _DAB, 0.7)
    turns = centres[:, 1] + 0.3 * centres[:, 0] + 1.5 * _DAB * rng.standard_normal(len(centres))
    order = np.ones(shape, F)
    for rank, centre in enumerate(centres[np.argsort(-turns)].tolist()):
        dab = centre, (3.6 * _DAB, 1.3 * _DAB), rng.normal(-25, 15)
        cv2.ellipse(order, dab, (1 - (rank + 1) / len(centres),), cv2.FILLED)
    frayed = clouds(rng, (*shape, 2), 5) * F(1.2)
    return cv2.remap(order, frayed, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REFLECT)
