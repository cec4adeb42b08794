"""`brushwork paint` and `brushwork sheet`."""

import argparse
from pathlib import Path
from typing import Any

from brushwork import folders
from brushwork.calls import Calls, group_styles
from brushwork.cli.common import Commands, add_backend, backend, command, complain, print_json, printable
from brushwork.errors import InvalidInput
from brushwork.messages import Format, Options, Progress, Result
from brushwork.reading import read

_OPTIONS = ("strength", "stroke", "keep_colors", "seed", "quality")


class _StyleField(argparse.Action):
    """Collects the style flags in order."""

    def __call__(self, parser: object, options: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        options.styles = [*options.styles, (self.dest, value)]


def register(commands: Commands) -> None:
    parser = command(commands, "paint", _paint, "paint photos")
    parser.set_defaults(styles=[])
    parser.add_argument("photos", metavar="PHOTO", type=Path, nargs="+", help="picture files, or folders of them")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a .jpg, .png or .webp file, or a folder")
    style = parser.add_argument_group("style", "Give one, or several to blend them.")
    style.add_argument("--text", action=_StyleField, help="describe the style")
    style.add_argument("--title", action=_StyleField, help="the title of a work, real or imagined")
    style.add_argument("--artist", action=_StyleField, help="see `brushwork artists`")
    style.add_argument("--painting", action=_StyleField, metavar="ID", help="see `brushwork search`")
    style.add_argument("--style", action=_StyleField, type=Path, metavar="IMAGE", help="your own style image")
    style.add_argument("--weight", action=_StyleField, type=float, help="the share of the style before it (default 1)")
    _add_options(parser)
    parser.add_argument("--mask", type=Path, metavar="IMAGE", help="paint only where this picture is white")
    parser.add_argument("--refine", action="store_true", help="slower, and closer to the painting")
    parser.add_argument(
        "--format", choices=list(folders.SUFFIXES), help="for a folder; the default is JPEG, or PNG if transparent"
    )
    parser.add_argument("--force", action="store_true", help="in a folder, paint again results that exist")
    add_backend(
        parser, "model", "gallery", "encoder", "triton", "redis", "refine_network", "refine_weights", "refine_recipe"
    )

    parser = command(commands, "sheet", _sheet, "show one photo in the styles of the best matches")
    parser.set_defaults(format=None)
    parser.add_argument("photo", metavar="PHOTO", type=Path, help="a picture file")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a .jpg, .png or .webp file")
    parser.add_argument("--text", default="", help="describe the style")
    parser.add_argument("--title", help="the title of a work, real or imagined")
    parser.add_argument("--artist", help="only this artist's paintings")
    parser.add_argument("-k", type=int, default=5, metavar="N", help="how many matches (default 5)")
    _add_options(parser)
    add_backend(parser, "model", "gallery", "encoder")


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strength", type=float, default=Options.strength, metavar="0..1", help="0 is the photo")
    parser.add_argument("--stroke", type=float, metavar="F", help="stroke size; 1 paints pixel for pixel")
    parser.add_argument("--keep-colors", action="store_true", help="take only the brushwork")
    parser.add_argument("--seed", type=int, default=Options.seed, metavar="N", help="places the strokes differently")
    parser.add_argument("--quality", type=int, default=Options.quality, metavar="1..100", help="of JPEG and WebP")


def _keywords(options: argparse.Namespace, format: Format | None) -> dict[str, Any]:
    keywords: dict[str, Any] = {name: getattr(options, name) for name in _OPTIONS} | {"format": format}
    Options(**keywords)  # refuse bad values before any model loads
    return keywords


def _paint(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    if not options.styles:
        raise InvalidInput("give a style: --text, --artist, --painting or --style")
    single = (
        len(options.photos) == 1 and not options.photos[0].is_dir() and options.out.suffix and not options.out.is_dir()
    )
    keywords = _keywords(options, _single_format(options) if single else options.format)
    keywords |= {"blend": group_styles(options.styles), "mask": read(options.mask, "mask") or None}
    keywords["refine"] = options.refine
    if single:
        jobs = [folders.Job(options.photos[0], [options.out])]
    else:
        jobs = folders.plan(options.photos, options.out, options.format)
    folders.protect(jobs, [*(path for name, path in options.styles if name == "style"), *filter(None, [options.mask])])
    todo = jobs if single or options.force else [job for job in jobs if not job.done]
    if len(todo) < len(jobs):
        complain(f"{len(jobs) - len(todo)} results exist already and are kept; --force paints them again")
    failures = 0
    with backend(options) as studio:
        photos = [job.photo for job in todo]
        outcomes = (
            studio.paint_many(photos, **keywords) if len(jobs) > 1 else [_one(studio, p, keywords) for p in photos]
        )
        for painted in tqdm(
            folders.write(todo, outcomes), total=len(todo), unit="photo", disable=len(todo) < 2 or None
        ):
            failures += painted.error is not None
            with tqdm.external_write_mode():
                _announce(painted, as_json=options.json)
    if failures:
        complain(f"{failures} of {len(todo)} photos failed")
    return int(failures > 0)


def _one(studio: Calls, photo: Path, keywords: dict[str, Any]) -> Result:
    from tqdm import tqdm

    if not keywords["refine"]:
        return studio.paint(photo, **keywords)
    with tqdm(desc="refining", unit="step", leave=False, disable=None) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.steps
            bar.update(progress.step - bar.n)

        return studio.paint(photo, progress=show, **keywords)


def _sheet(options: argparse.Namespace) -> None:
    keywords = _keywords(options, _single_format(options))
    jobs = [folders.Job(options.photo, [options.out])]
    folders.protect(jobs, [])
    with backend(options) as studio:
        result = studio.sheet(
            options.photo, options.text, options.k, title=options.title, artist=options.artist, **keywords
        )
    (painted,) = folders.write(jobs, [result])
    _announce(painted, as_json=options.json, listed=True)


def _single_format(options: argparse.Namespace) -> Format:
    format = folders.FORMATS.get(options.out.suffix.lower())
    if format is None:
        raise InvalidInput(f"cannot write {options.out}: end the name in {', '.join(folders.FORMATS)}")
    if options.format not in (None, format):
        raise InvalidInput(f"--format {options.format} does not fit the name {options.out}")
    return format


def _announce(painted: folders.Painted, *, as_json: bool, listed: bool = False) -> None:
    result = painted.result
    if result is None:
        complain(f"{painted.photo}: {painted.error}")
    elif as_json:
        facts = {name: getattr(result, name) for name in ("painting", "paintings", "cached", "timings", "notes")}
        print_json({"photo": str(painted.photo), "out": str(painted.out), "replaced": painted.replaced, **facts})
    else:
        after = f": after {' and '.join(map(str, result.paintings))}" if result.paintings else ""
        if listed:
            after = "".join(f"\n{place}. {each}  [{each.id}]" for place, each in enumerate(result.paintings, 1))
        print(printable(f"{painted.out}{' (replaced)' if painted.replaced else ''}{after}"))
        for note in result.notes:
            complain(note)
