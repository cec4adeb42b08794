"""Turn a file as people really save it into upright 8-bit sRGB."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from brushwork.api.errors import InvalidInput
from brushwork.api.slices import checkpoint
from brushwork.imaging.colour import to_srgb
from brushwork.imaging.opening import open_checked, open_header
from brushwork.imaging.orientation import turn
from brushwork.imaging.quiet import quietly
from brushwork.imaging.samples import eight_bits

__all__ = ["Picture", "decode", "open_header"]

Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

_FILL_SIDE = 16


@dataclass(frozen=True)
class Picture:
    rgb: Image.Image
    alpha: Image.Image | None = None
    notes: tuple[str, ...] = ()
    dpi: int | None = None

    def trimmed(self) -> tuple["Picture", Box]:
        """Without any wholly transparent margin, and where that part lies."""
        whole = (0, 0, *self.rgb.size)
        if self.alpha is None or (box := self.alpha.getbbox() or whole) == whole:
            return self, whole
        return Picture(self.rgb.crop(box), self.alpha.crop(box), self.notes, self.dpi), box


def decode(data: bytes, what: str = "photo", *, at_least: int | None = None) -> Picture:
    """Decode by content. With `at_least`, a JPEG may come back smaller, down to that short side."""

    def load(image: Image.Image) -> None:
        if at_least:
            image.draft(None, (at_least, at_least))
        image.load()

    image, source = open_checked(data, what, load)
    try:
        with quietly():
            return _picture(image, source, what)
    except Exception as error:
        raise InvalidInput(f"the {what} cannot be read: {str(error) or type(error).__name__}") from None


def _picture(image: Image.Image, data: bytes, what: str) -> Picture:
    notes = []
    if _has_more_frames(image):
        notes.append(f"the {what} has several frames; only the first was used")
    checkpoint()
    colour, alpha = _split(image)
    checkpoint()
    try:
        colour = to_srgb(colour, image, data)
    except MemoryError:
        raise
    except Exception:
        notes.append(f"the {what}'s colour profile is unusable; it was read as sRGB")
    if (method := turn(image)) is not None:
        colour, alpha = colour.transpose(method), alpha and alpha.transpose(method)
    # A plain image, never the file's reader, which may need the `info` that is cleared below.
    rgb = colour.convert("RGB") if colour is image or colour.mode != "RGB" else colour
    if alpha is not None:
        rgb = fill_hidden(rgb, alpha)
    dpi = _resolution(image)
    rgb.info = {}
    return Picture(rgb, alpha, tuple(notes), dpi)


def _resolution(image: Image.Image) -> int | None:
    """In dots per inch, if the file states a sensible one. A TIFF without one reads as 1."""
    try:
        dpi = round(float(image.info["dpi"][0]))
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return None
    return dpi if 1 < dpi <= 10_000 else None


def _has_more_frames(image: Image.Image) -> bool:
    try:
        # A camera's MPO holds a preview or a depth map, not an animation.
        return image.format != "MPO" and getattr(image, "is_animated", False)
    except Exception:  # the second frame is damaged
        return True


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """8-bit L, RGB or CMYK, and the alpha channel if it hides anything."""
    alpha = None
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image)
        if (key := image.info.get("transparency")) is not None:
            alpha = Image.fromarray(values != key).convert("L")
        image = Image.fromarray(eight_bits(values))
    elif image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA")
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        image = image.convert("L" if grey else "RGB")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    return image, None if alpha is None or alpha.getextrema()[0] == 255 else alpha


def fill_hidden(rgb: Image.Image, alpha: Image.Image) -> Image.Image:
    """Replace hidden pixels with the nearby visible colours, so they tint nothing and leave no rim."""
    if (box := alpha.getbbox()) and box != (0, 0, *rgb.size):  # a cut-out is filled alike on a canvas of any size
        subject = fill_hidden(rgb.crop(box), alpha.crop(box))
        page = subject.resize((1, 1), Image.Resampling.BOX).resize(rgb.size, Image.Resampling.NEAREST)
        page.paste(subject, box[:2])
        return page
    checkpoint()
    grid = (min(_FILL_SIDE, rgb.width), min(_FILL_SIDE, rgb.height))
    visible = Image.new("RGB", rgb.size)
    visible.paste(rgb, mask=alpha)
    colour = np.asarray(visible.resize(grid, Image.Resampling.BOX), dtype=np.float32)
    del visible
    weight = np.asarray(alpha.resize(grid, Image.Resampling.BOX), dtype=np.float32)[..., None] / 255
    mean = colour.sum((0, 1)) / max(weight.sum(), 1e-6)
    local = ((colour + 0.05 * mean) / (weight + 0.05)).clip(0, 255).astype(np.uint8)
    checkpoint()
    ground = Image.fromarray(local).resize(rgb.size, Image.Resampling.BILINEAR)
    ground.paste(rgb, mask=alpha)
    return ground
