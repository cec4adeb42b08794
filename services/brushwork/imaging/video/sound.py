"""Carrying a video's sound over to the result, in step with the frames that are written."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, groupby
from typing import cast

import av
from av.container import InputContainer, OutputContainer

from brushwork.imaging.video.demuxing import fraction, reading
from brushwork.imaging.video.movie import Movie, only

_COPIED = {"mp4": ("aac",), "webm": ("opus", "vorbis")}  # what every player of the format takes
_ENCODER = {"mp4": "aac", "webm": "libopus"}
_RATE, _BITS_A_CHANNEL = 48_000, 80_000
_RUN_UP = Fraction(1, 20)  # seconds before the start that an AAC decoder needs, and an MP4's edit list hides


class Sound:
    def __init__(self, movie: Movie, opened: InputContainer, out: OutputContainer, format: str) -> None:
        assert movie.sound is not None
        self._out, self._start, self._reached = out, movie.start, Fraction(-1)
        self._source = source = cast(av.AudioStream, only(opened, movie.sound))
        packets = (packet for packet in opened.demux(source) if packet.size)
        self._copies = source.cctx.codec.canonical_name in _COPIED[format]
        if self._copies:
            self._stream = out.add_stream_from_template(source)
            self._packets = self._copied(packets, _RUN_UP if format == "mp4" else Fraction(0))
        else:
            channels = min(source.cctx.channels, 2)
            layout = "mono" if channels == 1 else "stereo"
            stream = out.add_stream(_ENCODER[format], _RATE, layout=layout, bit_rate=channels * _BITS_A_CHANNEL)
            self._stream = cast(av.AudioStream, stream)
            self._packets = self._encoded(packets)

    def write_until(self, time: Fraction | None) -> None:
        while time is None or self._reached < time:
            with reading():
                packet = next(self._packets, None)
            if packet is None:
                return
            self._reached = ((packet.pts or 0) + (packet.duration or 0)) * fraction(packet.time_base)
            self._out.mux(packet)

    def _copied(self, packets: Iterator[av.Packet], run_up: Fraction) -> Iterator[av.Packet]:
        base, last = fraction(self._source.time_base), None
        for packet in packets:
            if packet.pts is None:
                continue
            time = packet.pts - round(self._start / base)
            if (time + (packet.duration or 0)) * base > -run_up:
                packet.pts = packet.dts = last = time if last is None else max(time, last + 1)
                packet.stream = self._stream
                yield packet

    def _encoded(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        frames = (frame for packet in chain(packets, [None]) for frame in self._source.decode(packet))
        done = 0  # samples
        # A recording of a broadcast may go from stereo to surround, and a resampler takes only one kind.
        for (*_, rate), alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            for frame in self._resampled(alike, done * rate // _RATE):
                frame.pts, frame.time_base, done = done, Fraction(1, _RATE), done + frame.samples
                yield from self._stream.encode(frame)
        yield from self._stream.encode(None)

    def _resampled(self, frames: Iterator[av.AudioFrame], first_sample: int) -> Iterator[av.AudioFrame]:
        """What comes before `first_sample` is cut, and gaps are filled with silence."""
        options = {"async": "1", "min_hard_comp": "0.02", "first_pts": str(first_sample)}
        # No decoder gives planar doubles, so PyAV never skips the resampler as having nothing to do.
        resampler = av.AudioResampler("dblp", self._stream.cctx.layout, _RATE, options=options)
        for frame in frames:
            if frame.pts is not None:
                frame.pts -= round(self._start / fraction(self._source.time_base))
            yield from resampler.resample(frame)
        yield from resampler.resample(None)
