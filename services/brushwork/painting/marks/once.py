"""A cached property for objects that threads share."""

import threading
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class once(cached_property[T]):
    """Each object has a lock. Python 3.11 has one for all, so requests queue, and 3.12 none, so work is repeated."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        kept = vars(instance)
        with kept.setdefault(f"{self.attrname} lock", threading.Lock()):
            if self.attrname not in kept:
                kept[self.attrname] = self.func(instance)
        return kept[self.attrname]
