"""Which thread a slice of torch's work is given."""

import asyncio
import threading
import time

import pytest
from brushwork import assemble
from brushwork.compute import torch_thread
from brushwork.runtime.workers import Cost, Workers
from support import settle


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(torch_thread, "_threads", torch_thread._Threads())
    return Workers("test", count=2, max_queue=2)


async def in_a_lane(workers):
    thread = await workers.run(Cost(), lambda: torch_thread.run(threading.current_thread))
    return thread.name.startswith("lane")


@pytest.mark.parametrize("serving", [False, True])
async def test_only_a_servers_crowd_takes_lanes(workers, serving):
    if serving:
        assemble.open_lanes()
    assert not await in_a_lane(workers)
    release = asyncio.Event()
    other = asyncio.create_task(workers.run(Cost(), release.wait))
    await settle()
    assert await in_a_lane(workers) == serving
    release.set()
    await other


async def test_lanes_follow_a_slice_that_was_kept_off_its_core(workers):
    assemble.open_lanes()
    await workers.run(Cost(), lambda: torch_thread.run(time.sleep, 0.05))
    assert await in_a_lane(workers)


async def test_work_abreast_runs_at_once_and_leaves_later_work_its_team(workers):
    both = threading.Barrier(2, timeout=20)
    assert sorted(await torch_thread.abreast(torch_thread.run(both.wait), torch_thread.run(both.wait))) == [0, 1]
    assert not await in_a_lane(workers)


async def test_a_failure_cancels_the_work_abreast_of_it():
    other = asyncio.get_running_loop().create_future()

    async def fail():
        await settle()
        raise ValueError

    with pytest.raises(ValueError):
        await torch_thread.abreast(asyncio.wait_for(other, 20), fail())
    await settle()
    assert other.cancelled()
