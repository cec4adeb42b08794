"""The multi-scale projection discriminator: equations 2 and 3 of ASMA-GAN (Chen et al., 2020).

    D(x, c) = sum over scales i of  w_i (c^T V_i phi_i(x) + psi_i(phi_i(x)))

The layer sizes are those of the authors' release, where every w_i is 1. Here they are all `gain`.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from brushwork.models.resample import double, halve

MIN_SIDE = 161  # below it the deepest head has less than its 5 x 5 to work on
_WIDTHS = (1, 2, 4, 8, 8, 16)
_PADDINGS = (2, 2, 2, 2, 3, 3)
_FEATURES = 32


def _conv(inputs: int, outputs: int, *, stride: int, padding: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 5, stride, padding)
    nn.init.xavier_uniform_(conv.weight)
    return nn.Sequential(spectral_norm(conv), nn.LeakyReLU(0.2, inplace=True))


class Trunk(nn.Module):
    """phi: one 32-vector per picture from each of three depths, or from the deepest alone.

    Brushwork is faint beside colour, and under spectral norm a short run never learns to see it.
    `emphasis`, which is not in the paper, amplifies detail of up to four pixels first.
    """

    def __init__(self, *, width: int = 32, multi_scale: bool = True, emphasis: float = 0) -> None:
        super().__init__()
        self.emphasis = emphasis
        widths = [3, *(width * factor for factor in _WIDTHS)]
        self.layers = nn.ModuleList(
            _conv(widths[i], widths[i + 1], stride=2, padding=p) for i, p in enumerate(_PADDINGS)
        )
        depths = (1, 3, 5) if multi_scale else (5,)
        self.heads = nn.ModuleDict({str(i): _conv(widths[i + 1], _FEATURES, stride=1, padding=0) for i in depths})
        self.size = _FEATURES

    def forward(self, x: Tensor) -> list[Tensor]:
        if self.emphasis:
            x = x + self.emphasis * (x - double(double(halve(halve(x)))))
        features = []
        for depth, layer in enumerate(self.layers):
            x = layer(x)
            if str(depth) in self.heads:
                features.append(self.heads[str(depth)](x).mean((2, 3), dtype=torch.float32))
        return features


class Discriminator(nn.Module):
    def __init__(
        self, artists: int, *, width: int = 32, multi_scale: bool = True, emphasis: float = 0, gain: float = 1
    ) -> None:
        super().__init__()
        self.gain = gain
        self.phi = Trunk(width=width, multi_scale=multi_scale, emphasis=emphasis)
        self.psi = nn.ModuleList(spectral_norm(nn.Linear(_FEATURES, 1)) for _ in self.phi.heads)
        self.embeddings = nn.ModuleList(spectral_norm(nn.Embedding(artists, _FEATURES)) for _ in self.phi.heads)

    def forward(self, image: Tensor, labels: Tensor) -> Tensor:
        """N x scales: the terms of equation 3, not yet summed."""
        terms = zip(self.phi(image), self.psi, self.embeddings, strict=True)
        return self.gain * torch.stack([(embed(labels) * phi).sum(1) + psi(phi)[:, 0] for phi, psi, embed in terms], 1)
