"""Where detail is wanted, and where there may be skin. Both are guesses from colour and contrast alone."""

import cv2
import numpy as np

from brushwork.painting.marks.fields import Array, F, blur, blur_within, gradient, luma, magnitude, ramp, resize, shrink

Attention = tuple[Array, Array, Array]  # detail, skin and subject, from 0 to 1, at the working size


def attend(colour: Array) -> tuple[Array, Array]:
    """Two fields from 0 to 1: detail, and skin."""
    detail, skin = attend_halved(shrink(colour, 2))
    return np.clip(resize(detail, colour.shape), 0, 1), np.clip(resize(skin, colour.shape), 0, 1)


def attend_halved(small: Array) -> tuple[Array, Array]:
    """The same from a picture at half the working size, and at that size."""
    skin = _skin(small)
    light = np.sqrt(luma(small) + F(0.01))  # so that contrast in dark skin counts as it does in light
    y, x = (np.linspace(-1, 1, side, dtype=F) for side in light.shape)
    central = np.exp(-0.9 * (y[:, None] + F(0.1)) ** 2 - 1.1 * x**2)

    # What stands out from its surroundings: an eye in a cheek does, and a leaf in a hedge does not.
    edges = magnitude(*gradient(light))
    near = blur(edges, 2.5)
    salient = ramp(near / (0.012 + 0.7 * blur(edges, 14)), 0.3, 1.3)
    spots = ramp(blur(np.maximum(blur(light, 4) - blur(light, 1), 0), 2.5), 0.004, 0.022)
    # Stone and sand are near the colour of skin, but yellower, and busy all over.
    extent = blur(skin, 14)
    busy = ramp(blur(np.minimum(edges, 0.025) * skin, 14) / (extent + 0.02), 0.017, 0.022) * ramp(extent, 0.3, 0.5)
    red, green, blue = cv2.split(blur_within(small, skin, 10))
    skin *= 1 - busy * ramp((green - blue) / (np.abs(red - blue) + 0.01), 0.38, 0.52)
    features = spots * ramp(blur(skin, 6), 0.25, 0.6)
    detail = np.maximum(0.2 * central + 0.7 * salient * np.sqrt(central), features * (0.55 + 0.6 * central))
    # Eyes, lips and highlights belong to the face around them; a plain wall of the same colour does not.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
    whole = resize(cv2.morphologyEx(shrink(skin, 2), cv2.MORPH_CLOSE, disc), skin.shape)
    skin = blur(whole * ramp(blur(features, 14), 0.03, 0.12), 1)
    detail = np.maximum(detail, spots * skin * (0.55 + 0.6 * central))
    detail = blur(cv2.dilate(np.minimum(detail, 1), np.ones((5, 5), np.uint8)), 2)
    # Where everything is busy, most of it is left out.
    detail *= 1 - 0.33 * ramp(blur(np.minimum(edges, 0.04), 16), 0.012, 0.028) * (1 - 0.55 * skin)
    return detail, skin


def _skin(colour: Array) -> Array:
    """Skin of every tone has much the same hue, and a moderate saturation."""
    hue, saturation, value = cv2.split(cv2.cvtColor(blur(colour, 1), cv2.COLOR_RGB2HSV))
    off = np.abs((hue + 164) % 360 - 180)
    return ramp(off, 30, 18) * ramp(saturation, 0.07, 0.16) * ramp(saturation, 0.85, 0.68) * ramp(value, 0.05, 0.12)
