"""One clip on its way through a server, over gRPC or HTTP.

It arrives whole before it is painted, and is painted whole before it leaves. So a slow caller holds no worker.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar

from brushwork.api import progress, spool
from brushwork.api.clip_messages import ClipJob
from brushwork.api.errors import DeadlineExceeded
from brushwork.api.limits import LIMITS
from brushwork.server.ledger import Bill, Ledger, seconds_to_send

T = TypeVar("T")
Paint = Callable[[ClipJob[Any]], Awaitable[Any]]

_MOST_PAINTED_BYTES = 2 * LIMITS.max_clip_bytes
_HEARTBEAT_SECONDS = 10.0  # proxies close a stream that is silent


class Passage:
    def __init__(self, bill: Bill, clip: BinaryIO, out: BinaryIO) -> None:
        self._bill, self._clip, self._out = bill, clip, out
        self._received, self._last = 0, 0.0  # bytes so far, and when the last came

    async def arrival(self, upload: Awaitable[T]) -> T:
        """Awaits the code that calls `receive`. Its time grows with the bytes that come, and ends if they stop."""
        task, start = asyncio.ensure_future(upload), time.monotonic()
        try:
            while not task.done():
                due = min(start + seconds_to_send(self._received), max(start, self._last) + seconds_to_send(0))
                if due <= time.monotonic():
                    raise DeadlineExceeded("the clip is arriving too slowly")
                await asyncio.wait([task], timeout=due - time.monotonic())
            return task.result()
        finally:
            task.cancel()

    async def receive(self, chunk: bytes) -> None:
        self._received += len(chunk)
        spool.check_clip_bytes(self._received)
        await asyncio.to_thread(spool.append, self._clip, chunk)
        await self._bill.passing(len(chunk))
        self._last = time.monotonic()

    def job(self, settings: object) -> ClipJob[Any]:
        return ClipJob(settings, self._clip, self._out, _MOST_PAINTED_BYTES)

    def events(self, paint: Paint, settings: object) -> AsyncGenerator[Any, None]:
        """Progress, and then the result's facts."""
        return progress.newest(lambda: paint(self.job(settings)), repeat=_HEARTBEAT_SECONDS)

    @property
    def painted_bytes(self) -> int:
        return spool.size_of(self._out)

    async def painted(self) -> AsyncIterator[bytes]:
        chunks = spool.chunks(self._out)
        while chunk := await asyncio.to_thread(next, chunks, b""):
            await self._bill.passing(len(chunk))
            yield chunk


@contextmanager
def admitted(ledger: Ledger, bill: Bill) -> Iterator[Passage]:
    """Refuses at once a caller who has their share of clips here. That share is what bounds the disk."""
    with ledger.clips.claim().take(), spool.temporary() as clip, spool.temporary() as out:
        yield Passage(bill, clip, out)
