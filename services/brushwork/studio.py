"""The whole pipeline in this process."""

import asyncio
import os
import queue
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from brushwork import assemble
from brushwork.api import batches, progress
from brushwork.api.errors import DeadlineExceeded, Error, Internal, Unavailable
from brushwork.api.messages import Progress
from brushwork.client.calls import Calls
from brushwork.orchestrator.pipeline import Pipeline
from brushwork.runtime import deadline
from brushwork.runtime.settings import Settings


class Studio(Calls):
    """Keywords are the fields of `runtime.settings.Settings`: `model`, `gallery`, `redis`, `triton` and more."""

    def __init__(self, **settings: Any) -> None:
        assemble.share_cores()
        chosen = Settings(**settings)
        with _only_our_errors():
            parts = (assemble.retriever(chosen), assemble.stylizer(chosen), assemble.cache(chosen))
        self._pipeline = Pipeline(*parts)
        # A loop of our own, so that it does not matter whether the caller is running one.
        self._loop = asyncio.new_event_loop()
        closers = [part.close for part in parts]
        thread = threading.Thread(target=_run, args=(self._loop, closers), name="studio", daemon=True)
        thread.start()
        self._process = os.getpid()
        self._starting = threading.Lock()  # so that no call is handed to a loop that has stopped
        self._stop = weakref.finalize(self, _stop, self._loop, thread, self._starting, self._process)

    def _call(self, name: str, request: Any, timeout: float | None, listener: progress.Listener | None = None) -> Any:
        if os.getpid() != self._process:
            raise Unavailable("a Studio's threads do not survive a fork: make a new Studio in this process")
        events: queue.SimpleQueue[Progress | None] = queue.SimpleQueue()

        async def call() -> Any:
            deadline.start(timeout)
            progress.listener.set(events.put if listener else None)
            with _only_our_errors():
                try:
                    async with asyncio.timeout(timeout):
                        return await getattr(self._pipeline, name)(request)
                except TimeoutError:
                    raise DeadlineExceeded(f"not done within {timeout:g} s") from None

        with self._starting:
            if not self._stop.alive:
                raise Unavailable("this Studio is closed")
            future = asyncio.run_coroutine_threadsafe(call(), self._loop)
        future.add_done_callback(lambda _: events.put(None))
        batches.when_abandoned(future.cancel)
        try:
            while (event := events.get()) and listener:
                listener(event)
            return future.result()
        except CancelledError:
            raise Unavailable("this Studio was closed during the call") from None
        finally:
            future.cancel()  # after Ctrl-C, or an exception from the listener

    def close(self) -> None:
        self._stop()


@contextmanager
def _only_our_errors() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise Internal(f"an internal error: {error!r}") from error


def _run(loop: asyncio.AbstractEventLoop, closers: list[Callable[[], Awaitable[None]]]) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:  # its exit cancels calls still under way
        runner.get_loop().run_forever()
        for close in closers:
            loop.run_until_complete(close())


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread, starting: threading.Lock, process: int) -> None:
    """Waits, because a thread still freeing tensors when Python exits aborts the process."""
    if os.getpid() != process:
        return
    with starting:
        loop.call_soon_threadsafe(loop.stop)
    if thread is not threading.current_thread():
        thread.join()
