"""`Studio`'s methods over gRPC. Imports neither torch nor NumPy."""

from typing import Any, Self, Unpack

from brushwork import messages as m
from brushwork.calls import Calls, Matches, PaintKeywords, SearchKeywords, paint_request, search_request
from brushwork.progress import Listener
from brushwork.reading import Source
from brushwork.rpc.channel import AsyncChannel, Channel

DEFAULT_ADDRESS = "127.0.0.1:50051"


class Client(Calls):
    def __init__(self, address: str = DEFAULT_ADDRESS) -> None:
        self._channel = Channel(address)

    def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any:
        return self._channel.call(name, request, timeout, listener)

    def close(self) -> None:
        self._channel.close()


class AsyncClient:
    """`Client` for asyncio. Cancelling a call stops its work on the server."""

    def __init__(self, address: str = DEFAULT_ADDRESS) -> None:
        self._channel = AsyncChannel(address)

    async def paint(
        self,
        photo: Source,
        *,
        timeout: float | None = None,
        progress: Listener | None = None,
        **keywords: Unpack[PaintKeywords],
    ) -> m.Result:
        return await self._channel.call("paint", paint_request(photo, keywords), timeout, progress)

    async def search(
        self, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Unpack[SearchKeywords]
    ) -> Matches:
        return Matches(await self._channel.call("search", search_request(text, k, keywords), timeout))

    async def get_painting(self, id: str, *, timeout: float | None = None) -> m.GetPaintingResponse:
        return await self._channel.call("get_painting", m.GetPaintingRequest(id), timeout)

    async def artists(self, *, timeout: float | None = None) -> list[m.Artist]:
        return list((await self._channel.call("list_artists", m.Empty(), timeout)).artists)

    async def info(self, *, timeout: float | None = None) -> m.Info:
        return await self._channel.call("info", m.Empty(), timeout)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
