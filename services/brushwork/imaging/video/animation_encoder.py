"""What writing GIF and WebP share: delays in whole ticks, and finding the pixels that have changed.

Pillow's own writers keep every frame until the end, so these take one compressed frame at a time from it.
"""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from brushwork.imaging.video.clip import Frame, Size

Mask = NDArray[np.bool_]  # H x W


class AnimationEncoder(ABC):
    TICKS: int  # to a second
    SHORTEST: int  # delay, in ticks, that browsers obey

    def __init__(self, file: BinaryIO, size: Size, plays: int, quality: int, transparent: bool) -> None:
        self._file, self._size, self._quality, self._transparent = file, size, quality, transparent
        self._drawn: NDArray[np.uint8] | None = None  # each pixel's RGBA, when it was last drawn
        self._waiting: Frame | None = None
        self._time, self._end = 0, Fraction(0)
        self._begin(plays)

    def write(self, frame: Frame) -> None:
        """A frame that comes too soon after the one before is left out, so the clip keeps its pace."""
        self._end = frame.time + frame.duration
        if self._waiting is None:
            self._waiting = frame
        elif (delay := round(frame.time * self.TICKS) - self._time) >= self.SHORTEST:
            self._draw(self._waiting, delay)
            self._waiting, self._time = frame, self._time + delay

    def finish(self) -> None:
        assert self._waiting is not None
        self._draw(self._waiting, max(round(self._end * self.TICKS) - self._time, self.SHORTEST))
        self._close()

    def _draw(self, frame: Frame, delay: int) -> None:
        alpha = np.full(frame.pixels.shape[:2], 255, np.uint8) if frame.alpha is None else frame.alpha
        rgba = np.ascontiguousarray(np.dstack([frame.pixels, alpha]))
        if self._drawn is None:
            self._drawn, changed = rgba.copy(), np.ones(alpha.shape, bool)
        else:
            moved = np.maximum(rgba, self._drawn) - np.minimum(rgba, self._drawn) > (100 - self._quality) // 4
            changed = moved.view(np.uint32)[..., 0] != 0
        drawn = self._put(rgba, changed, delay)
        np.copyto(self._drawn.view(np.uint32)[..., 0], rgba.view(np.uint32)[..., 0], where=drawn)

    @abstractmethod
    def _begin(self, plays: int) -> None: ...

    @abstractmethod
    def _put(self, rgba: NDArray[np.uint8], changed: Mask, delay: int) -> Mask:
        """Writes a frame that covers at least the changed pixels, and says which it drew anew."""

    @abstractmethod
    def _close(self) -> None: ...


def bounds(mask: Mask) -> tuple[slice, slice]:
    """The rows and columns that hold the mask. A frame cannot be empty, so an empty mask gets one pixel."""
    rows, columns = (np.flatnonzero(mask.any(axis)) for axis in (1, 0))
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)
