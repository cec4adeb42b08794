"""One account of the bytes that a server holds for its callers: each call, its request, and its answer until read."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from typing import TypeVar

from cachetools import LRUCache

from brushwork.api.errors import DeadlineExceeded
from brushwork.api.limits import LIMITS
from brushwork.runtime import call_context
from brushwork.runtime.account import Account, Claim
from brushwork.runtime.metrics import UPLOAD_BYTES
from brushwork.runtime.settings import Settings
from brushwork.server.cost import answer_bytes, text_bytes

T = TypeVar("T")

# Room above the limit, so that a request a little too large is told the limit in our words.
MAX_MESSAGE = LIMITS.max_image_bytes + 8 * 2**20
WINDOW = 2**20  # what a caller can send before we begin to read
_READ_SECONDS = 60.0  # for a client to read an answer
_SECONDS_PER_BYTE = 4e-6  # more, for a large answer
_UPLOAD_SECONDS = 180.0
_LEAST_CALLS = 256  # that even a small budget allows
_BYTES_PER_CALL = 2 * 2**20  # what a rate limit allows beside each call
_BURST_SECONDS = 1.0
_LEAST_CHUNK = 2**12  # bytes: a smaller chunk takes as long to handle
_READERS = {True: 12, False: 4}  # calls without a photo have their own, so that slow uploads do not hold up searches
_NEW_READERS = 2
_PATIENCE = 0.5  # seconds after which a slow upload no longer counts as new


async def arrival(upload: Awaitable[T]) -> T:
    """A caller who stalls must not keep their share for ever."""
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):  # Python 3.11's wait_for can lose a cancellation
            return await upload
    except TimeoutError:
        raise DeadlineExceeded(f"the request did not arrive within {_UPLOAD_SECONDS:g} s") from None


def seconds_to_read(size: int) -> float:
    return _READ_SECONDS + _SECONDS_PER_BYTE * size


def seconds_to_send(size: int) -> float:
    """For the first `size` bytes of a clip."""
    return _UPLOAD_SECONDS + _SECONDS_PER_BYTE * size


class Ledger:
    def __init__(self, budget: int, *, rate: float = 0, clips: int = Settings.max_clips) -> None:
        """`budget` is one caller's. `rate` is their limit in calls a second, from which that in bytes follows."""
        self._bytes = Account(budget, "the server holds too many large requests and answers")
        self.clips = Account(clips, "the server holds too many clips")  # which are on disk
        self._per_call = min(WINDOW, budget // _LEAST_CALLS)
        self._pace = Pace(rate * _BYTES_PER_CALL)
        self._readers = {kind: (Account(count), Account(_NEW_READERS)) for kind, count in _READERS.items()}
        UPLOAD_BYTES.set_function(lambda: self.held)

    @property
    def held(self) -> int:
        return self._bytes.total

    @contextmanager
    def call(self) -> Iterator["Bill"]:
        with closing(self.bill()) as bill:
            bill.claim.take(self._per_call)
            yield bill

    def bill(self) -> "Bill":
        return Bill(self._bytes.claim(), self._pace)

    @asynccontextmanager
    async def reader(self, *, has_photo: bool) -> AsyncIterator[None]:
        """A turn at receiving. gRPC tells a message's size only once all of it is here, so few are read at a time."""
        all_readers, new_readers = self._readers[has_photo]
        with all_readers.claim() as reader, new_readers.claim() as new:
            await reader.wait_for()
            await new.wait_for()
            await self._pace.wait()
            ageing = asyncio.get_running_loop().call_later(_PATIENCE, new.settle, 0)
            try:
                yield
            finally:
                ageing.cancel()


class Pace:
    """Holds each caller to a rate in bytes. Copying large messages takes the time of the loop that serves everyone."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._paid_at: LRUCache[str, float] = LRUCache(100_000)

    def spend(self, size: int) -> None:
        if self._rate and (caller := call_context.tenant.get()):
            self._paid_at[caller] = max(self._paid_at.get(caller, 0.0), time.monotonic()) + size / self._rate

    async def wait(self) -> None:
        while (debt := self._paid_at.get(call_context.tenant.get(), 0.0) - time.monotonic()) > _BURST_SECONDS:
            await asyncio.sleep(debt - _BURST_SECONDS)


class Bill:
    """One request's part of the ledger."""

    def __init__(self, claim: Claim, pace: Pace) -> None:
        self.claim, self._pace = claim, pace
        self._received = self._answer = 0

    def received(self, size: int) -> None:
        self._pace.spend(size)
        self._received += size
        self.claim.take(size)

    async def paced(self) -> None:
        await self._pace.wait()

    async def passing(self, size: int) -> None:
        """Paces a clip's chunk, which is not held."""
        self._pace.spend(max(size, _LEAST_CHUNK))
        await self.paced()

    async def expect(self, *requests: object) -> None:
        """Before any work: room for the answers. Several requests each pass on all that was received."""
        answers = sum(map(answer_bytes, requests))
        self.claim.take(answers)
        await self._begin(answers, besides=self._received * (len(requests) - 1) + text_bytes(requests))

    async def wait_for_room(self, size: int, request: object) -> None:
        """`received` and `expect` for a batch, which waits where a single call is refused."""
        answer = answer_bytes(request)
        try:
            async with asyncio.timeout(_READ_SECONDS):
                await self.claim.wait_for(size + answer)
        except TimeoutError:
            self.claim.take(size + answer - self.claim.amount)
        await self._begin(answer, besides=size + text_bytes(request))

    def answering(self, size: int) -> None:
        """An answer that is larger than was expected is held all the same."""
        if (more := size - self._answer) > 0:
            self._answer = size
            self._pace.spend(more)
            self.claim.settle(self.claim.amount + more)

    def close(self) -> None:
        self.claim.settle(0)

    async def _begin(self, answers: int, *, besides: int) -> None:
        self._answer += answers
        await self.paced()
        self._pace.spend(answers + besides)
