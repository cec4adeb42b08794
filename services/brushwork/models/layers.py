"""The generator's building blocks: a convolution with its norm and activation, and a residual pair."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Norm = Literal["instance", "weight", "none"]


@dataclass(frozen=True)
class Kind:
    """What surrounds a convolution.

    `instance` normalises each picture's features, as the paper does. `weight` normalises the kernel
    instead: the style then folds into the kernel, and a pixel depends only on its neighbourhood.
    """

    norm: Norm
    affine: bool = True  # a learned scale and shift...
    code_size: int = 0  # ...or, with this, one computed from the style code
    slope: float | None = None  # of the activation's negative side; None for no activation
    padding: Literal["zeros", "reflect", "replicate"] = "zeros"


def enlargement(factor: int) -> Tensor:
    """M such that nearest enlargement, then a 3x3 kernel W, equals a transposed convolution by M W M^T."""
    offsets = torch.arange(factor + 2)[:, None] + torch.arange(3) - 2
    return ((offsets >= 0) & (offsets < factor)).float()


class Layer(nn.Module):
    fold: Tensor | None

    def __init__(self, inputs: int, outputs: int, kind: Kind, *, size: int = 3, down: int = 1, up: int = 1) -> None:
        """With `up`, a 3x3 kernel follows nearest enlargement, and one of `up` + 2 is a free transposed one."""
        super().__init__()
        self.norm: str = kind.norm
        self.padding: str = kind.padding
        self.slope = -1.0 if kind.slope is None else kind.slope
        self.down, self.up, self.margin = down, up, 1 if size > 1 else 0
        self.weight = nn.Parameter(nn.init.kaiming_normal_(torch.empty(outputs, inputs, size, size), a=1.0))
        self.register_buffer("fold", enlargement(up) if up > 1 and size == 3 else None, persistent=False)
        self.style = nn.Linear(kind.code_size, 2 * outputs, bias=kind.norm == "weight") if kind.code_size else None
        plain = kind.affine and not kind.code_size
        self.scale = nn.Parameter(torch.ones(outputs)) if plain else None
        self.shift = nn.Parameter(torch.zeros(outputs)) if plain else None
        if self.style is not None:
            with torch.no_grad():
                self.style.weight *= 0.2
                if kind.norm == "weight":
                    self.style.bias.zero_()
                else:
                    self.style.weight[:outputs] += 1  # the code is one-hot, so these are the paper's tables

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        scale, shift = self.gains(code)
        weight = self.weight
        if self.norm == "instance":
            x = _instance_norm(self._convolve(x, weight, None), scale, shift)
        elif scale.shape[0] == 1:
            x = self._convolve(x, weight * scale.view(-1, 1, 1, 1), shift[0].to(x.dtype))
        else:
            x = _scale(self._convolve(x, weight, None), scale, shift)
        if self.slope < 0:
            return x
        return x.relu_() if self.slope == 0 else F.leaky_relu(x, self.slope, inplace=True)

    def gains(self, code: Tensor) -> tuple[Tensor, Tensor]:
        """Scale and shift, each N x C or 1 x C, in fp32. The scale includes a kernel's norm."""
        scale, shift = self._affine(code)
        if self.norm == "weight":
            gain = 1.0 if self.slope < 0 else 1.3
            scale = scale * gain / torch.linalg.vector_norm(self.weight, dim=[1, 2, 3])
        return scale, shift

    def kernel(self, weight: Tensor, dtype: torch.dtype) -> Tensor:
        """`weight` as its convolution takes it, which for an enlarging layer is a transposed one."""
        if self.up == 1:
            return weight.to(dtype)
        fold = self.fold
        if fold is not None:
            weight = fold @ weight @ fold.T
        return weight.transpose(0, 1).to(dtype).contiguous(memory_format=torch.channels_last)

    def _affine(self, code: Tensor) -> tuple[Tensor, Tensor]:
        if self.style is not None:
            scale, shift = self.style(code).float().chunk(2, 1)
            if self.norm == "weight":  # bounded, since nothing downstream undoes a runaway scale
                return (scale / 2).tanh().exp(), shift / 2
            return scale, shift
        own_scale, own_shift = self.scale, self.shift
        if own_scale is not None and own_shift is not None:
            return own_scale[None], own_shift[None]
        ones = self.weight.new_ones([1, self.weight.shape[0]])
        return ones, torch.zeros_like(ones)

    def _mirrors(self) -> bool:
        """Zero padding tells a local network where a small crop ends, and it learns to draw frames there.

        When painting, a margin around the whole canvas does the same job without a copy in each layer.
        """
        return self.training and self.norm == "weight" and self.weight.shape[1] > 32

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        kernel = self.kernel(weight, x.dtype)
        if self.up > 1:
            if self._mirrors():
                return F.conv_transpose2d(
                    F.pad(x, [1] * 4, "replicate"), kernel, bias, stride=self.up, padding=1 + self.up
                )
            return F.conv_transpose2d(x, kernel, bias, stride=self.up, padding=1)
        if self._mirrors():
            return F.conv2d(F.pad(x, [self.margin] * 4, "replicate"), kernel, bias, stride=self.down)
        if self.padding == "zeros":
            return F.conv2d(x, kernel, bias, stride=self.down, padding=self.margin)
        return F.conv2d(F.pad(x, [self.margin] * 4, self.padding), kernel, bias, stride=self.down)


def _scale(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift[:, :, None, None].to(x.dtype), x, scale[:, :, None, None].to(x.dtype))


def _instance_norm(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """One group per channel is instance norm that keeps channels last. Its sums run in fp32."""
    if scale.shape[0] > 1:
        return _scale(F.group_norm(x, x.shape[1]), scale, shift)
    dtype = torch.float32 if x.is_cpu else x.dtype  # only the CPU kernel takes mixed types
    return F.group_norm(x, x.shape[1], scale[0].to(dtype), shift[0].to(dtype))


class Residual(nn.Module):
    def __init__(self, width: int, first: Kind, second: Kind) -> None:
        super().__init__()
        self.first = Layer(width, width, first)
        self.second = Layer(width, width, second)
        self.share = 0.5 if first.norm == "weight" else 1.0  # keeps unnormalised features from growing

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        return torch.add(x, self.second(self.first(x, code), code), alpha=self.share)
