"""Real processes fail while calls keep coming. Each call ends in the right picture or a clear status."""

import asyncio
import importlib
import itertools
import re
import shutil
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import brushwork
import psutil
import pytest
import redis
import torch
from brushwork.bench.stack import free_port
from brushwork.engines.export import export
from brushwork.models.folder import load_model, save_model
from brushwork.runtime.store import SHIPPED_MODEL
from name_server import name_server
from PIL import Image
from support import STARRY, http, metric, psnr, redis_server, saved, scene, service, triton_server, wait_for

PHOTO = saved(scene((96, 72)))
SEEDS = 3
STYLIZED = 'brushwork_rpc_seconds_count{method="Stylize"}'


class Load:
    """Four callers. Bytes after a PNG's end make a request new to the cache, and leave its picture the same."""

    def __init__(self, client, pictures):
        self.outcomes, self.last, self.going = Counter(), None, True
        self._client, self._pictures, self._numbers = client, pictures, itertools.count()

    def call(self):
        give_up = time.monotonic() + 240
        while self.going and time.monotonic() < give_up:
            number = next(self._numbers)
            seed, tail = number % SEEDS, b"" if number % 2 == 0 else str(time.time_ns()).encode()
            try:
                result = self._client.paint(PHOTO + tail, painting=STARRY, seed=seed, format="png", timeout=60)
                # One model in bf16 and in fp32 gives about 40 dB, and two models 30.
                fits = [name for name, each in self._pictures.items() if psnr(result.image, each[seed]) > 35]
                self.last = (fits or ["a wrong picture"])[0] + (" cached" if result.cached else "")
            except brushwork.Error as error:
                self.last = type(error).__name__
            self.outcomes[self.last] += 1
            time.sleep(0.03)

    def until(self, outcome, count=6):
        before = self.outcomes[outcome]
        wait_for(lambda: self.outcomes[outcome] >= before + count)


def pictures_of(studio):
    return [studio.paint(PHOTO, painting=STARRY, seed=seed, format="png").image for seed in range(SEEDS)]


@pytest.fixture
def under_load(studio):
    @contextmanager
    def run(retrieval, stylization, *flags, **others):
        with (
            service("orchestrator", "--retrieval", retrieval, "--stylization", stylization, *flags) as front,
            brushwork.Client(front.address) as client,
            ThreadPoolExecutor(4) as callers,
        ):
            load = Load(client, {"ok": pictures_of(studio), **others})
            calls = [callers.submit(load.call) for _ in range(4)]
            try:
                load.until("ok")
                yield load
            finally:
                load.going = False
            for call in calls:
                call.result()

    return run


@pytest.fixture(scope="module")
def retrieval():
    with service("retrieval") as server:
        yield server


@pytest.fixture(scope="module")
def stylization():
    with service("stylization") as server:
        yield server


def test_no_request_fails_whatever_happens_to_redis(under_load, retrieval, stylization):
    with (
        redis_server() as cache,
        under_load(retrieval.address, stylization.address, "--redis", f"redis://{cache.address}") as load,
    ):
        store = redis.Redis("127.0.0.1", cache.port)
        for place, key in enumerate(store.keys()):
            store.delete(key)
            store.lpush(key, "of the wrong type") if place % 2 else store.set(key, b"garbage")
        load.until("ok cached", 4)
        store.config_set("maxmemory-policy", "noeviction", "maxmemory", 1)
        load.until("ok")
        cache.process.send_signal(signal.SIGSTOP)
        load.until("ok", 12)
        cache.process.send_signal(signal.SIGCONT)
        load.until("ok cached", 4)
        cache.process.kill()
        load.until("ok", 12)
        with redis_server(cache.port):
            load.until("ok cached", 4)
    assert load.outcomes.keys() == {"ok", "ok cached"}


def test_triton_and_retrieval_are_killed_and_come_back(under_load, tmp_path):
    with ExitStack() as started:
        triton, retrieval = (started.enter_context(each) for each in (triton_server(tmp_path), service("retrieval")))
        stylization = started.enter_context(service("stylization", "--triton", triton.address))
        with under_load(retrieval.address, stylization.address) as load:
            for victim, again in (
                (triton, lambda port: triton_server(tmp_path, port=port)),
                (retrieval, lambda port: service("retrieval", port=port)),
            ):
                for process in (*psutil.Process(victim.process.pid).children(), victim.process)[::-1]:
                    process.kill()
                load.until("Unavailable", 4)
                started.enter_context(again(victim.port))
                load.until("ok")
    assert load.outcomes.keys() == {"ok", "ok cached", "Unavailable"}


def test_replicas_come_and_go_behind_one_name_and_no_request_fails(under_load, retrieval):
    port, addresses = free_port(), []
    with ExitStack() as started:

        def replica(host):
            server = started.enter_context(service("stylization", host=host, port=port))
            addresses.append(host)
            return server, lambda: metric(server.http, STYLIZED, host=host) > 3

        first, _ = replica("127.0.0.1")
        with under_load(retrieval.address, f"{started.enter_context(name_server(addresses))}:{port}") as load:
            second, has_traffic = replica("127.0.0.2")
            wait_for(has_traffic)
            first.process.kill()
            load.until("ok")
            wait_for(replica("127.0.0.3")[1])
            second.process.terminate()
            assert second.process.wait(60) == 0
            load.until("ok")
    assert load.outcomes.keys() == {"ok", "ok cached"}


def test_a_model_rolls_out_and_back_without_a_failure_or_a_stale_picture(under_load, retrieval, tmp_path):
    changed = load_model(shutil.copytree(SHIPPED_MODEL, tmp_path / "new"))
    torch.nn.init.zeros_(changed.generator.head.middle)
    save_model(changed, tmp_path / "new")
    with brushwork.Studio(model=tmp_path / "new") as other:
        new_pictures = pictures_of(other)
    ports = [free_port(), free_port()]
    with ExitStack() as started:
        triton = started.enter_context(triton_server(tmp_path / "repository"))

        def replica(port, *flags):
            return started.enter_context(service("stylization", "--triton", triton.address, *flags, port=port))

        current = replica(ports[0])
        with under_load(
            retrieval.address, "ipv4:" + ",".join(f"127.0.0.1:{p}" for p in ports), new=new_pictures
        ) as load:
            export(load_model(tmp_path / "new"), tmp_path / "repository", cpu_bf16=False)
            for name, port, flags in (("new", ports[1], ["--model", tmp_path / "new"]), ("ok", ports[0], [])):
                previous, current = current, replica(port, *flags)
                load.until(name, 1)
                previous.process.terminate()
                previous.process.wait(60)
                time.sleep(1.5)  # the orchestrator asks for the model every second
                before = load.outcomes.copy()
                load.until(f"{name} cached", SEEDS)
                assert (load.outcomes - before).keys() == {name, f"{name} cached"}
    assert load.outcomes.keys() == {"ok", "ok cached", "new", "new cached"}


def peak_bytes(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


async def test_many_huge_uploads_stay_within_the_budget(retrieval):
    """Forty photos of 48 megapixels and 60 MB: 2.4 GB of uploads, and 8 GB of pixels."""
    photo = saved(scene((80, 60)).resize((8000, 6000)), "JPEG").ljust(60_000_000, b"\0")
    with (
        service("stylization") as stylization,
        service("orchestrator", "--retrieval", retrieval.address, "--stylization", stylization.address) as front,
    ):
        async with brushwork.AsyncClient(front.address) as client:
            calls = (client.paint(photo, painting=STARRY, seed=seed) for seed in range(40))
            outcomes = await asyncio.gather(*calls, return_exceptions=True)
            assert {type(outcome) for outcome in outcomes} == {brushwork.Result, brushwork.Overloaded}
            assert (await client.paint(scene(), painting=STARRY)).image.size == (160, 120)
        assert peak_bytes(front.process) < 3 * 2**30
        assert peak_bytes(stylization.process) < 4 * 2**30
        assert metric(front.http, "brushwork_upload_bytes") == 0


def test_whatever_one_key_does_anothers_paints_succeed_under_a_cap_on_memory(
    retrieval, stylization, tmp_path, monkeypatch
):
    """The load test's seeded mix of every habit, with inputs of a tenth of the size. That test also times it."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "loadtests")
    fairness = importlib.import_module("fairness")
    keys = fairness.write_keys(tmp_path / "keys")
    flags = ["--retrieval", retrieval.address, "--stylization", stylization.address, "--api-keys", tmp_path / "keys"]
    with service("orchestrator", *flags) as front, ExitStack() as capped:
        servers = {"front": front, "retrieval": retrieval, "stylization": stylization}
        fairness.cap_memory(servers, dict.fromkeys(servers, 3))
        for server in servers.values():
            capped.callback(psutil.Process(server.process.pid).rlimit, psutil.RLIMIT_DATA, (psutil.RLIM_INFINITY,) * 2)
        spell = fairness.beside("mixed", 12, front, keys, "--seed", 1, "--scale", 0.1)
        assert spell.seconds and not spell.failures
        begun = {name.removesuffix(" begun") for name in spell.neighbour if name.endswith(" begun")}
        assert begun == importlib.import_module("neighbour").HABITS.keys()
        # A failed allocation would give one of these, or INTERNAL. That is read at the servers, since gRPC's client
        # also reports it when a stream is refused during a write.
        assert not spell.neighbour.keys() & {"TooLarge", "Unavailable"}
        for server in servers.values():
            errors = http(server.http, "/metrics", auth=("", keys[0])).text
            assert "brushwork_rpc_errors" in errors and not re.search(r'errors_total.*"INTERNAL".*} [1-9]', errors)
        for server in servers.values():  # all is given back, and no work goes on
            held = partial(metric, server.http, ("brushwork_upload_bytes", "brushwork_queue_depth"), auth=("", keys[0]))
            wait_for(lambda held=held: held() == 0, 20)


def test_oversized_pictures_are_refused_under_a_cap_on_memory(retrieval, stylization):
    too_many_pixels, too_long = (saved(Image.new("1", size)) for size in ((20_000, 20_000), (70_000, 1)))
    with (
        service("orchestrator", "--retrieval", retrieval.address, "--stylization", stylization.address) as front,
        brushwork.Client(front.address) as client,
    ):
        client.paint(scene(), painting=STARRY)
        for server in (psutil.Process(front.process.pid), psutil.Process(stylization.process.pid)):
            server.rlimit(psutil.RLIMIT_DATA, (server.memory_info().data + 200 * 2**20, psutil.RLIM_INFINITY))
        for picture in (too_many_pixels, too_long):
            for photo, keywords in (
                (picture, {"painting": STARRY}),
                (PHOTO, {"style": picture}),
                (PHOTO, {"painting": STARRY, "mask": picture}),
            ):
                with pytest.raises(brushwork.TooLarge, match="limit"):
                    client.paint(photo, **keywords)
        server.rlimit(psutil.RLIMIT_DATA, (psutil.RLIM_INFINITY,) * 2)
