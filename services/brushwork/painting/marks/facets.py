"""Cubist planes: each is sharp along two edges, and fades into its neighbours away from them."""

import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import allocating, inner, unit
from brushwork.painting.marks.fields import LUMA, Array, F, at, blur, ramp, scatter
from brushwork.painting.marks.kinds import Facets
from brushwork.painting.marks.noise import lookup, noise_table
from brushwork.painting.marks.tile import Placed, Tile


def place(analysis: Analysis, kind: Facets, rng: np.random.Generator) -> Placed:
    coats = []
    for coat, nominal in enumerate(kind.sizes):
        size = analysis.size(nominal, 8)
        centres = scatter(rng, analysis.shape, 0.72 * size)
        luck, noise = rng.random((7, len(centres))), rng.standard_normal((2, len(centres)))
        forms = at(analysis.forms(size / 8), centres)
        habit = 2 * np.radians(rng.choice([90, 90, 55, 125, 30, 0], len(centres)) + 5 * noise[0])
        angle = np.arctan2(forms[:, 1] + 0.004 * np.sin(habit), forms[:, 0] + 0.004 * np.cos(habit)) / 2
        angle += np.pi * (luck[0] > 0.5)
        corner = np.radians(45 + 65 * luck[1])
        reach = size * (0.9 + 0.7 * luck[2])
        middle = np.stack([np.cos(angle + corner / 2), np.sin(angle + corner / 2)], 1)
        apex = centres - 0.35 * reach[:, None] * middle
        colour = at(blur(analysis.simple, size / 10), centres)
        light = (colour @ LUMA)[:, None]
        tint = np.array(kind.tints)[(luck[3] * len(kind.tints)).astype(int)]
        skin = at(blur(analysis.skin, 4), centres)[:, None]
        tint *= (np.minimum(light, 0.72) + 0.1) / (tint @ LUMA + 0.1)[:, None]
        colour += 0.6 * luck[5][:, None] * (1 - 0.6 * skin) * (tint - colour)
        shade = kind.shade * np.where(luck[4] > 0.52, -0.85, 1) * (0.5 + luck[5]) * (1 - 0.3 * skin[:, 0])
        detail = at(analysis.detail, centres)
        keep = detail + 0.3 * luck[6] > 0.65 * coat / len(kind.sizes) + 0.12 * coat
        keep &= (skin[:, 0] < 0.3) | (coat == 0)  # small planes on a face look like cracks
        coats.append(np.column_stack([apex, angle, corner, reach, colour, shade, luck[6]])[keep])
    facets = np.concatenate(coats).astype(F)
    x, y, angle, corner, reach = facets.T[:5]
    tips = [
        (x + reach * 1.1 * np.cos(angle + corner * k), y + reach * 1.1 * np.sin(angle + corner * k))
        for k in (0, 0.5, 1)
    ]
    corners = np.array([*tips, (x, y)])
    boxes = np.vstack([corners.min(0) - 2, corners.max(0) + 2])
    # Planes are thin over what must stay legible.
    legible = np.maximum(ramp(analysis.detail, 0.2, 0.75), np.maximum(0.9 * analysis.skin, 0.65 * analysis.subject))
    veil = 1 - 0.93 * legible

    def draw(tile: Tile) -> None:
        order = tile.touching(boxes)
        _draw(facets, boxes, order, tile.x, tile.y, F(tile.pixel), tile.sample(veil), noise_table(), tile.colour)

    return draw


@allocating
def _draw(
    facets: Array, boxes: Array, order: Array, xs: Array, ys: Array, pixel: float, veil: Array, table: Array, out: Array
) -> None:
    """A facet is its apex, heading, the angle at the apex, its reach, colour and shade, and a random number."""
    dabs = np.empty(len(xs), F)
    for n in order:
        x0, y0, heading, corner, reach, red, green, blue, shade, luck = facets[n]
        ac, az, bc, bz = np.cos(heading), np.sin(heading), np.cos(heading + corner), np.sin(heading + corner)
        offset, outline = F(400) + F(500) * luck, unit(luck * F(1.3) - F(0.2))
        for j in range(np.searchsorted(ys, boxes[1, n]), np.searchsorted(ys, boxes[3, n])):
            y = ys[j] - y0
            high = np.sqrt(max(reach * reach - y * y, F(0)))
            low = -high
            for slope, rest in (-az, y * ac + F(2)), (bz, F(2) - y * bc):  # slope * x + rest > 0 inside an edge
                if slope > F(1e-4):
                    low = max(low, -rest / slope)
                else:
                    high = min(high, rest / max(-slope, F(1e-4)))
            span = range(np.uint32(np.searchsorted(xs, x0 + low)), np.uint32(np.searchsorted(xs, x0 + high)))
            for i in span:  # apart, so that the next loop runs on vectors
                x = xs[i] - x0
                dabs[i] = lookup(table, offset + (x * ac + y * az) * F(0.45), offset + (y * ac - x * az) * F(0.13))
            for i in span:
                x, dab, clear = xs[i] - x0, dabs[i], veil[j, i]
                a, b = y * ac - x * az, x * bz - y * bc  # the distances from its two edges
                edge = min(a, b)
                near = F(1) - np.sqrt(x * x + y * y) / reach
                alpha = unit(edge / pixel + F(0.5)) * unit(near * (F(2.4) + F(0.45) * dab))
                fall = unit(F(1) - a / (F(0.5) * reach))
                lit = shade * (fall * fall * (F(1) + F(0.16) * dab) - F(0.15)) + F(0.018) * dab
                lit *= alpha * (F(0.5) + F(0.5) * clear)
                line = unit((F(0.3) + F(1.1) * near + F(0.12) * dab - abs(edge)) / pixel + F(0.5)) * unit(F(3) * near)
                line *= outline * (F(0.08) + F(0.8) * clear)
                unlike = green - out[1, j, i]  # a plane does not wipe out a form of quite another tone
                alpha *= F(0.9) * clear / (F(1) + F(14) * unlike * unlike)
                out[0, j, i] = _painted(out[0, j, i], red, alpha, lit, line)
                out[1, j, i] = _painted(out[1, j, i], green, alpha, lit, line)
                out[2, j, i] = _painted(out[2, j, i], blue, alpha, lit, line)


@inner
def _painted(under: F, colour: F, alpha: F, lit: F, line: F) -> F:
    value = under + (colour - under) * alpha
    value += value * (min(lit, F(0)) * (F(1.45) - value) + max(lit, F(0)) * F(2.2) * (F(1) - value))
    return value + (F(0.08) - value) * line
