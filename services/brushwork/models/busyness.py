"""How busy a whole photo is at each scale.

The compact generator sees only a pixel's neighbourhood. These few numbers join its style code, so
that it can quieten a cluttered photo and enliven a smooth one, and its tiles still agree.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

_SCALES = 5
SIZE = 3 * _SCALES + 4
_WINDOW, _WINDOWS = 48, 7  # a large photo is judged from 7 x 7 windows of 48 pixels


def windows(pixels: NDArray[np.uint8]) -> Tensor:
    """N x 3 x side x side in [-1, 1], spread over H x W x 3 bytes."""
    side = min(_WINDOW, *pixels.shape[:2])
    tops, lefts = (np.linspace(0, length - side, _WINDOWS).astype(int) for length in pixels.shape[:2])
    parts = np.stack([pixels[top : top + side, left : left + side] for top in tops for left in lefts])
    return torch.from_numpy(parts).permute(0, 3, 1, 2) / 127.5 - 1


def describe(canvases: Tensor) -> Tensor:
    """SIZE numbers of about unit spread, for N x 3 x H x W parts of one picture, 32 pixels a side or more."""
    red, green, blue = canvases.unbind(1)
    planes = torch.stack([(red + green + blue) / 3, red - blue], 1).contiguous()
    colour = [*(canvases.mean((0, 2, 3)) * 3), (planes[:, 0].std() + 0.02).log() * 2 + 2]
    energies = []
    for _ in range(_SCALES):
        steps = (planes[:, :, 1:, :-1] - planes[:, :, :-1, :-1]).abs() + planes[:, :, :-1].diff(dim=3).abs()
        energies += [*steps.mean((0, 2, 3)), steps[:, 0].square().mean().sqrt() / 2]
        planes = F.avg_pool2d(planes, 2)
    return torch.cat([torch.stack(colour), (torch.stack(energies) + 0.005).log() * 1.5 + 3.5])
