"""Calling a Brushwork server, blocking or with asyncio."""

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import grpc

from brushwork.api import batches, progress
from brushwork.api import messages as m
from brushwork.api.errors import InvalidInput, Unavailable
from brushwork.api.rpc import forks, transfer
from brushwork.api.rpc.methods import CLIP_METHODS, METHODS
from brushwork.api.rpc.status import from_rpc_error
from brushwork.api.tls import PLAIN, Tls, contents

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
                # A server that is stopping cancels the calls that it has not begun.
                "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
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
    ("grpc.use_local_subchannel_pool", 1),  # or a forked child would be handed its parent's dead connection
    # Finds a peer that has vanished without closing its connection.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # the one that counts; a minute by default
]
# Our servers allow pings all through a long call, in which gRPC would pause them after two.
_OWN_OPTIONS = [*OPTIONS, ("grpc.http2.max_pings_without_data", 0)]
_RENEW_SECONDS = 2.0  # the least age at which a channel that has lost its server is replaced
_SECURE = "grpcs://"  # TLS under the system's authorities
_discarding: set[asyncio.Task[None]] = set()  # the loop holds its tasks only weakly


def credentials(address: str, tls: Tls) -> tuple[str, grpc.ChannelCredentials | None]:
    """gRPC's name for `address`, and None where the connection is plain."""
    if not (tls.ca or address.startswith(_SECURE)):
        return address, None
    return address.removeprefix(_SECURE), grpc.ssl_channel_credentials(*map(contents, (tls.ca, tls.key, tls.cert)))


def _start(name: str, request: Any, watched: bool, channel: Any, **keywords: Any) -> Any:
    """A call with one request, or if `watched` its stream."""
    method = METHODS[name]
    if watched and (watch := method.watch):
        start = channel.unary_stream(watch.path, response_deserializer=watch.decode_event)
        return start(watch.encode_request(request), **keywords)
    start = channel.unary_unary(method.path)
    start = getattr(start, "future", start)  # the blocking form could not be cancelled
    return start(method.request.encode(request), **keywords)


@dataclass(eq=False)
class _Link:
    """A gRPC channel, and what decides when to replace it and when to close it."""

    channel: Any
    opened: float = field(default_factory=time.monotonic)
    calls: int = 0  # under way
    failed: bool = False  # whether the last call ended in UNAVAILABLE


class _Calling:
    """All that the blocking and the asyncio channel share.

    Once a name has no addresses, as a headless Service's without ready pods, gRPC looks it up ever more rarely, up
    to every two minutes, and no option changes that. So a channel that has lost its server is replaced.
    """

    _library: Any

    def __init__(self, address: str, tls: Tls = PLAIN, api_key: str | None = None) -> None:
        self._address, self._credentials = credentials(address, tls)
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidInput("an API key is one line of ASCII")
        self._headers = {"authorization": f"Bearer {key}"} if key else {}
        # By process id: a forked child must neither use nor close its parent's. New calls take the last link.
        self._by_process: dict[int, tuple[threading.RLock, list[_Link]]] = {}
        self._closed = False

    @contextmanager
    def _links(self) -> Iterator[list[_Link]]:
        lock, links = self._by_process.setdefault(os.getpid(), (threading.RLock(), []))
        with lock:
            yield links

    def _is_lost(self, link: _Link) -> bool:
        return link.failed

    def _discard(self, link: _Link) -> None:
        link.channel.close()

    @contextmanager
    def _link(self) -> Iterator[_Link]:
        """The link for one call. One that was replaced stays open while it has calls, as to a server that drains."""
        forks.refuse_if_broken()
        with self._links() as links:
            self._refuse_if_closed()
            if not links or (time.monotonic() - links[-1].opened > _RENEW_SECONDS and self._is_lost(links[-1])):
                links.append(_Link(self._connect()))
            link = links[-1]
            link.calls += 1
        try:
            yield link
        finally:
            with self._links() as links:
                link.calls -= 1
                for old in [each for each in links[:-1] if not each.calls]:
                    links.remove(old)
                    self._discard(old)

    def _closing(self) -> list[Any]:
        """Refuses further calls, and gives up this process's channels."""
        with self._links() as links:
            self._closed = True
            channels = [link.channel for link in links]
            links.clear()
        return channels

    def _connect(self) -> Any:
        if self._credentials:
            return self._library.secure_channel(self._address, self._credentials, _OWN_OPTIONS)
        return self._library.insecure_channel(self._address, _OWN_OPTIONS)

    @contextmanager
    def _started(
        self, start: Callable[..., Any], timeout: float | None, headers: Mapping[str, str] | None = None
    ) -> Iterator[Any]:
        """The call that `start` makes on a gRPC channel. Leaving the block cancels it."""
        keywords = {"timeout": timeout, "metadata": tuple({**self._headers, **(headers or {})}.items())}
        with self._link() as link:
            try:
                call = start(link.channel, **keywords)
            except ValueError:  # another thread may have closed the channel just now
                self._refuse_if_closed()
                raise
            try:
                yield call
                link.failed = False
            except grpc.RpcError as error:
                self._refuse_if_closed()
                link.failed = error.code() == grpc.StatusCode.UNAVAILABLE
                raise from_rpc_error(error, self._address) from None
            finally:
                call.cancel()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise Unavailable(f"this client of {self._address} is closed") from None


class Channel(_Calling):
    _library = grpc

    def call(self, name: str, request: Any, timeout: float | None, listener: progress.Listener | None = None) -> Any:
        if name in CLIP_METHODS:
            clip = transfer.Blocking(CLIP_METHODS[name], request, listener)
            with forks.calling(), self._started(clip.start, timeout) as stream:
                return clip.finish(stream)
        with forks.calling(), self._started(partial(_start, name, request, bool(listener)), timeout) as reply:
            batches.when_abandoned(reply.cancel)
            if not listener:
                return METHODS[name].response.decode(reply.result())
            for event in reply:
                if isinstance(event, m.Progress):
                    listener(event)
            return event

    def close(self) -> None:
        for channel in self._closing():
            channel.close()


class AsyncChannel(_Calling):
    """Connects on first use, since grpc.aio binds a channel to the loop that is running then."""

    _library = grpc.aio
    _loop: asyncio.AbstractEventLoop | None = None  # the one that the channel is bound to

    def _open(self) -> None:
        forks.refuse_if_broken()
        forks.note_asyncio()
        if self._loop and self._loop.is_closed():  # as between two calls of asyncio.run
            self._loop, self._by_process = None, {}
        self._loop = self._loop or asyncio.get_running_loop()
        if self._loop is not asyncio.get_running_loop():
            raise Unavailable("this AsyncClient is in use on another event loop: make one for each loop")

    def _is_lost(self, link: _Link) -> bool:
        """This kind of channel knows before a call has failed."""
        return link.channel.get_state() not in (grpc.ChannelConnectivity.IDLE, grpc.ChannelConnectivity.READY)

    def _discard(self, link: _Link) -> None:
        _discarding.add(task := asyncio.create_task(link.channel.close()))
        task.add_done_callback(_discarding.discard)

    async def call(
        self,
        name: str,
        request: Any,
        timeout: float | None,
        listener: progress.Listener | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        self._open()
        try:
            if name in CLIP_METHODS:
                clip = transfer.Async(CLIP_METHODS[name], request, listener)
                with self._started(clip.start, timeout, headers) as stream:
                    return await clip.finish(stream)
            with self._started(partial(_start, name, request, bool(listener)), timeout, headers) as reply:
                if not listener:
                    return METHODS[name].response.decode(await reply)
                async for event in reply:
                    if isinstance(event, m.Progress):
                        listener(event)
                return event
        except asyncio.CancelledError:
            if not ((task := asyncio.current_task()) and task.cancelling()):  # closing a channel cancels its calls
                self._refuse_if_closed()
            raise

    async def close(self) -> None:
        for channel in self._closing():
            await channel.close()
