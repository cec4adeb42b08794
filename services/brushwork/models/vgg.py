"""VGG-19 up to relu3_1: the teacher of the texture encoder and the judge of Gram distance."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

_CONVS = {0: (3, 64), 2: (64, 64), 5: (64, 128), 7: (128, 128), 10: (128, 256)}


def imagenet(image: Tensor) -> Tensor:
    """From [-1, 1] to the normalised input that ImageNet networks take."""
    mean, deviation = image.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[:, :, None, None]
    return (image - (2 * mean - 1)) / (2 * deviation)


class Vgg(nn.Module):
    """Frozen. `weights` is a safetensors file under torchvision's key names."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.features = nn.ModuleDict({str(i): nn.Conv2d(*channels, 3, padding=1) for i, channels in _CONVS.items()})
        state = load_file(weights)
        self.load_state_dict({key: state[key] for key in self.state_dict()})
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        """relu1_1, relu2_1 and relu3_1 of N x 3 x H x W images in [-1, 1]."""
        conv = self.features
        first = conv["0"](imagenet(image)).relu_()
        second = conv["5"](F.max_pool2d(conv["2"](first), 2).relu_()).relu_()
        third = conv["10"](F.max_pool2d(conv["7"](second), 2).relu_()).relu_()
        return [first, second, third]
