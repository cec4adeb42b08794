"""Painting folders into a folder. No input is overwritten, and a run that is started again resumes.

Without `force`, the only file that is ever replaced is a result whose photo has been edited since.
"""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from brushwork.api import batches
from brushwork.api.clip_messages import ClipResult
from brushwork.api.errors import Error, Incompatible, InvalidInput, NotFound, Unauthenticated, Unavailable
from brushwork.api.files import write_atomic
from brushwork.api.messages import FORMATS, Format, Info, PaintRequest, Result
from brushwork.api.reading import read
from brushwork.catalogue.listing import list_pictures
from brushwork.client import folder_record
from brushwork.client.folder_record import Origin, Records, digest

Status = Literal["painted", "replaced", "unchanged", "passed over", "failed"]

_SUFFIXES = {format: suffix for suffix, format in reversed(FORMATS.items())}  # the first of each
_FAIL_ALL = (NotFound, Incompatible, Unauthenticated, Unavailable)  # the style's or the server's fault, not a photo's


@dataclass(frozen=True)
class Task:
    photo: Path
    outs: Sequence[Path]  # the files it may become, the likeliest first: which one can depend on its transparency


@dataclass(frozen=True)
class FolderPlan:
    folder: Path
    jobs: list[Task] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)  # with the reason


@dataclass(frozen=True)
class Outcome:
    """What became of one file."""

    photo: Path
    status: Status
    out: Path | None = None
    result: Result | ClipResult | None = None
    error: Error | None = None
    notes: tuple[str, ...] = ()


class FolderReport(dict[Path, Path | Error]):
    """For each photo that needed painting, its file or its error. `files` has every file under its status."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        super().__init__()
        self.files: dict[Status, list[Path]] = {status: [] for status in get_args(Status)}
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        self.files[outcome.status].append(outcome.photo)
        if outcome.status != "unchanged" and (became := outcome.error or outcome.out):
            self[outcome.photo] = became

    @property
    def summary(self) -> str:
        return ", ".join(f"{len(files):,} {status}" for status, files in self.files.items())


def plan(sources: Sequence[Path], folder: Path, format: Format | None) -> FolderPlan:
    """A folder's layout is kept."""
    if not os.path.isdir(folder) and (folder.suffix.lower() in FORMATS or os.path.lexists(folder)):
        raise InvalidInput(f"the results cannot all go to {folder}; give a folder")
    suffixes = [_SUFFIXES[format]] if format else [".jpg", ".png"]
    made, records = FolderPlan(folder), Records()
    for source in dict.fromkeys(sources):
        if os.path.isdir(source):
            listing = list_pictures(source)
            unfit = _not_photos(listing.pictures, source, folder, records)
            made.passed_over.update(listing.passed_over | unfit)
            names = {photo: photo.relative_to(source) for photo in listing.pictures if photo not in unfit}
        else:
            names = {source: Path(source.name)}
        made.jobs.extend(Task(photo, [folder / name.with_suffix(s) for s in suffixes]) for photo, name in names.items())
    if not made.jobs:
        reasons = "".join(
            f"; {count:,} passed over: {why}" for why, count in Counter(made.passed_over.values()).items()
        )
        raise NotFound(f"no pictures in {', '.join(map(str, sources))}{reasons}")
    taken: dict[str, Task] = {}
    for job in made.jobs:
        if (first := taken.setdefault(str(job.outs[0]).casefold(), job)) is not job:  # many disks ignore case
            raise InvalidInput(f"{first.photo} and {job.photo} would both be written to {first.outs[0]}; rename one")
    return made


def _not_photos(pictures: list[Path], source: Path, folder: Path, records: Records) -> dict[Path, str]:
    """Results that lie among the photos are not painted again, unless `source` is itself a folder of results."""
    source, folder = _real(source), _real(folder)
    recorded = {picture: {home for home, _ in records.origins(picture)} for picture in pictures}
    if all(homes and homes <= {source, *source.parents} - {folder} for homes in recorded.values()):
        return {}
    unfit = {}
    for picture, homes in recorded.items():
        if homes:
            unfit[picture] = "painted by Brushwork"
        elif folder not in (source, *source.parents) and folder in _real(picture).parents:
            unfit[picture] = "in the output folder"
        elif os.path.exists(picture) and not os.path.isfile(picture):
            unfit[picture] = "a pipe or a device"
    return unfit


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links


def protect(jobs: Sequence[Task], other_inputs: Iterable[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        return (status := path.stat()).st_dev, status.st_ino

    taken = {identity(path) for path in (*(job.photo for job in jobs), *other_inputs) if os.path.isfile(path)}
    for out in (out for job in jobs for out in job.outs):
        if os.path.exists(out) and identity(out) in taken:
            raise InvalidInput(f"{out} is one of the inputs, and would be overwritten; choose another output")


def paint(
    plan: FolderPlan, settings: PaintRequest, info: Info, paint_one: Callable[[bytes], Result], *, force: bool
) -> Generator[Outcome, None, None]:
    """One outcome for each file of the plan. Closing this cancels the work under way."""
    run = _Run(plan.folder, _style_digest(settings, info), paint_one, force=force)
    for path, reason in plan.passed_over.items():
        yield Outcome(path, "passed over", notes=(reason,))
    with closing(batches.blocking_outcomes(plan.jobs, run.paint, batches.window_for(settings.options))) as painted:
        for job, outcome in zip(plan.jobs, painted, strict=True):
            if isinstance(outcome, _FAIL_ALL):
                raise outcome
            if isinstance(outcome, tuple):
                yield run.write(job, *outcome)
            else:
                yield Outcome(job.photo, "failed", error=outcome) if isinstance(outcome, Error) else outcome


def _style_digest(settings: PaintRequest, info: Info) -> str:
    """Of all that decides a result but its photo. Defaults are left out, so a new option outdates no result."""

    def given(message: Any) -> list[tuple[str, Any]]:
        values = [(each.name, getattr(message, each.name), each.default) for each in fields(message)]
        return sorted((name, digest(v) if isinstance(v, bytes) else v) for name, v, default in values if v != default)

    searched = any(style.text or style.title for style in settings.styles)
    styles, options = list(map(given, settings.styles)), given(settings.options)
    gallery = info.gallery.fingerprint if searched else ""
    return digest(ascii((styles, options, digest(settings.mask), info.model.fingerprint, gallery)).encode())


class _Run:
    def __init__(self, folder: Path, style: str, paint_one: Callable[[bytes], Result], *, force: bool) -> None:
        self._folder, self._style, self._paint_one, self._force = folder, style, paint_one, force
        self._records = Records()

    def paint(self, job: Task) -> Outcome | tuple[Origin, Result]:
        """Runs in one of several threads, and writes nothing."""
        photo = read(job.photo, "photo")
        origin = Origin(digest(photo), digest(os.fsencode(_real(job.photo))), self._style)
        for out in () if self._force else job.outs:
            if any((old.photo, old.style) == (origin.photo, origin.style) for old in self._origins(out)):
                return Outcome(job.photo, "unchanged", out)
        self._check_free(job.outs[0], origin)
        return origin, self._paint_one(photo)

    def write(self, job: Task, origin: Origin, result: Result) -> Outcome:
        out = next(path for path in job.outs if FORMATS[path.suffix] == result.format)
        status: Status = "replaced" if os.path.lexists(out) else "painted"
        try:
            self._check_free(out, origin)
            folder_record.add(self._folder, out.name, result.data, origin)
            write_atomic(out, result.data)
        except Error as error:
            return Outcome(job.photo, "failed", error=error)
        older = (
            f"{path} is from an earlier run, and is kept" for path in job.outs if path != out and self._origins(path)
        )
        return Outcome(job.photo, status, out, result, notes=(*result.notes, *older))

    def _origins(self, out: Path) -> list[Origin]:
        return [origin for _, origin in self._records.origins(out)]

    def _check_free(self, out: Path, origin: Origin) -> None:
        if self._force or not os.path.lexists(out):
            return
        origins = self._origins(out)
        places = [old.place for old in origins if old.style == origin.style]
        if origin.place in places:
            return
        if places:
            why = "was painted from another photo"
        elif origins:
            why = "was painted in another style, or with other options or another model"
        else:
            why = "exists, and Brushwork has no record of making it"
        raise InvalidInput(f"{out} {why}. It is kept: choose another folder, or replace it with --force")
