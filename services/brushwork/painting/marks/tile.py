"""A rectangle of the picture being drawn. What lands on a pixel depends only on where it is in the frame."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from brushwork.painting.marks.compiled import compiled
from brushwork.painting.marks.fields import Array, F
from brushwork.painting.marks.kinds import Surface
from brushwork.painting.marks.lanes import SIDE
from brushwork.painting.marks.noise import noise_table

_SWATCH = 256  # grains to a side of the piece of surface that is repeated
_SAMPLES = 3  # to a grain


class Tile:
    def __init__(self, rows: range, columns: range, zoom: tuple[float, float], surface: Surface) -> None:
        """`zoom` is in pixels to a unit, across and down. The tile grows down and right to whole blocks of lanes."""
        rows, columns = (range(side.start, side.stop + -len(side) % SIDE) for side in (rows, columns))
        self.shape = len(rows), len(columns)
        self.origin = columns.start, rows.start
        self.zoom = zoom
        self.pixel = 2 / sum(zoom)  # in units
        self.surface = surface
        self.x = ((np.arange(columns.start, columns.stop) + 0.5) / zoom[0]).astype(F)
        self.y = ((np.arange(rows.start, rows.stop) + 0.5) / zoom[1]).astype(F)
        self.colour = np.empty((3, *self.shape), F)
        for plane, level in zip(self.colour, surface.colour, strict=True):
            plane.fill(level)
        self.height = np.zeros(self.shape, F)  # in units
        self.tooth = self._tooth()  # the height of the bare surface, of about unit deviation
        self.share_of_marks = 1.0  # below 1, a layer draws only its first marks

    def sample(self, field: Array, step: float = 1.0) -> Array:
        """An H x W field whose samples lie `step` units apart, at these pixels."""
        return self.sample_colour(field[None], step)[0]

    def sample_colour(self, field: Array, step: float = 1.0) -> Array:
        """The same for 3 x H x W."""
        return _resampled(field, self.x / F(step) - F(0.5), self.y / F(step) - F(0.5), wrap=False)

    def noise(self, across: float, down: float | None = None) -> Array:
        """Of unit deviation, with features of about twice that many units. Each size gives other noise."""
        return _noise(self.x, self.y, across, down or across)

    def touching(self, boxes: Array) -> Array:
        """The indices of the boxes (4 x N: left, top, right, bottom) that reach this tile."""
        x, y, boxes = self.x, self.y, boxes[:, : round(self.share_of_marks * boxes.shape[1])]
        return np.flatnonzero((boxes[0] < x[-1]) & (boxes[2] > x[0]) & (boxes[1] < y[-1]) & (boxes[3] > y[0]))

    def near(self, field: Array) -> Array:
        """The samples of an H x W field from which `sample` would take these pixels."""
        rows, columns = (slice(max(int(side[0]) - 2, 0), max(int(side[-1]) + 3, 1)) for side in (self.y, self.x))
        return field[rows, columns]

    def cover(self, colour: Array, alpha: Array) -> None:
        """`colour` is 3 x H x W or 3 x 1 x 1."""
        _cover(self.colour.reshape(3, -1), colour.reshape(3, -1), alpha.astype(F, copy=False).ravel())

    def _tooth(self) -> Array:
        grain = self.surface.grain
        x, y = (side * F(_SAMPLES / grain) for side in (self.x, self.y))
        tooth = _resampled(_swatch(self.surface.weave)[None], x, y, wrap=True)[0]
        if (visible := min(0.3 * grain / self.pixel - 0.8, 0.6)) > 0:  # fibres, once the pixels can show them
            tooth += visible * self.noise(0.151 * grain)
        return tooth


Placed = Callable[[Tile], None]
"""A layer of marks, which draws itself on a tile."""


def planes(colour: Array | tuple[float, ...]) -> Array:
    """One colour, or H x W x 3, with the channels first."""
    colour = np.asarray(colour, F)
    return colour[:, None, None] if colour.ndim == 1 else np.ascontiguousarray(colour.transpose(2, 0, 1))


@lru_cache(8)
def _swatch(weave: float) -> Array:
    """A square of paper or canvas. It holds whole threads, so that its repeats show no join."""
    places = np.arange(_SWATCH * _SAMPLES, dtype=F) / _SAMPLES
    noise = partial(_noise, places, places)
    tooth = 0.75 * noise(0.47, 0.47) + 0.4 * noise(1.13, 1.13)
    if weave:
        turn, stray = places * F(2 * np.pi / _SWATCH), 0.6 * noise(3.1, 3.1)
        warp = np.sin(167 * turn + stray) * (1 + 0.4 * noise(0.9, 7))
        weft = np.sin(151 * turn[:, None] - stray) * (1 + 0.4 * noise(7, 0.9))
        tooth += weave * (0.8 * (warp + weft) - 0.6 * tooth)
    return tooth


def _noise(x: Array, y: Array, across: float, down: float) -> Array:
    offset = F(across * 7919 % 500)
    return _resampled(noise_table()[None], x / F(across) + offset, y / F(down) + 2 * offset, wrap=True)[0]


def _resampled(fields: Array, x: Array, y: Array, *, wrap: bool) -> Array:
    """C x H x W at those places, between its samples."""
    taps = []
    for places, size in (x, fields.shape[2]), (y, fields.shape[1]):
        taps += [np.empty((len(places), 4), np.uint32), np.empty((len(places), 4), F)]
        _taps(places, size, wrap, *taps[-2:])
    out = np.empty((len(fields), len(y), len(x)), F)
    _resample(np.ascontiguousarray(fields, F), *taps, np.empty((4, len(x)), F), np.empty(4, np.int64), out)
    return out


@compiled
def _taps(places: Array, size: int, wrap: bool, index: Array, weight: Array) -> None:
    """Catmull-Rom indices and weights."""
    for i in range(len(places)):
        whole = int(np.floor(places[i]))
        t = places[i] - whole
        weight[i, 0] = ((2 - t) * t - 1) * t / 2
        weight[i, 1] = ((3 * t - 5) * t * t + 2) / 2
        weight[i, 2] = ((4 - 3 * t) * t + 1) * t / 2
        weight[i, 3] = (t - 1) * t * t / 2
        for k in range(4):
            index[i, k] = (whole + k - 1) % size if wrap else min(max(whole + k - 1, 0), size - 1)


@compiled
def _resample(
    fields: Array, columns: Array, wx: Array, rows: Array, wy: Array, wide: Array, held: Array, out: Array
) -> None:
    """`wide` keeps the last four rows of a field, already resampled across, and `held` says which they are."""
    for c in range(len(fields)):
        for k in range(4):
            held[k] = -1
        for j in range(len(rows)):
            for k in range(4):
                row = rows[j, k]
                if held[row & 3] != row:
                    held[row & 3] = row
                    for i in range(len(columns)):
                        total = F(0)
                        for tap in range(4):
                            total += fields[c, row, columns[i, tap]] * wx[i, tap]
                        wide[np.uint32(row & 3), i] = total
            p, q, r, s = rows[j, 0] & 3, rows[j, 1] & 3, rows[j, 2] & 3, rows[j, 3] & 3
            wp, wq, wr, ws = wy[j, 0], wy[j, 1], wy[j, 2], wy[j, 3]
            for i in range(len(columns)):
                out[c, j, i] = wide[p, i] * wp + wide[q, i] * wq + wide[r, i] * wr + wide[s, i] * ws


@compiled
def _cover(under: Array, colour: Array, alpha: Array) -> None:
    for c in range(3):
        if colour.shape[1] == 1:
            plain = colour[c, 0]
            for i in range(len(alpha)):
                under[c, i] += (plain - under[c, i]) * alpha[i]
        else:
            for i in range(len(alpha)):
                under[c, i] += (colour[c, i] - under[c, i]) * alpha[i]
