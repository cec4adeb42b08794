"""The methods that `Studio` and `Client` share, and how their keywords become requests."""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack

from brushwork import messages as m
from brushwork.errors import InvalidInput, TooLarge
from brushwork.limits import LIMITS
from brushwork.progress import Listener

if TYPE_CHECKING:
    from PIL.Image import Image

Source: TypeAlias = "bytes | str | os.PathLike[str] | Image"


class PaintKeywords(TypedDict, total=False):
    text: str
    title: str
    artist: str
    painting: str
    style: "Source | None"
    blend: Sequence[m.Style]
    mask: "Source | None"
    strength: float
    stroke: float | None
    keep_colors: bool
    refine: bool
    seed: int
    format: m.Format | None
    quality: int


class SearchKeywords(TypedDict, total=False):
    title: str
    artist: str
    movement: str
    year_from: int | None
    year_to: int | None
    image: "Source | None"


class Matches(list[m.Painting]):
    """Paintings, best first. `weak` is true when even the best fits poorly."""

    def __init__(self, response: m.SearchResponse) -> None:
        super().__init__(response.matches)
        self.weak = response.weak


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


def paint_request(photo: Source, keywords: PaintKeywords) -> m.PaintRequest:
    rest: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    named: dict[str, Any] = {name: rest.pop(name) for name in ("text", "title", "artist", "painting") if name in rest}
    if "style" in rest:
        named["image"] = read(rest.pop("style"), "style image")
    styles = (*([m.Style(**named)] if named else []), *rest.pop("blend", ()))
    mask = read(rest.pop("mask", None), "mask")
    return m.PaintRequest(read(photo, "photo"), styles, m.Options(**rest), mask)


def search_request(text: str, k: int, keywords: SearchKeywords) -> m.SearchRequest:
    rest: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    image = read(rest.pop("image", None), "picture")
    return m.SearchRequest(text, k=k, image=image, **rest)


class Calls(ABC):
    """Safe to use from several threads. `timeout` is in seconds; failures are `brushwork.Error`."""

    @abstractmethod
    def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any: ...

    @abstractmethod
    def close(self) -> None: ...

    def paint(
        self,
        photo: Source,
        *,
        timeout: float | None = None,
        progress: Listener | None = None,
        **keywords: Unpack[PaintKeywords],
    ) -> m.Result:
        """Paint `photo` after one of `text` (and `title`), `artist`, `painting`, `style` or `blend`.

        With `refine`, `progress` is called after each step. An exception from it cancels the work.
        """
        return self._call("paint", paint_request(photo, keywords), timeout, progress)

    def search(
        self, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Unpack[SearchKeywords]
    ) -> Matches:
        """The `k` paintings that best fit."""
        return Matches(self._call("search", search_request(text, k, keywords), timeout))

    def get_painting(self, id: str, *, timeout: float | None = None) -> m.GetPaintingResponse:
        """A painting's facts, with its thumbnail or a swatch."""
        return self._call("get_painting", m.GetPaintingRequest(id), timeout)

    def artists(self, *, timeout: float | None = None) -> list[m.Artist]:
        """The gallery's artists. Those the model has learned are in `info().model.artists`."""
        return list(self._call("list_artists", m.Empty(), timeout).artists)

    def info(self, *, timeout: float | None = None) -> m.Info:
        """The version, the model, the gallery and every limit."""
        return self._call("info", m.Empty(), timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
