"""Contours as traced lines, and dark accents as solid shapes."""

import cv2
import numpy as np

from brushwork.painting.marks import outlines
from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import allocating, inner
from brushwork.painting.marks.fields import Array, F, at, blur, clouds, distance, gradient, luma, piece_sizes, ramp
from brushwork.painting.marks.kinds import Accents, Lines
from brushwork.painting.marks.ribbons import Ribbons, one_colour
from brushwork.painting.marks.tile import Placed, Tile, planes

_STEP = 2.0  # between the points of a line


def place(analysis: Analysis, kind: Lines, rng: np.random.Generator) -> Placed:
    shortest = analysis.size(kind.shortest, 4)
    if kind.around:
        points, spans = outlines.traced(analysis, kind.threshold, shortest, kind.around, sparing=kind.brush.dry > 0)
    else:
        points, spans = _along_edges(analysis, kind.threshold, shortest)
    if kind.angular:
        points, spans = _straightened(points, spans, analysis.size(kind.angular, 1))

    counts = spans[:, 1] - spans[:, 0]
    owner = np.repeat(np.arange(len(spans)), counts)
    from_end = np.minimum(np.arange(len(points)) - spans[owner, 0], spans[owner, 1] - 1 - np.arange(len(points)))
    bold = np.clip(points[:, 2] / 3.5, 0.6 if kind.around else 0.25, 1)
    half = min(analysis.size(kind.width, 0.5), 4 * kind.width) / 2
    tip = 1 if kind.around and not kind.brush.dry else 0.3  # a printed outline meets the next at its full width
    passes = []
    for index in range(kind.passes):
        drift = at(clouds(rng, (*analysis.shape, 3), 22), points)
        stray = kind.wobble * (0.4 + index) * (1.1 - at(analysis.detail, points))
        width = (
            half
            * (0.45 + 0.75 * bold)
            * np.maximum(1 + (0.2 + 0.4 * kind.brush.ragged * bool(kind.around)) * drift[:, 2], 0.1)
            * (1 - 0.4 * at(analysis.skin * analysis.detail, points))
            * np.clip(tip + from_end * 0.25, 0, 1)
        )
        pressure = 1 - (kind.brush.dry > 0) * (1 - (0.35 + 0.65 * bold) * 0.7**index)
        passes.append(np.column_stack([points[:, :2] + drift[:, :2] * stray[:, None], width, pressure]))
    luck = np.tile(points[spans[:, 0], :2] * 0.001 % 1, (kind.passes, 1))
    spans = np.concatenate([spans + index * len(points) for index in range(kind.passes)])
    return Ribbons(np.concatenate(passes).astype(F), spans, one_colour(kind.colour, luck), kind.brush)


def _along_edges(analysis: Analysis, threshold: float, shortest: float) -> tuple[Array, Array]:
    colour = analysis.seen if analysis.flattened else 0.5 * (analysis.simple + analysis.colour)
    gx, gy = gradient(blur(np.sqrt(colour + F(0.03)), 1.0))
    edges = np.sqrt(cv2.transform(gx * gx + gy * gy, np.array([[0.35, 0.45, 0.2]], F)))
    # An edge among many others is texture, and counts for less.
    strength = 4 * (edges - 0.55 * blur(edges, 7)) * (0.7 + 0.8 * analysis.detail) * ramp(analysis.inside, 0, 6)
    strength *= 1 - 0.45 * blur(analysis.skin, 4) ** 2  # lines age a face
    if analysis.flattened:
        strength *= analysis.within
    strength = along(strength, analysis.tangent, 3) / threshold
    rows, columns = np.nonzero((strength > 1) & (strength == cv2.dilate(strength, np.ones((3, 3), np.uint8))))
    seeds = np.stack([columns, rows], 1)[np.argsort(-strength[rows, columns], kind="stable")]
    return _trace(strength, analysis.tangent, seeds, shortest * (1.4 - analysis.detail) / _STEP)


def _straightened(points: Array, spans: Array, stray: float) -> tuple[Array, Array]:
    """Each line as a few straight ones, which run on a little past their ends."""
    t = np.linspace(-0.1, 1.1, 7, dtype=F)[:, None]
    lines = [cv2.approxPolyDP(points[first:after, :2].copy(), stray, False)[:, 0] for first, after in spans.tolist()]
    counts = np.array([len(line) for line in lines], int)
    strengths = np.add.reduceat(points[:, 2], spans[:, 0]) / (spans[:, 1] - spans[:, 0])
    corners = np.column_stack([np.concatenate([np.empty((0, 2)), *lines]), np.repeat(strengths, counts)])
    starts = np.delete(np.arange(len(corners)), np.cumsum(counts) - 1)
    points = (corners[starts, None] + t * (corners[starts + 1] - corners[starts])[:, None]).reshape(-1, 3)
    return points, np.arange(0, len(points), len(t))[:, None] + [0, len(t)]


def place_accents(analysis: Analysis, kind: Accents, rng: np.random.Generator) -> Placed:
    """A difference of Gaussians, smoothed along the forms (after Kang et al., Coherent Line Drawing, 2007)."""
    size = kind.size * analysis.scale**0.4
    light = np.sqrt(analysis.light + F(0.03))
    valleys = along(blur(light, 2 * size) - blur(light, 0.7 * size), analysis.tangent, 4)
    clutter = blur(np.abs(valleys), 8)
    field = valleys - (kind.threshold + 0.4 * clutter) * (0.6 + 1.7 * (1 - analysis.detail) ** 2)
    if kind.blacks:
        deep = kind.blacks * (1 - 0.75 * analysis.skin) - along(luma(analysis.simple), analysis.tangent, 4)
        field = np.maximum(field, 0.3 * deep + 0.6 * valleys)
    if analysis.flattened:
        field -= 0.07 * (1 - analysis.within)
    if kind.faces_only:
        field -= 0.3 * ramp(blur(analysis.skin, 3), 0.9, 0.5)
    specks = (field > 0) & (piece_sizes(field > 0) < 4 + 26 * (1 - analysis.detail))
    field = np.where(specks, -field, field)
    ink = planes(kind.colour)
    if kind.dry:  # a pencil's darks are graded, and a pen's are not
        pupils = np.maximum(blur(light, 6) - light - 0.04, 0) * ramp(analysis.detail, 0.5, 0.9)
        depth = np.clip(np.maximum(field + kind.threshold, 0) / 0.075 + 3 * pupils, 0, 1) * ramp(analysis.inside, 0, 10)
    else:
        depth = np.minimum(distance(field, 0.002), analysis.inside)

    def draw(tile: Tile) -> None:
        inside = tile.sample(depth)
        alpha = (
            inside * (1 + 0.3 * kind.dry * tile.tooth) if kind.dry else (inside + 0.06 * tile.tooth) / tile.pixel + 0.5
        )
        tile.cover(ink, np.clip(alpha, 0, 1) * kind.opacity)

    return draw


def along(field: Array, tangent: Array, reach: int) -> Array:
    """The field averaged along the tangent, over `reach` units each way."""
    for step in (reach * 0.6, reach * 0.3):
        ahead, behind = (
            cv2.remap(
                field, way * tangent, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE
            )
            for way in (step, -step)
        )
        field = 0.4 * field + 0.3 * (ahead + behind)
    return field


@inner
def _between(field: Array, x: float, y: float) -> float:
    x, y = min(max(x, 0.0), field.shape[1] - 1.001), min(max(y, 0.0), field.shape[0] - 1.001)
    i, j = int(x), int(y)
    s, t = x - i, y - j
    return (field[j, i] * (1 - s) + field[j, i + 1] * s) * (1 - t) + (
        field[j + 1, i] * (1 - s) + field[j + 1, i + 1] * s
    ) * t


@allocating
def _trace(strength: Array, tangent: Array, seeds: Array, shortest: Array) -> tuple[Array, Array]:
    """Walks along the ridges of `strength` from each seed. Gives points (x, y, strength) and each line's span."""
    height, width = strength.shape
    most = 60  # steps each way
    taken = np.zeros((height, width), np.bool_)
    points, spans = np.empty((height * width // 2, 3), F), np.empty((len(seeds), 2), np.int64)
    path = np.empty((2 * most + 1, 3), F)
    used = count = 0
    for n in range(len(seeds)):
        i0, j0 = seeds[n, 0], seeds[n, 1]
        if taken[j0, i0] or used + len(path) > len(points):
            continue
        first = last = most
        for way in (-1, 1):
            x, y = float(i0), float(j0)
            dx, dy = way * tangent[j0, i0, 0], way * tangent[j0, i0, 1]
            for k in range(most + 1):
                left, here, right = (
                    _between(strength, x - dy, y + dx),
                    _between(strength, x, y),
                    _between(strength, x + dy, y - dx),
                )
                shift = min(max(0.5 * (left - right) / max(2 * here - left - right, 0.2), -0.6), 0.6)
                x, y = x - dy * shift, y + dx * shift
                i, j = int(x + 0.5), int(y + 0.5)
                if k and (here < 0.4 or not (0 <= i < width and 0 <= j < height)):
                    break
                i, j = min(i, width - 1), min(j, height - 1)
                row = most + way * k
                path[row, 0], path[row, 1], path[row, 2] = x + 0.5, y + 0.5, here
                first, last = min(first, row), max(last, row)
                agree = dx * tangent[j, i, 0] + dy * tangent[j, i, 1]
                if taken[j, i] or abs(agree) < 0.7:
                    break
                dx, dy = np.sign(agree) * tangent[j, i, 0], np.sign(agree) * tangent[j, i, 1]
                x, y = x + _STEP * dx, y + _STEP * dy
        if last - first < max(shortest[j0, i0], 2):
            continue
        spans[count, 0] = used
        for k in range(first, last + 1):
            reach = min(k - first, last - k, 2)
            for c in range(3):
                total = 0.0
                for m in range(-reach, reach + 1):
                    total += path[k + m, c] * (reach + 1 - abs(m))
                points[used, c] = total / (reach + 1) ** 2
            used += 1
            for j in range(max(int(path[k, 1]) - 1, 0), min(int(path[k, 1]) + 2, height)):
                for i in range(max(int(path[k, 0]) - 1, 0), min(int(path[k, 0]) + 2, width)):
                    taken[j, i] = True
        spans[count, 1] = used
        count += 1
    return points[:used], spans[:count]
