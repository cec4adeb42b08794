"""`paint_clip` and `brushwork paint` on clips, with the real painter."""

import asyncio
import io
import json
import os
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import brushwork
import numpy as np
import pytest
from brushwork.api import spool
from brushwork.api.clip_messages import ClipJob, StylizeClipSettings
from brushwork.api.clips import container_of
from brushwork.api.messages import Options, StylizeRequest
from brushwork.painting.film import timelapse
from brushwork.stylization import clips
from brushwork.stylization.service import Stylizer
from made_clips import animation, movie, packets, read
from PIL import Image
from support import eventually, saved, scene

PICTURES = [np.asarray(scene((72, 32)).crop((2 * step, 0, 2 * step + 64, 32))) for step in range(4)]
VIDEO = movie(PICTURES, times=[0, 40, 200, 240], sound="aac")
GIF = animation(PICTURES, "GIF")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {"in.mp4": VIDEO, "in.gif": GIF, "photo.png": saved(scene((64, 32))), "old.mp4": b"old"}.items():
        Path(name).write_bytes(data)


@pytest.fixture
def paint(cli, studio, monkeypatch):
    """The command, on the models that are loaded already."""
    monkeypatch.setattr(studio, "close", lambda: None)
    monkeypatch.setattr(brushwork, "Studio", lambda **settings: studio, raising=False)
    return lambda *arguments: cli("paint", *arguments, "--medium", "ink")


def test_a_video_keeps_its_timing_and_sound_and_tells_its_progress(studio):
    heard = []
    result = studio.paint_clip("in.mp4", "new/out.mp4", text="ink", size=32, progress=heard.append)
    painted, frames = read(data := Path("new/out.mp4").read_bytes())
    assert (result.medium, result.frames, result.seconds) == ("ink", 4, 0.28)
    assert painted.size == (result.width, result.height) == (32, 16)
    assert [frame.time for frame in frames] == [frame.time for frame in read(VIDEO)[1]]
    assert packets(data, "audio")
    assert [(each.step, each.steps) for each in heard] == [(step, 4) for step in range(5)]
    assert heard[0].seconds_left is None and heard[-2].seconds_left > heard[-1].seconds_left == 0


def test_an_animation_stays_one_with_each_frames_own_alpha_and_the_mask(studio):
    alphas = [np.broadcast_to((np.arange(64) >= 16 * step) * np.uint8(255), (32, 64)) for step in range(4)]
    source = io.BytesIO(animation(list(map(np.dstack, zip(PICTURES, alphas, strict=True))), "WEBP"))
    result = studio.paint_clip(source, out := io.BytesIO(), medium="ink", size=32, mask=Image.new("L", (4, 4)))
    frames = read(out.getvalue())[1]
    assert (result.format, container_of(out)) == ("webp", "webp")
    assert [round(frame.alpha.mean() / 255, 2) for frame in frames] == [1, 0.75, 0.5, 0.25]
    assert np.abs(frames[0].pixels - np.asarray(Image.fromarray(PICTURES[0]).resize((32, 16)), int)).mean() < 15


def test_a_run_that_fails_or_is_stopped_leaves_the_old_file_and_no_other(studio):
    def stop(event):
        if event.step:
            raise KeyboardInterrupt

    before = sorted(os.listdir())
    with pytest.raises(KeyboardInterrupt):
        studio.paint_clip("in.mp4", "old.mp4", medium="ink", progress=stop)
    with pytest.raises(brushwork.InvalidInput, match="damaged"):
        studio.paint_clip(VIDEO[:-900], "old.mp4", medium="ink")
    assert (sorted(os.listdir()), Path("old.mp4").read_bytes()) == (before, b"old")


@pytest.mark.parametrize(
    ("clip", "out", "keywords", "words"),
    [
        ("in.mp4", "./in.mp4", {}, "one of the inputs"),
        ("in.mp4", "out.jpg", {}, "end the name in .mp4"),
        ("in.mp4", "out.mp4", {"format": "gif"}, "does not fit"),
        ("in.mp4", "in.gif/out.mp4", {}, "cannot write"),
        ("in.mp4", io.StringIO(), {}, '"wb"'),
        ("in.mp4", "out.mp4", {"dpi": 300}, "dpi is for printing"),
        ("in.mp4", "out.mp4", {"size": 9000}, "the limit is"),
        ("in.mp4", "out.mp4", {"timelapse": True}, "timelapse's photo is a video"),
        ("photo.png", "out.mp4", {}, "ask for a timelapse"),
        ("absent.mp4", "out.mp4", {}, "cannot read the clip absent.mp4"),
        (PICTURES, "out.mp4", {}, "not list"),
    ],
)
def test_what_makes_no_sense_is_refused_before_any_frame(studio, clip, out, keywords, words):
    with pytest.raises(brushwork.InvalidInput, match=words):
        studio.paint_clip(clip, out, medium="ink", progress=pytest.fail, **keywords)


def test_paint_sends_a_video_to_paint_clip(studio):
    with open("large.mp4", "wb") as file:
        file.write(VIDEO)
        file.truncate(2**27)
    for video in (VIDEO, "in.mp4", "large.mp4"):
        with pytest.raises(brushwork.InvalidInput, match="is a video: use paint_clip"):
            studio.paint(video, medium="ink")


@pytest.mark.parametrize(
    ("given", "out", "kind", "frames"),
    [("in.gif", "o.webp", "WEBP", 4), ("in.gif", "o.png", "PNG", 1), ("photo.png", "o.webp", "WEBP", 1)],
)
def test_the_command_gives_what_the_input_and_the_name_ask_for(paint, given, out, kind, frames):
    assert paint(given, "-o", out)[0] == 0
    assert (Image.open(out).format, Image.open(out).n_frames) == (kind, frames)


def test_the_command_takes_and_gives_a_pipe(paint, monkeypatch):
    source, sink = os.pipe()
    os.write(sink, GIF)
    os.close(sink)
    with open(source) as stdin, open("piped", "w") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(sys, "stdout", stdout)
        status, _, messages = paint("-", "-o", "-", "--json")
    assert (status, json.loads(messages)["format"], Image.open("piped").n_frames) == (0, "gif", 4)


def test_the_command_makes_a_timelapse_of_a_films_size(paint, monkeypatch):
    monkeypatch.setattr(timelapse, "FRAMES", 2)
    scene((2560, 80)).save("wide.jpg")
    assert paint("wide.jpg", "--timelapse", "-o", "old.mp4")[:2] == (0, "old.mp4 (replaced): ink\n")
    assert read(Path("old.mp4").read_bytes())[0].size == (1280, 40)
    for wrong in (["photo.png", "--timelapse", "-o", "out.jpg"], ["in.mp4", "photo.png", "-o", "out.mp4"]):
        assert paint(*wrong)[0] == 1 and not os.path.exists(wrong[-1])


async def test_a_clip_holds_up_no_photo_and_its_queue_and_its_file_are_bounded(model, monkeypatch):
    write, held = clips._Writer.write, SimpleNamespace(began=False, go=threading.Event())

    def slow_write(writer, frame):
        held.began = True
        assert held.go.wait(60)
        write(writer, frame)

    monkeypatch.setattr(clips._Writer, "write", slow_write)
    stylizer, ink = Stylizer(model, max_clips=1), Options(medium="ink")
    with open("in.gif", "rb") as clip, spool.temporary() as out:
        job = ClipJob(StylizeClipSettings(options=ink), clip, out, room=100)
        first = asyncio.create_task(stylizer.stylize_clip(job))
        await eventually(lambda: held.began)
        assert (await stylizer.stylize(StylizeRequest(saved(scene((64, 32))), options=ink))).data
        with pytest.raises(brushwork.Overloaded), open("in.gif", "rb") as other:
            await stylizer.stylize_clip(ClipJob(job.settings, other, out))
        held.go.set()
        with pytest.raises(brushwork.TooLarge, match="limit of 100 bytes"):
            await first
    await stylizer.close()
