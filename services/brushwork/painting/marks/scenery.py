"""Guesses what each shape is, from its colour, its texture and where it lies."""

from dataclasses import dataclass

import cv2
import numpy as np

from brushwork.painting.marks.fields import Array, F, gradient, luma, ramp, shrink
from brushwork.painting.marks.shapes import Shapes


@dataclass(frozen=True)
class Scenery:
    """Maps from 0 to 1."""

    foliage: Array
    water: Array
    sky: Array
    plain: Array  # any large shape in which little happens
    backdrop: Array  # such a shape behind a close subject


def read(colour: Array, detail: Array, spared: Array, shapes: Shapes, close: bool) -> Scenery:
    numbers, count = shapes.numbers[::2, ::2].astype(np.intp), len(shapes.means)
    areas = np.bincount(numbers.ravel(), minlength=count) + 1e-6
    small = shrink(colour, 2)
    gx, gy = (np.minimum(np.abs(each), 0.03) for each in gradient(luma(small)))
    inner = cv2.morphologyEx(shapes.numbers[::2, ::2], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    rows = np.broadcast_to(np.linspace(0, 1, len(numbers))[:, None], numbers.shape)

    def mean(field: Array) -> Array:
        return np.bincount(numbers.ravel(), field.ravel(), count) / areas

    red, green, blue = map(mean, cv2.split(small))
    across, down = (mean(each * inner) / (mean(inner) + 1e-3) for each in (gx, gy))
    height, busy, size = mean(rows), mean(detail[::2, ::2]), areas / numbers.size
    bare = ramp(mean(spared[::2, ::2]), 0.2, 0.1)
    at_top = np.bincount(numbers[2], minlength=count) / numbers.shape[1]
    foliage = ramp(green - 0.8 * red - 0.2 * blue, 0.005, 0.03) * ramp((green - blue) / (green + 0.05), 0.12, 0.22)
    foliage *= ramp(across, 0.004, 0.009) * ramp(green, 0.85, 0.7)
    water = ramp(blue - red, -0.01, 0.03) * ramp(down / (across + 3e-4), 1.15, 1.4) * ramp(height, 0.42, 0.55)
    water *= ramp(size, 0.002, 0.006)
    sky = (
        ramp(at_top, 0.03, 0.1)
        * ramp(height, 0.45, 0.36)
        * ramp(across, 0.008, 0.005)
        * ramp(blue - green, -0.06, -0.03)
    )
    outdoors = (sky * ramp(blue - red, 0.1, 0.2)).max()
    plain = ramp(size, 0.02, 0.05) * ramp(busy, 0.4, 0.28)
    backdrop = plain * (1 - foliage) * close * (1 - outdoors)
    return Scenery(*((each * bare).astype(F)[shapes.numbers] for each in (foliage, water, sky, plain, backdrop)))
