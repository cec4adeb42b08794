"""A property that threads share."""

import threading
from concurrent.futures import ThreadPoolExecutor

from brushwork.painting.marks.once import once


def test_each_object_computes_once_and_waits_for_no_other():
    both, computed = threading.Barrier(2, timeout=20), []

    class Thing:
        @once
        def value(self):
            computed.append(self)
            return both.wait()

    things = [Thing(), Thing()]
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda thing: thing.value, things * 2))
    assert len(computed) == 2
    assert values in ([0, 1, 0, 1], [1, 0, 1, 0])
