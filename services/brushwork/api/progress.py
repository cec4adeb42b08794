"""Who wants to hear how the current call is going. Like its deadline, this follows a call across hops."""

import asyncio
import contextvars
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from brushwork.api.messages import Progress

T = TypeVar("T")
Listener = Callable[[Progress], object]

listener: contextvars.ContextVar[Listener | None] = contextvars.ContextVar("listener", default=None)


def report(event: Progress) -> None:
    if tell := listener.get():
        tell(event)


def start(work: Callable[[], Awaitable[T]], tell: Listener) -> "asyncio.Task[T]":
    async def run() -> T:
        listener.set(tell)
        return await work()

    return unwatched(run())


def unwatched(work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """A task that may fail after all have left it. asyncio would log that error, which can quote a prompt."""
    task = asyncio.create_task(work)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    return task


async def events(work: Callable[[], Awaitable[T]]) -> AsyncGenerator[Progress | T, None]:
    """The work's progress, then its result. Closing this cancels the work."""
    queue: asyncio.Queue[Progress | None] = asyncio.Queue()
    task = start(work, queue.put_nowait)
    task.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while event := await queue.get():
            yield event
        yield task.result()
    finally:
        task.cancel()


async def newest(work: Callable[[], Awaitable[T]], *, repeat: float) -> AsyncGenerator[Progress | T, None]:
    """`events` for long work. A slow reader skips some, and the last comes again after `repeat` seconds of silence."""
    latest, changed = Progress(), asyncio.Event()

    def tell(event: Progress) -> None:
        nonlocal latest
        latest = event
        changed.set()

    task = start(work, tell)
    task.add_done_callback(lambda _: changed.set())
    try:
        sent = latest
        while not task.done() or sent is not latest:
            with suppress(TimeoutError):
                async with asyncio.timeout(repeat):
                    await changed.wait()
            changed.clear()
            if not task.done() or sent is not latest:
                yield (sent := latest)
        yield task.result()
    finally:
        task.cancel()
