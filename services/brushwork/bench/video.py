"""Video from file to file, against a peer that paints each frame as a picture; and memory against a clip's length."""

import io
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, get_args

from PIL import Image

from brushwork.api.media import MediumName
from brushwork.bench.common import PAINTING, STYLE_SIZE, Inputs, Rows, Size, medians, peak_megabytes, timed
from brushwork.client.calls import Calls
from brushwork.evaluation.footage import LENGTH, filmed, frames_of, pan
from brushwork.evaluation.peers import Peer
from brushwork.imaging.encode import encode
from brushwork.studio import Studio

USUAL_LENGTH = 2 * LENGTH
_PEER_FRAMES = 5  # each takes a peer the same time


def bench_video(studio: Calls, inputs: Inputs, clips: dict[str, bytes], *, peer_file: Path, rounds: int) -> Rows:
    with Peer(peer_file) as peer:
        studio.paint_clip(filmed(Image.new("RGB", (8, 8)), pan, (64, 36), 2).file, io.BytesIO(), painting=PAINTING)
        for medium in get_args(MediumName):  # each kind of mark loads when it is first drawn
            studio.paint(inputs.jpeg((64, 36)), medium=medium)
        return [_row(studio, peer, inputs, name, file, rounds) for name, file in clips.items()]


def _row(studio: Calls, peer: Peer, inputs: Inputs, name: str, file: bytes, rounds: int) -> dict[str, Any]:
    count, stills = sum(1 for _ in frames_of(file)), [*map(Image.fromarray, islice(frames_of(file), _PEER_FRAMES))]

    def theirs() -> float:
        return 1000 * count * median(peer.paint(encode(still), inputs.jpeg(STYLE_SIZE))[1] for still in stills)

    def ours(**style: Any) -> float:
        return timed(studio.paint_clip, file, io.BytesIO(), **style)

    cases: dict[str, Callable[[], float]] = {"peer": theirs, "painting": partial(ours, painting=PAINTING)}
    times = medians(cases | {each: partial(ours, medium=each) for each in get_args(MediumName)}, rounds, warm_up=0)
    slow, after_painting = times.pop("peer"), times.pop("painting")
    row = {"clip": name, "size": "{}x{}".format(*stills[0].size), f"{peer.name}, frames a second": 1000 * count / slow}
    for label, ms in ("median medium", median(times.values())), ("a painting", after_painting):
        row |= {label: 1000 * count / ms, f"speed, {label}": slow / ms}
    return {key: round(value, 2) if isinstance(value, float) else value for key, value in row.items()}


def bench_video_memory(photo: Image.Image, size: Size, settings: dict[str, Any]) -> Rows:
    """Each row has a process of its own, so that its memory is its own."""
    rows = []
    for length in (USUAL_LENGTH, 10 * USUAL_LENGTH):
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            (path := Path(folder, "clip.mp4")).write_bytes(filmed(photo, pan, size, length).file)
            resident = process.submit(_peak, path, settings).result()
        rows.append({f"frames of {size[0]}x{size[1]}": length, "peak resident MB": resident})
    return rows


def _peak(path: Path, settings: dict[str, Any]) -> int:
    with Studio(**settings) as studio:
        studio.paint_clip(path, path.with_stem("painted"), painting=PAINTING)
    return peak_megabytes()
