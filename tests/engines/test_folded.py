"""Keeping each style's kernels changes no picture."""

import pytest
import torch
from brushwork.engines.folded import folded
from brushwork.models.packed import can_pack


@pytest.mark.skipif(not can_pack(torch.device("cpu")), reason="only an x86 processor keeps kernels")
@torch.inference_mode()
def test_styles_in_any_order_get_their_own_kernels(model):
    torch.manual_seed(0)
    quick, image, origin = folded(model.generator), torch.rand(1, 3, 48, 64) * 2 - 1, torch.tensor([[3, 4]])
    for artist in (0, 1, 0, 2, 1):
        code = model.artist_code(artist)[None]
        torch.testing.assert_close(quick(image, code, origin), model.generator(image, code, origin), atol=1e-4, rtol=0)
