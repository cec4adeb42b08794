"""From a request's medium, paintings, artists and style images to what painting needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from brushwork.api.errors import Incompatible
from brushwork.api.messages import Options, StyleSource
from brushwork.catalogue.famous import chosen_paintings, famous_artist
from brushwork.catalogue.names import Names
from brushwork.imaging.decode import decode
from brushwork.imaging.signature import Floats, Signature, blend
from brushwork.models.measure import SIDE, standard_size
from brushwork.models.model import Model
from brushwork.painting import handlings
from brushwork.painting.handlings import Handling
from brushwork.painting.library import Technique, library_for
from brushwork.painting.motifs import codebook as codebooks
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.motifs.scales import QUICK_SCALES, SIDES


@dataclass(frozen=True)
class Source:
    """What is known of a painting, an artist or a blend of them."""

    code: Floats  # what conditions the generator
    signature: Signature | None  # None for a label-only model's artist whose paintings were not at hand
    codebook: Codebook | None = None  # None for a painting whose picture is not at hand
    pictures: tuple[tuple[Image.Image, float], ...] = ()  # with their shares, if asked for and every part has one
    artist: str = ""
    notes: tuple[str, ...] = ()
    typical: bool = False  # whether it stands for its artist's whole work


@dataclass(frozen=True)
class ResolvedStyle:
    source: Source | None  # None for a medium alone
    handling: Handling | None  # None for a label-only model, which paints without marks

    def notes(self, options: Options) -> tuple[str, ...]:
        if not self.source and (options.refine or options.color):
            return ("refine and color move towards a painting, and a medium alone has none",)
        return self.source.notes if self.source else ()


@torch.inference_mode()
def resolve(
    model: Model,
    sources: Sequence[StyleSource],
    medium: str | None = None,
    *,
    refine: bool = False,
    with_pictures: bool = False,
) -> ResolvedStyle:
    """A blend mixes codes, palettes and motifs, and takes the handling of its heaviest part."""
    handling = handlings.in_medium(medium) if medium else None
    if not sources:
        return ResolvedStyle(None, handling)
    shares = [source.weight / sum(each.weight for each in sources) for source in sources]
    parts = [_resolve_one(model, source, refine, with_pictures) for source in sources]
    handling = handling or _handling(model, parts[int(np.argmax(shares))])
    if handling and (medium or len(parts) > 1 or not parts[0].typical):
        handling = handling.yielding()
    return ResolvedStyle(_blend(parts, shares), handling)


def _handling(model: Model, source: Source) -> Handling | None:
    if (target := model.target(source.signature)) is None:
        return None
    library = library_for(target.encoder)
    measured = handlings.measured(target, library.technique(target) if library else Technique())
    artist = famous_artist(source.artist)
    return handlings.ARTISTS[artist] if artist and measured.texture else measured  # a painter's drawing stays a drawing


def _blend(parts: Sequence[Source], shares: Sequence[float]) -> Source:
    weighed = list(zip(parts, shares, strict=True))
    signatures = [part.signature for part in parts if part.signature]
    books = [(part.codebook, share) for part, share in weighed if part.codebook]
    pictures = tuple((image, share) for part, share in weighed for image, _ in part.pictures)
    # Motifs bring their painting's colours with them, so those of a lesser part would take the picture over.
    enough = sum(share for _, share in books) >= 0.5
    return Source(
        np.array(shares, np.float32) @ np.stack([part.code for part in parts]),
        blend(signatures, shares) if len(signatures) == len(parts) else None,
        codebooks.blend([book for book, _ in books], [share for _, share in books]) if enough else None,
        pictures if len(pictures) == len(parts) else (),
        notes=tuple(note for part in parts for note in part.notes),
    )


def _resolve_one(model: Model, source: StyleSource, refine: bool, with_picture: bool) -> Source:
    if source.artist:
        return _learned_artist(model, source.artist)
    file, painting = source.image or source.picture, source.painting
    picture = decode(file, "style image", at_least=SIDE).trimmed()[0] if file else None
    if painting:
        signature = Signature.from_bytes(painting.signature)
        if signature.encoder != model.measurer.fingerprint:
            raise Incompatible(
                f"the gallery was measured by texture encoder {signature.encoder}, and the model has "
                f"{model.measurer.fingerprint}. Build it again with `brushwork index build --model`"
            )
    else:
        assert picture is not None
        signature = model.measurer.signature(picture, quick=not refine)
    codebook, artist = None, painting.artist if painting else ""
    if model.target(signature) and (library := library_for(signature.encoder)):
        if picture:
            codebook = Codebook.of(picture.rgb, model.measurer.encoder, len(SIDES) if refine else QUICK_SCALES)
        elif painting:
            codebook = library.codebook(painting.id)
    code, notes = model.painting_code(signature, artist)
    pictures = ((standard_size(picture.rgb), 1.0),) if picture and with_picture else ()
    notes = (*(picture.notes if picture else ()), *notes)
    typical = painting is not None and painting.id in chosen_paintings().values()
    return Source(code.cpu().numpy(), signature, codebook, pictures, artist, notes, typical)


def _learned_artist(model: Model, name: str) -> Source:
    index = model.names.index(Names(model.names, what="artist").find(name))
    signature, codebook = model.artists[index].signature, None
    target = model.target(signature)
    if target and (library := library_for(target.encoder)) and (chosen := library.stand_in(target)):
        codebook, signature = library.codebook(chosen[0]), chosen[1]
    return Source(model.artist_code(index).cpu().numpy(), signature, codebook, artist=model.names[index], typical=True)
