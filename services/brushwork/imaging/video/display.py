"""From a decoded video frame to what a player shows: upright sRGB in square pixels."""

import struct
from collections.abc import Callable
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from brushwork.imaging.colour_spaces import ColourSpace
from brushwork.imaging.video.clip import Frame, Size, check_size, frame_of
from brushwork.imaging.video.colour_table import ColourTable
from brushwork.imaging.video.demuxing import fraction, reading

_UNSPECIFIED = 2  # in ITU-T H.273
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Display:
    """The first frame decides for all. Later ones of another size are scaled to its size."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        aspect = fraction(stream.sample_aspect_ratio) or 1
        # Pixels are made square by stretching, so that no detail is lost.
        self._scaled = round(first.width * max(aspect, 1)), round(first.height / min(aspect, 1))
        self._kept = _kept(stream, first, self._scaled)
        width, height = (part.stop - part.start for part in self._kept[::-1])
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        matrix = stream.cctx.coded_side_data.get("display_matrix") or first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        self._sideways = abs(b) > abs(a)
        self._flips = tuple(axis for axis, step in enumerate((b, c) if self._sideways else (d, a)) if step < 0)
        self.size = (height, width) if self._sideways else (width, height)
        check_size(self._scaled)
        check_size(self.size)
        self.transparent = any(component.is_alpha for component in first.format.components)
        # VP8's frames always claim BT.601, so its container is believed instead.
        stated = stream.cctx.name == "vp8" and stream.cctx.colorspace != _UNSPECIFIED
        self._matrix_and_range = (stream.cctx.colorspace, stream.cctx.color_range) if stated else None
        self.notes: tuple[str, ...] = ()
        try:
            self._space = ColourSpace.from_cicp(first.color_primaries or _UNSPECIFIED, first.color_trc or _UNSPECIFIED)
        except KeyError:
            self._space = ColourSpace()
            self.notes = ("the clip's colour space is not known; it was read as sRGB",)

    def converter(self) -> Callable[[av.VideoFrame, Fraction, Fraction], Frame]:
        """For one thread."""
        colours, alphas, packer = VideoReformatter(), VideoReformatter(), VideoReformatter()
        table = None if self._space == ColourSpace() else ColourTable(self._space, self._scaled)

        def convert(frame: av.VideoFrame, time: Fraction, duration: Fraction) -> Frame:
            with reading():
                # Exact conversion is quicker to planes, even with the packing after it.
                planes = self._reformat(colours, frame, table.FORMAT if table else "gbrp")
                rgb = table.apply(planes) if table else packer.reformat(planes, format="rgb24", threads=1).to_ndarray()
                pixels = self._upright(rgb)
                if not self.transparent:
                    return Frame(pixels, None, time, duration)
                alpha = self._upright(self._reformat(alphas, frame, "rgba").to_ndarray()[..., 3])
            return frame_of(Image.fromarray(pixels), Image.fromarray(alpha), time, duration)

        return convert

    def _reformat(self, reformatter: VideoReformatter, frame: av.VideoFrame, format: str) -> av.VideoFrame:
        matrix = None
        if self._matrix_and_range:
            frame.colorspace, frame.color_range = self._matrix_and_range
        if frame.colorspace == _UNSPECIFIED and not frame.format.is_rgb:  # players guess by the size
            matrix = Colorspace.ITU709 if min(frame.width, frame.height) >= 720 else Colorspace.ITU601
        return reformatter.reformat(frame, *self._scaled, format, matrix, interpolation=_EXACT, threads=1)

    def _upright(self, values: np.ndarray) -> np.ndarray:
        values = values[self._kept]
        return np.ascontiguousarray(np.flip(values.swapaxes(0, 1) if self._sideways else values, self._flips))


def _kept(stream: av.VideoStream, first: av.VideoFrame, scaled: Size) -> tuple[slice, slice]:
    """The rows and columns inside the container's crop, such as that of a stabilised Live Photo."""
    top, bottom, left, right = struct.unpack("<4I", stream.cctx.coded_side_data.get("frame_cropping", bytes(16)))
    across, down = scaled[0] / first.width, scaled[1] / first.height
    return (
        slice(round(top * down), scaled[1] - round(bottom * down)),
        slice(round(left * across), scaled[0] - round(right * across)),
    )
