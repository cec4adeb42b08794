"""The caller's side of a clip's RPC: one file goes up in chunks, and another comes back."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import grpc

from brushwork.api import messages as m
from brushwork.api import spool
from brushwork.api.clip_messages import ClipJob
from brushwork.api.errors import DeadlineExceeded, Error, Unavailable
from brushwork.api.progress import Listener
from brushwork.api.rpc.methods import ClipMethod


class _Transfer:
    def __init__(self, method: ClipMethod[Any, Any], job: ClipJob[Any], listener: Listener | None) -> None:
        self._method, self._job, self._listener = method, job, listener
        self._result: Any = None
        job.out.seek(0)  # an earlier try may have left a part
        job.out.truncate()

    def _stream(self, channel: Any) -> Any:
        return channel.stream_stream(self._method.path, response_deserializer=self._method.decode_event)

    def _parts(self) -> Iterator[bytes]:
        yield self._method.encode_part(self._job.settings)
        yield from map(self._method.encode_part, spool.chunks(self._job.clip))

    def _take(self, event: Any) -> None:
        if isinstance(event, bytes):
            spool.append(self._job.out, event)
        elif not isinstance(event, m.Progress):
            self._result = event
        elif event.steps and self._listener:  # without steps it only says that the server is there
            self._listener(event)


class Blocking(_Transfer):
    _unreadable: Error | None = None

    def start(self, channel: Any, **keywords: Any) -> Any:
        started: Future[Any] = Future()

        def parts() -> Iterator[bytes]:
            """On a thread of gRPC's, which would only log an exception."""
            with suppress(ValueError):  # the call has ended, and the file is closed
                try:
                    yield from self._parts()
                except Error as error:
                    self._unreadable = error
                    started.result().cancel()

        started.set_result(self._stream(channel)(parts(), **keywords))
        return started.result()

    def finish(self, stream: Any) -> Any:
        try:
            for event in stream:
                self._take(event)
        except grpc.RpcError as error:
            raise self._unreadable or error from None
        return self._result


class Async(_Transfer):
    def start(self, channel: Any, **keywords: Any) -> Any:
        return self._stream(channel)(**keywords)

    async def finish(self, stream: Any) -> Any:
        await stream.read()  # a write that meets a refusal would hide its status, so wait to be let in
        with suppress(asyncio.InvalidStateError):  # the call has ended, and the next read says why
            await self._send(stream)
        while (event := await stream.read()) is not grpc.aio.EOF:
            if isinstance(event, bytes):
                await asyncio.to_thread(self._take, event)
            else:
                self._take(event)
        return self._result

    async def _send(self, stream: Any) -> None:
        parts = self._parts()
        try:
            while part := await asyncio.to_thread(next, parts, b""):
                await stream.write(part)
            await stream.done_writing()
        except (grpc.RpcError, grpc.aio.InternalError):  # how gRPC reports any write that fails
            if stream.time_remaining() == 0:
                raise DeadlineExceeded("the time ran out while the clip was being sent") from None
            raise Unavailable("the server ended the call while the clip was being sent") from None
