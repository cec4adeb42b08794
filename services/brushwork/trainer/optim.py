"""Adam, or Muon for the hidden weights with Adam for the rest, behind one interface."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MIN_MATRIX_SIDE = 32


class Optimiser:
    """Orthogonalised updates (Muon) reach a given loss in fewer steps on small networks.

    torch's Muon takes only matrices, so it is given flat views that share the kernels' memory.
    """

    def __init__(
        self, parameters: Iterable[Tensor], *, muon: bool = False, betas: tuple[float, float] = (0.9, 0.99)
    ) -> None:
        self._matrices: list[tuple[Tensor, Tensor]] = []
        others = []
        for parameter in parameters:
            if muon and parameter.ndim > 1 and min(parameter.shape[:2]) >= _MIN_MATRIX_SIDE:
                view = parameter.detach().movedim(1, -1).view(len(parameter), -1)  # kernels are channels-last
                self._matrices.append((parameter, view))
            else:
                others.append(parameter)
        self._parts: list[torch.optim.Optimizer] = [torch.optim.Adam(others, betas=betas, fused=True)]
        if views := [view for _, view in self._matrices]:
            self._parts.append(torch.optim.Muon(views, weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"))

    def step(self, rate: float) -> None:
        """Apply the gradients and clear them."""
        for parameter, view in self._matrices:
            view.grad = None if parameter.grad is None else parameter.grad.movedim(1, -1).flatten(1)
            parameter.grad = None
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
            part.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {str(i): part.state_dict() for i, part in enumerate(self._parts)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for i, part in enumerate(self._parts):
            part.load_state_dict(state[str(i)])
            # The fused kernel walks memory in order, so moments must be laid out like their parameter.
            for parameter, moments in part.state.items():
                for name, value in moments.items():
                    if value.shape == parameter.shape:
                        moments[name] = torch.empty_like(parameter).copy_(value)
