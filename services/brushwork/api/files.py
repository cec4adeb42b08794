"""Writing a file so that nothing is lost, and the names that picture files have."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from brushwork.api.errors import InvalidInput, Unavailable

PICTURE_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .webp .heic .heif .hif .avif .tif .tiff .gif .bmp .mpo".split()
)
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def write_atomic(path: Path, data: bytes | BinaryIO) -> None:
    """The file is the old one or the new one, whole. A link is followed, and a device or pipe is written to."""
    with naming_failures(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                _write(file, data)
            return
        target = Path(os.path.realpath(path))
        if target.is_symlink():
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        replace_file(target, data)


def check_writable(path: Path) -> None:
    """Refuses a read-only file, even for the superuser."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InvalidInput(f"cannot write {path}: it is read-only")


@contextmanager
def naming_failures(path: Path | str) -> Iterator[None]:
    """Turns the system's refusal to write `path` into a Brushwork error."""
    try:
        yield
    except OSError as error:
        kind = Unavailable if error.errno in _DISK_FAULTS else InvalidInput
        raise kind(f"cannot write {path}: {error.strerror or error}") from error


def replace_file(path: Path, data: bytes | BinaryIO) -> None:
    check_writable(path)
    make_folder(path.parent)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                old = path.stat()
                with suppress(OSError, AttributeError):  # not every user may, and not every system can
                    os.chown(temporary, old.st_uid, old.st_gid)
                with suppress(OSError):  # some disks have no modes
                    temporary.chmod(stat.S_IMODE(old.st_mode))
            _write(file, data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _write(file: BinaryIO, data: bytes | BinaryIO) -> None:
    if isinstance(data, bytes | bytearray | memoryview):
        file.write(data)
    else:
        shutil.copyfileobj(data, file)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise NotADirectoryError(errno.ENOTDIR, f"{error.filename} is not a folder") from None
