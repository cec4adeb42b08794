"""A training run, from folders of pictures to a model folder. Started again, it resumes."""

import copy
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import distributed

from brushwork import allocator
from brushwork.errors import Incompatible, InvalidInput
from brushwork.models.measure import Measurer
from brushwork.models.model import LearnedArtist, Model, load_measurer, load_model, save_model
from brushwork.signature import Signature, typical
from brushwork.store import fingerprint, write_atomic
from brushwork.trainer.batches import Batches
from brushwork.trainer.checkpoint import load_checkpoint, save_checkpoint
from brushwork.trainer.corpus import Painting, PatchStore, Survey, lot, portfolios, warn_of
from brushwork.trainer.objective import Objective
from brushwork.trainer.recipes import Recipe
from brushwork.trainer.report import Report

_FIT_PAINTINGS = 4000


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    photos: Sequence[Path]
    paintings: Sequence[Path]
    out: Path  # becomes the model folder; the run's own files go in its `training` folder
    featured: Sequence[Path] = ()
    artist: str = ""  # the painter of every painting, in place of what the paths say
    start_from: Path | None = None
    texture: Path | None = None  # a texture encoder's weights, in place of the starting or shipped model's
    checkpoint_seconds: float = 120


def train(job: Job) -> None:
    allocator.keep_freed_memory()
    with _processes() as rank:
        start = load_model(job.start_from) if job.start_from else None
        measurer = Measurer(job.texture) if job.texture else start.measurer if start else load_measurer()
        folder = job.out / "training"
        with _first_rank_first(rank):
            photos, paintings = _survey(job, Survey(folder / "measured.sqlite", measurer, quiet=rank > 0), rank)
        torch.manual_seed(job.recipe.seed)
        model = _starting_model(job.recipe, paintings, measurer, start)
        frozen = len(start.artists) if start and job.recipe.only_new_artists else 0
        batches = Batches(
            model, photos, paintings, PatchStore(folder / "patches", measurer), seed=job.recipe.seed, rank=rank
        )
        objective = Objective(model, job.recipe, batches, frozen_rows=frozen)
        average = copy.deepcopy(model, {id(measurer): measurer}).eval().requires_grad_(False)
        parts = objective.parts | {"average": average}
        # What must not change under a checkpoint. Phases may, so that a run can be extended.
        identity = fingerprint(repr((model.config, model.names, measurer.fingerprint, job.recipe.optimiser)).encode())
        checkpoint, done = folder / "checkpoint.safetensors", 0
        if checkpoint.exists():
            state = load_checkpoint(checkpoint)
            if state["identity"] != identity:
                raise Incompatible(f"{checkpoint} is of another network or other artists; train into a new folder")
            for name, part in parts.items():
                part.load_state_dict(state[name])
            done = state["step"]
        if rank > 0:
            for step in range(done, job.recipe.steps):
                objective.step(step)
            return
        write_atomic(folder / "recipe.json", job.recipe.model_dump_json(indent=1).encode())
        report = Report(folder, start=done, steps=job.recipe.steps)
        saved = time.monotonic()
        try:
            for step in range(done, job.recipe.steps):
                report.step(step + 1, objective.step(step))
                _follow(average, model, min(job.recipe.average, step / (step + 10)))
                if step + 1 == job.recipe.steps or time.monotonic() - saved > job.checkpoint_seconds:
                    state = {name: part.state_dict() for name, part in parts.items()}
                    save_checkpoint(checkpoint, state | {"step": step + 1, "identity": identity})
                    save_model(average, job.out)
                    report.samples(step + 1, average, photos[:: len(photos) // 2 + 1], _shown(model, paintings))
                    saved = time.monotonic()
            save_model(average, job.out)
        finally:
            report.close()


@contextmanager
def _processes() -> Iterator[int]:
    """This process's rank. Under torchrun it joins the others."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield 0
        return
    if cuda := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if cuda else "gloo")
    try:
        yield distributed.get_rank()
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


@contextmanager
def _first_rank_first(rank: int) -> Iterator[None]:
    if rank > 0:
        distributed.barrier()
    yield
    if rank == 0 and distributed.is_initialized():
        distributed.barrier()


def _survey(job: Job, survey: Survey, rank: int) -> tuple[list[Path], list[Painting]]:
    photos = survey.photos(job.photos)
    paintings = [p for p in survey.paintings(job.paintings, artist=job.artist) if lot(p.digest) >= job.recipe.holdout]
    paintings += survey.paintings(job.featured, featured=True, artist=job.artist)
    if rank == 0:
        warn_of(survey.skipped)
    if not photos or not paintings:
        raise InvalidInput(f"found {len(photos)} usable photos and {len(paintings)} usable paintings; both are needed")
    return photos, paintings


def _starting_model(recipe: Recipe, paintings: list[Painting], measurer: Measurer, start: Model | None) -> Model:
    known = start.artists if start else []
    found = portfolios(paintings, at_least=recipe.min_portfolio)
    new = [
        LearnedArtist(name, typical([work.signature for work in works]))
        for name, works in found.items()
        if name not in {artist.name for artist in known}
    ]
    config = start.config if start else recipe.generator
    if config.preset != recipe.generator.preset:
        raise InvalidInput(
            f"the starting model is `{config.preset}`, and the recipe trains `{recipe.generator.preset}`"
        )
    if start and new and not config.local:
        raise InvalidInput(f"a `{config.preset}` model cannot take new artists, such as {new[0].name}")
    if recipe.only_new_artists and not (start and new):
        raise InvalidInput("no new artist was found: name one that the model lacks with --artist")
    if not config.local:
        if not found:
            raise InvalidInput("no artists were found: put each one's paintings in a folder of that name")
        config = replace(config, code_size=len(known + new))
    model = Model(config, known + new, measurer)
    if start:
        state = start.state_dict()
        if model.rows is not None:
            state["rows"] = torch.cat([state["rows"], model.rows.detach()[len(known) :]])
        model.load_state_dict(state)
    elif model.coder is not None:
        some = paintings[:: len(paintings) // _FIT_PAINTINGS + 1]
        model.coder.fit(torch.from_numpy(np.stack([painting.signature.descriptor() for painting in some])))
    model.train()
    for name, parameter in model.named_parameters():
        parameter.requires_grad_(name == "rows" or not recipe.only_new_artists)
    return model.to(measurer.device)


@torch.no_grad()
def _follow(average: Model, model: Model, decay: float) -> None:
    torch._foreach_lerp_(list(average.parameters()), list(model.parameters()), 1 - decay)


def _shown(model: Model, paintings: list[Painting]) -> list[Signature | int]:
    trained = [i for i, name in enumerate(model.names) if any(painting.artist == name for painting in paintings)]
    featured = [painting.signature for painting in paintings if painting.featured and model.coder]
    return [*featured[-3:], *trained[-2:]]
