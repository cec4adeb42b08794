"""Warm JPEG-to-JPEG requests against a peer. No photo or sentence repeats, so nothing is cached."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from PIL import Image, ImageChops, ImageOps

from brushwork.calls import Calls
from brushwork.imaging.encode import encode
from brushwork.peers import Peer

BASELINE = Path(__file__).with_name("baseline.py")
_WARM_UP = 2
_PAUSE = 0.05  # for the other process's OpenMP threads to stop spinning


def bench_paint(
    studio: Calls, photo: Image.Image, *, size: tuple[int, int], peer_file: Path, rounds: int
) -> list[dict[str, Any]]:
    text = "a swirling starry night sky"
    painting = studio.search(text, k=1)[0].id
    style = studio.paint(ImageOps.fit(photo, (646, 512)), painting=painting).data  # only its size matters
    photo = ImageOps.fit(photo, size, Image.Resampling.LANCZOS)
    cases: dict[str, Callable[[int], dict[str, Any]]] = {
        "by painting id": lambda turn: {"painting": painting},
        "by a new sentence": lambda turn: {"text": f"{text}, number {turn}"},
        "by a 646x512 style image": lambda turn: {"style": style},
    }
    seconds: dict[str, list[float]] = defaultdict(list)
    with Peer(peer_file) as peer:
        for turn in range(_WARM_UP + rounds):
            data = encode(ImageChops.offset(photo, 1 + turn, turn))
            seconds[peer.name].append(peer.paint(data, style)[1])
            time.sleep(_PAUSE)
            for name, keywords in cases.items():
                start = time.perf_counter()
                studio.paint(data, format="jpeg", seed=time.time_ns() % 2**32, **keywords(turn))
                seconds[f"Brushwork, {name}"].append(time.perf_counter() - start)
            time.sleep(_PAUSE)
    medians = {name: median(times[_WARM_UP:]) for name, times in seconds.items()}
    return [
        {
            f"{size[0]}x{size[1]}, JPEG to JPEG": name,
            "median ms": round(value * 1000, 1),
            "speed": round(medians[peer.name] / value, 2),
        }
        for name, value in medians.items()
    ]
