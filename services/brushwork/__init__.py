"""Describe a style in words and get your photo back as a painting."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brushwork.api import installed as _installed
from brushwork.api.clip_messages import ClipResult
from brushwork.api.errors import (
    DeadlineExceeded,
    Error,
    Incompatible,
    Internal,
    InvalidInput,
    NotFound,
    Overloaded,
    RateLimited,
    TooLarge,
    Unauthenticated,
    Unavailable,
)
from brushwork.api.messages import Artist, Info, Painting, Progress, Reading, ReadingPart, Result, Style
from brushwork.version import __version__

if TYPE_CHECKING:
    from brushwork.client.remote import AsyncClient, Client
    from brushwork.studio import Studio

__all__ = [
    "Artist",
    "AsyncClient",
    "Client",
    "ClipResult",
    "DeadlineExceeded",
    "Error",
    "Incompatible",
    "Info",
    "Internal",
    "InvalidInput",
    "NotFound",
    "Overloaded",
    "Painting",
    "Progress",
    "RateLimited",
    "Reading",
    "ReadingPart",
    "Result",
    "Studio",
    "Style",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "__version__",
]
_LAZY = {"AsyncClient": "client.remote", "Client": "client.remote", "Studio": "studio"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'brushwork' has no attribute {name!r}")
    if name == "Studio" and not _installed.is_whole():
        return _installed.AbsentStudio
    return getattr(import_module(f"brushwork.{_LAZY[name]}"), name)
