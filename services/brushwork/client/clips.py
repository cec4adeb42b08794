"""The files of `paint_clip`: from whatever the caller has to two files on disk, and on to the caller's output."""

import io
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeAlias

from brushwork.api import spool
from brushwork.api.clip_messages import ClipJob, ClipSettings
from brushwork.api.clips import CLIP_FORMAT_OF_SUFFIX, ClipFormat
from brushwork.api.declared import as_path
from brushwork.api.errors import InvalidInput
from brushwork.api.files import check_writable, naming_failures, write_atomic
from brushwork.api.reading import Source, read, reading_failures, rewind
from brushwork.client import folders

Target: TypeAlias = "str | os.PathLike[str] | IO[bytes]"


def checked_target(out: Target, inputs: list[Any]) -> "Path | IO[bytes]":
    """Refuses now what could not be written after the work."""
    if not isinstance(out, str | os.PathLike):
        if not hasattr(out, "write") or isinstance(out, io.TextIOBase):
            raise InvalidInput(f'out must be a path or a file opened with "wb", not {type(out).__name__}')
        if getattr(out, "closed", False) or not getattr(out, "writable", lambda: True)():
            raise InvalidInput("out is not open for writing")
        return out
    path = as_path(out, "out")
    if os.path.isdir(path):
        raise InvalidInput(f"cannot write {path}: it is a folder")
    if path.suffix.lower() not in CLIP_FORMAT_OF_SUFFIX and not _is_device(path):
        raise InvalidInput(f"cannot write a clip to {path}: end the name in {', '.join(CLIP_FORMAT_OF_SUFFIX)}")
    names = [getattr(each, "name", None) if hasattr(each, "read") else each for each in inputs]
    folders.protect([folders.Task(Path(), [path])], [Path(n) for n in names if isinstance(n, str | os.PathLike)])
    with naming_failures(path):
        check_writable(path)
        if not _is_device(path):
            tempfile.TemporaryFile(dir=_nearest_folder(path)).close()
    return path


def named_format(out: "Path | IO[bytes]", asked: ClipFormat | None) -> ClipFormat | None:
    named = CLIP_FORMAT_OF_SUFFIX.get(out.suffix.lower()) if isinstance(out, Path) else None
    if named and asked not in (None, named):
        raise InvalidInput(f"the format {asked} does not fit the name {out}")
    return named or asked


class ClipFiles(ExitStack):
    """One call's files. The caller's `out` is not touched until `deliver`."""

    def __init__(self, settings: ClipSettings, clip: Source, out: "Path | IO[bytes]") -> None:
        super().__init__()
        self._settings, self._clip, self._out = settings, clip, out

    def open(self) -> ClipJob[ClipSettings]:
        beside = _nearest_folder(self._out) if isinstance(self._out, Path) and not _is_device(self._out) else None
        clip = read(self._clip, "timelapse's photo") if self._settings.clip_options.timelapse else self._clip
        return ClipJob(self._settings, self._on_disk(clip), self.enter_context(spool.temporary(beside)))

    def deliver(self, painted: BinaryIO) -> None:
        painted.seek(0)
        if isinstance(self._out, Path):
            write_atomic(self._out, painted)
            return
        with naming_failures("the painted clip"):
            for chunk in spool.chunks(painted):
                while chunk:  # a raw pipe or socket may take less than it is given
                    chunk = chunk[self._out.write(chunk) or len(chunk) :]
            getattr(self._out, "flush", lambda: None)()

    def _on_disk(self, clip: Any) -> BinaryIO:
        with reading_failures(clip, "clip"):
            if isinstance(clip, str | os.PathLike):
                file: BinaryIO = self.enter_context(open(clip, "rb"))  # noqa: SIM115
                file = file if os.path.isfile(clip) else self._copy(file)
            elif isinstance(clip, bytes | bytearray | memoryview):
                file = self._copy(io.BytesIO(clip))
            elif hasattr(clip, "read"):
                file = self._copy(clip)
            else:
                raise InvalidInput(f"the clip must be bytes, a path or an open binary file, not {type(clip).__name__}")
            if not self._settings.clip_options.timelapse:
                spool.check_clip(file)
        return file

    def _copy(self, source: IO[bytes]) -> BinaryIO:
        rewind(source, "clip")
        spool.fill(file := self.enter_context(spool.temporary()), source)
        return file


def _is_device(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _nearest_folder(path: Path) -> Path:
    """The temporary folder may be in memory, and this one is on the disk that must hold the result anyway."""
    return next(parent for parent in Path(os.path.realpath(path)).parents if os.path.exists(parent))
