"""What a compact generator is given when it serves: a photo in a painting's palette, and after refine its motifs."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from brushwork.imaging.signature import Signature
from brushwork.models.measure import Measurer
from brushwork.models.motif_decoder import load_motif_decoder
from brushwork.painting.colour import to_palette
from brushwork.painting.generate import REDUCTION
from brushwork.painting.library import library_for
from brushwork.painting.marks.analysis import working_shape
from brushwork.painting.motifs import one_pass
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.motifs.scales import QUICK_SCALES
from brushwork.trainer.corpus import TrainingPainting, load

_RELIT = 0.25  # the share of photos that are made darker or paler
_WITH_MOTIFS = 0.8, 0.2  # the shares for a featured painting, and for any other: most of a gallery has no codebook
_HOLDS = np.array([0, 0, 0.2, 0.5, 0.9], np.float32)  # from the surroundings to a face


class Underpainter:
    def __init__(self, measurer: Measurer) -> None:
        self._encoder = measurer.encoder
        self._decoder = load_motif_decoder() if library_for(measurer.fingerprint) else None
        self._codebook = lru_cache(maxsize=128)(self._codebook_of)

    def paint(
        self, photo: Image.Image, signature: Signature, painting: TrainingPainting, random: np.random.Generator
    ) -> Image.Image:
        """At the size at which the generator works."""
        height, width = (round(side / REDUCTION) for side in working_shape(photo.height, photo.width))
        zoom = random.uniform(0.6, 1)
        left, top = (random.uniform(0, 1 - zoom) * side for side in photo.size)
        box = left, top, left + zoom * photo.width, top + zoom * photo.height
        small = photo.resize((width, height), Image.Resampling.BICUBIC, box)
        picture = to_palette(np.asarray(_relit(small, random) if random.random() < _RELIT else small), signature)
        if random.random() < _WITH_MOTIFS[not painting.featured] and self._decoder:
            hold = random.choice(_HOLDS, (2, 2))
            picture = one_pass.apply(picture, hold, self._codebook(painting.path), self._encoder, self._decoder)
        return Image.fromarray(picture)

    def _codebook_of(self, path: Path) -> Codebook:
        return Codebook.of(load(path), self._encoder, QUICK_SCALES)


def _relit(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """Darker or paler, and greyer: photo collections hold few night scenes, white grounds and monochromes."""
    curve = (255 * np.linspace(0, 1, 256) ** 2 ** random.uniform(-1, 1.3)).round().astype(int).tolist()
    return ImageEnhance.Color(photo.point(curve * 3)).enhance(random.random())
