import errno
import io
import tempfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import accumulate, pairwise

import av
import numpy as np
import pytest
from brushwork.api.errors import InvalidInput, TooLarge, Unavailable
from brushwork.imaging.video.reading import Frame, open_clip
from brushwork.imaging.video.writing import ClipWriter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from made_clips import FORMATS, QUARTERS, animation, corners, greys, movie, noise, quarters, read, rewritten, written
from PIL import Image


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=12)
@given(st.integers(1, 70), st.integers(1, 70), st.lists(st.integers(2, 300), min_size=1, max_size=8))
@example(1, 1, [4, 4])
@example(33, 17, [300, 2, 2, 2, 2, 2, 2, 200])
def test_any_size_and_timing_come_back(format, width, height, hundredths):
    pictures = greys(len(hundredths), width, height)
    times = [Fraction(time, 100) for time in accumulate(hundredths, initial=0)]
    out = io.BytesIO()
    with ClipWriter(out, format, (width, height)) as writer:
        for picture, (start, stop) in zip(pictures, pairwise(times), strict=True):
            writer.write(Frame(picture, None, start, stop - start))
    clip, frames = read(out.getvalue())
    assert clip.size == ((width + width % 2, height + height % 2) if format == "mp4" else (width, height))
    assert [*(frame.time for frame in frames), clip.duration] == times
    for frame, picture in zip(frames, pictures, strict=True):
        assert np.abs(frame.pixels - picture[0, 0].astype(int)).max() <= 4


@pytest.mark.parametrize(("format", "codec"), [("mp4", "h264"), ("webm", "vp9")])
def test_a_video_is_what_every_player_takes(format, codec):
    data = written([quarters(64, 32)] * 2, format)
    with av.open(io.BytesIO(data)) as opened:
        frame = next(opened.decode(video=0))
        assert (opened.streams[0].cctx.name, frame.format.name) == (codec, "yuv420p")
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (1, 1, 1, 1)
    assert np.abs(corners(read(data)[1][0].pixels) - QUARTERS).max() <= 3
    assert format != "mp4" or data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("format", FORMATS)
def test_a_higher_quality_is_closer(format):
    pictures = [picture[..., [0, 0, 0]] // 12 + 100 for picture in noise(3)]
    low, high = (read(written(pictures, format, quality=quality))[1][-1].pixels for quality in (10, 100))
    assert np.abs(high - pictures[-1].astype(int)).mean() < np.abs(low - pictures[-1].astype(int)).mean() / 2


@pytest.mark.parametrize("format", ["mp4", "webm"])
@pytest.mark.parametrize("container", ["mov", "matroska"])
def test_no_metadata_and_no_turn_is_carried_over(container, format):
    def tag(out):
        out.streams[0].set_display_rotation(90)
        for tagged in (out, *out.streams):
            tagged.metadata.update(location="+48.8577+002.2950/", title="Secret", handler_name="Secret")

    source = movie(greys(2), container, sound="aac", prepare=tag)
    result = rewritten(source, format)
    assert b"Secret" in source and b"Secret" not in result and b"48.8577" not in result and b"loci" not in result
    with av.open(io.BytesIO(result)) as opened:
        frame = next(opened.decode(video=0))
    assert (frame.width, frame.height, frame.rotation) == (16, 32, 0)


@pytest.mark.parametrize(
    ("source", "loop", "gif", "webp"),
    [("gif", None, None, 1), ("gif", 0, 0, 0), ("gif", 2, 2, 3), ("webp", 1, None, 1), ("webp", 3, 2, 3)],
)
def test_an_animation_plays_as_often_as_its_source(source, loop, gif, webp):
    data = animation(greys(2), source, loop=loop)
    assert [Image.open(io.BytesIO(rewritten(data, f))).info.get("loop") for f in ("gif", "webp")] == [gif, webp]


@pytest.mark.parametrize(("format", "rate"), [("gif", 30), ("gif", 60), ("webp", 120)])
def test_an_animation_keeps_the_pace_of_a_fast_video(format, rate):
    clip, _ = read(written(greys(rate), format, rate=rate))
    assert abs(clip.duration - 1) <= Fraction(1, 100) and clip.count >= min(rate, 40)


@pytest.mark.parametrize("format", FORMATS)
def test_transparency_moves_or_becomes_white(format):
    pictures = np.full((3, 16, 48, 4), (200, 40, 40, 0), np.uint8)
    for index, picture in enumerate(pictures):
        picture[:, 16 * index : 16 * index + 16, 3] = 255
    clip, frames = read(written(pictures, format))
    assert clip.transparent == (format != "mp4")
    for frame, picture in zip(frames, pictures, strict=True):
        shown = picture[8, 8::16, 3] == 255
        assert np.abs(frame.pixels[8, 8::16][shown] - [200, 40, 40]).max() <= 5
        if format == "mp4":
            assert frame.pixels[8, 8::16][~shown].min() >= 250
        else:
            assert np.abs(frame.alpha[8, 8::16] - 255 * shown).max() <= 3


@pytest.mark.parametrize(("format", "channels"), [("gif", 3), ("gif", 4), ("webp", 3)])
def test_a_still_part_stays_still_while_new_colours_come_on_both_sides(format, channels):
    pictures = np.full((4, 32, 96, 4), 255, np.uint8)
    pictures[:, :, 32:64, :3] = noise(1)[0] // 4 + 90
    pictures[:, 0, 0, 3] = 0
    for picture, colour in zip(pictures, QUARTERS.reshape(4, 3), strict=True):
        picture[:, :32, :3] = picture[:, 64:, :3] = colour
    frames = read(written(pictures[..., :channels], format))[1]
    for frame, picture in zip(frames, pictures, strict=True):
        assert np.array_equal(frame.pixels[:, 32:64], frames[0].pixels[:, 32:64])
        assert np.abs(frame.pixels[16, 16] - picture[16, 16, :3].astype(int)).max() <= 5


@pytest.mark.parametrize("format", ["gif", "webp"])
def test_a_slow_fade_is_followed(format):
    frames = read(written([np.full((8, 8, 3), 100 + step, np.uint8) for step in range(30)], format))[1]
    assert np.abs(frames[-1].pixels.astype(int) - 129).max() <= 4


def test_the_writer_may_lag_on_another_thread():
    data = movie(noise(60), sound="aac")
    clip, out = open_clip(io.BytesIO(data)), io.BytesIO()
    with ClipWriter(out, "mp4", clip.size, source=clip) as writer, ThreadPoolExecutor(1) as thread:
        for done in [thread.submit(writer.write, frame) for frame in clip.frames()]:
            done.result()
    assert out.getvalue() == rewritten(data, "mp4")


@pytest.mark.parametrize("format", FORMATS)
def test_no_frame_is_kept(format):
    """Of what Python allocates. The manual has the figures for the whole process."""
    pictures, held = noise(24, 48, 48), []
    with ClipWriter(io.BytesIO(), format, (48, 48)) as writer:
        for index, picture in enumerate(pictures):
            if index == 2:
                tracemalloc.start()
            writer.write(Frame(picture.copy(), None, Fraction(index, 25), Fraction(1, 25)))
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert held[-1] - held[4] < 8 * picture.nbytes


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_writes_nothing(format):
    out = io.BytesIO()
    with pytest.raises(ValueError, match="does not fit"), ClipWriter(out, format, (32, 16)) as writer:
        for picture in (quarters(), quarters(), quarters(16, 32)):
            writer.write(Frame(picture, None, Fraction(0), Fraction(1)))
    with pytest.raises(InvalidInput, match="no frames"), ClipWriter(out, format, (32, 16)):
        pass
    with pytest.raises(TooLarge, match="the limit is"):
        ClipWriter(out, format, (4000, 4000))
    assert not out.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_named(format, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", Full)
    with pytest.raises(Unavailable, match="No space left"):
        written(greys(2), format)
