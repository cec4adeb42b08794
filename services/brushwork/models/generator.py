"""The one ASMA-GAN generator: encoder, residual and conditional blocks, stroke module, decoder."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn

from brushwork.errors import InvalidInput
from brushwork.models.asm import ChannelGates, SpatialGates, StrokeModule
from brushwork.models.contours import Contours
from brushwork.models.dabs import Dabs, Underpainting
from brushwork.models.heads import CompactHead, PaperHead
from brushwork.models.layers import Kind, Layer, Residual


@dataclass(frozen=True)
class GeneratorConfig:
    preset: Literal["compact", "paper", "release"]
    widths: tuple[int, ...]  # at full size, 1/2, 1/4...; `compact` has no features at full size
    blocks: int  # plain residual blocks, before the conditional one
    asm: int | None  # the stroke module sits at 1/asm scale; None leaves it out
    code_size: int  # for `paper` and `release`, the number of artists

    def __post_init__(self) -> None:
        allowed = (2, 4) if self.local else (2, 4, 8)
        if self.asm not in (None, *allowed):
            raise InvalidInput(f"the {self.preset} generator's asm is one of {allowed}, or off")
        if len(self.widths) != (4 if self.local else 5) or min(self.code_size, *self.widths) < 1:
            raise InvalidInput(f"the {self.preset} generator cannot have widths {self.widths}")

    @property
    def local(self) -> bool:
        """True where each pixel depends only on its neighbourhood, so that tiles agree."""
        return self.preset == "compact"

    @property
    def grid(self) -> int:
        """Sides must be multiples of this."""
        return 2 ** (len(self.widths) - 1)


PRESETS = {
    "compact": GeneratorConfig("compact", (3, 32, 64, 96), blocks=2, asm=4, code_size=128),
    "paper": GeneratorConfig("paper", (32, 64, 128, 256, 256), blocks=5, asm=2, code_size=11),
    "release": GeneratorConfig("release", (32, 64, 128, 256, 256), blocks=7, asm=2, code_size=11),
}


class PaperStage(nn.Module):
    """Doubles the size. At the stroke module's scale, its output joins the decoder's."""

    def __init__(self, enlarge: Layer, asm: StrokeModule | None) -> None:
        super().__init__()
        self.enlarge, self.asm = enlarge, asm

    def forward(self, y: Tensor, h: Tensor, skip: Tensor, code: Tensor) -> Tensor:
        y = self.enlarge(y, code)
        if self.asm is not None:
            y = torch.cat([y, self.asm(h, skip, code)], 1)
        return y


class CompactStage(nn.Module):
    """Doubles the size, through the stroke module where there is one, and then works at that size."""

    def __init__(self, inputs: int, width: int, active: Kind, *, scale: int, asm: int | None) -> None:
        super().__init__()
        linear = replace(active, slope=None)
        gated, finest = scale == asm, scale == 2
        self.enlarge = None if gated else Layer(inputs, width, linear, up=2)
        self.asm = None
        if gated:
            enlarge, merge = Layer(inputs, width, active, up=2), Layer(2 * width, width, linear, size=1)
            self.asm = StrokeModule(enlarge, SpatialGates(), merge, labelled=False, reach=2.0)
        self.adds_skip = finest
        self.work = Layer(width, width, active) if finest else Residual(width, active, linear)

    def forward(self, y: Tensor, h: Tensor, skip: Tensor, code: Tensor) -> Tensor:
        if self.asm is not None:
            y = self.asm(y, skip, code)
        if self.enlarge is not None:
            y = self.enlarge(y, code)
            y = (y.add_(skip) if self.adds_skip else y).relu_()
        return self.work(y, code)


class Generator(nn.Module):
    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        build = _compact if config.local else _paper
        encoder, blocks, decoder, self.head = build(config)
        self.encoder, self.blocks, self.decoder = map(nn.ModuleList, (encoder, blocks, decoder))
        self.dabs = Dabs(config.code_size) if config.local else None
        self.contours = Contours(config.widths[1:]) if config.local else None
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def underpaint(self, image: Tensor, code: Tensor, origin: Tensor) -> Underpainting | None:
        under: Underpainting | None = None
        if self.dabs is not None:
            under = self.dabs(image, code, origin)
        return under

    def encode(self, image: Tensor, code: Tensor, under: Underpainting | None) -> list[Tensor]:
        contours: list[Tensor] = []
        if self.contours is not None:
            assert under is not None
            contours = self.contours(under)
        features: list[Tensor] = []
        for layer in self.encoder:
            image = layer(image, code)
            if len(contours) > 0:
                image = image + contours.pop(0) if torch.is_grad_enabled() else image.add_(contours.pop(0))
            features.append(image)
        return features

    def decode(self, features: list[Tensor], code: Tensor, under: Underpainting | None) -> Tensor:
        h, skips = features[-1], features[:-1]
        for block in self.blocks:
            h = block(h, code)
        decoded = [h]
        for stage in self.decoder:
            decoded.append(stage(decoded[-1], h, skips.pop(), code))
        return self.head(decoded, under)

    def forward(self, image: Tensor, code: Tensor, origin: Tensor) -> Tensor:
        """Paint N x 3 x H x W pictures in [-1, 1], in the precision they come in.

        `code` is N x code_size, or one row for all. `origin` is N x 2: where to read the sheets of dabs.
        """
        under = self.underpaint(image, code, origin)
        return self.decode(self.encode(image, code, under), code, under)


_Parts = tuple[list[nn.Module], list[nn.Module], list[nn.Module], nn.Module]


def _compact(config: GeneratorConfig) -> _Parts:
    """Every layer is conditional, and nothing but the head works at full size."""
    rgb, half, quarter, eighth = config.widths
    active = Kind("weight", code_size=config.code_size, slope=0.0)
    encoder: list[nn.Module] = [
        Layer(rgb, half, active, size=4, down=2),
        Layer(half, quarter, active, down=2),
        Layer(quarter, eighth, active, down=2),
    ]
    blocks: list[nn.Module] = [Residual(eighth, active, replace(active, slope=None)) for _ in range(config.blocks + 1)]
    decoder: list[nn.Module] = [
        CompactStage(eighth, quarter, active, scale=4, asm=config.asm),
        CompactStage(quarter, half, active, scale=2, asm=config.asm),
    ]
    return encoder, blocks, decoder, CompactHead((eighth, quarter, half))


def _paper(config: GeneratorConfig) -> _Parts:
    widths, release = config.widths, config.preset == "release"
    active = Kind("instance", slope=0.01)
    encoder: list[nn.Module] = [Layer(3, widths[0], active)]
    encoder += [Layer(widths[i], widths[i + 1], active, down=2) for i in range(4)]

    def block(kind: Kind) -> nn.Module:
        # The release's blocks have no activation at all.
        return Residual(widths[4], kind if release else replace(kind, slope=0.01), kind)

    blocks = [block(Kind("instance", padding="reflect")) for _ in range(config.blocks)]
    blocks.append(block(Kind("instance", code_size=config.code_size, padding="replicate")))
    decoder: list[nn.Module] = []
    inputs = widths[4]
    for level in (3, 2, 1, 0):
        width, asm = widths[level], None
        if config.asm == 2**level:
            up = 2 ** (4 - level)
            asm = StrokeModule(
                Layer(
                    widths[4] + config.code_size,
                    width,
                    Kind("none", affine=False),
                    size=3 if release else up + 2,
                    up=up,
                ),
                ChannelGates(width) if release else SpatialGates(),
                Layer(2 * width, width, Kind("instance", affine=False), size=1),
                labelled=True,
            )
        decoder.append(PaperStage(Layer(inputs, width, active, up=2), asm))
        inputs = width if asm is None else 2 * width
    return encoder, blocks, decoder, PaperHead(widths[0])
