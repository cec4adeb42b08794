"""The generator in this process."""

import numpy as np
import torch

from brushwork.compute import hardware, torch_thread
from brushwork.engines.engine import Tile, checked
from brushwork.engines.folded import folded
from brushwork.engines.pixels import PixelGenerator
from brushwork.imaging.palette import Pixels
from brushwork.models.model import Model
from brushwork.models.packed import can_pack


class LocalEngine:
    fault = ""

    def __init__(self, model: Model) -> None:
        self._device = hardware.best_device()
        generator = folded(model.generator) if can_pack(self._device) else model.generator.to(self._device)
        self._generator = PixelGenerator(generator, model.fingerprint, cpu_bf16=hardware.cpu_has_bf16())
        # Canvases of millions of pixels would take too much memory side by side.
        self._run = torch_thread.run if model.geometry.tileable else torch_thread.run_alone
        self.device = self._device.type
        self.name = f"{self.device} {str(hardware.fast_dtype(self._device)).removeprefix('torch.')}"

    async def check(self, probe: Tile) -> None:
        """It is as alive as its process."""

    async def paint(self, tile: Tile) -> Pixels:
        return await self._run(self._paint, tile)

    @torch.inference_mode()
    def _paint(self, tile: Tile) -> Pixels:
        inputs = (torch.from_numpy(np.ascontiguousarray(value))[None].to(self._device) for value in vars(tile).values())
        return checked(*(output[0].cpu().numpy() for output in self._generator(*inputs)))

    async def close(self) -> None:
        """It holds nothing open."""
