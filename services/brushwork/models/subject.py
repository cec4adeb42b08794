"""The subject finder: a small U-Net that maps a photo's subject, its faces, and their eyes and mouths."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

from brushwork.api.errors import Internal
from brushwork.compute import hardware
from brushwork.imaging.signature import Floats
from brushwork.models.images import to_tensor
from brushwork.models.packed import Convolution
from brushwork.models.resize import resized
from brushwork.runtime.store import ASSETS, FolderFormat

FORMAT = FolderFormat("subject", 1, "brushwork train --preset subject")
SHIPPED = ASSETS / "subject"
STRIDE = 32  # the network takes sides that are multiples of this
_WEIGHTS = "network.safetensors"
_WIDTHS = (32, 48, 80, 128)  # at 1/4, 1/8, 1/16 and 1/32 size
_DEPTHS = (1, 2, 2, 2)
_RISING = (128, 64, 32, 32)  # and on the way back
_AREA, _LONGEST = 256 * 256, 512  # of the maps, in pixels
_SNAP_RADIUS, _SNAP_NOISE = 4, 1e-3  # in the maps' pixels, and a variance of colours in 0..1


@dataclass(frozen=True)
class Found:
    """Maps in 0..1, all H x W, of about 65,000 pixels and with the photo's aspect."""

    subject: Floats  # people and animals, or else the main object; near zero if there is none
    faces: Floats  # from forehead to chin
    features: Floats  # their eyes and mouths


class _Conv(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = Convolution(inputs, outputs, 3, stride, 1)
        self.norm: nn.Module = nn.Identity()  # batch normalisation, in training
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.conv(x))
        return (y.add_(x) if self.residual else y).relu_()


class SubjectNetwork(nn.Module):
    middle_width = _RISING[1]

    def __init__(self) -> None:
        super().__init__()
        self.stem = _Conv(3, 16, 2)
        self.down = nn.ModuleList(
            nn.Sequential(_Conv(before, width, 2), *(_Conv(width, width) for _ in range(depth)))
            for (before, width), depth in zip(pairwise((16, *_WIDTHS)), _DEPTHS, strict=True)
        )
        self.context = nn.Linear(_WIDTHS[-1], _WIDTHS[-1])
        self.narrow = nn.ModuleList(Convolution(*pair, 1) for pair in pairwise(_RISING))
        self.across = nn.ModuleList(Convolution(*pair, 1) for pair in zip(_WIDTHS[-2::-1], _RISING[1:], strict=True))
        self.up = nn.ModuleList(_Conv(width, width) for width in _RISING[1:])
        self.head = Convolution(_RISING[-1], 3 * 2 * 2, 1)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From N x 3 x H x W in [-1, 1]: the three maps' logits at 1/2 size, and the features at 1/16."""
        x, skips, risen = self.stem(images), [], []
        for stage in self.down:
            skips.append(x := stage(x))
        x = (x + self.context(x.mean((2, 3)))[:, :, None, None]).relu()
        for narrow, across, up, skip in zip(self.narrow, self.across, self.up, skips[-2::-1], strict=True):
            risen.append(x := up(F.interpolate(narrow(x), scale_factor=2.0) + across(skip)))
        return F.pixel_shuffle(self.head(x), 2), risen[0]

    def add_norms(self) -> None:
        for layer in self._convs():
            layer.norm = nn.BatchNorm2d(layer.conv.out_channels)

    def fold_norms(self) -> None:
        """Moves what `add_norms` added into the kernels."""
        for layer in self.eval()._convs():
            assert isinstance(layer.norm, nn.BatchNorm2d)
            layer.conv, layer.norm = fuse_conv_bn_eval(layer.conv, layer.norm), nn.Identity()

    def _convs(self) -> list[_Conv]:
        return [layer for layer in self.modules() if isinstance(layer, _Conv)]


class SubjectFinder:
    def __init__(self, network: SubjectNetwork, fingerprint: str = "") -> None:
        self.network = hardware.place(network.eval().requires_grad_(False))
        self.fingerprint = fingerprint

    @torch.inference_mode()
    def find(self, photo: Image.Image) -> Found:
        """`photo` is RGB."""
        scale = min((_AREA / (photo.width * photo.height)) ** 0.5, _LONGEST / max(photo.size))
        width, height = (max(round(side * scale), 1) for side in photo.size)
        across, down = (max(round(side / STRIDE), 1) * STRIDE for side in (width, height))
        small = resized(photo, (across, down), "bilinear")
        # In fp32, since the rounding of bf16 is enough to move the shapes of a print.
        logits, _ = self.network(to_tensor(small).to(self.network.head.weight.device))
        maps = F.interpolate(logits.contiguous(), (height, width), mode="bilinear").sigmoid()
        return Found(*maps[0].cpu().numpy())


def subject_mask(found: Found, photo: Image.Image, size: tuple[int, int] | None = None) -> Floats:
    """H x W in 0..1, for `size` (a width and a height; the photo's by default), with its edge on the photo's edges.

    This is the fast guided filter (He and Sun, 2015). Around each place the mask is fitted as a linear function of
    the colour, at the maps' size, and those functions are applied to the photo at full size.
    """
    size = size or photo.size
    small = found.subject.shape[::-1]
    guide = np.asarray(photo.resize(small, Image.Resampling.BILINEAR, reducing_gap=2), np.float32) / 255
    rough = _steepen(found.subject)[..., None]

    def mean(values: np.ndarray) -> np.ndarray:
        window = (2 * _SNAP_RADIUS + 1,) * 2
        return cv2.blur(values.reshape(*values.shape[:2], -1), window).reshape(values.shape)

    colour, level = mean(guide), mean(rough)
    spread = mean(guide[..., None] * guide[..., None, :]) - colour[..., None] * colour[..., None, :]
    spread += _SNAP_NOISE * np.eye(3, dtype=np.float32)
    slopes = np.linalg.solve(spread, (mean(guide * rough) - colour * level)[..., None])[..., 0]
    mask = cv2.resize(mean(level - (slopes * colour).sum(2, keepdims=True)), size)
    for slope, band in zip(cv2.split(mean(slopes) / 255), photo.resize(size).split(), strict=True):
        mask += cv2.resize(slope, size) * np.asarray(band)
    return _steepen(mask)


def _steepen(mask: np.ndarray) -> Floats:
    """Under 0.3 is out and over 0.7 is in, so that doubt leaves no haze."""
    return np.clip((mask - 0.3) / 0.4, 0, 1)


def load_subject_finder(folder: Path = SHIPPED) -> SubjectFinder:
    stored = FORMAT.read(folder)
    with FORMAT.reading(folder):
        network = SubjectNetwork()
        network.load_state_dict(load_file(stored.path(_WEIGHTS)))
    return SubjectFinder(network, stored.fingerprint)


def save_subject_network(network: SubjectNetwork, folder: Path) -> None:
    weights = {key: value.to("cpu", torch.float16).contiguous() for key, value in network.state_dict().items()}
    if not all(value.isfinite().all() for value in weights.values()):
        raise Internal("the subject finder has weights that are not finite, so it was not saved")
    FORMAT.write(folder, {}, {_WEIGHTS: save(weights)})
