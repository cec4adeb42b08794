"""Training the motif decoder on the loss of `MotifDescent`, and on pictures that it made itself."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F
from tqdm import trange

from brushwork.api.errors import Internal, InvalidInput
from brushwork.compute import hardware
from brushwork.models.folder import load_measurer
from brushwork.models.hypercolumns import CELL, hypercolumns
from brushwork.models.motif_decoder import FORMAT, MotifDecoder, Task, save_motif_decoder
from brushwork.models.texture import TextureEncoder, gram
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.motifs.ladder import Ladder
from brushwork.painting.motifs.one_pass import climb
from brushwork.painting.motifs.scales import QUICK_SCALES
from brushwork.trainer.corpus import load
from brushwork.trainer.optim import Optimiser
from brushwork.trainer.recipes import Count, Validated, Weight

_CROP = 16  # cells
_POOL = 800  # pictures that are kept to crop from, of all scales
_FIRST_PAIRS = 12
_NEW_PAIR_EVERY = 10  # steps
_GRAM_WEIGHT = 1.0
_SMOOTH_WEIGHT = 2.0
_FRINGE_WEIGHT = 1.5
_PLAID_WEIGHT = 20.0


class MotifRecipe(Validated):
    steps: Count = 9000
    batch: Count = 6
    rate: Weight = 4e-3
    seed: int = Field(default=0, ge=0)


def train_motif_decoder(recipe: MotifRecipe, photos: Sequence[Path], paintings: Sequence[Path], out: Path) -> None:
    """`photos` and `paintings` are picture files."""
    if not photos or not paintings:
        raise InvalidInput("no pictures were found: give --photos and --paintings")
    FORMAT.check_writable(out)
    torch.manual_seed(recipe.seed)
    random, measurer = np.random.default_rng(recipe.seed), load_measurer()
    decoder = hardware.place(MotifDecoder())
    optimiser = Optimiser(decoder.parameters(), muon=True)
    pool: deque[Task] = deque(maxlen=_POOL)
    for step in trange(recipe.steps, desc="training", disable=None):
        for _ in range(int(step % _NEW_PAIR_EVERY == 0) if step else min(_FIRST_PAIRS, recipe.steps)):
            photo, painting = (paths[int(random.integers(len(paths)))] for paths in (photos, paintings))
            pool.extend(_examples(photo, painting, measurer.encoder, decoder, random))
        crops = [_crop(pool[index], random) for index in random.integers(len(pool), size=recipe.batch)]
        task = Task(
            *(torch.cat(part).contiguous(memory_format=torch.channels_last) for part in zip(*crops, strict=True))
        )
        loss = _loss(decoder(task), task.wanted, measurer.encoder, random)
        if not loss.isfinite():
            raise Internal(f"the loss is not finite at step {step + 1}")
        loss.backward()
        optimiser.step(recipe.rate * min((step + 1) / 30, 1, (recipe.steps - step) / recipe.steps / 0.7))
    save_motif_decoder(decoder, out, {"texture": measurer.fingerprint, "recipe": recipe.model_dump()})


@torch.no_grad()
def _examples(
    photo: Path, painting: Path, encoder: TextureEncoder, decoder: MotifDecoder, random: np.random.Generator
) -> list[Task]:
    """What the decoder meets when it repaints the photo, once that is moved some way to the painting's colours."""
    style = load(painting).resize((320, 320))
    own, theirs = np.asarray(load(photo).resize((256, 256)), np.float32), np.asarray(style, np.float32)[::4, ::4]
    gain = np.clip(theirs.std((0, 1)) / (own.std((0, 1)) + 1), 0.5, 2)
    moved = (own - own.mean((0, 1))) * gain + theirs.mean((0, 1))
    guide = (own + (moved - own) * random.uniform(0.3, 1)).clip(0, 255).astype(np.uint8)
    hold = random.choice(np.array([0, 0, 0, 0.6], np.float32), (2, 2))
    return list(
        climb(Ladder(guide, hold, encoder.taps[0].device), Codebook.of(style, encoder, QUICK_SCALES), encoder, decoder)
    )


def _crop(example: Task, random: np.random.Generator) -> Task:
    top, left = (int(random.integers(length - _CROP + 1)) for length in example.own.shape[2:])
    parts = (
        maps[:, :, top * step : (top + _CROP) * step, left * step : (left + _CROP) * step]
        for maps, step in zip(example, (CELL, CELL, 1, 1), strict=True)
    )
    return Task(*parts)


def _loss(pictures: Tensor, wanted: Tensor, encoder: TextureEncoder, random: np.random.Generator) -> Tensor:
    """The square roots keep busy paintings from drowning calm ones."""
    # A shift keeps the decoder from patterns that only work in step with the encoder's grid.
    down, right = random.integers(-1, 2, 2).tolist()
    shifted = F.pad(pictures, [1] * 4, "reflect")[:, :, 1 + down :, 1 + right :]
    found = hypercolumns(shifted[:, :, : pictures.shape[2], : pictures.shape[3]], encoder)
    missed = (found - wanted).square().mean((1, 2, 3))
    # Where neighbours ask for different things, their mean is dull. The covariance asks for the contrast back.
    centre = wanted.mean((2, 3), keepdim=True)
    covariance = gram(wanted - centre)
    flat = (gram(found - centre) - covariance).square().sum((1, 2)) / (covariance.square().sum((1, 2)).sqrt() + 1)
    # The hypercolumns hardly see a one-pixel checkerboard.
    rough = pictures.diff(dim=2).diff(dim=3).square().mean((1, 2, 3))
    # The cheapest way to give a cell texture is to give every cell the same, which shows as plaid.
    phases = F.avg_pool2d(F.pixel_unshuffle(pictures, CELL), 4).unflatten(1, (3, CELL, CELL))
    plaid = sum(phases.diff(n=2, dim=axis).square().mean((1, 2, 3, 4, 5)) for axis in (2, 3))
    # Left alone, the decoder strengthens edges with coloured fringes.
    chroma = pictures - pictures.mean(1, keepdim=True)
    fringes = sum(chroma.diff(n=2, dim=axis).square().mean((1, 2, 3)) for axis in (2, 3))
    faults = _SMOOTH_WEIGHT * rough + _PLAID_WEIGHT * plaid + _FRINGE_WEIGHT * fringes
    return (missed + _GRAM_WEIGHT * flat / found.shape[1] + faults + 1e-4).sqrt().mean()
