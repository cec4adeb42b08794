"""Many photos in one call: a few at a time, in order, and a bad one fails alone."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from brushwork.errors import Error, Overloaded
from brushwork.messages import Result

T = TypeVar("T")
Outcome = Result | Error

WINDOW = 6  # enough to keep a few cores busy
_PATIENCE, _PAUSE = 60.0, 0.25  # seconds: a batch waits out a busy server


async def outcomes(items: AsyncIterable[T], paint: Callable[[T], Awaitable[Result]]) -> AsyncGenerator[Outcome, None]:
    """An outcome is given as soon as it is ready, without waiting for later items. Closing this cancels the work."""
    started: asyncio.Queue[asyncio.Task[Outcome] | None] = asyncio.Queue()
    room = asyncio.Semaphore(WINDOW - 1)

    async def feed() -> None:
        async for item in items:
            started.put_nowait(asyncio.create_task(_patiently(paint, item)))
            await room.acquire()

    feeder = asyncio.create_task(feed())
    feeder.add_done_callback(lambda _: started.put_nowait(None))
    try:
        while task := await started.get():
            yield await task
            room.release()
        feeder.result()
    finally:
        feeder.cancel()
        while not started.empty():
            if task := started.get_nowait():
                task.cancel()


async def _patiently(paint: Callable[[T], Awaitable[Result]], item: T) -> Outcome:
    give_up = time.monotonic() + _PATIENCE
    while True:
        try:
            return await paint(item)
        except Error as error:
            if not isinstance(error, Overloaded) or time.monotonic() > give_up:
                return error
        await asyncio.sleep(_PAUSE)


async def each(items: Iterable[T]) -> AsyncGenerator[T, None]:
    for item in items:
        yield item


def blocking_outcomes(items: Iterable[T], paint: Callable[[T], Result]) -> Iterator[Outcome]:
    """`outcomes` for code that blocks. Its loop has a thread of its own, since the caller may be running one."""
    stream = outcomes(each(items), lambda item: asyncio.to_thread(paint, item))

    async def advance() -> Outcome | None:
        return await anext(stream, None)

    runner = asyncio.Runner()
    with ThreadPoolExecutor(1) as thread:
        try:
            while outcome := thread.submit(runner.run, advance()).result():
                yield outcome
        finally:
            thread.submit(runner.close)
