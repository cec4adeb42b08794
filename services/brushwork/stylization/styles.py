"""A request's style, resolved. It is remembered, since people paint many photos in one."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache, cached

from brushwork.api.messages import Options, StyleSource
from brushwork.compute import torch_thread
from brushwork.painting.networks import Networks
from brushwork.painting.style import ResolvedStyle, resolve
from brushwork.runtime import call_context
from brushwork.runtime.store import fingerprint

_STYLES = 16  # of about 1 MB each


class Styles:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._remembered = cached(LRUCache(_STYLES), _key, threading.Lock())(self._resolve)

    async def resolve(self, sources: Sequence[StyleSource], options: Options) -> ResolvedStyle:
        return await torch_thread.run(self._remembered, sources, options.medium, options.refine)

    def _resolve(self, sources: Sequence[StyleSource], medium: str | None, refine: bool) -> ResolvedStyle:
        with_pictures = refine and self._networks.refiner.needs_picture
        return resolve(self._networks.model, sources, medium, refine=refine, with_pictures=with_pictures)


def _key(sources: Sequence[StyleSource], medium: str | None, refine: bool) -> tuple[object, ...]:
    return call_context.tenant.get(), medium, refine, *map(_without_files, sources)


def _without_files(source: StyleSource) -> StyleSource:
    image, picture = (file and fingerprint(file).encode() for file in (source.image, source.picture))
    return replace(source, image=image, picture=picture)
