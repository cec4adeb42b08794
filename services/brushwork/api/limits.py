"""The stated limits. The Info call reports all of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    max_image_bytes: int = 64 * 2**20  # all the images of one request together
    max_image_pixels: int = 210_000_000  # the "200 megapixels" of a phone are up to 16,384 x 12,288
    max_image_side: int = 65_500  # what JPEG can hold
    max_text_chars: int = 32_000
    max_matches: int = 1000
    max_sheet_matches: int = 15
    max_blend_styles: int = 8
    min_stroke: float = 0.25
    max_stroke: float = 16.0
    max_refine_pixels: int = 2_200_000  # of the canvas: the photo's pixels over stroke squared
    max_clip_bytes: int = 2**30
    max_animation_bytes: int = 128 * 2**20  # a GIF or WebP; Pillow holds all of a WebP file in memory
    max_clip_pixels: int = 4096 * 2304  # of one frame: 4K, and the most that H.264's level 5.2 holds
    max_clip_side: int = 8192
    max_clip_frames: int = 36_000
    max_clip_seconds: int = 600


LIMITS = Limits()
