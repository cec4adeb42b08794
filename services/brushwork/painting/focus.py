"""What matters in a photo: where marks should be fine, and how far each place is spared the painting's motifs."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from brushwork.imaging.palette import Pixels
from brushwork.imaging.signature import Floats
from brushwork.models.subject import Found
from brushwork.painting.marks.attention import Attention, attend_halved
from brushwork.painting.marks.fields import F, blur, luma, ramp, resize, shrink

_FLAT, _LIVELY = 1.2, 5  # local contrasts, in 8-bit levels
_DETAIL_OF_STRUCTURE = 0.66


@dataclass(frozen=True)
class Focus:
    """Maps from 0 to 1 at the working size."""

    subject: Floats
    skin: Floats
    detail: Floats
    structure: Floats  # where there are forms to recognise, such as windows or figures
    liveliness: float  # 0 for a blank wall or a clear sky, in which a network would invent things; 1 for most photos

    @property
    def attention(self) -> Attention:
        return self.detail, self.skin, self.subject

    @property
    def hold(self) -> Floats:
        """A photo without a subject is all subject, and is held a little everywhere."""
        scene = 0.17 * (1 - min(5 * float(self.subject.mean()), 1)) + 0.55 * (1 - self.liveliness)
        return np.maximum(
            self.skin * (0.78 + 0.22 * self.detail), np.maximum(0.48 * self.subject, scene + 0.3 * self.detail)
        )

    @property
    def textured(self) -> Floats:
        """How much of the generator's work shows."""
        return self.liveliness * (1 - self.skin * (0.6 + 0.4 * self.detail))

    @property
    def loose_hold(self) -> Floats:
        """For refine, which gives more of the scene over to the painting. Faces and blanks are held as firmly."""
        return self.hold * (1 - 0.4 * self.liveliness * (1 - self.skin))


class Contrasts(NamedTuple):
    """What needs no network, and so is measured while the subject is being found."""

    salient: Floats
    standing_out: Floats
    liveliness: float


def contrasts(photo: Pixels) -> Contrasts:
    half = shrink(photo, 2)
    quarter = shrink(half, 2)
    return Contrasts(attend_halved(half * F(1 / 255))[0].clip(0, 1), _standing_out(quarter), liveliness(quarter))


def focus(photo: Pixels, found: Found, plain: Contrasts) -> Focus:
    faces = ramp(cv2.dilate(found.faces, np.ones((3, 3), np.uint8)), 0.25, 0.65)
    subject = np.maximum(ramp(found.subject, 0.15, 0.6), faces)
    subject = np.maximum(subject, resize(plain.standing_out, faces.shape) * (1 - min(5 * float(subject.mean()), 1)))
    skin = np.maximum(faces, _like_the_faces(photo, faces) * ramp(blur(found.subject, 3), 0.02, 0.25))
    # With a subject, the surroundings are looser than they would be alone.
    loosened = 1 - 0.3 * min(8 * float(subject.mean()), 1) * (1 - subject)
    # A small face needs fine marks all over. A large one takes broad ones, but for its eyes and mouth.
    large = ramp(blur(faces, 14), 0.3, 0.8)
    needed = np.maximum(faces * (0.8 - 0.6 * large), ramp(found.features, 0.1, 0.5))
    structure = _structure(photo, faces.shape)
    salient = np.maximum(resize(plain.salient, faces.shape), _DETAIL_OF_STRUCTURE * structure * (1 - skin))
    detail = np.maximum(salient * loosened * (1 - 0.35 * large), needed)
    subject, skin, detail = (resize(blur(each, 0.8), photo.shape) for each in (subject, skin, detail))
    return Focus(subject, skin, detail, resize(structure * loosened, photo.shape), plain.liveliness)


def liveliness(photo: Pixels) -> float:
    small = resize(photo, (48, 48), cv2.INTER_AREA).astype(np.float32)
    contrast = float((small - blur(small, 2.5)).std((0, 1)).max())
    return min(max((contrast - _FLAT) / (_LIVELY - _FLAT), 0), 1)


def _structure(photo: Pixels, shape: tuple[int, ...]) -> Floats:
    """Local contrast against the photo's own strongest, and less of it towards the rim."""
    light = np.sqrt(resize(luma(photo), shape, cv2.INTER_AREA) * F(1 / 255) + F(0.02))
    contrast = np.sqrt(blur(np.square(blur(light, 0.8) - blur(light, 4)), 3))
    y, x = (np.linspace(-1, 1, side, dtype=F) ** 2 for side in shape)
    strong = max(float(np.quantile(contrast[::4, ::4], 0.9)), 0.02)
    return ramp(contrast * (1 - 0.2 * (y[:, None] + x)), 0.2 * strong, 0.7 * strong)


def _standing_out(photo: Pixels) -> Floats:
    """Hues that the edge of the frame lacks, as flowers have against their leaves."""
    small = cv2.cvtColor(resize(photo, (40, 40), cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb) * np.array([0.12, 1, 1], F)
    edge = np.concatenate([small[1, ::2], small[-2, ::2], small[::2, 1], small[::2, -2]])
    distances, _ = cv2.batchDistance(small.reshape(-1, 3), edge, cv2.CV_32F, K=3)
    return ramp(blur(distances[:, -1].reshape(40, 40), 0.8), 7, 16)


def _like_the_faces(photo: Pixels, faces: Floats) -> Floats:
    """Where the photo has the colour of its faces, as their necks and hands do."""
    if faces.max() < 0.9:
        return np.zeros_like(faces)
    colours = cv2.cvtColor(resize(photo, faces.shape, cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb).astype(np.float32)
    typical = np.median(colours[faces >= 0.9], 0)
    weights = np.array([[0.04, 1, 1]], np.float32)  # shading counts little
    distance = cv2.transform(np.square(colours - typical), weights)
    return ramp(np.sqrt(distance), 16, 9)
