"""Penalties on the faults that style losses do not mind and people do."""

import torch
from torch import Tensor
from torch.nn import functional as F

from brushwork.imaging.palette import OPPONENTS

_EDGE = 32
_PERIOD = 8  # the generator's coarsest cell


def grain(image: Tensor) -> Tensor:
    """The mean squared second difference: it counts pixel-sized hatching and spares strokes."""
    return image.diff(n=2, dim=2).square().mean((1, 2, 3)) + image.diff(n=2, dim=3).square().mean((1, 2, 3))


def grid(image: Tensor) -> Tensor:
    """The strength of any pattern that repeats with the generator's cells, such as a checkerboard."""
    rows, columns = (side // _PERIOD for side in image.shape[2:])
    cells = image[:, :, : rows * _PERIOD, : columns * _PERIOD].permute(0, 2, 3, 1)
    cell = cells.reshape(len(image), rows, _PERIOD, columns, _PERIOD, 3).mean((1, 3))
    # Differences, with their means removed, leave out the picture's own slope.
    return (sum(cell.diff(dim=axis).var((1, 2), correction=0).mean(1) for axis in (1, 2)) + torch.tensor(1e-6)).sqrt()


def weave(image: Tensor) -> Tensor:
    """Fine hatching of one pitch and angle, in a square picture: a peak in a spectrum that should fall outwards.

    It gives a texture's energy where the content loss, which looks at half size, cannot see it.
    """
    hann = torch.hann_window(image.shape[2], device=image.device)
    planes = torch.einsum("oc,nchw->nohw", torch.from_numpy(OPPONENTS).to(image.device), image)
    spectrum = torch.fft.fft2((planes - planes.mean((2, 3), keepdim=True)) * hann * hann[:, None], norm="ortho")
    power = torch.fft.fftshift(spectrum.real.square() + spectrum.imag.square(), (2, 3))
    levels = (F.avg_pool2d(power, 8) + 3e-5).log()
    inwards = image.new_tensor([[0.75, 0, 0], [0, 0.75, 0]]).expand(len(image), -1, -1)
    nearer = F.grid_sample(levels, F.affine_grid(inwards, list(levels.shape), align_corners=False), align_corners=False)
    return (levels - nearer.detach()).relu().mean((1, 2, 3))


def frame(result: Tensor, canvas: Tensor) -> Tensor:
    """Lines along the edges that the canvases lack, and that the whole batch shares."""
    profiles = [(result - canvas).mean((0, axis)).diff() for axis in (2, 3)]
    return torch.cat([part for each in profiles for part in (each[:, :_EDGE], each[:, -_EDGE:])], 1).square().mean()


def washout(result: Tensor, canvas: Tensor) -> Tensor:
    """How much of the canvas's broad light and shade is lost, beyond a fifth."""
    own, wanted = (F.avg_pool2d(image.mean(1), _PERIOD).flatten(1) for image in (result, canvas))
    wanted = wanted - wanted.mean(1, keepdim=True)
    return (0.8 * wanted.square().mean(1) - (own * wanted).mean(1)).relu() / (wanted.square().mean(1) + 0.01)


def blotches(result: Tensor, canvas: Tensor) -> Tensor:
    """Strong marks of 8 to 40 pixels where the canvas is plain. Gentle strokes there are free.

    Otherwise a painting's boldest patches all land in the sky, where they disturb the content least.
    """

    def marks(image: Tensor) -> Tensor:
        cells = F.avg_pool2d(image, _PERIOD).contiguous()
        return cells - F.avg_pool2d(cells, 5, 1, 2, count_include_pad=False)

    given = marks(canvas)
    plain = (-F.avg_pool2d(given.abs().mean(1, keepdim=True), 3, 1, 1) / 0.05).exp()
    return (plain * ((marks(result) - given).abs() - 0.06).relu().square()).mean((1, 2, 3))
