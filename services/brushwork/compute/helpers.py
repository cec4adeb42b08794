"""Extra threads for one request, which pay only while there are cores to spare."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from brushwork.api import slices

P = ParamSpec("P")
T = TypeVar("T")


def helpers(count: int) -> Executor:
    return _Caller() if slices.current.get().short_of_cores else ThreadPoolExecutor(count)


class _Caller(Executor):
    """Does the work at once, on the thread that submits it."""

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        done: Future[T] = Future()
        done.set_result(function(*args, **kwargs))
        return done
