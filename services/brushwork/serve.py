"""Running one service, or all of them, until told to stop."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack
from typing import Any

from prometheus_client import start_http_server

from brushwork import assemble
from brushwork.errors import Unavailable
from brushwork.rpc.channel import Remote
from brushwork.rpc.server import Server

log = logging.getLogger(__name__)


async def serve(
    role: str, settings: assemble.Settings, *, host: str, port: int, http_port: int, retrieval: str, stylization: str
) -> None:
    """The port opens only once the models are warm. SIGTERM lets running calls finish."""
    async with AsyncExitStack() as stack:
        parts: dict[str, Any] = {}
        for name, build, address in (
            ("retrieval", assemble.retriever, retrieval),
            ("stylization", assemble.stylizer, stylization),
        ):
            if role in (name, "all", "orchestrator"):
                part: Any = Remote(address) if role == "orchestrator" else build(settings)
                stack.push_async_callback(part.close)
                parts[name] = part
                if role != "orchestrator":
                    await _warm(part, patient=name == "stylization")
        service = parts.get(role)
        if service is None:
            from brushwork.orchestrator.pipeline import Pipeline

            cache = assemble.cache(settings)
            stack.push_async_callback(cache.close)
            service = Pipeline(parts["retrieval"], parts["stylization"], cache)
        server = Server(service, f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        try:
            metrics, _ = start_http_server(http_port, host)
        except OSError as error:
            raise Unavailable(f"cannot listen on {host}:{http_port}: {error.strerror}") from None
        stack.callback(metrics.shutdown)
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        await server.start()
        stack.push_async_callback(server.stop)
        log.info(
            "%s: gRPC on %s:%d, metrics on http://%s:%d/metrics", role, host, server.port, host, metrics.server_port
        )
        await stopping.wait()


async def _warm(part: Any, *, patient: bool) -> None:
    """Stylization waits for Triton, which may start after it."""
    while True:
        try:
            return await part.warm_up()
        except Unavailable as error:
            if not patient:
                raise
            log.warning("waiting: %s", error)
            await asyncio.sleep(1)
