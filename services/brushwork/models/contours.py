"""The compact encoder's view of faint structure, for strokes to follow.

A network without instance norm barely sees a ripple or the edge of a cloud, and learns to lay the
same texture over everything. Zero-mean filters with a high gain and a tanh give such structure the
strength of a hard edge. A little noise gives strokes something to follow where the photo is bare.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.models.resample import halve

NOISE_PERIOD = 512  # in cells of 2 x 2 pixels
_NOISE_DEVIATION = 0.03
_GAIN = 4.0


def _noise_field() -> Tensor:
    """Periodic and cloud-like. RandomState's stream is frozen, so it is the same everywhere."""
    white = np.random.RandomState(0).standard_normal((NOISE_PERIOD, NOISE_PERIOD))
    frequency = np.hypot(np.fft.fftfreq(NOISE_PERIOD)[:, None], np.fft.rfftfreq(NOISE_PERIOD))
    field = np.fft.irfft2(np.fft.rfft2(white) / (frequency + 0.04) ** 2)
    return torch.from_numpy(field * _NOISE_DEVIATION / field.std()).float()


class _Filters(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.gain = _GAIN
        mostly_grey = torch.randn(width, 1, size, size) + 0.4 * torch.randn(width, 3, size, size)
        self.weight = nn.Parameter(F.avg_pool2d(mostly_grey, 3, 1, 1) / 2)

    def forward(self, image: Tensor) -> Tensor:
        kernel = self.weight - self.weight.mean([2, 3], keepdim=True)
        kernel = kernel * (self.gain / torch.linalg.vector_norm(kernel, dim=[1, 2, 3], keepdim=True))
        padded = F.pad(image, [kernel.shape[2] // 2 - 1] * 4, "replicate")
        return F.conv2d(padded, kernel.to(image.dtype), stride=2).tanh_()


class Contours(nn.Module):
    noise: Tensor

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.half_size = _Filters(widths[0], 4)
        self.quarter_size = _Filters(widths[1], 6)
        self.eighth_size = _Filters(widths[2], 6)
        self.register_buffer("noise", _noise_field(), persistent=False)

    def forward(self, image: Tensor, origin: Tensor) -> list[Tensor]:
        """Feature maps at 1/2, 1/4 and 1/8 scale."""
        half = halve(image)
        period = self.noise.shape[0]
        rows = (origin[:, :1] + torch.arange(half.shape[2], device=half.device)) % period
        columns = (origin[:, 1:] + torch.arange(half.shape[3], device=half.device)) % period
        half = half + self.noise[rows[:, :, None], columns[:, None]][:, None].to(half.dtype)
        return [self.half_size(image), self.quarter_size(half), self.eighth_size(halve(half))]
