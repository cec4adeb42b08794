"""Writing MP4 and WebM, with PyAV."""

from contextlib import ExitStack, suppress
from fractions import Fraction
from typing import BinaryIO, cast

import av
import numpy as np
from av.codec.context import Flags
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter
from PIL import Image

from brushwork.imaging.video.clip import Clip, Frame, Size
from brushwork.imaging.video.movie import Movie
from brushwork.imaging.video.shared_file import SharedFile
from brushwork.imaging.video.sound import Sound

_TIME_BASE = Fraction(1, 90_000)  # holds the usual frame rates exactly
_BT709_MATRIX = 1  # in ITU-T H.273
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP


class MovieEncoder:
    def __init__(
        self, file: BinaryIO, format: str, size: Size, source: Clip | None, quality: int, transparent: bool
    ) -> None:
        self._mp4, self._source, shared = format == "mp4", source, SharedFile(file)
        self._time_base = max(source.time_base, _TIME_BASE) if source else _TIME_BASE
        self._last, self._end = -1, Fraction(0)
        self._reformatter = VideoReformatter()
        # To put an MP4's index first, FFmpeg opens the file again and moves the rest along.
        options = {"movflags": "+faststart"} if self._mp4 else {}
        self._out = av.open(shared.view(), "w", format, container_options=options, io_open=lambda *_: shared.view())
        rate = source.count / source.duration if source else Fraction(30)
        codec, settings = _h264(quality) if self._mp4 else _vp9(quality)
        stream = self._out.add_stream(codec, rate.limit_denominator(1001), settings, time_base=self._time_base)
        self._video = cast(av.VideoStream, stream)
        encoder = self._video.cctx
        encoder.width, encoder.height = (side + side % 2 * self._mp4 for side in size)  # H.264's 4:2:0 is never odd
        encoder.pix_fmt = "yuva420p" if transparent and not self._mp4 else "yuv420p"
        encoder.colorspace, encoder.color_range = _BT709_MATRIX, ColorRange.MPEG
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        encoder.flags |= Flags.frame_duration
        encoder.thread_count = 1
        with ExitStack() as resources:
            self._sound = None
            if isinstance(source, Movie) and source.sound is not None:
                self._sound = Sound(source, resources.enter_context(source.open()), self._out, format)
            self._resources = resources.pop_all()

    def write(self, frame: Frame) -> None:
        picture = self._reformatter.reformat(
            self._picture(frame),
            format=self._video.cctx.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=_EXACT,
            threads=1,
        )
        self._end = frame.time + frame.duration
        picture.pts = self._last = max(round(frame.time / self._time_base), self._last + 1)
        picture.duration = max(round(self._end / self._time_base) - self._last, 1)
        picture.time_base = self._time_base
        self._out.mux(self._video.encode(picture))
        if self._sound:
            self._sound.write_until(self._end)

    def finish(self) -> None:
        self._out.mux(self._video.encode(None))
        if self._sound and self._source and self._end >= self._source.duration:
            self._sound.write_until(None)  # it may outlast the picture
        self._out.close()

    def close(self) -> None:
        with self._resources, suppress(av.FFmpegError):
            self._out.close()

    def _picture(self, frame: Frame) -> av.VideoFrame:
        pixels = frame.pixels
        if self._video.cctx.pix_fmt == "yuva420p" and frame.alpha is not None:
            return av.VideoFrame.from_ndarray(np.dstack([pixels, frame.alpha]), "rgba")
        if frame.alpha is not None:
            rgb = Image.fromarray(pixels)
            pixels = np.asarray(Image.composite(rgb, Image.new("RGB", rgb.size, "white"), Image.fromarray(frame.alpha)))
        rows, columns = self._video.cctx.height - pixels.shape[0], self._video.cctx.width - pixels.shape[1]
        if rows or columns:
            pixels = np.pad(pixels, ((0, rows), (0, columns), (0, 0)), "edge")
        return av.VideoFrame.from_ndarray(pixels, "rgb24")


def _h264(quality: int) -> tuple[str, dict[str, str]]:
    """Without B-frames, which take longer, and blur how long the last frame of a variable rate lasts."""
    crf = np.interp(quality, (1, 90, 100), (40, 19, 12))
    return "libx264", {"preset": "superfast", "bf": "0", "crf": f"{crf:.1f}"}


def _vp9(quality: int) -> tuple[str, dict[str, str]]:
    crf = np.interp(quality, (1, 90, 100), (63, 20, 8))
    return "libvpx-vp9", {"deadline": "realtime", "cpu-used": "7", "lag-in-frames": "0", "crf": f"{crf:.0f}"}
