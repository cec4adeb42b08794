"""The texture encoder: a small network that imitates the early layers of VGG-19.

Each level has a linear tap onto the leading principal components of the matching VGG layer, so
distances between tapped Gram matrices approximate VGG's at about a sixth of the arithmetic.
Nothing is padded: a border would count as an edge in the statistics of a small crop.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.imaging.signature import GRAM_SIDES
from brushwork.models.packed import Convolution
from brushwork.models.resample import halve

WIDTHS = (32, 64, 128)
TAPS = GRAM_SIDES[:3]
# The levels of a style: the three layers, then the deepest again at half and at quarter size.
LEVEL_LAYERS = (0, 1, 2, 2, 2)
CONTENT_LEVEL = 3
MIN_SIDE = 96  # the smallest picture that leaves features at the last level


class _SelfProduct(torch.autograd.Function):
    """X^T X. Its gradient is one product, where autograd would spend two and a sum."""

    @staticmethod
    def forward(context: Any, rows: Tensor) -> Tensor:
        context.save_for_backward(rows)
        return torch.stack([each.T @ each for each in rows])  # a batched product would first copy the transpose

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        (rows,) = context.saved_tensors
        return rows @ (gradient + gradient.mT).to(rows.dtype)


def gram(features: Tensor) -> Tensor:
    """N x C x H x W to N x C x C in fp32: the mean over positions of f f^T."""
    rows = features.permute(0, 2, 3, 1).flatten(1, 2)
    return _SelfProduct.apply(rows).float() / rows.shape[1]


def pooled_gram(features: Tensor) -> Tensor:
    """C x C, with the N maps taken as one."""
    return gram(features.permute(0, 2, 3, 1).flatten(0, 1)[None].permute(0, 3, 1, 2))[0]


def levels(network: nn.Module, image: Tensor, count: int = 4) -> list[Tensor]:
    """The feature maps on which styles are compared, from this encoder or from VGG."""
    features = network(image)
    while len(features) < count:
        image = halve(image)
        features.append(network(image)[-1])
    return features


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        Convolution(inputs, inputs, 4, stride=2),
        nn.ReLU(inplace=True),
        Convolution(inputs, outputs, 3),
        nn.ReLU(inplace=True),
    )


class TextureEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first = nn.Sequential(Convolution(3, WIDTHS[0], 3), nn.ReLU(inplace=True))
        self.stages = nn.ModuleList([first, _stage(*WIDTHS[:2]), _stage(*WIDTHS[1:])])
        self.taps = nn.ParameterList(torch.randn(tap, width) / width for tap, width in zip(TAPS, WIDTHS, strict=True))

    def forward(self, image: Tensor) -> list[Tensor]:
        """Untapped features at 1, 1/2 and 1/4 scale of N x 3 x H x W images in [-1, 1]."""
        features = []
        for stage in self.stages:
            for convolution in (each for each in stage.children() if isinstance(each, Convolution)):
                image = convolution(image, relu=True)
            features.append(image)
        return features

    def tap(self, features: Tensor, layer: int) -> Tensor:
        return F.conv2d(features, self.taps[layer][:, :, None, None])

    def tap_gram(self, untapped: Tensor, level: int) -> Tensor:
        """Tapping the Gram matrix equals tapping every position first, and is far cheaper."""
        tap = self.taps[LEVEL_LAYERS[level]][: GRAM_SIDES[level]]
        with torch.autocast(untapped.device.type, enabled=False):
            return tap @ untapped @ tap.T

    def describe(self, image: Tensor, *, halved: bool = False) -> tuple[list[Tensor], Tensor]:
        """A picture's style, as a tapped Gram matrix for each level, and its content features.

        A picture that is `halved` already gives only the levels from CONTENT_LEVEL on.
        """
        first = CONTENT_LEVEL if halved else 0
        features = levels(self, image, 4)[2:] if halved else levels(self, image, len(LEVEL_LAYERS))
        grams = [self.tap_gram(gram(maps), level) for level, maps in enumerate(features, first)]
        return grams, self.tap(features[CONTENT_LEVEL - first], -1)

    def content(self, image: Tensor) -> Tensor:
        return self.tap(self(halve(image))[-1], -1)
