"""The media. Each is a preset over the kinds of mark, and nothing more."""

from brushwork.painting.marks import figures, palettes
from brushwork.painting.marks.kinds import (
    Accents,
    Blocks,
    Brush,
    Cartouche,
    Direction,
    Facets,
    Flats,
    Grade,
    Hatching,
    Lines,
    Medium,
    Panes,
    Pattern,
    Shading,
    Strokes,
    Surface,
    Tiles,
    Washes,
)

_GRAPHITE = (0.14, 0.14, 0.15)
_CHARCOAL = (0.05, 0.048, 0.045)
_INK = (0.03, 0.03, 0.045)
_PEN = Brush(round=0, ragged=0, streaks=0)
_LEAD = Brush(round=0, ragged=0, streaks=0, dry=0.7, opacity=0.8)
_KEY = (0.07, 0.07, 0.1)
_POP = (
    (0.8, 0.93, 1), (1, 0.94, 0.55), (1, 0.99, 0.96), (1, 0.87, 0.05), (1, 0.55, 0.08),
    (0.92, 0.1, 0.14), (1, 0.4, 0.66), (0.1, 0.75, 0.9), (0.08, 0.25, 0.72), (0.1, 0.68, 0.35),
    (0.07, 0.06, 0.1),
)  # fmt: skip

MEDIA: dict[str, Medium] = {
    "oil": Medium(
        surface=Surface(colour=(0.8, 0.7, 0.56), weave=0.8, relief=0.1, gloss=0.1),
        grade=Grade(saturation=1.18, lift=0.5, clarity=0.5, warmth=0.2, black=0.04, white=0.95, broken=0.025),
        layers=(
            Shading(strength=0.85, blur=5, dry=0.2),
            Strokes(
                widths=(30, 17, 9.5, 5.2, 2.4),
                length=3.3,
                tolerance=0.052,
                tone_jitter=0.042,
                hue_jitter=0.024,
                brush=Brush(round=0.22, ragged=0.55, streaks=0.045, pickup=0.7, fade=0.55, dry=0.25, thickness=0.13),
                direction=Direction(angle=20, swirl=0.4, scatter=14),
            ),
        ),
    ),
    "impasto": Medium(
        surface=Surface(colour=(0.8, 0.7, 0.56), weave=1, relief=0.12, gloss=0.3),
        grade=Grade(saturation=1.35, lift=0.6, clarity=0.6, warmth=0.25, black=0.05, white=0.93),
        layers=(
            Shading(strength=0.9, blur=5, dry=0),
            Strokes(
                widths=(19, 11, 6, 2.8),
                length=3.0,
                tolerance=0.058,
                tone_jitter=0.045,
                hue_jitter=0.028,
                brush=Brush(round=0.45, ragged=0.45, streaks=0.07, pickup=1, fade=0.15, thickness=0.5),
                direction=Direction(swirl=0.65, scatter=12),
            ),
        ),
    ),
    "watercolour": Medium(
        surface=Surface(colour=(0.99, 0.98, 0.955), grain=1.4, relief=0.07, margin=12),
        grade=Grade(
            saturation=1.3, lift=1.05, clarity=0.4, warmth=0.2, black=0.11, vignette=0.28, flatten=0.6, simplify=0.65
        ),
        layers=(
            Lines(width=0.7, colour=(0.35, 0.32, 0.32), threshold=0.07, shortest=16, wobble=1.2, brush=_LEAD),
            Washes(
                levels=(0.09, 0.29, 0.62, 1.05, 1.5), wet=0.42, rim=0.75, granulation=0.085, mingle=0.17, splashes=130
            ),
            Accents(size=0.8, threshold=0.04, colour=(0.17, 0.1, 0.12), opacity=0.45),
        ),
    ),
    "pencil": Medium(
        surface=Surface(colour=(0.965, 0.955, 0.93), grain=0.65, relief=0.06, margin=12),
        grade=Grade(lift=0.9, clarity=0.6, vignette=0.5),
        layers=(
            Shading(colour=_GRAPHITE, strength=0.7, gamma=2.2, blur=3, dry=0.35),
            Hatching(
                coats=((0.1, 50), (0.36, 66), (0.58, 20), (0.74, 115)),
                width=0.85,
                gap=2.7,
                length=36,
                follow=0.5,
                colour=_GRAPHITE,
                brush=Brush(round=0, ragged=0, streaks=0, dry=0.55, opacity=0.52),
            ),
            Accents(size=0.8, threshold=0.012, colour=(0.1, 0.1, 0.11), opacity=0.85, dry=0.7),
            Lines(width=0.9, colour=_GRAPHITE, threshold=0.04, passes=2, wobble=1.4, brush=_LEAD),
        ),
    ),
    "charcoal": Medium(
        surface=Surface(colour=(0.93, 0.915, 0.88), grain=1.0, relief=0.08, margin=10),
        grade=Grade(lift=0.6, clarity=0.8, vignette=0.4),
        layers=(
            Shading(colour=_CHARCOAL, strength=0.9, gamma=1.7, blur=4, dry=0.35),
            Hatching(
                coats=((0.15, 55), (0.55, 75)),
                width=7,
                gap=9,
                length=70,
                follow=0.4,
                colour=_CHARCOAL,
                brush=Brush(round=0.3, ragged=0.6, streaks=0, fade=0.4, dry=1, opacity=0.36),
            ),
            Hatching(coats=((0.38, 45),), width=1.4, gap=5, length=40, follow=1, colour=_CHARCOAL, brush=_LEAD),
            Accents(size=1.1, threshold=0.016, colour=_CHARCOAL, opacity=0.9, dry=1),
            Lines(
                width=1.9,
                colour=_CHARCOAL,
                threshold=0.06,
                shortest=20,
                passes=2,
                wobble=2.2,
                brush=Brush(round=0, ragged=0, streaks=0, dry=1.2, opacity=0.8),
            ),
        ),
    ),
    "ink": Medium(
        surface=Surface(colour=(0.975, 0.96, 0.92), relief=0.05, margin=12),
        grade=Grade(saturation=0, lift=1, clarity=0.6, vignette=0.55),
        layers=(
            Washes(levels=(0.45, 0.9, 1.3), wet=0.5, rim=0.8, granulation=0.06, mingle=0, strength=0.42, splashes=110),
            Hatching(
                coats=((0.48, 48), (0.7, 120)), width=1.0, gap=3.6, length=24, follow=0.7, colour=_INK, brush=_PEN
            ),
            Accents(size=0.85, threshold=0.022, blacks=0.15, colour=_INK),
            Lines(width=1.55, colour=_INK, threshold=0.04, wobble=0.6, brush=_PEN),
        ),
    ),
    "pastel": Medium(
        surface=Surface(colour=(0.8, 0.74, 0.65), grain=0.8, relief=0.14, margin=9),
        grade=Grade(saturation=1.3, lift=0.9, clarity=0.6, warmth=0.25, black=0.05, white=0.94),
        layers=(
            Shading(strength=0.78, blur=3, dry=0.35),
            Strokes(
                widths=(11, 4.5, 3, 1.8),
                length=6,
                spacing=1.6,
                full_coats=2,
                tolerance=0.03,
                tone_jitter=0.075,
                hue_jitter=0.045,
                lighten=0.05,
                brush=Brush(opacity=0.92, pressure=0.72, round=0.2, ragged=0.5, streaks=0.02, fade=0.3, dry=1.4),
                direction=Direction(follow=0.65, angle=50, swirl=0.12, scatter=11),
            ),
            Accents(threshold=0.025, colour=(0.16, 0.1, 0.13), opacity=0.6, dry=1.5),
            Lines(
                width=1.5,
                colour=(0.3, 0.18, 0.2),
                threshold=0.09,
                shortest=20,
                wobble=1.5,
                brush=Brush(round=0, ragged=0, streaks=0, pressure=0.7, dry=1.4, opacity=0.7),
            ),
        ),
    ),
    "pointillism": Medium(
        surface=Surface(colour=(0.96, 0.93, 0.85), weave=0.8, relief=0.08),
        grade=Grade(saturation=1.4, lift=0.9, clarity=0.8, warmth=0.25, black=0.05, white=0.94),
        layers=(
            Shading(strength=0.7, blur=1.5, dry=0),
            Strokes(
                widths=(5.8, 4.2, 2.6),
                length=1.15,
                spacing=0.9,
                apart=0.72,
                tolerance=0.045,
                tone_jitter=0.045,
                hue_jitter=0.015,
                divide=0.16,
                brush=Brush(round=0.95, ragged=0.08, streaks=0.03, thickness=0.15),
                direction=Direction(scatter=20),
            ),
        ),
    ),
    "woodblock": Medium(
        surface=Surface(colour=(0.92, 0.87, 0.74), relief=0.07, margin=10, ragged=0.0),
        grade=Grade(
            saturation=1.3, lift=1.2, clarity=0.3, black=0.03, white=0.96, flatten=1, simplify=1.25,
            pigments=palettes.UKIYO_E,
        ),
        layers=(
            Blocks(wipe=0.5, grain=0.05),
            Pattern(
                figure=figures.CLOUDS, on="sky", size=44, spacing=0.5, patchy=1.6, width=3.6, colour=(0.94, 0.9, 0.78),
                on_dark=(0.3, 0.4, 0.5), strength=0.9, brush=Brush(round=0.9, ragged=0.6, streaks=0),
            ),
            Pattern(
                figure=figures.LEAVES, on="foliage", size=9, spacing=0.7, patchy=1, turn=12, width=1.3,
                colour=(0.08, 0.17, 0.16), on_dark=(0.5, 0.6, 0.42), dark=0.25, strength=0.8, brush=_PEN,
            ),
            Pattern(
                figure=figures.WAVES, on="water", size=42, spacing=0.55, patchy=0.4, colour=(0.1, 0.22, 0.38),
                dark=0.42, strength=0.8, brush=_PEN,
            ),
            Accents(size=0.7, threshold=0.035, colour=_KEY),
            Lines(width=0.75, colour=_KEY, threshold=0.05, shortest=16, brush=_PEN),
            Lines(width=1.0, colour=_KEY, threshold=0.03, shortest=8, around=4, brush=_PEN),
            Cartouche(
                slips=((figures.TODAYS_VIEW, (0.78, 0.3, 0.22)), (figures.ONCE_IN_A_LIFETIME, (0.93, 0.86, 0.66)))
            ),
        ),
    ),
    "pop-art": Medium(
        surface=Surface(colour=(0.99, 0.98, 0.95), relief=0.03),
        grade=Grade(saturation=1.7, lift=1, clarity=0.4, flatten=0.4, simplify=1.3),
        layers=(
            Flats(count=8, inks=_POP, snap=1, loud=0.6, screen=6.5, dots=0.6),
            Accents(size=1.0, threshold=0.03, blacks=0.13, colour=_INK),
            Lines(width=2.6, colour=_INK, threshold=0.065, shortest=26, brush=_PEN),
        ),
    ),
    "comic": Medium(
        surface=Surface(colour=(0.98, 0.96, 0.9), relief=0.03),
        grade=Grade(saturation=1.8, lift=1, clarity=0.4, warmth=0.15, black=0.06),
        layers=(
            Flats(count=10, gradation=0.5, screen=4, dots=0.3),
            Hatching(coats=((0.62, 50),), width=1.1, gap=3.2, length=22, follow=0.8, colour=_INK, brush=_PEN),
            Accents(size=0.85, threshold=0.028, blacks=0.15, colour=_INK),
            Lines(width=2.0, colour=_INK, threshold=0.045, shortest=14, brush=_PEN),
        ),
    ),
    "stained-glass": Medium(
        surface=Surface(relief=0.05, gloss=0.25),
        grade=Grade(
            saturation=1.6, lift=1.4, clarity=0.7, warmth=0.25, black=0.05, white=0.93, flatten=0.8, simplify=1.3,
        ),
        layers=(
            Panes(size=68, lead=2.4, jitter=0.07),
            Accents(size=0.9, threshold=0.024, colour=(0.1, 0.06, 0.04), opacity=0.85),
        ),
    ),
    "mosaic": Medium(
        surface=Surface(relief=0.08, gloss=0.2),
        grade=Grade(saturation=1.4, lift=0.9, clarity=0.9, warmth=0.2, black=0.04, white=0.98),
        layers=(Tiles(sizes=(11.5, 8.5, 6.2, 3.9), joint=1.0, grout=(0.4, 0.38, 0.34), jitter=0.075),),
    ),
    "cubism": Medium(
        surface=Surface(colour=(0.85, 0.78, 0.65), weave=0.8, relief=0.12),
        grade=Grade(saturation=1.35, lift=1, clarity=0.9, warmth=0.25, black=0.08, white=0.97),
        layers=(
            Flats(count=10, gradation=1, angular=5),
            Facets(
                sizes=(150, 85),
                shade=0.72,
                tints=((0.85, 0.58, 0.15), (0.22, 0.4, 0.6), (0.7, 0.28, 0.14), (0.3, 0.48, 0.38), (0.85, 0.72, 0.45)),
            ),
            Accents(size=0.9, threshold=0.035, colour=(0.1, 0.08, 0.08), opacity=0.85),
            Lines(
                width=2.8,
                colour=(0.1, 0.08, 0.08),
                threshold=0.075,
                shortest=28,
                angular=4,
                brush=Brush(round=0.5, ragged=0.3, dry=0.5, opacity=0.85),
            ),
        ),
    ),
}  # fmt: skip
