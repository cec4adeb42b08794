"""A request's style, resolved. It is remembered, since people paint many photos in one."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

from brushwork.api.messages import Options, StyleSource
from brushwork.compute import torch_thread
from brushwork.painting.networks import Networks
from brushwork.painting.style import ResolvedStyle, resolve
from brushwork.runtime.store import fingerprint

_STYLES = 16  # of about 1 MB each


class Styles:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._resolved: LRUCache[tuple[object, ...], ResolvedStyle] = LRUCache(_STYLES)
        self._lock = threading.Lock()

    async def resolve(self, sources: Sequence[StyleSource], options: Options) -> ResolvedStyle:
        return await torch_thread.run(self._resolve, sources, options)

    def _resolve(self, sources: Sequence[StyleSource], options: Options) -> ResolvedStyle:
        key = options.medium, options.refine, *map(_without_files, sources)
        with self._lock:
            if style := self._resolved.get(key):
                return style
        with_pictures = options.refine and self._networks.refiner.needs_picture
        style = resolve(
            self._networks.model, sources, options.medium, refine=options.refine, with_pictures=with_pictures
        )
        with self._lock:
            self._resolved[key] = style
        return style


def _without_files(source: StyleSource) -> StyleSource:
    image, picture = (file and fingerprint(file).encode() for file in (source.image, source.picture))
    return replace(source, image=image, picture=picture)
