"""What is measured over a whole picture, such as its exposure, and must not change between the frames of a video."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Shot:
    """A run of frames without a cut. A photo is a shot of one frame."""

    def __init__(self) -> None:
        self._held: dict[Hashable, Any] = {}

    def hold(self, name: Hashable, measure: Callable[[], T]) -> T:
        """What `measure` gave for the first frame. Callers share it, and must not change it."""
        if name not in self._held:
            self._held[name] = measure()
        return self._held[name]
