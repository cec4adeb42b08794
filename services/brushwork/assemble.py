"""Building each service from its settings. Imports are late, so a process loads only what it serves."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brushwork.store import SHIPPED_MODEL, STARTER_GALLERY
from brushwork.tls import File, Tls

if TYPE_CHECKING:
    from brushwork.orchestrator.cache import Cache
    from brushwork.retrieval.service import Retriever
    from brushwork.stylization.service import Stylizer


@dataclass(frozen=True)
class Settings:
    """`Studio`'s keywords and `brushwork serve`'s flags."""

    model: Path | str | None = None
    gallery: Path | str | None = None
    encoder: str | None = None
    triton: str | None = None
    redis: str | None = None
    cache_ttl: float = 3600
    cache_bytes: int = 256 * 2**20
    max_queue: int = 32
    refine_network: str = "texture"
    refine_weights: Path | str | None = None
    refine_recipe: str = "default"
    tls_cert: File = None
    tls_key: File = None
    tls_ca: File = None
    tls_client_ca: File = None

    @cached_property
    def tls(self) -> Tls:
        return Tls(self.tls_cert, self.tls_key, self.tls_ca, self.tls_client_ca)


def share_cores() -> None:
    """Call before torch loads. Its idle threads then spin for less long, which halves the time on a busy machine."""
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def retriever(settings: Settings) -> "Retriever":
    from brushwork.retrieval.service import Retriever

    return Retriever(
        Path(settings.gallery or STARTER_GALLERY), encoder=settings.encoder, max_queue=4 * settings.max_queue
    )


def stylizer(settings: Settings) -> "Stylizer":
    from brushwork import allocator, torch_thread

    allocator.keep_freed_memory()
    return torch_thread.call(_stylizer, settings)


def _stylizer(settings: Settings) -> "Stylizer":
    from brushwork.models.model import load_model
    from brushwork.stylization.refine.refiner import Refiner
    from brushwork.stylization.service import Stylizer

    model = load_model(Path(settings.model or SHIPPED_MODEL))
    refiner = None
    if (settings.refine_network, settings.refine_recipe) != (Settings.refine_network, Settings.refine_recipe):
        weights = Path(settings.refine_weights) if settings.refine_weights else None
        refiner = Refiner(
            model.measurer, network=settings.refine_network, weights=weights, recipe=settings.refine_recipe
        )
    return Stylizer(model, triton=settings.triton, tls=settings.tls, refiner=refiner, max_queue=settings.max_queue)


def cache(settings: Settings) -> "Cache":
    from brushwork.orchestrator.cache import MemoryCache, RedisCache

    if settings.redis:
        return RedisCache(settings.redis, ttl=settings.cache_ttl, tls=settings.tls)
    return MemoryCache(max_bytes=settings.cache_bytes, ttl=settings.cache_ttl)
