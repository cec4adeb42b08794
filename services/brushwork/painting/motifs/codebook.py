"""A painting's motifs: at each scale, the means of clusters of its features."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from brushwork.api.errors import Incompatible, InvalidInput
from brushwork.compute import hardware
from brushwork.imaging.palette import Pixels
from brushwork.imaging.signature import Floats
from brushwork.models.hypercolumns import CELL, WIDTH, hypercolumns, rows
from brushwork.models.images import to_tensor
from brushwork.models.resize import resized
from brushwork.models.texture import TextureEncoder
from brushwork.painting.motifs.scales import SIDES, size_at

ENTRIES = (176, 432, 576, 480)  # at each scale
_ZOOM = 1.15  # the painting is seen this much larger than the picture, which makes its motifs bolder
_INTEREST = 1.5  # the power of its contrast by which a place counts
_TRIM = 0.04  # of each edge, where a scan shows a frame or bare canvas
_MAGIC = b"BWMOTIF1"
_MAX_ENTRIES = 4096  # at one scale, in stored bytes
# A stored number is rounded to this share of its channel's deviation. The first three channels are the colour.
_PRECISION = np.array([0.1] * 3 + [0.4] * (WIDTH - 3), np.float32)


@dataclass(frozen=True, eq=False)
class Entries:
    """The clusters of one scale."""

    means: Floats  # K x WIDTH
    shares: Floats  # K, summing to 1: how much of a picture each should cover


@dataclass(frozen=True, eq=False)
class Codebook:
    scales: tuple[Entries, ...]  # one for each of SIDES

    @classmethod
    @torch.no_grad()
    def of(
        cls, painting: Image.Image, encoder: TextureEncoder, depth: int = len(SIDES), *, thorough: bool = False
    ) -> "Codebook":
        """Only the `depth` coarsest scales are looked at, and any finer one repeats the last of those."""
        scales = []
        for side, count in zip(SIDES[:depth], ENTRIES, strict=False):
            image = to_tensor(view(painting, side)).to(encoder.taps[0].device)
            views = [image]
            if thorough:  # the cells then fall on other places
                views += [image[:, :, 2:-2, 2:-2], image[:, :, 1:-3, 3:-1].flip(3), image[:, :, 3:-1, 1:-3].flip(3)]
            samples = torch.cat([rows(hypercolumns(each, encoder)) for each in views])
            interest = torch.cat([_interest(each) for each in views])
            scales.append(_cluster(samples, interest, count, rounds=6 if thorough else 1))
        return cls(tuple(scales + scales[-1:] * (len(SIDES) - len(scales))))

    def to_bytes(self) -> bytes:
        body = io.BytesIO()
        for entries in self.scales:
            centre = entries.means.mean(0)
            step = np.maximum(entries.means.std(0) * _PRECISION, 1e-4)
            body.write(len(entries.shares).to_bytes(4, "little"))
            body.write(np.concatenate([centre, step, entries.shares]).astype("<f2").tobytes())
            body.write(np.rint((entries.means - centre) / step).clip(-127, 127).astype(np.int8).T.tobytes())
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        return _MAGIC + packer.compress(body.getvalue()) + packer.flush()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Codebook":
        try:
            if not data.startswith(_MAGIC):
                raise ValueError("it is not a codebook of this version")
            unpacker = zlib.decompressobj()
            body = io.BytesIO(unpacker.decompress(data[len(_MAGIC) :], len(SIDES) * _MAX_ENTRIES * (WIDTH + 4)))
            scales = tuple(_read_entries(body) for _ in SIDES)
            if not unpacker.eof or unpacker.unused_data or body.read(1):
                raise ValueError("it has the wrong length")
        except (ValueError, zlib.error) as error:
            raise Incompatible(f"a codebook of motifs is damaged ({error})") from None
        return cls(scales)


def _read_entries(body: io.BytesIO) -> Entries:
    count = int.from_bytes(body.read(4), "little")
    if not 0 < count <= _MAX_ENTRIES:
        raise ValueError(f"a scale has {count} entries")
    numbers = np.frombuffer(body.read(2 * (2 * WIDTH + count)), "<f2", 2 * WIDTH + count).astype(np.float32)
    centre, step, shares = np.split(numbers, [WIDTH, 2 * WIDTH])
    if not np.isfinite(numbers).all() or shares.min() < 0 or shares.sum() == 0:
        raise ValueError("its numbers are out of range")
    codes = np.frombuffer(body.read(WIDTH * count), np.int8).reshape(WIDTH, count).T
    return Entries(np.ascontiguousarray(centre + codes * step), shares / shares.sum())


def blend(codebooks: Sequence[Codebook], shares: Sequence[float]) -> Codebook:
    """The motifs of all, each painting's covering about its share of a picture."""
    weights = np.array(shares, np.float64)
    if len(codebooks) != len(weights) or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise InvalidInput("a blend needs a share for each codebook, with none negative and one above 0")
    used = [(book, float(share)) for book, share in zip(codebooks, weights / weights.sum(), strict=True) if share]
    if len(used) == 1:
        return used[0][0]
    scales = []
    for scale, count in enumerate(ENTRIES):
        means, covers = [], []
        for book, share in used:
            entries = book.scales[scale]
            # An even sample of each, so that matching takes little longer than for one painting.
            kept = min(max(round(1.5 * count * share), 1), len(entries.shares))
            chosen = np.linspace(0, len(entries.shares) - 1, kept).astype(int)
            cover = entries.shares[chosen] + 1e-9
            means.append(entries.means[chosen])
            covers.append(cover / cover.sum() * share)
        scales.append(Entries(np.concatenate(means), np.concatenate(covers)))
    return Codebook(tuple(scales))


def view(painting: Image.Image, side: float) -> Pixels:
    """Without its border, at the size that goes with a picture of this side."""
    height, width = size_at(side * _ZOOM, painting.height, painting.width)
    rgb = painting if painting.mode == "RGB" else painting.convert("RGB")
    scale = (1 - 2 * _TRIM) * min(rgb.width / width, rgb.height / height)
    left, top = int((rgb.width - scale * width) / 2), int((rgb.height - scale * height) / 2)
    return resized(rgb.crop((left, top, rgb.width - left, rgb.height - top)), (width, height))


def _interest(image: Tensor) -> Tensor:
    """For each cell, how much it counts. A painter is known by the busy and colourful parts, not the bare ground."""
    colours = F.avg_pool2d(image, CELL)
    around = F.avg_pool2d(F.pad(colours, [2] * 4, "replicate"), 5, 1)
    spread = F.avg_pool2d(image.square(), CELL) - 2 * colours * around + around.square()
    contrast = F.avg_pool2d(F.pad(spread.mean(1, keepdim=True), [1] * 4, "replicate"), 3, 1).clamp(min=0).sqrt()
    return (contrast.flatten() + 0.02) ** _INTEREST


def _cluster(samples: Tensor, interest: Tensor, count: int, rounds: int) -> Entries:
    """k-means by the angle about the samples' mean, which is how features are matched."""
    count = min(count, len(samples) // 2)
    directions = F.normalize(samples - samples.mean(0), dim=1)
    luck = torch.from_numpy(np.random.default_rng(0).random(len(samples), np.float32)).to(samples.device)
    centres = directions[(luck / interest).topk(count, largest=False).indices]
    blank = samples.new_zeros(count, WIDTH)
    for _ in range(rounds):
        with hardware.autocast(samples.device):
            nearest = (directions @ centres.T).max(1).indices
        centres = F.normalize(blank.index_add(0, nearest, directions), dim=1)
    sizes = blank[:, 0].index_add(0, nearest, interest).cpu().numpy()
    sums = blank.index_add(0, nearest, samples * interest[:, None]).cpu().numpy()
    used = sizes > 0
    return Entries(sums[used] / sizes[used, None], sizes[used] / sizes.sum())
