"""The API's plain types for clips. Like those of `messages.py`, each mirrors the protobuf message of its name."""

# ruff: noqa: RUF009 (`option` makes a dataclass field)

from dataclasses import dataclass, field
from typing import BinaryIO, Generic, TypeVar

from brushwork.api.clips import ClipFormat
from brushwork.api.declared import Declared, option
from brushwork.api.errors import InvalidInput
from brushwork.api.messages import Options, Painting, Reading, Style, StyleSource, check_job, check_mask

S = TypeVar("S")
T = TypeVar("T")


@dataclass(frozen=True)
class ClipOptions(Declared):
    """What a clip has beside `Options`. This `format` takes the place of that one."""

    format: ClipFormat | None = option(None, "by default that of the file's name, or of an animation, or else MP4")
    timelapse: bool = option(False, "make a short film of a photo's painting being made")


@dataclass(frozen=True)
class ClipSettings:
    styles: tuple[Style, ...] = ()
    options: Options = Options()
    mask: bytes = field(default=b"", repr=False)
    clip_options: ClipOptions = ClipOptions()
    check_only: bool = False

    def __post_init__(self) -> None:
        _check(self, self.styles)


@dataclass(frozen=True)
class StylizeClipSettings:
    sources: tuple[StyleSource, ...] = ()
    options: Options = Options()
    mask: bytes = field(default=b"", repr=False)
    clip_options: ClipOptions = ClipOptions()
    check_only: bool = False

    def __post_init__(self) -> None:
        _check(self, self.sources)


def _check(settings: ClipSettings | StylizeClipSettings, styles: tuple[Style | StyleSource, ...]) -> None:
    options = settings.options
    if options.dpi:
        raise InvalidInput("dpi is for printing, and a clip has none: leave it out")
    if options.format:
        raise InvalidInput("a clip's format goes in clip_options, not in options")
    check_mask(settings.mask, options)
    if not settings.check_only:
        check_job([each.weight for each in styles], [settings.mask, *(each.image for each in styles)], options)


@dataclass(frozen=True)
class StylizedClip:
    format: ClipFormat = "mp4"
    width: int = 0
    height: int = 0
    frames: int = 0
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    timings: dict[str, float] = field(default_factory=dict)  # in milliseconds
    first_frame: bytes = field(default=b"", repr=False)  # only with `check_only`


@dataclass(frozen=True)
class ClipResult(StylizedClip):
    """The facts of a painted clip."""

    paintings: tuple[Painting, ...] = ()
    medium: str = ""  # the one that the option or the words asked for
    reading: Reading = Reading()

    @property
    def painting(self) -> Painting | None:
        """The gallery painting with the most weight, if any."""
        return self.paintings[0] if self.paintings else None


@dataclass(frozen=True)
class ClipJob(Generic[S]):
    """Settings, with the two files that travel in chunks between processes. Both are real files on a disk."""

    settings: S
    clip: BinaryIO
    out: BinaryIO
    room: int | None = None  # the bytes that `out` may grow to

    def with_settings(self, settings: T) -> "ClipJob[T]":
        return ClipJob(settings, self.clip, self.out, self.room)
