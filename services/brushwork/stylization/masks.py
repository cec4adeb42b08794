"""The mask of a request for a photo or a clip."""

from PIL import Image, ImageChops

from brushwork.imaging.decode import decode


def read_mask(data: bytes) -> Image.Image | None:
    """In grey. Its transparent parts count as black."""
    if not data:
        return None
    picture = decode(data, "mask")
    grey = picture.rgb.convert("L")
    return ImageChops.multiply(grey, picture.alpha) if picture.alpha else grey
