"""Letting FFmpeg read a video's file, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NoReturn

import av
from av.container import InputContainer
from av.rational import AVRational

from brushwork.api.containers import damaged
from brushwork.api.errors import InvalidInput
from brushwork.api.limits import LIMITS
from brushwork.imaging.video.shared_file import SharedFile

# No decoder allocates a frame far past the limit, whatever the header says. They pad frames a little.
DECODER_OPTIONS = {"max_pixels": str(2 * LIMITS.max_clip_pixels)}


@contextmanager
def demuxing(file: SharedFile, container: str) -> Iterator[InputContainer]:
    """The format is named, so FFmpeg never guesses at a playlist."""
    with reading(), av.open(file.view(), "r", container, DECODER_OPTIONS, io_open=_refuse) as opened:
        yield opened


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(str(error.strerror).lower()) from None


def fraction(ratio: AVRational) -> Fraction:
    """0 where FFmpeg does not know."""
    return Fraction(ratio.num, ratio.den) if ratio.den else Fraction(0)


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise InvalidInput("the clip refers to another file; export it as one file")
