import itertools
from contextlib import aclosing

import cv2
import numpy as np
import pytest
from brushwork.api.errors import InvalidInput
from brushwork.api.messages import Options, StyleSource
from brushwork.engines.local import LocalEngine
from brushwork.evaluation.flicker import Motion
from brushwork.imaging.decode import Picture
from brushwork.painting.film import keyframes, spans, timelapse
from brushwork.painting.film.film import paint_frames
from brushwork.painting.film.keyframes import LONGEST_SPAN
from brushwork.painting.networks import Networks
from brushwork.painting.plan import analyse
from brushwork.painting.render import render
from brushwork.painting.shot import Shot
from brushwork.painting.style import resolve
from PIL import Image
from skimage import data
from support import psnr, scene

SIZE = 320, 180
PHOTO = cv2.resize(data.coffee(), (420, 280), interpolation=cv2.INTER_AREA)
PAN = [PHOTO[50:230, 3 * step : 3 * step + 320].copy() for step in range(12)]


@pytest.fixture(scope="module")
def networks(model):
    return Networks(model, LocalEngine(model))


def film(networks, frames, mask=None, **options):
    style = resolve(networks.model, [], options["medium"])
    return paint_frames(iter(frames), SIZE, style, Options(**options), networks, mask)


async def painted(*given, **options):
    return [frame async for frame in film(*given, **options)]


async def planned(networks, frame, medium=None, artist=None, shot=None):
    style = resolve(networks.model, [StyleSource(artist=artist)] if artist else [], medium)
    return await analyse(Picture(Image.fromarray(frame)), style, Options(medium=medium), networks, shot=shot)


async def alone(*given, **style):
    return np.asarray(render(await planned(*given, **style), SIZE).rgb)


@pytest.mark.parametrize("medium", ["oil", "mosaic"])
async def test_paint_moves_with_a_pan_and_stays_the_picture_of_its_frame(networks, medium):
    frames = await painted(networks, PAN, medium=medium)
    stills = [await alone(networks, frame, medium) for frame in PAN[8:10]]
    motion = Motion.of_camera(np.array([[1, 0, 3], [0, 1, 0], [0, 0, 1]]), SIZE[::-1])
    assert max(motion.error(*pair) for pair in itertools.pairwise(frames)) < min(0.03, motion.error(*stills) / 3)
    late, still = (Image.fromarray(each).reduce(10) for each in (frames[9], stills[1]))
    assert psnr(late, still) > 26


async def test_a_noisy_still_scene_gives_equal_frames(networks):
    noise = np.random.default_rng(0).normal(0, 2, (5, 180, 320, 1))
    frames = await painted(networks, (PAN[0] + noise).clip(0, 255).astype(np.uint8), medium="watercolour")
    assert len(frames) == 5 and all(np.array_equal(frame, frames[0]) for frame in frames)


async def test_a_thing_that_passes_leaves_no_ghost(networks):
    frames = [np.full((180, 320, 3), 170, np.uint8) for _ in range(8)]
    for step, frame in enumerate(frames):
        cv2.circle(frame, (40 + 12 * step, 90), 18, (20, 20, 160), cv2.FILLED)
    for step, frame in enumerate(await painted(networks, frames, medium="oil")):
        _, columns = np.nonzero(frame[..., 2].astype(int) - frame[..., 0] > 70)
        assert np.quantile(columns, [0.02, 0.98]) == pytest.approx(40 + 12 * step + np.array([-17, 17]), abs=6)


async def test_paint_that_changes_in_every_frame_changes_gently(networks, monkeypatch):
    frames, changes = [cv2.add(PAN[0], (14 * step,) * 4) for step in range(4)], []
    monkeypatch.setattr(keyframes, "LONGEST_SPAN", 1)
    for lingering in spans._LINGERING, 0:
        monkeypatch.setattr(spans, "_LINGERING", lingering)
        changes.append(cv2.absdiff(*(await painted(networks, frames, medium="mosaic"))[2:]).std())
    assert changes[0] < 0.8 * changes[1]


async def test_a_mask_stays_with_the_screen_and_shows_each_frame_itself(networks):
    mask = Image.new("L", SIZE)
    mask.paste(255, (160, 0, 320, 180))
    for frame, photo in zip(await painted(networks, PAN[:4], mask, medium="ink"), PAN[:4], strict=True):
        assert np.array_equal(frame[:, :160], photo[:, :160]) and np.ptp(frame[:, 160:], axis=2).mean() < 20


async def test_only_the_subject_is_painted(networks):
    portrait = cv2.resize(data.astronaut()[:288], SIZE, interpolation=cv2.INTER_AREA)
    for frame in await painted(networks, [portrait] * 2, medium="pencil", only="subject"):
        changed = cv2.absdiff(frame, portrait).max(2) > 8
        assert changed[50:100, 120:160].mean() > 0.8 and changed[:60, 200:].mean() < 0.2


async def test_an_endless_clip_is_read_only_a_little_way_ahead_and_not_once_closed(networks):
    numbers = itertools.count()
    async with aclosing(film(networks, (PAN[0] for _ in numbers), medium="ink")) as frames:
        for _ in range(3):
            await anext(frames)
    assert next(numbers) == 1 + 2 * LONGEST_SPAN


@pytest.mark.parametrize("style", [{"medium": "pencil"}, {"medium": "pop-art"}, {"artist": "gauguin"}])
async def test_a_shot_keeps_its_colours_when_something_dark_comes_in(networks, style):
    darkened, shot = PAN[0].copy(), Shot()
    darkened[:, 190:] = 10, 20, 60
    first = await alone(networks, PAN[0], shot=shot, **style)
    held, free = [await alone(networks, darkened, shot=each, **style) for each in (shot, None)]
    kept, lost = (cv2.absdiff(*(cv2.blur(x[:, :120], (15, 15)) for x in (first, each))).mean() for each in (held, free))
    assert kept < 0.7 * lost


@pytest.mark.parametrize("medium", ["oil", "watercolour", "mosaic"])
async def test_a_timelapse_goes_in_small_steps_from_the_bare_sheet_to_the_painting(networks, medium, monkeypatch):
    monkeypatch.setattr(timelapse, "FRAMES", 22)
    monkeypatch.setattr(timelapse, "_AT_WORK", 20)
    plan = await planned(networks, PAN[0], medium)
    frames = [np.asarray(picture.rgb) for picture in timelapse.timelapse(plan, (64, 36))]
    assert len(frames) == 22 and np.array_equal(frames[-1], render(plan, (64, 36)).rgb)
    assert frames[0].std((0, 1)).max() < 4
    steps = [cv2.absdiff(*pair).mean() for pair in itertools.pairwise(frames[1:])]  # a mosaic's bed comes at once
    assert max(steps) < 0.7 * cv2.absdiff(frames[0], frames[-1]).mean() and sum(step > 0 for step in steps) > 16


async def test_outlines_stay_while_the_layers_under_them_are_begun(networks):
    plan = await planned(networks, PAN[0], "ink")
    frames = itertools.islice(timelapse.timelapse(plan, (64, 36)), 0, 120, 8)
    assert max(np.diff([np.mean(picture.rgb) for picture in frames])) < 0.2


async def test_a_timelapse_needs_marks(networks):
    plan = await planned(networks, np.asarray(scene((32, 32))), "ink")
    with pytest.raises(InvalidInput, match="name a medium"):
        timelapse.timelapse(type(plan)(**vars(plan) | {"painted": PAN[0]}), SIZE)
