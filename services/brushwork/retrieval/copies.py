"""Finding copies of one picture: the same file, or the same picture resized or saved again."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_BITS = 63
_MAX_DIFFERENT_BITS = 6
_NEIGHBOURS = 6


def outline(image: Image.Image) -> int:
    """A difference hash: whether each cell of a coarse grid is lighter than the next."""
    grid = np.asarray(image.convert("L").resize((10, 7), Image.Resampling.BOX), np.int16)
    return int("".join("1" if lighter else "0" for lighter in (grid[:, 1:] > grid[:, :-1]).ravel()), 2)


def similar_pairs(outlines: NDArray[np.uint64]) -> Iterator[tuple[int, int]]:
    """Places of outlines that nearly agree, in O(n log n): under some rotation of the bits they sort together."""
    for turn in range(0, _BITS, 7):
        turned = (outlines << np.uint64(turn) | outlines >> np.uint64(_BITS - turn)) & np.uint64(2**_BITS - 1)
        order = np.argsort(turned, kind="stable")
        for gap in range(1, _NEIGHBOURS + 1):
            close = np.bitwise_count(outlines[order[gap:]] ^ outlines[order[:-gap]]) <= _MAX_DIFFERENT_BITS
            yield from zip(order[:-gap][close].tolist(), order[gap:][close].tolist(), strict=True)
