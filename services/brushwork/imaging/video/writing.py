"""Writing a clip, a frame at a time."""

import os
import shutil
import tempfile
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, Protocol, Self

from brushwork.api.clips import ClipFormat
from brushwork.api.errors import InvalidInput
from brushwork.api.files import naming_failures
from brushwork.imaging.video.clip import Clip, Frame, Size, check_size, require_pyav
from brushwork.imaging.video.gif import GifEncoder
from brushwork.imaging.video.webp import WebpEncoder


class _Encoder(Protocol):
    def write(self, frame: Frame) -> None: ...

    def finish(self) -> None: ...


class ClipWriter:
    """Frames come in order, from one thread at a time. `source` gives the sound, the loop count and the time base.

    The clip is made in a temporary file, since its header is known last. `out` gets it whole when the `with` block
    ends, and gets nothing if the block fails.
    """

    def __init__(
        self, out: BinaryIO, format: ClipFormat, size: Size, *, source: Clip | None = None, quality: int = 90
    ) -> None:
        check_size(size)
        if format in ("mp4", "webm"):
            require_pyav()
        self._out, self._format, self._size, self._source, self._quality = out, format, size, source, quality
        self._encoder: _Encoder | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def write(self, frame: Frame) -> None:
        if frame.pixels.shape != (*self._size[::-1], 3):
            raise ValueError(f"a frame of shape {frame.pixels.shape} does not fit a clip of size {self._size}")
        with _naming_disk_faults():
            self._encoder = self._encoder or self._start(transparent=frame.alpha is not None)
            self._encoder.write(frame)

    @property
    def bytes_written(self) -> int:
        """So far, once there is a frame."""
        return os.fstat(self._draft.fileno()).st_size

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        try:
            if failure is not None:
                return
            if self._encoder is None:
                raise InvalidInput("the clip has no frames")
            with _naming_disk_faults():
                self._encoder.finish()
                self._draft.seek(0)
            shutil.copyfileobj(self._draft, self._out)
        finally:
            with suppress(OSError):  # a full disk has been reported already
                self._resources.close()

    def _start(self, *, transparent: bool) -> _Encoder:
        self._draft = draft = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        if self._format in ("gif", "webp"):
            kind = GifEncoder if self._format == "gif" else WebpEncoder
            return kind(draft, self._size, self._source.plays if self._source else 0, self._quality, transparent)
        from brushwork.imaging.video.movie_encoder import MovieEncoder

        encoder = MovieEncoder(draft, self._format, self._size, self._source, self._quality, transparent)
        self._resources.callback(encoder.close)
        return encoder


def _naming_disk_faults() -> AbstractContextManager[None]:
    return naming_failures(Path(tempfile.gettempdir()))
