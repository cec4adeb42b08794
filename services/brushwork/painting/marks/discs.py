"""Circles within circles, which float in the open parts of a picture and pass behind its forms."""

import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import Array, F, at, blur, luma, ramp, scatter
from brushwork.painting.marks.kinds import Discs
from brushwork.painting.marks.tile import Placed, Tile, planes

_RINGS = 3  # at most
_OUTLINE = 0.55  # half its width


def place(analysis: Analysis, kind: Discs, rng: np.random.Generator) -> Placed:
    size = analysis.size(kind.size, 8)
    centres = scatter(rng, analysis.shape, 2.1 * size)
    radii = size * (0.15 + 0.85 * rng.random(len(centres)) ** 1.5)
    inks = np.array(kind.inks, F)[rng.random((len(centres), len(kind.inks))).argsort(1)[:, :_RINGS]]
    # Each ring's share of the radius. One under 0 is not drawn.
    rings = np.cumprod(rng.uniform((1, 0.45, -0.6), (1, 0.92, 0.6), (len(centres), _RINGS)), 1)
    drifts = rng.uniform(-0.6, 0.6, (len(centres), 2))  # of the inner rings from the middle
    taken = np.maximum(ramp(analysis.subject + analysis.skin, 0.3, 0.7), ramp(analysis.detail, 0.4, 0.6))
    free = np.flatnonzero(at(blur(taken, 0.5 * size), centres) < 0.15)
    boxes = np.vstack([centres.T - radii - 2, centres.T + radii + 2])
    room = (1 - taken) * (0.5 + 0.35 * luma(analysis.colour))

    def draw(tile: Tile) -> None:
        for n in np.intersect1d(free, tile.touching(boxes)):
            thin = np.clip(tile.sample(room) * (1 + 0.07 * tile.tooth + 0.16 * tile.noise(11, 4)), 0, 1)
            for ring, ink in zip(rings[n], inks[n], strict=True):
                x, y = (centres[n] + drifts[n] * radii[n] * (1 - ring)).tolist()
                inside: Array = F(ring * radii[n]) - np.hypot(tile.x - x, tile.y[:, None] - y)
                tile.cover(planes(ink), np.clip(inside / tile.pixel + 0.5, 0, 1) * thin)
                if ring == 1:
                    line = np.clip((_OUTLINE - np.abs(inside)) / tile.pixel + 0.5, 0, 1)
                    tile.cover(planes(kind.outline), line * thin)

    return draw
