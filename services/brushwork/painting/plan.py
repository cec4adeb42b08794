"""The first half of painting: all that is decided at the working size, whatever the size of the result."""

import asyncio
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from brushwork.api.limits import LIMITS
from brushwork.api.messages import Options
from brushwork.compute import torch_thread
from brushwork.imaging.decode import Box, Picture
from brushwork.imaging.palette import Pixels
from brushwork.imaging.signature import Signature
from brushwork.models.resize import resized
from brushwork.models.subject import Found
from brushwork.painting import colour, freehand
from brushwork.painting.adjust import adjust
from brushwork.painting.canvas import Size, canvas_size
from brushwork.painting.focus import Focus, liveliness
from brushwork.painting.generate import add_texture, generate, texture_of
from brushwork.painting.handlings import Handling
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.marks.fields import Array, blur, spread
from brushwork.painting.marks.plan import Marks, place
from brushwork.painting.motifs import one_pass
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.networks import Networks
from brushwork.painting.shot import Shot
from brushwork.painting.style import ResolvedStyle, Source
from brushwork.runtime.metrics import Stopwatch

_OWN_COLOUR_OF_SKIN, _OWN_COLOUR_OF_SUBJECT = 0.85, 0.55  # the shares of it that they keep by default
_BORROWED_TO_REFINE = 0.85
_FORMS_KEPT, _FORMS_KEPT_BY_REFINE = 0.75, 0.45  # where the photo has structure; motifs would melt a street or a house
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
    if not options.medium and (amount := _colour_amount(options)) is not None:
        handling = handling.recolouring(amount)
    if options.refine:
        handling = replace(handling, borrowed=max(handling.borrowed, _BORROWED_TO_REFINE))
    guide = small
    if source and handling.borrowed:
        guide = await _underpaint(small, focused, source, handling, options, networks, watch, shot)
    guide = await asyncio.to_thread(_by_hand, guide, focused, handling, options)
    with watch.stage("marks"):
        how = {"seed": options.seed, "scale": options.stroke or 1, "attention": focused.attention, "shot": shot}
        marks, texture = await asyncio.gather(
            asyncio.to_thread(place, guide, handling.medium, **how),
            asyncio.to_thread(_texture, guide, focused, handling if source else None),
        )
    return replace(plan, painted=marks, texture=texture)


async def _underpaint(
    photo: Pixels,
    focused: Focus,
    source: Source,
    handling: Handling,
    options: Options,
    networks: Networks,
    watch: Stopwatch,
    shot: Shot,
) -> Pixels:
    """What the marks are made from: the photo in the painting's palette, then its motifs, then its texture."""
    model, target, amount = networks.model, networks.model.target(source.signature), _colour_amount(options)
    by_motifs = options.refine and networks.refiner.takes_motifs(source)
    picture = toned = (
        await asyncio.to_thread(_toned, photo, focused, target, amount, handling.borrowed, shot) if target else photo
    )
    if by_motifs:
        with watch.stage("refine"):
            picture = await networks.refiner.towards_motifs(toned, focused.loose_hold, source, networks.decoder)
    codebook, textured = None if options.refine else source.codebook, bool(handling.texture or not target)
    picture = await _with_motifs_and_texture(picture, focused, codebook, source.code if textured else None, options.seed, networks, watch)
    if options.refine and not by_motifs:
        with watch.stage("refine"):
            picture = await networks.refiner.towards_grams(toned, picture, source)
    # Motifs and texture bring the painting's colours with them, so those are held to what was asked for again.
    asked: Array | float = 1 - _OWN_COLOUR_OF_SUBJECT * focused.subject if amount is None else amount
    drift: Array = 1 - (1 - _OWN_COLOUR_OF_SKIN * focused.skin) * asked * handling.borrowed
    picture = await asyncio.to_thread(colour.restore, picture, toned, drift, exact_hues=amount == 0)
    forms = (_FORMS_KEPT_BY_REFINE if by_motifs else _FORMS_KEPT) * focused.structure
    return await asyncio.to_thread(colour.keep_forms, picture, toned, forms)


async def _with_motifs_and_texture(
    picture: Pixels,
    focused: Focus,
    codebook: Codebook | None,
    code: Array | None,
    seed: int,
    networks: Networks,
    watch: Stopwatch,
) -> Pixels:
    """Those of `codebook` and of `code`. Both start from `picture`, so that neither waits for the other."""
    model, share = networks.model, focused.textured

    async def motifs(codebook: Codebook) -> Pixels:
        with watch.stage("motifs"):
            arguments = focused.hold, codebook, model.measurer.encoder, networks.decoder
            return await torch_thread.run(one_pass.apply, picture, *arguments)

    async def texture(code: Array) -> Array:
        with watch.stage("generate"):
            return await texture_of(picture, share, code, seed, model.geometry, networks.engine)

    if code is None:
        return await motifs(codebook) if codebook else picture
    under, over = await torch_thread.abreast(motifs(codebook), texture(code)) if codebook else (picture, await texture(code))
    return await asyncio.to_thread(add_texture, under, over, share, picture)


def _by_hand(guide: Pixels, focused: Focus, handling: Handling, options: Options) -> Array:
    rng = np.random.default_rng(options.seed)
    if handling.in_planes:
        guide = freehand.in_planes(guide, focused, rng)
    return freehand.stray(adjust(guide, focused, options), focused, handling.stray, rng)


def _toned(photo: Pixels, focused: Focus, painting: Signature, amount: float | None, share: float, shot: Shot) -> Array:
    """The photo in the painting's palette. Skin keeps most of its own colour, and by default the subject some."""
    if amount == 0:
        return photo
    usual = (1 - _OWN_COLOUR_OF_SUBJECT * focused.subject) * (0.5 + 0.5 * focused.liveliness)
    taken = usual if amount is None else amount
    taken = share * taken * (1 - _OWN_COLOUR_OF_SKIN * focused.skin)
    return cv2.blendLinear(colour.to_palette(photo, painting, shot), photo, taken, 1 - taken)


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
    if (amount := _colour_amount(options)) in (None, 1):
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


def _colour_amount(options: Options) -> float | None:
    return 0 if options.keep_colors else options.color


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
