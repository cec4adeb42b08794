"""Tiny videos and animations, made and read back with the libraries alone."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
from brushwork.imaging.video.reading import Frame, open_clip
from brushwork.imaging.video.writing import ClipWriter
from PIL import Image

FORMATS = ("mp4", "webm", "gif", "webp")
QUARTERS = np.array([[[200, 40, 40], [40, 180, 60]], [[50, 60, 210], [230, 220, 90]]], np.uint8)
BEEP = 0.5  # seconds into the sound


def quarters(width=32, height=16):
    return np.asarray(Image.fromarray(QUARTERS).resize((width, height), Image.Resampling.NEAREST))


def corners(pixels):
    """The colour in the middle of each quarter."""
    height, width = pixels.shape[:2]
    return pixels[np.ix_([height // 4, 3 * height // 4], [width // 4, 3 * width // 4])].astype(int)


def greys(count, width=32, height=16):
    return [np.full((height, width, 3), 20 + 8 * index % 220, np.uint8) for index in range(count)]


def noise(count, width=32, height=32):
    return list(np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8))


def movie(
    pictures, format="mp4", codec="libx264", *, times=None, sound=None, sound_at=0, prepare=None, muxer=None, **encoder
):
    """`pictures` are RGB arrays or PyAV's frames, and `times` and `sound_at` are in milliseconds."""
    file = io.BytesIO()
    with av.open(file, "w", format, container_options=muxer) as out:
        frames = [av.VideoFrame.from_ndarray(p, "rgb24") if isinstance(p, np.ndarray) else p for p in pictures]
        if frames:
            options = {"x265-params": "log-level=none:pools=none"} if codec == "libx265" else {}
            options |= {"crf": "10"} if codec.startswith("lib") else {}
            encoder |= {"width": frames[0].width, "height": frames[0].height, "thread_count": 1}
            video = out.add_stream(codec, 25, options, time_base=Fraction(1, 1000), **encoder)
        audio = sound and out.add_stream(sound, 48_000 if sound == "libopus" else 44_100, layout="mono")
        if prepare:
            prepare(out)
        packets = []
        for index, frame in enumerate(frames):
            frame.pts, frame.duration, frame.time_base = times[index] if times else 40 * index, 40, Fraction(1, 1000)
            packets += video.encode(frame)
        if frames:
            packets += video.encode(None)
        if audio:
            packets += [*audio.encode(_beep(audio.cctx.sample_rate, sound_at)), *audio.encode(None)]
        out.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file.getvalue()


def _beep(rate, start):
    seconds = np.arange(rate) / rate
    wave = 0.8 * np.cos(2000 * np.pi * (seconds - BEEP)) * (seconds >= BEEP) * (seconds < BEEP + 0.1)
    frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate, start * rate // 1000, Fraction(1, rate)
    return frame


def with_box(data, parents, name, content, *, at, replacing=0):
    """An MP4 with its index last, and in it a new box inside `parents`."""
    box, data = struct.pack(">I", 8 + len(content)) + name + content, bytearray(data)
    for parent in (b"moov", b"trak", b"mdia", b"minf", *parents):
        start = data.rindex(parent) - 4
        struct.pack_into(">I", data, start, struct.unpack_from(">I", data, start)[0] + len(box) - replacing)
    return bytes(data[:at] + box + data[at + replacing :])


def animation(pictures, format, **options):
    first, *rest = map(Image.fromarray, pictures)
    file = io.BytesIO()
    first.save(file, format, save_all=True, append_images=rest, **{"lossless": True, "duration": 40} | options)
    return file.getvalue()


def read(data):
    with open_clip(io.BytesIO(data)) as clip:
        return clip, list(clip.frames())


def written(pictures, format, *, rate=25, **options):
    """`pictures` are RGB or RGBA arrays."""
    out = io.BytesIO()
    with ClipWriter(out, format, pictures[0].shape[1::-1], **options) as writer:
        for index, picture in enumerate(pictures):
            alpha = picture[..., 3] if picture.shape[2] == 4 else None
            writer.write(Frame(picture[..., :3], alpha, Fraction(index, rate), Fraction(1, rate)))
    return out.getvalue()


def rewritten(data, format):
    out = io.BytesIO()
    with open_clip(io.BytesIO(data)) as clip, ClipWriter(out, format, clip.size, source=clip) as writer:
        for frame in clip.frames():
            writer.write(frame)
    return out.getvalue()


def packets(data, kind="video"):
    with av.open(io.BytesIO(data)) as opened:
        return [(packet.pos, bytes(packet)) for packet in opened.demux(**{kind: 0}) if packet.size]
