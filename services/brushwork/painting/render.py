"""The second half of painting: drawing a plan at a size."""

import math
from functools import reduce

import cv2
import numpy as np
from PIL import Image, ImageChops

from brushwork.api.messages import Options
from brushwork.imaging.decode import Box, Picture
from brushwork.models.subject import subject_mask
from brushwork.painting.adjust import finish, recolour
from brushwork.painting.canvas import Size
from brushwork.painting.enlarge import enlarge
from brushwork.painting.marks.plan import Marks, draw
from brushwork.painting.plan import Plan

_MASK_SIDE = 2048  # the subject's edge is found at no more than this


def render(plan: Plan, size: Size) -> Picture:
    box = _scaled(plan.box, plan.photo.rgb.size, size)
    inner = box[2] - box[0], box[3] - box[1]
    found = _framed(subject(plan, inner), box, size) if plan.options.only else None
    picture = over_photo(_framed(paint(plan, inner), box, size), plan.photo.rgb, plan.options, plan.mask, found)
    alpha = plan.photo.alpha and plan.photo.alpha.resize(size)
    return Picture(picture, alpha, plan.notes, plan.options.dpi or plan.photo.dpi)


def paint(plan: Plan, size: Size) -> Image.Image:
    """The plan's box, painted all over."""
    if not isinstance(plan.painted, Marks):
        recoloured = recolour(plan.painted, plan.found.faces, plan.options)
        return enlarge(Image.fromarray(finish(recoloured.copy(), plan.found.faces, plan.options)), size)
    pixels = draw(plan.painted, size)
    if plan.texture is not None:
        how = cv2.INTER_CUBIC if size[0] > plan.texture.shape[1] else cv2.INTER_AREA
        cv2.addWeighted(pixels, 1, cv2.resize(plan.texture, size, interpolation=how), 1, -128, dst=pixels)
    return Image.fromarray(finish(pixels, plan.found.faces, plan.options))


def subject(plan: Plan, size: Size) -> Image.Image:
    """White on the subject, within the plan's box."""
    visible = plan.photo.rgb.crop(plan.box)
    visible.thumbnail((_MASK_SIDE, _MASK_SIDE))
    found = Image.fromarray(np.rint(255 * subject_mask(plan.found, visible)).astype(np.uint8))
    return found.resize(size, Image.Resampling.BILINEAR)


def over_photo(
    picture: Image.Image, photo: Image.Image, options: Options, mask: Image.Image | None, subject: Image.Image | None
) -> Image.Image:
    """The photo shows where `mask` and `only` leave it bare, and everywhere below full strength."""
    parts = []
    if mask is not None:
        mask = mask.resize(picture.size, Image.Resampling.BILINEAR)
        parts.append(ImageChops.invert(mask) if options.invert_mask else mask)
    if subject is not None:
        parts.append(subject if options.only == "subject" else ImageChops.invert(subject))
    if not parts and options.strength == 1:
        return picture
    photo = photo.resize(picture.size, Image.Resampling.LANCZOS)
    if not parts:
        return Image.blend(photo, picture, options.strength)
    cover = reduce(ImageChops.multiply, parts)
    return Image.composite(picture, photo, cover.point(lambda value: round(value * options.strength)))


def _scaled(box: Box, frame: Size, size: Size) -> Box:
    """A box of a `frame`, in the same frame at `size`. It is rounded outwards."""
    left, top, right, bottom = (edge * size[i % 2] / frame[i % 2] for i, edge in enumerate(box))
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def _framed(part: Image.Image, box: Box, size: Size) -> Image.Image:
    """With the margin that was trimmed, which the photo's alpha hides."""
    if part.size == size:
        return part
    page = Image.new(part.mode, size, "white")
    page.paste(part, box[:2])
    return page
