"""Painting as a user sees it, through Studio and the shipped model."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import brushwork
import numpy as np
import pytest
import torch
from brushwork import Style
from brushwork.imaging.palette import LUMA
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from skimage import data
from skimage.color import rgb2lab
from support import STARRY, WAVE, pixels, psnr, saved, scene


@pytest.fixture
def paint(studio):
    def run(photo=None, **keywords):
        named = keywords.keys() & {"text", "artist", "painting", "style", "blend"}
        return studio.paint(
            photo or scene(), **({} if named else {"painting": STARRY}), **{"format": "png"} | keywords
        ).image

    return run


def test_the_sentence_picks_the_starry_night_and_paints_it_blue(studio):
    result = studio.paint(scene(), text="a swirling starry night sky")
    assert (result.painting.id, result.painting.title, result.painting.year) == (STARRY, "The Starry Night", 1889)
    assert result.image.format == "JPEG"
    red, _, blue = pixels(result.image).mean((0, 1))
    assert blue > red + 15
    assert {"retrieve", "decode", "generate", "encode", "total"} <= result.timings.keys()


@pytest.mark.parametrize("size", [(637, 477), (850, 272), (3000, 20), (1, 1), (2, 301)], ids=str)
@pytest.mark.parametrize(
    "keywords",
    [
        {"artist": "monet", "keep_colors": True, "strength": 0.5, "mask": scene((9, 7))},
        {"style": scene((1, 1)), "stroke": 3, "only": "background"},
    ],
    ids=["artist", "image"],
)
def test_the_result_has_the_photos_size(paint, size, keywords):
    assert paint(scene(size), **keywords).size == size


@settings(max_examples=10)
@given(width=st.integers(1, 150), height=st.integers(1, 150), stroke=st.floats(0.25, 16))
def test_any_size_and_stroke(studio, width, height, stroke):
    assert studio.paint(scene((width, height)), painting=WAVE, stroke=stroke).image.size == (width, height)


def test_paintings_differ_in_brushwork_and_not_only_in_colour(paint, studio):
    others = [match.id for match in studio.search(artist="van gogh", k=3) if match.id != STARRY][:2]
    results = [paint(painting=id, keep_colors=True) for id in (STARRY, WAVE, *others)]
    assert max(psnr(*pair) for pair in combinations([scene(), *results], 2)) < 36


def test_strength_moves_from_the_photo_to_the_painting(paint):
    assert psnr(paint(strength=0), scene()) > 90
    assert np.abs(pixels(paint(strength=0.5)) - (pixels(paint()) + pixels(scene())) / 2).max() <= 1


def test_color_moves_from_the_photos_hues_to_the_paintings(paint):
    def chroma(image):
        """Of areas, since strokes and outlines stray a little."""
        colours = pixels(image.reduce(8))
        return colours - (colours @ LUMA)[..., None]

    kept, half, moved = (np.abs(chroma(paint(color=color)) - chroma(scene())).mean() for color in (0, 0.5, 1))
    assert kept < 7  # from 6.1 to 6.8, by the seed
    assert kept + 3 < half < moved - 3
    assert psnr(paint(keep_colors=True), paint(color=0)) > 90


def test_a_mask_limits_the_paint(paint):
    mask = Image.new("L", (160, 120))
    mask.paste(255, (80, 0, 160, 120))
    result = pixels(paint(mask=mask))
    assert (result[:, :80] == pixels(scene())[:, :80]).all()
    assert (result[:, 80:] == pixels(paint())[:, 80:]).all()
    inverted = pixels(paint(mask=mask, invert_mask=True))
    assert (inverted[:, :80] == pixels(paint())[:, :80]).all()
    assert (inverted[:, 80:] == pixels(scene())[:, 80:]).all()


def test_a_style_image_gives_its_colours(paint):
    red, green, blue = pixels(paint(style=Image.blend(scene(seed=5), Image.new("RGB", (160, 120), "green"), 0.7))).mean(
        (0, 1)
    )
    assert green > max(red, blue) + 40


def test_a_blend_follows_its_weights(paint, studio):
    def blend(first, second):
        return [Style(painting=STARRY, weight=first), Style(painting=WAVE, weight=second)]

    assert psnr(paint(blend=blend(1, 0)), paint()) > 90
    assert psnr(paint(blend=blend(2, 6)), paint(blend=blend(1, 3))) > 90
    assert psnr(paint(blend=blend(3, 1)), paint()) > psnr(paint(blend=blend(1, 3)), paint()) + 3
    assert [p.id for p in studio.paint(scene(), blend=blend(1, 3)).paintings] == [WAVE, STARRY]


def test_a_request_always_gives_one_picture_and_a_seed_another(paint):
    with brushwork.Studio(cache_bytes=1) as uncached, ThreadPoolExecutor(4) as threads:
        results = list(
            threads.map(lambda i: uncached.paint(scene(seed=i % 2), painting=STARRY, format="png"), range(4))
        )
    assert {result.data for result in results[::2]} == {results[0].data}
    assert psnr(results[0].image, paint()) > 90
    assert psnr(paint(seed=1), paint()) < 45


@pytest.mark.parametrize("colour", ["white", "black", (110, 160, 230)])
def test_a_featureless_photo_gets_strokes_and_no_blotches(paint, colour):
    grain = np.random.default_rng(0).normal(0, 1, (120, 160, 3))
    photo = Image.fromarray((pixels(Image.new("RGB", (160, 120), colour)) + grain).clip(0, 255).astype(np.uint8))
    result = pixels(paint(photo).reduce(20))  # far larger than a stroke
    assert result.std((0, 1)).max() < 4.5
    assert 20 < result.mean() < 235


def test_no_frame_and_no_checkerboard(paint):
    """A picture must be painted at its edges as it is just inside them, and alike at odd and even pixels."""
    results = np.stack([pixels(paint(scene((512, 384), seed), seed=seed)) for seed in range(4)])
    for lines in (results.mean((0, 1, 3)), results.mean((0, 2, 3))):
        assert abs(lines[:3].mean() - lines[6:12].mean()) < 8
        assert abs(lines[-3:].mean() - lines[-12:-6].mean()) < 8
    assert np.ptp([results[:, y::2, x::2].mean() for y in (0, 1) for x in (0, 1)]) < 1


@pytest.mark.parametrize("upright", [True, False])
def test_no_line_is_drawn_along_an_edge(paint, upright):
    ramp = np.tile(np.linspace(20, 235, 3000, dtype=np.uint8)[:, None], 128)
    result = pixels(paint(Image.fromarray(ramp if upright else ramp.T)))
    steps = np.abs(np.diff(result.mean((0 if upright else 1, 2))))
    assert max(*steps[:16], *steps[-16:]) < 2 * steps[24:-24].max()


def test_a_large_photo_looks_like_its_preview(paint):
    preview = scene((800, 600))
    large = paint(preview.resize((2400, 1800), Image.Resampling.BICUBIC), format="jpeg")
    assert large.size == (2400, 1800)
    assert psnr(large.reduce(24), paint(preview).reduce(8)) > 25  # single strokes may lie elsewhere
    assert psnr(paint(preview, size=2400).reduce(6), paint(preview).reduce(2)) > 25


def test_a_subject_on_white_stays_itself_and_white_stays_light(paint):
    photo = Image.new("RGB", (400, 300), "white")
    photo.paste(Image.fromarray(data.chelsea()).resize((225, 150)), (90, 75))
    cat = 90, 75, 315, 225
    # Rembrandt's own handling puts the surroundings in shadow, so his palette is tried in plain oil.
    for artist, medium in (("van gogh", None), ("rembrandt", "oil"), ("hokusai", None)):
        result = paint(photo, artist=artist, medium=medium).convert("L")
        forms = [np.ravel(each.crop(cat).reduce(8)) for each in (result, photo.convert("L"))]
        assert np.corrcoef(*forms)[0, 1] > 0.6, artist
        assert np.asarray(result)[:60].mean() > 170, artist


@pytest.mark.parametrize(
    "style", [{"painting": STARRY}, {"painting": WAVE}, {"artist": "marc"}, {"medium": "oil"}], ids=str
)
def test_skin_keeps_its_hue(studio, style):
    def hue_and_chroma(image):
        _, a, b = rgb2lab(pixels(image)[110:150, 200:250] / 255).mean((0, 1))  # cheeks and nose
        return np.degrees(np.arctan2(b, a)), np.hypot(a, b)

    photo = Image.fromarray(data.astronaut())
    (own_hue, own_chroma), (hue, chroma) = map(hue_and_chroma, (photo, studio.paint(photo, **style).image))
    assert abs(hue - own_hue) < 25
    assert chroma > 0.4 * own_chroma


@pytest.mark.parametrize("artist", ["van gogh", "monet", "hokusai", "rembrandt"])
def test_a_clear_sky_gets_no_stripe(paint, artist):
    """Half of the photo has nearly one lightness, which a matched histogram would spread from dark to light."""
    photo = np.array(scene((400, 300)))
    photo[:150] = np.linspace((110, 160, 230), (130, 175, 235), 150)[:, None]
    bands = pixels(paint(Image.fromarray(photo), artist=artist, medium="oil"))[:140].reshape(14, -1, 3).mean(1)
    assert np.abs(np.diff(bands, axis=0)).max() < 30
    assert np.ptp(bands @ LUMA) < 60


def test_only_the_subject_or_only_the_background(paint):
    photo = Image.fromarray(data.astronaut())
    face, wall = np.s_[90:150, 195:255], np.s_[20:120, 300:340]
    for only, painted, spared in (("subject", face, wall), ("background", wall, face)):
        change = np.abs(pixels(paint(photo, only=only)) - pixels(photo))
        assert change[spared].mean() < 1 < 4 < change[painted].mean()


def test_only_the_subject_says_when_there_is_none(studio):
    result = studio.paint(Image.new("RGB", (160, 120), "grey"), medium="oil", only="subject")
    assert "no subject" in result.notes[0]


def test_transparency_is_kept_and_hidden_pixels_do_not_matter(studio):
    def with_hidden(colour):
        photo = scene().convert("RGBA")
        photo.paste((*colour, 0), (0, 0, 70, 120))
        return photo

    first, second = (studio.paint(with_hidden(colour), painting=STARRY) for colour in ((255, 0, 0), (0, 255, 0)))
    assert first.data == second.data
    assert first.image.getchannel("A").tobytes() == with_hidden((0, 0, 0)).getchannel("A").tobytes()
    assert min(studio.paint(with_hidden((0, 0, 0)), painting=STARRY, format="jpeg").image.getpixel((9, 9))) > 250


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff"])
@pytest.mark.parametrize("strength", [0, 1])
def test_no_metadata_survives(studio, format, strength):
    exif = Image.Exif()
    exif[0x010F] = "SECRET maker"
    exif.get_ifd(0x8825)[1] = "N"
    photo = saved(scene(), "JPEG", exif=exif, comment=b"SECRET", xmp=b"SECRET")
    result = studio.paint(photo, medium="pop-art", format=format, strength=strength)
    assert b"SECRET" not in result.data
    tags = result.image.getexif()  # a TIFF describes its pixels in such tags
    assert not (tags.keys() & {0x010F, 0x8825} if format == "tiff" else tags)


def test_artists_by_any_spelling(studio):
    assert len({studio.paint(scene(), artist=name).data for name in ("cezanne", "Cézanne", "PAUL CEZANNE")}) == 1
    assert studio.paint(scene(), artist="VAN GOGH").painting is None
    assert studio.paint(scene(), artist="klimt").painting.artist == "Gustav Klimt"
    with pytest.raises(brushwork.NotFound, match="nearest: Vincent van Gogh"):
        studio.paint(scene(), artist="van gough")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({}, "no style"),
        ({"text": "  "}, "empty"),
        ({"text": "x" * 32_001}, "32,000"),
        ({"text": "\ud800"}, "Unicode"),
        ({"text": "a", "artist": "b"}, "only one"),
        ({"painting": STARRY, "strength": float("nan")}, "strength"),
        ({"painting": STARRY, "stroke": 0}, "stroke"),
        ({"painting": STARRY, "format": "gif"}, "format"),
        ({"medium": "fresco"}, "medium"),
        ({"medium": "oil", "invert_mask": True}, "needs a mask"),
        ({"painting": STARRY, "keep_colors": True, "color": 0.5}, "only one"),
        ({"style": b"junk"}, "style image is not an image"),
        ({"painting": STARRY, "mask": "/no/such/file"}, "cannot read the mask"),
        ({"blend": [Style(painting=STARRY, weight=0)]}, "zero"),
    ],
)
def test_bad_requests_name_their_cause(studio, keywords, cause):
    with pytest.raises(brushwork.InvalidInput, match=cause):
        studio.paint(scene(), **keywords)


@pytest.mark.parametrize("role", ["photo", "style"])
def test_a_cut_out_is_the_same_on_a_canvas_of_any_size(studio, role):
    shape = Image.new("L", (160, 120))
    ImageDraw.Draw(shape).ellipse((0, 0, 159, 119), 255)
    alone, page = Image.merge("RGBA", (*scene().split(), shape)), Image.new("RGBA", (1500, 1100))
    page.paste(alone, (900, 70))
    if role == "style":
        assert studio.paint(scene(seed=1), style=page).data == studio.paint(scene(seed=1), style=alone).data
    else:
        large, small = (studio.paint(each, painting=STARRY).image for each in (page, alone))
        assert large.getchannel("A").tobytes() == page.getchannel("A").tobytes()
        assert psnr(large.crop((900, 70, 1060, 190)), small) > 90


def test_pictures_painted_side_by_side_are_those_painted_alone_and_torch_keeps_its_threads():
    photos, threads = [scene((300, 200), seed) for seed in range(4)], torch.get_num_threads()
    with brushwork.Studio(cache_bytes=1) as studio:
        for photo, result in zip(photos, list(studio.paint_many(photos, artist="monet", format="png")), strict=True):
            assert psnr(result.image, studio.paint(photo, artist="monet", format="png").image) > 55
    with ThreadPoolExecutor(1) as new_thread:
        assert new_thread.submit(torch.get_num_threads).result() == threads
