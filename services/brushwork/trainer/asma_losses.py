"""ASMA-GAN's objective: equations 4 to 7 of Chen et al. (2020). Scores are N x scales."""

from torch import Tensor
from torch.nn import functional as F


def content_loss(photo_features: Tensor, result_features: Tensor) -> Tensor:
    """Equation 4, style-aware: mean |E(photo) - E(result)| under the generator's own encoder E."""
    return (photo_features.float() - result_features.float()).abs().mean()


def transform_loss(photo: Tensor, result: Tensor, *, squared: bool = False) -> Tensor:
    """Equation 5: mean |T(photo) - T(result)|. T is the release's 10 x 10 mean; the release also squares."""
    difference = (photo - result).float()
    # One pass along each axis, as a difference of running sums, in place of a hundred taps.
    for axis, padding in ((3, (5, 4)), (2, (0, 0, 5, 4))):
        sums = F.pad(difference, padding).cumsum(axis)
        length = sums.shape[axis] - 10
        difference = (sums.narrow(axis, 10, length) - sums.narrow(axis, 0, length)) / 10
    return (difference.square() if squared else difference.abs()).mean()


def discriminator_loss(paintings: Tensor, photos: Tensor, results: Tensor, *, per_scale: bool = False) -> Tensor:
    """Equation 6: hinge loss, with photos as fakes too. The release hinges each scale before summing."""
    margins = (-paintings, photos, results)
    hinged = [(1 + (scores if per_scale else scores.sum(1, keepdim=True))).relu() for scores in margins]
    return sum((each.sum(1).mean() for each in hinged[1:]), hinged[0].sum(1).mean())


def generator_loss(results: Tensor) -> Tensor:
    """Equation 7: minus the mean score."""
    return -results.sum(1).mean()
