"""Reading an animated GIF or WebP, with Pillow."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from PIL import Image

from brushwork.api.containers import damaged, gif_steps, webp_steps
from brushwork.api.errors import Error, TooLarge
from brushwork.api.limits import LIMITS
from brushwork.api.slices import checkpoint
from brushwork.imaging.colour import to_srgb
from brushwork.imaging.orientation import turn
from brushwork.imaging.quiet import quietly
from brushwork.imaging.video.clip import Clip, Frame, check_length, check_size, frame_of
from brushwork.imaging.video.shared_file import SharedFile

_TOO_BRIEF, _SHOWN_INSTEAD = 10, 100  # milliseconds: what browsers do with a delay of 0 or 10
_SEARCHED_PIXELS = 30_000_000  # for a transparent one, at opening


class Animation(Clip):
    time_base = Fraction(1, 1000)

    def __init__(self, file: SharedFile, container: str) -> None:
        self._file, self._format = file, container.upper()
        self._durations: list[Fraction] = []
        self.duration, erasing = Fraction(0), False
        for milliseconds, reach, erases in (gif_steps if container == "gif" else webp_steps)(file.file):
            self._durations.append(Fraction(milliseconds if milliseconds > _TOO_BRIEF else _SHOWN_INSTEAD, 1000))
            self.duration += self._durations[-1]
            check_length(len(self._durations), self.duration)
            check_size(reach)
            erasing |= erases
        self.count = len(self._durations)
        if not self.count:
            raise damaged("it has no frames of an animation")
        with _decoding():
            image = self._open()
            check_size(image.size)
            self._canvas, self._turn = (0, 0, *image.size), turn(image)
            loop = image.info.get("loop")
            # A GIF counts the repeats after the first showing, and has none unless it says so.
            self.plays = 1 if loop is None else loop + 1 if loop and container == "gif" else loop
            self._has_profile = "icc_profile" in image.info
            try:
                to_srgb(Image.new("RGB", (1, 1)), image, b"")
            except Exception:
                self._has_profile = False
                self.notes = ("the clip's colour profile is unusable; it was read as sRGB",)
            self.size = self._upright(image).size
            self.transparent = image.has_transparency_data and self._hides_anything(image, self.count if erasing else 1)

    def frames(self) -> Iterator[Frame]:
        with _decoding():
            image = self._open()
        time = Fraction(0)
        for index, duration in enumerate(self._durations):
            with _decoding():
                image.seek(index)
                rgba = self._upright(image)
                rgb = to_srgb(rgba.convert("RGB"), image, b"") if self._has_profile else rgba.convert("RGB")
            yield frame_of(rgb, rgba.getchannel("A") if self.transparent else None, time, duration)
            time += duration

    def _open(self) -> Image.Image:
        return Image.open(self._file.view(), formats=[self._format])

    def _upright(self, image: Image.Image) -> Image.Image:
        rgba = image.convert("RGBA").crop(self._canvas)  # Pillow grows a GIF whose frame sticks out
        return rgba if self._turn is None else rgba.transpose(self._turn)

    def _hides_anything(self, image: Image.Image, frames: int) -> bool:
        """Most animations use transparency only to keep the frame before. One too long to search is taken to hide."""
        searched = min(frames, _SEARCHED_PIXELS // (image.width * image.height))
        for index in range(searched):
            checkpoint()
            image.seek(index)
            if self._upright(image).getchannel("A").getextrema() != (255, 255):
                return True
        return searched < frames


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with quietly():
            yield
    except (Error, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise TooLarge(f"the clip has too many pixels; the limit is {LIMITS.max_clip_pixels:,} a frame") from None
    except Exception as error:  # a reader can raise anything on a damaged file
        raise damaged(str(error) or type(error).__name__) from None
