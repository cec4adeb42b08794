"""Whole shapes, each filled with its colour up to a sharp edge."""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import allocating, unit
from brushwork.painting.marks.fields import Array, F, clouds, luma, mix, ramp, spread, sweeps
from brushwork.painting.marks.kinds import Blocks
from brushwork.painting.marks.tile import Placed, Tile, planes

_REACH = 2  # samples to each side of a pixel that vote on its shape
_DUSK = np.array([0.07, 0.24, 0.52], F)


def place(analysis: Analysis, kind: Blocks, rng: np.random.Generator) -> Placed:
    colour = _wiped(analysis, kind.wipe) if kind.wipe else analysis.colour
    numbers, colour = (
        cv2.copyMakeBorder(each, _REACH, _REACH, _REACH, _REACH, cv2.BORDER_REPLICATE)
        for each in (analysis.shapes.numbers, colour)
    )
    borders = cv2.morphologyEx(numbers, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    inside, bend = np.minimum(analysis.inside, 12), clouds(rng, analysis.shape, 90)
    thin = _thin(analysis, kind, rng) if kind.scrub or kind.reserve else None

    def draw(tile: Tile) -> None:
        paper = planes(tile.surface.colour)
        _draw(numbers, borders, colour, tile.x, tile.y, tile.tooth, F(tile.pixel), tile.colour)
        if thin is not None:
            bare = tile.sample(thin)
            tile.cover(paper, np.clip(bare * (1 - 0.45 * tile.tooth), 0, 1))
        if kind.grain:
            rings = np.sin(tile.y[:, None] * F(1.3) + 9 * tile.sample(bend))
            uneven = 0.9 * tile.tooth + 0.3 * rings + 0.4 * tile.noise(17, 0.7) + 0.6 * tile.noise(9, 5)
            tile.cover(paper, kind.grain * (uneven + 0.8))
        if tile.surface.margin and tile.near(inside).min() < 3:
            within = tile.sample(inside) + 0.07 * tile.tooth
            tile.cover(planes((0.14, 0.13, 0.15)), np.clip((0.9 - within) / tile.pixel + 0.5, 0, 1))
            tile.cover(paper, np.clip(0.5 - within / tile.pixel, 0, 1))

    return draw


def _thin(analysis: Analysis, kind: Blocks, rng: np.random.Generator) -> Array:
    """How much of the ground shows. The brush changes its way from patch to patch, and covers a face with care."""
    shape, numbers = analysis.shape, analysis.shapes.numbers
    rising, falling = (sweeps(rng, shape, 13, 3.4, slant) for slant in (1.1, -0.7))
    brushed = mix(rising, falling, ramp(clouds(rng, shape, 40), -0.2, 0.2)) + 0.8 * clouds(rng, shape, 22)
    thin = kind.scrub * ramp(brushed, -1.2, 3) * (0.25 + luma(analysis.colour))
    if kind.reserve:
        borders = (cv2.morphologyEx(numbers, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) == 0).view(np.uint8)
        away = cv2.distanceTransform(borders, cv2.DIST_L2, 3)
        gap = kind.reserve * (clouds(rng, shape, 30) + 0.3 * brushed + 0.2) * (1 - analysis.detail)
        thin = np.maximum(thin, ramp(gap - away, 0, 2) * (1 - analysis.subject))
    return thin * (1 - 0.7 * analysis.skin)


def _wiped(analysis: Analysis, amount: float) -> Array:
    """Bokashi: the printer wipes the block, so that the ink is deep at the top of a shape and pale at its foot."""
    rows = np.broadcast_to(np.arange(analysis.shape[0], dtype=F)[:, None], analysis.shape)
    middle, square, own = cv2.split(analysis.shapes.filled(np.dstack([rows, rows * rows, analysis.subject])))
    down = (rows - middle) / np.sqrt(np.maximum(square - middle * middle, 0) + 150)
    power = np.exp(F(-0.4 * amount) * np.clip(down, -1.8, 1.8) * (1 - np.maximum(analysis.shapes.skin, 0.7 * own)))
    colour = cv2.exp(cv2.log(np.maximum(analysis.colour, 0.01)) * spread(power))
    if analysis.margin:  # the band along the top of an open sky belongs to the sheet
        band = ramp(rows, 0.2 * len(rows), 0) * analysis.scenery.sky
        colour = mix(colour, colour * _DUSK + 0.05, F(0.9) * band)
    return colour


@allocating
def _draw(
    numbers: Array, borders: Array, colour: Array, xs: Array, ys: Array, tooth: Array, pixel: F, out: Array
) -> None:
    """Near a border the samples around a pixel vote, and it takes its colour from those of the shape that wins."""
    height, width = numbers.shape[0] - 2 * _REACH, numbers.shape[1] - 2 * _REACH
    sums = np.empty((2, 4), F)
    for j in range(len(ys)):
        y = min(max(ys[j] - F(0.5), F(0)), F(height - 1)) + F(_REACH)
        top = int(y)
        t = y - F(top)
        for i in range(len(xs)):
            x = min(max(xs[i] - F(0.5), F(0)), F(width - 1)) + F(_REACH)
            left = int(x)
            s = x - F(left)
            if not borders[top, left]:
                for c in range(3):
                    upper = colour[top, left, c] + s * (colour[top, left + 1, c] - colour[top, left, c])
                    lower = colour[top + 1, left, c] + s * (colour[top + 1, left + 1, c] - colour[top + 1, left, c])
                    out[c, j, i] = upper + t * (lower - upper)
                continue
            own = numbers[int(y + F(0.5)), int(x + F(0.5))]
            sums[:] = 1e-9
            for v in range(top - 1, top + 3):
                for u in range(left - 1, left + 3):
                    weight = (F(4) - (F(u) - x) ** 2) * (F(4) - (F(v) - y) ** 2)
                    weight *= weight
                    side = int(numbers[v, u] != own)
                    sums[side, 3] += weight
                    for c in range(3):
                        sums[side, c] += weight * colour[v, u, c]
            lead = (sums[0, 3] - sums[1, 3]) / (sums[0, 3] + sums[1, 3])
            share = unit(F(0.5) + (lead + F(0.04) * tooth[j, i]) / pixel) if sums[1, 3] > 1e-3 else F(1)
            for c in range(3):
                out[c, j, i] = share * sums[0, c] / sums[0, 3] + (F(1) - share) * sums[1, c] / sums[1, 3]
