"""Real gRPC and HTTP servers over a service that answers at once, and clients that stall."""

import asyncio
from contextlib import AsyncExitStack
from types import SimpleNamespace

import brushwork
import grpc
import pytest
from brushwork.api import messages as m
from brushwork.api.rpc.methods import PAINT
from brushwork.api.tls import PLAIN
from brushwork.runtime import call_context
from brushwork.server import ledger
from brushwork.server.cost import answer_bytes
from brushwork.server.grpc_server import GrpcServer
from brushwork.server.guard import Guard
from brushwork.server.http_server import HttpServer
from brushwork.server.web.api import add_page
from brushwork.v1 import paint_pb2, paint_pb2_grpc
from prometheus_client import REGISTRY
from support import eventually, saved, scene

PHOTO = saved(scene((40, 40)))
GREEDY, OTHER = "key-of-the-greedy-one", "key-of-the-other-one"
KEY = [("authorization", f"Bearer {GREEDY}")]
BUDGET, SIDE = 40_000_000, 2500  # room for two answers of that side
LARGE = {"photo": PHOTO, "options": {"medium": "ink", "size": SIDE, "format": "IMAGE_FORMAT_TIFF"}}
FORM = b'--b\r\nContent-Disposition: form-data; name="photo"\r\n\r\n' + PHOTO + b"\r\n--b--\r\n"


def held():
    return REGISTRY.get_sample_value("brushwork_upload_bytes")


@pytest.fixture
async def server(tmp_path):
    painted = []

    async def paint(request):
        painted.append(request.options.size)
        return m.Result(bytes(3 * (request.options.size or 1) ** 2))

    (tmp_path / "keys").write_text(f"{GREEDY}\n{OTHER}\n")
    service, shared = SimpleNamespace(paint=paint), (Guard(tmp_path / "keys"), ledger.Ledger(BUDGET))
    rpc, http = GrpcServer(service, *shared), HttpServer(*shared, local_names_only=False)
    add_page(http, service)
    async with AsyncExitStack() as started:
        address = f"127.0.0.1:{await rpc.start('127.0.0.1:0', PLAIN, probe_address=None)}"
        started.push_async_callback(rpc.stop, 0)
        port = await http.start("127.0.0.1", 0, PLAIN, grace=0.1)
        started.push_async_callback(http.stop)
        options = [("grpc.http2.bdp_probe", 0), ("grpc.max_receive_message_length", -1)]
        channel = await started.enter_async_context(grpc.aio.insecure_channel(address, options))

        async def post(body=FORM, accept="*/*"):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            started.callback(writer.close)
            head = f"POST /api/paint?medium=ink&size={SIDE}&format=tiff HTTP/1.1\r\nHost: localhost\r\n"
            head += f"Authorization: Bearer {GREEDY}\r\nAccept: {accept}\r\nContent-Length: {len(FORM)}\r\n"
            writer.write(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode() + body)
            return reader

        async def ask(key, **options):
            async with brushwork.AsyncClient(address, api_key=key) as client:
                return await client.paint(PHOTO, medium="ink", timeout=30, **options)

        stub = paint_pb2_grpc.PaintServiceStub(channel)
        yield SimpleNamespace(channel=channel, stub=stub, post=post, ask=ask, painted=painted)


async def leave_unread(server, way):
    if way.startswith("http"):
        return await server.post(accept="application/x-ndjson" if way == "http stream" else "*/*")
    if way == "batch":
        return server.stub.PaintBatch(iter([paint_pb2.PaintBatchRequest(request=LARGE)]), metadata=KEY)
    return server.channel.unary_stream(PAINT.path)(paint_pb2.PaintRequest(**LARGE).SerializeToString(), metadata=KEY)


@pytest.mark.parametrize("way", ["http", "http stream", "grpc", "batch"])
async def test_unread_answers_stop_only_their_own_key_and_only_for_a_time(server, monkeypatch, way):
    monkeypatch.setattr(ledger, "_READ_SECONDS", 1.5)
    monkeypatch.setattr(ledger, "_SECONDS_PER_BYTE", 0)
    calls = [await leave_unread(server, way) for _ in range(2)]
    await eventually(lambda: len(server.painted) == len(calls))
    with pytest.raises(brushwork.Overloaded, match="answers"):
        await server.ask(GREEDY, size=SIDE, format="tiff")
    assert server.painted == [SIDE] * 2  # it was refused before any work
    assert (await server.ask(OTHER)).data
    await eventually(lambda: held() == 0)
    assert (await server.ask(GREEDY, size=SIDE // 5)).data
    if not way.startswith("http"):  # the server has really let go of the answer
        assert await asyncio.wait_for(calls[0].code(), 30) == grpc.StatusCode.UNAVAILABLE


async def test_calls_that_send_nothing_keep_no_other_key_waiting(server):
    calls = [server.channel.stream_unary(PAINT.path)(metadata=KEY) for _ in range(40)]
    await eventually(lambda: held() == len(calls) * (BUDGET // 256))
    assert (await server.ask(OTHER)).data


async def test_every_wait_for_a_request_ends(server, monkeypatch):
    monkeypatch.setattr(ledger, "_UPLOAD_SECONDS", 0.2)
    calls = server.channel.stream_unary(PAINT.path)(metadata=KEY), server.stub.PaintBatch(metadata=KEY)
    assert (await (await server.post(FORM[:-20])).readline()).startswith(b"HTTP/1.1 504")
    assert {await asyncio.wait_for(call.code(), 30) for call in calls} == {grpc.StatusCode.DEADLINE_EXCEEDED}
    await eventually(lambda: held() == 0)


async def test_a_batch_of_more_than_the_budget_waits_for_its_own_room(server):
    requests = [paint_pb2.PaintBatchRequest(request=LARGE)] * 5
    call = server.stub.PaintBatch(iter(requests), metadata=KEY, timeout=30)
    assert [len(reply.result.data) async for reply in call] == [3 * SIDE**2] * 5


async def test_a_key_that_has_moved_many_bytes_waits_and_no_other_does():
    pace = ledger.Pace(1000)
    call_context.tenant.set("greedy")
    pace.spend(10**6)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(pace.wait(), 0.05)
    call_context.tenant.set("other")
    await asyncio.wait_for(pace.wait(), 30)


@pytest.mark.parametrize("options", [{}, {"quality": 100}, {"format": "png"}, {"format": "tiff", "size": 900}])
def test_the_room_that_is_kept_fits_the_answer(studio, options):
    photo = saved(scene((640, 480)))
    expected = answer_bytes(m.PaintRequest(photo, (), m.Options(medium="oil", **options)))
    assert 0.1 < len(studio.paint(photo, medium="oil", **options).data) / expected < 1.01


async def test_a_caller_who_leaves_just_as_the_request_arrives_is_not_served():
    upload = asyncio.get_running_loop().create_future()
    call = asyncio.create_task(ledger.arrival(upload))
    await asyncio.sleep(0)
    upload.set_result(b"a request")
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
