"""Follows the borders between shapes, so that a line closes round a thing."""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import allocating
from brushwork.painting.marks.fields import Array, F, blur, ramp


def traced(analysis: Analysis, threshold: float, shortest: float, ease: float, *, sparing: bool) -> tuple[Array, Array]:
    """Points (x, y, strength) and each line's span. Bends shorter than about `ease` are smoothed away.

    A `sparing` line goes only round things that matter, and not round a cloud or a patch of colour.
    """
    shapes = analysis.shapes
    wanted = ramp(analysis.inside, 0, 2) * (1 - 0.9 * analysis.face) / F(threshold)
    if sparing:
        wanted *= ramp(analysis.detail + 0.3 * analysis.subject, 0.15, 0.45)
    strength = np.zeros((2, analysis.shape[0] + 2, analysis.shape[1] + 2), F)
    sharpness = blur(shapes.edges, 1.5)
    numbers = shapes.numbers
    for way, (before, after) in enumerate([(numbers[:-1], numbers[1:]), (numbers[:, :-1], numbers[:, 1:])]):
        where = np.nonzero(before != after)
        a, b = before[where].astype(np.int64), after[where].astype(np.int64)
        _, border = np.unique(np.minimum(a, b) << 16 | np.maximum(a, b), return_inverse=True)
        edge = (np.bincount(border, (sharpness * wanted**2)[where]) / np.bincount(border))[border]
        unlike = np.linalg.norm(shapes.means[a] - shapes.means[b], axis=1)
        strength[way][where[0] + 2 - way, where[1] + 1 + way] = np.sqrt(unlike * edge) * (analysis.inside[where] > 0)
    eases = cv2.copyMakeBorder(ease * (1.15 - analysis.detail), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    starts = np.argwhere(strength > 1)
    return _walk(strength, starts[np.argsort(-strength[tuple(starts.T)], kind="stable")], eases, int(shortest))


@allocating
def _walk(strength: Array, starts: Array, eases: Array, shortest: int) -> tuple[Array, Array]:
    """`strength` is for the step to the right of each corner between samples, and for the step down. It is used up."""
    most = 400  # steps each way
    points, spans = np.empty((3 * len(starts), 3), F), np.empty((len(starts), 2), np.int64)
    path = np.empty((2 * most + 2, 3), F)
    used = count = 0
    for n in range(len(starts)):
        down, j0, i0 = starts[n, 0], starts[n, 1], starts[n, 2]
        if strength[down, j0, i0] <= 1:
            continue
        first = last = most
        path[most, 0], path[most, 1], path[most, 2] = i0, j0, strength[down, j0, i0]
        for way in (1, -1):
            j, i = j0, i0
            for k in range(1, most):
                best, dj, di = F(1), 0, 0
                for v, u in (0, 1), (1, 0), (0, -1), (-1, 0):
                    if strength[abs(v), j + min(v, 0), i + min(u, 0)] > best:
                        best, dj, di = strength[abs(v), j + min(v, 0), i + min(u, 0)], v, u
                if dj == di:
                    break
                strength[abs(dj), j + min(dj, 0), i + min(di, 0)] = 0
                j, i, row = j + dj, i + di, most + way * k
                path[row, 0], path[row, 1], path[row, 2] = i, j, best
                first, last = min(first, row), max(last, row)
        if last - first < shortest:
            continue
        spans[count, 0] = used
        for step in range(first, last + 2, 2):
            k = min(step, last)
            reach = min(k - first, last - k, 2 + int(eases[int(path[k, 1]), int(path[k, 0])]))
            for c in range(3):
                total = 0.0
                for m in range(-reach, reach + 1):
                    total += path[k + m, c] * (reach + 1 - abs(m))
                points[used, c] = total / (reach + 1) ** 2 - (c < 2)
            used += 1
        spans[count, 1] = used
        count += 1
    return points[:used], spans[:count]
