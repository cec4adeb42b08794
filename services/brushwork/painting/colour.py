"""Moving a photo to a painting's palette, and giving back as much of its own colour as is wanted.

Colours here are a lightness and two opponent axes, warm-cool and green-magenta, on a scale where black to white is 2.
"""

import cv2
import numpy as np

from brushwork.imaging.palette import LUMA, Pixels
from brushwork.imaging.signature import TONES, Floats, Signature
from brushwork.painting.marks.fields import Array, blur, luma, resize, spread
from brushwork.painting.shot import Shot

_AXES = np.array([LUMA, [0.71, 0, -0.71], [-0.41, 0.82, -0.41]], np.float32)
_FROM_BYTES = np.column_stack([_AXES / 127.5, -_AXES.sum(1)])
_TO_BYTES = np.linalg.inv(_AXES) * 127.5  # about mid-grey
_LEVELS = np.linspace(-1, 1, 256)
_LIGHTNESS_SHARE = 0.6  # of the way to the painting's histogram
_MAX_SHIFT = 0.35  # so that a subject on white does not turn black, nor a night white
_SLOPES = (0.78, 1.5)  # of the tone curve: contrast stays legible, and a sky's banding is not amplified
_MAX_CHROMA_GAIN = 2.0
_BROAD = 6  # pixels: the deviation of the blur that tells broad changes from fine ones


def to_palette(photo: Pixels, painting: Signature, shot: Shot | None = None) -> Array:
    """Each lightness takes the hue that the painting has there, and the other hues take the painting's spread."""
    samples = (shot or Shot()).hold("colours", lambda: _opponents(photo[::4, ::4]).reshape(-1, 3))
    tones = painting.tones @ _AXES.T
    curve = _tone_curve(samples[:, 0], tones[:, 0])
    # The painting's tones are laid over the range that the photo will have, and a dark one's lights are still reached.
    reached = np.interp(np.quantile(samples[:, 0], [0.02, 0.98]), _LEVELS, curve)
    ends = np.minimum(reached[0], tones[0, 0]), np.maximum((reached[1] + tones[-1, 0]) / 2, tones[-1, 0])
    places = np.interp(tones[:, 0], tones[[0, -1], 0] + [0, 1e-4], ends)
    hues = np.column_stack([np.interp(curve, places, tones[:, axis]) for axis in (1, 2)])
    hues = cv2.GaussianBlur(hues, (1, 0), 0, sigmaY=12, borderType=cv2.BORDER_REPLICATE)
    # What lightness does not explain, in each.
    wanted = (_AXES @ painting.covariance @ _AXES.T)[1:, 1:] - np.cov(tones[:, 1:].T, bias=True)
    mean = samples[:, 1:].mean(0)
    matrix = _transport(np.cov(samples[:, 1:].T, bias=True), wanted)
    # Both parts are taken back to bytes while they are still small.
    table = (np.column_stack([curve, hues - matrix @ mean]) @ _TO_BYTES.T + 127.5).astype(np.float32)
    by_lightness = cv2.LUT(spread(luma(photo)), table[:, None])
    by_hue = cv2.transform(photo.astype(np.float32), _TO_BYTES @ np.pad(matrix, ((1, 0), (1, 0))) @ _FROM_BYTES)
    return cv2.add(by_lightness, by_hue, dtype=cv2.CV_8U)


def restore(painted: Pixels, photo: Pixels, share: Floats, *, exact_hues: bool = True) -> Array:
    """`painted` with the photo's hues and broad lights and darks, as far as `share` says (0 to 1, of any size).

    Without `exact_hues` only the broad hues come back, and small touches of the painting's colours stay.
    """
    difference = cv2.subtract(photo, painted, dtype=cv2.CV_32F)
    change = blur(difference, _BROAD)
    if exact_hues:
        change = difference + spread(luma(change - difference))
    return cv2.add(painted, change * spread(resize(share, photo.shape)), dtype=cv2.CV_8U)


def keep_forms(painted: Pixels, photo: Pixels, share: Floats) -> Array:
    """`painted` with the photo's pattern of light and dark, as far as `share` says (H x W, 0 to 1)."""
    lost = cv2.subtract(luma(photo), luma(painted), dtype=cv2.CV_32F)
    return cv2.add(painted, spread((lost - 0.6 * blur(lost, 4 * _BROAD)) * share), dtype=cv2.CV_8U)


def _tone_curve(own: Floats, wanted: Floats) -> Floats:
    """For each of 256 levels, its new lightness."""
    quantiles = np.quantile(own, (np.arange(TONES) + 0.5) / TONES)
    shift = np.interp(_LEVELS, quantiles, (_LIGHTNESS_SHARE * (wanted - quantiles)).clip(-_MAX_SHIFT, _MAX_SHIFT))
    curve = np.cumsum(np.gradient(_LEVELS + shift).clip(*np.multiply(_SLOPES, 2 / 255)))
    return curve + np.interp(quantiles, _LEVELS, _LEVELS + shift - curve).mean()


def _transport(own: Floats, wanted: Floats) -> Floats:
    """The linear map between two Gaussians that moves colours least (Monge-Kantorovich), with a bounded gain."""

    def root(matrix: Array) -> Floats:
        values, axes = np.linalg.eigh(matrix)
        return axes * np.sqrt(values.clip(min=1e-12)) @ axes.T

    half = root(own + 1e-4 * np.eye(2))
    inverse = np.linalg.inv(half)
    gains, axes = np.linalg.eigh(inverse @ root(half @ wanted @ half) @ inverse)
    return axes * gains.clip(max=_MAX_CHROMA_GAIN) @ axes.T


def _opponents(pixels: Pixels) -> Array:
    return cv2.transform(pixels.astype(np.float32), _FROM_BYTES)
