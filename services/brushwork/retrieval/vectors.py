"""Nearest paintings to a vector: exact for small galleries, from a FAISS shortlist for large ones."""

import uuid
import weakref
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from brushwork.retrieval.faiss_process import call_faiss
from brushwork.signature import Floats

Rows = NDArray[np.int64]
EXACT_UP_TO = 20_000
_SCAN_UP_TO = 2000  # so few allowed rows are quicker to score than to search for


class Vectors:
    def __init__(self, vectors: Path, index: Path | None) -> None:
        self.stored: NDArray[np.float16] = np.load(vectors, mmap_mode="r")
        self._name = uuid.uuid4().hex
        call_faiss("load", self._name, str(vectors), index and str(index))
        weakref.finalize(self, call_faiss, "unload", self._name).atexit = False

    def take(self, rows: Rows) -> Floats:
        return torch.from_numpy(np.asarray(self.stored[rows])).float().numpy()  # NumPy's own widening is slow

    def shortlist(self, query: Floats, k: int, allowed: NDArray[np.bool_] | None) -> Rows:
        """Rows that include the best `k`, or nearly all of them, in no useful order."""
        if allowed is not None and np.count_nonzero(allowed) <= _SCAN_UP_TO:
            return np.flatnonzero(allowed)
        return call_faiss("search", self._name, query, min(k, len(self.stored)), allowed)
