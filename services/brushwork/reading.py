"""The bytes of a picture, from whatever a caller has."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from brushwork.errors import InvalidInput, TooLarge
from brushwork.limits import LIMITS

if TYPE_CHECKING:
    from PIL.Image import Image

Source: TypeAlias = "bytes | str | os.PathLike[str] | Image"


def read(source: "Source | None", what: str) -> bytes:
    """The bytes of a picture file, from bytes, a path or a PIL image."""
    if source is None:
        return b""
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, str | os.PathLike):
        data = _read_file(Path(source), what)
    elif hasattr(source, "getexif"):
        data = _lossless(source)
    else:
        raise InvalidInput(f"the {what} must be bytes, a path or a PIL image, not {type(source).__name__}")
    if not data:
        raise InvalidInput(f"the {what} is empty (0 bytes)")
    return data


def _read_file(path: Path, what: str) -> bytes:
    try:
        if (size := path.stat().st_size) > LIMITS.max_image_bytes:
            raise TooLarge(f"the {what} has {size:,} bytes; the limit is {LIMITS.max_image_bytes:,}")
        with path.open("rb") as file:
            return file.read(LIMITS.max_image_bytes + 1)  # a pipe has no size
    except OSError as error:
        raise InvalidInput(f"cannot read the {what} {path}: {error.strerror}") from None


def _lossless(image: "Image") -> bytes:
    from PIL import ImageOps

    buffer = io.BytesIO()
    try:
        upright = ImageOps.exif_transpose(image)
        fits_raw = upright.width * upright.height * 4 < LIMITS.max_image_bytes // 2
        if upright.mode in ("CMYK", "F", "I", "LAB"):  # PNG cannot hold these
            upright.save(buffer, "TIFF", compression="tiff_adobe_deflate")
        else:
            portable = upright.convert("RGB") if upright.mode in ("YCbCr", "HSV", "RGBX") else upright
            portable.save(buffer, "PNG", compress_level=0 if fits_raw else 1)
    except (OSError, ValueError, SystemError) as error:
        raise InvalidInput(f"the PIL image cannot be read: {error}") from None
    return buffer.getvalue()
