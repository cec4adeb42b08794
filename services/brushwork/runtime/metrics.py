"""Prometheus metrics, and the stopwatch that fills both them and a response's timings."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

from brushwork.runtime import tracing

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

RPC_SECONDS = Histogram("brushwork_rpc_seconds", "Time to answer a call that succeeded.", ["method"], buckets=_SECONDS)
RPC_ERRORS = Counter("brushwork_rpc_errors", "Calls that failed, by status.", ["method", "code"])
STAGE_SECONDS = Histogram("brushwork_stage_seconds", "Time in one stage of a request.", ["stage"], buckets=_SECONDS)
CACHE_LOOKUPS = Counter("brushwork_cache_lookups", "Cache lookups: hit, miss or shared.", ["kind", "outcome"])
CACHE_ERRORS = Counter("brushwork_cache_errors", "Redis calls that failed, and damaged entries.")
FRAMES = Counter("brushwork_clip_frames", "Frames of clips and timelapses that were painted.")
QUEUE_DEPTH = Gauge("brushwork_queue_depth", "Requests waiting or running.", ["queue"])
UPLOAD_BYTES = Gauge("brushwork_upload_bytes", "Bytes held for calls, their requests and their answers.")
DEVICE = Gauge("brushwork_device", "1 for the device on which each part of painting runs.", ["part", "device"])
READY = Gauge("brushwork_ready", "1 while this process can do its work, and 0 while its Triton cannot.")


def show_devices(**parts: str) -> None:
    DEVICE.clear()
    for part, device in parts.items():
        DEVICE.labels(part, device).set(1)


class Stopwatch:
    def __init__(self) -> None:
        self.timings: dict[str, float] = {}  # milliseconds

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        with tracing.span(name):
            yield
        self.add(name, time.perf_counter() - start)

    def add(self, name: str, seconds: float) -> None:
        self.timings[name] = round(self.timings.get(name, 0) + seconds * 1000, 3)
        STAGE_SECONDS.labels(name).observe(seconds)
