"""From a picture to its style signature."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.torch import load_file
from torch import Tensor

from brushwork.api.errors import InvalidInput
from brushwork.compute import hardware
from brushwork.imaging import palette
from brushwork.imaging.signature import Signature
from brushwork.models.images import to_tensor
from brushwork.models.resample import halve
from brushwork.models.texture import TextureEncoder, pooled_gram
from brushwork.runtime.store import fingerprint

if TYPE_CHECKING:
    from brushwork.imaging.decode import Picture

SIDE = 512  # a painting is measured at this short side, which sets the size of its strokes
_MAX_ENLARGEMENT = 1.5  # beyond it a small scan would teach its blur
_MIN_SIDE = 128
_MAX_ASPECT = 2.5
_TRIM = 0.015  # of each edge, where scans show a frame
_BANDS, _BAND = 3, 64  # a quick signature samples the fine levels on so many bands of so many rows


def standard_size(image: Image.Image) -> Image.Image:
    short = min(image.size)
    side = max(min(SIDE, short * _MAX_ENLARGEMENT), _MIN_SIDE) * (1 - 2 * _TRIM)
    width, height = (round(side * min(length / short, _MAX_ASPECT)) for length in image.size)
    return ImageOps.fit(image, (width, height), Image.Resampling.LANCZOS, bleed=_TRIM)


class Measurer:
    def __init__(self, weights: Path) -> None:
        self.weights = weights.read_bytes()
        self.fingerprint = fingerprint(self.weights)
        self.device = hardware.best_device()
        self.encoder = TextureEncoder().requires_grad_(False)
        self.encoder.load_state_dict(load_file(weights))
        hardware.place(self.encoder)

    def signature(self, picture: "Picture", *, quick: bool = False) -> Signature:
        """`quick` saves half. Its style code is off by a seventh of the way to the nearest other painting's."""
        picture, _ = picture.trimmed()
        samples = palette.sample(picture.rgb, picture.alpha)
        colours = palette.Colours.of(samples)
        with torch.no_grad(), hardware.autocast(self.device):
            grams = self._grams(to_tensor(standard_size(picture.rgb)).to(self.device), quick)
        matrices = tuple(gram.cpu().numpy() for gram in grams)
        if not all(np.isfinite(matrix).all() for matrix in matrices):
            raise InvalidInput("the picture's texture cannot be measured")
        return Signature(self.fingerprint, colours.mean, colours.covariance, palette.tones(samples), matrices)

    def _grams(self, image: Tensor, quick: bool) -> list[Tensor]:
        encoder, part = self.encoder, image.shape[2] // _BANDS
        if not quick or part <= _BAND:
            return [gram[0] for gram in encoder.describe(image)[0]]
        bands = torch.cat([image.narrow(2, band * part + (part - _BAND) // 2, _BAND) for band in range(_BANDS)])
        fine = [encoder.tap_gram(pooled_gram(maps), level) for level, maps in enumerate(encoder(bands))]
        return fine + [gram[0] for gram in encoder.describe(halve(image), halved=True)[0]]
