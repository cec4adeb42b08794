"""Tone rubbed into the surface."""

import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import F, blur, clouds, mix, ramp, shrink
from brushwork.painting.marks.kinds import Shading
from brushwork.painting.marks.tile import Placed, Tile, planes


def place(analysis: Analysis, kind: Shading, rng: np.random.Generator) -> Placed:
    if kind.colour:
        dark = mix(blur(analysis.darkness, kind.blur), analysis.darkness, ramp(analysis.detail, 0.3, 0.9))
        amount = np.maximum(dark, 0) ** kind.gamma * (1 + 0.08 * clouds(rng, analysis.shape, 12))
    else:
        amount = ramp(analysis.inside, -4, 10)
    amount *= kind.strength
    step = 4 if kind.blur >= 5 else 2 if kind.blur >= 2 else 1  # units between the samples of its colour
    colour = planes(kind.colour or blur(shrink(analysis.colour, step), kind.blur / step))
    even = not (kind.colour or analysis.margin)

    def draw(tile: Tile) -> None:
        alpha = np.full(tile.shape, kind.strength, F) if even else np.clip(tile.sample(amount), 0, 1)
        if kind.dry:
            alpha = np.clip(alpha + kind.dry * tile.tooth * alpha * (1.1 - alpha), 0, 1)
        tile.cover(colour if kind.colour else tile.sample_colour(colour, step), alpha)

    return draw
