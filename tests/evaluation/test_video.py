from itertools import pairwise

import cv2
import numpy as np
import pytest
from brushwork.evaluation import footage, video
from brushwork.evaluation.flicker import Motion
from PIL import Image
from skimage import data

PHOTO = Image.fromarray(data.coffee())


@pytest.mark.parametrize("camera", [footage.pan, footage.zoom])
def test_a_generated_clip_has_the_motion_that_it_states(camera):
    clip = footage.filmed(PHOTO, camera, (320, 180), 3)
    frames = list(footage.frames_of(clip.file))
    unmoved = Motion.of_camera(np.eye(3), (180, 320)).error(*frames[1:])
    for motion in video._motion(clip, frames, 1), Motion.estimated(*frames[1:]):
        assert motion.error(*frames[1:]) < 0.6 * unmoved


def test_what_was_hidden_does_not_count_and_a_flicker_does():
    first, second = np.array(PHOTO), np.array(PHOTO)
    for frame, left in (first, 100), (second, 108):
        frame[100:260, left : left + 160] = data.astronaut()[:160, 140:300]
    motion = Motion.estimated(first, second)
    assert motion.shared[110:250, 100:107].mean() < 0.6 < 0.95 < motion.shared.mean()
    assert motion.error(first, second) < 0.02 < 0.035 < motion.error(first, cv2.add(second, (10, 10, 10, 0)))


def test_the_busiest_stretch_of_a_clip_is_taken(tmp_path):
    still = np.asarray(PHOTO.resize((64, 36)))
    frames = [still] * 70 + [np.roll(still, step, 1) for step in range(footage.LENGTH + 1)]
    (path := tmp_path / "late.mp4").write_bytes(footage._encoded(frames, (64, 36)))
    taken = footage.frames_of(footage.busiest_stretch(path).file)
    assert min(cv2.absdiff(*pair).mean() for pair in pairwise(taken)) > 3


def test_flicker_is_scored_against_frames_painted_alone(studio, monkeypatch):
    monkeypatch.setattr(video, "_FIRSTS", [1])
    error, ratio = video.flicker(studio, [footage.filmed(PHOTO, footage.pan, (320, 180), 4)], ["oil"]).figures
    assert (error.measure, error.of) == ("warping error", "pans and zooms: oil")
    assert 0 < error.value < 0.03 and error.value < ratio.value < 0.6
