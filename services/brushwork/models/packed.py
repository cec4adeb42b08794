"""Convolutions whose weights no longer change, laid out once for the CPU.

Otherwise every call converts and reorders them, and its rectifier is a second pass: a third of a small layer's time.
"""

from functools import cache
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_ONEDNN = torch.ops.mkldnn


@cache
def can_pack(device: torch.device) -> bool:
    x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and x86 and torch.backends.mkldnn.is_available()


class PackedKernel:
    """`F.conv2d` or `F.conv_transpose2d` with these weights, in their type and without gradients."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, stride: int, padding: int, *, transposed: bool = False
    ) -> None:
        self._dtype, self._bias = weight.dtype, bias if bias is None else bias.to(weight.dtype)
        self._shape = [padding] * 2, *[[0, 0]] * transposed, [stride] * 2, [1, 1], 1
        pack = _ONEDNN._reorder_convolution_transpose_weight if transposed else _ONEDNN._reorder_convolution_weight
        self._run = (_ONEDNN._convolution_transpose_pointwise if transposed else _ONEDNN._convolution_pointwise).default
        # The layout depends a little on the size of the maps, and this is a usual one.
        self._weight = pack(weight, *self._shape, [1, weight.shape[not transposed], 64, 64])

    def __call__(self, maps: Tensor, *, relu: bool = False) -> Tensor:
        return self._run(
            maps.to(self._dtype), self._weight, self._bias, *self._shape, "relu" if relu else "none", [], ""
        )


class Convolution(nn.Conv2d):
    """A square one, which packs its weights once they are frozen."""

    def forward(self, maps: Tensor, *, relu: bool = False) -> Tensor:
        if packed := self._packed(maps, transposed=False):
            return packed(maps, relu=relu)
        return super().forward(maps).relu_() if relu else super().forward(maps)

    def pull(self, gradient: Tensor) -> Tensor:
        """From a gradient in its output to the one in its input."""
        if packed := self._packed(gradient, transposed=True):
            return packed(gradient)
        return F.conv_transpose2d(gradient, self.weight, stride=self.stride, padding=int(self.padding[0]))

    def _packed(self, maps: Tensor, *, transposed: bool) -> PackedKernel | None:
        weight = self.weight
        if weight.requires_grad or maps.requires_grad or not can_pack(maps.device):
            return None
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else weight.dtype
        forms, state = _forms.setdefault(self, {}), (weight.data_ptr(), weight._version)
        if (form := forms.get((dtype, transposed))) is None or form[0] != state:
            bias, padding = None if transposed else self.bias, int(self.padding[0])
            packed = PackedKernel(weight.to(dtype), bias, self.stride[0], padding, transposed=transposed)
            form = forms[dtype, transposed] = state, packed
        return form[1]


# Outside the modules, since packed weights cannot be copied or saved.
_forms: WeakKeyDictionary[Convolution, dict[tuple[torch.dtype, bool], tuple[object, PackedKernel]]] = (
    WeakKeyDictionary()
)
