"""Calling a Brushwork server, blocking or with asyncio."""

import json
from typing import Any

import grpc

from brushwork import deadline, progress
from brushwork import messages as m
from brushwork.rpc.methods import METHODS
from brushwork.rpc.status import from_rpc_error

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 3,
                "initialBackoff": "0.05s",
                "maxBackoff": "0.5s",
                "backoffMultiplier": 3,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}
OPTIONS: list[tuple[str, Any]] = [
    ("grpc.max_receive_message_length", -1),  # a PNG result can be several times its photo's bytes
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.per_rpc_retry_buffer_size", 2**27),  # by default, calls over 256 KiB are never retried
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
]


class Channel:
    def __init__(self, address: str) -> None:
        self._address = address
        self._channel: Any = grpc.insecure_channel(address, OPTIONS)

    def call(self, name: str, request: Any, timeout: float | None, listener: progress.Listener | None = None) -> Any:
        method = METHODS[name]
        try:
            if listener and method.watch:
                stream = self._channel.unary_stream(method.watch.path)(
                    method.watch.encode_request(request), timeout=timeout
                )
                try:
                    for data in stream:
                        if isinstance(event := method.watch.decode_event(data), m.Progress):
                            listener(event)
                    return event
                finally:
                    stream.cancel()
            reply = self._channel.unary_unary(method.path)(method.request.encode(request), timeout=timeout)
        except grpc.RpcError as error:
            raise from_rpc_error(error, self._address) from None
        return method.response.decode(reply)

    def close(self) -> None:
        self._channel.close()


class AsyncChannel:
    """Connects on first use, since grpc.aio binds a channel to the loop that is running then."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._channel: Any = None

    async def call(
        self, name: str, request: Any, timeout: float | None, listener: progress.Listener | None = None
    ) -> Any:
        self._channel = self._channel or grpc.aio.insecure_channel(self._address, OPTIONS)
        method = METHODS[name]
        try:
            if listener and method.watch:
                stream = self._channel.unary_stream(method.watch.path)(
                    method.watch.encode_request(request), timeout=timeout
                )
                try:
                    async for data in stream:
                        if isinstance(event := method.watch.decode_event(data), m.Progress):
                            listener(event)
                    return event
                finally:
                    stream.cancel()
            reply = await self._channel.unary_unary(method.path)(method.request.encode(request), timeout=timeout)
        except grpc.RpcError as error:
            raise from_rpc_error(error, self._address) from None
        return method.response.decode(reply)

    async def close(self) -> None:
        if self._channel:
            await self._channel.close()


class Remote(AsyncChannel):
    """`Retrieval` or `Stylization` in another process. Calls inherit the current deadline."""

    async def _forward(self, name: str, request: Any) -> Any:
        return await self.call(name, request, deadline.remaining())

    async def search(self, request: m.SearchRequest) -> m.SearchResponse:
        return await self._forward("search", request)

    async def get_painting(self, request: m.GetPaintingRequest) -> m.GetPaintingResponse:
        return await self._forward("get_painting", request)

    async def list_artists(self, request: m.Empty) -> m.ListArtistsResponse:
        return await self._forward("list_artists", request)

    async def get_gallery(self, request: m.Empty) -> m.GetGalleryResponse:
        return await self._forward("get_gallery", request)

    async def stylize(self, request: m.StylizeRequest) -> m.StylizeResponse:
        listener = progress.listener.get() if request.options.refine else None
        return await self.call("stylize", request, deadline.remaining(), listener)

    async def get_model(self, request: m.Empty) -> m.GetModelResponse:
        return await self._forward("get_model", request)
