"""The generator for a CPU that paints in the same few styles again and again."""

import copy
import threading

import torch
from cachetools import LRUCache
from torch import Tensor, nn

from brushwork.models.generator import Generator
from brushwork.models.layers import Layer
from brushwork.models.packed import PackedKernel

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
        self._layer, self._lock = layer, threading.Lock()
        self._kernels: LRUCache[tuple[bytes, torch.dtype], PackedKernel] = LRUCache(_STYLES)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        layer, key = self._layer, (code.numpy().tobytes(), x.dtype)
        with self._lock:
            if key not in self._kernels:
                scale, shift = layer.gains(code)
                kernel = layer.kernel(layer.weight * scale.view(-1, 1, 1, 1), x.dtype)
                stride = max(layer.up, layer.down)
                self._kernels[key] = PackedKernel(kernel, shift[0], stride, layer.margin, transposed=layer.up > 1)
            packed = self._kernels[key]
        return packed(x, relu=layer.slope == 0)
