"""Reading MP4, MOV, MKV and WebM, with PyAV."""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing
from fractions import Fraction
from typing import cast

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from brushwork.api.containers import damaged
from brushwork.api.errors import InvalidInput
from brushwork.imaging.video.clip import Clip, Frame, check_length, check_size
from brushwork.imaging.video.demuxing import DECODER_OPTIONS, demuxing
from brushwork.imaging.video.display import Display
from brushwork.imaging.video.shared_file import SharedFile
from brushwork.imaging.video.survey import Survey

_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own leave out a WebM's alpha
_SKIPPING_DECODERS = ("vp8", "libvpx", "mpeg4")  # some of their packets show no frame
_PRIMING = Fraction(1, 10)  # seconds: sound that starts less than this before the picture is its encoder's run-up


class Movie(Clip):
    sound: int | None  # the index of the stream that is kept
    start: Fraction  # the file's own time, in seconds, at the clip's time 0

    def __init__(self, file: SharedFile, container: str) -> None:
        self._file, self._container = file, container
        survey = Survey(file.file, container, file.size())
        with self.open() as opened:
            video, sound = _choose_video(opened), _choose_sound(opened)
            self._pictures, heard = survey.measure(opened, video, sound)
            self._video, self.sound = video.index, sound.index if sound and heard.count else None
            self.count, self.start = self._pictures.count, self._pictures.start
            self.time_base = self._pictures.time_base
            if heard.count and heard.start < self.start - _PRIMING:  # the first frame is held until the picture starts
                self.start = heard.start // self.time_base * self.time_base
            self.duration = self._pictures.end - self.start
            check_length(self.count, max(self.duration, heard.end - self.start if heard.count else self.duration))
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

    def _decoded(self) -> Generator[av.VideoFrame, None, None]:
        with self.open() as opened:
            stream = cast(av.VideoStream, only(opened, self._video))
            decoder, count, reached = _decoder(stream), 0, False
            may_skip = decoder.name in _SKIPPING_DECODERS
            for packet in opened.demux(stream):
                for frame in decoder.decode(packet):
                    if frame.pts is not None and frame.pts < self._pictures.first:
                        continue
                    count += 1
                    if frame.is_corrupt:
                        raise damaged(f"frame {count:,} cannot be decoded")
                    check_size((frame.width, frame.height))
                    may_skip |= frame.interlaced_frame  # each of its fields may be a packet
                    reached |= frame.pts == self._pictures.last
                    yield frame
            if count < self.count and not (may_skip and reached):
                raise damaged(f"only {count:,} of its {self.count:,} frames can be decoded")


def only(opened: InputContainer, index: int) -> Stream:
    """That stream, with the others skipped."""
    for stream in opened.streams:
        if stream.index != index:
            stream.discard = Discard.all
    return opened.streams[index]


def _choose_video(opened: InputContainer) -> av.VideoStream:
    moving = [stream for stream in opened.streams.video if not stream.disposition & Disposition.attached_pic]
    if not moving and opened.streams.audio:
        raise InvalidInput("the clip has sound but no picture")
    if not moving:
        raise damaged("it has no picture")
    video = max(moving, key=_is_default)
    if not video.cctx:
        raise InvalidInput("the clip's picture is in a codec that cannot be read; export it as H.264")
    if video.cctx.width:
        check_size((video.cctx.width, video.cctx.height))
    return video


def _choose_sound(opened: InputContainer) -> av.AudioStream | None:
    return max(
        (stream for stream in opened.streams.audio if stream.cctx and stream.cctx.channels),
        key=_is_default,
        default=None,
    )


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
        decoder.color_primaries, decoder.color_trc = stream.cctx.color_primaries, stream.cctx.color_trc
    decoder.options = dict(DECODER_OPTIONS)
    decoder.thread_count = 1  # the other cores paint
    return decoder
