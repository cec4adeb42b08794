import io
from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest
from brushwork.imaging.video.reading import open_clip
from brushwork.imaging.video.writing import ClipWriter
from made_clips import movie, packets, rewritten

FLASH = 12  # the first white frame


def flashing(count=25):
    return [np.full((16, 16, 3), 255 * (index >= FLASH), np.uint8) for index in range(count)]


def heard(data):
    """Seconds from the flash to the beep, and from the beep to the end of the sound."""
    with av.open(io.BytesIO(data)) as opened:
        frames = list(opened.decode(video=0, audio=0))
    flash = next(f.time for f in frames if isinstance(f, av.VideoFrame) and f.to_ndarray(format="gray").mean() > 128)
    sound = [frame for frame in frames if isinstance(frame, av.AudioFrame)]
    times = np.concatenate([frame.time + np.arange(frame.samples) / frame.sample_rate for frame in sound])
    beep = times[np.argmax(np.concatenate([frame.to_ndarray()[0] for frame in sound]) > 0.3)]
    return beep - flash, times[-1] - beep


@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize(("picture_at", "sound_at"), [(0, 0), (0, 300), (400, 0), (-200, -200), (2000, 1950)])
@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("matroska", "libopus"), ("mov", "pcm_s16le")])
def test_sound_stays_in_step_and_whole(container, codec, picture_at, sound_at, format):
    times = range(picture_at, picture_at + 1000, 40)
    source = movie(flashing(), container, times=times, sound=codec, sound_at=sound_at)
    (before, length), (after, new_length) = heard(source), heard(rewritten(source, format))
    assert after == pytest.approx(before, abs=0.003)
    assert new_length == pytest.approx(length, abs=0.05)


@pytest.mark.parametrize(("codec", "format"), [("aac", "mp4"), ("libopus", "webm")])
def test_sound_that_fits_is_copied(codec, format):
    source = movie(flashing(), "matroska", sound=codec)
    assert [p for _, p in packets(rewritten(source, format), "audio")] == [p for _, p in packets(source, "audio")]


@pytest.mark.parametrize(("codec", "format", "wanted"), [("libopus", "mp4", "aac"), ("aac", "webm", "opus")])
def test_other_sound_is_encoded_again(codec, format, wanted):
    with av.open(io.BytesIO(rewritten(movie(flashing(), sound=codec), format))) as opened:
        assert opened.streams.audio[0].cctx.name == wanted


def test_sound_may_change_from_mono_to_stereo():
    def join(out):
        stream = out.add_stream("ac3", 44_100, layout="mono")
        for half, layout in enumerate(["mono", "stereo"]):
            encoder = av.CodecContext.create("ac3", "w")
            encoder.sample_rate, encoder.layout, encoder.format = 44_100, layout, "fltp"
            samples = np.zeros((half + 1, 1536 * 12), np.float32)
            samples[:, 9000:] = half * 0.8 * np.cos(np.arange(samples.shape[1] - 9000) / 5)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = 44_100, half * 1536 * 12, Fraction(1, 44_100)
            for packet in (*encoder.encode(frame), *encoder.encode(None)):
                packet.stream = stream
                out.mux(packet)

    source = movie(flashing(), "matroska", prepare=join)
    assert heard(rewritten(source, "mp4"))[0] == pytest.approx(heard(source)[0], abs=0.003)


def test_a_part_of_a_clip_gets_its_part_of_the_sound():
    clip, out = open_clip(io.BytesIO(movie(flashing(), sound="aac"))), io.BytesIO()
    with ClipWriter(out, "mp4", clip.size, source=clip) as writer:
        for frame in islice(clip.frames(), 15):
            writer.write(frame)
    assert heard(out.getvalue())[1] == pytest.approx(0.1, abs=0.03)
