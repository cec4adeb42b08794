"""The ASMA-GAN generator's turn: it gives a picture the painting's own texture."""

import asyncio
from dataclasses import replace

import cv2
import numpy as np

from brushwork.engines.engine import Engine, Tile
from brushwork.imaging.palette import IDENTITY, Pixels
from brushwork.imaging.signature import Floats
from brushwork.models.compact.dabs import ORIGINS
from brushwork.models.model import Geometry
from brushwork.painting.canvas import pad
from brushwork.painting.marks.fields import Array, blur, resize, shrink, spread

REDUCTION = 1.5  # from the working size, so that its strokes are broad enough to show beside the marks


async def generate(picture: Pixels, code: Floats, seed: int, geometry: Geometry, engine: Engine) -> Pixels:
    padded, inside = pad(picture, geometry)
    origin = np.random.RandomState(seed).randint(ORIGINS, size=2).astype(np.int64)
    return (await engine.paint(Tile(padded, code, IDENTITY, origin)))[inside]


async def texture_of(
    picture: Pixels, share: Floats, code: Floats, seed: int, geometry: Geometry, engine: Engine
) -> Floats:
    """`share` (H x W, 0 to 1) of what the generator does to a smaller copy of `picture`, in levels."""
    small = shrink(picture, REDUCTION)
    narrow = replace(geometry, margin=geometry.margin // 2)  # the edge is then a level off, which marks hide
    painted = await generate(small, code, seed, narrow, engine)

    def change() -> Array:
        shared = cv2.subtract(painted, small, dtype=cv2.CV_32F) * spread(resize(share, small.shape))
        return resize(shared, picture.shape, cv2.INTER_CUBIC)

    return await asyncio.to_thread(change)


def add_texture(picture: Pixels, texture: Floats, share: Floats, made_for: Pixels) -> Array:
    """The generator paints over fine detail, so it also hides what has changed in that since `made_for`."""
    if made_for is not picture:
        since = cv2.subtract(picture, made_for, dtype=cv2.CV_32F)
        texture = texture + (blur(since, 1) - since) * spread(share)
    return cv2.add(picture, texture, dtype=cv2.CV_8U)
