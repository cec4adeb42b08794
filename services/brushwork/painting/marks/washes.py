"""Transparent washes (after Bousseau et al., Interactive Watercolor Rendering, 2006).

Washes add up as optical density. Each covers the places that still lack more than its level, and its colour flows
freely inside it.
"""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import compiled
from brushwork.painting.marks.fields import (
    Array,
    F,
    at,
    blur,
    clouds,
    distance,
    mix,
    ramp,
    resize,
    shrink,
    spread,
    sweeps,
)
from brushwork.painting.marks.kinds import Brush, Washes
from brushwork.painting.marks.ribbons import ribbons
from brushwork.painting.marks.tile import Placed, Tile, planes

_COARSE = 4  # units between the samples of a wash's colour
_GLOW = np.array([[0.15], [0.02], [0]], F)  # the share of each density that skin does without, which warms it
# What each wash adds on skin: a share of the complexion's density, and a little more.
_ON_SKIN = (0.3, 0.01), (0.25, 0.02), (0.15, 0.06), (0.12, 0.15), (0.2, 0.3)


def place(analysis: Analysis, kind: Washes, rng: np.random.Generator) -> Placed:
    shape, grow = analysis.shape, analysis.scale**0.6
    small = shape[0] // _COARSE, shape[1] // _COARSE
    loose = 1 - ramp(analysis.detail, 0.25, 0.95)
    lacking = _flesh_tones(-np.log(np.clip(analysis.simple, 0.04, 1)), analysis.skin)
    calm = shrink(1 - 0.1 * analysis.skin, _COARSE)
    skin = blur(analysis.skin, 3)
    fringe = clouds(rng, shape, 3.5) * (0.05 + 0.3 * loose) * (1 - skin)
    gaps = _gaps(analysis, loose, rng)
    open_sky = shrink(analysis.calm, _COARSE)
    on_skin, loose_on_skin = shrink(skin, _COARSE), shrink(0.3 + 0.7 * loose, _COARSE)
    washes = []
    for index, rise in enumerate(_rises(kind, lacking, analysis.skin)):
        need = _depth(lacking)
        need = mix(need, blur(need, 2 * grow), loose * (1 - 0.7 * index / len(kind.levels)))
        hand = 0.2 * clouds(rng, shape, 34 * grow) + 0.1 * sweeps(
            rng, shape, 42 * grow, 7 * grow, rng.uniform(-0.15, 0.6)
        )
        edge = distance(need - rise * (1 + hand * (0.3 + loose) * (1 - 0.4 * skin)), 0.012 * rise)
        edge = np.minimum(edge + fringe * (1 if index % 2 else -1), analysis.inside - 9 * hand - index)
        edge = np.minimum(edge, gaps)
        wet = ramp(clouds(rng, small, 12 * grow), 1 - 2 * kind.wet, 2 - 2 * kind.wet) * shrink(0.15 + loose, _COARSE)
        wet *= 0.4 + 0.6 * (index > 0)
        wet = np.maximum(wet, open_sky * ramp(clouds(rng, small, 20 * grow), -1.2, 0.2) * 1.3)
        # On skin an edge is lost and found, and more often lost round a highlight, where it would look like a blister.
        lost = ramp(clouds(rng, small, 7 * grow), -1, 1) * 0.55 + 0.15 * (index < 2)
        wet = mix(wet, lost * loose_on_skin, on_skin)

        # Each wash supplies about its own share of what is lacking, and the last all of it.
        mask = np.clip(edge / (1 + 9 * resize(wet, shape)) + 0.5, 0, 1)
        share = np.minimum(rise * (1.25 if index < len(kind.levels) - 1 else 3) / np.maximum(need, 1e-3), 1)
        weight = blur(shrink(mask, _COARSE), 0.9 * grow) + 1e-3
        colour = blur(shrink(lacking * spread(mask * share), _COARSE), 0.9 * grow) / spread(weight)
        hues = cv2.transform(clouds(rng, (*small, 2), 9 * grow), np.array([[-0.8, -0.3], [0, 0.5], [0.8, -0.3]], F))
        colour = np.maximum(colour, 0) * (1 + kind.mingle * hues * spread(calm))
        lacking -= resize(colour, shape) * spread(mask)
        flow = _blooms(rng, shape, grow) * (0.4 + 0.8 * loose) * (1 - 0.4 * skin)
        washes.append((edge, wet, flow, planes(colour * kind.strength)))

    splashes = _splashes(analysis, kind.splashes, rng)

    def draw(tile: Tile) -> None:
        density = np.zeros_like(tile.colour)
        for edge, wet, flow, colour in washes:
            if (inside := tile.sample(edge)).max() > -11:
                fields = inside, tile.sample(wet, _COARSE), tile.sample(flow), tile.sample_colour(colour, _COARSE)
                _lay(density, *fields, tile.tooth, F(tile.pixel), F(kind.rim))
        density *= kind.granulation * (tile.tooth + 0.6 * tile.noise(0.37)) / (1 + density[1]) - 1
        tile.colour *= np.exp(density)
        splashes(tile)

    return draw


def _depth(density: Array) -> Array:
    red, green, blue = cv2.split(density)
    return 0.5 * np.maximum(np.maximum(red, green), blue) + (red + green + blue) / 6


def _complexion(target: Array, skin: Array) -> Array:
    """The depth of the skin nearby, at the coarse size."""
    weight = shrink(skin, _COARSE) + 1e-3
    return blur(_depth(shrink(target, _COARSE)) * weight, 4) / blur(weight, 4)


def _flesh_tones(target: Array, skin: Array) -> Array:
    """Pale skin needs more pigment to be modelled, and dark skin to stay dark. The rest is left luminous."""
    gain = np.interp(_complexion(target, skin), (0.15, 0.45, 0.6, 1.1), (0.7, -0.1, -0.1, 0.15)).astype(F)
    return target * (spread(1 + resize(gain, skin.shape) * skin) - cv2.transform(skin, _GLOW))


def _rises(kind: Washes, target: Array, skin: Array) -> list[Array]:
    """The density that each wash adds. On skin they are graded to the complexion, so that every face is modelled."""
    complexion, on_skin = _complexion(target, skin), ramp(shrink(skin, _COARSE), 0.3, 0.8)
    return [
        resize(rise + (share * complexion + least - rise) * on_skin, skin.shape)
        for rise, (share, least) in zip(np.diff(kind.levels, prepend=0).tolist(), _ON_SKIN, strict=False)
    ]


def _gaps(analysis: Analysis, loose: Array, rng: np.random.Generator) -> Array:
    """The distance from slivers of paper, left here and there between two colours so that they do not run."""
    step = cv2.morphologyEx(analysis.simple, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    step = blur(cv2.transform(step, np.full((1, 3), 1 / 3, F)), 1.2)
    ridge = np.minimum(step - 1.1 * blur(step, 3.4), 0.04)
    chance = np.clip(clouds(rng, analysis.shape, 24), -2, 1)
    return np.minimum((0.04 - 0.022 * chance + 0.05 * analysis.skin + 0.02 * (1 - loose) - ridge) * 90, 12)


def _splashes(analysis: Analysis, count: int, rng: np.random.Generator) -> Placed:
    """Drops flicked from the brush, in clusters, away from the subject."""
    clusters = rng.random((6, 2)) * analysis.shape[::-1]
    centres = clusters[rng.integers(6, size=count)] + 22 * rng.standard_normal((count, 2))
    radius = 0.5 + 2.2 * rng.random((count, 1)) ** 4
    colour = at(analysis.simple, centres + 12 * rng.standard_normal((count, 2))) ** 2.2 * 0.92
    paths = np.stack(
        [np.hstack([centres + way * radius * [0.9, 0.6], radius, np.ones_like(radius)]) for way in (-1, 1)], 1
    )
    keep = at(analysis.detail + analysis.skin, centres) < 0.5
    paints = np.hstack([colour, colour, rng.random((count, 2))]).astype(F)
    return ribbons(paths[keep], paints[keep], Brush(opacity=0.6, round=1, ragged=0, streaks=0))


def _blooms(rng: np.random.Generator, shape: tuple[int, int], grow: float) -> Array:
    """How unevenly a wash dried, about 0. Water that runs back pushes pigment into a frilled line."""
    tide = clouds(rng, shape, 42 * grow)
    front = tide + 0.13 * clouds(rng, shape, 9) + 0.06 * clouds(rng, shape, 3) - 1.0
    bloom = ramp(front, 0.04, -0.02) * (0.45 + 0.4 / (1 + 60 * front * front)) - 0.45
    return bloom + 0.16 * clouds(rng, shape, 20 * grow)


@compiled
def _lay(
    density: Array, edge: Array, wet: Array, flow: Array, colour: Array, tooth: Array, pixel: float, rim: float
) -> None:
    for j in range(edge.shape[0]):
        for i in range(edge.shape[1]):
            bleed = max(wet[j, i], F(0))
            inside = edge[j, i] + tooth[j, i] * (F(0.2) + F(0.5) * bleed)
            alpha = min(max(inside / (pixel + F(9) * bleed) + F(0.5), F(0)), F(1))
            gathered = rim * max(F(1) - F(2) * bleed, F(0)) / (F(1) + F(0.6) * inside * inside)
            amount = alpha * (F(1) + flow[j, i] + gathered)
            density[0, j, i] += amount * colour[0, j, i]
            density[1, j, i] += amount * colour[1, j, i]
            density[2, j, i] += amount * colour[2, j, i]
