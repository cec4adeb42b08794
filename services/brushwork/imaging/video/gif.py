"""Writing a GIF in which a pixel keeps its colour until the picture changes there."""

import math
import struct

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from brushwork.imaging.video.animation_encoder import AnimationEncoder, Mask, bounds

_CLEAR = 255  # the transparent index; the others are colours
_KEEP, _ERASE = 1, 2  # what becomes of a frame when the next is drawn
_SAMPLES = 4096
_WORTH_A_CHANGE = 0.6  # a new palette's squared error, over the present one's
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])


class GifEncoder(AnimationEncoder):
    TICKS, SHORTEST = 100, 2

    def _begin(self, plays: int) -> None:
        width, height = self._size
        self._palette, self._in_use = np.zeros((256, 3), np.uint8), np.zeros(256, bool)
        self._indices = np.full((height, width), _CLEAR, np.uint8)
        # The dither depends on the place alone. Error diffusion would crawl whenever anything moved.
        self._dither = (_BAYER // 2 - 2).astype(np.int16)[np.arange(height) % 4][:, np.arange(width) % 4]
        self._file.write(b"GIF89a" + struct.pack("<HHBBB", width, height, 0x70, 0, 0))
        if plays != 1:
            self._file.write(b"!\xff\x0bNETSCAPE2.0" + struct.pack("<BBHB", 3, 1, max(plays - 1, 0), 0))

    def _put(self, rgba: NDArray[np.uint8], changed: Mask, delay: int) -> Mask:
        visible = rgba[..., 3] > 127
        changed = changed | (visible == (self._indices == _CLEAR))
        self._indices[changed] = _CLEAR
        if (fresh := changed & visible).any():
            colours = rgba[fresh][:, :3]
            self._renew_palette(colours)
            self._indices[fresh] = self._nearest((colours + self._dither[fresh][:, None]).clip(0, 255).astype(np.uint8))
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
        held = np.zeros(256, bool)
        if self._transparent:  # its still pixels are drawn again, so their colours must stay
            held[self._indices] = True
        held[_CLEAR] = False
        free = np.flatnonzero(~held[:_CLEAR])
        if not len(free):
            return
        count = math.ceil(len(free) * 3 / 4) if self._transparent else len(free)  # room for colours yet to come
        sample = colours[np.random.default_rng(0).integers(len(colours), size=_SAMPLES)]
        found = Image.fromarray(sample[None]).quantize(count, Image.Quantize.MAXCOVERAGE, kmeans=1).getpalette()
        new = np.array(found, np.uint8).reshape(-1, 3)[:count]
        palette, in_use = self._palette.copy(), held
        palette[free[: len(new)]], in_use[free[: len(new)]] = new, True
        present = _error(sample, self._palette[self._in_use]) if self._in_use.any() else math.inf
        if _error(sample, palette[in_use]) < _WORTH_A_CHANGE * present:
            self._palette, self._in_use = palette, in_use

    def _nearest(self, colours: NDArray[np.uint8]) -> NDArray[np.uint8]:
        palette = Image.new("P", (1, 1))
        palette.putpalette(self._palette[self._in_use].tobytes())
        found = Image.fromarray(colours[None]).quantize(palette=palette, dither=Image.Dither.NONE)
        return np.flatnonzero(self._in_use).astype(np.uint8)[np.asarray(found)[0]]


def _error(colours: NDArray[np.uint8], palette: NDArray[np.uint8]) -> float:
    """The mean squared distance to the nearest colour of the palette."""
    a, b = colours.astype(np.float32), palette.astype(np.float32)
    return float((((b * b).sum(1) - 2 * a @ b.T).min(1) + (a * a).sum(1)).mean())
