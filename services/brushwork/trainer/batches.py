"""Training batches. Each is a function of the seed, the step and the rank, so a run resumes exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageEnhance
from torch import Tensor

from brushwork.imaging import palette
from brushwork.imaging.palette import Colours
from brushwork.models.dabs import ORIGINS
from brushwork.models.measure import standard_size, to_tensor
from brushwork.models.model import Model
from brushwork.models.painter import recolour
from brushwork.signature import TYPICAL_WORKS, Signature
from brushwork.trainer.corpus import Painting, PatchStore, load
from brushwork.trainer.handling import handling
from brushwork.trainer.recipes import Phase

Random = np.random.Generator


@dataclass(frozen=True)
class Batch:
    photos: Tensor
    canvases: Tensor  # the photos in the style's colours: what the generator sees
    origins: Tensor
    shift: tuple[int, int]  # of the window that losses see, as shares of 256
    random: Random  # for the losses' own draws
    signature: Signature | None = None  # one style for the whole batch, so that its statistics can be pooled
    patches: Sequence[Tensor] = ()  # of that style, for each level
    handling: Tensor = field(default_factory=lambda: torch.zeros(3))
    featured: bool = False
    row: int | None = None  # the artist whose learned row joins the signature's code
    labels: Tensor | None = None  # artists, for the discriminator and for a label-only generator
    paintings: Tensor | None = None  # real crops by those artists

    @property
    def liberty(self) -> float:
        """How freely to treat the photo. Whoever names an artist or a famous painting expects to see the hand."""
        return 1.8 if self.featured or self.row is not None else 1


def crop(image: Image.Image, side: int, zoom: float, random: Random) -> Image.Image:
    """A random square of `side` x `zoom` pixels, or the largest that fits, resized to `side`."""
    span = min(round(side * zoom), *image.size)
    left, top = (int(random.integers(length - span + 1)) for length in image.size)
    square = image.resize((side, side), Image.Resampling.BICUBIC, (left, top, left + span, top + span))
    return square.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if random.random() < 0.5 else square


def stack(images: Sequence[Image.Image]) -> Tensor:
    return torch.cat([to_tensor(image) for image in images]).contiguous(memory_format=torch.channels_last)


@lru_cache(maxsize=100_000)
def _colours(path: Path) -> Colours:
    return Colours.of(palette.sample(load(path)))


class Batches:
    def __init__(
        self,
        model: Model,
        photos: Sequence[Path],
        paintings: Sequence[Painting],
        patches: PatchStore,
        *,
        seed: int,
        rank: int,
    ) -> None:
        self._model, self._photos, self._paintings = model, photos, paintings
        self._seed, self._rank = seed, rank
        self._device = model.measurer.device
        portfolios = {i: [p for p in paintings if p.artist == name] for i, name in enumerate(model.names)}
        self._portfolios = {label: works for label, works in portfolios.items() if works}
        self._patches = patches.get
        self._typical = {
            label: _nearest(works, model.artists[label].signature) for label, works in self._portfolios.items()
        }
        self._featured = [painting for painting in paintings if painting.featured]
        scores = np.array([painting.signature.boldness for painting in paintings])
        odds = (scores / np.median(scores)).clip(0.3, 2) ** 1.5
        self._odds = odds / odds.sum()

    def get(self, phase: Phase, step: int, draw: int = 0) -> Batch:
        """`draw` tells apart the several batches of one step. All ranks agree on the kind of step."""
        kind = np.random.default_rng([self._seed, step]).random()
        random = np.random.default_rng([self._seed, step, draw, self._rank + 1])
        paths = [self._photos[i] for i in random.integers(len(self._photos), size=phase.batch)]
        if self._model.config.local and random.random() < 0.5:
            paths = paths[:1] * phase.batch
        crops = [crop(load(path), phase.crop, 2 ** random.uniform(-0.7, 0.7), random) for path in paths]
        if self._model.config.local and random.random() < 0.25:
            crops = _relit(crops, random)
        photos = stack(crops).to(self._device)
        origins = torch.from_numpy(random.integers(ORIGINS, size=(phase.batch, 2))).to(self._device)
        batch = Batch(photos, photos, origins, (int(random.integers(256)), int(random.integers(256))), random)
        if kind < phase.artists and self._portfolios:
            batch = self._after_artists(batch, phase, random)
        elif kind < phase.artists + phase.featured and self._featured:
            batch = self._after(batch, [self._featured[random.integers(len(self._featured))]])
        else:
            batch = self._after(batch, [self._paintings[random.choice(len(self._odds), p=self._odds)]])
        if batch.signature is None:
            return batch
        # Together the crops stand for one photo, so they get one colour map.
        colours = Colours.of(np.concatenate([palette.sample(image) for image in crops]))
        return replace(batch, canvases=_move(photos, [colours] * phase.batch, batch.signature))

    def _after(self, batch: Batch, works: Sequence[Painting]) -> Batch:
        levels = zip(*(self._patches(work) for work in works), strict=True)
        patches = [torch.cat(level)[:: len(works)].to(self._device, torch.float32) for level in levels]
        handled = torch.stack([handling(work.path) for work in works]).mean(0)
        return replace(
            batch, signature=works[0].signature, patches=patches, handling=handled, featured=works[0].featured
        )

    def _after_artists(self, batch: Batch, phase: Phase, random: Random) -> Batch:
        local = self._model.config.local
        labels = random.choice(list(self._portfolios), size=1 if local else phase.batch).repeat(
            phase.batch if local else 1
        )
        works = [self._portfolios[label][random.integers(len(self._portfolios[label]))] for label in labels]
        batch = replace(batch, labels=torch.from_numpy(labels).to(self._device))
        if local and phase.adversarial and random.random() < 0.6:
            # After one painting, against crops of the same: only the brushwork can give the result away.
            works = works[:1] * phase.batch
            batch = self._after(batch, works[:1])
        elif local:
            label = int(labels[0])
            batch = replace(
                self._after(batch, self._typical[label]), signature=self._model.artists[label].signature, row=label
            )
        if not phase.adversarial:
            return batch
        images = [standard_size(load(work.path)) if local else load(work.path) for work in works]
        real = stack([crop(image, phase.crop, 1, random) for image in images]).to(self._device)
        if batch.row is not None and batch.signature is not None:
            real = _move(real, [_colours(work.path) for work in works], batch.signature).clamp(-1, 1)
        return replace(batch, paintings=real)


def _relit(crops: Sequence[Image.Image], random: Random) -> list[Image.Image]:
    """Darker or paler, and greyer: photo collections hold few night scenes, white grounds and monochromes."""
    curve = (255 * np.linspace(0, 1, 256) ** 2 ** random.uniform(-1, 1.3)).round().astype(int).tolist()
    saturation = random.random()
    return [ImageEnhance.Color(image.point(curve * 3)).enhance(saturation) for image in crops]


def _nearest(works: Sequence[Painting], signature: Signature | None) -> list[Painting]:
    """The works that an artist's signature was blended from."""
    if signature is None:
        return []
    wanted = signature.descriptor()
    return sorted(works, key=lambda work: float(np.linalg.norm(work.signature.descriptor() - wanted)))[:TYPICAL_WORKS]


def _move(images: Tensor, colours: Sequence[Colours], signature: Signature) -> Tensor:
    maps = [palette.transfer(each, Colours(signature.mean, signature.covariance)) for each in colours]
    return recolour(images, torch.from_numpy(np.stack(maps)).to(images.device))
