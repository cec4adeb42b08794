"""The quick way: at each of the coarser scales, match and decode."""

from collections.abc import Iterator

import torch

from brushwork.imaging.palette import Pixels
from brushwork.imaging.signature import Floats
from brushwork.models.hypercolumns import Hypercolumns
from brushwork.models.motif_decoder import MotifDecoder, Task
from brushwork.models.texture import TextureEncoder
from brushwork.painting.motifs.codebook import Codebook
from brushwork.painting.motifs.ladder import Ladder
from brushwork.painting.motifs.matching import match
from brushwork.painting.motifs.scales import QUICK_SCALES

_BALANCE, _BOLDNESS = 0.92, 1.3  # high, since one pass goes only part of the way
_GRAIN = (0.19, 0.12)  # at each scale
_TONE_COST = 0.3
_CONTENT = 0.45  # times the hold: the share of the picture's own features in those that are wanted


@torch.no_grad()
def apply(guide: Pixels, hold: Floats, codebook: Codebook, encoder: TextureEncoder, decoder: MotifDecoder) -> Pixels:
    """The guide repainted with the codebook's motifs, less so as `hold` (any size) rises, and not where it is 1."""
    ladder = Ladder(guide, hold, encoder.taps[0].device)
    for _ in climb(ladder, codebook, encoder, decoder):
        pass
    return ladder.pixels()


def climb(ladder: Ladder, codebook: Codebook, encoder: TextureEncoder, decoder: MotifDecoder) -> Iterator[Task]:
    """Repaints the ladder's picture, and yields what the decoder is given at each scale."""
    for scale in range(QUICK_SCALES):
        picture = ladder.start(scale, _GRAIN[scale])
        own = Hypercolumns(picture, encoder)
        matched = match(
            own.values, codebook.scales[scale], ladder.anchor(_TONE_COST), balance=_BALANCE, boldness=_BOLDNESS
        )
        task = Task.of(picture, own, matched.lerp(own.values, ladder.firm_cells() * _CONTENT))
        ladder.keep(decoder(task))
        yield task
