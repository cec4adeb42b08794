"""`Studio`'s methods over gRPC. Imports neither torch nor NumPy."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from typing import Any, Self

from brushwork.api import batches
from brushwork.api import messages as m
from brushwork.api.clip_messages import ClipResult
from brushwork.api.declared import Declared
from brushwork.api.errors import InvalidInput
from brushwork.api.progress import Listener
from brushwork.api.reading import Source
from brushwork.api.rpc.channel import AsyncChannel, Channel
from brushwork.api.tls import File, Tls
from brushwork.client import calls
from brushwork.client.calls import Calls, Matches
from brushwork.client.clips import Target

DEFAULT_ADDRESS = "127.0.0.1:50051"


@dataclass(frozen=True, repr=False)
class _Connection(Declared):
    address: str = DEFAULT_ADDRESS
    api_key: str | None = None
    tls_ca: File = None  # use TLS, and trust this authority
    tls_cert: File = None  # with its key, for a server that asks for a certificate
    tls_key: File = None


def _secured(address: str, credentials: dict[str, Any]) -> tuple[str, Tls, str | None]:
    given = _Connection(address, **credentials)
    tls = Tls(given.tls_cert, given.tls_key, given.tls_ca)
    if tls.cert and not (tls.ca or given.address.startswith("grpcs://")):
        raise InvalidInput("a client certificate needs TLS: give the authority too, or a grpcs:// address")
    return given.address, tls, given.api_key


class Client(Calls):
    """The keywords are `api_key`, `tls_ca`, `tls_cert` and `tls_key`.

    An address that starts with `grpcs://` uses TLS under the system's authorities.
    """

    def __init__(self, address: str = DEFAULT_ADDRESS, **credentials: Any) -> None:
        self._channel = Channel(*_secured(address, credentials))

    def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any:
        return self._channel.call(name, request, timeout, listener)

    def close(self) -> None:
        self._channel.close()


class AsyncClient:
    """`Client` for asyncio. Cancelling a call stops its work on the server."""

    def __init__(self, address: str = DEFAULT_ADDRESS, **credentials: Any) -> None:
        self._channel = AsyncChannel(*_secured(address, credentials))

    async def _call(self, name: str, request: Any, timeout: float | None, listener: Listener | None = None) -> Any:
        return await self._channel.call(name, request, calls.seconds(timeout), calls.listener(listener))

    async def paint(
        self, photo: Source, *, timeout: float | None = None, progress: Listener | None = None, **keywords: Any
    ) -> m.Result:
        return await self._call("paint", calls.paint_request(photo, keywords), timeout, progress)

    async def paint_clip(
        self,
        clip: Source,
        out: Target,
        *,
        timeout: float | None = None,
        progress: Listener | None = None,
        **keywords: Any,
    ) -> ClipResult:
        with calls.clip_files(clip, out, keywords) as files:
            job = await asyncio.to_thread(files.open)
            result = await self._call("paint_clip", job, timeout, progress)
            await asyncio.to_thread(files.deliver, job.out)
        return result

    def paint_many(
        self, photos: Iterable[Source], *, timeout: float | None = None, **keywords: Any
    ) -> AsyncIterator[batches.Outcome]:
        settings, limit = calls.paint_settings(keywords), calls.seconds(timeout)
        return batches.outcomes(
            batches.each(calls.several(photos)),
            lambda photo: self._call("paint", calls.with_photo(settings, photo), limit),
            batches.window_for(settings.options),
        )

    async def sheet(
        self, photo: Source, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Any
    ) -> m.Result:
        return (await self._call("sheet", calls.sheet_request(photo, text, k, keywords), timeout)).result

    async def search(self, text: str = "", k: int = 5, *, timeout: float | None = None, **keywords: Any) -> Matches:
        return Matches(await self._call("search", calls.search_request(text, k, keywords), timeout))

    async def get_painting(self, id: str, *, timeout: float | None = None) -> m.GetPaintingResponse:
        return await self._call("get_painting", m.GetPaintingRequest(id), timeout)

    async def artists(self, *, timeout: float | None = None) -> list[m.Artist]:
        return list((await self._call("list_artists", m.Empty(), timeout)).artists)

    async def info(self, *, timeout: float | None = None) -> m.Info:
        return await self._call("info", m.Empty(), timeout)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
