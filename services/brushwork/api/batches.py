"""Many photos in one call: a few at a time, in order, and a bad one fails alone."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

from brushwork.api.errors import Error, Internal, Overloaded
from brushwork.api.messages import Options, Result

T = TypeVar("T")
R = TypeVar("R")
Outcome = Result | Error

WINDOW = 6  # enough to keep a few cores busy
_PATIENCE, _PAUSE = 60.0, 0.25  # seconds: a batch waits out a busy server

# In a thread of a blocking batch: done once nobody waits for that thread's item.
_abandoned: ContextVar[Future[None] | None] = ContextVar("abandoned", default=None)


def window_for(options: Options) -> int:
    """A server refines one photo at a time, so more would only fill its queue and use up their timeouts."""
    return 1 if options.refine else WINDOW


def when_abandoned(cancel: Callable[[], object]) -> None:
    """Ctrl-C reaches only the main thread, so a call that blocks another says here how it is cancelled."""
    if abandoned := _abandoned.get():
        abandoned.add_done_callback(lambda _: cancel())


class _Patience:
    """A busy server is asked again for as long as the batch gets on, since the load may be the batch's own."""

    def __init__(self) -> None:
        self._last_success = 0.0

    async def outcome(self, paint: Callable[[T], Awaitable[R]], item: T) -> R | Error:
        start = time.monotonic()
        while True:
            try:
                result = await paint(item)
            except Error as error:
                if not isinstance(error, Overloaded) or time.monotonic() > max(start, self._last_success) + _PATIENCE:
                    return error
            else:
                self._last_success = time.monotonic()
                return result
            await asyncio.sleep(_PAUSE)


async def outcomes(
    items: AsyncIterable[T], paint: Callable[[T], Awaitable[Outcome]], window: int = WINDOW
) -> AsyncGenerator[Outcome, None]:
    """An outcome is given as soon as it is ready, without waiting for later items. Closing this cancels the work."""
    started: asyncio.Queue[asyncio.Task[Outcome] | None] = asyncio.Queue()
    room, patience = asyncio.Semaphore(window - 1), _Patience()

    async def feed() -> None:
        async for item in items:
            started.put_nowait(asyncio.create_task(patience.outcome(paint, item)))
            del item  # the next may be long in coming, and a picture is large
            await room.acquire()

    feeder = asyncio.create_task(feed())
    feeder.add_done_callback(lambda _: started.put_nowait(None))
    try:
        while task := await started.get():
            yield await task
            del task
            room.release()
        feeder.result()
    finally:
        feeder.cancel()
        while not started.empty():
            if task := started.get_nowait():
                task.cancel()


async def each(items: Iterable[T]) -> AsyncGenerator[T, None]:
    for item in items:
        yield item


def blocking_outcomes(
    items: Iterable[T], paint: Callable[[T], R], window: int = WINDOW
) -> Generator[R | Error, None, None]:
    """`outcomes` for code that blocks. Closing this, or Ctrl-C, cancels the work and does not wait for it."""
    threads, patience = ThreadPoolExecutor(window, "batch"), _Patience()
    started: deque[Future[R | Error]] = deque()
    unanswered: deque[Future[None]] = deque()  # one for each, added first, since Ctrl-C can come as a thread starts

    def work(item: T, abandoned: Future[None]) -> R | Error:
        async def attempt(item: T) -> R:
            if abandoned.done():
                raise asyncio.CancelledError
            try:
                return paint(item)
            except Error:
                raise
            except Exception as error:  # a decoder can raise anything
                raise Internal(f"{type(error).__name__}: {error}") from error

        _abandoned.set(abandoned)
        return asyncio.run(patience.outcome(attempt, item))

    def oldest() -> R | Error:
        outcome = started.popleft().result()
        unanswered.popleft()
        return outcome

    try:
        for item in items:
            unanswered.append(Future())
            started.append(threads.submit(copy_context().run, work, item, unanswered[-1]))
            while started and (len(started) == window or started[0].done()):
                yield oldest()
        while started:
            yield oldest()
    finally:
        for abandoned in unanswered:
            abandoned.set_result(None)
        threads.shutdown(wait=False, cancel_futures=True)
