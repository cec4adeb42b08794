"""Wide-gamut and HDR frames to sRGB, through a table of what `ColourSpace` does to a still.

The table holds every colour, so HDR is tone mapped from the brightest that its curve can state. One curve then serves
the whole clip, and a light that comes into view dims nothing else.
"""

import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph

from brushwork.imaging.colour_spaces import ColourSpace
from brushwork.imaging.video.clip import Size

_LEVELS = 52  # of each of red, green and blue


class ColourTable:
    FORMAT = "gbrp16le"  # what `apply` takes

    def __init__(self, space: ColourSpace, size: Size) -> None:
        self._graph = graph = Graph()
        graph.threads = 1
        with tempfile.TemporaryDirectory() as folder:  # the filter takes its table only from a file
            (path := Path(folder, "table.cube")).write_bytes(_cube(space))
            graph.link_nodes(
                graph.add_buffer(width=size[0], height=size[1], format=self.FORMAT, time_base=Fraction(1)),
                graph.add("lut3d", file=str(path)),
                graph.add("format", self.FORMAT),
                graph.add("buffersink"),
            ).configure()

    def apply(self, frame: av.VideoFrame) -> np.ndarray:
        """H x W x 3, in 8 bits."""
        self._graph.vpush(frame)
        return np.right_shift(self._graph.vpull().to_ndarray(), 8).astype(np.uint8)


def _cube(space: ColourSpace) -> bytes:
    """The table as a .cube file: a line for each colour, with red changing fastest."""
    colours = np.indices((_LEVELS,) * 3, np.uint8)[::-1].reshape(3, _LEVELS**2, _LEVELS).transpose(1, 2, 0)
    numbers = np.array([f"{code / 255:.4f} " for code in range(256)], "S7")
    lines = numbers[space.to_srgb(colours, _LEVELS - 1)].view(np.uint8).reshape(_LEVELS**3, -1)
    lines[:, -1] = ord("\n")
    return f"LUT_3D_SIZE {_LEVELS}\n".encode() + lines.tobytes()
