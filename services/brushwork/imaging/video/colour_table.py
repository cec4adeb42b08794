"""Wide-gamut and HDR frames to sRGB, through a table of what `ColourSpace` does to a still.

The table holds every colour, so HDR is tone mapped from the brightest that its curve can state. One curve then serves
the whole clip, and a light that comes into view dims nothing else.
"""

from fractions import Fraction
from functools import lru_cache

import av
import numpy as np
from av.filter import Graph

from brushwork.imaging.colour_spaces import ColourSpace
from brushwork.imaging.video.clip import Size

_LEVELS, _SIDE = 64, 512  # a Hald table: 64 x 64 x 64 colours as a square picture, with red changing fastest


class ColourTable:
    FORMAT = "rgb48le"  # what `apply` takes. FFmpeg mixes up the channels of a planar table

    def __init__(self, space: ColourSpace, size: Size) -> None:
        self._graph = graph = Graph()
        graph.threads = 1
        self._frames, table = (
            graph.add_buffer(width=width, height=height, format=av.VideoFormat(self.FORMAT), time_base=Fraction(1))
            for width, height in (size, (_SIDE, _SIDE))
        )
        lookup = graph.add("haldclut", "clut=first")
        self._frames.link_to(lookup, 0, 0)
        table.link_to(lookup, 0, 1)
        self._sink = graph.add("buffersink")
        graph.link_nodes(lookup, graph.add("format", "rgb24"), self._sink).configure()
        picture = av.VideoFrame.from_ndarray(_hald(space), self.FORMAT)
        picture.pts = self._count = 0
        table.push(picture)
        table.push(None)

    def apply(self, frame: av.VideoFrame) -> av.VideoFrame:
        frame.pts = self._count = self._count + 1
        self._frames.push(frame)
        result = self._sink.pull()
        assert isinstance(result, av.VideoFrame)
        return result


@lru_cache(maxsize=4)
def _hald(space: ColourSpace) -> np.ndarray:
    colours = np.indices((_LEVELS,) * 3, np.uint8)[::-1].reshape(3, _SIDE, _SIDE).transpose(1, 2, 0)
    return space.to_srgb(colours, _LEVELS - 1) * np.uint16(257)
