"""Painting a photo's study on the engine, to find the style code that suits the photo."""

import numpy as np
import torch

from brushwork import torch_thread
from brushwork.models import study
from brushwork.models.measure import to_tensor
from brushwork.models.model import Model
from brushwork.models.painter import recolour
from brushwork.signature import Floats, Signature
from brushwork.stylization.brush import Brush
from brushwork.stylization.canvas import Canvas
from brushwork.stylization.engine import Engine, Pixels, Tile


async def suited_code(model: Model, engine: Engine, brush: Brush, canvas: Canvas, colour_map: Floats) -> Floats:
    if model.coder is None or brush.signature is None:
        return brush.code
    tile = await torch_thread.run(_study, model, brush.code, brush.signature, canvas.padded[canvas.inside], colour_map)
    return await torch_thread.run(_corrected, model, tile.code, brush.signature, await engine.paint(tile))


@torch.inference_mode()
def _study(model: Model, code: Floats, signature: Signature, photo: Pixels, colour_map: Floats) -> Tile:
    """Its origin is fixed, so that a seed moves the strokes and leaves the style."""
    device = next(model.parameters()).device
    mosaic = study.cut(torch.from_numpy(photo)[None]).numpy()
    moved = recolour(to_tensor(mosaic), torch.from_numpy(colour_map)[None]).to(device)
    suited = model.suit(torch.from_numpy(code).to(device), signature, moved)
    return Tile(mosaic, suited.cpu().numpy(), colour_map, np.zeros(2, np.int64))


@torch.inference_mode()
def _corrected(model: Model, code: Floats, signature: Signature, painted: Pixels) -> Floats:
    device = next(model.parameters()).device
    return model.correct(torch.from_numpy(code).to(device), signature, to_tensor(painted).to(device)).cpu().numpy()
