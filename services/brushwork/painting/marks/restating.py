"""Puts what is seen into a painter's own shapes and colours."""

import cv2
import numpy as np

from brushwork.painting.marks.attention import Attention
from brushwork.painting.marks.fields import Array, F, at, clouds, luma, mix, ramp, resize, spread
from brushwork.painting.marks.kinds import Grade
from brushwork.painting.marks.pigments import mixed
from brushwork.painting.marks.shapes import Shapes

_DRIFTS = (24, 0.8), (9, 0.6), (4, 0.35)  # the size of each kind of patch, in pairs of units, and its share
_DRIFT_AXES = np.array([[0.6, 0.7, 0.4], [0.6, 0, -0.4], [0.6, -0.9, 0.4]], F)  # columns: tone, warmth and rose
_OWN_COLOUR_OF_SUBJECT = 0.3


def restated(
    colour: Array, attention: Attention, shapes: Shapes | None, grade: Grade, rng: np.random.Generator
) -> Array:
    detail, skin, subject = attention
    spared = skin
    if shapes:
        # Short of a print's full flatness, a face keeps more of its modelling, and its eyes and mouth nearly all.
        care = 1 + skin * (0.6 + 8 * ramp(detail, 0.6, 0.95))
        colour = mix(colour, shapes.flat(colour), np.exp(care * F(np.log(grade.flatten))))
        whole = shapes.filled(np.maximum(skin, _OWN_COLOUR_OF_SUBJECT * subject))
        spared = skin + grade.flatten * (np.maximum(shapes.skin, whole) - skin)
    if grade.broken:
        half = skin.shape[0] // 2, skin.shape[1] // 2
        drift = sum(share * clouds(rng, (*half, 3), size) for size, share in _DRIFTS)
        drift = resize(cv2.transform(np.asarray(drift), _DRIFT_AXES * grade.broken), skin.shape)
        colour = colour + drift * spread((0.3 + luma(colour)) * (1 - 0.45 * spared))
    if shapes and grade.arbitrary:
        # By its place and not its number, so that a shape keeps its colour from frame to frame.
        turns = 2 * at(clouds(rng, skin.shape, 70), shapes.centres)
        hues = np.stack([np.full_like(turns, -0.9), np.cos(turns), np.sin(turns)], 1) @ _DRIFT_AXES.T * grade.arbitrary
        dull = ramp(np.maximum.reduce(parts := cv2.split(colour)) - np.minimum.reduce(parts), 0.45, 0.05)
        colour = colour + hues.astype(F).take(shapes.numbers, 0) * spread(luma(colour) * dull * (1 - spared) ** 2)
    colour = np.maximum(colour, 0)  # or a drift in a deep shadow would leave lines to be traced through NaNs
    return mixed(colour, spared, grade.pigments, grade.conviction) if grade.pigments else colour
