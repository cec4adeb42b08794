"""Describe a style in words and get your photo back as a painting."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brushwork.errors import (
    DeadlineExceeded,
    Error,
    Incompatible,
    Internal,
    InvalidInput,
    NotFound,
    Overloaded,
    TooLarge,
    Unavailable,
)
from brushwork.messages import Artist, Info, Painting, Progress, Result, Style

if TYPE_CHECKING:
    from brushwork.client import AsyncClient, Client
    from brushwork.studio import Studio

__version__ = "0.1.0"
__all__ = [
    "Artist",
    "AsyncClient",
    "Client",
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
    "Result",
    "Studio",
    "Style",
    "TooLarge",
    "Unavailable",
]
_LAZY = {"AsyncClient": "client", "Client": "client", "Studio": "studio"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'brushwork' has no attribute {name!r}")
    return getattr(import_module(f"brushwork.{_LAZY[name]}"), name)
