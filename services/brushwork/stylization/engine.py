"""Where the generator runs: the interface, and the in-process engine."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from brushwork import hardware, torch_thread
from brushwork.errors import Internal
from brushwork.models.model import Model
from brushwork.models.painter import Painter
from brushwork.signature import Floats

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Tile:
    """The arguments of `Painter.forward`, in its order, for one picture."""

    pixels: Pixels  # H x W x 3
    code: Floats
    colours: Floats
    origin: NDArray[np.int64]


class Engine(Protocol):
    name: str

    async def paint(self, tile: Tile) -> Pixels: ...
    async def close(self) -> None: ...


def checked(painted: Pixels, stamp: Pixels) -> Pixels:
    if not stamp.any():
        raise Internal("the generator's output is not finite, even in full precision")
    return painted


class LocalEngine:
    """Paints one picture at a time, each on every core."""

    def __init__(self, model: Model) -> None:
        self._device = hardware.best_device()
        self._painter = Painter(model.generator, model.fingerprint, cpu_bf16=hardware.cpu_has_bf16()).to(self._device)
        self.name = f"{self._device.type} {str(hardware.fast_dtype(self._device)).removeprefix('torch.')}"

    async def paint(self, tile: Tile) -> Pixels:
        return await torch_thread.run(self._paint, tile)

    @torch.inference_mode()
    def _paint(self, tile: Tile) -> Pixels:
        inputs = (torch.from_numpy(np.ascontiguousarray(value))[None].to(self._device) for value in vars(tile).values())
        return checked(*(output[0].cpu().numpy() for output in self._painter(*inputs)))

    async def close(self) -> None:
        pass
