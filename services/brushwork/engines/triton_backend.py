"""Stands in for Triton's PyTorch backend, which NVIDIA's wheel lacks. Runs inside Triton, as `model.py`.

It follows that backend's conventions: inputs are named after `forward`'s arguments, and outputs
`name__N` after their place in its result.
"""

import json
import time
from pathlib import Path
from typing import Any

import torch
import triton_python_backend_utils as triton

from brushwork.compute import allocator
from brushwork.compute.contention import Contention
from brushwork.compute.lanes import Lanes


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        allocator.keep_freed_memory()
        config = json.loads(arguments["model_config"])
        self._inputs = [each["name"] for each in config["input"]]
        self._outputs = [each["name"] for each in config["output"]]
        self._optimise = config["parameters"].get("DISABLE_OPTIMIZED_EXECUTION", {}).get("string_value") != "true"
        self._lanes, self._contention = Lanes(), Contention()
        # Triton's choice, since that is what it reports to its clients.
        on_gpu = arguments["model_instance_kind"] == "GPU"
        self._device = torch.device(f"cuda:{arguments['model_instance_device_id']}" if on_gpu else "cpu")
        path = Path(arguments["model_repository"], arguments["model_version"], "model.pt")
        self._module = torch.jit.load(path, map_location=self._device).eval()

    def execute(self, requests: list[Any]) -> list[Any]:
        """A GPU takes the batch whole. A CPU paints in lanes, after any picture that is too large to share out."""
        if self._lanes.count == 1:
            return self._together(requests)
        rows = [triton.get_input_tensor_by_name(request, self._inputs[0]).shape()[0] for request in requests]
        order = sorted(range(len(requests)), key=lambda i: -rows[i])
        responses = {}
        idle = not self._contention.at(time.monotonic())  # else it has no cores to gain from
        while idle and order and rows[order[0]] * self._lanes.count > 1.1 * sum(rows[i] for i in order):
            with self._contention.watching():
                responses[order[0]] = self._together([requests[order[0]]])
            del order[0]
        responses.update(zip(order, self._lanes.map(lambda i: self._together([requests[i]]), order), strict=True))
        return [responses[i][0] for i in range(len(requests))]

    def _together(self, requests: list[Any]) -> list[Any]:
        # Through DLPack both ways: under NumPy 2 the wheel's own conversion silently sends nothing.
        parts = {
            name: [torch.from_dlpack(triton.get_input_tensor_by_name(r, name).to_dlpack()) for r in requests]
            for name in self._inputs
        }
        with torch.inference_mode(), torch.jit.optimized_execution(self._optimise):
            results = self._module(**{name: _joined(each).to(self._device) for name, each in parts.items()})
        sizes = [len(part) for part in parts[self._inputs[0]]]
        split = {name: results[int(name.rpartition("__")[2])].cpu().contiguous().split(sizes) for name in self._outputs}
        return [
            triton.InferenceResponse(
                [triton.Tensor.from_dlpack(name, torch.to_dlpack(split[name][i])) for name in split]
            )
            for i in range(len(requests))
        ]


def _joined(parts: list[torch.Tensor]) -> torch.Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)
