"""Writing a GIF in which a pixel keeps its colour until the picture changes there.

There is no dither. Error diffusion crawls, an ordered pattern sticks to the screen, and paint has a grain of its own.
"""

import math
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from brushwork.imaging.video.animation_encoder import AnimationEncoder, Mask, bounds

_CLEAR = 255  # the transparent index; the others are colours
_KEEP, _ERASE = 1, 2  # what becomes of a frame when the next is drawn
_SAMPLES = 4096
_WORTH_A_TRY = 0.8  # the factor by which the palette's error has moved since the last try
_WORTH_A_CHANGE = 0.6  # a new palette's squared error, over the present one's


class GifEncoder(AnimationEncoder):
    TICKS, SHORTEST = 100, 2

    def _begin(self, plays: int) -> None:
        width, height = self._size
        self._palette, self._in_use = np.zeros((256, 3), np.uint8), np.zeros(256, bool)
        self._error = 0.0
        self._indices = np.full((height, width), _CLEAR, np.uint8)
        self._file.write(b"GIF89a" + struct.pack("<HHBBB", width, height, 0x70, 0, 0))
        if plays != 1:
            self._file.write(b"!\xff\x0bNETSCAPE2.0" + struct.pack("<BBHB", 3, 1, max(plays - 1, 0), 0))

    def _put(self, rgba: NDArray[np.uint8], changed: Mask, delay: int) -> Mask:
        visible = rgba[..., 3] > 127
        changed = changed | (visible == (self._indices == _CLEAR))
        self._indices[changed] = _CLEAR
        if (fresh := changed & visible).any():
            colours = rgba.view(np.uint32)[..., 0][fresh].view(np.uint8).reshape(-1, 4)
            self._renew_palette(colours[:, :3])
            self._indices[fresh] = self._nearest(Image.fromarray(colours[None]).convert("RGB"))
        # A pixel turns transparent only when its frame is erased, so a transparent clip's frames are all whole.
        rows, columns = bounds(np.ones_like(changed) if self._transparent else changed)
        indices = self._indices if self._transparent else np.where(changed, self._indices, np.uint8(_CLEAR))
        image = Image.fromarray(indices[rows, columns])
        image.putpalette(self._palette.tobytes())
        parts = GifImagePlugin.getdata(
            image,
            (columns.start, rows.start),
            duration=delay * 10,
            disposal=_ERASE if self._transparent else _KEEP,
            transparency=_CLEAR,
            include_color_table=True,
        )
        self._file.writelines(parts)
        parts.clear()  # a class of Pillow's holds this list until the garbage collector runs
        return changed

    def _close(self) -> None:
        self._file.write(b";")

    def _renew_palette(self, colours: NDArray[np.uint8]) -> None:
        """Only for a clear gain, since each change shifts the colours of what moves."""
        sample = colours[np.random.default_rng(0).integers(len(colours), size=_SAMPLES)]
        error = _error(sample, self._palette[self._in_use]) if self._in_use.any() else math.inf
        if _WORTH_A_TRY * self._error <= error <= self._error / _WORTH_A_TRY:
            return
        self._error = error
        in_use = np.zeros(256, bool)
        if self._transparent:  # its still pixels are drawn again, so their colours must stay
            in_use[self._indices] = True
        in_use[_CLEAR] = False
        if not len(free := np.flatnonzero(~in_use[:_CLEAR])):
            return
        count = math.ceil(len(free) * 3 / 4) if self._transparent else len(free)  # room for colours yet to come
        # A median cut is quicker, but loses rare colours such as an eye's.
        found = Image.fromarray(sample[None]).quantize(count, Image.Quantize.MAXCOVERAGE, kmeans=1).getpalette()
        new, palette = np.array(found, np.uint8).reshape(-1, 3)[:count], self._palette.copy()
        palette[free[: len(new)]], in_use[free[: len(new)]] = new, True
        if (new_error := _error(sample, palette[in_use])) < _WORTH_A_CHANGE * error:
            self._palette, self._in_use, self._error = palette, in_use, new_error

    def _nearest(self, colours: Image.Image) -> NDArray[np.uint8]:
        palette = Image.new("P", (1, 1))
        # Pillow rounds each colour down to a multiple of 4 before it searches, so the palette goes down too.
        palette.putpalette((self._palette[self._in_use].clip(1) - 1).tobytes())
        found = colours.quantize(palette=palette, dither=Image.Dither.NONE)
        return np.flatnonzero(self._in_use).astype(np.uint8)[np.asarray(found)[0]]


def _error(colours: NDArray[np.uint8], palette: NDArray[np.uint8]) -> float:
    """The mean squared distance to the nearest colour of the palette."""
    a, b = colours.astype(np.float32), palette.astype(np.float32)
    return float((((b * b).sum(1) - 2 * a @ b.T).min(1) + (a * a).sum(1)).mean())
