"""What a request to stylization will take. The figures are measured peaks, rounded up."""

import math

from brushwork.api.clip_messages import StylizeClipSettings
from brushwork.api.messages import StylizeRequest
from brushwork.imaging.cost import LARGE_PIXELS, header
from brushwork.painting.canvas import Size, result_size
from brushwork.painting.networks import Networks
from brushwork.painting.plan import size_without_marks
from brushwork.runtime.workers import Cost

# In bytes for each pixel.
_DRAWING = 13
_MIXING = 8  # more, where the photo shows through or has alpha
_CANVAS = 400  # for a network that paints the whole picture
_VIDEO_DECODER, _VIDEO_ENCODER = 40, 100  # which hold several frames
_LARGE_CANVAS = 500_000  # pixels


def cost(request: StylizeRequest, networks: Networks) -> Cost:
    """Refuses what is past a limit, before the request takes a place in a queue."""
    options, photo = request.options, header(request.photo)
    kept = [photo, header(request.mask, "mask")] if request.mask else [photo]
    styles = [header(file, "style image") for source in request.sources if (file := source.image or source.picture)]
    result = math.prod(result_size(photo.size, options.size))
    canvas = math.prod((request.sources and size_without_marks(photo.size, options, networks)) or (0,))
    mixed = request.mask or options.only or options.strength < 1 or photo.transparent
    # Each step frees what it needed, but for the photo and the mask.
    steps = [each.decoding - each.kept for each in kept] + [each.decoding for each in styles]
    steps += [canvas * _CANVAS, result * (_DRAWING + _MIXING * bool(mixed))]
    return Cost(
        memory=sum(each.kept for each in kept) + max(steps),
        large=options.refine
        or canvas > _LARGE_CANVAS
        or max(result, sum(each.work for each in (*kept, *styles))) > LARGE_PIXELS,
    )


def decoding_clip(size: Size) -> int:
    return _VIDEO_DECODER * math.prod(size)


def beside_frames(settings: StylizeClipSettings, size: Size) -> int:
    """The bytes that a clip takes for its mask, its style images and its encoder."""
    files = [("mask", settings.mask), *(("style image", each.image or each.picture) for each in settings.sources)]
    decoding = max((header(file, what).decoding for what, file in files if file), default=0)
    return decoding + _VIDEO_ENCODER * math.prod(size)
