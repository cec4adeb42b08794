"""What every kind of clip gives, and the limits that it is held to."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushwork.api.errors import InvalidInput, TooLarge, Unavailable
from brushwork.api.limits import LIMITS
from brushwork.imaging.decode import fill_hidden

Size = tuple[int, int]  # width and height


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: NDArray[np.uint8]  # H x W x 3, upright sRGB
    alpha: NDArray[np.uint8] | None  # H x W; every frame of a clip has one, or none has
    time: Fraction  # seconds from the start of the clip
    duration: Fraction


class Clip(ABC):
    size: Size  # upright, in square pixels
    count: int  # of frames; exact, but VP8, MPEG-4 Part 2 and interlaced video may give fewer
    duration: Fraction  # seconds
    transparent: bool
    notes: tuple[str, ...] = ()
    plays: int = 0  # how often an animation is shown; 0 is for ever
    time_base: Fraction  # every frame's time is a multiple of this

    @abstractmethod
    def frames(self) -> Iterator[Frame]:
        """From the start, at each call. The first is at time 0, and each lasts until the next."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:  # noqa: B027
        """The file stays open, and each `frames` frees its own decoder."""


def frame_of(rgb: Image.Image, alpha: Image.Image | None, time: Fraction, duration: Fraction) -> Frame:
    if alpha is None:
        return Frame(np.array(rgb), None, time, duration)
    rgb = rgb if alpha.getextrema() == (255, 255) else fill_hidden(rgb, alpha)
    return Frame(np.array(rgb), np.array(alpha), time, duration)


def check_size(size: Size) -> None:
    width, height = size
    if width * height > LIMITS.max_clip_pixels:
        raise TooLarge(f"the clip is {width}x{height}; the limit is {LIMITS.max_clip_pixels:,} pixels a frame")
    if max(size) > LIMITS.max_clip_side:
        raise TooLarge(f"the clip is {width}x{height}; the limit is {LIMITS.max_clip_side:,} a side")
    if min(size) < 1:
        raise InvalidInput(f"the clip is {width}x{height}: it has no pixels")


def check_length(frames: int, seconds: Fraction) -> None:
    if frames > LIMITS.max_clip_frames:
        raise TooLarge(f"the clip has too many frames; the limit is {LIMITS.max_clip_frames:,}")
    if round(seconds) > LIMITS.max_clip_seconds:
        raise TooLarge(f"the clip is too long; the limit is {LIMITS.max_clip_seconds:,} seconds")


def require_pyav() -> None:
    if find_spec("av") is None:
        raise Unavailable("MP4, MOV, MKV and WebM need PyAV, from the `video` extra; GIF and WebP work without it")
