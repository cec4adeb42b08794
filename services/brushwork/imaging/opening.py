"""Identifying a picture file, holding it to the limits, and getting at its pixels."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import partial

import pillow_heif
from PIL import Image, UnidentifiedImageError

from brushwork.api.errors import Error, InvalidInput, TooLarge
from brushwork.api.limits import LIMITS
from brushwork.api.reading import refuse_video
from brushwork.imaging import jpeg, png, raw
from brushwork.imaging.quiet import quietly
from brushwork.imaging.sliced import SlicedFile

pillow_heif.register_heif_opener()

# A closed list: some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_EXIF_ITEM = re.compile(rb"(infe(?:\x02.{7}|\x03.{9}))Exif", re.DOTALL)  # its entry in a HEIF's or AVIF's contents
_PIXEL_LIMIT = f"the limit is {LIMITS.max_image_pixels:,} pixels"
_pillow_limit = threading.Lock()


def open_header(data: bytes, what: str = "photo") -> Image.Image:
    """Identify `data` and check the limits, without decoding a pixel."""
    return open_checked(data, what, lambda image: None)[0]


def open_checked(data: bytes, what: str, load: Callable[[Image.Image], object]) -> tuple[Image.Image, bytes]:
    """The first reading of `data` that `load` succeeds on, with the bytes that it was read from."""
    if not data:
        raise InvalidInput(f"the {what} is empty (0 bytes)")
    if len(data) > LIMITS.max_image_bytes:
        raise TooLarge(f"the {what} has {len(data):,} bytes; the limit is {LIMITS.max_image_bytes:,}")
    failures = []
    with quietly():
        for source, opener in _readings(data, what):
            try:
                image = opener()
                check_size(image.size, what)
                _make_room(image)
                load(image)
                return image, source
            except Error:
                raise
            except Image.DecompressionBombError:
                raise TooLarge(f"the {what} has too many pixels; {_PIXEL_LIMIT}") from None
            except MemoryError:
                raise TooLarge(f"there is not enough memory to read the {what}") from None
            except UnidentifiedImageError:
                pass
            except Exception as error:  # a reader can raise anything on a damaged file
                failures.append(str(error) or type(error).__name__)
    if failures:
        raise InvalidInput(f"the {what} is truncated or damaged: {failures[0]}")
    refuse_video(data, what)
    raise InvalidInput(f"the {what} is not an image, or its header is damaged (known: {', '.join(FORMATS)})")


def open_result(data: bytes) -> Image.Image:
    """A file that Brushwork wrote, which may have more bytes than a request can."""
    with quietly():
        image = _open(data)
    _make_room(image)
    return image


def check_size(size: tuple[int, int], what: str) -> None:
    width, height = size
    if width * height > LIMITS.max_image_pixels:
        raise TooLarge(f"the {what} is {width}x{height}; {_PIXEL_LIMIT}")
    if max(size) > LIMITS.max_image_side:
        raise TooLarge(f"the {what} is {width}x{height}; the limit is {LIMITS.max_image_side:,} a side")
    if min(size) < 1:
        raise InvalidInput(f"the {what} is {width}x{height}: it has no pixels")


def _readings(data: bytes, what: str) -> Iterator[tuple[bytes, Callable[[], Image.Image]]]:
    """The file as it is, and then, only if that fails, mended."""
    refusal = InvalidInput(f"the {what} is a camera's RAW file; develop it, or export it as JPEG or TIFF, first")
    if raw.has_signature(data):
        raise refusal
    if data.startswith(_TIFF):
        from brushwork.imaging import tiff

        pages = tiff.pages(data)
        if raw.has_sensor_data(pages):
            raise refusal
        if not pages or tiff.main_page(pages) is pages[0]:
            yield data, partial(_open, data)
        if pages:
            yield data, partial(tiff.PageImage, tiff.main_page(pages), what)
        return
    yield data, partial(_open, data)
    for mend in _mends(data):
        if (mended := mend(data)) != data:
            data = mended
            yield data, partial(_open, data)


def _mends(data: bytes) -> list[Callable[[bytes], bytes]]:
    if data.startswith(jpeg.SIGNATURE):
        return [jpeg.without_bad_metadata, jpeg.with_end_marker]
    if data.startswith(png.SIGNATURE):
        return [png.without_bad_metadata]
    # These keep their orientation outside the EXIF, and readers skip an item of an unknown type.
    return [partial(_EXIF_ITEM.sub, rb"\1skip", count=1)] if data[4:8] == b"ftyp" else []


def _open(data: bytes) -> Image.Image:
    try:
        return _identify(data)
    except Image.DecompressionBombError:  # Pillow's limit is below ours: lift it just to read the header
        with _pillow_limit:
            before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, LIMITS.max_image_pixels
            try:
                return _identify(data)
            finally:
                Image.MAX_IMAGE_PIXELS = before


def _identify(data: bytes) -> Image.Image:
    with (file := SlicedFile(data)).header():
        return Image.open(file, formats=FORMATS)


def _make_room(image: Image.Image) -> None:
    """Pillow has one limit for the whole process and checks it at each crop, so it rises when a picture needs that."""
    needed = image.width * image.height * (2 if image.format == "AVIF" else 1)  # its AVIF reader allows half
    with _pillow_limit:
        if Image.MAX_IMAGE_PIXELS is not None and needed > Image.MAX_IMAGE_PIXELS:
            Image.MAX_IMAGE_PIXELS = needed
