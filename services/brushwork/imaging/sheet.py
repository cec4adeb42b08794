"""Contact sheets."""

import unicodedata
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

_GAP = 4
_CAPTION = 30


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


def captioned(image: Image.Image, text: str) -> Image.Image:
    """Pillow's own font has few accents, so they are left off."""
    page = Image.new("RGB", (image.width, image.height + _CAPTION), "white")
    page.paste(image, mask=image if image.mode == "RGBA" else None)
    plain = "".join(c for c in unicodedata.normalize("NFKD", text[:200]) if not unicodedata.combining(c))
    line, font = " ".join(plain.split()), ImageFont.load_default(_CAPTION * 0.55)
    while len(line) > 4 and font.getlength(line) > image.width - 2 * _GAP:
        line = f"{line[:-4]}..."
    ImageDraw.Draw(page).text((_GAP, image.height + _GAP), line, "black", font)
    return page
