"""One open file with several users, each at a position of its own and on any thread."""

import io
import threading
from typing import Any, BinaryIO, cast


class SharedFile:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.lock = file, threading.Lock()

    def size(self) -> int:
        with self.lock:
            return self.file.seek(0, io.SEEK_END)

    def view(self) -> BinaryIO:
        """It has no name that a library could open, and closing it leaves the file open."""
        return cast(BinaryIO, _View(self))


class _View(io.RawIOBase):
    def __init__(self, shared: SharedFile) -> None:
        self._shared, self._at = shared, 0

    def read(self, size: int = -1, /) -> bytes:
        with self._shared.lock:
            self._shared.file.seek(self._at)
            data = self._shared.file.read(size)
        self._at += len(data)
        return data

    def write(self, data: Any, /) -> int:
        with self._shared.lock:
            self._shared.file.seek(self._at)
            count = self._shared.file.write(data)
        self._at += count
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._at = offset + (self._shared.size() if whence == io.SEEK_END else self._at if whence == io.SEEK_CUR else 0)
        return self._at

    def readable(self) -> bool:
        return True

    writable = seekable = readable
