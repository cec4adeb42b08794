"""What the marks are made from: the photo in the painting's palette, with its motifs and its texture."""

import asyncio

import cv2

from brushwork.api.messages import Options
from brushwork.compute import torch_thread
from brushwork.imaging.palette import Pixels
from brushwork.imaging.signature import Signature
from brushwork.painting import colour
from brushwork.painting.focus import Focus
from brushwork.painting.generate import add_texture, texture_of
from brushwork.painting.handlings import Handling
from brushwork.painting.marks.fields import Array
from brushwork.painting.motifs import one_pass
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.networks import Networks
from brushwork.painting.shot import Shot
from brushwork.painting.style import Source
from brushwork.runtime.metrics import Stopwatch

_OWN_COLOUR_OF_SKIN, _OWN_COLOUR_OF_SUBJECT = 0.85, 0.55  # the shares of it that they keep by default
_FORMS_KEPT, _FORMS_KEPT_BY_REFINE = 0.75, 0.45  # where the photo has structure; motifs would melt a street or a house


async def underpaint(
    photo: Pixels,
    focused: Focus,
    source: Source,
    handling: Handling,
    options: Options,
    networks: Networks,
    watch: Stopwatch,
    shot: Shot,
) -> Pixels:
    target, amount = networks.model.target(source.signature), colour_amount(options)
    by_motifs = options.refine and networks.refiner.takes_motifs(source)
    picture = toned = (
        await asyncio.to_thread(_toned, photo, focused, target, amount, handling.borrowed, shot) if target else photo
    )
    if by_motifs:
        with watch.stage("refine"):
            picture = await networks.refiner.towards_motifs(toned, focused.loose_hold, source, networks.decoder)
    codebook, textured = None if options.refine else source.codebook, bool(handling.texture or not target)
    picture = await _with_motifs_and_texture(
        picture, focused, codebook, source.code if textured else None, options.seed, networks, watch
    )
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
    under, over = (
        await torch_thread.abreast(motifs(codebook), texture(code)) if codebook else (picture, await texture(code))
    )
    return await asyncio.to_thread(add_texture, under, over, share, picture)


def _toned(photo: Pixels, focused: Focus, painting: Signature, amount: float | None, share: float, shot: Shot) -> Array:
    """The photo in the painting's palette. Skin keeps most of its own colour, and by default the subject some."""
    if amount == 0:
        return photo
    usual = (1 - _OWN_COLOUR_OF_SUBJECT * focused.subject) * (0.5 + 0.5 * focused.liveliness)
    taken = usual if amount is None else amount
    taken = share * taken * (1 - _OWN_COLOUR_OF_SKIN * focused.skin)
    return cv2.blendLinear(colour.to_palette(photo, painting, shot), photo, taken, 1 - taken)


def colour_amount(options: Options) -> float | None:
    return 0 if options.keep_colors else options.color
