"""Model and gallery folders: a JSON manifest and the data files it names.

Data files carry their content's hash in their name and the manifest is replaced last, so a reader
sees the old folder or the new one, whole, whenever a writer dies or a disk fills.
"""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brushwork.errors import Incompatible

ASSETS = Path(__file__).parent / "assets"
SHIPPED_MODEL = ASSETS / "model"
STARTER_GALLERY = ASSETS / "gallery"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path to write, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomic(path: Path, data: bytes) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(data)


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@dataclass(frozen=True)
class Stored:
    folder: Path
    manifest: dict[str, Any]
    fingerprint: str

    def path(self, name: str) -> Path:
        return self.folder / self.manifest["files"][name]["file"]


@dataclass(frozen=True)
class FolderFormat:
    kind: str
    version: int
    mend: str  # the command that makes such a folder

    def manifest_path(self, folder: Path) -> Path:
        return folder / f"{self.kind}.json"

    def write(self, folder: Path, facts: dict[str, Any], files: dict[str, bytes | Callable[[Path], object]]) -> None:
        """Each file is given as its bytes, or as a function that writes it to a path."""
        try:
            before = {entry["file"] for entry in self.read(folder).manifest["files"].values()}
        except Incompatible:
            before = set()
        entries = {name: _write_file(folder, name, content) for name, content in files.items()}
        manifest = {"format": self.version, **facts, "files": entries}
        write_atomic(self.manifest_path(folder), json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n")
        for stale in before - {entry["file"] for entry in entries.values()}:
            (folder / Path(stale).name).unlink(missing_ok=True)

    def read(self, folder: Path) -> Stored:
        path = self.manifest_path(folder)
        if not path.is_file():
            raise Incompatible(f"{folder} is not a {self.kind}: it has no {path.name}. Make one with `{self.mend}`")
        with self.reading(folder):
            data = path.read_bytes()
            stored = Stored(folder, json.loads(data), fingerprint(data))
            if (found := stored.manifest["format"]) != self.version:
                raise Incompatible(
                    f"{folder} has {self.kind} format {found}, and this Brushwork reads {self.version}. "
                    f"Upgrade Brushwork, or make it again with `{self.mend}`"
                )
            for name, entry in stored.manifest["files"].items():
                if stored.path(name).stat().st_size != entry["bytes"]:
                    raise ValueError(f"{entry['file']} has the wrong size")
            return stored

    @contextmanager
    def reading(self, folder: Path) -> Iterator[None]:
        """Turns whatever a damaged file raises into a message that says what to do."""
        try:
            yield
        except Incompatible:
            raise
        except Exception as error:
            raise Incompatible(
                f"the {self.kind} in {folder} is damaged ({error}). Make it again with `{self.mend}`"
            ) from error


def _write_file(folder: Path, name: str, content: bytes | Callable[[Path], object]) -> dict[str, Any]:
    staged = folder / f".{uuid.uuid4().hex}.staged"
    with atomic(staged) as temporary:
        temporary.write_bytes(content) if isinstance(content, bytes) else content(temporary)
        with temporary.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    stem, _, suffix = name.partition(".")
    final = staged.replace(folder / f"{stem}-{digest[:8]}.{suffix}")
    return {"file": final.name, "fingerprint": digest, "bytes": final.stat().st_size}


def cache_folder() -> Path:
    """For what can be downloaded or made again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "brushwork"
