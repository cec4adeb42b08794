"""Where the generator runs: the interface, and the in-process engine."""

import asyncio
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
from brushwork.stylization.lanes import Lanes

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
    at_once: int  # how many requests it takes to keep it busy

    async def paint(self, tile: Tile) -> Pixels: ...
    async def close(self) -> None: ...


def checked(painted: Pixels, stamp: Pixels) -> Pixels:
    if not stamp.any():
        raise Internal("the generator's output is not finite, even in full precision")
    return painted


class LocalEngine:
    """Paints a lone picture on every core, and a crowd in lanes."""

    def __init__(self, model: Model) -> None:
        self._device = hardware.best_device()
        self._painter = Painter(model.generator, model.fingerprint, cpu_bf16=hardware.cpu_has_bf16()).to(self._device)
        self._lanes, self._pictures, self._wide = Lanes(), 0, asyncio.Lock()
        self._side_by_side = self._lanes.count > 1 and model.config.local  # the others take too much memory
        self.at_once = self._lanes.count + 2
        self.name = f"{self._device.type} {str(hardware.fast_dtype(self._device)).removeprefix('torch.')}"

    async def paint(self, tile: Tile) -> Pixels:
        self._pictures += 1
        try:
            async with self._wide:
                if not self._side_by_side or self._pictures == 1:
                    return await torch_thread.run(self._paint, tile)
            return await asyncio.wrap_future(self._lanes.submit(self._paint, tile))
        finally:
            self._pictures -= 1

    @torch.inference_mode()
    def _paint(self, tile: Tile) -> Pixels:
        inputs = (torch.from_numpy(np.ascontiguousarray(value))[None].to(self._device) for value in vars(tile).values())
        return checked(*(output[0].cpu().numpy() for output in self._painter(*inputs)))

    async def close(self) -> None:
        self._lanes.shutdown(cancel_futures=True)
