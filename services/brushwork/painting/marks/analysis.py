"""What a painter sees in a picture, at the working size: its colours, its forms and their direction."""

import math

import cv2
import numpy as np

from brushwork.painting.marks.attention import Attention, attend
from brushwork.painting.marks.fields import (
    Array,
    F,
    blur,
    clouds,
    gradient,
    luma,
    magnitude,
    ramp,
    resize,
    shrink,
)
from brushwork.painting.marks.grading import graded
from brushwork.painting.marks.kinds import Medium, Surface
from brushwork.painting.marks.once import once
from brushwork.painting.marks.restating import restated
from brushwork.painting.marks.scenery import Scenery, read
from brushwork.painting.marks.shapes import Shapes, find
from brushwork.painting.shot import Shot

_AREA = 512 * 384
_SIDES = 8, 4096


def working_shape(height: int, width: int) -> tuple[int, int]:
    zoom = math.sqrt(_AREA / (height * width))
    rows, columns = (min(max(8 * round(side * zoom / 8), _SIDES[0]), _SIDES[1]) for side in (height, width))
    return rows, columns


class Analysis:
    def __init__(
        self,
        picture: Array,
        medium: Medium,
        scale: float,
        rng: np.random.Generator,
        attention: Attention | None,
        shot: Shot,
    ) -> None:
        self.shape = attention[0].shape if attention else working_shape(*picture.shape[:2])
        self.scale, self.shot = scale, shot
        if picture.shape[:2] != self.shape:
            # By way of twice the size, so that a photo and a small copy of it give nearly the same samples.
            twice = 2 * self.shape[0], 2 * self.shape[1]
            how = cv2.INTER_AREA if picture.shape[0] * picture.shape[1] > twice[0] * twice[1] else cv2.INTER_CUBIC
            picture = shrink(resize(picture, twice, how), 2)
        colour: Array = picture * F(1 / 255)
        self.detail, self.skin, self.subject = attention or (*attend(colour), np.zeros(self.shape, F))
        self._simplify, self.flattened = medium.grade.simplify, medium.grade.flatten > 0.7
        self.seen = graded(colour, self.detail, self.skin, self.subject, medium.grade, shot)
        self.colour = restated(
            self.seen,
            (self.detail, self.skin, self.subject),
            self.shapes if medium.grade.flatten else None,
            medium.grade,
            rng,
        )
        self.margin = medium.surface.margin
        self.inside = self._inside(medium.surface, rng)

    def size(self, length: float, least: float) -> float:
        """A preset's length at the scale asked for. `least` bounds the number of marks."""
        return min(max(length * self.scale, least), 200.0)

    @once
    def shapes(self) -> Shapes:
        # In a dim picture, small differences are all that there is.
        brightest = self.shot.hold("brightest", lambda: float(np.quantile(self.light[::4, ::4], 0.98)))
        simplify = self._simplify * self.scale**0.4 * min(max(brightest / 0.7, 0.4), 1)
        return find(self.seen, self.detail, self.skin, self.subject, simplify)

    @once
    def within(self) -> Array:
        """0 on the borders between shapes, which are left to the lines that go round them. A face is all within."""
        border = cv2.morphologyEx(self.shapes.numbers, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0
        return np.maximum(blur((~border).astype(F), 0.7), self.face)

    @once
    def face(self) -> Array:
        """Skin without its rim."""
        return ramp(blur(self.skin, 3.5), 0.75, 0.95)

    @once
    def scenery(self) -> Scenery:
        close = self.shot.hold("close", lambda: bool(self.subject.mean() > 0.2))
        return read(self.seen, self.detail, np.maximum(self.skin, 0.35 * self.subject), self.shapes, close)

    def _inside(self, surface: Surface, rng: np.random.Generator) -> Array:
        """The distance inside the part of the sheet that is worked on."""
        if not surface.margin:
            return np.full(self.shape, 1000, F)
        margin = min(surface.margin, min(self.shape) / 16)
        y, x = (np.minimum(np.arange(side), np.arange(side)[::-1]).astype(F) + 1 for side in self.shape)
        if not surface.ragged:
            return np.minimum(y[:, None], x) - F(margin)
        edge = (y[:, None] ** -2 + x**-2) ** F(-0.5)
        stray = 0.3 * clouds(rng, self.shape, 90) + 0.07 * clouds(rng, self.shape, 14)
        return edge - margin * (1 + surface.ragged * stray)

    @once
    def light(self) -> Array:
        return luma(self.seen)

    @once
    def colour_bytes(self) -> Array:
        return cv2.convertScaleAbs(self.colour, alpha=255)

    @once
    def simple(self) -> Array:
        return self.simple_bytes * F(1 / 255)

    @once
    def simple_bytes(self) -> Array:
        """The colours without their texture, with edges kept, and with small things left out of the surroundings."""
        whole = self.colour_bytes
        fine = cv2.bilateralFilter(whole, 5, 30, 2)
        broad = cv2.bilateralFilter(cv2.medianBlur(shrink(whole, 2), 5), 7, 25, 3)
        broad = cv2.medianBlur(resize(broad, self.shape), 3)
        share = ramp(self.detail, 0.2 * self.scale**0.5, 0.7 * self.scale**0.5)
        return cv2.blendLinear(broad, fine, 1 - share, share)

    @once
    def darkness(self) -> Array:
        """How much pigment a drawing needs."""
        light = 0.5 * (luma(self.simple) + blur(self.light, 0.7))
        white = self.shot.hold("white", lambda: max(float(np.quantile(light[::4, ::4], 0.97)), 0.7))
        dark = np.clip(1 - light / white, 0, 1)
        # A drawing is mostly paper, however dark the scene. Skin keeps more of its tone.
        middle = self.shot.hold("darkness", lambda: min(max(float(dark[::4, ::4].mean()), 0.33), 0.7))
        dark **= 1 + (math.log(0.33) / math.log(middle) - 1) * (0.75 - 0.35 * self.skin)
        return np.clip(dark * ramp(self.inside, -6, 18), 0, 1)

    @once
    def _tensor(self) -> Array:
        """The structure tensor as a vector at twice the angle of the edge, so that opposite directions add up."""
        gx, gy = gradient(blur(self.light, 0.8))
        weight = 1 / (magnitude(gx, gy) + 0.01)
        return cv2.merge([(gy * gy - gx * gx) * weight, -2 * gx * gy * weight])

    @once
    def _small_tensor(self) -> Array:
        return shrink(self._tensor, 2)

    @once
    def calm(self) -> Array:
        """1 where colour changes only gradually, as in a clear sky."""
        step = cv2.morphologyEx(shrink(self.simple, 4), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        return resize(blur(ramp(cv2.dilate(luma(step), np.ones((3, 3), np.uint8)), 0.06, 0.02), 1.5), self.shape)

    def forms(self, sigma: float) -> Array:
        """The direction of forms of about that size, at twice the angle, and as long as the contrast."""
        return blur(self._tensor, sigma) if sigma < 3.5 else resize(blur(self._small_tensor, sigma / 2), self.shape)

    @once
    def tangent(self) -> Array:
        return halve_angle(self.forms(1.8))

    def flow(self, sigma: float, follow: float, habit: Array) -> Array:
        """Unit vectors for strokes to follow, at half the working size, as `habit` is."""
        near, far = (blur(self._small_tensor, sigma * share) for share in (0.5, 1.5))
        return halve_angle(cv2.addWeighted(near, follow, far, 0.4 * follow, 0) + habit)


def halve_angle(doubled: Array) -> Array:
    angle = np.arctan2(doubled[..., 1], doubled[..., 0]) / 2
    return np.stack([np.cos(angle), np.sin(angle)], -1)
