"""Reading MP4, MOV, MKV and WebM, with PyAV."""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from brushwork.api.containers import check_matroska, check_mp4, damaged
from brushwork.api.errors import InvalidInput
from brushwork.api.slices import checkpoint
from brushwork.imaging.video.clip import Clip, Frame, check_length, check_size
from brushwork.imaging.video.demuxing import DECODER_OPTIONS, demuxing, fraction
from brushwork.imaging.video.display import Display
from brushwork.imaging.video.shared_file import SharedFile

_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own leave out a WebM's alpha
_USUAL_DURATION = Fraction(1, 25)
_PRIMING = Fraction(1, 10)  # seconds: sound that starts less than this before the picture is its encoder's run-up


@dataclass
class _Span:
    """What a stream's packets cover, in its own time base."""

    count: int = 0
    first: int = 0
    last: int = 0
    end: int = 0

    def add(self, time: int, duration: int) -> None:
        if not self.count or time < self.first:
            self.first = time
        if not self.count or time >= self.last:
            self.last, self.end = time, time + duration
        self.count += 1


class Movie(Clip):
    sound: int | None  # the index of the stream that is kept
    start: Fraction  # the file's own time, in seconds, at the clip's time 0

    def __init__(self, file: SharedFile, container: str) -> None:
        self._file, self._container = file, container
        (check_mp4 if container == "mp4" else check_matroska)(file.file)
        with self.open() as opened:
            video, sound = _choose_video(opened), _choose_sound(opened)
            self._video, self.sound = video.index, sound and sound.index
            self.time_base = fraction(video.time_base)
            self._measure(opened, video, sound)
            notes = _left_out(opened, sound)
            with closing(self._decoded()) as decoded:
                self._display = Display(video, next(decoded))
        self.size, self.transparent = self._display.size, self._display.transparent
        self.notes = (*notes, *self._display.notes)

    def open(self) -> AbstractContextManager[InputContainer]:
        """A demuxer of its own for each reader, so that the sound is read when it is written."""
        return demuxing(self._file, self._container)

    def frames(self) -> Iterator[Frame]:
        with closing(self._decoded()) as decoded:
            convert = self._display.converter()
            shown, time = next(decoded), Fraction(0)
            for following in decoded:
                until = max((following.pts or 0) * self.time_base - self.start, time + self.time_base)
                yield convert(shown, time, until - time)
                shown, time = following, until
            yield convert(shown, time, max(self.duration - time, self.time_base))

    def _measure(self, opened: InputContainer, video: av.VideoStream, sound: av.AudioStream | None) -> None:
        """Headers can lie or be missing, so the packets are counted. That takes no decoding."""
        streams: list[Stream] = [video, sound] if sound else [video]
        spans, packets, size = {stream.index: _Span() for stream in streams}, 0, self._file.size()
        if self._container == "mp4" and any(e.pos + e.size > size for s in streams for e in s.index_entries):
            raise damaged("its index points past the end of the file")
        listed = sum(entry.size > 0 for entry in video.index_entries)
        for packet in opened.demux(*streams):
            checkpoint()
            if packet.is_corrupt:
                raise damaged("a packet is incomplete")
            packets += packet.size > 0 and packet.stream_index == video.index
            if packet.size and packet.pts is not None and not packet.is_discard:
                span = spans[packet.stream_index]
                span.add(packet.pts, packet.duration or 0)
                check_length(packets, (span.end - span.first) * fraction(packet.time_base))
        self._span = pictures = spans[video.index]
        if not pictures.count or packets < listed:
            raise damaged("frames are missing, or are kept in another file")
        self.count, self.start = pictures.count, pictures.first * self.time_base
        between = (pictures.last - pictures.first) * self.time_base / max(self.count - 1, 1)
        end = pictures.last * self.time_base
        end += (pictures.end - pictures.last) * self.time_base or between or _USUAL_DURATION
        sound_end = end
        if sound and (heard := spans[sound.index]).count:
            sound_start, sound_end = (time * fraction(sound.time_base) for time in (heard.first, heard.end))
            if sound_start < self.start - _PRIMING:  # the first frame is held until the picture starts
                self.start = sound_start // self.time_base * self.time_base
        else:
            self.sound = None
        self.duration = end - self.start
        check_length(self.count, max(end, sound_end) - self.start)

    def _decoded(self) -> Generator[av.VideoFrame, None, None]:
        with self.open() as opened:
            stream = cast(av.VideoStream, only(opened, self._video))
            decoder, count, last = _decoder(stream), 0, None
            for packet in opened.demux(stream):
                for frame in decoder.decode(packet):
                    count, last = count + 1, frame.pts if last is None else max(last, frame.pts or 0)
                    if frame.is_corrupt:
                        raise damaged(f"frame {count:,} cannot be decoded")
                    check_size((frame.width, frame.height))
                    yield frame
            if last is None or (count < self.count and last < self._span.last):
                raise damaged(f"only {count:,} of its {self.count:,} frames can be decoded")


def only(opened: InputContainer, index: int) -> Stream:
    """That stream, with the others skipped."""
    for stream in opened.streams:
        if stream.index != index:
            stream.discard = Discard.all
    return opened.streams[index]


def _choose_video(opened: InputContainer) -> av.VideoStream:
    moving = [stream for stream in opened.streams.video if not stream.disposition & Disposition.attached_pic]
    if not moving:
        raise (
            InvalidInput("the clip has sound but no picture") if opened.streams.audio else damaged("it has no picture")
        )
    video = max(moving, key=_is_default)
    if not video.cctx:
        raise InvalidInput("the clip's picture is in a codec that cannot be read; export it as H.264")
    if video.cctx.width:
        check_size((video.cctx.width, video.cctx.height))
    return video


def _choose_sound(opened: InputContainer) -> av.AudioStream | None:
    return max((stream for stream in opened.streams.audio if stream.cctx), key=_is_default, default=None)


def _is_default(stream: Stream) -> bool:
    return Disposition.default in stream.disposition


def _left_out(opened: InputContainer, sound: av.AudioStream | None) -> list[str]:
    notes = []
    if opened.streams.audio and sound is None:
        notes.append("the clip's sound is in a codec that cannot be read; it was left out")
    elif len(opened.streams.audio) > 1:
        notes.append("the clip has several sound tracks; only the main one was used")
    if opened.streams.subtitles:
        notes.append("the clip's subtitles were left out")
    return notes


def _decoder(stream: av.VideoStream) -> av.VideoCodecContext:
    decoder = stream.cctx
    if decoder.name in _ALPHA_DECODERS and "1" in map(stream.metadata.get, ("alpha_mode", "ALPHA_MODE")):
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r"))
    decoder.options = dict(DECODER_OPTIONS)
    decoder.thread_count = 1  # with more, H.264's decoder does not always report damage
    return decoder
