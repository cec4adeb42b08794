"""How long a video is, and whether all of it is there. Headers can lie or be missing, so the packets are counted."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Stream

from brushwork.api.containers import check_mp4, damaged, matroska_blocks
from brushwork.api.slices import checkpoint
from brushwork.imaging.video.clip import check_length
from brushwork.imaging.video.demuxing import fraction

_USUAL_DURATION = Fraction(1, 25)  # of a lone frame that states none


@dataclass
class Span:
    """What a stream's packets cover, in its own time base."""

    time_base: Fraction
    count: int = 0
    first: int = 0
    last: int = 0
    last_duration: int = 0

    def add(self, time: int, duration: int) -> None:
        if not self.count or time < self.first:
            self.first = time
        if not self.count or time >= self.last:
            self.last, self.last_duration = time, duration
        self.count += 1

    @property
    def start(self) -> Fraction:
        return self.first * self.time_base

    @property
    def end(self) -> Fraction:
        duration = self.last_duration or Fraction(self.last - self.first, max(self.count - 1, 1))
        return self.last * self.time_base + (duration * self.time_base or _USUAL_DURATION)


class Survey:
    """Made from the file's bytes before FFmpeg sees them. `measure` then holds FFmpeg's packets to it."""

    def __init__(self, file: BinaryIO, container: str, size: int) -> None:
        self._size, self._mp4 = size, container == "mp4"
        self._blocks: Counter[int] = Counter()  # of each track
        self._track_at: dict[int | None, int] = {}  # by the position of its first block
        if self._mp4:
            check_mp4(file)
            return
        for track, position in matroska_blocks(file):
            if not self._blocks[track]:
                self._track_at[position] = track
            self._blocks[track] += 1

    def measure(self, opened: InputContainer, video: av.VideoStream, sound: av.AudioStream | None) -> tuple[Span, Span]:
        """The frames that a player shows, and the sound."""
        streams: list[Stream] = [video, sound] if sound else [video]
        if self._mp4 and any(e.pos + e.size > self._size for stream in streams for e in stream.index_entries):
            raise damaged("its index points past the end of the file")
        pictures, heard = Span(fraction(video.time_base)), Span(fraction((sound or video).time_base))
        packets, track, first_key = 0, None, None
        for packet in opened.demux(*streams):
            checkpoint()
            if packet.is_corrupt:
                raise damaged("a packet is incomplete")
            if not packet.size:
                continue
            span = pictures if packet.stream_index == video.index else heard
            if span is pictures:
                track = track if packets else self._track_at.get(packet.pos)
                packets += 1
                check_length(packets, Fraction(0))
                if first_key is None and packet.is_keyframe:
                    first_key = packet.pts
            if packet.pts is None or packet.is_discard:
                continue
            # A video that was cut without being encoded again may start with frames that cannot be shown.
            if span is heard or (first_key is not None and packet.pts >= first_key):
                span.add(packet.pts, packet.duration or 0)
            check_length(packets, (span.last - span.first) * span.time_base)
        if self._mp4:
            whole = packets >= sum(entry.size > 0 for entry in video.index_entries)
        else:
            whole = track is not None and packets >= self._blocks[track]
        if not whole or not pictures.count:
            raise damaged("frames are missing, or are kept in another file")
        if self._mp4 and (rest := (video.start_time or 0) + (video.duration or 0) - pictures.last) > 0:
            pictures.last_duration = rest  # an MP4's packets state their durations in the order of decoding
        return pictures, heard
