"""The first half of painting: all that is decided at the working size, whatever the size of the result."""

import asyncio
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from brushwork.api.limits import LIMITS
from brushwork.api.messages import Options
from brushwork.imaging.decode import Box, Picture
from brushwork.imaging.palette import Pixels
from brushwork.models.resize import resized
from brushwork.models.subject import Found
from brushwork.painting import colour, freehand
from brushwork.painting.adjust import adjust
from brushwork.painting.canvas import Size, canvas_size
from brushwork.painting.focus import Focus, liveliness
from brushwork.painting.generate import generate
from brushwork.painting.handlings import Handling
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, blur, spread
from brushwork.painting.marks.plan import Marks, place
from brushwork.painting.networks import Networks
from brushwork.painting.shot import Shot
from brushwork.painting.style import ResolvedStyle, Source
from brushwork.painting.underpainting import colour_amount, underpaint
from brushwork.runtime.metrics import Stopwatch

_BORROWED_TO_REFINE = 0.85
_TEXTURE_SIGMA = 2.0  # texture is what is finer than this many pixels of the working size


@dataclass(frozen=True)
class Plan:
    """A picture that `render` can draw at any size."""

    photo: Picture
    box: Box  # the part of it that is painted: all but a transparent margin
    options: Options
    mask: Image.Image | None  # grey, of any size: white is painted
    found: Found  # the subject and its faces, within the box
    painted: Marks | Pixels  # pixels where there are no marks: from a label-only model, or the paper's refine
    texture: Pixels | None  # fine detail to lay over the marks, around 128
    notes: tuple[str, ...]


async def analyse(
    photo: Picture,
    style: ResolvedStyle,
    options: Options,
    networks: Networks,
    mask: Image.Image | None = None,
    watch: Stopwatch | None = None,
    shot: Shot | None = None,
) -> Plan:
    """Frames of a video that share a `shot` share their palette. Cancelling stops the work between stages."""
    watch, shot, source, handling = watch or Stopwatch(), shot or Shot(), style.source, style.handling
    visible, box = photo.trimmed()
    with watch.stage("subject"):
        small = await asyncio.to_thread(resized, visible.rgb, working_shape(*visible.rgb.size[::-1])[::-1])
        found, focused = await networks.seer.see(small)
    plan = Plan(photo, box, options, mask, found, small, None, _notes(photo, style, options, found))
    if source and (size := size_without_marks(visible.rgb.size, options, networks)):
        canvas = await asyncio.to_thread(resized, visible.rgb, size)
        return replace(plan, painted=await _without_marks(canvas, source, options, networks, watch))
    assert handling is not None
    if not options.medium and (amount := colour_amount(options)) is not None:
        handling = handling.recolouring(amount)
    if options.refine:
        handling = replace(handling, borrowed=max(handling.borrowed, _BORROWED_TO_REFINE))
    guide = small
    if source and handling.borrowed:
        guide = await underpaint(small, focused, source, handling, options, networks, watch, shot)
    guide = await asyncio.to_thread(_by_hand, guide, focused, handling, options)
    with watch.stage("marks"):
        seed, scale, attention = options.seed, options.stroke or 1, focused.attention
        marks, texture = await asyncio.gather(
            asyncio.to_thread(place, guide, handling.medium, seed=seed, scale=scale, attention=attention, shot=shot),
            asyncio.to_thread(_texture, guide, focused, handling if source else None),
        )
    return replace(plan, painted=marks, texture=texture)


def _by_hand(guide: Pixels, focused: Focus, handling: Handling, options: Options) -> Array:
    rng = np.random.default_rng(options.seed)
    if handling.in_planes:
        guide = freehand.in_planes(guide, focused, rng)
    return freehand.stray(adjust(guide, focused, options), focused, handling.stray, rng)


async def _without_marks(
    photo: Pixels, source: Source, options: Options, networks: Networks, watch: Stopwatch
) -> Pixels:
    picture = photo
    if not (options.refine and networks.refiner.from_photo):
        with watch.stage("generate"):
            picture = await generate(photo, source.code, options.seed, networks.model.geometry, networks.engine)
    if options.refine:
        with watch.stage("refine"):
            picture = await networks.refiner.towards_grams(photo, picture, source)
    picture = await asyncio.to_thread(_calmed, picture, photo)
    if (amount := colour_amount(options)) in (None, 1):
        return picture
    return await asyncio.to_thread(colour.restore, picture, photo, np.full((1, 1), 1 - (amount or 0), np.float32))


def size_without_marks(photo: Size, options: Options, networks: Networks) -> Size | None:
    """The canvas for a label-only model or the paper's refine, which paint as their authors do. Else None."""
    model = networks.model
    usual = model.reduction(photo)
    if options.refine and networks.refiner.from_photo:
        return canvas_size(photo, options.stroke, 1, LIMITS.max_refine_pixels // (1 if options.stroke else 2))
    if usual is None or options.medium:
        return None
    return canvas_size(
        photo, options.stroke, usual, LIMITS.max_refine_pixels if options.refine else model.geometry.max_pixels
    )


def _calmed(painted: Pixels, photo: Pixels) -> Array:
    share = liveliness(photo)
    return painted if share == 1 else cv2.addWeighted(painted, share, photo, 1 - share, 0)


def _texture(guide: Pixels, focused: Focus, handling: Handling | None) -> Array | None:
    """None on a bare margin, and less on skin and on the photo's forms, where it would bring back the photograph."""
    if not (handling and handling.texture):
        return None
    colours = guide.astype(np.float32)
    spared = np.maximum(0.85 * focused.skin, 0.7 * focused.structure)
    if bare := round(handling.medium.surface.margin):
        spared[:bare] = spared[-bare:] = spared[:, :bare] = spared[:, -bare:] = 1
    fine = (colours - blur(colours, _TEXTURE_SIGMA)) * spread(handling.texture * (1 - spared))
    return cv2.convertScaleAbs(fine, beta=128)


def _notes(photo: Picture, style: ResolvedStyle, options: Options, found: Found) -> tuple[str, ...]:
    notes = (*photo.notes, *style.notes(options))
    if options.only and found.subject.max() < 0.5:
        return (*notes, "no subject was found, so the whole photo counts as background")
    return notes
