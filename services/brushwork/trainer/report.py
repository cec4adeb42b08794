"""What a run shows of itself: a progress bar, TensorBoard curves and sample sheets."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from PIL import Image, ImageOps
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from brushwork.imaging import palette
from brushwork.imaging.sheet import sheet
from brushwork.models.measure import to_image, to_tensor
from brushwork.models.model import Model
from brushwork.models.painter import recolour
from brushwork.signature import Signature
from brushwork.trainer.corpus import load

_LOG_EVERY = 100
_SIDE = 384


class Report:
    def __init__(self, folder: Path, *, start: int, steps: int) -> None:
        self._folder = folder
        self._writer = SummaryWriter(str(folder / "tensorboard"), purge_step=start + 1)
        self._bar = tqdm(total=steps, initial=start, desc="training", unit="step", smoothing=0.02, mininterval=2)
        self._recent: dict[str, list[float]] = defaultdict(list)

    def step(self, done: int, losses: dict[str, float]) -> None:
        for name, value in losses.items():
            self._recent[name].append(value)
        if done % _LOG_EVERY == 0 or done == self._bar.total:
            means = {name: fmean(values) for name, values in self._recent.items()}
            for name, value in means.items():
                self._writer.add_scalar(f"loss/{name}", value, done)
            self._bar.set_postfix(means, refresh=False)
            self._recent.clear()
        self._bar.update()

    @torch.no_grad()
    def samples(self, done: int, model: Model, photos: Sequence[Path], styles: Sequence[Signature | int]) -> None:
        """One row for each photo and one column for each painting's signature or artist's label."""
        device = model.measurer.device
        rows: list[list[Image.Image]] = []
        for photo in (ImageOps.fit(load(path), (_SIDE, _SIDE)) for path in photos):
            rows.append([photo])
            for style in styles:
                code = model.artist_code(style) if isinstance(style, int) else model.signature_code(style)
                signature = model.artists[style].signature if isinstance(style, int) else style
                canvas = recolour(
                    to_tensor(photo), torch.from_numpy(model.colour_map(palette.sample(photo), signature))[None]
                ).to(device)
                if model.coder is not None and signature is not None:
                    code = model.rehearse(code, signature, canvas).final
                origin = torch.zeros(1, 2, dtype=torch.long, device=device)
                rows[-1].append(to_image(model.generator(canvas, code[None], origin)))
        picture = sheet(rows)
        (self._folder / "samples").mkdir(exist_ok=True)
        picture.save(self._folder / "samples" / f"{done:07}.jpg", quality=88)
        self._writer.add_image("samples", np.asarray(picture.reduce(2)), done, dataformats="HWC")
        self._writer.flush()

    def close(self) -> None:
        self._bar.close()
        self._writer.close()
