"""Turn a file as people really save it into upright 8-bit sRGB."""

import io
import struct
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from brushwork.errors import InvalidInput, TooLarge
from brushwork.limits import LIMITS

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels. Our own limit is checked below, from the header.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, LIMITS.max_image_pixels)

# A closed list: some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)
_FILL_SIDE = 16


@dataclass(frozen=True)
class Picture:
    rgb: Image.Image
    alpha: Image.Image | None = None
    notes: tuple[str, ...] = ()


def open_header(data: bytes, what: str = "photo") -> Image.Image:
    """Identify `data` and check the limits, without decoding a pixel."""
    if not data:
        raise InvalidInput(f"the {what} is empty (0 bytes)")
    if len(data) > LIMITS.max_image_bytes:
        raise TooLarge(f"the {what} has {len(data):,} bytes; the limit is {LIMITS.max_image_bytes:,}")
    pixel_limit = f"the limit is {LIMITS.max_image_pixels:,} pixels"
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise TooLarge(f"the {what} has too many pixels; {pixel_limit}") from None
    except UnidentifiedImageError:
        raise InvalidInput(
            f"the {what} is not an image, or its header is damaged (known: {', '.join(FORMATS)})"
        ) from None
    except _DAMAGE as error:
        raise InvalidInput(f"the {what} is truncated or damaged: {error}") from None
    width, height = image.size
    if width * height > LIMITS.max_image_pixels:
        raise TooLarge(f"the {what} is {width}x{height}; {pixel_limit}")
    if max(width, height) > LIMITS.max_image_side:
        raise TooLarge(f"the {what} is {width}x{height}; the limit is {LIMITS.max_image_side:,} a side")
    return image


def decode(data: bytes, what: str = "photo", *, at_least: int | None = None) -> Picture:
    """Decode by content. With `at_least`, a JPEG may come back smaller, down to that short side."""
    image = open_header(data, what)
    notes = []
    try:
        # A camera's MPO holds a preview or a depth map, not an animation.
        if image.format != "MPO" and getattr(image, "is_animated", False):
            notes.append(f"the {what} has several frames; only the first was used")
        if at_least:
            image.draft(None, (at_least, at_least))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        profile = image.info.get("icc_profile")
        colour, alpha = _split(image)
    except _DAMAGE as error:
        raise InvalidInput(f"the {what} is truncated or damaged: {error}") from None
    try:
        if profile and (transform := _to_srgb(profile, colour.mode)):
            colour = transform.apply(colour)
    except (ImageCms.PyCMSError, OSError):
        notes.append(f"the {what}'s colour profile is unusable; it was read as sRGB")
    rgb = colour.convert("RGB")  # always a copy: a file's reader may need the `info` that is cleared below
    if alpha is not None:
        rgb = _fill_hidden(rgb, alpha)
    rgb.info = {}
    return Picture(rgb, alpha, tuple(notes))


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """8-bit L, RGB or CMYK, and the alpha channel if it hides anything."""
    alpha = None
    if image.mode.startswith("I") or image.mode == "F":
        values = np.asarray(image)
        if (key := image.info.get("transparency")) is not None:
            alpha = Image.fromarray(values != key).convert("L")
        scaled = values * np.float32(255 if image.mode == "F" else 1 / 257)
        image = Image.fromarray(np.nan_to_num(scaled).round().clip(0, 255).astype(np.uint8))
    elif image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA")
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        image = image.convert("L" if grey else "RGB")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    return image, None if alpha is None or alpha.getextrema()[0] == 255 else alpha


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, as most are: applying one costs more than decoding."""
    transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    if mode != "RGB":
        return transform
    probe = np.random.default_rng(0).integers(0, 256, (32, 32, 3), dtype=np.uint8)
    moved = np.asarray(transform.apply(Image.fromarray(probe)), dtype=np.int16) - probe
    return transform if np.abs(moved).max() > 1 else None


def _fill_hidden(rgb: Image.Image, alpha: Image.Image) -> Image.Image:
    """Replace hidden pixels with the nearby visible colours, so they tint nothing and leave no rim."""
    grid = (min(_FILL_SIDE, rgb.width), min(_FILL_SIDE, rgb.height))
    visible = Image.composite(rgb, Image.new("RGB", rgb.size), alpha)
    colour = np.asarray(visible.resize(grid, Image.Resampling.BOX), dtype=np.float32)
    weight = np.asarray(alpha.resize(grid, Image.Resampling.BOX), dtype=np.float32)[..., None] / 255
    mean = colour.sum((0, 1)) / max(weight.sum(), 1e-6)
    local = ((colour + 0.05 * mean) / (weight + 0.05)).clip(0, 255).astype(np.uint8)
    ground = Image.fromarray(local).resize(rgb.size, Image.Resampling.BILINEAR)
    return Image.composite(rgb, ground, alpha)
