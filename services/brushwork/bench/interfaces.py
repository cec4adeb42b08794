"""Each feature through each interface, and what serving adds to it."""

import itertools
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tritonclient.grpc import InferenceServerClient

from brushwork.bench.common import PAINTING, STYLE_SIZE, Inputs, Rows, Size, medians, timed
from brushwork.bench.stack import BRUSHWORK, stack
from brushwork.calls import Calls
from brushwork.client import Client
from brushwork.studio import Studio

_QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_MIXED = ((320, 240), (1024, 768), (637, 477), (768, 1024), (1280, 720), (500, 500), (2000, 1500), (800, 600))
_CLIENTS = 16


def bench_interfaces(inputs: Inputs, *, size: Size, rounds: int) -> Rows:
    features: dict[str, Callable[[], dict[str, Any]]] = {
        "paint by text": lambda: {"photo": inputs.jpeg(size), "text": inputs.sentence()},
        "paint by artist": lambda: {"photo": inputs.jpeg(size), "artist": "monet"},
        "paint by style image": lambda: {"photo": inputs.jpeg(size), "style": inputs.jpeg(STYLE_SIZE)},
        "refine at 512x512": lambda: {"photo": inputs.jpeg((512, 512)), "artist": "monet", "refine": True},
        "search": lambda: {"text": inputs.sentence()},
    }
    with ExitStack() as started:
        ways: dict[str, Callable[[dict[str, Any]], float]] = {"Studio": partial(_call, started.enter_context(Studio()))}
        for name, with_triton in (("gRPC", False), ("gRPC with Triton", True)):
            servers = started.enter_context(stack(with_triton=with_triton, **_QUIET))
            ways[name] = partial(_call, started.enter_context(Client(servers.front.address)))
        ways["command line"] = partial(_command, Path(started.enter_context(TemporaryDirectory())))
        rows: Rows = []
        for feature, make in features.items():
            cases = {name: partial(lambda way, make: way(make()), way, make) for name, way in ways.items()}
            slow = "refine" in feature
            cold = medians({"command line": cases.pop("command line")}, 1 if slow else min(rounds, 3), warm_up=0)
            warm = medians(cases, 1, warm_up=1) if slow else medians(cases, rounds)
            rows.append({f"ms, {size[0]}x{size[1]}": feature, **warm, **cold})
    return rows


def _call(studio: Calls, keywords: dict[str, Any]) -> float:
    return timed(studio.paint if "photo" in keywords else studio.search, **keywords)


def _command(folder: Path, keywords: dict[str, Any]) -> float:
    if "photo" not in keywords:
        return _process(*BRUSHWORK, "search", keywords["text"])
    arguments = ["paint", "-o", folder / "out.jpg"]
    for name, value in keywords.items():
        if isinstance(value, bytes):
            (folder / name).write_bytes(value)
            value = folder / name
        arguments += [value] if name == "photo" else [f"--{name}" if value is True else f"--{name}={value}"]
    return _process(*BRUSHWORK, *arguments)


def _process(*command: object) -> float:
    return timed(subprocess.run, [str(part) for part in command], check=True, **_QUIET)


def bench_start(inputs: Inputs, *, size: Size, rounds: int) -> Rows:
    with TemporaryDirectory() as folder:
        cases = {
            "import torch": lambda: _process(sys.executable, "-c", "import torch"),
            "brushwork paint --text": lambda: _command(
                Path(folder), {"photo": inputs.jpeg(size), "text": inputs.sentence()}
            ),
            "brushwork --help": lambda: _process(*BRUSHWORK, "--help"),
            "from brushwork import Client": lambda: _process(sys.executable, "-c", "from brushwork import Client"),
        }
        times = medians(cases, rounds, warm_up=1)
    return [
        {"a new process": name, "ms": ms, "times import torch": round(ms / times["import torch"], 2)}
        for name, ms in times.items()
    ]


def bench_serving(inputs: Inputs, *, size: Size, rounds: int) -> Rows:
    """The three services, Triton and Redis, each in its own process."""
    with stack(with_triton=True, **_QUIET) as servers, Client(servers.front.address) as client, Studio() as studio:
        repeated = inputs.jpeg(size)
        times = medians(
            {
                "in process": lambda: timed(studio.paint, inputs.jpeg(size), text=inputs.sentence()),
                "through the chain": lambda: timed(client.paint, inputs.jpeg(size), text=inputs.sentence()),
                "a cache hit": lambda: timed(client.paint, repeated, painting=PAINTING),
            },
            rounds,
        )
        assert servers.triton
        rates, batches = [0.0, 0.0], [0.0, 0.0]
        with InferenceServerClient(servers.triton.address) as triton:
            for many in (True, False, True, False):  # the better of two runs each
                photos = [inputs.jpeg(each) for each in itertools.islice(itertools.cycle(_MIXED), 4 * rounds)]
                before = _counts(triton)
                with ThreadPoolExecutor(_CLIENTS if many else 1) as clients:
                    ms = timed(lambda: list(clients.map(partial(client.paint, painting=PAINTING), photos)))  # noqa: B023
                requests, executions = (now - then for now, then in zip(_counts(triton), before, strict=True))
                rates[many], batches[many] = max(rates[many], len(photos) / ms * 1000), requests / executions
    here, chain, hit = times.values()
    return [
        {"serving": "by a new sentence, in process", "measured": f"{here} ms"},
        {"serving": "the same through the chain", "measured": f"{chain} ms", "ratio": round(chain / here, 2)},
        {"serving": "a cache hit, against that miss", "measured": f"{hit} ms", "ratio": round(hit / chain, 3)},
        {"serving": "mixed sizes, one client", "measured": f"{rates[0]:.2f} a second"},
        {
            "serving": f"mixed sizes, {_CLIENTS} clients",
            "measured": f"{rates[1]:.2f} a second",
            "ratio": round(rates[1] / rates[0], 2),
        },
        {"serving": "pictures in a batch then, by Triton's statistics", "measured": f"{batches[1]:.1f}"},
    ]


def _counts(triton: InferenceServerClient) -> tuple[int, int]:
    seen = triton.get_inference_statistics("brushwork").model_stats[0]
    return seen.inference_stats.success.count, seen.execution_count
