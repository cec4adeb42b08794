"""Stained glass: pieces cut along the picture's shapes, and joined with lead."""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis, halve_angle
from brushwork.painting.marks.compiled import allocating
from brushwork.painting.marks.fields import LUMA, Array, F, at, blur, clouds, luma, mix, pieces, ramp, scatter, vary
from brushwork.painting.marks.kinds import Panes
from brushwork.painting.marks.tile import Placed, Tile, planes


def place(analysis: Analysis, kind: Panes, rng: np.random.Generator) -> Placed:
    face = analysis.shapes.skin
    numbers = _cut(analysis, face, analysis.size(kind.size, 22), rng)
    glass, streaks = _glass(analysis, numbers, face, kind.jitter, rng)
    away = blur(cv2.distanceTransform((~_seams(numbers)).view(np.uint8), cv2.DIST_L2, 5), 0.8)

    # The lead is heavier where it parts two colours, so that it draws the subject.
    step = luma(cv2.morphologyEx(glass, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)))
    weight = 0.62 + 0.7 * ramp(blur(step, 1.5), 0.08, 0.25) - 0.2 * analysis.detail
    half = np.maximum(weight * min(analysis.size(kind.lead, 2), 3 * kind.lead) / 2, 0.8)  # any thinner, it breaks
    lead = half - blur(away, 0.9)

    # As in a window, a face and other fine things are painted on the glass.
    painting = mix(0.75 * analysis.seen + 0.3 * analysis.colour, 0.15 * analysis.seen + 0.75 * analysis.colour, face)
    painted = np.maximum(1.3 * face, ramp(analysis.detail, 0.3, 0.75))
    light = 0.82 + 0.28 * ramp(away, 0, 9) + streaks * (1 - 0.5 * face)
    glow = planes(mix(glass, painting, 0.7 * painted)) * light + 0.5 * np.maximum(light - 1.08, 0)

    def draw(tile: Tile) -> None:
        inside = tile.sample(lead)
        alpha = np.clip(inside / (0.6 * tile.pixel) + 0.5, 0, 1)
        tile.colour = tile.sample_colour(glow)
        tile.cover(planes((0.07, 0.065, 0.07)), alpha)
        tile.height[:] = np.tanh(np.maximum(inside, 0)) + 0.12 * tile.noise(1.6) + 0.03 * tile.noise(0.43)

    return draw


def _cut(analysis: Analysis, face: Array, size: float, rng: np.random.Generator) -> Array:
    """Numbers the pieces: curved cells, cut again round every shape. A face is one piece."""
    seeds = scatter(rng, analysis.shape, size / 2)
    seeds = seeds[rng.random(len(seeds)) < 0.24]
    swirl = 1.5 * at(clouds(rng, analysis.shape, 3 * size), seeds)
    heading = halve_angle(at(analysis.forms(10), seeds) + 0.001 * np.stack([np.cos(swirl), np.sin(swirl)], 1))
    warp = clouds(rng, (*analysis.shape, 2), 1.4 * size) * F(0.13 * size)
    cells = _nearest(np.hstack([seeds, heading]), warp, 2 * size)
    whole = (face > 0.5) & (blur(ramp(analysis.detail, 0.7, 0.95) * face, 36) > 0.015)  # near the eyes and mouth
    labels = np.where(whole, -1, cells * len(analysis.shapes.means) + analysis.shapes.numbers)
    return _merged(labels, 0.016 * size**2 * (3.4 - 2 * analysis.detail))


def _glass(
    analysis: Analysis, numbers: Array, face: Array, jitter: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Each piece's colour, and the streaks in it, which run their own way in each."""
    shape, count = analysis.shape, int(numbers.max()) + 1
    rows, columns = np.indices(shape, F)
    some = numbers[::2, ::2].ravel()
    fields = np.concatenate([planes(analysis.simple), [columns, rows]])
    sums = [np.bincount(some, field[::2, ::2].ravel(), count) for field in fields]
    means = np.stack(sums, 1) / (np.bincount(some, minlength=count)[:, None] + 1e-3)
    colours, centres = means[:, :3], means[:, 3:]
    noise = at(clouds(rng, (*shape, 4), 9), centres)
    free = 1 - 0.85 * at(face, centres)[:, None]
    colours = vary(_jewel(colours, free), noise[:, :3] * free, 0.8 * jitter, jitter)
    angle = 2 * noise[:, 3].take(numbers)
    ripple = np.sin((columns * np.cos(angle) + rows * np.sin(angle)) * F(0.45) + 1.7 * clouds(rng, shape, 13))
    return colours.take(numbers, 0), 0.05 * ripple + 0.07 * clouds(rng, shape, 10)


def _jewel(colours: Array, amount: Array) -> Array:
    """Glass is seldom grey, and light comes through even the darkest."""
    light = (colours @ LUMA)[:, None]
    chroma = colours - light
    boost = 1 + amount * 0.055 / (0.05 + np.abs(chroma).max(1, keepdims=True))
    return light + 0.09 * amount * (1 - light) + chroma * boost * 0.92


def _seams(labels: Array) -> Array:
    """The samples on both sides of every border."""
    field = labels.astype(np.float64)
    return cv2.morphologyEx(field, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0


def _merged(labels: Array, least: Array) -> Array:
    """Numbers the connected pieces. One too small to cut goes to its neighbours."""
    numbers, sizes = pieces(~_seams(labels), 4)
    sound = sizes > np.bincount(numbers.ravel(), least.ravel()) / np.maximum(sizes, 1)
    sound[0] = False
    kept = sound[numbers]
    if not kept.any():
        return np.zeros_like(numbers)
    _, nearest = cv2.distanceTransformWithLabels((~kept).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return numbers[kept][np.asarray(nearest, np.int32) - 1]


@allocating
def _nearest(seeds: Array, warp: Array, reach: float) -> Array:
    """Voronoi cells, drawn out along each seed's heading and bent by `warp`."""
    height, width = warp.shape[:2]
    best, cells = np.full((height, width), 1e9, F), np.zeros((height, width), np.int32)
    for n in range(len(seeds)):
        x0, y0, cos, sin = seeds[n, 0], seeds[n, 1], seeds[n, 2], seeds[n, 3]
        for j in range(max(int(y0 - reach), 0), min(int(y0 + reach), height)):
            for i in range(np.uint32(max(int(x0 - reach), 0)), np.uint32(max(min(int(x0 + reach), width), 0))):
                x, y = F(i) + warp[j, i, 0] - x0, F(j) + warp[j, i, 1] - y0
                far = (x * cos + y * sin) ** 2 + F(5) * (y * cos - x * sin) ** 2
                if far < best[j, i]:
                    best[j, i], cells[j, i] = far, n
    return cells
