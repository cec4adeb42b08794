"""Walking through the parts of a clip's file without decoding them. A walk fails if the file is cut short or broken.

FFmpeg and Pillow pass over such damage in silence, and give fewer frames.
"""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from brushwork.api.errors import InvalidInput, TooLarge

_MAX_PARTS = 2_000_000  # reads, or an MP4's samples: more than a real file at the limits has
_TOO_MANY_PARTS = f"the clip's file has too many parts; the limit is {_MAX_PARTS:,}"
_FILM_BOXES = (b"moov", b"moof", b"mdat")
_PARENT_BOXES = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf")
# Matroska's elements, by their IDs in RFC 9559.
_SEGMENT, _CLUSTER, _BLOCK_GROUP, _BLOCKS = 0x18538067, 0x1F43B675, 0xA0, (0xA1, 0xA3)
_IN_A_CLUSTER = {_BLOCK_GROUP, *_BLOCKS, 0xE7, 0xA7, 0xAB, 0x5854, 0xEC, 0xBF, 0x9B, 0xFA, 0xFB, 0xA4, 0x75A1, 0x75A2}
_EMPTY_BLOCK = 4  # bytes
_FOUR_BYTE_IDS = 0x10000000  # those of the segment's own children


class Step(NamedTuple):
    """One frame of an animation, as its header states it."""

    milliseconds: int
    reach: tuple[int, int]  # its right and bottom edges
    erases: bool  # whether it may make transparent what was opaque


def damaged(cause: str) -> InvalidInput:
    return InvalidInput(f"the clip is truncated or damaged: {cause}")


class _Cursor:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._reads = file, 0
        self.end, self.at = file.seek(0, io.SEEK_END), 0

    def skip(self, count: int) -> None:
        self.at += count
        if self.at > self.end:
            raise damaged(f"it ends after {self.end:,} bytes, in the middle of its data")

    def read(self, count: int) -> bytes:
        self._reads += 1
        if self._reads > _MAX_PARTS:
            raise TooLarge(_TOO_MANY_PARTS)
        self._file.seek(self.at)
        self.skip(count)
        return self._file.read(count)

    def broken(self) -> InvalidInput:
        return damaged(f"its structure breaks off near byte {self.at:,}")


def gif_steps(file: BinaryIO) -> Iterator[Step]:
    cursor, control = _Cursor(file), bytes(5)

    def skip_palette(flags: int) -> None:
        cursor.skip(6 << (flags & 7) if flags & 0x80 else 0)

    skip_palette(cursor.read(13)[10])
    while (kind := cursor.read(1)) != b";":
        if kind == b",":
            header = cursor.read(9)
            left, top, width, height = (_little(header[at : at + 2]) for at in range(0, 8, 2))
            yield Step(10 * _little(control[2:4]), (left + width, top + height), control[1] >> 2 & 7 > 1)
            control = bytes(5)
            skip_palette(header[8])
            cursor.skip(1)
        elif kind == b"!":
            if cursor.read(1) == b"\xf9":
                control = cursor.read(5)
        elif kind == b"\0":  # some programs pad between blocks
            continue
        else:
            raise cursor.broken()
        while length := cursor.read(1)[0]:
            cursor.skip(length)


def webp_chunks(file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, and where it starts and stops, with its header and padding."""
    cursor = _Cursor(file)
    end = 8 + _little(cursor.read(12)[4:8])
    while cursor.at < end:
        start, header = cursor.at, cursor.read(8)
        length = (_little(header[4:]) + 1) & ~1
        yield header[:4], start, cursor.at + length
        cursor.skip(length)


def webp_steps(file: BinaryIO) -> Iterator[Step]:
    for name, start, _ in webp_chunks(file):
        if name == b"ANMF":
            file.seek(start + 8)
            left, top, width, height, delay = (_little(file.read(3)) for _ in range(5))
            yield Step(delay, (2 * left + width + 1, 2 * top + height + 1), file.read(1) != b"\0")


def check_mp4(file: BinaryIO) -> None:
    """Also counts the samples, since FFmpeg allocates an index for as many as the file claims."""
    cursor, samples, sound, uncompressed = _Cursor(file), 0, False, False
    for name in _boxes(cursor, cursor.end):
        if name == b"trak":
            sound = uncompressed = False
        elif name == b"hdlr":
            sound |= cursor.read(12)[8:] == b"soun"
        elif name == b"stts" and cursor.read(8)[4:] == b"\0\0\0\1":  # such sound is indexed by the chunk
            uncompressed = sound and cursor.read(8)[4:] == b"\0\0\0\1"
        elif name == b"trun":
            samples += int.from_bytes(cursor.read(8)[4:])
        elif name in (b"stsz", b"stz2") and not uncompressed:
            samples += int.from_bytes(cursor.read(12)[8:])
        if samples > _MAX_PARTS:
            raise TooLarge(_TOO_MANY_PARTS)


def _boxes(cursor: _Cursor, end: int, depth: int = 0) -> Iterator[bytes]:
    """Each box's name, with the cursor at its content. What is no box ends the walk, since phones append such data."""
    while end - cursor.at >= 8:
        start, header = cursor.at, cursor.read(8)
        length, name = int.from_bytes(header[:4]), header[4:]
        if length == 1 and name in _FILM_BOXES:
            length = int.from_bytes(cursor.read(8))
        if length < 8 or (start + length > end and name not in _FILM_BOXES):
            return
        yield name
        if name in _PARENT_BOXES and depth < len(_PARENT_BOXES):
            yield from _boxes(cursor, min(start + length, end), depth + 1)
        cursor.skip(start + length - cursor.at)


def matroska_blocks(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Each block's track, and where the block starts."""
    cursor, in_cluster = _Cursor(file), False
    end = cursor.end
    while cursor.at < end:
        name, _ = _ebml_number(cursor)
        length, marker = _ebml_number(cursor)
        start, stop = cursor.at, cursor.at + length - marker
        if name >= _FOUR_BYTE_IDS:
            in_cluster = name == _CLUSTER
        elif in_cluster and name not in _IN_A_CLUSTER:
            raise cursor.broken()
        if name == _SEGMENT and length != 2 * marker - 1:  # a recorder that cannot go back states no length
            end = stop
        if name in _BLOCKS and stop - start > _EMPTY_BLOCK:
            yield _ebml_number(cursor)[0], start
        if name not in (_SEGMENT, _CLUSTER, _BLOCK_GROUP):
            cursor.skip(stop - cursor.at)


def _ebml_number(cursor: _Cursor) -> tuple[int, int]:
    """A number of one to eight bytes, and the leading bit in it that gives its width."""
    first = cursor.read(1)
    if first == b"\0":
        raise cursor.broken()
    width = 9 - first[0].bit_length()
    return int.from_bytes(first + cursor.read(width - 1) if width > 1 else first), 1 << 7 * width


def _little(data: bytes) -> int:
    return int.from_bytes(data, "little")
