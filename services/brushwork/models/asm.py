"""The Anisotropic Stroke Module: equation 1 of ASMA-GAN (Chen et al., 2020).

    u = W_T * [h, c]                      coarse strokes, from the bottleneck h and the label c
    r = sigmoid(W_r * [u, x])             x is the encoder's map at this scale: fine strokes
    z = sigmoid(W_z * [u, x])
    g = tanh(W * [r u, x])
    result = z g + (1 - z) u

The paper writes no sigmoid; its GRU and its released code both have one.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from brushwork.models.layers import Layer


class SpatialGates(nn.Module):
    """The paper's gates: one value per position, from the maximum and mean over channels (CBAM)."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(2, 2, 3, 3) * 0.05)
        self.bias = nn.Parameter(torch.zeros(2))

    def forward(self, both: Tensor) -> Tensor:
        rows = both.permute(0, 2, 3, 1)
        # `mean` would first copy everything to fp32.
        pooled = torch.stack([rows.amax(3), rows.sum(3) / rows.shape[3]], 3).permute(0, 3, 1, 2)
        return F.conv2d(pooled, self.weight.to(both.dtype), self.bias.to(both.dtype), padding=1).sigmoid()


def _row_means(rows: Tensor) -> Tensor:
    ones = torch.ones([1, rows.shape[2]], dtype=rows.dtype, device=rows.device)
    return (ones / 1024 @ rows)[:, :, 0].float() * (1024 / rows.shape[2])


class ChannelGates(nn.Module):
    """The release's gates: one value per channel, from the maximum and mean over the whole picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, both: Tensor) -> Tensor:
        # Row by row first: one reduction over the whole picture copies it all to fp32.
        rows = both.permute(0, 2, 3, 1)
        pooled = torch.cat([rows.amax(2).amax(1).float(), _row_means(rows).mean(1)], 1)
        return self.linear(pooled).sigmoid()[:, :, None, None].to(both.dtype)


class StrokeModule(nn.Module):
    def __init__(self, enlarge: Layer, gates: nn.Module, merge: Layer, *, labelled: bool, reach: float = 1.0) -> None:
        """`labelled` appends the code to h as +1 and -1. `reach` scales the tanh to unnormalised features."""
        super().__init__()
        self.enlarge, self.gates, self.merge = enlarge, gates, merge
        self.labelled, self.reach = labelled, reach

    def forward(self, h: Tensor, x: Tensor, code: Tensor) -> Tensor:
        if self.labelled:
            label = (2 * code - 1).to(h.dtype)[:, :, None, None].expand(-1, -1, h.shape[2], h.shape[3])
            h = torch.cat([h, label.contiguous(memory_format=torch.channels_last)], 1)
        u = self.enlarge(h, code)
        both = torch.cat([u, x], 1)
        reset, update = self.gates(both).chunk(2, 1)
        if torch.is_grad_enabled():
            both = torch.cat([reset * u, x], 1)
        else:
            both[:, : u.shape[1]].mul_(reset)
        candidate = self.merge(both, code).tanh_()
        return torch.addcmul(u, update, torch.sub(u, candidate, alpha=self.reach), value=-1)
