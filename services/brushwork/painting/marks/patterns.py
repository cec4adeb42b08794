"""A small figure repeated over foliage, water or a plain backdrop, where a painter puts a sign for a texture."""

import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import LUMA, Array, F, at, clouds, ramp, scatter, vary
from brushwork.painting.marks.kinds import Figure, Pattern
from brushwork.painting.marks.ribbons import ribbons
from brushwork.painting.marks.tile import Placed

_POINTS = 9  # to a stroke


def place(analysis: Analysis, kind: Pattern, rng: np.random.Generator) -> Placed:
    size, (rows, columns) = analysis.size(kind.size, 4), analysis.shape
    centres = scatter(rng, analysis.shape, size * kind.spacing, kind.jitter)
    luck, noise = rng.random(len(centres)), rng.standard_normal((2, len(centres), 1, 1))
    wanted = getattr(analysis.scenery, kind.on)
    drifts = ramp(at(clouds(rng, (rows // 4, columns // 4), 0.5 * size), centres / 4), -0.6, 0.5)
    keep = at(wanted, centres) * (1 - kind.patchy * drifts) > 0.15 + 0.7 * luck
    centres, noise = centres[keep], noise[:, keep]
    strokes = curves(kind.figure) @ np.array([1, 1j])
    turned = strokes * size * np.exp(0.14 * noise[0] + 1j * np.radians(kind.turn) * noise[1])
    xy = np.stack([turned.real, turned.imag], -1) + centres[:, None, None]
    xy += 0.025 * size * rng.standard_normal((*xy.shape[:2], 1, 2)) * np.sin(np.linspace(0, np.pi, _POINTS))[:, None]
    ground = at(analysis.colour, centres)
    within = (np.abs(at(analysis.colour, xy) - ground[:, None, None]).sum(-1) < 0.45) & (at(analysis.inside, xy) > 2)
    within &= at(wanted, xy) > 0.05
    half = kind.width * size / kind.size / 2 * (0.45 + 0.55 * np.sin(np.linspace(0.5, 3, _POINTS))) * within
    paths = np.concatenate([xy, half[..., None], within[..., None]], -1).reshape(-1, _POINTS, 4)
    ink = np.where((ground @ LUMA > kind.dark)[:, None], kind.colour, kind.on_dark)
    colours = np.repeat(ground + kind.strength * (ink - ground), len(strokes), 0)
    colours = vary(colours, rng.standard_normal((len(colours), 3)), 0.15 * kind.brush.pickup, 0.1 * kind.brush.pickup)
    return ribbons(paths, np.hstack([colours, colours, rng.random((len(paths), 2))]).astype(F), kind.brush)


def curves(figure: Figure) -> Array:
    """S x K x 2: each stroke as the Bézier curve of its points."""
    t, strokes = np.linspace(0, 1, _POINTS)[:, None, None], []
    for stroke in figure:
        points = np.reshape(stroke, (1, -1, 2))
        while points.shape[1] > 1:
            points = points[:, :-1] * (1 - t) + points[:, 1:] * t
        strokes.append(points[:, 0])
    return np.array(strokes)
