"""The generator's last step, from decoded features to pixels."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.models.resample import double, doubled_blocks, halve


class PaperHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, width, 3, 3) / (5 * width**0.5))
        self.bias = nn.Parameter(torch.zeros(3))

    def forward(self, decoded: list[Tensor], image: Tensor) -> Tensor:
        y = decoded[-1]
        return F.conv2d(y, self.weight.to(y.dtype), self.bias.to(y.dtype), padding=1).tanh()


class CompactHead(nn.Module):
    """Adds paint to a blur of the photo from broad to fine, then pixel-sized detail.

    No sharp pixel of the photo passes through, so every edge is a painted one. Texture losses
    pull hardest on the finest patterns, so the coarse features write to the picture directly, or
    broad strokes would not be learned. The detail starts at zero and moves slowly.
    """

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.broad, self.middle, self.fine = (nn.Parameter(torch.randn(3, w, 3, 3) * 0.05) for w in widths)
        self.detail = nn.Parameter(torch.zeros(12, widths[2], 3, 3))

    def forward(self, decoded: list[Tensor], image: Tensor) -> Tensor:
        paint = halve(halve(halve(image))) + _marks(decoded[0], self.broad)
        paint = double(paint) + _marks(decoded[1], self.middle)
        marks = _marks(decoded[2], torch.cat([self.fine, self.detail * 0.3]))
        return F.pixel_shuffle(doubled_blocks(double(paint) + marks[:, :3]) + marks[:, 3:], 2)


def _marks(features: Tensor, weight: Tensor) -> Tensor:
    # Scaled here, not at the start, so that one optimiser step moves each output about equally.
    return F.conv2d(features, (weight * (0.25 / weight.shape[1] ** 0.5)).to(features.dtype), padding=1)
