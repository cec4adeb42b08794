"""Paints a video. Only keyframes are painted, and their paint moves with the scene to the frames between."""

import asyncio
import math
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from brushwork.api import slices
from brushwork.api.messages import Options
from brushwork.imaging.decode import Picture
from brushwork.imaging.palette import Pixels
from brushwork.painting import render
from brushwork.painting.canvas import Size
from brushwork.painting.film import carry
from brushwork.painting.film.keyframes import KEPT_BYTES, LONGEST_SPAN, Keyframes
from brushwork.painting.film.spans import Span, Step
from brushwork.painting.marks.fields import Array
from brushwork.painting.networks import Networks
from brushwork.painting.plan import Plan, analyse
from brushwork.painting.style import ResolvedStyle
from brushwork.runtime.metrics import Stopwatch

_MOTION_BYTES = 2_500_000  # for each frame that waits
_CANVAS_BYTES = 70  # for each pixel


def memory(photo: Size, size: Size) -> int:
    """The most bytes that painting a clip takes, whatever its length."""
    waiting = 2 * (LONGEST_SPAN * _MOTION_BYTES + min(LONGEST_SPAN * 3 * math.prod(photo), KEPT_BYTES))
    return waiting + _CANVAS_BYTES * math.prod(carry.canvas_size(size))


async def paint_frames(
    frames: Iterator[Pixels],
    size: Size,
    style: ResolvedStyle,
    options: Options,
    networks: Networks,
    mask: Image.Image | None = None,
    watch: Stopwatch | None = None,
) -> AsyncGenerator[Pixels, None]:
    """A painting for each frame, in order. It reads `frames` on other threads, some way ahead, until it is closed."""
    watch, style = watch or Stopwatch(), _without_margin(style)
    photo_shows = bool(mask or options.only or options.strength < 1)
    keyframes = Keyframes(frames, keep_frames=photo_shows)
    pixels: Array | None = None  # of the last frame, before any photo shows through

    def finished(passage: carry.Passage, step: Step) -> Pixels:
        nonlocal pixels
        slices.checkpoint()
        pixels = passage.picture(step, size, pixels)
        colours: Array = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
        if not photo_shows or step.frame is None:
            return colours
        subject = Image.fromarray(pixels[..., 3]) if options.only else None
        picture, photo = Image.fromarray(colours), Image.fromarray(step.frame)
        return np.asarray(render.over_photo(picture, photo, options, mask, subject))

    def following(features: Array | None) -> asyncio.Task[Span | None]:
        return asyncio.create_task(asyncio.to_thread(keyframes.next, features))

    canvas, coming = None, following(None)
    try:
        while True:
            with watch.stage("motion"):
                span = await asyncio.shield(coming)
            if span is None:
                return
            fresh = None
            if span.fresh.any():
                photo = Picture(Image.fromarray(span.key))
                plan = await analyse(photo, style, options, networks, None, watch, span.shot)
                coming = following(plan.found.features)  # while this span is drawn
                with watch.stage("render"):
                    fresh = await asyncio.to_thread(_drawn, plan, size)
            else:
                coming = following(None)
            with watch.stage("carry"):
                passage = await asyncio.to_thread(carry.Passage, canvas, fresh, span)
            canvas = passage.canvas
            for step in span.steps:
                with watch.stage("carry"):
                    painting = await asyncio.to_thread(finished, passage, step)
                yield painting
    finally:
        await asyncio.gather(coming, return_exceptions=True)  # so that the caller may close what `frames` reads


def _drawn(plan: Plan, size: Size) -> Array:
    larger = carry.canvas_size(size)
    return carry.as_canvas(
        render.paint(plan, larger), render.subject(plan, larger) if plan.options.only else None, size
    )


def _without_margin(style: ResolvedStyle) -> ResolvedStyle:
    """A bare border would drift off with the paint."""
    if not style.handling:
        return style
    medium = style.handling.medium
    medium = replace(medium, surface=replace(medium.surface, margin=0))
    return replace(style, handling=replace(style.handling, medium=medium))
