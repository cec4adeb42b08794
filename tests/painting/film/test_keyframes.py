import cv2
import numpy as np
import pytest
from brushwork.painting.film.keyframes import LONGEST_SPAN, Keyframes
from brushwork.painting.film.motion import STILL, View, camera_motion, match
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data
from support import scene

GRID = 168, 296
PHOTO = cv2.resize(data.coffee(), (800, 533), interpolation=cv2.INTER_CUBIC)


def shot(left=0, top=0, seed=0):
    """592x336, which is the working size, so that a cell is two pixels."""
    noise = np.random.default_rng(seed).normal(0, 2, (336, 592, 1))
    return (PHOTO[top : top + 336, left : left + 592] + noise).clip(0, 255).astype(np.uint8)


def before_a_wall(left):
    frame = np.full((336, 592, 3), 200, np.uint8)
    frame[:, :30] = frame[:, -30:] = PHOTO[100:436, 300:330]
    frame[90:, left : left + 260] = PHOTO[100:346, 250:510]
    return frame


def spans(frames, features=None):
    keyframes = Keyframes(frames, keep_frames=True)
    return list(iter(lambda: keyframes.next(features), None))


def matched(frame, key):
    views = View(frame, GRID), View(key, GRID)
    return match(*views, camera_motion(*views, STILL))


def test_noise_is_no_motion_and_a_pan_is_the_cameras():
    assert matched(shot(seed=1), shot()).flow is None
    found = matched(shot(13, 5, seed=1), shot())
    assert np.abs(found.flow - (6.5, 2.5)).max() < 0.15
    assert found.own is None and not found.seen[:, -6:].any() and found.seen[:-3, :-7].all()


def test_a_plain_wall_does_not_sway_with_the_person_before_it():
    flow = matched(before_a_wall(166), before_a_wall(160)).flow
    assert np.median(flow[60:, 95:200], (0, 1)) == pytest.approx((-3, 0), abs=0.2)
    assert not flow[:30].any() and not flow[:, 20:65].any()


def test_a_still_scene_is_painted_once():
    found = spans(shot(seed=seed) for seed in range(LONGEST_SPAN + 3))
    assert [bool(span.fresh.any()) for span in found] == [True, False, False]


def test_a_pan_needs_paint_only_where_it_reveals_something():
    first, second = spans(shot(4 * step) for step in range(12))
    assert second.shot is first.shot
    assert second.fresh[:, -22:].min() == 1 and not second.fresh[:, :-40].any()
    assert second.steps[5].share[:, -10:].min() > 0.99  # already painted as it comes into view


def test_a_zoom_renews_the_paint_before_it_is_a_third_larger():
    maps = (cv2.getRotationMatrix2D((296, 168), 0, 1.3 ** (step / 12)) for step in range(13))
    assert spans(cv2.warpAffine(shot(), each, (592, 336)) for each in maps)[-1].fresh.mean() > 0.9


def test_a_cut_starts_afresh_and_the_frames_before_it_are_finished_first():
    other = np.asarray(scene((592, 336), 2))
    found = spans([shot(), shot(4), shot(8), other, other])
    assert [len(span.steps) for span in found] == [1, 2, 1, 1]
    assert found[1].fresh.any() and found[1].shot is found[0].shot
    assert found[2].fresh.min() == 1 and found[2].shot is not found[0].shot


def test_a_fade_from_black_does_not_keep_the_palette_of_black():
    found = spans((shot() * (step / 30)).astype(np.uint8) for step in range(31))
    assert found[-1].shot is not found[0].shot


def test_a_thing_that_jumps_is_painted_in_each_frame_and_one_that_glides_is_not():
    def ball(places):
        return [cv2.circle(shot(), (x, y), 16, (0, 255, 255), cv2.FILLED) for x, y in places]

    assert len(spans(ball([(50, 50), (300, 280), (540, 60), (90, 290), (310, 40)]))) == 5
    assert len(spans(ball((50 + 4 * step, 50) for step in range(5)))) <= 3


def test_a_blink_is_painted_where_there_is_an_eye():
    blink, eye = shot(), np.zeros(GRID, np.float32)
    blink[100:106, 300:316], eye[46:57, 146:162] = 0, 1
    frames = [shot(), shot(), blink, shot(), shot()]
    assert [len(span.steps) for span in spans(frames)] == [1, 4]
    assert spans(frames, eye)[1].key is blink


@settings(max_examples=12)
@given(st.integers(1, 300), st.integers(1, 300), st.lists(st.integers(0, 2), max_size=5))
def test_every_frame_has_one_step_in_order(width, height, pictures):
    frames = [np.roll(scene((width, height), seed), step, 1) for step, seed in enumerate(pictures)]
    steps = [step for span in spans(frames) for step in span.steps]
    assert [id(step.frame) for step in steps] == [*map(id, frames)]
    assert all(np.isfinite(each).all() for s in steps for each in (s.back, s.ahead, s.share) if each is not None)
