"""A frozen convolution takes a shortcut, which must lead to the same place."""

import copy

import pytest
import torch
from brushwork.models.packed import Convolution
from torch.nn import functional as F


@pytest.mark.parametrize("size, stride, padding", [(3, 1, 1), (4, 2, 0), (1, 1, 0)])
def test_it_equals_torchs_both_ways(size, stride, padding):
    torch.manual_seed(0)
    frozen, maps = Convolution(5, 7, size, stride, padding).requires_grad_(False), torch.randn(2, 5, 12, 18)
    plain = F.conv2d(maps.requires_grad_(), frozen.weight, frozen.bias, stride, padding)
    (gradient,) = torch.autograd.grad(plain, maps, direction := torch.randn_like(plain))
    torch.testing.assert_close(frozen(maps.detach(), relu=True), plain.relu())
    torch.testing.assert_close(frozen.pull(direction), gradient)
    torch.testing.assert_close(torch.autograd.grad(frozen(maps), maps, direction)[0], gradient)


def test_weights_that_are_loaded_later_are_used():
    frozen, maps = Convolution(3, 4, 3).requires_grad_(False), torch.randn(1, 3, 8, 8)
    frozen(maps)
    other = Convolution(3, 4, 3)
    frozen.load_state_dict(other.state_dict())
    torch.testing.assert_close(frozen(maps), other(maps))
    torch.testing.assert_close(copy.deepcopy(frozen)(maps), other(maps))
