"""Real gRPC and HTTP servers over a painter that gives the file back, and callers who are slow, greedy or wrong."""

import asyncio
import base64
import io
import json
import random
from contextlib import AsyncExitStack
from dataclasses import replace
from types import SimpleNamespace

import brushwork
import grpc
import pytest
from brushwork.api import progress, spool
from brushwork.api.clip_messages import ClipJob, ClipResult, StylizeClipSettings, StylizedClip
from brushwork.api.limits import LIMITS
from brushwork.api.messages import Options, Progress
from brushwork.api.tls import PLAIN
from brushwork.orchestrator.remote import Remote
from brushwork.server import clips, ledger
from brushwork.server.grpc_server import GrpcServer
from brushwork.server.guard import Guard
from brushwork.server.http_server import HttpServer
from brushwork.server.web.api import add_page
from brushwork.v1 import paint_pb2, paint_pb2_grpc
from made_clips import greys, movie
from support import eventually, http

CLIP = movie(greys(2)) + random.Random(0).randbytes(500_000)  # three chunks
GREEDY, OTHER = "key-of-the-greedy-one", "key-of-the-other-one"
KEY = [("authorization", f"Bearer {GREEDY}")]
SETTINGS = paint_pb2.PaintClipRequest(settings={"options": {"medium": "ink"}})


class Echo:
    def __init__(self):
        self.copies, self.failures, self.go = 1, [], asyncio.Event()
        self.go.set()

    async def paint_clip(self, job):
        progress.report(Progress(1, 2, seconds_left=3))
        await self.go.wait()
        for _ in range(self.copies):
            for chunk in spool.chunks(job.clip):
                spool.append(job.out, chunk)
        if self.failures:
            raise self.failures.pop()
        return ClipResult(job.settings.clip_options.format or "mp4", frames=2)

    async def stylize_clip(self, job):
        return StylizedClip(frames=(await self.paint_clip(job)).frames)


@pytest.fixture
async def server(tmp_path):
    (tmp_path / "keys").write_text(f"{GREEDY}\n{OTHER}\n")
    echo, books = Echo(), ledger.Ledger(2**28, clips=1)
    rpc = GrpcServer(echo, guard := Guard(tmp_path / "keys"), books)
    add_page(web := HttpServer(guard, books, local_names_only=False), echo)
    async with AsyncExitStack() as started:
        address = f"127.0.0.1:{await rpc.start('127.0.0.1:0', PLAIN, probe_address=None)}"
        started.push_async_callback(rpc.stop, 0)
        port = await web.start("127.0.0.1", 0, PLAIN, grace=0.1)
        started.push_async_callback(web.stop)
        channel = await started.enter_async_context(grpc.aio.insecure_channel(address, [("grpc.http2.bdp_probe", 0)]))

        async def ask(key=GREEDY, **keywords):
            async with brushwork.AsyncClient(address, api_key=key) as client:
                await client.paint_clip(CLIP, out := io.BytesIO(), medium="ink", timeout=30, **keywords)
            return out.getvalue()

        async def post(accept="*/*", **fields):
            headers = dict(KEY) | {"Accept": accept}
            form = {"files": {"clip": CLIP}, "data": {"medium": "ink"} | fields}
            return await asyncio.to_thread(http, port, "/api/clip", headers=headers, **form)

        async def raw_post(missing=0):
            body = b'--b\r\nContent-Disposition: form-data; name="clip"\r\n\r\n' + CLIP + b"\r\n--b--\r\n"
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            started.callback(writer.close)
            head = f"POST /api/clip?medium=ink HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {GREEDY}\r\n"
            head += f"Content-Length: {len(body) + missing}\r\nContent-Type: multipart/form-data; boundary=b\r\n\r\n"
            writer.write(head.encode() + body[: -20 if missing else None])
            return reader

        def call(*parts):
            return paint_pb2_grpc.PaintServiceStub(channel).PaintClip(iter(parts) if parts else None, metadata=KEY)

        async def holds(count):
            await eventually(lambda: books.clips.total == count)

        yield SimpleNamespace(
            echo=echo, rpc=rpc, address=address, ask=ask, post=post, raw_post=raw_post, call=call, holds=holds
        )


async def test_a_file_of_several_chunks_comes_back_whole_by_every_way(server):
    heard = []
    assert await server.ask(progress=heard.append) == CLIP
    with brushwork.Client(server.address, api_key=OTHER) as client:
        await asyncio.to_thread(client.paint_clip, CLIP, out := io.BytesIO(), medium="ink", progress=heard.append)
    assert (out.getvalue(), heard) == (CLIP, [Progress(1, 2, seconds_left=3)] * 2)
    plain = await server.post(format="webm")
    assert (plain.content, plain.headers["Content-Type"]) == (CLIP, "video/webm")
    first, *chunks, last = map(json.loads, (await server.post("application/x-ndjson")).iter_lines(2**16))
    assert b"".join(base64.b64decode(line["chunk"]) for line in chunks) == CLIP
    assert (first["progress"]["seconds_left"], last["result"]["frames"]) == (3, 2)


async def test_a_caller_past_their_share_is_refused_and_another_is_not(server):
    stalled = server.call()
    await stalled.read()
    with pytest.raises(brushwork.Overloaded, match="too many clips"):
        await server.ask()
    assert (await server.post()).status_code == 429
    with pytest.raises(brushwork.Unauthenticated):
        await server.ask("not-a-key-of-this-server")
    assert await server.ask(OTHER) == CLIP
    stalled.cancel()
    await server.holds(0)


async def test_an_upload_that_stalls_or_trickles_is_ended(server, monkeypatch):
    monkeypatch.setattr(ledger, "_UPLOAD_SECONDS", 0.2)
    monkeypatch.setattr(ledger, "_SECONDS_PER_BYTE", 1e-3)  # so its many bytes do not excuse the one that stalls
    assert (await asyncio.wait_for((await server.raw_post(missing=5)).readline(), 30)).startswith(b"HTTP/1.1 504")
    await (call := server.call()).write(SETTINGS)
    with pytest.raises((grpc.RpcError, asyncio.InvalidStateError)):
        for _ in range(200):
            await call.write(paint_pb2.PaintClipRequest(chunk=b"x"))
            await asyncio.sleep(0.05)
    await server.holds(0)


@pytest.mark.parametrize("way", ["grpc", "http"])
async def test_a_result_that_is_read_slowly_is_let_go(server, monkeypatch, way):
    monkeypatch.setattr(ledger, "_READ_SECONDS", 0.5)
    monkeypatch.setattr(ledger, "_SECONDS_PER_BYTE", 0)
    server.echo.copies = 40
    if way == "http":
        await server.raw_post()
        await server.holds(1)
    else:
        with pytest.raises(grpc.RpcError):
            async for _ in server.call(SETTINGS, paint_pb2.PaintClipRequest(chunk=CLIP)):
                await asyncio.sleep(0.05)  # each chunk is in time, and the whole is not
    await server.holds(0)


async def test_messages_out_of_order_or_past_the_limit_are_refused(server, monkeypatch):
    monkeypatch.setattr(spool, "LIMITS", replace(LIMITS, max_clip_bytes=5))
    chunk = paint_pb2.PaintClipRequest(chunk=b"123")
    for parts, words in [([chunk], "settings"), ([SETTINGS] * 2, "chunk"), ([SETTINGS, chunk, chunk], "limit is 5")]:
        await (call := server.call()).read()
        for part in parts:
            await call.write(part)
        assert words in await asyncio.wait_for(call.details(), 10)


async def test_a_clip_that_waits_keeps_its_stream_alive(server, monkeypatch):
    monkeypatch.setattr(clips, "_HEARTBEAT_SECONDS", 0.01)
    server.echo.go.clear()
    heard = []

    def hear(event):
        heard.append(event)
        if len(heard) == 3:
            server.echo.go.set()

    assert await server.ask(progress=hear) == CLIP


async def test_the_orchestrator_starts_a_clip_again_when_its_replica_fails(server):
    server.echo.failures = [brushwork.Unavailable("stopping")]
    remote = Remote(server.address, api_key=GREEDY)
    with spool.temporary() as clip, spool.temporary() as out:
        spool.append(clip, CLIP)
        spool.append(out, b"a part from before" * 50_000)
        await remote.stylize_clip(ClipJob(StylizeClipSettings(options=Options(medium="ink")), clip, out))
        assert b"".join(spool.chunks(out)) == CLIP
    await remote.close()


async def test_a_server_that_goes_during_the_upload_is_unavailable(server, monkeypatch):
    arrived = asyncio.Event()

    async def stall(passage, chunk):
        arrived.set()
        await asyncio.Future()

    monkeypatch.setattr(clips.Passage, "receive", stall)
    async with brushwork.AsyncClient(server.address, api_key=GREEDY) as client:
        call = asyncio.create_task(client.paint_clip(CLIP * 20, io.BytesIO(), medium="ink", timeout=30))
        await arrived.wait()
        await server.rpc.stop(0)
        with pytest.raises(brushwork.Unavailable):
            await call
