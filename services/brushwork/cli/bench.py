"""`brushwork bench`."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from brushwork.api.reading import read
from brushwork.cli.common import Commands, add_backend, backend, chosen_settings, command, print_table

if TYPE_CHECKING:
    from brushwork.bench.common import Rows

_BENCHMARKS = (
    "paint",
    "sizes",
    "small",
    "interfaces",
    "serving",
    "start",
    "text",
    "search",
    "refine",
    "offline",
    "video",
    "video-memory",
)
# Each library reads its own as it loads.
_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "FAISS_OPT_LEVEL": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "NUMBA_CPU_NAME": "haswell",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-CLX,AVX_VNNI",
    "OPENCV_IPP": "avx2",
}


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise argparse.ArgumentTypeError("expected WIDTHxHEIGHT, such as 1024x768")
    return int(width), int(height)


def register(commands: Commands) -> None:
    parser = command(commands, "bench", _bench, "measure speed")
    parser.add_argument("what", nargs="?", default="paint", choices=(*_BENCHMARKS, "all"), help="default: paint")
    parser.add_argument("--peer", type=Path, metavar="FILE", help="the tool to compare with; see docs/performance.md")
    parser.add_argument("--photo", type=Path, help="in place of the sample photo")
    parser.add_argument(
        "--clips", type=Path, nargs="+", default=[], metavar="FILE", help="for video, beside a pan and a zoom"
    )
    parser.add_argument(
        "--size", type=_size, metavar="WxH", help="default: 1024x768; 512x512 for refine, 640x360 for video"
    )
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
    parser.add_argument("--avx2", action="store_true", help="hold Brushwork and the peer to AVX2, on an x86 CPU")
    add_backend(parser, "model", "gallery", "encoder", "triton")


def _bench(options: argparse.Namespace) -> None:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    if options.avx2:
        os.environ.update(_AVX2)
    if options.what != "all":
        print_table(_rows(options.what, options), as_json=options.json)
        return
    for what in _BENCHMARKS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:  # so that none leaves threads to the next
            print_table(process.submit(_rows, what, options).result(), as_json=options.json)
        print(flush=True)


def _rows(what: str, options: argparse.Namespace) -> "Rows":
    from brushwork.bench import common, interfaces, offline, paint, refine, search, serving, sizes, small, text, video
    from brushwork.bench.samples import sample_photo
    from brushwork.evaluation.footage import filmed, pan, read_clip, zoom
    from brushwork.imaging.decode import decode

    if what == "search":
        return [search.bench_search(count) for count in options.paintings]
    if what == "text":
        return text.bench_text(rounds=options.rounds)
    photo = decode(read(options.photo, "photo")).rgb if options.photo else sample_photo()
    inputs, size, rounds = common.Inputs(photo), options.size or (1024, 768), options.rounds
    frame = options.size or (640, 360)
    match what:
        case "video-memory":
            return video.bench_video_memory(photo, frame, chosen_settings(options))
        case "refine":
            return refine.bench_refine(inputs, size=options.size or (512, 512), rounds=rounds)
        case "sizes":
            return sizes.bench_sizes(
                inputs, [size] if options.size else sizes.SIZES, chosen_settings(options), rounds=rounds
            )
        case "interfaces":
            return interfaces.bench_interfaces(inputs, size=size, rounds=rounds)
        case "serving":
            return serving.bench_serving(inputs, size=size, rounds=rounds)
        case "start":
            return interfaces.bench_start(inputs, size=size, rounds=rounds)
        case "offline":
            return offline.bench_offline(inputs, rounds=rounds)
    with backend(options) as studio:
        if what == "video":
            clips = {each.__name__: filmed(photo, each, frame, video.USUAL_LENGTH).file for each in (pan, zoom)}
            clips |= {path.name: read_clip(path) for path in options.clips}
            return video.bench_video(studio, inputs, clips, peer_file=options.peer or paint.BASELINE, rounds=rounds)
        if what == "small":
            return small.bench_small(studio, inputs, size=size, rounds=rounds)
        return paint.bench_paint(studio, inputs, size=size, peer_file=options.peer or paint.BASELINE, rounds=rounds)
