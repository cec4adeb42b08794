"""A server's HTTP port: /metrics, and whatever routes are added, all behind the same guard as gRPC."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from brushwork.api import errors
from brushwork.api.rpc.status import http_status, reason_of
from brushwork.api.tls import Tls
from brushwork.runtime import call_context
from brushwork.server.guard import Guard
from brushwork.server.instrument import instrumented, start_metrics
from brushwork.server.ledger import Bill, Ledger, seconds_to_read
from brushwork.server.options import is_loopback

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
Call = Callable[[web.Request, Bill], Awaitable[web.StreamResponse]]

_IDLE_SECONDS = 630  # for the head of a request to arrive. Load balancers keep idle connections for up to 600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src blob:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class HttpServer:
    def __init__(self, guard: Guard, ledger: Ledger, *, local_names_only: bool) -> None:
        """`local_names_only` keeps out web pages whose own name has been pointed at this machine."""
        self._guard, self.ledger, self._local_names_only = guard, ledger, local_names_only
        self._app = web.Application(middlewares=[_sent_in_time, self._errors_as_json])
        self._app.on_response_prepare.append(_add_headers)
        self._runner: web.AppRunner | None = None
        self.add_plain("/metrics", _metrics)

    def add_plain(self, path: str, handler: Handler) -> None:
        """A route that needs a key, and is neither counted nor rate limited."""

        async def handle(request: web.Request) -> web.StreamResponse:
            self._guard.identify(request.headers, None)
            return await handler(request)

        self._app.router.add_get(path, handle)

    def add_call(self, verbs: tuple[str, ...], path: str, name: str, handler: Call) -> None:
        """A route that counts as the RPC `name`."""

        async def handle(request: web.Request) -> web.StreamResponse:
            connection = request.get_extra_info("ssl_object")
            certificate = connection.getpeercert(binary_form=True) if connection else None
            with instrumented(name, self._guard, request.headers, certificate=certificate, timeout=None):
                _refuse_other_sites(request)
                with self.ledger.call() as bill:
                    response = await handler(request, bill)
                    if not response.prepared:
                        bill.answering(response.content_length or 0)
                    return await _send(request, response)

        start_metrics(name)
        for verb in verbs:
            self._app.router.add_route(verb, path, handle)

    async def start(self, host: str, port: int, tls: Tls, *, grace: float) -> int:
        self._runner = web.AppRunner(
            self._app,
            handler_cancellation=True,
            access_log=None,
            shutdown_timeout=grace,
            auto_decompress=False,
            keepalive_timeout=_IDLE_SECONDS,
        )
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=tls.server_context()).start()
        except OSError as error:
            raise errors.Unavailable(f"cannot listen on {host}:{port}: {error.strerror}") from None
        return self._runner.addresses[0][1]

    async def stop(self) -> None:
        if self._runner:
            await self._runner.cleanup()

    @web.middleware
    async def _errors_as_json(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        call_context.request_id.set("")
        try:
            if self._local_names_only and not is_loopback(request.url.host or ""):
                raise errors.Forbidden("without --api-keys or --no-auth, this server answers only as localhost")
            return await handler(request)
        except errors.Error as error:
            if request.writer.output_size:  # a stream has begun, and has told of the failure itself
                raise asyncio.CancelledError from None
            response = web.json_response(failure(error), status=http_status(error))
            if isinstance(error, errors.Unauthenticated):
                response.headers["WWW-Authenticate"] = 'Basic realm="Brushwork: give your API key as the password"'
            if isinstance(error, errors.Overloaded):
                response.headers["Retry-After"] = "1"
            return response


@contextmanager
def read_in_time(request: web.Request, size: int) -> Iterator[None]:
    """Hangs up on a client that is too slow to read what the block writes."""
    if (transport := request.transport) is None:
        raise ConnectionResetError
    late = asyncio.get_running_loop().call_later(seconds_to_read(size), transport.abort)
    try:
        yield
    finally:
        late.cancel()


async def _send(request: web.Request, response: web.StreamResponse) -> web.StreamResponse:
    """aiohttp would do this once the handler has returned, and with no limit. Doing it again does nothing."""
    with read_in_time(request, response.content_length or 0):
        await response.prepare(request)
        await response.write_eof()
    if isinstance(response, web.Response):
        response.body = None  # a connection holds its last response while it is idle
    return response


@web.middleware
async def _sent_in_time(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await _send(request, await handler(request))
    except ConnectionError:
        raise asyncio.CancelledError from None


def failure(error: errors.Error) -> dict[str, Any]:
    return {"error": {"reason": reason_of(error), "message": str(error)}}


def _refuse_other_sites(request: web.Request) -> None:
    """A browser would add the user's key or certificate to a call that any other page makes."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site not in ("same-origin", "none") and (site or (origin and origin.partition("://")[2] != request.host)):
        raise errors.Forbidden("calls from other sites' pages are refused")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if id := call_context.request_id.get():
        response.headers[call_context.REQUEST_ID_HEADER] = id


async def _metrics(request: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})
