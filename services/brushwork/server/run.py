"""Running one service, or all of them, until told to stop."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

from brushwork import assemble
from brushwork.api.errors import Error, Incompatible, InvalidInput, Unavailable
from brushwork.compute import allocator
from brushwork.orchestrator.pipeline import Pipeline
from brushwork.orchestrator.remote import Remote
from brushwork.runtime import tracing
from brushwork.server import logs
from brushwork.server.grpc_server import GrpcServer
from brushwork.server.guard import Guard
from brushwork.server.http_server import HttpServer
from brushwork.server.ledger import Ledger
from brushwork.server.options import ServerOptions, is_loopback
from brushwork.server.web.api import add_page

log = logging.getLogger(__name__)

# For each role: gRPC, then HTTP.
_PORTS = {"all": (50051, 8080), "orchestrator": (50051, 8080), "retrieval": (50052, 8082), "stylization": (50053, 8083)}
_GRACE_SECONDS = 30
_CHECK_SECONDS = 1
_TRIM_SECONDS, _IDLE_BYTES = 10, 32 * 2**20
# A painting takes the GIL back some thousands of times, and by default waits 5 ms for it behind any busy thread.
_SWITCH_SECONDS = 0.0005

Check = Callable[[], Awaitable[None]]


async def serve(role: str, settings: assemble.Settings, options: ServerOptions) -> None:
    """The ports open only once the models are warm. SIGTERM lets running calls finish."""
    logs.configure(role, as_json=options.log_format == "json")
    tls, front = settings.tls, role in ("all", "orchestrator")
    if not (is_loopback(options.host) or options.api_keys or tls.client_ca or options.no_auth):
        raise InvalidInput(
            f"{options.host} is beyond loopback, and anyone who reaches it could call. "
            "Give --api-keys or --tls-client-ca, or say --no-auth"
        )
    if options.api_keys and not (tls.cert or is_loopback(options.host)):
        log.warning("API keys travel unencrypted unless a proxy adds TLS; see --tls-cert")
    sys.setswitchinterval(_SWITCH_SECONDS)
    rate = options.rate_limit if front else 0  # behind the orchestrator, calls have been counted already
    guard = Guard(options.api_keys, rate=rate, inner=not front)
    ledger = Ledger(options.max_upload_bytes, rate=rate, clips=settings.max_clips)
    port, http_port = (
        usual if given is None else given
        for given, usual in zip((options.port, options.http_port), _PORTS[role], strict=True)
    )
    async with AsyncExitStack() as stack:
        stack.enter_context(tracing.exporting(f"brushwork-{role}"))
        if role == "orchestrator":
            allocator.keep_freed_memory()
            stack.callback(asyncio.create_task(_trim_when_idle(ledger)).cancel)
        service, check = await _service(role, settings, options, stack)
        open_locally = is_loopback(options.host) and not (options.api_keys or tls.cert or options.no_auth)
        http, rpc = HttpServer(guard, ledger, local_names_only=open_locally), GrpcServer(service, guard, ledger)
        if front:
            add_page(http, service)
        stopping = _stop_signal()
        try:
            http_port = await http.start(options.host, http_port, tls, grace=_GRACE_SECONDS)
            probes = options.address(options.probe_port) if options.probe_port else None
            port = await rpc.start(options.address(port), tls, probe_address=probes)
            if check:
                stack.callback(asyncio.create_task(_follow(check, rpc)).cancel)
            page = f"http{'s' * bool(tls.cert)}://{options.address(http_port)}/{'' if front else 'metrics'}"
            log.info("%s: gRPC on %s, and %s", role, options.address(port), page)
            await stopping.wait()
            await rpc.fail_probes()
            await asyncio.sleep(options.drain_seconds)  # for load balancers to notice
        finally:
            await asyncio.gather(rpc.stop(_GRACE_SECONDS), http.stop())


def _stop_signal() -> asyncio.Event:
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        try:
            loop.add_signal_handler(number, stopping.set)
        except NotImplementedError:  # on Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    return stopping


async def _trim_when_idle(ledger: Ledger) -> None:
    """Fresh pages would hold up the event loop at each copy of a large message, so memory is kept while any pass."""
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        if ledger.held < _IDLE_BYTES:
            await asyncio.to_thread(allocator.trim)


async def _follow(check: Check, rpc: GrpcServer) -> None:
    """Keeps the server's readiness in step with `check`."""
    fault = ""
    while True:
        before, fault = fault, ""
        try:
            await check()
        except Error as error:
            fault = str(error)
        if bool(fault) != bool(before):
            log.warning("%s", f"not ready: {fault}" if fault else "ready again")
            await rpc.set_ready(not fault)
        await asyncio.sleep(_CHECK_SECONDS)


async def _service(
    role: str, settings: assemble.Settings, options: ServerOptions, stack: AsyncExitStack
) -> tuple[Any, Check | None]:
    """What to serve, and the check on its generator if it has one."""
    parts: dict[str, Any] = {}
    for name, build in (("retrieval", assemble.retriever), ("stylization", assemble.stylizer)):
        if role == "orchestrator":
            parts[name] = Remote(getattr(options, name), settings.tls, options.api_key)
            stack.push_async_callback(parts[name].close)
        elif role in (name, "all"):
            parts[name] = build(settings)
            stack.push_async_callback(parts[name].close)
            await _warm(parts[name], patient=name == "stylization")
    if role != "orchestrator":
        assemble.open_lanes()
    check = getattr(parts.get("stylization"), "check", None)
    if role in parts:
        return parts[role], check
    cache = assemble.cache(settings)
    stack.push_async_callback(cache.close)
    return Pipeline(parts["retrieval"], parts["stylization"], cache), check


async def _warm(part: Any, *, patient: bool) -> None:
    """Stylization waits for Triton, which may start, or load the model, after it."""
    while True:
        try:
            return await part.warm_up()
        except (Unavailable, Incompatible) as error:
            if not patient:
                raise
            log.warning("waiting: %s", error)
            await asyncio.sleep(1)
