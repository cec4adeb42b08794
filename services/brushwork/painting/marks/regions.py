"""Divides a picture into a few areas of like colour."""

import cv2
import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import LUMA, Array, F, blur, mix, ramp, resize, shrink


def palette(analysis: Analysis, count: int, modelling: float = 1.0) -> Array:
    """At most `count` colours, from light to dark. Below 1, `modelling` makes light and shade count for less."""
    axes = _axes(modelling)
    points = cv2.transform(shrink(analysis.simple, 8), axes).reshape(-1, 3)
    weights = 0.15 + shrink(analysis.detail, 8).ravel() ** 2
    centres = analysis.shot.hold(("palette", count, modelling), lambda: _cluster(points, weights, count))
    return centres @ np.linalg.inv(axes).T


def divide(analysis: Analysis, count: int, smooth: float, modelling: float = 1.0) -> tuple[Array, list[Array]]:
    """The palette, and for each of its colours a field that is the highest where that colour lies."""
    colours, axes = palette(analysis, count, modelling), _axes(modelling)
    points, centres = cv2.transform(analysis.simple, axes), colours @ axes.T
    # Squared distances, less the term that all have in common.
    scores = [cv2.transform(points, np.array([[*(2 * centre), -centre @ centre]], F)) for centre in centres]
    best = np.maximum.reduce(scores)
    fine = ramp(analysis.detail, 0.25, 0.9)
    shares = []
    for score in scores:
        share = 1 / (1 + 500 * (best - score))
        broad = resize(blur(shrink(share, 2), smooth * analysis.scale**0.7 / 2), analysis.shape)
        shares.append(blur(mix(broad, share, fine), 1.1))
    return colours, shares


def label(shares: list[Array]) -> Array:
    labels, best = np.zeros(shares[0].shape, np.uint8), shares[0]
    for index, share in enumerate(shares):
        labels = np.maximum(labels, (share > best) * np.uint8(index))
        best = np.maximum(best, share)
    return labels


def _axes(modelling: float) -> Array:
    """From RGB to light, red against green, and yellow against blue."""
    return np.array([LUMA * modelling, [0.75, -0.75, 0], [0.3, 0.3, -0.6]], F)


def _cluster(points: Array, weights: Array, count: int) -> Array:
    """k-means, grown by splitting the widest cluster, so that nearly equal pictures give nearly equal colours."""
    centres = np.average(points, 0, weights)[None]
    owner = np.zeros(len(points), int)
    while len(centres) < count:
        offsets = points - centres[owner]
        spreads = np.bincount(owner, weights * np.einsum("ij,ij->i", offsets, offsets))
        widest = spreads.argmax()
        if spreads[widest] < 1e-4 * weights.sum():
            break
        own = offsets[owner == widest]
        variances, axes = np.linalg.eigh(own.T @ own / len(own))
        step = 0.7 * np.sqrt(variances[-1]) * axes[:, -1]
        centres = np.vstack([centres, centres[widest] + step])
        centres[widest] -= step
        for _ in range(3):
            owner = (points @ centres.T - (centres**2).sum(1) / 2).argmax(1)
            totals = np.stack([np.bincount(owner, weights * axis, len(centres)) for axis in (*points.T, 1)], 1)
            centres = (totals[:, :3] + 1e-6 * centres) / (totals[:, 3:] + 1e-6)
    return centres[np.argsort(-centres[:, 0])].astype(F)
