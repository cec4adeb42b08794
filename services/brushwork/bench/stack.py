"""Real servers on loopback, each in its own process, for benchmarks, load tests and tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from brushwork.api.errors import Unavailable

BRUSHWORK = [sys.executable, "-m", "brushwork"]
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_START_SECONDS = 600  # a first start downloads the encoder or Triton


@dataclass(frozen=True)
class Server:
    address: str
    http: int
    process: subprocess.Popen[bytes]

    @property
    def port(self) -> int:
        return int(self.address.rpartition(":")[2])


@dataclass(frozen=True)
class Stack:
    front: Server
    retrieval: Server
    stylization: Server
    triton: Server | None
    redis: Server | None


_given: deque[int] = deque(maxlen=64)


def free_port() -> int:
    """Never a recent one, whose server may not be listening yet."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        if (port := probe.getsockname()[1]) in _given:
            return free_port()
    _given.append(port)
    return port


@contextmanager
def running(
    command: Sequence[object], port: int, *, host: str = "127.0.0.1", http: int = 0, **options: Any
) -> Iterator[Server]:
    """Waits until the process listens on `port`. `options` are Popen's."""
    process = subprocess.Popen([str(part) for part in command], **options)
    try:
        give_up = time.monotonic() + _START_SECONDS
        while not _listening(host, port):
            if process.poll() is not None or time.monotonic() > give_up:
                raise Unavailable(f"`{' '.join(map(str, command))}` did not start")
            time.sleep(0.05)
        yield Server(f"{host}:{port}", http, process)
    finally:
        process.terminate()
        try:
            process.wait(40)
        except subprocess.TimeoutExpired:
            process.kill()


def _listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextmanager
def brushwork(*arguments: object, host: str = "127.0.0.1", port: int = 0, **options: Any) -> Iterator[Server]:
    """`brushwork serve ...` or `brushwork triton ...`."""
    port, http = port or free_port(), free_port()
    command = [*BRUSHWORK, *arguments, "--host", host, "--port", port, "--http-port", http]
    with running(command, port, host=host, http=http, **options) as server:
        yield server


@contextmanager
def redis(port: int = 0, **options: Any) -> Iterator[Server]:
    port = port or free_port()
    limits = ["--save", "", "--maxmemory", "64mb", "--maxmemory-policy", "allkeys-lru"]
    with running(["redis-server", "--bind", "127.0.0.1", "--port", port, *limits], port, **options) as server:
        yield server


@contextmanager
def stack(
    *flags: object,
    with_triton: bool,
    model: Path | str | None = None,
    front_flags: Sequence[object] = (),
    **options: Any,
) -> Iterator[Stack]:
    """The three services, each with `flags`, and Redis where it is installed."""
    chosen = ["--model", model] if model else []
    with ExitStack() as started:
        cache = started.enter_context(redis(**options)) if shutil.which("redis-server") else None
        triton = None
        if with_triton:
            repository = started.enter_context(TemporaryDirectory())
            triton = started.enter_context(brushwork("triton", "--repository", repository, *chosen, **options))
            chosen += ["--triton", triton.address]
        retrieval = started.enter_context(brushwork("serve", "retrieval", *flags, **options))
        stylization = started.enter_context(brushwork("serve", "stylization", *flags, *chosen, **options))
        parts = ["--retrieval", retrieval.address, "--stylization", stylization.address]
        parts += ["--redis", f"redis://{cache.address}"] if cache else []
        front = started.enter_context(brushwork("serve", "orchestrator", *flags, *front_flags, *parts, **options))
        yield Stack(front, retrieval, stylization, triton, cache)
