"""What is seen in a photo whatever its style. It is remembered, since people try one photo in many."""

import asyncio
import threading

from cachetools import LRUCache
from PIL import Image

from brushwork.compute import torch_thread
from brushwork.imaging.palette import Pixels
from brushwork.models.subject import Found, SubjectFinder
from brushwork.painting.focus import Focus, contrasts, focus
from brushwork.runtime import call_context
from brushwork.runtime.store import fingerprint

_PHOTOS = 8  # of 4 MB each


class Seer:
    def __init__(self, finder: SubjectFinder) -> None:
        self._finder = finder
        self._seen: LRUCache[tuple[object, ...], tuple[Found, Focus]] = LRUCache(_PHOTOS)
        self._lock = threading.Lock()

    async def see(self, photo: Pixels) -> tuple[Found, Focus]:
        """`photo` is at the working size. Callers share the maps, and must not change them."""
        key = call_context.tenant.get(), photo.shape, fingerprint(photo.tobytes())
        with self._lock:
            if seen := self._seen.get(key):
                return seen
        plain, found = await torch_thread.abreast(
            asyncio.to_thread(contrasts, photo), torch_thread.run(self._finder.find, Image.fromarray(photo))
        )
        seen = found, await asyncio.to_thread(focus, photo, found, plain)
        with self._lock:
            self._seen[key] = seen
        return seen
