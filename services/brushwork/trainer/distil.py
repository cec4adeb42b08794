"""Training the texture encoder to predict the leading principal components of VGG-19's features."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from brushwork import hardware
from brushwork.errors import Internal, InvalidInput
from brushwork.models.model import load_measurer
from brushwork.models.texture import TAPS, TextureEncoder, gram
from brushwork.models.vgg import Vgg
from brushwork.store import write_atomic
from brushwork.trainer.batches import crop, stack
from brushwork.trainer.corpus import Survey, load, warn_of
from brushwork.trainer.optim import Optimiser

_STEPS, _BATCH, _SIDE, _RATE = 6000, 12, 64, 6e-3
# VGG pads and the encoder does not. Started this many pixels in, it is this many cells in at every layer.
_PIXELS_IN, _CELLS_IN = 2, 3


def distil(folders: Sequence[Path], vgg: Path, out: Path, *, steps: int | None = None) -> Path:
    steps = steps or _STEPS
    survey = Survey(out / "training/measured.sqlite", load_measurer())
    paths = survey.photos(folders)
    warn_of(survey.skipped)
    if not paths:
        raise InvalidInput("no pictures were found: give --photos and --paintings")
    torch.manual_seed(0)
    random, device = np.random.default_rng(0), hardware.best_device()
    teacher, student = hardware.place(Vgg(vgg)), hardware.place(TextureEncoder())
    for layer in student.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)

    def batch() -> Tensor:
        """A quarter gets noise and a quarter strange colours, as pictures under optimisation have."""
        chosen = (load(paths[i]) for i in random.integers(len(paths), size=_BATCH))
        images = stack([crop(image, _SIDE, 2 ** max(random.uniform(-1, 1.5), 0), random) for image in chosen])
        noisy, strange = images[: _BATCH // 4], images[_BATCH // 4 : _BATCH // 2]
        for channels in (1, 3):
            noisy += torch.randn(len(noisy), channels, _SIDE, _SIDE) * torch.rand(len(noisy), 1, 1, 1) ** 2 * 0.15
        strange.copy_(strange[:, torch.randperm(3)] * 1.25)
        return images.clamp(-1, 1).to(device)

    with hardware.autocast(device):
        grams = [[gram(maps) for maps in teacher(batch())] for _ in range(min(steps, 100))]
    axes = [
        _principal_axes(torch.cat(layer), count) for layer, count in zip(zip(*grams, strict=True), TAPS, strict=True)
    ]
    optimiser = Optimiser(student.parameters(), muon=True)
    for step in trange(steps, desc="distilling", disable=None):
        images, errors = batch(), []
        with hardware.autocast(device):
            inner = images[:, :, _PIXELS_IN:, _PIXELS_IN:]
            for layer_index, (own, theirs) in enumerate(zip(student(inner), teacher(images), strict=True)):
                cells = slice(_CELLS_IN, _CELLS_IN + own.shape[2])
                wanted = F.conv2d(theirs[:, :, cells, cells], axes[layer_index]).float()
                missed = (student.tap(own, layer_index) - wanted).square().mean((1, 2, 3))
                errors.append((missed / wanted.square().mean((1, 2, 3))).mean().sqrt())
        loss = torch.stack(errors).sum()
        if not loss.isfinite():
            raise Internal(f"the loss is not finite at step {step + 1}")
        loss.backward()
        optimiser.step(_RATE * min((step + 1) / 50, 1, (steps - step) / steps / 0.7))
    path = out / "texture.safetensors"
    write_atomic(path, save({key: value.cpu().contiguous() for key, value in student.state_dict().items()}))
    return path


def _principal_axes(grams: Tensor, count: int) -> Tensor:
    """As a 1 x 1 kernel. Each picture counts equally, however busy."""
    mean = (grams / grams.norm(dim=(1, 2), keepdim=True)).mean(0)
    return torch.linalg.eigh(mean)[1].flip(1)[:, :count].T[:, :, None, None].contiguous()
