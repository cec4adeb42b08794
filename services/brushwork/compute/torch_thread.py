"""The threads on which a serving process runs torch: one that has every core, and lanes that have a share each.

Each thread that uses torch gets its own team of OpenMP workers, which wait for each other after every
operation. A team is quickest on idle cores, and on busy ones takes twice as long as a single thread.
Small networks gain little from a team, so two of them finish sooner side by side.
Each call is a slice of its job, so a refine gives way to other requests after each of its steps.
"""

import asyncio
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from functools import cached_property, partial
from typing import Any, ParamSpec, TypeVar

from brushwork.api import slices
from brushwork.compute.contention import Contention

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")

_MOST_JOBS = 256  # more than the services let run at once; a thread starts only when none is idle

_here: ContextVar[bool] = ContextVar("here", default=False)
_abreast: ContextVar[bool] = ContextVar("abreast", default=False)


class _Threads:
    def __init__(self) -> None:
        self.wide = ThreadPoolExecutor(1, thread_name_prefix="brushwork-torch")
        self.serving = False
        self._contention = Contention()

    @cached_property
    def lanes(self) -> Executor:
        from brushwork.compute.lanes import Lanes  # here, since it loads torch

        return Lanes(_MOST_JOBS)

    @cached_property
    def on_cpu(self) -> bool:
        from brushwork.compute import hardware

        return hardware.best_device().type == "cpu"

    def choose(self, *, long: bool) -> Executor:
        if _abreast.get() and self.on_cpu:
            return self.lanes
        if not self.serving:
            return self.wide
        job = slices.current.get()
        busy = job.crowded or self._contention.at(job.began)
        # A GPU's slices are short, and are launched soonest from one thread.
        aside = (busy or (job.large and long)) if self.on_cpu else job.large
        return self.lanes if aside else self.wide

    def submit(self, threads: Executor, function: Callable[[], T], *, shared: bool = False) -> Future[T]:
        def one_slice() -> T:
            _here.set(True)
            slices.may_wait.set(threads is not self.wide or (self.on_cpu and not shared))
            slices.checkpoint()
            with self._contention.watching() if threads is self.wide else nullcontext():
                return function()

        return threads.submit(copy_context().run, one_slice)


_threads = _Threads()


def _restart() -> None:
    global _threads
    _threads = _Threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart)  # a forked child has none of its parent's threads


def open_lanes() -> None:
    """From now on no job waits behind another's slice. Rounding in a lane differs, and can move single marks."""
    _threads.serving = True


async def abreast(first: Coroutine[Any, Any, T], second: Coroutine[Any, Any, U]) -> tuple[T, U]:
    """Both at once. Whatever they `run` takes a lane. If one fails, the other is cancelled."""
    context = copy_context()
    context.run(_abreast.set, True)
    tasks = asyncio.create_task(first, context=context), asyncio.create_task(second, context=context.copy())
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def run(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    if _here.get():
        return function(*args, **kwargs)
    return await asyncio.wrap_future(_threads.submit(_threads.choose(long=False), partial(function, *args, **kwargs)))


async def run_alone(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`run`, one at a time and on every core, whatever the crowd."""
    if _here.get():
        return function(*args, **kwargs)
    return await asyncio.wrap_future(_threads.submit(_threads.wide, partial(function, *args, **kwargs), shared=True))


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`run` for code that may block. A large job may do all its work in one call, so it always takes a lane."""
    if _here.get():
        return function(*args, **kwargs)
    return _threads.submit(_threads.choose(long=True), partial(function, *args, **kwargs)).result()


def run_here(work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` with the calling thread as the torch thread, for a process such as the trainer that has its own."""
    token = _here.set(True)
    try:
        return asyncio.run(work)
    finally:
        _here.reset(token)
