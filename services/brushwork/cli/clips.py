"""The part of `brushwork paint` that tells a clip from a photo, and shows how far a clip has come."""

import argparse
import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, get_args

from brushwork.api import spool
from brushwork.api.clip_messages import ClipOptions
from brushwork.api.clips import CLIP_FORMAT_OF_SUFFIX, ClipFormat, container_of, is_clip
from brushwork.api.declared import options_of
from brushwork.api.limits import LIMITS
from brushwork.api.messages import FORMATS, Options, Progress
from brushwork.api.progress import Listener
from brushwork.api.reading import HEAD, reading_failures

_STILL, _MOVING = options_of(Options), options_of(ClipOptions)
# One --format serves both.
FLAGS = (
    _STILL
    | _MOVING
    | {
        "format": replace(
            _STILL["format"],
            choices=tuple(dict.fromkeys((*_STILL["format"].choices, *_MOVING["format"].choices))),
            help=f"{_STILL['format'].help}; for a video MP4, and for an animation its own",
        )
    }
)


def kinds_of_output(options: argparse.Namespace, *, piped: bool) -> tuple[bool, bool]:
    """Whether the output can be a still picture, and whether it can be a clip. WebP and a pipe can be either."""
    if piped:
        return options.format in (None, *FORMATS.values()), options.format in (None, *get_args(ClipFormat))
    suffix = Path(options.out).suffix.lower()
    return suffix in FORMATS, suffix in CLIP_FORMAT_OF_SUFFIX


@contextmanager
def looked_at(source: str | IO[bytes]) -> Iterator[tuple[Any, bool]]:
    """The input, still unread, and whether it is a clip. A pipe can be read only once, so a copy takes its place."""
    with ExitStack() as opened:
        with reading_failures(source, "photo"):
            file: Any = opened.enter_context(open(source, "rb")) if isinstance(source, str) else source
            if not (isinstance(source, str) and os.path.isfile(source)):
                source = file = _copy(file, opened)
            moving = is_clip(file)
        yield source, moving


def _copy(pipe: IO[bytes], opened: ExitStack) -> Any:
    """A photo needs no disk."""
    if container_of(io.BytesIO(head := pipe.read(HEAD))) is None:
        return io.BytesIO(head + pipe.read(LIMITS.max_image_bytes))
    spool.append(copy := opened.enter_context(spool.temporary()), head)
    spool.fill(copy, pipe)
    return copy


@contextmanager
def progress_bar() -> Iterator[Listener]:
    from tqdm import tqdm

    layout = "painting {percentage:3.0f}%|{bar}| {n}/{total} frames{postfix}"
    with tqdm(bar_format="waiting to start", leave=False, disable=None, miniters=0) as bar:

        def show(progress: Progress) -> None:
            if bar.disable:
                return
            bar.total, bar.bar_format = progress.steps, layout
            if progress.seconds_left is not None:
                bar.set_postfix_str(f"{tqdm.format_interval(progress.seconds_left + 0.5)} left", refresh=False)
            bar.update(progress.step - bar.n)

        yield show
