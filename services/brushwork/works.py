"""Finding pictures in folders, and reading what their paths say of them."""

import re
from dataclasses import dataclass
from pathlib import Path

from brushwork.errors import InvalidInput
from brushwork.names import display

SUFFIXES = frozenset(".jpg .jpeg .jfif .png .webp .heic .heif .avif .tif .tiff .gif .bmp .mpo".split())
_SLUG = re.compile(r"(?P<artist>[^\W\d_][^_A-Z]*)_(?P<title>.+)")
_YEAR = re.compile(r"[-\s](1\d{3}|20[0-4]\d)(?:[-\s]\d{1,2})?(?:\(\d+\))?$")
_CAMERA_PREFIXES = frozenset(("img", "dsc", "pxl", "image", "photo", "scan", "pic"))


@dataclass(frozen=True)
class Work:
    """A picture file and what is known of it."""

    path: Path
    id: str
    title: str = ""
    artist: str = ""
    year: int | None = None
    movement: str = ""
    description: str = ""


def picture_files(source: Path) -> list[Path]:
    """The file itself, or every picture under a folder. Hidden files, such as macOS's `._*`, are left out."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise InvalidInput(f"{source} does not exist")
    return sorted(
        path
        for path in source.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(source).parts)
    )


def works_in(source: Path) -> list[Work]:
    """Reads `Movement/artist_title-year.jpg` (WikiArt), `artist/anything.jpg` and `title.jpg`."""
    return [
        work_at(path, path.parent.name if source not in (path, path.parent) else "") for path in picture_files(source)
    ]


def work_at(path: Path, folder: str = "") -> Work:
    stem = path.stem.encode(errors="replace").decode()
    folder = folder.encode(errors="replace").decode()
    named = _SLUG.fullmatch(stem)
    if named and named["artist"].islower() and named["artist"] not in _CAMERA_PREFIXES:
        movement = "" if folder.lower() == "unknown" else folder.replace("_", " ")
        title, year = split_year(named["title"])
        return Work(path, stem, title, display(named["artist"]), year, movement)
    title, year = split_year(stem) if re.search(r"[^\W\d_]{4}", stem) else ("", None)
    return Work(path, f"{folder}_{stem}" if folder else stem, title, display(folder), year)


def split_year(slug: str) -> tuple[str, int | None]:
    """`the-starry-night-1889` as `The Starry Night` and 1889. A title that has spaces is kept as written."""
    dated = _YEAR.search(slug)
    title = slug[: dated.start()] if dated else slug
    if " " not in title:
        title = display(title.replace("-s-", "'s-"))
    return title, int(dated[1]) if dated else None
