"""Distances between feature maps, shared by training, refine and evaluation. One value per picture."""

from torch import Tensor
from torch.nn import functional as F


def gram_distance(result: Tensor, painting: Tensor) -> Tensor:
    """|G(result) - G(painting)| / |G(painting)|, in the Frobenius norm."""
    return (result - painting).norm(dim=(-2, -1)) / painting.norm(dim=(-2, -1)).clamp(min=1e-3)


def content_similarity(result: Tensor, photo: Tensor) -> Tensor:
    """The cosine between two feature maps, each channel's mean removed."""
    first, second = (maps.float().permute(0, 2, 3, 1).flatten(1, 2) for maps in (result, photo))
    first, second = ((rows - rows.mean(1, keepdim=True)).flatten(1) for rows in (first, second))
    return F.cosine_similarity(first, second, eps=1e-2)


def roughness(image: Tensor) -> Tensor:
    """Total variation: the mean squared difference between neighbours, down plus across."""
    return image.diff(dim=2).square().mean((1, 2, 3)) + image.diff(dim=3).square().mean((1, 2, 3))


def overshoot(image: Tensor) -> Tensor:
    """How far values lie outside [-1, 1], on average."""
    return (image.abs() - 1).relu().mean((1, 2, 3))


def content_loss(result: Tensor, photo: Tensor) -> Tensor:
    """Of Gatys et al., as Santanam et al. give it: 1/2 sum (F - P)^2, over the whole batch."""
    return (result.float() - photo.float()).square().sum() / 2


def style_loss(result: Tensor, painting: Tensor) -> Tensor:
    """Their E_l = sum (G - A)^2 / (4 N^2 M^2), for N channels. Our Gram matrices are already over M positions."""
    return (result - painting).square().sum() / (4 * result.shape[-1] ** 2)
