"""Paints each colour of the scene as a painter would mix it, so that a sky stays a sky in their blue."""

from dataclasses import astuple
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageFilter

from brushwork.painting.marks.fields import LUMA, Array, F, mix
from brushwork.painting.marks.kinds import Pigments

_SIDE = 17  # of the table of colours
_NAMES = 20  # the first fields of Pigments
_AXES = np.array([LUMA, [1.3, -1.3, 0], [0.65, 0.65, -1.3]], F)


def mixed(colour: Array, skin: Array, pigments: Pigments, share: float) -> Array:
    picture = Image.fromarray(cv2.convertScaleAbs(colour, alpha=255))
    painted = np.asarray(picture.filter(_table(pigments))) * F(1 / 255)
    flesh = cv2.transform(colour, np.diag(_rgb(pigments.skin)))
    return cv2.addWeighted(mix(painted, flesh, skin * F(1 - pigments.on_skin)), share, colour, 1 - share, 0)


@lru_cache(8)
def _table(pigments: Pigments) -> ImageFilter.Color3DLUT:
    """Each colour goes towards the pigments of the nearest names, and keeps some of its difference from them."""
    seen, painted = (np.array([_rgb(name) for name in astuple(each)[:_NAMES]]) for each in (Pigments(), pigments))
    levels = np.linspace(0, 1, _SIDE, dtype=F)
    colours = np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], -1).reshape(-1, 1, 3)
    distances = np.square((colours - seen) @ _AXES.T).sum(-1)
    weights = np.exp((distances.min(1, keepdims=True) - distances) / (2 * pigments.blend**2))
    table = (weights[..., None] * (painted + pigments.nuance * (colours - seen))).sum(1) / weights.sum(1)[:, None]
    return ImageFilter.Color3DLUT(_SIDE, table.clip(0, 1).astype(F).ravel())


def _rgb(digits: str) -> Array:
    return np.array(ImageColor.getrgb(f"#{digits}"), F) / 255
