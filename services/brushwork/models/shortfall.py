"""How a whole photo, in the painting's colours, still differs from the painting.

The compact generator sees only a pixel's neighbourhood. These numbers join its style code, so that
it can quieten a cluttered photo and enliven a smooth or grey one, and its tiles still agree.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from brushwork import hardware
from brushwork.imaging.palette import OPPONENTS
from brushwork.models.texture import TAPS, TextureEncoder, pooled_gram
from brushwork.signature import Signature

_SCALES = 5
_COMPONENTS = 10  # of each layer of the texture encoder: the leading ones hold most of a Gram matrix
SIZE = 3 * _SCALES + 4 + 6 + len(TAPS) * _COMPONENTS * (_COMPONENTS + 1) // 2
_WINDOW, _WINDOWS = 48, 7  # a large photo is judged from 7 x 7 windows of 48 pixels


def windows(pixels: NDArray[np.uint8]) -> Tensor:
    """N x 3 x side x side in [-1, 1], spread over H x W x 3 bytes."""
    side = min(_WINDOW, *pixels.shape[:2])
    tops, lefts = (np.linspace(0, length - side, _WINDOWS).astype(int) for length in pixels.shape[:2])
    parts = np.stack([pixels[top : top + side, left : left + side] for top in tops for left in lefts])
    return torch.from_numpy(parts).permute(0, 3, 1, 2) / 127.5 - 1


@torch.no_grad()
def describe(canvases: Tensor, painting: Signature, encoder: TextureEncoder) -> Tensor:
    """SIZE numbers of about unit spread, for N x 3 x H x W parts of one picture, 32 pixels a side or more."""
    device = canvases.device
    shown, axes = canvases.clamp(-1, 1), torch.from_numpy(OPPONENTS).to(device)
    colours = shown[:, :, ::3, ::3].transpose(0, 1).flatten(1)
    parts = [
        _busyness(canvases),
        4 * _gap(axes @ colours.cov() @ axes.T, axes @ torch.from_numpy(painting.covariance).to(device) @ axes.T),
    ]
    with hardware.autocast(device):
        grams = [pooled_gram(maps) for maps in encoder(shown)]
    for level, own in enumerate(grams):
        wanted = torch.from_numpy(painting.grams[level]).to(device)
        parts.append(3 * _gap(*(each[:_COMPONENTS, :_COMPONENTS] for each in (encoder.tap_gram(own, level), wanted))))
    return torch.cat(parts)


def _gap(own: Tensor, wanted: Tensor) -> Tensor:
    """The difference of two matrices of second moments, each entry as a share of what it could be."""
    scale = ((own + wanted).diagonal().clamp(min=0) + 2e-3 * wanted.trace() + 1e-4).rsqrt()
    rows, columns = torch.triu_indices(len(own), len(own), device=own.device)
    return ((own - wanted) * scale * scale[:, None])[rows, columns]


def _busyness(canvases: Tensor) -> Tensor:
    red, green, blue = canvases.unbind(1)
    planes = torch.stack([(red + green + blue) / 3, red - blue], 1).contiguous()
    colour = [*(canvases.mean((0, 2, 3)) * 3), (planes[:, 0].std() + 0.02).log() * 2 + 2]
    energies = []
    for _ in range(_SCALES):
        steps = (planes[:, :, 1:, :-1] - planes[:, :, :-1, :-1]).abs() + planes[:, :, :-1].diff(dim=3).abs()
        energies += [*steps.mean((0, 2, 3)), steps[:, 0].square().mean().sqrt() / 2]
        planes = F.avg_pool2d(planes, 2)
    return torch.cat([torch.stack(colour), (torch.stack(energies) + 0.005).log() * 1.5 + 3.5])
