import io
import struct
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from brushwork.api.clips import is_clip
from brushwork.imaging.colour_spaces import ColourSpace
from brushwork.imaging.decode import decode
from made_clips import QUARTERS, animation, corners, greys, movie, quarters, read, with_box, written
from PIL import ExifTags, Image, ImageCms

KR_KB = {1: (0.2126, 0.0722), 5: (0.299, 0.114), 6: (0.299, 0.114), 9: (0.2627, 0.0593)}  # ITU-T H.273, table 4


def yuv(signal, matrix, *, full=False, bits=8):
    """A 4:2:0 frame of RGB in 0..1, by the standard's equations."""
    kr, kb = KR_KB[matrix]
    luma = signal @ [kr, 1 - kr - kb, kb]
    chroma = [((signal[..., at] - luma) / (2 - 2 * k))[::2, ::2] for at, k in ((2, kb), (0, kr))]
    planes = [luma * 255 if full else 16 + luma * 219, *(128 + c * (255 if full else 224) for c in chroma)]
    frame = av.VideoFrame(*luma.shape[::-1], "yuv420p" if bits == 8 else "yuv420p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        rows = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = (values * 2 ** (bits - 8)).round()
    return frame


def hdr(signals, transfer):
    frames = [yuv(signal, 9, bits=10) for signal in signals]
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer, "color_range": 1}
    return read(movie(frames, "mov", "libx265", pix_fmt="yuv420p10le", **tags))[1]


@pytest.mark.parametrize(
    ("format", "codec"), [("mp4", "libx264"), ("mov", "mpeg4"), ("matroska", "libx264"), ("webm", "libvpx")]
)
def test_every_frame_comes_at_its_own_time(format, codec):
    times = [500, 540, 550, 700, 1500, 1533]
    clip, frames = read(movie(greys(6), format, codec, times=times))
    assert (clip.size, clip.count, clip.transparent, clip.notes) == ((32, 16), 6, False, ())
    assert [frame.time * 1000 + 500 for frame in frames] == times
    assert [frame.time + frame.duration for frame in frames] == [*(frame.time for frame in frames[1:]), clip.duration]
    assert np.abs(np.array([frame.pixels for frame in frames], int) - greys(6)).max() <= 3


def test_what_an_edit_list_hides_is_left_out():
    clip, frames = read(movie(greys(10), times=range(-120, 280, 40)))
    assert clip.count == len(frames) == 7
    assert abs(int(frames[0].pixels[0, 0, 0]) - greys(4)[3][0, 0, 0]) <= 2


def test_a_recording_that_states_no_length_is_measured():
    clip, frames = read(movie(greys(5), "webm", "libvpx", muxer={"live": "1"}))
    assert (clip.count, len(frames), clip.duration) == (5, 5, Fraction(1, 5))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_or_mirrored_video_is_upright(turns, mirrored):
    data = movie([quarters()], prepare=lambda out: out.streams[0].set_display_rotation(90 * turns, mirrored))
    clip, (frame,) = read(data)
    assert frame.pixels.shape[1::-1] == clip.size == ((16, 32) if turns % 2 else (32, 16))
    assert np.abs(corners(frame.pixels) - np.rot90(QUARTERS, turns)[:, :: -1 if mirrored else 1]).max() < 6


@pytest.mark.parametrize(("aspect", "size"), [(Fraction(3, 2), (16, 48)), (Fraction(1, 2), (32, 32))])
def test_pixels_are_made_square_before_the_turn(aspect, size):
    data = movie([quarters()], sample_aspect_ratio=aspect, prepare=lambda out: out.streams[0].set_display_rotation(90))
    clip, (frame,) = read(data)
    assert frame.pixels.shape[1::-1] == clip.size == size


def test_the_containers_crop_is_applied():
    data = movie([quarters(64, 32)])
    aperture = struct.pack(">8i", 32, 1, 16, 1, 16, 1, -8, 1)  # the top right quarter
    data = with_box(data, [b"stbl", b"stsd", b"avc1"], b"clap", aperture, at=data.rindex(b"avcC") - 4)
    clip, (frame,) = read(data)
    assert frame.pixels.shape[1::-1] == clip.size == (32, 16)
    assert np.abs(corners(frame.pixels) - QUARTERS[0, 1]).max() <= 4


@pytest.mark.parametrize("pause", range(1, 8))
def test_the_last_frame_lasts_as_long_as_the_file_says(pause):
    times = [40 * index + 700 * (index >= pause) for index in range(8)]
    assert read(movie([quarters()] * 8, times=times))[0].duration * 1000 == times[-1] + 40


def test_a_frame_of_another_size_is_scaled_to_the_first():
    file = io.BytesIO()
    with av.open(file, "w", "webm") as out:
        stream = out.add_mux_stream("vp8", 25, width=32, height=16)
        for time, size in enumerate([(32, 16), (64, 32)]):
            with av.open(io.BytesIO(movie([quarters(*size)], "webm", "libvpx", times=[40 * time]))) as part:
                packet = next(part.demux())
                packet.stream = stream
                out.mux(packet)
    first, second = read(file.getvalue())[1]
    assert first.pixels.shape == second.pixels.shape and np.abs(corners(second.pixels) - QUARTERS).max() < 8


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("matrix", "codec"), [(1, "libx264"), (6, "libx264"), (9, "libx264"), (1, "libvpx")])
def test_the_stated_matrix_and_range_are_used(matrix, codec, full):
    frame = yuv(quarters() / 255, matrix, full=full)
    data = movie([frame], "matroska", codec, colorspace=matrix, color_range=1 + full)
    assert np.abs(corners(read(data)[1][0].pixels) - QUARTERS).max() <= 3


@pytest.mark.parametrize(("size", "matrix"), [((32, 16), 6), ((720, 720), 1)])
def test_an_unstated_matrix_follows_from_the_size(size, matrix):
    data = movie([yuv(quarters(*size) / 255, matrix)])
    assert np.abs(corners(read(data)[1][0].pixels) - QUARTERS).max() <= 2


def test_display_p3_is_converted_as_in_a_still():
    signal = quarters() // 2 + 60
    frames = read(movie([yuv(signal / 255, 1) for _ in range(3)], colorspace=1, color_primaries=12, color_trc=13))[1]
    wanted = corners(ColourSpace.from_cicp(12, 13).to_srgb(signal, 255))
    assert np.abs(wanted - corners(signal)).max() > 8
    assert all(np.abs(corners(frame.pixels) - wanted).max() <= 3 for frame in frames)


# The signals of a grey card, diffuse white, 1,000 nits and sRGB's red, in HLG and in PQ.
@pytest.mark.parametrize(
    ("transfer", "grey", "white", "peak", "red"),
    [(18, 0.38, 0.75, 1.0, (0.656, 0.234, 0.114)), (16, 0.38, 0.58, 0.75, (0.532, 0.326, 0.220))],
)
def test_hdr_is_neither_washed_out_nor_dimmed_by_a_new_light(transfer, grey, white, peak, red):
    signals = [np.array([[[grey] * 3, [white] * 3], [red, [light] * 3]]) for light in (0, peak)]
    dark, lit = (corners(f.pixels) for f in hdr([s.repeat(16, 0).repeat(16, 1) for s in signals], transfer))
    assert np.abs(dark[0, 0] - 100).max() <= 5
    assert 215 <= dark[0, 1].min() < lit[1, 1].min() - 15
    assert dark[1, 0, 0] > 190 and dark[1, 0, 1:].max() < 60
    assert dark[1, 1].max() <= 2
    assert np.abs(dark[0] - lit[0]).max() <= 2


def test_an_unknown_curve_and_extra_tracks_are_noted():
    clip, _ = read(movie(greys(2), "matroska", sound="aac", color_trc=9, prepare=lambda out: out.add_stream("ac3")))
    assert "several sound tracks" in clip.notes[0] and "colour space" in clip.notes[1]


@pytest.mark.parametrize("format", ["gif", "webp"])
def test_an_animation_has_the_delays_that_browsers_show(format):
    clip, frames = read(animation(greys(4), format, duration=[20, 10, 500, 70]))
    assert [frame.duration * 1000 for frame in frames] == [20, 100, 500, 70]
    assert (clip.count, clip.duration * 1000, clip.transparent, frames[0].alpha) == (4, 690, False, None)
    assert np.array_equal([frame.pixels for frame in frames], greys(4))


def test_transparency_that_starts_late_is_found_and_hidden_pixels_tint_nothing():
    whole = np.full((16, 32, 4), (200, 40, 40, 255), np.uint8)
    holed = whole.copy()
    holed[:, 16:] = (0, 255, 0, 0)
    clip, frames = read(animation([whole, holed], "webp"))
    assert clip.transparent and frames[0].alpha.min() == 255 and np.array_equal(frames[1].alpha, holed[..., 3])
    assert np.abs(frames[1].pixels - whole[..., :3].astype(int)).max() <= 3


def test_a_long_gif_that_only_keeps_the_frame_before_is_opaque(monkeypatch):
    monkeypatch.setattr("brushwork.imaging.video.animation._SEARCHED_PIXELS", 32 * 16)
    assert not read(written(greys(3), "gif"))[0].transparent


def test_a_webp_is_turned_and_converted_as_a_still_is():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    data = animation([quarters(), quarters()[::-1]], "webp", exif=exif, icc_profile=swapped)
    clip, frames = read(data)
    assert clip.size == (16, 32) and np.array_equal(frames[0].pixels, decode(data).rgb)
    assert "profile" in read(animation(greys(2), "webp", icc_profile=b"nonsense"))[0].notes[0]


def test_data_that_a_phone_appends_is_ignored():
    assert len(read(movie(greys(3)) + struct.pack(">I", 9999) + b"SEFH" + bytes(20))[1]) == 3


def test_clips_are_told_from_stills():
    def still(format):
        Image.fromarray(quarters()).save(file := io.BytesIO(), format)
        return file.getvalue()

    stills = [*map(still, ("gif", "webp", "heif", "avif", "png")), still("jpeg") + movie(greys(2)), b"", b"GIF89a"]
    clips = [movie(greys(2), format) for format in ("mp4", "mov", "matroska")]
    clips += [animation(greys(2), format) for format in ("gif", "webp")]
    for data in stills + clips:
        (file := io.BytesIO(data)).seek(3)
        assert (is_clip(file), file.tell()) == (data in clips, 3)


def test_only_videos_need_pyav():
    script = """
import io, sys
import brushwork.api.clips
assert not {"numpy", "PIL"} & set(sys.modules)
sys.modules["av"] = None
from brushwork.imaging.video.reading import open_clip
from brushwork.imaging.video.writing import ClipWriter
clip = open_clip(io.BytesIO(sys.stdin.buffer.read()))
for format in ("gif", "webp", "mp4"):
    with ClipWriter(io.BytesIO(), format, clip.size, source=clip) as writer:
        for frame in clip.frames():
            writer.write(frame)
    print(format)
"""
    done = subprocess.run([sys.executable, "-c", script], input=animation(greys(2), "gif"), capture_output=True)
    assert done.stdout.split() == [b"gif", b"webp"]
    assert b"Unavailable: MP4, MOV, MKV and WebM need PyAV, from the `video` extra" in done.stderr
