"""Pictures as tensors: N x 3 x H x W in [-1, 1]."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor


def to_tensor(image: Image.Image | NDArray[np.uint8]) -> Tensor:
    """1 x 3 x H x W in [-1, 1], channels last."""
    return torch.from_numpy(np.asarray(image) / np.float32(127.5) - 1)[None].permute(0, 3, 1, 2)


def to_image(tensor: Tensor) -> Image.Image:
    """The first picture of a batch."""
    pixels = (tensor[0].detach().float() * 127.5 + 128).clamp(0, 255).to("cpu", torch.uint8)
    return Image.fromarray(pixels.permute(1, 2, 0).numpy())


def recolour(images: Tensor, colour_maps: Tensor) -> Tensor:
    """Apply an N x 3 x 4 affine colour map to N x 3 x H x W images."""
    rows = images.permute(0, 2, 3, 1)
    together = 4 if rows.shape[2] % 4 == 0 else 1  # pixels to a row: a product three wide is slow
    matrices = torch.kron(torch.eye(together, device=images.device)[None], colour_maps[:, :, :3].mT.contiguous())
    offsets = colour_maps[:, None, :, 3].repeat(1, 1, together)
    moved = torch.baddbmm(offsets, rows.reshape(rows.shape[0], -1, 3 * together), matrices)
    return moved.view(rows.shape).permute(0, 3, 1, 2)
