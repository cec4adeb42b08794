"""What a photo's request and a clip's have in common: a style and a mask."""

from collections.abc import Sequence

from PIL import Image, ImageChops

from brushwork.api.messages import Options, StyleSource
from brushwork.compute import torch_thread
from brushwork.imaging.decode import decode
from brushwork.painting.networks import Networks
from brushwork.painting.style import ResolvedStyle, resolve


async def style(sources: Sequence[StyleSource], options: Options, networks: Networks) -> ResolvedStyle:
    with_pictures = options.refine and networks.refiner.needs_picture
    return await torch_thread.run(
        resolve, networks.model, sources, options.medium, refine=options.refine, with_pictures=with_pictures
    )


def mask(data: bytes) -> Image.Image | None:
    """In grey. Its transparent parts count as black."""
    if not data:
        return None
    picture = decode(data, "mask")
    grey = picture.rgb.convert("L")
    return ImageChops.multiply(grey, picture.alpha) if picture.alpha else grey
