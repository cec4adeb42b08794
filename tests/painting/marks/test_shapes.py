"""Whole shapes, and what is drawn from them: outlines, pigments, patterns and a print's title."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from brushwork.painting.handlings import ARTISTS
from brushwork.painting.marks import figures, palettes
from brushwork.painting.marks.fields import shrink, sweeps
from brushwork.painting.marks.kinds import Blocks, Brush, Discs, Grade, Lines, Medium, Pattern, Pigments, Surface
from brushwork.painting.marks.media import MEDIA
from brushwork.painting.marks.pigments import mixed
from brushwork.painting.marks.plan import draw, place

SHAPE = 192, 256
NOTHING = np.zeros(SHAPE, np.float32)
SKY, LAWN, BALL = np.s_[10:40, 10:100], np.s_[140:185, 10:100], np.s_[70:110, 150:190]


def garden():
    """A graded sky, a rough lawn, and a red ball that stands across both."""
    picture = np.empty((*SHAPE, 3))
    picture[:] = np.linspace((110, 160, 225), (200, 220, 240), SHAPE[0])[:, None]
    picture[110:] = (80, 130, 60) + cv2.blur(np.random.default_rng(0).normal(0, 30, (82, 256)), (3, 3))[..., None]
    return cv2.circle(picture.clip(0, 255).astype(np.uint8), (170, 90), 40, (200, 50, 40), -1, cv2.LINE_AA)


def painted(medium, skin=NOTHING):
    return draw(place(garden(), medium, attention=(NOTHING, skin, NOTHING)), SHAPE[::-1]).astype(float)


def flat(*layers):
    return Medium(layers=layers, grade=Grade(flatten=1), surface=Surface(colour=(1, 1, 1), relief=0))


def test_a_shape_loses_its_texture_and_keeps_its_colour_and_edge():
    picture = painted(flat(Blocks()))
    assert picture[LAWN][..., 1].std() < 0.3 * garden()[LAWN][..., 1].std()
    red = [each[..., 0] > each[..., 1] + 60.0 for each in (picture, garden())]
    assert (red[0] != red[1]).sum() < 0.05 * red[1].sum()


def test_a_line_closes_round_a_thing_and_leaves_texture_and_gradients_alone():
    inked = painted(flat(Lines(width=2, around=4, brush=Brush(round=0, ragged=0))))[..., 0] < 200
    _, pieces = cv2.connectedComponents((~inked).view(np.uint8), connectivity=4)
    assert len({pieces[part][0, 0] for part in (SKY, LAWN, BALL)}) == 3
    assert not any(inked[part].any() for part in (SKY, LAWN, BALL))


@pytest.mark.parametrize(("on", "wanted"), [("foliage", LAWN), ("sky", SKY), ("water", None)])
def test_a_pattern_keeps_to_its_scenery(on, wanted):
    inked = painted(flat(Pattern(figure=figures.LEAVES, on=on, size=9, dark=0)))[..., 0] < 200
    assert [inked[part].any() for part in (SKY, LAWN, BALL)] == [part == wanted for part in (SKY, LAWN, BALL)]


def test_a_pigment_takes_the_place_of_its_own_colour_but_not_of_skin():
    colours = np.array([[(90, 130, 60), (70, 120, 185), (90, 130, 60)]], np.float32) / 255
    lawn, sea, skin = mixed(colours, np.array([[0, 0, 1]], np.float32), Pigments(green="ff00ff"), 1)[0]
    assert lawn[0] > 0.8 > 0.2 > lawn[1]
    assert np.abs([sea, skin] - colours[0, 1:]).max() < 0.03
    assert np.array_equal(mixed(colours, NOTHING[:1, :3], palettes.MATISSE, 0), colours)


@pytest.mark.filterwarnings("error")
def test_broken_colour_in_a_deep_shadow_can_be_outlined():
    assert draw(place(garden() // 20, Medium(layers=(Lines(),), grade=Grade(broken=0.2))), (8, 6)).any()


def test_discs_float_in_the_open_and_pass_behind_the_subject():
    subject = NOTHING.copy()
    subject[:, 128:] = 1
    bare, dotted = (
        draw(place(garden(), flat(Blocks(), *more), attention=(NOTHING, NOTHING, subject)), SHAPE[::-1])
        for more in ([], [Discs(size=30, inks=((1, 0, 1),) * 3)])
    )
    changed = cv2.absdiff(bare, dotted).max(2) > 30
    assert changed[:, :128].mean() > 0.05 and not changed[:, 130:].any()


def test_the_title_needs_a_margin_and_keeps_off_a_face():
    def red_slip(medium, skin=NOTHING):
        picture = painted(medium, skin)[:45]
        return [(half[..., 0] > half[..., 1] + 80).sum() > 100 for half in np.hsplit(picture, 2)]

    medium, face = MEDIA["woodblock"], NOTHING.copy()
    face[:100, 128:] = 1
    assert red_slip(medium) == [False, True]
    assert red_slip(medium, face) == [True, False]
    assert red_slip(replace(medium, surface=replace(medium.surface, margin=0))) == [False, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("artist", [name for name, each in ARTISTS.items() if each.medium.grade.pigments])
def test_a_painter_with_pigments_of_their_own_keeps_things_apart(artist):
    picture = painted(ARTISTS[artist].medium)
    sky, lawn, ball = (picture[part].mean((0, 1)) for part in (SKY, LAWN, BALL))
    assert ball[0] - ball[1] > 10 + max(lawn[0] - lawn[1], sky[0] - sky[1])


@pytest.mark.parametrize("tone", [(230, 190, 165), (52, 36, 30)])
def test_a_face_stays_apart_from_its_neck_however_dim_the_photo(tone):
    neck = np.full((*SHAPE, 3), np.multiply(tone, 0.6), np.uint8)
    portrait, everywhere = cv2.circle(neck, (128, 80), 60, tone, -1), NOTHING + 1
    picture = draw(place(portrait, flat(Blocks()), attention=(NOTHING, everywhere, everywhere)), SHAPE[::-1])
    assert picture[125:135, 120:136].mean() > 1.1 * picture[145:155, 120:136].mean()


@pytest.mark.parametrize("slant", [1.1, -0.7])
def test_brush_marks_keep_their_slant_across_the_frame(slant):
    change_down = np.abs(np.diff(sweeps(np.random.default_rng(0), (384, 512), 13, 3.4, slant), axis=0))
    assert shrink(change_down, 32).min() > 0.1
