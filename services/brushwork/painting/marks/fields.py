"""Arithmetic on fields: float32 arrays of H x W or H x W x C with one sample to a unit."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
F = np.float32
LUMA = np.array([0.299, 0.587, 0.114], F)


def resize(field: Array, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR) -> Array:
    return cv2.resize(field, (shape[1], shape[0]), interpolation=how)


def shrink(field: Array, factor: float) -> Array:
    height, width = field.shape[:2]
    if factor == 4 and height % 4 == width % 4 == 0:  # OpenCV is quickest at halving
        return shrink(shrink(field, 2), 2)
    return resize(field, (max(round(height / factor), 1), max(round(width / factor), 1)), cv2.INTER_AREA)


def blur(field: Array, sigma: float) -> Array:
    """Gaussian. A wide one is done on a reduced copy, so it costs no more than a narrow one."""
    if sigma < 3.5:
        side = 2 * int(2.5 * sigma + 0.5) + 1
        return cv2.GaussianBlur(field, (side, side), sigma)
    return resize(blur(shrink(field, 2), sigma / 2), field.shape)


def blur_within(colour: Array, weight: Array, sigma: float, default: Array | float = 0.0) -> Array:
    """The weighted mean of the colours nearby, or `default` where there is no weight."""
    return (blur(colour * spread(weight), sigma) + 1e-4 * default) / spread(blur(weight, sigma) + 1e-4)


def luma(colour: Array) -> Array:
    return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)


def spread(field: Array) -> Array:
    """H x W as H x W x 3. Much faster than broadcasting over so short an axis."""
    return cv2.cvtColor(field, cv2.COLOR_GRAY2RGB)


def mix(a: Array, b: Array, share: Array) -> Array:
    return a + (b - a) * (spread(share) if a.ndim == 3 else share)


def ramp(field: Array, low: float | Array, high: float | Array) -> Array:
    """0 up to `low`, 1 from `high`, and smooth between."""
    t = np.clip((field - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def gradient(field: Array) -> tuple[Array, Array]:
    return cv2.Sobel(field, -1, 1, 0, scale=1 / 8), cv2.Sobel(field, -1, 0, 1, scale=1 / 8)


def magnitude(x: Array, y: Array) -> Array:
    """OpenCV's rounds differently from one call to the next, which would make equal requests differ."""
    return np.sqrt(x * x + y * y)


def distance(field: Array, flattest: float | Array) -> Array:
    """Roughly the signed distance from where `field` crosses zero. Enlarged, it still gives a sharp edge."""
    slope = blur(magnitude(*gradient(field)), 1.0)
    return np.clip(field / (slope + flattest), -12, 12)


def pieces(mask: Array, connectivity: int = 8) -> tuple[Array, Array]:
    """Numbers the connected pieces of a mask from 1, with 0 for the rest, and gives the area of each."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=connectivity)
    return numbers, stats[:, cv2.CC_STAT_AREA]


def piece_sizes(mask: Array) -> Array:
    """For each sample of a mask, the area of the connected piece that it belongs to."""
    numbers, areas = pieces(mask)
    return areas[numbers]


def clouds(rng: np.random.Generator, shape: tuple[int, ...], size: float) -> Array:
    """Smooth noise of about unit deviation, whose features are `size` across."""
    coarse = rng.standard_normal((int(shape[0] / size) + 3, int(shape[1] / size) + 3, *shape[2:]), F)
    return resize(coarse, shape, cv2.INTER_CUBIC)


def sweeps(rng: np.random.Generator, shape: tuple[int, ...], length: float, width: float, slant: float) -> Array:
    """Noise drawn out along a slope of `slant`, as the side of a brush leaves it."""
    rows, columns = shape[0] // 2, shape[1] // 2
    rise = slant * columns
    matrix = np.array([[1 / length, 0, 0], [slant / width, 1 / width, max(-rise, 0) / width]]) * 2
    noise = rng.standard_normal((int(2 * (rows + abs(rise)) / width) + 3, int(2 * columns / length) + 3), F)
    half = cv2.warpAffine(
        noise, matrix, (columns, rows), None, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, cv2.BORDER_REFLECT
    )
    return resize(half, shape)


def at(field: Array, points: Array) -> Array:
    """The samples under points (..., 2) of x and y."""
    height, width = field.shape[:2]
    i, j = (np.clip(points[..., axis], 0, side - 1).astype(np.intp) for axis, side in enumerate((width, height)))
    return field.reshape(height * width, *field.shape[2:]).take(j * width + i, 0)


def scatter(rng: np.random.Generator, shape: tuple[int, ...], step: float, jitter: float = 1.0) -> Array:
    """One point to each square of a grid that covers the frame, shuffled: N x 2."""
    rows, columns = (int(np.ceil(side / step)) + 1 for side in shape[:2])
    points = (rng.random((rows, columns, 2), F) - F(0.5)) * F(jitter)
    y = np.arange(rows, dtype=F)[:, None]
    points[..., 0] += np.arange(columns, dtype=F) + (y % 2 * F(0.5) - F(0.25))
    points[..., 1] += y
    return points.reshape(-1, 2).take(rng.permutation(rows * columns), 0) * F(step)


def vary(colours: Array, noise: Array, tone: float, hue: float | Array) -> Array:
    """Colours as mixed by hand, given unit noise, both N x 3. Black and white stay near themselves."""
    light = np.clip(colours @ LUMA, 0, 1)[:, None]
    room = 0.25 + 3 * light * (1 - light)
    axes = np.array([[0.8, 0.0, -1.2], [0.6, -0.45, 0.5]], F)  # warm to cool, and magenta to green
    return np.clip(colours + room * (noise[:, :1] * tone + noise[:, 1:] @ axes * hue), 0, 1).astype(F)
