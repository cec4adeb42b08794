"""End to end: Redis, Triton and the three services, each in its own process."""

import asyncio
import base64
import io
import json
import queue
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import brushwork
import grpc
import numpy as np
import psutil
import pytest
import redis
from brushwork.bench import stack as servers
from brushwork.engines.engine import Tile, blank
from brushwork.engines.triton import TritonEngine
from brushwork.models.folder import load_model
from brushwork.v1 import paint_pb2, paint_pb2_grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from made_clips import movie, read
from PIL import Image
from support import STARRY, WAVE, metric, need_triton, program, psnr, saved, scene, service, triton_server, wait_for
from tritonclient.grpc import InferenceServerClient


@pytest.fixture(scope="module")
def stack():
    need_triton()
    program("redis-server")
    with servers.stack("--max-queue", 8, with_triton=True) as parts, brushwork.Client(parts.front.address) as client:
        flags = ["--retrieval", parts.retrieval.address, "--stylization", parts.stylization.address]
        flags += ["--redis", f"redis://{parts.redis.address}"]
        given = {
            "client": client,
            "flags": flags,
            "triton": parts.triton.address,
            "triton_process": parts.triton.process,
        }
        yield SimpleNamespace(**vars(parts) | given | {"redis": redis.Redis("127.0.0.1", parts.redis.port)})


def test_a_sentence_through_triton_agrees_with_in_process(stack, studio):
    photo, keywords = scene((637, 477)), {"text": "a swirling starry night sky", "format": "png"}
    result = stack.client.paint(photo, **keywords)
    assert result.painting.id == STARRY
    assert psnr(result.image, studio.paint(photo, **keywords).image) >= 40
    assert {"retrieve", "generate", "total"} <= result.timings.keys()


def test_a_repeat_comes_from_redis_even_on_another_orchestrator(stack):
    before = set(stack.redis.keys("brushwork:result:*"))
    first = stack.client.paint(scene(seed=1), painting=WAVE)
    (key,) = set(stack.redis.keys("brushwork:result:*")) - before
    assert 0 < stack.redis.ttl(key) <= 3600
    with service("orchestrator", *stack.flags) as other, brushwork.Client(other.address) as client:
        again = client.paint(scene(seed=1), painting=WAVE)
        assert metric(other.http, 'brushwork_cache_lookups_total{kind="result",outcome="hit"}') == 1
    assert (first.cached, again.cached, again.data, again.painting) == (False, True, first.data, first.painting)
    assert other.process.returncode == 0


def test_every_method_answers_as_studio_does(stack, studio):
    remote, local = stack.client.info(), studio.info()
    assert (remote.model.fingerprint, remote.gallery.fingerprint, remote.limits) == (
        local.model.fingerprint,
        local.gallery.fingerprint,
        local.limits,
    )
    assert (remote.model.engine, remote.model.generator_device) == ("triton", "cpu")
    assert metric(stack.stylization.http, 'brushwork_device{device="cpu",part="generator"}') == 1
    assert stack.client.artists() == studio.artists()
    assert stack.client.get_painting(WAVE) == studio.get_painting(WAVE)
    assert [m.id for m in stack.client.search("boats", year_from=1880)] == [
        m.id for m in studio.search("boats", year_from=1880)
    ]


def test_errors_cross_every_hop_and_the_servers_carry_on(stack):
    errors = metric(stack.front.http, "brushwork_rpc_errors_total")
    with pytest.raises(brushwork.InvalidInput, match="truncated"):
        stack.client.paint(saved(scene(), "JPEG")[:1500], painting=STARRY)
    with pytest.raises(brushwork.NotFound, match="nearest"):
        stack.client.paint(scene(), painting=STARRY[:-1] + "星" * 3000)
    with pytest.raises(brushwork.TooLarge, match="size 20000 makes"):
        stack.client.paint(scene((80, 80)), painting=STARRY, size=20_000)
    with grpc.insecure_channel(stack.front.address) as channel, pytest.raises(grpc.RpcError) as failure:
        paint_pb2_grpc.PaintServiceStub(channel).Paint(paint_pb2.PaintRequest(styles=[{"painting": STARRY}]))
    assert (failure.value.code(), failure.value.details()) == (
        grpc.StatusCode.INVALID_ARGUMENT,
        "the photo is empty (0 bytes)",
    )
    assert stack.client.paint(scene(seed=2), artist="monet").image.size == (160, 120)
    assert metric(stack.front.http, "brushwork_rpc_errors_total") == errors + 4
    assert metric(stack.front.http, 'brushwork_rpc_seconds_count{method="Paint"}') >= 1
    assert metric(stack.stylization.http, 'brushwork_stage_seconds_count{stage="generate"}') >= 1


def test_twenty_megabytes_pass_both_ways(stack):
    noise = saved(
        Image.fromarray(np.random.default_rng(0).integers(0, 256, (2400, 3000, 3), dtype=np.uint8)), compress_level=0
    )
    result = stack.client.paint(noise, painting=STARRY, strength=0.1, stroke=2, format="png")
    assert min(len(noise), len(result.data)) > 20_000_000


async def test_triton_batches_pictures_though_their_sizes_differ(stack, model):
    def batches():
        with InferenceServerClient(stack.triton) as triton:
            seen = triton.get_inference_statistics("brushwork").model_stats[0].batch_stats
        return Counter({each.batch_size: each.compute_infer.count for each in seen})

    engine, plain = TritonEngine(stack.triton, model.fingerprint), blank(model.config.code_size)
    tiles = [replace(plain, pixels=np.array(scene((376 - 8 * i, 288 + 8 * i), seed=i))) for i in range(6)]
    alone, before = await engine.paint(tiles[-1]), batches()
    together = await asyncio.gather(*map(engine.paint, tiles))
    await engine.close()
    assert np.abs(together[-1].astype(int) - alone).max() <= 1
    wait_for(lambda: any(rows > 3 for rows in batches() - before), 10)  # a canvas takes two rows, and a check one


async def test_overload_is_refused_and_the_rest_is_painted(stack, studio):
    photos = [saved(scene((520 - 8 * i, 380 + 8 * i), seed=100 + i)) for i in range(24)]
    async with brushwork.AsyncClient(stack.front.address) as client:
        results = await asyncio.gather(
            *(client.paint(p, painting=STARRY, format="png") for p in photos), return_exceptions=True
        )
    assert {type(result) for result in results} == {brushwork.Result, brushwork.Overloaded}
    for photo, result in zip(photos, results, strict=True):
        if isinstance(result, brushwork.Result):
            assert psnr(result.image, studio.paint(photo, painting=STARRY, format="png").image) >= 40


async def test_progress_streams_and_cancelling_reaches_stylization(stack):
    cancelled = 'brushwork_rpc_errors_total{code="CANCELLED",method="WatchStylize"}'
    events = asyncio.Queue()
    async with brushwork.AsyncClient(stack.front.address) as client:
        call = asyncio.create_task(
            client.paint(scene((900, 700)), painting=STARRY, refine=True, progress=events.put_nowait)
        )
        assert (await asyncio.wait_for(events.get(), 60)).preview.startswith(b"\xff\xd8")
        call.cancel()
        await asyncio.to_thread(wait_for, lambda: metric(stack.stylization.http, cancelled), 20)
    wait_for(lambda: metric(stack.stylization.http, 'brushwork_queue_depth{queue="refine"}') == 0, 20)
    steps = []
    assert stack.client.paint(scene(), painting=STARRY, refine=True, progress=steps.append).image.size == (160, 120)
    assert steps[-1].step == steps[-1].steps


def test_a_deadline_stops_the_work_downstream(stack):
    before = metric(stack.stylization.http, "brushwork_rpc_errors_total")
    with pytest.raises(brushwork.DeadlineExceeded):
        stack.client.paint(scene((1400, 1400)), painting=WAVE, refine=True, stroke=1, timeout=1)
    wait_for(lambda: metric(stack.stylization.http, "brushwork_rpc_errors_total") > before, 20)


def test_a_clip_crosses_every_hop_and_so_does_stopping_it(stack, tmp_path):
    pictures, out = [np.asarray(scene((64, 32)))] * 600, tmp_path / "out.webm"
    result = stack.client.paint_clip(movie(pictures[:3]), out, painting=STARRY)
    assert (result.painting.id, "generate" in result.timings, read(out.read_bytes())[0].count) == (STARRY, True, 3)
    assert metric(stack.front.http, 'brushwork_rpc_seconds_count{method="PaintClip"}') == 1
    with pytest.raises(ZeroDivisionError):
        stack.client.paint_clip(movie(pictures), out, medium="ink", progress=lambda event: 1 / 0)
    wait_for(lambda: metric(stack.stylization.http, 'brushwork_queue_depth{queue="clips"}') == 0, 20)
    assert 3 <= metric(stack.stylization.http, "brushwork_clip_frames_total") < len(pictures)


def test_a_batch_streams_in_order_and_a_bad_photo_fails_alone(stack):
    sizes = [(90 + i, 60) for i in range(12)]
    photos = [saved(scene(size)) for size in sizes]
    photos[1] = b"not a picture"
    waiting = queue.SimpleQueue()
    requests = (
        paint_pb2.PaintBatchRequest(request={"photo": p, "styles": [{"artist": "monet"}]})
        for p in iter(waiting.get, None)
    )
    with grpc.insecure_channel(stack.front.address) as channel:
        stream = paint_pb2_grpc.PaintServiceStub(channel).PaintBatch(requests, timeout=120)
        waiting.put(photos[0])
        replies = [next(stream)]  # before the next photo is sent
        for photo in (*photos[1:], None):
            waiting.put(photo)
        replies += stream
    bad = replies.pop(1).failure
    assert (bad.code, bad.reason, "not an image" in bad.message) == (3, "INVALID_INPUT", True)
    assert [Image.open(io.BytesIO(reply.result.data)).size for reply in replies] == [sizes[0], *sizes[2:]]


async def test_many_photos_and_sheets_work_alike_in_every_client(stack, studio, tmp_path):
    photos = [scene((70, 50)), tmp_path / "absent.jpg", scene((50, 70))]
    async with brushwork.AsyncClient(stack.front.address) as client:
        runs = [[outcome async for outcome in client.paint_many(photos, artist="monet")]]
        sheets = [await client.sheet(scene(), "cubism", k=3)]
    for each in (stack.client, studio):
        runs.append(list(each.paint_many(photos, artist="monet")))
        sheets.append(each.sheet(scene(), "cubism", k=3))
    for (first, absent, last), sheet in zip(runs, sheets, strict=True):
        assert (first.image.size, type(absent), last.image.size) == ((70, 50), brushwork.InvalidInput, (50, 70))
        assert [each.id for each in sheet.paintings] == [each.id for each in studio.search("cubism", k=3)]
        assert psnr(sheet.image, sheets[0].image) > 33


def test_health_and_grpcurl(stack):
    with grpc.insecure_channel(stack.front.address) as channel:
        for name in ("", "brushwork.v1.PaintService"):
            reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name))
            assert reply.status == health_pb2.HealthCheckResponse.SERVING
    request = {"photo": base64.b64encode(saved(scene())).decode(), "styles": [{"text": "the great wave"}]}
    command = [program("grpcurl"), "-plaintext", "-d", "@", stack.front.address, "brushwork.v1.PaintService/Paint"]
    reply = json.loads(
        subprocess.run(command, input=json.dumps(request), capture_output=True, text=True, check=True).stdout
    )
    assert base64.b64decode(reply["data"]).startswith(b"\xff\xd8")
    assert reply["paintings"][0]["artist"] == "Katsushika Hokusai"


def test_the_command_line_uses_a_server_without_torch(stack, tmp_path):
    scene().save(tmp_path / "photo.png")
    arguments = ["paint", "photo.png", "--artist", "monet", "-o", "out.jpg", "--server", stack.front.address]
    code = f"import sys; from brushwork.cli.main import main; assert main({arguments}) == 0"
    code += "; assert not sys.modules.keys() & {'torch', 'numpy'}"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert Image.open(tmp_path / "out.jpg").size == (160, 120)


async def test_a_triton_on_the_cpu_is_refused_where_a_gpu_is_demanded(stack, model, monkeypatch):
    monkeypatch.setenv("BRUSHWORK_TRITON_DEVICE", "cuda")
    engine = TritonEngine(stack.triton, model.fingerprint)
    with pytest.raises(brushwork.Incompatible, match="paints on the CPU"):
        await engine.check(blank(model.config.code_size))


async def test_a_triton_whose_model_hangs_fails_the_check_and_frees_its_callers(stack, model, monkeypatch):
    engine, tile = TritonEngine(stack.triton, model.fingerprint), blank(model.config.code_size)
    await engine.check(tile)
    (backend,) = psutil.Process(stack.triton_process.pid).children()
    with monkeypatch.context() as patch, ExitStack() as frozen:
        patch.setattr("brushwork.engines.triton._PROBE_SECONDS", 0.2)
        backend.suspend()
        frozen.callback(backend.resume)
        outcomes = await asyncio.gather(engine.paint(tile), engine.check(tile), return_exceptions=True)
        assert [type(outcome) for outcome in outcomes] == [brushwork.Unavailable] * 2
        with pytest.raises(brushwork.Unavailable, match="has not answered"):
            await engine.paint(tile)
    await engine.check(tile)
    assert (await engine.paint(tile)).shape == tile.pixels.shape
    await engine.close()


async def test_a_triton_that_holds_another_model_is_refused(stack, model):
    engine = TritonEngine(stack.triton, "ab" * 8)
    tile = Tile(
        np.zeros((32, 32, 3), np.uint8),
        model.artist_code(0).numpy(),
        np.eye(3, 4, dtype=np.float32),
        np.zeros(2, np.int64),
    )
    with pytest.raises(brushwork.Incompatible, match="brushwork export"):
        await engine.paint(tile)
    await engine.close()


def test_the_authors_model_serves_through_triton(imported, tmp_path):
    with (
        triton_server(tmp_path, "--model", imported) as triton,
        service("all", "--model", imported, "--triton", triton.address) as server,
        brushwork.Client(server.address) as client,
        brushwork.Studio(model=imported) as local,
    ):
        assert client.info().model.artists == tuple(load_model(imported).names)
        assert psnr(*(each.paint(scene(), artist="picasso", format="png").image for each in (client, local))) >= 40


def test_no_server_is_unavailable():
    with (
        brushwork.Client(f"127.0.0.1:{servers.free_port()}") as client,
        pytest.raises(brushwork.Unavailable, match=r"127\.0\.0\.1"),
    ):
        client.info()
