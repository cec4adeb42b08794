"""The motif decoder: in one pass, it moves a picture to where its hypercolumns are the wanted ones."""

from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.compute import hardware
from brushwork.models.hypercolumns import CELL, WIDTH, Hypercolumns
from brushwork.models.packed import Convolution
from brushwork.models.resample import spread
from brushwork.runtime.store import ASSETS, FolderFormat

FORMAT = FolderFormat("motif-decoder", 1, "brushwork train --preset motifs")
SHIPPED_DECODER = ASSETS / "motif-decoder"
_WEIGHTS = "decoder.safetensors"
_CELL_WIDTH, _FINE_WIDTH = 96, 32
_DEPTH = 4


class Task(NamedTuple):
    """What the decoder is given."""

    pictures: Tensor  # N x 3 x H x W
    downhill: Tensor  # the same shape: the way that descent would first go. Without it, textures come out as plaid
    own: Tensor  # the pictures' hypercolumns
    wanted: Tensor

    @classmethod
    def of(cls, picture: Tensor, own: Hypercolumns, wanted: Tensor) -> "Task":
        downhill = own.pull(wanted - own.values)
        return cls(picture, downhill / (downhill.square().mean().sqrt() + 1e-3), own.values, wanted)


class MotifDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.columns = Convolution(2 * WIDTH, _CELL_WIDTH, 1)
        self.cells = Convolution(6, _CELL_WIDTH, CELL, stride=CELL)
        self.body = nn.ModuleList(Convolution(_CELL_WIDTH, _CELL_WIDTH, 3, padding=1) for _ in range(_DEPTH))
        self.up = Convolution(_CELL_WIDTH, 4 * _FINE_WIDTH, 1)
        self.gates = Convolution(_CELL_WIDTH, _FINE_WIDTH, 1)
        self.pixels = Convolution(6, _FINE_WIDTH, 6, stride=2, padding=2)
        self.fine = Convolution(_FINE_WIDTH, _FINE_WIDTH, 3, padding=1)
        self.out = Convolution(_FINE_WIDTH, 12, 3, padding=1)

    def forward(self, task: Task) -> Tensor:
        pictures, downhill, own, wanted = task
        seen = torch.cat([pictures * 4, downhill], 1)
        with hardware.autocast(pictures.device):
            x = self.columns(torch.cat([wanted, wanted - own], 1)) + self.cells(seen)
            for layer in self.body:
                x = x + layer(F.relu(x))
            x = F.relu(x)
            # The cells say how much of each filter's response to the pixels goes into the change.
            gates = F.interpolate(self.gates(x), scale_factor=2)
            x = F.pixel_shuffle(self.up(x), 2) + self.pixels(seen) * (1 + gates)
            change = self.out(x + self.fine(F.relu(x)))
        return pictures + spread(change) * 0.1


def load_motif_decoder(folder: Path = SHIPPED_DECODER) -> MotifDecoder:
    stored, decoder = FORMAT.read(folder), MotifDecoder()
    with FORMAT.reading(folder):
        decoder.load_state_dict(load_file(stored.path(_WEIGHTS)))
    return hardware.place(decoder).eval().requires_grad_(False)


def save_motif_decoder(decoder: MotifDecoder, folder: Path, facts: dict[str, object]) -> None:
    weights = {key: value.to("cpu", torch.float16).contiguous() for key, value in decoder.state_dict().items()}
    FORMAT.write(folder, facts, {_WEIGHTS: save(weights)})
