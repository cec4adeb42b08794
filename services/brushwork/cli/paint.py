"""`brushwork paint` and `brushwork sheet`."""

import argparse
import os
import sys
from collections import Counter
from contextlib import closing, nullcontext, redirect_stdout
from pathlib import Path
from typing import IO, Any

from brushwork.api.clip_messages import ClipResult
from brushwork.api.clips import CLIP_FORMAT_OF_SUFFIX
from brushwork.api.errors import InvalidInput, Unavailable
from brushwork.api.files import check_writable
from brushwork.api.limits import LIMITS
from brushwork.api.messages import FORMATS, Format, Options, Progress, Result, SearchRequest
from brushwork.api.reading import read
from brushwork.cli import clips
from brushwork.cli.common import Commands, add_backend, add_flags, backend, chosen, command, complain, print_json
from brushwork.client import calls, folders
from brushwork.client.calls import OPTIONS, SEARCH_FIELDS, STYLE_FIELDS, Calls
from brushwork.runtime.terminal import printable

_PIPE = "-"  # names stay text until they are compared with this, since Path would make `./-` the same


class _StyleField(argparse.Action):
    """Collects the style flags in order."""

    def __call__(self, parser: object, options: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        options.styles = [*options.styles, (self.dest, value)]


def register(commands: Commands) -> None:
    parser = command(commands, "paint", _paint, "paint photos, or a clip")
    parser.set_defaults(styles=[])
    parser.add_argument(
        "photos",
        metavar="PHOTO",
        nargs="+",
        help="picture files, folders of them, one video or animation, or - for a pipe",
    )
    parser.add_argument(
        "-o",
        "--out",
        required=True,
        help="a .jpg, .png, .webp or .tif file; for a clip .mp4, .webm, .gif or .webp; a folder; or - for a pipe",
    )
    style = parser.add_argument_group("style", "Give one, or several to blend them.")
    add_flags(style, STYLE_FIELDS.values(), action=_StyleField)
    add_flags(parser, clips.FLAGS.values())
    parser.add_argument("--mask", metavar="IMAGE", help="paint only where this picture is white")
    parser.add_argument("--force", action="store_true", help="in a folder, paint every photo and replace what is there")
    add_backend(
        parser, "model", "gallery", "encoder", "triton", "redis", "refine_network", "refine_weights", "refine_recipe"
    )

    parser = command(commands, "sheet", _sheet, "show one photo in the styles of the best matches")
    parser.add_argument("photo", metavar="PHOTO", help="a picture file, or - for a pipe")
    parser.add_argument("-o", "--out", required=True, help="a .jpg, .png, .webp or .tif file, or - for a pipe")
    add_flags(parser, SEARCH_FIELDS.values())
    add_flags(parser, [each for each in OPTIONS.values() if each.name not in ("refine", "size", "invert_mask")])
    add_backend(parser, "model", "gallery", "encoder")


def _paint(options: argparse.Namespace) -> int:
    if not (options.styles or options.medium):
        raise InvalidInput("give a style: --text, --medium, --artist, --painting or --style")
    others = [*(name for field, name in options.styles if field == "style"), *filter(None, [options.mask])]
    _check_one_pipe([*options.photos, *others])
    styles = [(field, _picture(value) if field == "style" else value) for field, value in options.styles]
    keywords = chosen(options, Options) | {"blend": calls.group_styles(styles), "mask": _picture(options.mask)}
    photo, out = options.photos[0], options.out
    one_photo = len(options.photos) == 1 and (photo == _PIPE or not os.path.isdir(photo))
    one_file = out == _PIPE or (Path(out).suffix and not os.path.isdir(out) and not out.endswith(("/", os.sep)))
    if one_photo and one_file:
        _paint_one(options, keywords, others)
        return 0
    named_as_clip = one_file and Path(out).suffix.lower() in CLIP_FORMAT_OF_SUFFIX.keys() - FORMATS
    if options.timelapse or named_as_clip or options.format not in (None, *FORMATS.values()):
        raise InvalidInput("clips are made one at a time: give one input, and a file such as out.mp4 as the output")
    if _PIPE in (*options.photos, out):
        raise InvalidInput("a pipe carries one picture: with -, give one photo, and a file or - as the output")
    return _paint_folder(options, keywords, others)


def _paint_one(options: argparse.Namespace, keywords: dict[str, Any], others: list[str]) -> None:
    photo, piped = options.photos[0], options.out == _PIPE
    can_be_still, can_be_clip = clips.kinds_of_output(options, piped=piped)
    if not (can_be_still or can_be_clip):
        raise InvalidInput(f"cannot write {options.out}: end the name in {', '.join(FORMATS | CLIP_FORMAT_OF_SUFFIX)}")
    if options.timelapse and not can_be_clip:
        raise InvalidInput(f"a timelapse is a clip: write it as one of {', '.join(CLIP_FORMAT_OF_SUFFIX)}")
    _check_target(options, photo, others)
    given = _stdin() if photo == _PIPE else photo
    with clips.looked_at(given) if can_be_clip and not options.timelapse else nullcontext((given, False)) as found:
        source, moving = found
        if moving or options.timelapse or not can_be_still:
            return _paint_clip(options, source, keywords | {"timelapse": options.timelapse})
        keywords["format"] = _still_format(options)
        data = read(source, "photo")
    with backend(options) as studio:
        result = _with_progress(studio, data, keywords)
    _deliver(result, photo, options)


def _paint_clip(options: argparse.Namespace, source: Any, keywords: dict[str, Any]) -> None:
    piped, status = options.out == _PIPE, _status(options)
    with calls.clip_files(source, sys.stdout.buffer if piped else options.out, keywords) as files:
        job = files.open()
        with backend(options) as studio, clips.progress_bar() as show:
            result = calls.paint_opened(studio, job, show)
        files.deliver(job.out)
    _tell(result, options.photos[0], status, options)


def _paint_folder(options: argparse.Namespace, keywords: dict[str, Any], others: list[str]) -> int:
    from tqdm import tqdm

    settings = calls.paint_settings(keywords)
    plan = folders.plan(list(map(Path, options.photos)), Path(options.out), settings.options.format)
    folders.protect(plan.jobs, map(_file, others))
    for reason, count in Counter(plan.passed_over.values()).items():
        first = next(path for path, why in plan.passed_over.items() if why == reason)
        complain(f"passed over {first}{f' and {count - 1:,} more' * (count > 1)}: {reason}")
    report = folders.FolderReport()
    with (
        backend(options) as studio,
        closing(calls.paint_files(studio, plan, settings, force=options.force)) as outcomes,
    ):
        try:
            with tqdm(total=len(plan.jobs), unit="photo", disable=len(plan.jobs) < 2 or None) as bar:
                for outcome in outcomes:
                    report.add(outcome)
                    bar.update(outcome.status != "passed over")
                    if outcome.result or outcome.error:
                        with tqdm.external_write_mode():
                            painted = len(report.files["painted"]) + len(report.files["replaced"])
                            _announce(outcome, as_json=options.json, first=painted == 1)
        finally:
            left = len(plan.jobs) + len(plan.passed_over) - sum(map(len, report.files.values()))
            complain(report.summary + f"; stopped with {left:,} to go" * (left > 0))
    return int(bool(report.files["failed"]))


def _with_progress(studio: Calls, photo: bytes, keywords: dict[str, Any]) -> Result:
    from tqdm import tqdm

    if not keywords["refine"]:
        return studio.paint(photo, **keywords)
    with tqdm(desc="refining", unit="step", leave=False, disable=None) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.steps
            bar.update(progress.step - bar.n)

        return studio.paint(photo, progress=show, **keywords)


def _sheet(options: argparse.Namespace) -> None:
    others = list(filter(None, [options.image]))
    _check_one_pipe([options.photo, *others])
    keywords = chosen(options, SearchRequest) | chosen(options, Options)
    _check_target(options, options.photo, others)
    keywords |= {"format": _still_format(options), "image": _picture(options.image)}
    photo = read(_picture(options.photo), "photo")
    with backend(options) as studio:
        result = studio.sheet(photo, **keywords)
    _deliver(result, options.photo, options, listed=True)


def _check_one_pipe(inputs: list[str]) -> None:
    if inputs.count(_PIPE) > 1:
        raise InvalidInput("standard input holds one picture: give - only once")


def _picture(name: str | None) -> bytes | str | None:
    return _stdin().read(LIMITS.max_image_bytes + 1) if name == _PIPE else name


def _stdin() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInput("- reads a picture from standard input, and none is piped in")
    return sys.stdin.buffer


def _file(name: str) -> Path:
    return Path("/dev/stdin" if name == _PIPE else name)  # the shell may have opened a file as standard input


def _check_target(options: argparse.Namespace, photo: str, others: list[str]) -> None:
    """Refuses a single output before any model loads."""
    if options.out != _PIPE:
        folders.protect([folders.Task(_file(photo), [Path(options.out)])], map(_file, others))
        check_writable(Path(options.out))
    elif sys.stdout.isatty():
        raise InvalidInput("-o - writes a picture to standard output, which is a terminal; pipe or redirect it")


def _still_format(options: argparse.Namespace) -> Format | None:
    if options.out == _PIPE:
        return options.format
    out = Path(options.out)
    format = FORMATS.get(out.suffix.lower())
    if format is None:
        raise InvalidInput(f"cannot write {out}: end the name in {', '.join(FORMATS)}")
    if options.format not in (None, format):
        raise InvalidInput(f"--format {options.format} does not fit the name {out}")
    return format


def _status(options: argparse.Namespace) -> folders.Status:
    return "replaced" if options.out != _PIPE and os.path.exists(options.out) else "painted"


def _deliver(result: Result, photo: str, options: argparse.Namespace, *, listed: bool = False) -> None:
    status = _status(options)
    if options.out == _PIPE:
        try:
            sys.stdout.buffer.write(result.data)
            sys.stdout.buffer.flush()
        except OSError as error:
            raise Unavailable(f"cannot write the picture to standard output: {error.strerror}") from None
    else:
        result.save(options.out)
    _tell(result, photo, status, options, listed=listed)


def _tell(
    result: Result | ClipResult,
    photo: str,
    status: folders.Status,
    options: argparse.Namespace,
    *,
    listed: bool = False,
) -> None:
    outcome = folders.Outcome(Path(photo), status, Path(options.out), result, notes=result.notes)
    with redirect_stdout(sys.stderr if options.out == _PIPE else sys.stdout):
        _announce(outcome, as_json=options.json, listed=listed)


def _announce(outcome: folders.Outcome, *, as_json: bool, listed: bool = False, first: bool = True) -> None:
    result, replaced = outcome.result, outcome.status == "replaced"
    if result is None:
        complain(f"{outcome.photo}: {outcome.error}")
    elif as_json:
        own = ("cached",) if isinstance(result, Result) else ("format", "width", "height", "frames", "seconds")
        names = ("medium", "painting", "paintings", "reading", *own, "timings")
        facts = {name: getattr(result, name) for name in names}
        print_json(
            {
                "photo": str(outcome.photo),
                "out": str(outcome.out),
                "replaced": replaced,
                **facts,
                "notes": outcome.notes,
            }
        )
    else:
        credit = f"after {' and '.join(map(str, result.paintings))}" * bool(result.paintings)
        after = f": {', '.join(filter(None, [result.medium, credit]))}".removesuffix(": ")
        if listed:
            after = "".join(f"\n{place}. {each}  [{each.id}]" for place, each in enumerate(result.paintings, 1))
        print(printable(f"{outcome.out}{' (replaced)' * replaced}{after}"), flush=True)
        if result.reading and first:
            complain(f"read as: {result.reading}")
        for note in outcome.notes:
            complain(note)
