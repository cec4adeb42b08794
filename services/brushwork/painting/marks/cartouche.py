"""A print's title slip and seal, where they hide least."""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import Array, F
from brushwork.painting.marks.kinds import Brush, Cartouche, Colour, Figure
from brushwork.painting.marks.patterns import curves
from brushwork.painting.marks.ribbons import one_colour, ribbons
from brushwork.painting.marks.tile import Placed, Tile

_INK = (0.1, 0.09, 0.1)
_CUT = Brush(round=0, ragged=0, streaks=0, dry=0.45)
_GAP = 9  # from the border


def place(analysis: Analysis, kind: Cartouche, rng: np.random.Generator) -> Placed:
    """The slips hang side by side, and the first is outermost. A frame too small or too full for them has none."""
    width = kind.size * 1.4
    heights = [kind.size * 0.8**index * (1.08 * len(text) + 0.5) for index, (text, _) in enumerate(kind.slips)]
    corner = _calmest(analysis, round(len(heights) * (width + 2)), round(max(heights))) if analysis.margin else None
    layers = []
    if corner is not None:
        order = range(len(heights))[:: 1 if corner[0] < analysis.shape[1] / 2 else -1]
        for column, index in enumerate(order):
            middle = corner + np.array([(column + 0.5) * (width + 2), 0])
            layers += _slip(middle, width, heights[index], kind.size * 0.8**index, *kind.slips[index], rng)

    def draw(tile: Tile) -> None:
        for layer in layers:
            layer(tile)

    return draw


def _calmest(analysis: Analysis, width: int, height: int) -> Array | None:
    """The top left corner of a box of this size, near an upper corner of the picture."""
    edge = round(analysis.margin) + _GAP
    rows, columns = analysis.shape
    if columns < 4 * width + 2 * edge or rows < 2 * height:
        return None
    sums = cv2.integral(analysis.detail + 6 * analysis.skin)
    lefts = np.arange(edge, columns - edge - width)
    band = sums[edge + height] - sums[edge]
    hidden = (band[lefts + width] - band[lefts]) / (width * height)
    best = (hidden + 0.6 * np.minimum(lefts - lefts[0] + 8, lefts[-1] - lefts) / columns).argmin()
    return np.array([lefts[best], edge]) if hidden[best] < 0.8 else None


def _slip(
    top: Array,
    width: float,
    height: float,
    size: float,
    text: tuple[Figure, ...],
    colour: Colour,
    rng: np.random.Generator,
) -> list[Placed]:
    def drawn(xy: Array, half: Array | float, ink: Colour) -> Placed:
        paths = np.dstack([xy + top, np.broadcast_to(half, xy.shape[:2]), np.ones(xy.shape[:2])])
        return ribbons(paths.astype(F), one_colour(ink, rng.random((len(paths), 2))), _CUT)

    box = np.array([[-0.5, 0], [0.5, 0], [0.5, 1], [-0.5, 1]]) * [width, height]
    letters = np.concatenate([curves(each) / 10 + [-0.5, 0.3 + 1.08 * row] for row, each in enumerate(text)]) * size
    pressed = np.interp(np.linspace(0, 1, letters.shape[1]), [0, 0.15, 0.6, 1], [0.7, 1.1, 0.85, 0.5])
    return [
        drawn(np.array([[[0, 0], [0, height]]]), width / 2, colour),
        drawn(np.stack([box, np.roll(box, 1, 0)], 1), 0.4, _INK),
        drawn(letters, 0.055 * size * pressed * rng.uniform(0.8, 1.25, (len(letters), 1)), _INK),
    ]
