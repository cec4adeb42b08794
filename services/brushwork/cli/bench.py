"""`brushwork bench`."""

import argparse
from pathlib import Path

from brushwork.cli.common import Commands, add_backend, backend, command, print_table
from brushwork.reading import read


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise argparse.ArgumentTypeError("expected WIDTHxHEIGHT, such as 1024x768")
    return int(width), int(height)


def register(commands: Commands) -> None:
    parser = command(commands, "bench", _bench, "measure speed")
    parser.add_argument(
        "what", nargs="?", default="paint", choices=("paint", "refine", "search"), help="default: paint"
    )
    parser.add_argument("--peer", type=Path, metavar="FILE", help="the tool to compare with; see docs/performance.md")
    parser.add_argument("--photo", type=Path, help="in place of the sample photo")
    parser.add_argument("--size", type=_size, metavar="WxH", help="default: 1024x768, and 512x512 for refine")
    parser.add_argument(
        "--rounds", type=int, default=9, choices=range(1, 1000), metavar="N", help="timed requests of each kind"
    )
    parser.add_argument(
        "--paintings",
        type=int,
        nargs="+",
        default=[2500, 250_000, 1_000_000],
        metavar="N",
        help="gallery sizes for search",
    )
    add_backend(parser, "model", "gallery", "encoder", "triton")


def _bench(options: argparse.Namespace) -> None:
    if options.what == "search":
        from brushwork.bench.search import bench_search

        print_table([bench_search(count) for count in options.paintings], as_json=options.json)
        return
    from brushwork.bench.paint import BASELINE, bench_paint
    from brushwork.imaging.decode import decode
    from brushwork.samples import sample_photo

    photo = decode(read(options.photo, "photo")).rgb if options.photo else sample_photo()
    if options.what == "refine":
        from brushwork.bench.refine import bench_refine

        rows = bench_refine(photo, size=options.size or (512, 512))
    else:
        with backend(options) as studio:
            rows = bench_paint(
                studio,
                photo,
                size=options.size or (1024, 768),
                peer_file=options.peer or BASELINE,
                rounds=options.rounds,
            )
    print_table(rows, as_json=options.json)
