"""`brushwork paint`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from brushwork.calls import Calls
from brushwork.cli.common import Commands, add_backend, backend, command, complain, print_json, printable
from brushwork.errors import Error, InvalidInput, NotFound
from brushwork.messages import Format, Options, Progress, Result, Style
from brushwork.reading import read
from brushwork.store import write_atomic
from brushwork.works import picture_files

_FORMATS: dict[str, Format] = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png", ".webp": "webp"}
_SUFFIXES: dict[Format, str] = {"jpeg": ".jpg", "png": ".png", "webp": ".webp"}


class _StylePart(argparse.Action):
    """Collects the style flags in order. `--weight` belongs to the style before it, `--title` to its `--text`."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        styles: list[dict[str, Any]] = options.styles
        last = styles[-1] if styles else {}
        if self.dest == "weight" and not last:
            parser.error("--weight comes after the style that it weighs")
        if self.dest == "weight" or ({self.dest, *last} - {"weight"} == {"text", "title"} and self.dest not in last):
            last[self.dest] = value
        else:
            options.styles = [*styles, {self.dest: value}]


def register(commands: Commands) -> None:
    parser = command(commands, "paint", _paint, "paint photos")
    parser.set_defaults(styles=[])
    parser.add_argument("photos", metavar="PHOTO", type=Path, nargs="+", help="picture files, or folders of them")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a .jpg, .png or .webp file, or a folder")
    style = parser.add_argument_group("style", "Give one, or several to blend them.")
    style.add_argument("--text", action=_StylePart, help="describe the style")
    style.add_argument("--title", action=_StylePart, help="the title of a work, real or imagined")
    style.add_argument("--artist", action=_StylePart, help="see `brushwork artists`")
    style.add_argument("--painting", action=_StylePart, metavar="ID", help="see `brushwork search`")
    style.add_argument("--style", action=_StylePart, dest="image", help="your own style image")
    style.add_argument("--weight", action=_StylePart, type=float, help="the share of the style before it (default 1)")
    parser.add_argument(
        "--strength", type=float, default=Options.strength, metavar="0..1", help="0 is the photo itself"
    )
    parser.add_argument("--stroke", type=float, metavar="F", help="stroke size; 1 paints pixel for pixel")
    parser.add_argument("--keep-colors", action="store_true", help="take only the brushwork")
    parser.add_argument("--mask", type=Path, metavar="IMAGE", help="paint only where this picture is white")
    parser.add_argument("--refine", action="store_true", help="slower, and closer to the painting")
    parser.add_argument("--seed", type=int, default=Options.seed, metavar="N", help="places the strokes differently")
    parser.add_argument(
        "--format", choices=list(_SUFFIXES), help="for a folder; the default is JPEG, or PNG if transparent"
    )
    parser.add_argument("--quality", type=int, default=Options.quality, metavar="1..100", help="of JPEG and WebP")
    parser.add_argument("--force", action="store_true", help="in a folder, paint again results that exist")
    add_backend(
        parser, "model", "gallery", "encoder", "triton", "redis", "refine_network", "refine_weights", "refine_recipe"
    )


def _paint(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    if not options.styles:
        raise InvalidInput("give a style: --text, --artist, --painting or --style")
    images = [Path(part["image"]) for part in options.styles if "image" in part]
    blend = [Style(**part | {"image": read(part.get("image"), "style image")}) for part in options.styles]
    single = (
        len(options.photos) == 1 and not options.photos[0].is_dir() and options.out.suffix and not options.out.is_dir()
    )
    format = _single_format(options) if single else options.format
    keywords: dict[str, Any] = {
        name: getattr(options, name) for name in ("strength", "stroke", "keep_colors", "refine", "seed", "quality")
    }
    Options(**keywords)  # refuse bad values before any model loads
    keywords |= {"blend": blend, "mask": read(options.mask, "mask") or None, "format": format}
    jobs = [(options.photos[0], [options.out])] if single else _plan(options.photos, options.out, format)
    _protect(
        [*(photo for photo, _ in jobs), *images, *filter(None, [options.mask])], [o for _, outs in jobs for o in outs]
    )
    todo = jobs if single or options.force else [job for job in jobs if not any(out.exists() for out in job[1])]
    if len(todo) < len(jobs):
        complain(f"{len(jobs) - len(todo)} results exist already and are kept; --force paints them again")
    failures = 0
    with backend(options) as studio:
        for photo, outs in tqdm(todo, unit="photo", disable=len(todo) < 2 or None):
            try:
                result = _paint_one(studio, photo, keywords)
            except Error as error:
                if len(jobs) == 1 or not isinstance(error, InvalidInput):
                    raise
                failures += 1
                with tqdm.external_write_mode():
                    complain(f"{photo}: {error}")
                continue
            out = next(path for path in outs if _FORMATS[path.suffix.lower()] == result.format)
            replaced = out.exists()
            write_atomic(out, result.data)
            with tqdm.external_write_mode():
                _announce(photo, out, result, replaced=replaced, as_json=options.json)
    if failures:
        complain(f"{failures} of {len(todo)} photos failed")
    return int(failures > 0)


def _paint_one(studio: Calls, photo: Path, keywords: dict[str, Any]) -> Result:
    from tqdm import tqdm

    if not keywords["refine"]:
        return studio.paint(photo, **keywords)
    with tqdm(desc="refining", unit="step", leave=False, disable=None) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.steps
            bar.update(progress.step - bar.n)

        return studio.paint(photo, progress=show, **keywords)


def _single_format(options: argparse.Namespace) -> Format:
    format = _FORMATS.get(options.out.suffix.lower())
    if format is None:
        raise InvalidInput(
            f"cannot write {options.out.suffix}: end the name in {', '.join(_FORMATS)}, or give an existing folder"
        )
    if options.format not in (None, format):
        raise InvalidInput(f"--format {options.format} does not fit the name {options.out}")
    return format


def _plan(sources: Sequence[Path], folder: Path, format: Format | None) -> list[tuple[Path, list[Path]]]:
    """Each photo, with the files it may become. A folder's layout is kept."""
    if folder.suffix.lower() in _FORMATS and not folder.is_dir():
        raise InvalidInput(f"several photos cannot all go to {folder}; give a folder")
    suffixes = [_SUFFIXES[format]] if format else [".jpg", ".png"]
    jobs = []
    for source in sources:
        # Results kept inside the folder of photos are not photos for the next run.
        nested = source.is_dir() and source.resolve() in folder.resolve().parents
        for photo in picture_files(source) if source.is_dir() else [source]:
            if not (nested and folder.resolve() in photo.resolve().parents):
                name = photo.relative_to(source) if source.is_dir() else Path(photo.name)
                jobs.append((photo, [folder / name.with_suffix(suffix) for suffix in suffixes]))
    if not jobs:
        raise NotFound(f"no pictures in {', '.join(map(str, sources))}")
    names = [str(outs[0]).casefold() for _, outs in jobs]  # many disks ignore case
    clash, count = Counter(names).most_common(1)[0]
    if count > 1:
        (first, outs), (second, _), *_ = (job for job, name in zip(jobs, names, strict=True) if name == clash)
        raise InvalidInput(f"{first} and {second} would both be written to {outs[0]}; rename one")
    return jobs


def _protect(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        return (status := path.stat()).st_dev, status.st_ino

    taken = {identity(path) for path in inputs if path.exists()}
    for out in outputs:
        if out.exists() and identity(out) in taken:
            raise InvalidInput(f"{out} is one of the inputs, and would be overwritten; choose another output")


def _announce(photo: Path, out: Path, result: Result, *, replaced: bool, as_json: bool) -> None:
    if as_json:
        facts = {name: getattr(result, name) for name in ("painting", "paintings", "cached", "timings", "notes")}
        print_json({"photo": str(photo), "out": str(out), "replaced": replaced, **facts})
        return
    after = f": after {' and '.join(map(str, result.paintings))}" if result.paintings else ""
    print(printable(f"{out}{' (replaced)' if replaced else ''}{after}"))
    for note in result.notes:
        complain(note)
