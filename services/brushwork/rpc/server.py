"""A gRPC server over plain-typed services, with health, reflection and metrics."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from brushwork import deadline, errors, progress
from brushwork.limits import LIMITS
from brushwork.metrics import RPC_ERRORS, RPC_SECONDS
from brushwork.rpc.methods import METHODS, Method, Watch
from brushwork.rpc.status import to_status

log = logging.getLogger(__name__)

_OPTIONS = [
    # Room above the limit, so that a request a little too large is told the limit in our words.
    ("grpc.max_receive_message_length", LIMITS.max_image_bytes + 8 * 2**20),
    # Clients reconnect now and then, and so find replicas added behind the same name.
    ("grpc.max_connection_age_ms", 30_000),
    ("grpc.so_reuseport", 0),  # a second server on a taken port fails instead of stealing calls
]


class Server:
    """Serves each RPC for which `service` has the method of its name."""

    def __init__(self, service: object, address: str) -> None:
        self._server = grpc.aio.server(options=_OPTIONS)
        handlers: dict[str, dict[str, Any]] = {}
        for name, method in METHODS.items():
            if function := getattr(service, name, None):
                handlers.setdefault(method.service, {})[method.name] = _unary(method, function)
                if method.watch:
                    handlers[method.service][method.watch.name] = _watched(method.watch, function)
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(*h) for h in handlers.items()])
        self._services: Sequence[str] = list(handlers)
        self._health = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([*handlers, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        try:
            self.port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise errors.Unavailable(f"cannot listen on {address}; is the port in use?") from None

    async def start(self) -> None:
        for name in self._services:
            await self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        await self._server.start()

    async def stop(self, grace: float = 30) -> None:
        """Report NOT_SERVING, take no new calls, and let running ones finish."""
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace)


def _unary(method: Method[Any, Any], function: Callable[[Any], Awaitable[Any]]) -> Any:
    async def handle(data: bytes, context: Any) -> bytes:
        async with _answering(method.name, context):
            return method.response.encode(await function(method.request.decode(data)))

    return grpc.unary_unary_rpc_method_handler(handle)


def _watched(watch: Watch[Any, Any], function: Callable[[Any], Awaitable[Any]]) -> Any:
    async def handle(data: bytes, context: Any) -> None:
        async with _answering(watch.name, context):
            request = watch.decode_request(data)
            async with aclosing(progress.events(lambda: function(request))) as events:
                async for event in events:
                    await context.write(watch.encode_event(event))

    return grpc.unary_stream_rpc_method_handler(handle)


@asynccontextmanager
async def _answering(name: str, context: Any) -> AsyncIterator[None]:
    """Adopts the call's deadline, times it, and turns any failure into its status."""
    deadline.start(context.time_remaining())
    try:
        with RPC_SECONDS.labels(name).time():
            yield
        return
    except asyncio.CancelledError:
        late = (left := deadline.remaining()) is not None and left < 0.01
        RPC_ERRORS.labels(name, "DEADLINE_EXCEEDED" if late else "CANCELLED").inc()
        raise
    except errors.Error as error:
        status = to_status(error)
    except DecodeError:
        status = to_status(errors.InvalidInput(f"the request is not a valid {name} message"))
    except Exception:
        log.exception("%s failed", name)
        status = to_status(errors.Internal("an internal error; the server's log has the details"))
    RPC_ERRORS.labels(name, status.code.name).inc()
    await context.abort(status.code, status.details, status.trailing_metadata)
