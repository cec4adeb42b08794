"""Clips are videos and animations: their formats, their files' names, and how to tell one from a still picture."""

from itertools import islice
from typing import BinaryIO, Literal

from brushwork.api.containers import gif_steps, webp_steps
from brushwork.api.errors import InvalidInput

ClipFormat = Literal["mp4", "webm", "gif", "webp"]  # what is written
Container = Literal["mp4", "matroska", "gif", "webp"]  # what is read: MOV is an MP4, and WebM a Matroska

VIDEO_SUFFIXES = frozenset(".mp4 .m4v .mov .mkv .webm".split())
CLIP_SUFFIXES = VIDEO_SUFFIXES | {".gif", ".webp"}
CLIP_FORMAT_OF_SUFFIX: dict[str, ClipFormat] = {
    ".mp4": "mp4",
    ".m4v": "mp4",
    ".webm": "webm",
    ".gif": "gif",
    ".webp": "webp",
}
CLIP_MEDIA_TYPES: dict[ClipFormat, str] = {
    "mp4": "video/mp4",
    "webm": "video/webm",
    "gif": "image/gif",
    "webp": "image/webp",
}

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")  # an old MOV has no ftyp
# HEIF, AVIF, Canon's RAW and JPEG XL are made of the same boxes as MP4.
_PICTURE_BRANDS = set(b"mif1,mif2,msf1,miaf,heic,heix,heim,heis,hevc,hevx,avif,avis,crx ,jxl ".split(b","))


def container_of(file: BinaryIO) -> Container | None:
    """By content, from the start of a seekable file, whose position is kept."""
    position = file.tell()
    file.seek(0)
    head = file.read(256)
    file.seek(position)
    if head.startswith((b"GIF87a", b"GIF89a")):
        return "gif"
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "webp"
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return "matroska"
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(int.from_bytes(head[:4]), len(head)), 4)}
        return None if brands & _PICTURE_BRANDS else "mp4"
    return "mp4" if head[4:8] in _FIRST_BOXES else None


def is_clip(file: BinaryIO) -> bool:
    """Whether a seekable file is a video, or a GIF or WebP of several frames. Its position is kept."""
    container = container_of(file)
    if container not in ("gif", "webp"):
        return container is not None
    position = file.tell()
    try:
        return len(list(islice(gif_steps(file) if container == "gif" else webp_steps(file), 2))) == 2
    except InvalidInput:  # it breaks off before a second frame, and the reader of stills will say so
        return False
    finally:
        file.seek(position)
