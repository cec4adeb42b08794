"""Building each service from its settings. Imports are late, so a process loads only what it serves."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from brushwork.runtime.settings import Settings
from brushwork.runtime.store import SHIPPED_MODEL, STARTER_GALLERY

if TYPE_CHECKING:
    from brushwork.orchestrator.cache import Cache
    from brushwork.retrieval.service import Retriever
    from brushwork.stylization.service import Stylizer


def share_cores() -> None:
    """Call before torch loads. Its idle threads then spin for less long, which halves the time on a busy machine."""
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def open_lanes() -> None:
    """For a server, whose callers must not wait for each other."""
    from brushwork.compute import torch_thread

    torch_thread.open_lanes()


def retriever(settings: Settings) -> "Retriever":
    from brushwork.retrieval.service import Retriever

    return Retriever(
        Path(settings.gallery or STARTER_GALLERY), encoder=settings.encoder, max_queue=4 * settings.max_queue
    )


def stylizer(settings: Settings) -> "Stylizer":
    from brushwork.compute import allocator, hardware, torch_thread

    hardware.best_device()  # a GPU that is demanded and missing stops us before anything loads
    allocator.keep_freed_memory()
    return torch_thread.call(_stylizer, settings)


def _stylizer(settings: Settings) -> "Stylizer":
    from brushwork.models.folder import load_model
    from brushwork.painting.refine.refiner import Refiner
    from brushwork.stylization.service import Stylizer

    model = load_model(Path(settings.model or SHIPPED_MODEL))
    refiner = None
    if (settings.refine_network, settings.refine_recipe) != (Settings.refine_network, Settings.refine_recipe):
        weights = Path(settings.refine_weights) if settings.refine_weights else None
        refiner = Refiner(
            model.measurer, network=settings.refine_network, weights=weights, recipe=settings.refine_recipe
        )
    return Stylizer(
        model,
        triton=settings.triton,
        tls=settings.tls,
        refiner=refiner,
        max_queue=settings.max_queue,
        max_clips=settings.max_clips,
    )


def cache(settings: Settings) -> "Cache":
    from brushwork.orchestrator.cache import MemoryCache, RedisCache

    if settings.redis:
        return RedisCache(settings.redis, ttl=settings.cache_ttl, tls=settings.tls)
    return MemoryCache(max_bytes=settings.cache_bytes, ttl=settings.cache_ttl)
