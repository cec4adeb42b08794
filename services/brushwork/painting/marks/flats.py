"""Flat shapes, printed one over another from light to dark."""

from itertools import accumulate

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import compiled, unit
from brushwork.painting.marks.fields import Array, F, blur, distance
from brushwork.painting.marks.inks import STEP, inks
from brushwork.painting.marks.kinds import Flats
from brushwork.painting.marks.regions import divide, label
from brushwork.painting.marks.tile import Placed, Tile, planes

_FAR_OUTSIDE = -4  # units; between such samples, even a cubic's overshoot stays outside


def place(analysis: Analysis, kind: Flats, rng: np.random.Generator) -> Placed:
    colours, shares = divide(analysis, kind.count, 3.0, kind.modelling)
    labels = label(shares)
    if kind.angular:
        labels = _straightened(labels, len(shares), analysis.size(kind.angular, 1))
        shares = [blur((labels == index).astype(F), 1.0) for index in range(len(shares))]
    # Each block prints wherever it beats the lighter ones under it, so no gap opens between two inks.
    edges = [np.full(analysis.shape, 12, F)]
    edges += [
        distance(share - below, 1e-3) for share, below in zip(shares[1:], accumulate(shares, np.maximum), strict=False)
    ]
    fields, screens = inks(analysis, kind, colours, labels)
    blocks = list(zip(edges, map(planes, fields), screens, strict=True))
    pitch = analysis.size(kind.screen, 3)

    def draw(tile: Tile) -> None:
        paper = tile.colour.copy()
        screen = np.zeros(tile.shape, F)
        rough = 0.07 * tile.tooth + F(0.5 * tile.pixel)
        for edge, ink, screened in blocks:
            if tile.near(edge).max() > _FAR_OUTSIDE and (alpha := tile.sample(edge)).max() > -1:
                _sharpen(alpha.ravel(), rough.ravel(), F(1 / tile.pixel))
                tile.cover(tile.sample_colour(ink, STEP), alpha)
                if kind.screen:
                    screen += (tile.sample(screened, STEP) - screen) * alpha
        if kind.screen:
            # Dots darker than the ink on a ground lighter than it, so that from afar the colour is the same.
            room = (1 - tile.colour) * (tile.colour + 0.1) / (tile.colour * 0.6 + 0.45)
            tile.colour -= room * (screen * kind.dots * 2.2 * (_dots(tile, pitch) - 0.36))
            np.clip(tile.colour, 0, 1, out=tile.colour)
        tile.cover(paper, 0.012 * tile.tooth + 0.02)

    return draw


@compiled
def _sharpen(inside: Array, rough: Array, pixels: F) -> None:
    """From distances inside an edge to how much of each pixel is covered, in place. `pixels` is to a unit."""
    for i in range(len(inside)):
        inside[i] = unit((inside[i] + rough[i]) * pixels)


def _dots(tile: Tile, pitch: float) -> Array:
    """A screen at 45 degrees that covers 0.36 of the paper."""
    x, y = tile.x / F(pitch * 2**0.5), tile.y[:, None] / F(pitch * 2**0.5)
    u, v = (side - np.rint(side) for side in (x + y, x - y))
    return np.clip(((0.34 - np.sqrt(u * u + v * v)) * pitch + 0.05 * tile.tooth) / tile.pixel + 0.5, 0, 1)


def _straightened(labels: Array, count: int, stray: float) -> Array:
    """Every area as a polygon of few sides, the large ones first."""
    polygons = []
    for index in range(count):
        outlines, _ = cv2.findContours((labels == index).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        polygons += [(area, index, line) for line in outlines if (area := cv2.contourArea(line)) > 12]
    out = cv2.medianBlur(labels, 9)
    for area, index, line in sorted(polygons, key=lambda polygon: -polygon[0]):
        cv2.fillPoly(out, [cv2.approxPolyDP(line, min(stray, 0.22 * area**0.5), True)], (index,))
    return out
