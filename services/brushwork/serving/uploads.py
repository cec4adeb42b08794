"""A bound on the bytes of requests that a server holds."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from brushwork.errors import DeadlineExceeded, Overloaded
from brushwork.limits import LIMITS
from brushwork.metrics import UPLOAD_BYTES

# Room above the limit, so that a request a little too large is told the limit in our words.
MAX_MESSAGE = LIMITS.max_image_bytes + 8 * 2**20
_READERS, _SLOW_READERS = 3, 13
_LONGEST = 300  # seconds for one upload
_PATIENCE = 2.0  # seconds after which a slow upload no longer keeps others waiting
_SMALL = 2**16  # searches and the like, which a full budget does not stop


class Uploads:
    def __init__(self, budget: int) -> None:
        self._budget, self._held = budget, 0
        self._new_readers, self._all_readers = asyncio.Semaphore(_READERS), asyncio.Semaphore(_READERS + _SLOW_READERS)
        UPLOAD_BYTES.set_function(lambda: self._held)

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        if size > _SMALL:
            self._check()
        self._held += size
        try:
            yield
        finally:
            self._held -= size

    async def receive(self, read: Callable[[], Awaitable[bytes]], *, has_photo: bool) -> bytes:
        """gRPC tells a message's size only once all of it is here, so few are read at a time."""
        async with self._all_readers:
            async with self._new_readers:
                if has_photo:
                    self._check()
                reading = asyncio.ensure_future(asyncio.wait_for(read(), _LONGEST))
                try:
                    await asyncio.wait([reading], timeout=_PATIENCE)
                except asyncio.CancelledError:
                    reading.cancel()
                    raise
            try:
                return await reading
            except TimeoutError:
                raise DeadlineExceeded(f"the request did not arrive within {_LONGEST} s") from None

    def _check(self) -> None:
        if self._held >= self._budget:
            raise Overloaded("the server holds too many large uploads; try again shortly")
