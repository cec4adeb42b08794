"""`brushwork search`, `artists` and `index build`."""

import argparse
from pathlib import Path

from brushwork.cli.common import Commands, add_backend, add_settings, backend, command, complain, print_json, printable
from brushwork.errors import InvalidInput
from brushwork.names import words
from brushwork.store import SHIPPED_MODEL


def register(commands: Commands) -> None:
    search = command(commands, "search", _search, "find paintings")
    search.add_argument("text", nargs="?", default="", help="a description, an artist or a work")
    search.add_argument("-k", type=int, default=5, metavar="N", help="how many (default 5)")
    search.add_argument("--title", help="the title of a work, real or imagined")
    search.add_argument("--image", type=Path, help="find paintings like this picture")
    search.add_argument("--artist", help="only this artist's")
    search.add_argument("--movement", help="only this movement's")
    search.add_argument("--year-from", type=int, metavar="YEAR", help="only from this year on")
    search.add_argument("--year-to", type=int, metavar="YEAR", help="only up to this year")
    add_backend(search, "gallery", "encoder")

    add_backend(command(commands, "artists", _artists, "list the artists that --artist takes"), "model", "gallery")

    index = commands.add_parser("index", help="build a gallery").add_subparsers(required=True, metavar="COMMAND")
    build = command(index, "build", _build, "build a gallery, or add to one; a killed build resumes")
    build.add_argument("sources", metavar="SOURCE", type=Path, nargs="+", help="folders, catalogues or other galleries")
    build.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the gallery folder")
    build.add_argument("--replace", action="store_true", help="drop the paintings that DIR holds and no SOURCE does")
    build.add_argument("--no-thumbnails", action="store_true", help="store no pictures")
    build.add_argument("--keep-copies", action="store_true", help="keep copies of a picture that have other ids")
    build.add_argument("--shard", type=_shard, default=(0, 1), metavar="I/N", help="do part I, from 0, of N")
    add_settings(build, "model", "encoder")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise argparse.ArgumentTypeError("expected I/N with I from 0 to N-1, such as 0/4")
    return int(index), int(count)


def _search(options: argparse.Namespace) -> None:
    keywords = {
        name: getattr(options, name) for name in ("title", "image", "artist", "movement", "year_from", "year_to")
    }
    with backend(options) as studio:
        matches = studio.search(options.text, options.k, **keywords)
    if matches.weak:
        complain("weak match: nothing in the gallery fits well" if matches else "no painting passes those filters")
    if options.json:
        print_json(matches)
        return
    for match in matches:
        print(printable(f"{match.score:.3f}  {match}  [{match.id}]".replace("\n", " ")))


def _artists(options: argparse.Namespace) -> None:
    with backend(options) as studio:
        learned = studio.info().model.artists
        counts = dict.fromkeys(learned, 0) | {artist.name: artist.paintings for artist in studio.artists()}
    names = sorted(counts, key=lambda name: (name not in learned, words(name)))
    if options.json:
        print_json([{"name": name, "paintings": counts[name], "learned": name in learned} for name in names])
        return
    for name in names:
        print(printable(f"{name:<44}{counts[name]:>5} in the gallery{'; learned by the model' * (name in learned)}"))


def _build(options: argparse.Namespace) -> None:
    from brushwork import allocator
    from brushwork.models.model import load_measurer
    from brushwork.retrieval.build import Builder, encoder_of
    from brushwork.retrieval.encoder import load_encoder

    if missing := [source for source in options.sources if not source.exists()]:
        raise InvalidInput(f"{missing[0]} does not exist")
    allocator.keep_freed_memory()
    builder = Builder(
        load_encoder(options.encoder or encoder_of([options.out, *options.sources])),
        load_measurer(Path(options.model or SHIPPED_MODEL)),
        replace=options.replace,
        thumbnails=not options.no_thumbnails,
        keep_copies=options.keep_copies,
        shard=options.shard,
    )
    summary = builder.build(options.sources, options.out)
    for reason in summary.skipped:
        complain(f"skipped {reason}")
    print(
        f"{options.out}: {summary.paintings:,} paintings ({summary.encoded:,} encoded now, "
        f"{summary.copies:,} copies merged, {len(summary.skipped):,} skipped)"
    )
