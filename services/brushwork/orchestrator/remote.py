"""A service in another process."""

from contextlib import suppress
from typing import Any

from brushwork.api import clip_messages as c
from brushwork.api import messages as m
from brushwork.api import progress
from brushwork.api.errors import Unavailable
from brushwork.api.rpc.channel import AsyncChannel
from brushwork.runtime import call_context, deadline, tracing

_CALLER_LENGTH = 16  # of the digest of their credential: enough to tell callers apart


class Remote(AsyncChannel):
    """`Retrieval` or `Stylization`. Calls inherit the current caller, deadline, request id and trace."""

    async def _forward(self, name: str, request: Any, listener: progress.Listener | None = None) -> Any:
        headers = {call_context.CALLER_HEADER: call_context.tenant.get()[:_CALLER_LENGTH], **tracing.outgoing()}
        return await self.call(name, request, deadline.remaining(), listener, headers)

    async def _stream(self, name: str, request: Any) -> Any:
        with suppress(Unavailable):  # gRPC does not retry a stream that has begun
            return await self._forward(name, request, progress.listener.get())
        return await self._forward(name, request, progress.listener.get())

    async def search(self, request: m.SearchRequest) -> m.SearchResponse:
        return await self._forward("search", request)

    async def get_painting(self, request: m.GetPaintingRequest) -> m.GetPaintingResponse:
        return await self._forward("get_painting", request)

    async def list_artists(self, request: m.Empty) -> m.ListArtistsResponse:
        return await self._forward("list_artists", request)

    async def get_gallery(self, request: m.Empty) -> m.GetGalleryResponse:
        return await self._forward("get_gallery", request)

    async def stylize(self, request: m.StylizeRequest) -> m.StylizeResponse:
        if request.options.refine and progress.listener.get():
            return await self._stream("stylize", request)
        return await self._forward("stylize", request)

    async def stylize_clip(self, job: c.ClipJob[c.StylizeClipSettings]) -> c.StylizedClip:
        return await self._stream("stylize_clip", job)

    async def get_model(self, request: m.Empty) -> m.GetModelResponse:
        return await self._forward("get_model", request)
