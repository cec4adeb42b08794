"""The papers' equations against values worked by hand or by the plainest code."""

import numpy as np
import pytest
import torch
from brushwork.evaluation.measures import semantic_retention_ratio
from brushwork.models.discriminator import MIN_SIDE, Discriminator
from brushwork.models.text2art import TfIdf, cosine_margin_loss
from brushwork.models.texture import gram
from brushwork.trainer import artefacts, asma_losses, patch_losses
from brushwork.trainer.optim import Muon
from torch.nn import functional as F

T = torch.tensor


def test_equation_3_projects_on_the_label_at_each_scale():
    critic, image = Discriminator(3, width=4).eval(), torch.randn(1, 3, MIN_SIDE, MIN_SIDE)
    terms = zip(critic.phi(image), critic.psi, critic.embeddings, strict=True)
    expected = [(v.weight[2] @ phi[0] + psi.weight[0] @ phi[0] + psi.bias).item() for phi, psi, v in terms]
    assert critic(image, T([2]))[0].tolist() == pytest.approx(expected, abs=1e-6)
    assert len(expected) == 3
    assert Discriminator(3, width=4, multi_scale=False)(image, T([2])).shape == (1, 1)
    assert torch.linalg.matrix_norm(critic.phi.layers[1][0].weight.flatten(1), 2).item() == pytest.approx(1, abs=0.1)


def test_the_discriminator_has_the_releases_size():
    assert sum(weight.numel() for weight in Discriminator(11).parameters()) == 6_660_899


def test_equations_4_and_5():
    assert asma_losses.content_loss(T([1.0, -2]), T([2.0, 1])).item() == 2
    photo, result = torch.randn(2, 2, 3, 24, 30)
    pooled = F.avg_pool2d(photo, 10, 1, 4) - F.avg_pool2d(result, 10, 1, 4)
    torch.testing.assert_close(asma_losses.transform_loss(photo, result), pooled.abs().mean())
    torch.testing.assert_close(asma_losses.transform_loss(photo, result, squared=True), pooled.square().mean())


def test_equations_6_and_7():
    paintings, photos, results = T([[2.0, -1.5]]), T([[-3.0, 1]]), T([[0.5, 0.25]])
    assert asma_losses.discriminator_loss(paintings, photos, results).item() == 0.5 + 0 + 1.75
    assert asma_losses.discriminator_loss(paintings, photos, results, per_scale=True).item() == 2.5 + 2 + 2.75
    assert asma_losses.generator_loss(results).item() == -0.75


def test_equation_9():
    def patches(*values):
        return T(values).repeat_interleave(16).expand(1, 3, 16, -1)

    # Columns of shares are (0,0,1) (0,0,1) (.5,.5,0) for one picture and (0,.5,.5) (1,0,0) (1,0,0) for the other.
    assert semantic_retention_ratio(patches(1.0, 1, -2), patches(-2.0, 1, 1)) == pytest.approx(
        (1 + 2 + 1) / 9, abs=1e-4
    )
    assert semantic_retention_ratio(patches(1.0, 1, -2), patches(0.5, 0.5, -1)) == pytest.approx(0, abs=1e-4)


def test_the_gram_matrix_and_its_gradient():
    features = torch.randn(2, 3, 4, 5, requires_grad=True)
    plain, weights = torch.einsum("nchw,ndhw->ncd", features, features) / 20, torch.randn(3, 3)
    torch.testing.assert_close(gram(features), plain)
    torch.testing.assert_close(*(torch.autograd.grad((g * weights).sum(), features) for g in (gram(features), plain)))


def test_patch_losses_ignore_order_and_see_a_shift():
    random, patches = np.random.default_rng(0), torch.randn(500, 1) * 2
    assert patch_losses.sliced_distance(patches.flip(0), patches, random).item() < 0.01
    assert patch_losses.sliced_distance(patches + 1, patches, random).item() == pytest.approx(0.5, rel=0.1)
    painting = T([[1.0, 0], [-1, 0]])
    assert patch_losses.nearest_distance(T([[5.0, 0], [-1, 1]]), painting).item() == pytest.approx((1 - 0.5**0.5) / 2)


def test_artefact_penalties_see_their_artefact_only():
    ramp = torch.linspace(-1, 1, 64).expand(1, 3, 64, 64)
    spots = 0.3 * (torch.arange(64) / 4).sin()
    assert artefacts.blotches(ramp + spots, ramp) > 0.005 > artefacts.blotches(ramp + spots / 6, ramp) == 0
    stripes = 0.05 * (-1) ** torch.arange(64)
    for penalty in (artefacts.grid, artefacts.grain):
        assert penalty(ramp + stripes) > 20 * penalty(ramp)
    assert (artefacts.washout(ramp, ramp).item(), artefacts.washout(ramp * 0.3, ramp).item()) == pytest.approx(
        (0, 0.5), abs=0.02
    )


def test_tf_idf_and_the_cosine_margin_loss():
    vectoriser = TfIdf.fit(["sea sea sky 1888", "Sky rare", "sky"], min_count=2)
    assert vectoriser.weights == pytest.approx({"sea": np.log(2) + 1, "sky": 1})
    assert vectoriser(["sea sky sky"])[0].tolist() == pytest.approx([0.6461, 0.7632], abs=1e-4)
    assert cosine_margin_loss(T([0.75, 0.75, 0.05]), T([True, False, False]), 0.1).tolist() == pytest.approx(
        [0.25, 0.65, 0]
    )


@pytest.mark.parametrize("shape", [(40, 32, 3, 3), (96, 32)])
def test_muon_takes_the_steps_of_torchs_own(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.flatten(1).clone()
    optimisers = Muon([ours]), torch.optim.Muon([theirs], 0.1, 0.02, 0.9, adjust_lr_fn="match_rms_adamw")
    optimisers[0].param_groups[0]["lr"] = 0.1
    for _ in range(3):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.flatten(1).clone()
        for each in optimisers:
            each.step()
    assert (ours.flatten(1) - theirs).norm() < 0.05 * (ours - start).norm()


def test_weave_counts_a_fixed_hatching_and_spares_irregular_texture():
    torch.manual_seed(0)
    rough = sum(F.interpolate(torch.randn(1, 3, n, n), 224, mode="bicubic") for n in (14, 28, 56, 112)) / 12
    down, across = torch.meshgrid(torch.arange(224), torch.arange(224), indexing="ij")
    hatching = 0.05 * (2 * down + across / 2).sin()
    assert artefacts.weave(rough + hatching) > artefacts.weave(rough) + 0.002
    assert artefacts.weave(rough) < 0.002


def test_frame_counts_a_line_near_the_edge_unless_the_canvas_has_it_too():
    plain = torch.zeros(2, 3, 128, 128)
    near, middle = plain.clone(), plain.clone()
    near[..., 10] = middle[..., 64] = 0.4
    assert artefacts.frame(near, plain).item() == pytest.approx(2 * 0.4**2 / 128)
    assert artefacts.frame(middle, plain) == artefacts.frame(near, near) == 0
