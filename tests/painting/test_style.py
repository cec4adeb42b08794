"""Where a style's motifs and handling come from."""

import brushwork
import pytest
from brushwork.api.messages import StyleSource
from brushwork.catalogue.famous import chosen_paintings
from brushwork.painting import handlings
from brushwork.painting.marks.kinds import Flats, Strokes
from brushwork.painting.marks.media import MEDIA
from brushwork.painting.style import resolve
from brushwork.stylization import service
from PIL import Image, ImageDraw
from support import STARRY, psnr, saved, scene


@pytest.fixture
def style_of(monkeypatch):
    """What a request's style comes to. It stops before any painting is done."""

    async def analyse(photo, style, *_):
        found.append(style)
        raise brushwork.Unavailable("stopped")

    def run(studio, **keywords):
        with monkeypatch.context() as patch, pytest.raises(brushwork.Unavailable, match="stopped"):
            patch.setattr(service, "analyse", analyse)
            studio.paint(scene((9, 7)), **keywords)
        return found.pop()

    found = []
    return run


def test_each_famous_artist_has_a_painting_and_a_handling():
    assert chosen_paintings().keys() == handlings.ARTISTS.keys()


@pytest.mark.parametrize(("artist", "painting"), chosen_paintings().items(), ids=chosen_paintings())
def test_a_famous_artist_gives_their_chosen_paintings_motifs_and_their_handling(studio, style_of, artist, painting):
    name = artist.split()[0 if artist.startswith(("Rembrandt", "Leonardo")) else -1]
    assert studio.search(f"like {name}", k=1)[0].id == painting
    motifs = style_of(studio, painting=painting).source.codebook.to_bytes()
    for asked in ({"text": f"like {name}"}, {"artist": name}, {"artist": artist}):
        style = style_of(studio, **asked)
        assert style.source.codebook.to_bytes() == motifs, asked
        assert style.handling == handlings.ARTISTS[artist], asked


def test_a_gallerys_thumbnail_and_a_style_image_give_motifs(cli, style_of, tmp_path):
    scene((400, 300), seed=4).save(picture := tmp_path / "ada-blue_shapes.png")
    assert cli("index", "build", picture, "-o", tmp_path / "gallery")[0] == 0
    with brushwork.Studio(gallery=tmp_path / "gallery") as studio:
        styles = [{"artist": "ada blue"}, {"style": picture}]
        assert all(style_of(studio, **style).source.codebook is not None for style in styles)
        assert psnr(*(studio.paint(scene(), **style).image.reduce(8) for style in styles)) > 22


def test_a_painting_without_a_picture_or_a_codebook_still_paints(studio, style_of):
    (work,) = studio.search(artist="picabia")
    assert style_of(studio, painting=work.id).source.codebook is None
    for refine in (False, True):
        assert 8 < psnr(studio.paint(scene(), painting=work.id, refine=refine).image, scene()) < 25


@pytest.mark.parametrize(("lines", "medium"), [((125, 122, 118), "pencil"), ((10, 10, 10), "ink")])
def test_a_drawing_gives_a_drawing(model, lines, medium):
    drawing = Image.new("RGB", (512, 384), (240, 236, 228))
    for step in range(0, 500, 12):
        ImageDraw.Draw(drawing).arc((step - 90, 40, step + 150, 340), step, step + 200, lines, 3)
    assert resolve(model, [StyleSource(image=saved(drawing))]).handling.medium == MEDIA[medium]


def test_a_print_is_measured_as_a_print_and_an_oil_as_an_oil(studio, model):
    def share_with(kind, paintings):
        signatures = [studio.get_painting(each.id).painting.signature for each in paintings]
        unsigned = [StyleSource(brushwork.Painting(id="unknown", signature=each)) for each in signatures]
        layers = [resolve(model, [source]).handling.medium.layers for source in unsigned]
        return sum(any(isinstance(layer, kind) for layer in each) for each in layers) / len(layers)

    assert share_with(Flats, studio.search(artist="hiroshige", k=10)) >= 0.7
    assert share_with(Strokes, studio.search(artist="monet", k=10)) >= 0.7


def test_a_blend_takes_the_handling_of_its_heaviest_part(studio, style_of):
    blend = [brushwork.Style(painting=STARRY), brushwork.Style(artist="seurat", weight=2)]
    assert style_of(studio, blend=blend).handling == handlings.ARTISTS["Georges Seurat"]


def test_a_painters_usual_colours_yield_to_a_painting_that_is_asked_for(studio, style_of):
    usual = style_of(studio, artist="matisse").handling
    for asked in (
        {"painting": "henri-matisse_goldfish"},
        {"blend": [brushwork.Style(painting=STARRY), brushwork.Style(artist="matisse", weight=2)]},
    ):
        handling = style_of(studio, **asked).handling
        assert handling.borrowed == 1 > usual.borrowed and handling.medium.layers == usual.medium.layers
        assert handling.medium.grade.conviction < usual.medium.grade.conviction
