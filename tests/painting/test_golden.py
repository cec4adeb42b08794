"""Golden pictures: a few small results that change only when painting is meant to.

After such a change, look at the new pictures and keep them: `RENEW_GOLDEN=1 pytest tests/painting/test_golden.py`.
"""

import os
from pathlib import Path

import brushwork
import pytest
from brushwork import Style
from brushwork.painting import colour, freehand, plan, render, underpainting
from brushwork.painting.marks import analysis
from brushwork.painting.motifs import one_pass
from brushwork.painting.refine import refiner
from PIL import Image, ImageEnhance
from skimage import data
from support import STARRY, WAVE, psnr, scene

GOLDEN = Path(__file__).parents[1] / "data/golden"
PORTRAIT = Image.fromarray(data.astronaut()).crop((100, 0, 356, 256)).resize((144, 144), Image.Resampling.LANCZOS)
# For each: the photo, the request, and the least PSNR in dB. Rounding moves single marks, so each bound is set
# below what bf16 reaches against fp32.
CASES = {
    "painting": (PORTRAIT, {"painting": STARRY}, 29),
    "artist": (scene((160, 104)), {"artist": "cezanne", "seed": 5}, 29),
    "blend": (PORTRAIT, {"blend": [Style(painting=WAVE), Style(artist="monet")], "strength": 0.8}, 31),
    "style-image": (PORTRAIT, {"style": scene((256, 256), 4), "keep_colors": True, "mask": scene((9, 9))}, 36),
    "hazy": (ImageEnhance.Contrast(scene((128, 96), 3)).enhance(0.2), {"painting": STARRY}, 24),
    "refined": (PORTRAIT, {"painting": STARRY, "refine": True}, 23),
    **{
        name: (PORTRAIT, {"medium": name}, 33)
        for name in ("oil", "watercolour", "pencil", "woodblock", "stained-glass")
    },
}


def closeness(studio, name):
    photo, request, _ = CASES[name]
    result = studio.paint(photo, format="png", **request).image
    if os.environ.get("RENEW_GOLDEN"):
        result.save(GOLDEN / f"{name}.png", optimize=True)
    return psnr(result, Image.open(GOLDEN / f"{name}.png"))


@pytest.mark.parametrize("name", CASES)
def test_the_picture_is_unchanged(studio, name):
    assert closeness(studio, name) > CASES[name][2]


async def unchanged(picture, *_):
    return picture


def first(picture, *_, **__):
    return picture


# For each stage: a picture that it shows in, and what takes its place to switch it off.
STAGES = {
    "focus": ("oil", plan, "place", lambda *given, attention, place=plan.place, **rest: place(*given, **rest)),
    "palette": ("painting", colour, "to_palette", first),
    "motifs": ("painting", one_pass, "apply", first),
    "generator": ("painting", underpainting, "add_texture", first),
    "kept colours": ("style-image", colour, "restore", first),
    "forms": ("painting", colour, "keep_forms", first),
    "straying": ("oil", freehand, "stray", first),
    "planes": ("oil", freehand, "in_planes", first),
    "grading": ("watercolour", analysis, "graded", first),
    "marks": ("artist", plan, "place", first),
    "mask": ("style-image", render, "over_photo", first),
    "refine": ("refined", refiner.Refiner, "towards_motifs", lambda self, *given: unchanged(*given)),
}


@pytest.mark.skipif(bool(os.environ.get("RENEW_GOLDEN")), reason="it would keep a wrong picture")
@pytest.mark.parametrize("stage", STAGES)
def test_switching_off_a_stage_is_noticed(stage, monkeypatch):
    name, *replacement = STAGES[stage]
    monkeypatch.setattr(*replacement)
    with brushwork.Studio() as uncached:
        assert closeness(uncached, name) < CASES[name][2]
