"""The bytes of a picture, from whatever a caller has."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from brushwork.api.clips import container_of
from brushwork.api.errors import Error, InvalidInput, TooLarge
from brushwork.api.limits import LIMITS

if TYPE_CHECKING:
    from numpy import ndarray
    from PIL.Image import Image

Source: TypeAlias = "bytes | str | os.PathLike[str] | IO[bytes] | Image | ndarray"
HEAD = 1024  # bytes: enough to tell what kind of file it is


def read(source: "Source | None", what: str) -> bytes:
    """The bytes of a picture file, from bytes, a path, an open binary file, a PIL image or a NumPy array."""
    if source is None:
        return b""
    with reading_failures(source, what):
        data = _read(source, what)
    if not data:
        raise InvalidInput(f"the {what} is empty (0 bytes)")
    return data


def refuse_video(head: bytes, what: str) -> None:
    """`head` is a file, or its beginning."""
    if container_of(io.BytesIO(head)) in ("mp4", "matroska"):
        remedy = "use paint_clip, or give `brushwork paint` an output such as out.mp4"
        raise InvalidInput(f"the {what} is a video: {remedy if what == 'photo' else 'give a still picture'}")


@contextmanager
def reading_failures(source: object, what: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:  # the caller's own objects can raise anything
        name = f" {source}".replace("\0", r"\0") if isinstance(source, str | Path) else ""
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InvalidInput(f"cannot read the {what}{name}: {cause}") from None


def _read(source: Any, what: str) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        refuse_video(bytes(source[:HEAD]), what)
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            if (size := os.stat(source).st_size) > LIMITS.max_image_bytes:
                refuse_video(file.read(HEAD), what)
                raise TooLarge(f"the {what} has {size:,} bytes; the limit is {LIMITS.max_image_bytes:,}")
            return _read_file(file, what)
    if hasattr(source, "read"):
        return _read_file(source, what)
    if hasattr(source, "getexif") or hasattr(source, "__array__"):
        from brushwork.imaging.in_memory import from_array, from_image

        return from_image(source, what) if hasattr(source, "getexif") else from_array(source, what)
    kinds = "bytes, a path, an open binary file, a PIL image or a NumPy array"
    raise InvalidInput(f"the {what} must be {kinds}, not {type(source).__name__}")


def rewind(file: IO[bytes], what: str) -> None:
    """To the start, as Pillow does, so that a buffer that was just written, or used before, is read whole."""
    if isinstance(file, io.TextIOBase) or isinstance(file.read(0), str):
        raise InvalidInput(f'the {what} is a file that was opened as text; open it with "rb"')
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)


def _read_file(file: IO[bytes], what: str) -> bytes:
    rewind(file, what)
    parts, room = [], LIMITS.max_image_bytes + 1
    while room > 0 and (part := file.read(room)):  # a pipe or a socket may give less than was asked for
        parts.append(part)
        room -= len(part)
    refuse_video(parts[0] if parts else b"", what)
    if room <= 0:
        raise TooLarge(f"the {what} has too many bytes; the limit is {LIMITS.max_image_bytes:,}")
    return b"".join(parts)
