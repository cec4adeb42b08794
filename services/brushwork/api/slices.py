"""Long work runs in slices. Between two it stops if its caller has left, and gives way to others' small work."""

import asyncio
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

# A job waits for at most the first of these, and then runs for the second, so it is never starved.
_PAUSE_SECONDS, _RUN_SECONDS = 2.0, 0.5
_THREADS_OF_A_JOB = 2


@dataclass(eq=False)
class Job:
    """One request's work in one service. Like the deadline, it follows that work from task to task."""

    caller: str = ""
    large: bool = False
    cores: int = 1  # that it shares with the other jobs of this process
    began: float = 0.0
    _abandoned: bool = False
    _runs_until: float = 0.0

    @property
    def crowded(self) -> bool:
        return self in _running and len(_running) > 1

    @property
    def short_of_cores(self) -> bool:
        """Whether the running jobs would fill the cores with one thread each."""
        return self.crowded and len(_running) >= self.cores

    @contextmanager
    def running(self) -> Iterator[None]:
        self.began = time.monotonic()
        current.set(self)
        with _changed:
            _running.add(self)
        try:
            yield
        finally:
            with _changed:
                _running.discard(self)
                _changed.notify_all()

    def abandon(self) -> None:
        with _changed:
            self._abandoned = True
            _changed.notify_all()

    def checkpoint(self) -> None:
        """The end of a slice. It may block, so an event loop must not call it."""
        if self in _running and may_wait.get():
            with _changed:
                if not _changed.wait_for(self._may_go_on, _PAUSE_SECONDS):
                    self._runs_until = time.monotonic() + _RUN_SECONDS
                    _changed.notify_all()  # its other threads
        if self._abandoned:
            raise asyncio.CancelledError

    def _may_go_on(self) -> bool:
        """While others have small work and cores are short, only this caller's share of its oldest small jobs may."""
        others = [job.caller for job in _running if job.caller != self.caller and not job.large]
        if self._abandoned or not others or time.monotonic() < self._runs_until:
            return True
        if self.large:
            return _THREADS_OF_A_JOB * len(_running) <= self.cores
        older = sum(job.caller == self.caller and not job.large and job.began < self.began for job in _running)
        return older < max(self.cores - len(others), self.cores // (len(set(others)) + 1), 1)


# Outside a service, work belongs to a job that never stops or waits.
current: ContextVar[Job] = ContextVar("job", default=Job())  # noqa: B039
may_wait: ContextVar[bool] = ContextVar("may_wait", default=True)  # not on a thread that other jobs queue for
_running: set[Job] = set()
_changed = threading.Condition()


def checkpoint() -> None:
    current.get().checkpoint()


def _forget() -> None:
    global _running, _changed
    _running, _changed = set(), threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)  # a forked child runs none of its parent's jobs
