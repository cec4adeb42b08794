"""From a request's style sources to what the generator and refine need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from brushwork.errors import Incompatible, InvalidInput
from brushwork.imaging.decode import decode
from brushwork.messages import StyleSource
from brushwork.models.measure import SIDE, standard_size
from brushwork.models.model import Model
from brushwork.names import Names, words
from brushwork.signature import Floats, Signature, blend

_NEAREST_ARTISTS = 2


@dataclass(frozen=True)
class Brush:
    code: Floats
    signature: Signature | None  # None when an artist of the blend has none
    pictures: tuple[tuple[Image.Image, float], ...]  # with their shares, if asked for and every source has one
    notes: tuple[str, ...]


@torch.inference_mode()
def mix(model: Model, sources: Sequence[StyleSource], with_pictures: bool) -> Brush:
    total = sum(source.weight for source in sources)
    shares = [source.weight / total for source in sources]
    parts = [_brush(model, source, with_pictures) for source in sources]
    signatures = [part.signature for part in parts if part.signature]
    pictures = tuple((image, share) for part, share in zip(parts, shares, strict=True) for image, _ in part.pictures)
    return Brush(
        np.array(shares, np.float32) @ np.stack([part.code for part in parts]),
        blend(signatures, shares) if len(signatures) == len(parts) else None,
        pictures if len(pictures) == len(parts) else (),
        tuple(note for part in parts for note in part.notes),
    )


def _brush(model: Model, source: StyleSource, with_picture: bool) -> Brush:
    if source.artist:
        index = model.names.index(Names(model.names, what="artist").find(source.artist))
        return Brush(model.artist_code(index).cpu().numpy(), model.artists[index].signature, (), ())
    picture = (
        decode(source.image or source.picture, "style image", at_least=SIDE) if source.image or source.picture else None
    )
    if source.painting:
        signature = Signature.from_bytes(source.painting.signature)
        if signature.encoder != model.measurer.fingerprint:
            raise Incompatible(
                f"the gallery was measured by texture encoder {signature.encoder}, and the model has "
                f"{model.measurer.fingerprint}. Build it again with `brushwork index build --model`"
            )
    else:
        assert picture is not None
        signature = model.measurer.signature(picture)
    pictures = ((standard_size(picture.rgb), 1.0),) if picture and with_picture else ()
    notes = picture.notes if picture else ()
    if model.coder is not None:
        return Brush(model.signature_code(signature).cpu().numpy(), signature, pictures, notes)
    code = _labels(model, signature, source.painting.artist if source.painting else "")
    used = ", ".join(f"{model.names[i]} ({code[i]:.0%})" for i in np.argsort(-code) if code[i])
    return Brush(code, signature, pictures, (*notes, f"this model knows only artists; it painted after {used}"))


def _labels(model: Model, signature: Signature, artist: str) -> Floats:
    """For a label-only model: the painting's own artist, or else the nearest that it knows."""
    code = np.zeros(len(model.artists), np.float32)
    if words(artist) in (names := [words(name) for name in model.names]):
        code[names.index(words(artist))] = 1
        return code
    wanted = signature.descriptor()
    known = [(i, each.signature) for i, each in enumerate(model.artists) if each.signature]
    if not known:
        raise InvalidInput(f"this model paints only after its artists: {', '.join(model.names)}")
    for distance, i in sorted((np.linalg.norm(s.descriptor() - wanted), i) for i, s in known)[:_NEAREST_ARTISTS]:
        code[i] = (distance + 1e-2) ** -4
    return code / code.sum()
