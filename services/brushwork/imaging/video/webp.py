"""Writing an animated WebP. Each frame is a still WebP of the blocks that have changed, laid over the frame before."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushwork.api.containers import webp_chunks
from brushwork.imaging.video.animation_encoder import AnimationEncoder, Mask, bounds

_BLOCK = 16  # pixels: the codec's own
_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_BLEND, _REPLACE = 0, 2


class WebpEncoder(AnimationEncoder):
    TICKS, SHORTEST = 1000, 11

    def _begin(self, plays: int) -> None:
        width, height = self._size
        flags = _ANIMATED | (_HAS_ALPHA if self._transparent else 0)
        self._file.write(b"RIFF\0\0\0\0WEBP")
        self._chunk(b"VP8X", _little(4, flags) + _little(3, width - 1, height - 1))
        self._chunk(b"ANIM", bytes(4) + _little(2, min(plays, 0xFFFF)))

    def _put(self, rgba: NDArray[np.uint8], changed: Mask, delay: int) -> Mask:
        drawn = _whole_blocks(changed)
        rows, columns = bounds(drawn)
        part = rgba[rows, columns].copy()
        if self._transparent:  # blending cannot make a pixel more transparent
            drawn[rows, columns] = True
        else:
            part[..., 3] = drawn[rows, columns] * np.uint8(255)
        still = io.BytesIO()
        Image.fromarray(part).save(still, "WEBP", quality=self._quality, method=2)
        data = still.getvalue()
        picture = b"".join(data[start:stop] for name, start, stop in webp_chunks(still) if name != b"VP8X")
        place = _little(3, columns.start // 2, rows.start // 2, part.shape[1] - 1, part.shape[0] - 1, delay)
        self._chunk(b"ANMF", place + _little(1, _REPLACE if self._transparent else _BLEND) + picture)
        return drawn

    def _close(self) -> None:
        length = self._file.tell() - 8
        self._file.seek(4)
        self._file.write(_little(4, length))

    def _chunk(self, name: bytes, data: bytes) -> None:
        self._file.write(name + _little(4, len(data)) + data)


def _whole_blocks(mask: Mask) -> Mask:
    height, width = mask.shape
    for axis in (0, 1):
        mask = np.logical_or.reduceat(mask, np.arange(0, mask.shape[axis], _BLOCK), axis)
    return mask.repeat(_BLOCK, 0).repeat(_BLOCK, 1)[:height, :width]


def _little(width: int, *numbers: int) -> bytes:
    return b"".join(number.to_bytes(width, "little") for number in numbers)
