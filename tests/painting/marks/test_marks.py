import dataclasses
import os
import subprocess
import sys
from functools import cache

import cv2
import numpy as np
import pytest
from brushwork.api.errors import InvalidInput
from brushwork.painting.marks.attention import attend
from brushwork.painting.marks.media import MEDIA
from brushwork.painting.marks.plan import draw, place
from hypothesis import example, given, settings
from hypothesis import strategies as st
from skimage import data

every_medium = pytest.mark.parametrize("name", MEDIA)
MONOCHROME = {"pencil", "charcoal", "ink"}
SKINS = [(240, 200, 175), (190, 135, 95), (105, 68, 48)]
EYES = [(218, 165), (294, 165)]
SIZE = 512, 384


def portrait(skin=SKINS[1]):
    picture = np.empty((384, 512, 3), np.uint8)
    picture[:] = np.linspace((150, 190, 235), (225, 235, 245), 384)[:, None]
    cv2.rectangle(picture, (0, 300), (512, 384), (40, 90, 45), -1)
    cv2.ellipse(picture, (256, 185), (90, 120), 0, 0, 360, skin, -1, cv2.LINE_AA)
    for eye in EYES:
        cv2.ellipse(picture, eye, (13, 7), 0, 0, 360, (18, 14, 14), -1, cv2.LINE_AA)
    cv2.ellipse(picture, (256, 250), (28, 7), 0, 0, 360, (110, 35, 40), -1, cv2.LINE_AA)
    return picture


@cache
def painted(name, skin=SKINS[1]):
    marks = place(portrait(skin), MEDIA[name])
    return marks, draw(marks, SIZE)


def reduced(picture, size):
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(float)


def python(code, **env):
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | env)


def test_the_media_are_plain_data():
    python("import sys, brushwork.painting.marks.media; assert not {'numpy', 'cv2', 'numba'} & set(sys.modules)")
    assert len(set(MEDIA.values())) == len(MEDIA) == 14
    with pytest.raises(dataclasses.FrozenInstanceError):
        MEDIA["oil"].layers = ()


@every_medium
def test_the_seed_decides_the_picture_and_the_threads_do_not(name):
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        again = draw(place(portrait(), MEDIA[name]), SIZE, threads=1)
    finally:
        cv2.setNumThreads(before)
    assert np.array_equal(again, painted(name)[1])
    assert not np.array_equal(again, draw(place(portrait(), MEDIA[name], seed=1), SIZE))


@every_medium
def test_tiles_leave_no_seams(name):
    marks, picture = painted(name)
    assert cv2.absdiff(picture, draw(marks, SIZE, tile=131)).max() <= 2


@every_medium
def test_a_large_picture_is_the_small_one_with_finer_detail(name):
    marks, picture = painted(name)
    large = draw(marks, (1600, 1200))
    assert cv2.PSNR(reduced(large, (256, 192)), reduced(picture, (256, 192))) > 30
    assert cv2.absdiff(large, cv2.resize(picture, (1600, 1200), interpolation=cv2.INTER_CUBIC)).mean() > 1


@every_medium
def test_a_medium_changes_the_photo_and_keeps_its_composition(name):
    picture = painted(name)[1]
    assert cv2.absdiff(picture, portrait()).mean() > 4
    broad = [grey(reduced(each[24:-24, 24:-24], (12, 9))).ravel() for each in (picture, portrait())]
    assert np.corrcoef(*broad)[0, 1] > 0.7


@every_medium
@pytest.mark.parametrize("skin", SKINS)
def test_eyes_survive_and_skin_keeps_its_colour(name, skin):
    picture = painted(name, skin)[1]
    cheeks = picture[190:230, 205:307]
    for x, y in EYES:
        darkest = cv2.blur(grey(picture), (9, 5))[y - 10 : y + 10, x - 10 : x + 10].min()
        assert darkest < 0.75 * grey(cheeks).mean()
    if name not in MONOCHROME:
        pair = np.array([[cheeks.mean((0, 1)), skin]], np.float32) / 255
        (light, a, b), (own_light, own_a, own_b) = cv2.cvtColor(pair, cv2.COLOR_RGB2Lab)[0]
        assert abs(light - own_light) < 15
        assert abs(np.degrees(np.arctan2(b, a) - np.arctan2(own_b, own_a))) < 25
        assert np.hypot(a, b) > 0.4 * np.hypot(own_a, own_b)


def test_the_eyes_of_a_small_face_get_strokes_of_their_own():
    picture, face = np.full((384, 512, 3), 120, np.uint8), np.zeros((384, 512), np.float32)
    eyes = [(x + side, 190) for x in range(60, 500, 80) for side in (-5, 5)]
    for x in range(60, 500, 80):
        cv2.circle(picture, (x, 192), 15, SKINS[0], -1)
        cv2.circle(face, (x, 192), 15, 1, -1)
    for eye in eyes:
        cv2.circle(picture, eye, 1, (20, 15, 15), -1)
    result = grey(draw(place(picture, MEDIA["oil"], attention=(face, face, face)), SIZE))
    assert np.mean([result[y - 1 : y + 2, x - 1 : x + 2].min() for x, y in eyes]) < 65


def test_a_little_noise_moves_few_strokes():
    noisy = np.clip(data.coffee() + np.random.default_rng(0).normal(0, 1.5, (400, 600, 3)), 0, 255).round()
    pair = (draw(place(each.astype(np.uint8), MEDIA["oil"]), (400, 267)) for each in (data.coffee(), noisy))
    assert cv2.PSNR(*pair) > 33.5


def test_watercolour_models_skin_in_washes_with_edges():
    shaded, face = np.zeros((384, 512, 3), np.uint8), np.ones((384, 512), np.float32)
    shaded[:] = np.linspace(0.8, 1.05, 512)[:, None] * SKINS[1]
    tones = grey(draw(place(shaded, MEDIA["watercolour"], attention=(0.3 * face, face, face)), SIZE))[40:-40, 40:-40]
    assert np.quantile(np.abs(cv2.Sobel(cv2.blur(tones, (3, 3)), -1, 1, 0)), 0.99) > 33


@pytest.mark.parametrize("skin", SKINS)
def test_detail_is_wanted_at_the_eyes(skin):
    detail, found = attend(portrait(skin).astype(np.float32) / 255)
    assert all(detail[y, x] > 0.8 and found[y + 30, x] > 0.8 for x, y in EYES)
    assert detail[40, 40] < 0.2 and found[40, 40] == 0


@every_medium
@pytest.mark.parametrize("colour", [(255, 255, 255), (0, 0, 0), (120, 170, 230)])
def test_a_blank_picture_stays_calm_and_its_noise_is_not_drawn(name, colour):
    clean = np.full((384, 512, 3), colour, np.uint8)
    noisy = np.clip(clean + np.random.default_rng(0).normal(0, 2, clean.shape), 0, 255).astype(np.uint8)
    plain, grainy = (grey(draw(place(each, MEDIA[name]), (16, 12))) for each in (clean, noisy))
    assert plain[4:-3, 4:-4].std() < (25 if name in {"stained-glass", "cubism"} else 18)  # their pieces are large
    assert np.abs(plain - grainy).mean() < 8
    if colour[0] == 255:
        assert plain.mean() > 170


@pytest.mark.parametrize("name", [name for name, medium in MEDIA.items() if not medium.surface.margin])
def test_marks_reach_the_edges(name):
    picture = grey(draw(place(np.full((30, 40, 3), 70, np.uint8), MEDIA[name]), SIZE))
    for edge in picture[:2], picture[-2:], picture[:, :2], picture[:, -2:]:
        assert abs(edge.mean() - picture.mean()) < 25


def test_a_larger_scale_makes_larger_marks():
    fine, broad = (grey(draw(place(portrait(), MEDIA["mosaic"], scale=scale), SIZE)) for scale in (0.5, 6))
    assert np.abs(np.diff(fine)).mean() > 1.5 * np.abs(np.diff(broad)).mean()


sides = st.sampled_from([1, 2, 20, 3000]) | st.integers(1, 300)


@every_medium
@pytest.mark.filterwarnings("error")
@settings(max_examples=2, deadline=None)
@example(width=1, height=1, scale=16, seed=-1)
@example(width=3000, height=20, scale=0.25, seed=2**70)
@given(width=sides, height=sides, scale=st.floats(0.01, 100), seed=st.integers())
def test_any_shape_and_scale(name, width, height, scale, seed):
    height = min(height, 90_000 // width)
    picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)[:, ::-1]
    out = draw(place(picture, MEDIA[name], seed=seed, scale=scale), (width, height))
    assert out.shape == picture.shape and out.dtype == np.uint8


def test_bad_input_is_named():
    with pytest.raises(InvalidInput, match="H x W x 3"):
        place(np.zeros((4, 4), np.uint8), MEDIA["oil"])
    with pytest.raises(InvalidInput, match="scale"):
        place(portrait(), MEDIA["oil"], scale=float("nan"))
    with pytest.raises(InvalidInput, match="0 x 5"):
        draw(painted("oil")[0], (0, 5))
