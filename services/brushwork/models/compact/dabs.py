"""Brush dabs that follow the photo's forms, for the compact generator to paint with.

A small network cannot invent long strokes that turn with a contour; it settles for cross-hatching.
So dabs are laid in closed form, and the network decides for each style and place how much of them
shows. There is one sheet of overlapping dabs for each of eight directions. Each pixel takes the
sheet that runs along the photo's edges there, or where it has none, along a slow swirl. Each style
has a swirl of its own, which leans the way that the painting's strokes do.

Stored models were trained on exactly these dabs, so every number here is part of the model format.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.models.resample import double_bilinear, double_nearest, halve

ORIGIN_CELL = 8  # an origin counts cells of this many pixels
ORIGINS = 384  # after which the sheets and the swirl repeat together
_DIRECTIONS = 8
_SHEET = 192  # the period of a sheet, in cells
_HALF_LENGTH, _HALF_WIDTH = 7.5, 1.35  # of a dab, in cells
_COVERAGE = 2.2
_SWIRL = 128  # the period of the swirl, in cells of 8 x 8 pixels
_SWIRL_FREQUENCIES = (0.01, 0.014, 0.018, 0.022, 0.026)
_LEAN = 4.0  # a painting whose mean direction is a quarter long rivals the swirl
_SWIRL_STRENGTH = 2e-4  # edges with less squared gradient than this give way to the swirl


class Coat(NamedTuple):
    """Dabs of one size."""

    change: Tensor  # N x 3: what it does to the picture to fill each dab with the colour at its centre
    tone: Tensor  # N x 1: each dab's own lightness, around zero


class Underpainting(NamedTuple):
    half: Tensor  # the picture at 1/2 scale
    quarter: Tensor
    small: Coat  # at 1/2 scale
    large: Coat  # at 1/4 scale


def _sheets() -> Tensor:
    """3 x directions x period x period: the top dab's height, its tone, and the way along it to its centre."""
    random = np.random.RandomState(1)
    sheets = np.zeros((3, _DIRECTIONS, _SHEET, _SHEET), np.float32)
    down, across = np.mgrid[-9:10, -9:10].reshape(2, -1)
    for k in range(_DIRECTIONS):
        cos, sin = np.cos(np.pi * k / _DIRECTIONS), np.sin(np.pi * k / _DIRECTIONS)
        along, side = across * cos + down * sin, down * cos - across * sin
        reach = (along / _HALF_LENGTH) ** 2 + (side / _HALF_WIDTH) ** 2
        inside = reach < 1
        count = round(_COVERAGE * _SHEET**2 / inside.sum())
        rows, columns = random.randint(_SHEET, size=(2, count, 1))
        cells = ((rows + down[inside]) % _SHEET, (columns + across[inside]) % _SHEET)
        # Later dabs overwrite earlier ones, and so are the higher.
        sheets[0, k][cells] = np.linspace(0, 1, count)[:, None] ** 2
        sheets[1, k][cells] = random.standard_normal((count, 1)) * (1 - reach[inside] / 2)
        sheets[2, k][cells] = -along[inside]
    return torch.from_numpy(sheets)


def _landscapes() -> Tensor:
    """2 x period x period for each frequency: the gradient of a smooth random landscape, whose contours are swirls."""
    frequency = np.hypot(np.fft.fftfreq(_SWIRL)[:, None], np.fft.rfftfreq(_SWIRL))
    peaks = np.array(_SWIRL_FREQUENCIES)[:, None, None]
    white = np.fft.rfft2(np.random.RandomState(2).standard_normal((len(peaks), _SWIRL, _SWIRL)))
    land = np.fft.irfft2(white * np.exp(-(((frequency - peaks) / 0.008) ** 2)))
    slopes = np.stack([np.roll(land, -1, axis) - np.roll(land, 1, axis) for axis in (2, 1)], 1)
    return torch.from_numpy(slopes / slopes.std((1, 2, 3), keepdims=True)).float()


def _doubled(dx: Tensor, dy: Tensor) -> Tensor:
    return torch.cat([dx * dx + dy * dy, dx * dx - dy * dy, 2 * dx * dy], 1)


def structure(image: Tensor) -> Tensor:
    """N x 3 x H x W: the gradient's squared length, then a vector of that length at twice its angle."""
    grey = F.pad(image.float().contiguous().mean(1, keepdim=True), [1] * 4, "replicate")
    across, down = grey[:, :, :, 2:] - grey[:, :, :, :-2], grey[:, :, 2:] - grey[:, :, :-2]
    dx = (across[:, :, :-2] + 2 * across[:, :, 1:-1] + across[:, :, 2:]) / 8
    dy = (down[:, :, :, :-2] + 2 * down[:, :, :, 1:-1] + down[:, :, :, 2:]) / 8
    return _doubled(dx, dy)


def _window(field: Tensor, origin: Tensor, height: int, width: int) -> Tensor:
    """N x ... x height x width, from each of N origins in N periodic fields, or in one for all."""
    return _copied(field, origin, height, width) if field.is_cpu else _gathered(field, origin, height, width)


def _gathered(field: Tensor, origin: Tensor, height: int, width: int) -> Tensor:
    """Reads no origin back, which would make the host wait for the GPU."""
    count, period = origin.shape[0], field.shape[-1]
    rows = (origin[:, :1] + torch.arange(height, device=field.device)) % period
    columns = (origin[:, 1:] + torch.arange(width, device=field.device)) % period
    planes = field.reshape(field.shape[0], -1, period * period).expand(count, -1, -1)
    cells = (rows[:, :, None] * period + columns[:, None]).view(count, 1, -1).expand(-1, planes.shape[1], -1)
    return planes.gather(2, cells).view([count] + list(field.shape[1:-2]) + [height, width])  # noqa: RUF005 (TorchScript)


def _copied(field: Tensor, origin: Tensor, height: int, width: int) -> Tensor:
    """Whole blocks at a time, which is faster on a CPU."""
    period = field.shape[-1]
    window = field.new_empty([origin.shape[0]] + list(field.shape[1:-2]) + [height, width])  # noqa: RUF005 (TorchScript)
    for i in range(origin.shape[0]):
        for top, rows, y in _runs(int(origin[i, 0]), height, period):
            for left, columns, x in _runs(int(origin[i, 1]), width, period):
                block = field[i % field.shape[0]].narrow(-2, top, rows).narrow(-1, left, columns)
                window[i].narrow(-2, y, rows).narrow(-1, x, columns).copy_(block)
    return window


def _runs(first: int, length: int, period: int) -> list[tuple[int, int, int]]:
    """Along one side of a window: where each unbroken run starts in the field, its length, and where it goes."""
    runs: list[tuple[int, int, int]] = []
    done = 0
    while done < length:
        start = (first + done) % period
        runs.append((start, min(period - start, length - done), done))
        done += period - start
    return runs


class Dabs(nn.Module):
    sheets: Tensor
    landscapes: Tensor
    angles: Tensor

    def __init__(self, code_size: int) -> None:
        super().__init__()
        self.lean_gain, self.swirl_strength = _LEAN, _SWIRL_STRENGTH  # TorchScript sees no globals
        self.leaning = nn.Parameter(torch.zeros(code_size, 2))
        self.register_buffer("sheets", _sheets(), persistent=False)
        self.register_buffer("landscapes", _landscapes(), persistent=False)
        self.register_buffer("angles", torch.arange(_DIRECTIONS) * torch.pi / _DIRECTIONS, persistent=False)

    def forward(self, image: Tensor, code: Tensor, origin: Tensor) -> Underpainting:
        half = halve(image)
        quarter = halve(half)
        flow = double_bilinear(self._flow(quarter, self._swirl(code).detach(), origin))
        finer = double_nearest(flow)
        return Underpainting(
            half, quarter, self._lay(half, finer, origin * 4), self._lay(quarter, flow, origin * 2 + 77)
        )

    def lean(self, code: Tensor) -> Tensor:
        """N x 2: the painting's mean gradient, as unit vectors at twice its angle. It is learned from the paintings."""
        return (code[:, :, None] * self.leaning).sum(1) / 8

    def _swirl(self, code: Tensor) -> Tensor:
        """Any few numbers of the code would do: like styles get like swirls, and a blend moves smoothly."""
        shares = (code[:, : self.landscapes.shape[0]] * 4).sin() + 1e-3
        slopes = (shares[:, :, None, None, None] * self.landscapes).sum(1)
        tensor = _doubled(slopes[:, :1], slopes[:, 1:])
        return tensor[:, 1:] / (tensor[:, :1] + 1e-12) + self.lean(code)[:, :, None, None] * self.lean_gain

    def _flow(self, quarter: Tensor, swirl: Tensor, origin: Tensor) -> Tensor:
        """At 1/8 scale, the structure tensor as a unit vector at twice the gradient's angle."""
        tensor = structure(quarter)
        tensor = tensor[:, 1:] / (1 + tensor[:, :1] * 400)  # so that a strong edge does not rule its neighbourhood
        tensor = F.avg_pool2d(F.avg_pool2d(F.avg_pool2d(tensor, 2), 3, 1, 1), 3, 1, 1)
        tensor = tensor + _window(swirl, origin, tensor.shape[2], tensor.shape[3]) * self.swirl_strength
        return tensor * (tensor.square().sum(1, keepdim=True) + 1e-8).rsqrt()

    def _lay(self, image: Tensor, flow: Tensor, origin: Tensor) -> Coat:
        count, _, height, width = image.shape
        heights, tones, ways = _window(self.sheets[None], origin, height, width).flatten(3).unbind(1)
        angles = self.angles[:, None]
        # Soft, so that rounding cannot flip a pixel from one dab to another. Dabs run across the gradient.
        shares = torch.addcmul(heights * 10, flow.flatten(2)[:, :1], -22 * (2 * angles).cos())
        shares = shares.addcmul_(flow.flatten(2)[:, 1:], -22 * (2 * angles).sin()).exp_()
        total = shares.sum(1, keepdim=True)
        tone = ((shares * tones).sum(1, keepdim=True) / total).view(count, 1, height, width)
        way = (torch.cat([angles.cos(), angles.sin()], 1).T @ (shares * ways) / total).view(count, 2, height, width)
        x = (way[:, 0] + (torch.arange(width, device=image.device) + 0.5)) * (2 / width) - 1
        y = (way[:, 1] + (torch.arange(height, device=image.device) + 0.5)[:, None]) * (2 / height) - 1
        planes = image.float().contiguous()
        centres = F.grid_sample(planes, torch.stack([x, y], 3), padding_mode="border", align_corners=False)
        change = centres - planes
        change = change / (1 + change.square().sum(1, keepdim=True) * 2)  # a dab does not cover an eye
        return Coat(change.to(image.dtype, memory_format=torch.channels_last), (tone / 4).to(image.dtype))
