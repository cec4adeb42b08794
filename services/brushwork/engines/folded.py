"""The generator for a CPU that paints in the same few styles again and again."""

import copy
import threading

import torch
from cachetools import LRUCache, cached
from torch import Tensor, nn

from brushwork.models.generator import Generator
from brushwork.models.layers import Layer
from brushwork.models.packed import PackedKernel
from brushwork.runtime import call_context

_STYLES = 16  # of 2 MB each in bf16


def folded(generator: Generator) -> Generator:
    """It shares the weights of `generator`, which must not change, and paints one picture at a time."""
    shared = {id(each): each for each in (*generator.parameters(), *generator.buffers())}
    layers = [each for each in generator.modules() if isinstance(each, Layer) and each.norm == "weight"]
    return copy.deepcopy(generator, shared | {id(layer): _FoldedLayer(layer) for layer in layers})


class _FoldedLayer(nn.Module):
    """Keeps the kernels into which a layer has folded its latest styles."""

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self._layer = layer
        self._kernel = cached(LRUCache(_STYLES), _key, threading.Lock())(self._fold)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        return self._kernel(code, x.dtype)(x, relu=self._layer.slope == 0)

    def _fold(self, code: Tensor, dtype: torch.dtype) -> PackedKernel:
        layer = self._layer
        scale, shift = layer.gains(code)
        kernel = layer.kernel(layer.weight * scale.view(-1, 1, 1, 1), dtype)
        return PackedKernel(kernel, shift[0], max(layer.up, layer.down), layer.margin, transposed=layer.up > 1)


def _key(code: Tensor, dtype: torch.dtype) -> tuple[object, ...]:
    return call_context.tenant.get(), code.numpy().tobytes(), dtype
