"""Painting several pictures side by side, each on its own share of the cores.

One picture on all cores is soonest done. But its threads wait for each other after every operation,
so whatever else the machine does for a moment on one core stalls them all.
"""

from concurrent.futures import ThreadPoolExecutor

import torch

from brushwork.compute import hardware

_MOST = 4  # each holds a picture's feature maps


class Lanes(ThreadPoolExecutor):
    def __init__(self, threads: int | None = None) -> None:
        """`count` lanes fill the cores. There are that many `threads`, unless more are asked for."""
        self._cores = torch.get_num_threads()
        self.count = min(self._cores, _MOST) if hardware.best_device().type == "cpu" else 1
        super().__init__(threads or self.count, "lane", self._narrow)

    def _narrow(self) -> None:
        torch.get_num_threads()  # else this thread's first operation would undo the next line
        torch.set_num_threads(self._cores // self.count)
        # That also set the default for threads yet to start, which is put back from elsewhere.
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(torch.set_num_threads, self._cores)
