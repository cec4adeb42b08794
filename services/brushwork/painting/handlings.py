"""How a painter handles the paint: presets for the famous, and for any other painting one from its signature."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brushwork.imaging.palette import LUMA
from brushwork.imaging.signature import Signature
from brushwork.painting.library import Technique
from brushwork.painting.marks import figures, palettes
from brushwork.painting.marks.kinds import (
    Accents,
    Blocks,
    Brush,
    Colour,
    Direction,
    Discs,
    Facets,
    Flats,
    Grade,
    Layer,
    Lines,
    Medium,
    Pattern,
    Pigments,
    Shading,
    Strokes,
    Surface,
)
from brushwork.painting.marks.media import MEDIA


@dataclass(frozen=True)
class Handling:
    medium: Medium
    texture: float  # how much of the generator's and the motifs' fine detail shows over the marks, from 0 to 1
    stray: float = 1.1  # how far outlines wander from the photo's, in the marks' units
    in_planes: bool = False  # whether forms are modelled in patches of opaque colour
    borrowed: float = 1.0  # the share of the painting's palette that is taken; at 0, nothing at all of it is

    def recolouring(self, amount: float) -> "Handling":
        """With only this share of its own inks and coloured shadows."""
        medium = self.medium
        layers = (replace(each, snap=each.snap * amount) if isinstance(each, Flats) else each for each in medium.layers)
        names = "warmth", "black", "broken", "arbitrary", "conviction"
        grade = replace(medium.grade, **{name: getattr(medium.grade, name) * amount for name in names})
        return replace(self, medium=replace(medium, layers=tuple(layers), grade=grade))

    def yielding(self) -> "Handling":
        """For a painting whose own colours are wanted, and not those that its painter or medium usually has."""
        if not (grade := self.medium.grade).pigments:
            return self
        return replace(self, medium=replace(self.medium, grade=replace(grade, conviction=0.3)), borrowed=1)


_CANVAS = Surface(colour=(0.8, 0.72, 0.6), weave=0.8, relief=0.08, gloss=0.1)
_PAPER = Surface(colour=(0.99, 0.96, 0.9), relief=0.06)
_GRADE = Grade(saturation=1.1, lift=0.45, clarity=0.55, white=0.95)
_INKED = Grade(saturation=1.7, lift=0.9, clarity=0.7)
_BRISTLE = Brush(round=0.25, ragged=0.5, streaks=0.045, pickup=0.7, fade=0.5, dry=0.2, thickness=0.13)
_LOADED = Brush(round=0.35, ragged=0.7, streaks=0.05, pickup=0.8, fade=0.35, dry=0.4, thickness=0.26)
_SOFT = Brush(opacity=0.75, round=0.6, ragged=0.6, streaks=0.025, pickup=0.9, fade=0.6, dry=0.2, thickness=0.06)
_SQUARE = Brush(round=0.08, ragged=0.3, streaks=0.04, pickup=0.4, fade=0.3, dry=0.2, thickness=0.12)
_DRY = Brush(round=0.2, ragged=0.4, streaks=0.04, pickup=0.4, dry=0.6, opacity=0.85)
_PEN = Brush(round=0, ragged=0, streaks=0, opacity=0.9)
# How far each medium shows a painting's texture. One that is better without the generator has none.
_TEXTURES = {"oil": 0.6, "impasto": 0.45, "pastel": 0.3, "cubism": 0.3}
_EXACT = ("pop-art", "comic", "woodblock", "mosaic", "stained-glass")  # printed or cut, so their outlines do not stray
_OPAQUE = ("oil", "impasto", "pastel")


def _on_canvas(
    texture: float, grade: Grade, *layers: Layer, borrowed: float = 1, surface: Surface = _CANVAS
) -> Handling:
    return Handling(Medium(layers=layers, surface=surface, grade=grade), texture, 1.7, grade.flatten < 0.7, borrowed)


def _oil(texture: float, *over: Layer, grade: Grade = _GRADE, borrowed: float = 1, **strokes: Any) -> Handling:
    usual: dict[str, Any] = {"tolerance": 0.048, "tone_jitter": 0.025, "hue_jitter": 0.018, "brush": _BRISTLE}
    return _on_canvas(
        texture, grade, Shading(strength=1, blur=2, dry=0), Strokes(**usual | strokes), *over, borrowed=borrowed
    )


def _poster(pigments: Pigments, line: float, ink: Colour, simplify: float) -> Handling:
    layers = (
        Blocks(wipe=0.25, grain=0.04, scrub=0.2),
        Accents(size=0.75, threshold=0.035, colour=ink),
        Lines(width=0.95, colour=ink, threshold=0.04, shortest=14, brush=_PEN),
        Lines(width=line, colour=ink, threshold=0.045, shortest=14, around=8, brush=_PEN),
    )
    grade = Grade(saturation=1.3, lift=1.1, clarity=0.3, flatten=1, simplify=simplify, pigments=pigments)
    return Handling(Medium(layers=layers, surface=_PAPER, grade=grade), 0, borrowed=0)


def _print() -> Handling:
    ink = (0.1, 0.11, 0.16)
    layers = (
        Flats(modelling=0.8, gradation=0.7),
        Accents(size=0.7, threshold=0.04, colour=ink, opacity=0.8),
        Lines(colour=ink, threshold=0.05, shortest=14, brush=_PEN),
    )
    return Handling(Medium(layers=layers, surface=_PAPER, grade=_INKED), 0.7)


def _woodblock(pigments: Pigments) -> Handling:
    medium = MEDIA["woodblock"]
    return Handling(replace(medium, grade=replace(medium.grade, pigments=pigments)), 0, stray=0, borrowed=0)


def _contour(
    colour: tuple[float, float, float], width: float, threshold: float, *, wobble: float = 0.8, angular: float = 0
) -> Lines:
    brush = Brush(round=0.4, ragged=0.3, dry=0.5, opacity=0.7)
    return Lines(
        width=width, colour=colour, threshold=threshold, shortest=22, brush=brush, wobble=wobble, angular=angular
    )


def _around(colour: Colour, width: float, threshold: float, *, opacity: float, angular: float = 0) -> Lines:
    brush = replace(_DRY, opacity=opacity)
    return Lines(
        width=width, colour=colour, threshold=threshold, shortest=28, around=8, wobble=1, angular=angular, brush=brush
    )


def in_medium(name: str) -> Handling:
    return Handling(MEDIA[name], _TEXTURES.get(name, 0), 0 if name in _EXACT else Handling.stray, name in _OPAQUE)


def _dots(texture: float) -> Handling:
    return Handling(replace(MEDIA["pointillism"], grade=_GRADE), texture)


_DARK = Grade(saturation=1, lift=0.25, clarity=0.35, white=0.9, vignette=-0.3)
_FEATURES = Accents(size=0.8, threshold=0.04, colour=(0.12, 0.08, 0.12), opacity=0.75, dry=0.4)
_FACE = replace(_FEATURES, faces_only=True, opacity=0.4)
_PRIMARIES = ((0.9, 0.75, 0.1), (0.1, 0.3, 0.75), (0.85, 0.15, 0.12), (0.15, 0.55, 0.4), (0.95, 0.9, 0.8))
ARTISTS: dict[str, Handling] = {
    # Thick dashes that swirl, and blue outlines.
    "Vincent van Gogh": _oil(
        0.35,
        _contour((0.08, 0.13, 0.3), 2.2, 0.08),
        grade=replace(_GRADE, saturation=1.2, lift=0.8, broken=0.035, pigments=palettes.VAN_GOGH, conviction=0.9),
        borrowed=0.5, widths=(6.2, 4.2, 2.4), length=3.4, divide=0.05, bands=0.2, tone_jitter=0.095, hue_jitter=0.025,
        brush=_LOADED, direction=Direction(follow=0.85, swirl=1, eddy=115, scatter=5),
    ),
    # Short level dabs of broken colour, and violet shadows.
    "Claude Monet": _oil(
        0.6,
        grade=replace(_GRADE, saturation=1.45, lift=0.8, clarity=0.8, black=0.05, broken=0.06, pigments=palettes.MONET),
        borrowed=0.7, widths=(8, 4.2, 2.2), length=2.2, tone_jitter=0.045, divide=0.06,
        brush=replace(_BRISTLE, round=0.5, ragged=0.9, dry=1, opacity=0.85, thickness=0.05, streaks=0.02),
        direction=Direction(follow=0.45, angle=5, swirl=0.15, scatter=28),
    ),
    "Camille Pissarro": _oil(
        0.6, widths=(7, 4.2, 2.4), length=2, tone_jitter=0.045, divide=0.05,
        direction=Direction(follow=0.5, angle=45, scatter=35),
    ),
    # Feathery strokes that melt together.
    "Pierre-Auguste Renoir": _oil(
        0.6, widths=(13, 6.5, 3.6, 2), length=4.5, divide=0.03, brush=_SOFT, direction=Direction(follow=0.8, angle=60)
    ),
    "Edgar Degas": Handling(replace(MEDIA["pastel"], grade=replace(_GRADE, lift=0.7)), 0.4),
    "Georges Seurat": _dots(0.25),
    # Square patches of ochre, green and blue, hatched on one diagonal, inside a contour that comes and goes.
    "Paul Cézanne": _oil(
        0.5,
        _around((0.13, 0.17, 0.27), 2.6, 0.055, opacity=0.45, angular=3),
        _FACE,
        grade=Grade(
            saturation=1.2, lift=0.8, clarity=0.8, white=0.9, flatten=0.6, simplify=0.7, broken=0.035, arbitrary=0.07,
            pigments=palettes.CEZANNE,
        ),
        borrowed=0.6, widths=(20, 11, 6, 2.8), length=1.6, tone_jitter=0.03, hue_jitter=0.02,
        brush=replace(_SQUARE, opacity=0.6, thickness=0.02, pickup=0.8, streaks=0.03, ragged=0.5, dry=0.7),
        direction=Direction(follow=0.25, angle=70, swirl=0.35, scatter=14),
    ),
    # Matt areas of dusty, unlikely colour inside dark contours, brushed thinly up and down.
    "Paul Gauguin": _on_canvas(
        0.25,
        Grade(
            saturation=1.35, lift=0.8, clarity=0.6, white=0.92, flatten=0.6, simplify=1.15, broken=0.028,
            arbitrary=0.15, pigments=palettes.GAUGUIN,
        ),
        Blocks(scrub=0.35),
        Strokes(
            widths=(7, 3), length=2, tone_jitter=0.025, hue_jitter=0.02, spacing=1.2,
            brush=replace(_BRISTLE, opacity=0.55, thickness=0.04, dry=1.1, pressure=0.75),
            direction=Direction(follow=0.4, angle=80, swirl=0.05),
        ),
        _FACE,
        _around((0.12, 0.13, 0.24), 2.2, 0.07, opacity=0.6),
        borrowed=0.6,
    ),
    # Whole shapes of pure colour with white canvas between them, a patterned wall, and a free black line.
    "Henri Matisse": _on_canvas(
        0.25,
        Grade(
            saturation=1.3, lift=1.1, clarity=0.3, black=0.06, white=0.95, flatten=0.9, simplify=1.2, broken=0.035,
            arbitrary=0.25, pigments=palettes.MATISSE,
        ),
        Blocks(scrub=0.4, reserve=5),
        Strokes(
            widths=(12, 2.6), length=2.6, tone_jitter=0.04, hue_jitter=0.025, spacing=1.25,
            brush=replace(_BRISTLE, opacity=0.55, thickness=0.04, dry=0.6), direction=Direction(scatter=25),
        ),
        Pattern(
            figure=figures.FROND, on="backdrop", size=80, spacing=1.05, jitter=0.3, turn=25, width=10,
            colour=(0.12, 0.24, 0.55), dark=0.45, strength=0.85, brush=replace(_DRY, round=0.9, fade=0.3),
        ),
        Pattern(
            figure=figures.DABS, on="foliage", size=17, spacing=1.3, patchy=1, turn=30, width=7,
            colour=(0.05, 0.4, 0.28), on_dark=(0.5, 0.72, 0.35), dark=0.4, strength=0.8, brush=replace(_DRY, round=0.9),
        ),
        Pattern(
            figure=figures.DABS, on="water", size=30, spacing=1, patchy=0.9, turn=5, width=6.5,
            colour=(0.2, 0.3, 0.65), on_dark=(0.6, 0.8, 0.8), dark=0.45, strength=0.6, brush=_DRY,
        ),
        Accents(size=1, threshold=0.03, colour=(0.14, 0.08, 0.12), opacity=0.8, faces_only=True),
        Lines(width=2, colour=(0.3, 0.1, 0.14), threshold=0.075, shortest=18, brush=_DRY),
        _around((0.08, 0.08, 0.1), 3.2, 0.08, opacity=0.85),
        borrowed=0.35,
        surface=replace(_CANVAS, colour=(0.94, 0.9, 0.8)),
    ),
    # Long bands that flow around the forms.
    "Edvard Munch": _oil(
        0.65,
        grade=Grade(saturation=1.3, lift=0.45, clarity=0.7, warmth=0.2, black=0.08, white=0.92, broken=0.06),
        borrowed=0.9, widths=(11, 5, 2.4), length=7, tone_jitter=0.05, hue_jitter=0.045, bands=0.08,
        brush=replace(_SOFT, round=0.4, ragged=0.8, pickup=0.7, fade=0.5, thickness=0.03, dry=1.3, pressure=0.8),
        direction=Direction(angle=5, swirl=0.5, eddy=110, scatter=3),
    ),
    # Small upright squares, like gold leaf and inlay.
    "Gustav Klimt": _oil(
        0.6,
        Pattern(
            figure=figures.SPIRAL, on="plain", size=32, spacing=1.02, jitter=0.2, patchy=0.85, turn=180, width=3.3,
            colour=(0.42, 0.26, 0.06), on_dark=(0.9, 0.72, 0.26), dark=0.5, strength=0.85,
            brush=replace(_DRY, round=0, thickness=0.3),
        ),
        borrowed=0.8, widths=(11, 6, 3.4, 2), length=1.2, tone_jitter=0.09, hue_jitter=0.025, divide=0.06,
        brush=Brush(round=0.15, ragged=0.05, streaks=0.03, thickness=0.2),
        direction=Direction(follow=0.15, angle=90, swirl=0, scatter=2),
    ),
    # Planes of primary colour, cut by ruled black lines, and floating circles.
    "Wassily Kandinsky": _on_canvas(
        0.45,
        replace(_GRADE, saturation=1.6, lift=1.6, black=0.06, white=1, broken=0.04),
        Flats(count=10, inks=_PRIMARIES, snap=0.5, loud=0.4, gradation=0.8, angular=5),
        Discs(size=52, inks=(*_PRIMARIES, (0.1, 0.08, 0.12), (0.5, 0.25, 0.6))),
        Facets(sizes=(130,), shade=0.2, tints=_PRIMARIES),
        replace(_FEATURES, threshold=0.03, opacity=0.9),
        Lines(width=2.4, colour=(0.06, 0.06, 0.08), threshold=0.09, shortest=32, angular=7, brush=_PEN),
        borrowed=0.6,
    ),
    "Franz Marc": _oil(
        0.45, grade=replace(_GRADE, saturation=1.2), widths=(22, 10, 5, 2.4), length=6, tone_jitter=0.015, brush=_SOFT
    ),
    # Veils of light, dragged sideways.
    "J. M. W. Turner": _oil(
        0.55, grade=replace(_GRADE, saturation=1.25, warmth=0.3), widths=(30, 14, 6, 2.4), length=5,
        brush=replace(_SOFT, opacity=0.65, dry=0.7), direction=Direction(follow=0.7, angle=10, swirl=0.5),
    ),
    # The subject roughly brushed in the light, and the rest in deep shadow.
    "Rembrandt van Rijn": _oil(
        0.5,
        _FACE,
        grade=Grade(saturation=0.95, lift=0.9, clarity=0.75, vignette=-0.8, broken=0.05, pigments=palettes.REMBRANDT),
        borrowed=0.6, widths=(20, 10, 5.2, 2.4), length=2.2, tolerance=0.055, tone_jitter=0.015, hue_jitter=0.006,
        brush=replace(_BRISTLE, opacity=0.7, round=0.5, ragged=0.9, dry=0.8, thickness=0.07, streaks=0.025),
        direction=Direction(follow=0.6, scatter=28),
    ),
    "Johannes Vermeer": _oil(0.55, grade=_DARK, widths=(16, 8, 4, 2), tone_jitter=0.01, hue_jitter=0.006, brush=_SOFT),
    "Leonardo da Vinci": _oil(
        0.65, grade=_DARK, widths=(12, 6, 3, 1.8), length=5, tone_jitter=0.008, hue_jitter=0.005, brush=_SOFT
    ),
    "Katsushika Hokusai": _woodblock(palettes.HOKUSAI),
    "Utagawa Hiroshige": _woodblock(palettes.HIROSHIGE),
    "Henri de Toulouse-Lautrec": _poster(palettes.LAUTREC, 1.9, (0.14, 0.16, 0.1), 1.25),
    "Alphonse Mucha": _poster(palettes.MUCHA, 2.3, (0.22, 0.13, 0.09), 0.9),
}  # fmt: skip


def measured(signature: Signature, technique: Technique) -> Handling:
    """A drawing, a print, dots, facets, or else oil that is as rough as the painting and leans its way."""
    colourfulness = math.sqrt(max(np.trace(signature.covariance) - signature.covariance.sum() / 3, 0))
    darkest, middle, lightest = (signature.tones @ LUMA)[[0, len(signature.tones) // 2, -1]].tolist()
    if colourfulness < 0.055 and middle > 0.25:  # one pigment on light paper
        return in_medium("pencil" if darkest > -0.4 else "ink")
    kind, sure = max(list(vars(technique).items())[:3], key=lambda reading: reading[1])
    if sure > 0.35:
        cubist = Handling(replace(MEDIA["cubism"], grade=_GRADE), 0.5)
        return {"printed": _print(), "dotted": _dots(0.35), "faceted": cubist}[kind]
    rough = min(max((technique.roughness - 0.3) / 0.6, 0), 1)
    # Strokes run across the gradient. The picture's rows count downwards, and angles anticlockwise.
    angle = 90 - math.degrees(math.atan2(technique.lean_sin, technique.lean_cos)) / 2
    lean = min(3 * math.hypot(technique.lean_cos, technique.lean_sin), 1)
    return _oil(
        0.7,
        grade=replace(
            _GRADE, broken=0.045, black=min(0.3 * (1 + darkest), 0.15), white=max(0.95 - 0.15 * (1 - lightest), 0.82)
        ),
        widths=(24 - 13 * rough, 12 - 5.5 * rough, 6 - 2 * rough, 2.3),
        tone_jitter=0.028 + 0.022 * rough,
        hue_jitter=0.014 + 0.014 * rough,
        length=2.1,
        tolerance=0.056,
        brush=replace(
            _BRISTLE, opacity=0.75 + 0.2 * rough, ragged=0.8, streaks=0.03, dry=0.7, thickness=0.03 + 0.12 * rough
        ),
        direction=Direction(follow=1 - 0.4 * lean, angle=angle, swirl=0.5 - 0.4 * lean, scatter=24),
    )
