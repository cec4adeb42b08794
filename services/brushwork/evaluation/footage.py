"""The clips on which video is measured: stretches of real ones, and pans and zooms over a photo."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from brushwork.api.errors import InvalidInput
from brushwork.api.reading import reading_failures
from brushwork.imaging.palette import Pixels
from brushwork.imaging.video.clip import Frame, Size
from brushwork.imaging.video.reading import open_clip
from brushwork.imaging.video.writing import ClipWriter
from brushwork.painting.marks.fields import Array, resize

LENGTH = 60  # frames
_TICK = Fraction(1, 30)
_NOISE = 1.5  # levels, as of a sensor
_SPARE = 1.35  # a photo is this much larger than the frame that travels over it

Camera = Callable[[int, Size], Array]  # for a frame's number and size, the 3 x 3 map to it from the first frame


@dataclass(frozen=True)
class Footage:
    name: str
    file: bytes  # an MP4
    camera: Camera | None = None  # where the true motion is known


def pan(frame: int, size: Size) -> Array:
    """About three pixels a frame at 640x360, and not a whole number of them."""
    step = _there_and_back(frame)
    return np.array([[1, 0, -0.27 * size[0] * step], [0, 1, -0.1 * size[1] * step], [0, 0, 1]])


def zoom(frame: int, size: Size) -> Array:
    """In by two fifths, with a little roll."""
    step = _there_and_back(frame)
    return np.vstack([cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 5 * step, 1.4**step), [0, 0, 1]])


def _there_and_back(frame: int) -> float:
    """From 0 to 1 over the usual length, and then back."""
    return 1 - abs(frame / LENGTH % 2 - 1)


def filmed(photo: Image.Image, camera: Camera, size: Size = (640, 360), length: int = LENGTH) -> Footage:
    scene = np.asarray(
        ImageOps.fit(photo, (round(size[0] * _SPARE), round(size[1] * _SPARE)), Image.Resampling.LANCZOS)
    )
    noise = np.random.default_rng(0).normal(0, _NOISE, (size[1] + 64, size[0], 3)).round().astype(np.int8)

    def frame(number: int) -> Array:
        seen = cv2.warpAffine(scene, camera(number, size)[:2], size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
        return cv2.add(seen, noise[number * 27 % 64 :][: size[1]], dtype=cv2.CV_8U)

    return Footage(camera.__name__, _encoded(map(frame, range(length)), size), camera)


def read_clip(path: Path) -> bytes:
    with reading_failures(path, "clip"):
        return path.read_bytes()


def busiest_stretch(path: Path) -> Footage:
    """LENGTH frames of a clip. Any way of painting keeps a still scene still."""
    file = read_clip(path)
    small = (resize(frame, (36, 64), cv2.INTER_AREA) for frame in frames_of(file))
    if len(changes := [cv2.absdiff(*pair).mean() for pair in pairwise(small)]) < LENGTH:
        raise InvalidInput(f"{path} is too short: a clip is measured on {LENGTH + 1} frames or more")
    start = int(np.convolve(changes, np.ones(LENGTH), "valid").argmax())
    frames = list(islice(frames_of(file), start, start + LENGTH))
    return Footage(path.stem, _encoded(frames, (frames[0].shape[1], frames[0].shape[0])))


def frames_of(file: bytes) -> Iterator[Pixels]:
    with open_clip(io.BytesIO(file)) as clip:
        yield from (frame.pixels for frame in clip.frames())


def _encoded(frames: Iterable[Pixels], size: Size) -> bytes:
    out = io.BytesIO()
    with ClipWriter(out, "mp4", size, quality=100) as writer:
        for number, pixels in enumerate(frames):
            writer.write(Frame(pixels, None, number * _TICK, _TICK))
    return out.getvalue()
