"""A gRPC server over plain-typed services, with health and reflection."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from brushwork.api import errors, progress
from brushwork.api.messages import Progress
from brushwork.api.rpc.methods import CLIP_METHODS, METHODS, PAINT, PAINT_BATCH, ClipMethod, Method, Watch
from brushwork.api.rpc.status import to_status
from brushwork.api.tls import Tls, contents
from brushwork.runtime import call_context
from brushwork.runtime.metrics import READY
from brushwork.server import clips
from brushwork.server.batch import Batch
from brushwork.server.connections import hang_up
from brushwork.server.guard import Guard
from brushwork.server.instrument import instrumented, start_metrics
from brushwork.server.ledger import MAX_MESSAGE, WINDOW, Bill, Ledger, arrival, seconds_to_read

Function = Callable[[Any], Awaitable[Any]]

_STATUS = {True: health_pb2.HealthCheckResponse.SERVING, False: health_pb2.HealthCheckResponse.NOT_SERVING}
_ALONE = ("grpc.so_reuseport", 0)  # a second server on a taken port fails instead of stealing calls
_OPTIONS = [
    _ALONE,
    ("grpc.max_receive_message_length", MAX_MESSAGE),
    # Clients reconnect now and then, and so find replicas added behind the same name.
    ("grpc.max_connection_age_ms", 15_000),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),  # allows our clients' keepalive
    # A fixed window, so that a call that we have not begun to read can send no more than this.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", WINDOW),
]


class GrpcServer:
    """Serves each RPC for which `service` has the method of its name.

    Every handler reads and writes streams, which look the same on the wire. So nothing is received
    from a caller who is not let in, and we know when an answer has been read.
    """

    def __init__(self, service: object, guard: Guard, ledger: Ledger) -> None:
        self._guard, self._ledger, self._port = guard, ledger, 0
        self._server = grpc.aio.server(options=_OPTIONS, interceptors=[_KeysForTheRest(guard)])
        self._probes = grpc.aio.server(options=[_ALONE, ("grpc.max_receive_message_length", 4096)])
        handlers: dict[str, dict[str, Any]] = {}
        for name, method in METHODS.items():
            if function := getattr(service, name, None):
                own = handlers.setdefault(method.service, {})
                own[method.name] = self._unary(method, function)
                if method.watch:
                    own[method.watch.name] = self._watched(method.watch, function)
                if method is PAINT:
                    own[PAINT_BATCH.name] = self._batch(function)
        for name, clip in CLIP_METHODS.items():
            if function := getattr(service, name, None):
                handlers.setdefault(clip.service, {})[clip.name] = self._clip(clip, function)
        for own in handlers.values():
            for name in own:
                start_metrics(name)
        self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(*h) for h in handlers.items()])
        self._services = ["", *handlers]
        self._health, self._probe_health = health.aio.HealthServicer(), health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._probe_health, self._probes)
        reflection.enable_server_reflection([*handlers, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)

    async def start(self, address: str, tls: Tls, *, probe_address: str | None) -> int:
        """Returns the port. At `probe_address` there is health alone, without TLS or keys, as a kubelet needs."""
        credentials = None
        if tls.cert:
            pair: Any = (contents(tls.key), contents(tls.cert))
            credentials = grpc.ssl_server_credentials([pair], contents(tls.client_ca), bool(tls.client_ca))
        for name in self._services:
            await self._probe_health.set(name, _STATUS[True])
        await self.set_ready(True)
        if probe_address:
            await _listen(self._probes, probe_address, None)
        self._port = await _listen(self._server, address, credentials)
        return self._port

    async def set_ready(self, ready: bool) -> None:
        """At the probe port a service's own name stays SERVING, for liveness: a restart would not mend Triton."""
        READY.set(ready)
        await self._probe_health.set("", _STATUS[ready])
        for name in self._services:
            await self._health.set(name, _STATUS[ready])

    async def fail_probes(self) -> None:
        for servicer in (self._health, self._probe_health):
            await servicer.enter_graceful_shutdown()

    async def stop(self, grace: float) -> None:
        """Take no new calls, and let running ones finish."""
        await self._server.stop(grace)
        await self._probes.stop(0)

    def _unary(self, method: Method[Any, Any], function: Function) -> Any:
        async def handle(_: object, context: Any) -> None:
            async with self._call(method.name, context) as bill:
                request = await self._request(context, bill, method.request.decode, has_photo=_has_photo(method))
                await self._write(context, bill, method.response.encode(await function(request)))

        return grpc.stream_stream_rpc_method_handler(handle)

    def _watched(self, watch: Watch[Any, Any], function: Function) -> Any:
        async def handle(_: object, context: Any) -> None:
            async with self._call(watch.name, context) as bill:
                request = await self._request(context, bill, watch.decode_request, has_photo=_has_photo(watch.method))
                async with aclosing(progress.events(lambda: function(request))) as events:
                    async for event in events:
                        await self._write(context, bill, watch.encode_event(event))

        return grpc.stream_stream_rpc_method_handler(handle)

    def _batch(self, paint: Function) -> Any:
        async def handle(_: object, context: Any) -> None:
            async with self._call(PAINT_BATCH.name, context):
                await Batch(self._guard, self._ledger, paint).serve(context.read, partial(self._write, context))

        return grpc.stream_stream_rpc_method_handler(handle)

    def _clip(self, method: ClipMethod[Any, Any], function: Function) -> Any:
        async def handle(_: object, context: Any) -> None:
            async def upload() -> None:
                while isinstance(data := await context.read(), bytes):
                    await passage.receive(method.decode_chunk(data))

            async def write(event: object) -> None:
                await self._write(context, bill, method.encode_event(event))

            async with self._call(method.name, context) as bill:
                with clips.admitted(self._ledger, bill) as passage:
                    await write(Progress())  # until it has an answer, gRPC keeps all that it sends, for a retry
                    settings = await self._request(context, bill, method.decode_settings, has_photo=True)
                    await passage.arrival(upload())
                    async with aclosing(passage.events(function, settings)) as events:
                        async for event in events:
                            if isinstance(event, Progress):
                                await write(event)
                    with self._read_in_time(context, passage.painted_bytes):
                        async for chunk in passage.painted():
                            await write(chunk)
                    await write(event)

        return grpc.stream_stream_rpc_method_handler(handle)

    async def _request(self, context: Any, bill: Bill, decode: Callable[[bytes], Any], *, has_photo: bool) -> Any:
        async with self._ledger.reader(has_photo=has_photo):
            data = await arrival(context.read())
        if not isinstance(data, bytes):
            raise errors.InvalidInput("the call has no request")
        bill.received(len(data))
        request = decode(data)
        del data
        await bill.expect(request)
        return request

    async def _write(self, context: Any, bill: Bill, answer: bytes) -> None:
        bill.answering(len(answer))
        with self._read_in_time(context, len(answer)):
            await context.write(answer)

    @contextmanager
    def _read_in_time(self, context: Any, size: int) -> Iterator[None]:
        late = asyncio.get_running_loop().call_later(seconds_to_read(size), hang_up, context.peer(), self._port)
        try:
            yield
        except grpc.aio.InternalError:  # how gRPC says that the caller has gone
            raise asyncio.CancelledError from None
        finally:
            late.cancel()

    @asynccontextmanager
    async def _call(self, name: str, context: Any) -> AsyncIterator[Bill]:
        shown = context.auth_context().get("x509_pem_cert")
        certificate = ssl.PEM_cert_to_DER_cert(shown[0].decode()) if shown else None
        headers = dict(context.invocation_metadata() or ())
        try:
            with instrumented(name, self._guard, headers, certificate=certificate, timeout=context.time_remaining()):
                context.set_trailing_metadata(_request_id())
                with self._ledger.call() as bill:
                    yield bill
        except errors.Error as error:
            status = to_status(error)
            await context.abort(status.code, status.details, (*status.trailing_metadata, *_request_id()))


class _KeysForTheRest(grpc.aio.ServerInterceptor):
    """Health and reflection are not our handlers, and need a key all the same."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def intercept_service(self, continuation: Any, details: Any) -> Any:
        try:
            if not details.method.startswith("/brushwork."):
                self._guard.identify(dict(details.invocation_metadata or ()), None)
        except errors.Unauthenticated as error:
            status = to_status(error)

            async def refuse(_: object, context: Any) -> None:
                await context.abort(status.code, status.details, status.trailing_metadata)

            return grpc.stream_stream_rpc_method_handler(refuse)
        return await continuation(details)


async def _listen(server: grpc.aio.Server, address: str, credentials: grpc.ServerCredentials | None) -> int:
    try:
        port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    except RuntimeError:
        raise errors.Unavailable(f"cannot listen on {address}; is the port in use?") from None
    await server.start()
    return port


def _has_photo(method: Method[Any, Any]) -> bool:
    return hasattr(method.request.plain, "photo")


def _request_id() -> tuple[tuple[str, str], ...]:
    return ((call_context.REQUEST_ID_HEADER, call_context.request_id.get()),)
