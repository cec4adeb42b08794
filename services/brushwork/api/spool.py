"""Clips wait in temporary files, so that memory does not grow with them. These have no name, so a kill leaves none."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

from brushwork.api.clips import is_clip
from brushwork.api.errors import InvalidInput, TooLarge, Unavailable
from brushwork.api.limits import LIMITS

CHUNK = 3 * 2**16  # bytes; base64 takes three at a time


@contextmanager
def temporary(folder: Path | None = None) -> Iterator[BinaryIO]:
    with disk_failures():
        file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    with _closing(file):
        yield file


@contextmanager
def borrowed(file: BinaryIO) -> Iterator[BinaryIO]:
    """The same file from its start, for work that runs on to its next checkpoint after the owner has closed it."""
    with _closing(open(os.dup(file.fileno()), "r+b" if file.writable() else "rb")) as own:
        own.seek(0)
        yield own


def append(file: BinaryIO, chunk: bytes) -> None:
    with disk_failures():
        file.write(chunk)
        file.flush()


def fill(file: BinaryIO, source: IO[bytes]) -> None:
    while chunk := source.read(CHUNK):
        check_clip_bytes(file.tell() + len(chunk))
        append(file, chunk)


def chunks(file: BinaryIO) -> Iterator[bytes]:
    """From the start."""
    with disk_failures():
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK), b"")


def size_of(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def check_clip(file: BinaryIO) -> None:
    """What can be told without a decoder."""
    check_clip_bytes(size := size_of(file))
    if not size:
        raise InvalidInput("the clip is empty (0 bytes)")
    if not is_clip(file):
        raise InvalidInput(
            "the clip is not a video (MP4, MOV, MKV or WebM) or an animation (GIF or WebP). "
            "To make a clip from a photo, ask for a timelapse"
        )


def check_clip_bytes(size: int) -> None:
    if size > LIMITS.max_clip_bytes:
        raise TooLarge(f"the clip has too many bytes; the limit is {LIMITS.max_clip_bytes:,}")


@contextmanager
def disk_failures() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"cannot keep the clip on disk: {error.strerror or error}") from None


@contextmanager
def _closing(file: BinaryIO) -> Iterator[BinaryIO]:
    try:
        yield file
    finally:
        with suppress(OSError):  # a full disk, which the write has reported
            file.close()
