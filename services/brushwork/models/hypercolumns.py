"""One vector for each 4 x 4 cell of a picture: its colour, and the texture encoder's three layers there."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from brushwork.compute import hardware
from brushwork.models.packed import Convolution
from brushwork.models.texture import TextureEncoder

CELL = 4  # pixels
_TAPS = (13, 32, 64)  # the leading components that are kept of each layer
_FEATURE_WEIGHT, COLOUR_WEIGHT = 0.25, 2.5  # with these, the leading channels vary by about 1
WIDTH = 3 + sum(_TAPS)
_MARGIN = 10  # pixels that the unpadded encoder loses on each side
_SPARE = (9, 3, 0)  # places that are then left over on each side of each layer


class Hypercolumns:
    """Those of N x 3 x H x W images, whose sides are multiples of 4 and at least 12."""

    @torch.no_grad()
    def __init__(self, images: Tensor, encoder: TextureEncoder) -> None:
        self._taps = [tap[:count] * _FEATURE_WEIGHT for tap, count in zip(encoder.taps, _TAPS, strict=True)]
        self._stages: list[list[tuple[Convolution, Tensor]]] = []  # each convolution with its rectified output
        maps = F.pad(images, [_MARGIN] * 4, "reflect").contiguous(memory_format=torch.channels_last)
        parts = [F.avg_pool2d(images, CELL).permute(0, 2, 3, 1) * COLOUR_WEIGHT]
        with hardware.autocast(images.device):
            for layer, stage in enumerate(encoder.stages):
                self._stages.append([])
                for convolution in (each for each in stage.children() if isinstance(each, Convolution)):
                    maps = convolution(maps, relu=True)
                    self._stages[-1].append((convolution, maps))
                pooled = F.avg_pool2d(_inside(maps, layer), CELL >> layer) if _SPARE[layer] else maps
                parts.append(F.linear(pooled.permute(0, 2, 3, 1), self._taps[layer]).float())
        self.values = torch.cat(parts, 3).permute(0, 3, 1, 2)  # N x WIDTH x H/4 x W/4, in fp32

    @torch.no_grad()
    def pull(self, direction: Tensor) -> Tensor:
        """The gradient of sum(values x direction) in the images, but for their reflected margin. Call it once.

        It is written out because working in place is much quicker than autograd.
        """
        colour, *parts = direction.permute(0, 2, 3, 1).split([3, *_TAPS], 3)
        gradient = torch.zeros_like(self._stages[-1][-1][1])
        with hardware.autocast(direction.device):
            for layer in reversed(range(len(_TAPS))):
                side = CELL >> layer
                bands = _inside(gradient, layer).permute(0, 2, 3, 1).unflatten(1, (-1, side))
                taps = (self._taps[layer] / side**2).repeat(1, side)  # a cell's whole row, since long runs add quicker
                bands.add_((parts[layer] @ taps).view(*bands.shape[:2], 1, *bands.shape[3:]))
                for convolution, maps in reversed(self._stages.pop()):
                    torch.ops.aten.threshold_backward(gradient, maps, 0, grad_input=gradient)
                    gradient = convolution.pull(gradient)
        inside = gradient[:, :, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        return F.interpolate(colour.permute(0, 3, 1, 2) * (COLOUR_WEIGHT / CELL**2), scale_factor=CELL).add_(inside)


def _inside(maps: Tensor, layer: int) -> Tensor:
    spare = _SPARE[layer]
    return maps[:, :, spare : maps.shape[2] - spare, spare : maps.shape[3] - spare]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, images: Tensor, encoder: TextureEncoder) -> Tensor:
        context.columns = Hypercolumns(images, encoder)
        return context.columns.values.detach()

    @staticmethod
    def backward(context: Any, direction: Tensor) -> tuple[Tensor, None]:
        return context.columns.pull(direction), None


def hypercolumns(images: Tensor, encoder: TextureEncoder) -> Tensor:
    """`Hypercolumns.values`, with `pull` as their gradient."""
    return _Differentiable.apply(images, encoder)


def rows(columns: Tensor) -> Tensor:
    """N x C x H x W to NHW x C."""
    return columns.permute(0, 2, 3, 1).flatten(0, 2)
