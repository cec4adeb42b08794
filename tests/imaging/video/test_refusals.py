import io
import socket
import struct
from dataclasses import replace
from functools import cache

import av
import pytest
from brushwork.api.errors import InvalidInput, TooLarge
from brushwork.api.limits import LIMITS
from brushwork.imaging.video import clip, reading
from brushwork.imaging.video.reading import open_clip
from hypothesis import given, settings
from hypothesis import strategies as st
from made_clips import animation, greys, movie, noise, packets, read, rewritten, with_box

KINDS = {
    "mp4": lambda: movie(noise(8), sound="aac"),
    "mp4, index first": lambda: rewritten(whole("mp4"), "mp4"),
    "mp4 in fragments": lambda: movie(noise(8), muxer={"movflags": "frag_keyframe+empty_moov"}),
    "mkv": lambda: movie(noise(8), "matroska", sound="aac"),
    "webm": lambda: movie(noise(8), "webm", "libvpx-vp9"),
    "gif": lambda: animation(noise(8), "gif"),
    "webp": lambda: animation(noise(8), "webp"),
}


@cache
def whole(kind):
    return KINDS[kind]()


def opened(data):
    return open_clip(io.BytesIO(data))


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused_at_opening(kind):
    data = whole(kind)
    assert opened(data).count == 8
    cuts = {*range(0, len(data) - 200, len(data) // 15)}
    if kind not in ("gif", "webp"):
        cuts |= {start for start, _ in packets(data)}
    for cut in cuts:
        with pytest.raises(InvalidInput):
            opened(data[:cut])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=20)
@given(st.floats(0, 1), st.integers(1, 3000), st.sampled_from([0, 0x55, 0xFF]))
def test_damage_gives_our_error_or_every_frame(kind, place, length, value):
    data = bytearray(whole(kind))
    start = int(place * (len(data) - 1))
    data[start : start + length] = bytes([value]) * len(data[start : start + length])
    try:
        result = rewritten(bytes(data), "mp4")
    except InvalidInput:
        return
    assert opened(result).count == 8


def test_a_frame_that_the_decoder_passes_over_is_an_error():
    data = bytearray(movie(noise(8, 64, 64), codec="libx265"))
    data[packets(data)[-1][0] + 4] = 41 << 1  # a reserved kind of unit
    with pytest.raises(InvalidInput, match="only 7 of its 8 frames"):
        read(data)


def test_a_block_that_the_demuxer_passes_over_is_an_error():
    data = bytearray(whole("mkv"))
    data[packets(data, "audio")[3][0]] = 0xF0  # a track that does not exist
    with pytest.raises(InvalidInput, match="frames are missing"):
        opened(data)


def test_a_frame_that_is_half_lost_is_an_error():
    data = bytearray(movie(noise(8, 64, 64)))
    start, packet = packets(data)[1]
    data[start + len(packet) // 2 : start + len(packet)] = b"\xff" * (len(packet) - len(packet) // 2)
    with pytest.raises(InvalidInput, match="damaged"):
        read(data)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b"", "empty"),
        (lambda: b"just words", "not a video"),
        (lambda: movie([], sound="aac"), "sound but no picture"),
        (lambda: movie([], "webm", sound="libopus"), "sound but no picture"),
        (lambda: whole("mp4").replace(b"avc1", b"none").replace(b"avcC", b"free"), "codec"),
    ],
)
def test_the_cause_is_named(make, words):
    with pytest.raises(InvalidInput, match=words):
        opened(make())


@pytest.mark.parametrize("kind", ["mp4", "webm", "gif", "webp"])
@pytest.mark.parametrize(
    "limit",
    [
        {"max_clip_bytes": 999, "max_animation_bytes": 999},
        {"max_clip_pixels": 999},
        {"max_clip_side": 31},
        {"max_clip_frames": 7},
    ],
)
def test_limits_hold_at_opening(kind, limit, monkeypatch):
    data = whole(kind)
    for module in (clip, reading):
        monkeypatch.setattr(module, "LIMITS", replace(LIMITS, **limit))
    with pytest.raises(TooLarge, match=f"the limit is {max(limit.values())}"):
        opened(data)


@pytest.mark.parametrize(
    "make",
    [
        lambda: movie(greys(2), times=[0, 700_000]),
        lambda: movie(greys(2), "matroska", sound="aac", sound_at=700_000),
        lambda: animation(greys(2), "gif", duration=400_000),
        lambda: whole("gif")[:6] + struct.pack("<HH", 60_000, 60_000) + whole("gif")[10:],
        lambda: movie(greys(1, 128, 128), sample_aspect_ratio=100),
    ],
)
def test_a_small_file_may_still_be_too_long_or_large(make):
    with pytest.raises(TooLarge, match="the limit is"):
        opened(make())


@pytest.mark.parametrize(("kind", "box", "at"), [("mp4", b"stsz", 12), ("mp4 in fragments", b"trun", 8)])
def test_millions_of_samples_are_refused_before_they_are_indexed(kind, box, at):
    data = bytearray(whole(kind))
    struct.pack_into(">I", data, data.rindex(box) + at, 3_000_000)
    with pytest.raises(TooLarge, match="too many parts"):
        opened(data)


def test_uncompressed_sound_may_have_any_number_of_samples(monkeypatch):
    monkeypatch.setattr("brushwork.api.containers._MAX_PARTS", 1000)
    assert opened(movie(greys(2), "mov", sound="pcm_s16le")).count == 2


def referring(data, name):
    """A MOV whose frames are in the file `name` beside it, by a Macintosh alias."""
    path = f"disk:{name}".encode().ljust(32, b"\0")
    alias = bytes(10) + b"\4disk".ljust(28, b"\0") + bytes(12) + bytes([len(name)]) + name.encode().ljust(63, b"\0")
    alias += bytes(16) + struct.pack(">HH", 1, 1) + bytes(16)
    alias += struct.pack(">HH", 2, len(path)) + path + b"\xff\xff\0\0"
    return with_box(data, [b"dinf", b"dref"], b"alis", bytes(4) + alias, at=data.rindex(b"dref") + 12, replacing=12)


@pytest.mark.parametrize("disguise", [b"", b"#EXT" + b"free\n", b"\x1a\x45\xdf\xa3\x80"])
def test_a_playlist_opens_no_file_and_no_url(disguise, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(whole("mp4"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for target in ("other.mp4", f"http://127.0.0.1:{listener.getsockname()[1]}/other.mp4"):
            playlists = {
                "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
                "a.ffconcat": f"ffconcat version 1.0\nfile {target}\n",
                "a.mpd": f'<MPD profiles="urn:mpeg:dash:profile:full:2011"><BaseURL>{target}</BaseURL></MPD>',
            }
            for name, text in playlists.items():
                (tmp_path / name).write_bytes(disguise + text.encode())
                with open(name, "rb") as file, pytest.raises(InvalidInput):
                    open_clip(file)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_mov_that_refers_to_another_file_is_refused(tmp_path):
    data = movie(greys(3), "mov")
    (tmp_path / "other.mov").write_bytes(data)
    (path := tmp_path / "a.mov").write_bytes(referring(data, "other.mov"))
    with av.open(str(path), options={"enable_drefs": "1"}) as trusting:
        assert len(list(trusting.decode(video=0))) == 3
    with path.open("rb") as file, pytest.raises(InvalidInput, match="another file"):
        open_clip(file)
