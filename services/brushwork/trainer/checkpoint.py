"""Checkpoints: nested state in one safetensors file, replaced atomically. No pickles."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from brushwork.errors import Incompatible
from brushwork.store import write_atomic

FORMAT = "1"


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    tensors: dict[str, Tensor] = {}

    def outline(value: Any) -> Any:
        if isinstance(value, Tensor):
            name = str(len(tensors))
            tensors[name] = value.detach().cpu().contiguous().clone()
            return {"tensor": name}
        if isinstance(value, dict):  # as pairs, since an optimiser's keys are integers
            return {"items": [[key, outline(item)] for key, item in value.items()]}
        return [outline(item) for item in value] if isinstance(value, list | tuple) else value

    described = json.dumps(outline(state))
    write_atomic(path, save(tensors, {"format": FORMAT, "state": described}))


def load_checkpoint(path: Path) -> dict[str, Any]:
    def restore(value: Any) -> Any:
        if isinstance(value, dict):
            if "tensor" in value:
                return file.get_tensor(value["tensor"]).clone()
            return {key: restore(item) for key, item in value["items"]}
        return [restore(item) for item in value] if isinstance(value, list) else value

    try:
        with safe_open(path, "pt") as file:
            if (found := file.metadata()["format"]) != FORMAT:
                raise Incompatible(f"{path} has checkpoint format {found}, and this Brushwork reads {FORMAT}")
            return restore(json.loads(file.metadata()["state"]))
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise Incompatible(f"{path} is damaged ({error}); remove it to start again") from None
