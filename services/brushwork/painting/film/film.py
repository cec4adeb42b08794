"""Paints a video. Only keyframes are painted, and their paint moves with the scene to the frames between."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from brushwork.api import slices
from brushwork.api.messages import Options
from brushwork.imaging.decode import Picture
from brushwork.imaging.palette import Pixels
from brushwork.painting import render
from brushwork.painting.canvas import Size
from brushwork.painting.film import carry
from brushwork.painting.film.keyframes import LONGEST_SPAN, Span, Step, spans
from brushwork.painting.marks.fields import Array
from brushwork.painting.networks import Networks
from brushwork.painting.plan import Plan, analyse
from brushwork.painting.style import ResolvedStyle
from brushwork.runtime.metrics import Stopwatch

_MOTION_BYTES = 2_500_000  # for each frame that waits
_CANVAS_BYTES = 70  # for each pixel


def memory(photo: Size, size: Size) -> int:
    """The most bytes that painting a clip takes, whatever its length."""
    waiting = 2 * LONGEST_SPAN * (_MOTION_BYTES + 3 * math.prod(photo))
    return waiting + _CANVAS_BYTES * math.prod(carry.canvas_size(size))


async def paint_frames(
    frames: Iterator[Pixels],
    size: Size,
    style: ResolvedStyle,
    options: Options,
    networks: Networks,
    mask: Image.Image | None = None,
    watch: Stopwatch | None = None,
) -> AsyncIterator[Pixels]:
    """A painting for each frame, in order. It reads `frames` on other threads, some way ahead."""
    watch, style = watch or Stopwatch(), _without_margin(style)
    photo_shows = bool(mask or options.only or options.strength < 1)
    coming = spans(frames, keep_frames=photo_shows)

    def finished(old: Array | None, new: Array, step: Step) -> Pixels:
        slices.checkpoint()
        pixels = carry.shown(new, size) if old is None else carry.between(old, new, step, size)
        if step.frame is None:
            return pixels
        subject = Image.fromarray(pixels[..., 3]) if options.only else None
        picture, photo = Image.fromarray(pixels[..., :3]), Image.fromarray(step.frame)
        return np.asarray(render.over_photo(picture, photo, options, mask, subject))

    old = None
    while True:
        with watch.stage("motion"):
            span: Span | None = await asyncio.to_thread(next, coming, None)
        if span is None:
            return
        fresh = None
        if span.fresh.any():
            plan = await analyse(Picture(Image.fromarray(span.key)), style, options, networks, None, watch, span.shot)
            with watch.stage("render"):
                fresh = await asyncio.to_thread(_drawn, plan, carry.canvas_size(size))
        with watch.stage("carry"):
            new = await asyncio.to_thread(carry.carried, old, fresh, span)
        for step in span.steps:
            with watch.stage("carry"):
                pixels = await asyncio.to_thread(finished, None if step is span.steps[-1] else old, new, step)
            yield pixels
        old = new


def _drawn(plan: Plan, size: Size) -> Array:
    """With `only`, a fourth channel says where the subject is, and so moves with the paint."""
    pixels = np.asarray(render.paint(plan, size))
    return np.dstack([pixels, np.asarray(render.subject(plan, size))]) if plan.options.only else pixels


def _without_margin(style: ResolvedStyle) -> ResolvedStyle:
    """A bare border would drift off with the paint."""
    if not style.handling:
        return style
    medium = style.handling.medium
    medium = replace(medium, surface=replace(medium.surface, margin=0))
    return replace(style, handling=replace(style.handling, medium=medium))
