"""A request has extra threads only while cores are to spare."""

import threading

import pytest
from brushwork.api.slices import Job
from brushwork.compute.helpers import helpers


@pytest.mark.parametrize("cores, inline", [(2, True), (8, False)])
async def test_a_crowd_that_fills_the_cores_works_on_its_own_threads(cores, inline):
    with Job(cores=cores).running(), Job(cores=cores).running(), helpers(2) as pool:
        assert (pool.submit(threading.current_thread).result() is threading.current_thread()) == inline
