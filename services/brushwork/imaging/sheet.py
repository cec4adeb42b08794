"""Contact sheets."""

from collections.abc import Sequence

from PIL import Image

_GAP = 4


def sheet(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """A grid on white, with each picture centred in its cell."""
    width = max(image.width for row in rows for image in row) + _GAP
    heights = [max(image.height for image in row) + _GAP for row in rows]
    page = Image.new("RGB", (width * max(map(len, rows)) - _GAP, sum(heights) - _GAP), "white")
    for index, row in enumerate(rows):
        for column, image in enumerate(row):
            left = column * width + (width - _GAP - image.width) // 2
            page.paste(image, (left, sum(heights[:index]) + (heights[index] - _GAP - image.height) // 2))
    return page
