"""The kinds of mark, and what a medium may say about each.

Lengths are in units: a frame of any size and shape has the area of 512 x 384 of them. Angles are in degrees,
anticlockwise from level. Colours and tones run from 0 to 1.
"""

from dataclasses import dataclass
from typing import Literal

Colour = tuple[float, float, float]
Figure = tuple[tuple[float, ...], ...]  # strokes, as in `figures`


@dataclass(frozen=True, kw_only=True)
class Brush:
    """What one stroke looks like."""

    opacity: float = 1.0
    pressure: float = 1.0  # below 1, a dry stroke leaves more of the tooth open
    round: float = 0.4  # the share of its length over which it narrows: 0 is a flat brush, 1 an ellipse
    ragged: float = 0.3  # how far single bristles stray from the outline
    streaks: float = 0.1  # light and dark left by the bristles
    pickup: float = 0.0  # how much of a neighbouring colour the bristles drag along
    fade: float = 0.0  # how far the paint has run out by the end
    dry: float = 0.0  # 1 catches only the surface's tooth, as chalk does
    thickness: float = 0.0  # of the paint, for the light to rake over


@dataclass(frozen=True, kw_only=True)
class Direction:
    """Which way strokes run."""

    follow: float = 1.0  # 1 follows the forms wherever there are any; 0 always keeps to `angle`
    angle: float = 20.0
    swirl: float = 0.3  # how far that angle wanders across the frame; 1 makes eddies
    eddy: float = 80.0  # the size of those
    scatter: float = 10.0  # degrees between one stroke and the next


@dataclass(frozen=True, kw_only=True)
class Strokes:
    """Coats of strokes from broad to fine. A finer coat goes only where the picture is still wrong."""

    widths: tuple[float, ...]
    length: float = 3.5  # in widths; 1 is a dot
    spacing: float = 1.0  # above 1, the ground shows between strokes
    apart: float = 0.0  # 1 leaves out any stroke that would touch another
    full_coats: int = 1  # how many of the first coats go everywhere
    tolerance: float = 0.05  # the error in colour that is left alone
    tone_jitter: float = 0.03
    hue_jitter: float = 0.03
    divide: float = 0.0  # each stroke is this far from its colour, towards one of a few pure hues
    bands: float = 0.0  # where little happens, light and dark bands this strong run with the eddies
    lighten: float = 0.0  # strokes are this much lighter than the picture, or darker if negative
    brush: Brush = Brush()
    direction: Direction = Direction()


@dataclass(frozen=True, kw_only=True)
class Lines:
    """Contours, traced along edges."""

    width: float = 1.0
    colour: Colour = (0.1, 0.1, 0.1)
    threshold: float = 0.05  # the faintest edge that is drawn
    shortest: float = 10.0
    passes: int = 1  # a sketch goes over a line more than once
    wobble: float = 0.0  # how far a pass strays
    angular: float = 0.0  # curves become straight lines that stray this far, and cross at the corners
    around: float = 0.0  # above 0, lines go round whole shapes, and leave out bends of about this length
    brush: Brush = Brush()


@dataclass(frozen=True, kw_only=True)
class Hatching:
    """Patches of parallel lines, crossed by more where the tone is darker."""

    coats: tuple[tuple[float, float], ...]  # for each, the darkness at which it starts, and its angle
    width: float = 0.8
    gap: float = 2.0
    length: float = 24.0
    follow: float = 0.0
    colour: Colour = (0.1, 0.1, 0.1)
    brush: Brush = Brush()


@dataclass(frozen=True, kw_only=True)
class Shading:
    """Tone rubbed into the surface: the picture's own colours, or one pigment."""

    colour: Colour | None = None
    strength: float = 1.0
    gamma: float = 1.0  # above 1, a pigment keeps to the darks
    blur: float = 2.0
    dry: float = 0.5


@dataclass(frozen=True, kw_only=True)
class Washes:
    """Transparent washes from light to dark, each with its own dried edge."""

    levels: tuple[float, ...]  # the optical density at which each starts
    strength: float = 1.0  # below 1, they are watered down
    wet: float = 0.5  # how much of an edge bleeds
    rim: float = 0.5  # pigment that gathers at a dry edge
    granulation: float = 0.2
    mingle: float = 0.2  # other hues dropped in
    splashes: int = 0


@dataclass(frozen=True, kw_only=True)
class Flats:
    """Printed areas, each of one ink."""

    count: int = 8
    modelling: float = 1.0  # below 1, areas follow hue more than light and shade, and skin is flatter
    inks: tuple[Colour, ...] = ()
    snap: float = 0.0  # how far each area moves to the nearest of `inks`; skin does not
    loud: float = 0.0  # how far large areas shun black, white and each other's inks
    gradation: float = 0.0  # how far an ink follows the picture's colour across its area
    screen: float = 0.0  # the pitch of the dots that print the lighter inks
    dots: float = 0.5  # their contrast
    angular: float = 0.0  # outlines become straight lines that stray this far


@dataclass(frozen=True, kw_only=True)
class Blocks:
    """Whole shapes, each filled up to a sharp edge."""

    wipe: float = 0.0  # how far an ink pales from the top of its shape to the foot
    grain: float = 0.0  # of the wood
    scrub: float = 0.0  # how far the ground shows through thin, brushed paint
    reserve: float = 0.0  # here and there, about this much ground is left bare between two shapes


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """A figure repeated over one kind of scenery."""

    figure: Figure
    on: Literal["foliage", "water", "sky", "plain", "backdrop"]
    size: float
    spacing: float = 1.0  # in sizes
    jitter: float = 0.8
    patchy: float = 0.0  # 1 leaves bare drifts between clumps of figures
    turn: float = 0.0  # degrees between one figure and the next
    width: float = 1.0
    colour: Colour = (0.1, 0.1, 0.1)
    on_dark: Colour = (0.95, 0.92, 0.82)  # its colour where the ground is darker than `dark`
    dark: float = 0.3
    strength: float = 1.0  # below 1, its colour is mixed with the ground's
    brush: Brush = Brush()


@dataclass(frozen=True, kw_only=True)
class Discs:
    """Circles within circles, where little else happens."""

    inks: tuple[Colour, ...]  # at least three
    size: float = 40.0  # the largest radius
    outline: Colour = (0.06, 0.06, 0.08)


@dataclass(frozen=True, kw_only=True)
class Cartouche:
    """Upright slips of writing. They belong to the sheet, so a surface without a margin has none."""

    slips: tuple[tuple[tuple[Figure, ...], Colour], ...]  # for each, its characters and its colour
    size: float = 15.0  # of a character


@dataclass(frozen=True, kw_only=True)
class Accents:
    """Thin and deep darks as solid shapes, as a brush and ink give them: eyes, mouths, folds."""

    size: float = 1.0
    threshold: float = 0.02
    faces_only: bool = False
    blacks: float = 0.0  # tones under this are filled in
    colour: Colour = (0.05, 0.05, 0.05)
    opacity: float = 1.0
    dry: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Tiles:
    """Tesserae, set in rows along the contours."""

    sizes: tuple[float, ...]  # from the surroundings' to the finest
    joint: float = 0.8
    grout: Colour = (0.5, 0.48, 0.44)
    jitter: float = 0.06


@dataclass(frozen=True, kw_only=True)
class Panes:
    """Pieces of coloured glass in lead."""

    size: float = 40.0
    lead: float = 2.6
    jitter: float = 0.1


@dataclass(frozen=True, kw_only=True)
class Facets:
    """Overlapping planes, each sharp along an edge of the picture and fading away from it."""

    sizes: tuple[float, ...]
    shade: float = 0.3
    tints: tuple[Colour, ...] = ()


Layer = (
    Strokes
    | Lines
    | Hatching
    | Shading
    | Washes
    | Flats
    | Blocks
    | Pattern
    | Discs
    | Cartouche
    | Accents
    | Tiles
    | Panes
    | Facets
)


@dataclass(frozen=True, kw_only=True)
class Surface:
    colour: Colour = (0.97, 0.96, 0.93)
    grain: float = 1.0  # the size of its tooth
    weave: float = 0.0  # 1 is canvas, 0 paper
    relief: float = 0.1  # how far the tooth shows in the light
    gloss: float = 0.0
    margin: float = 0.0  # a border of about this width is left bare
    ragged: float = 1.0  # how far that border wanders


@dataclass(frozen=True, kw_only=True)
class Pigments:
    """What a painter puts for each colour of the scene, in hexadecimal. The defaults are those colours themselves."""

    white: str = "f5f5f5"
    silver: str = "bebebe"
    grey: str = "808080"
    slate: str = "484848"
    black: str = "121212"
    sky: str = "9cc0e6"
    blue: str = "4678b9"
    navy: str = "263c5a"
    teal: str = "3c9696"
    lime: str = "a0af5f"
    green: str = "5a823c"
    forest: str = "2d4623"
    yellow: str = "ebcd3c"
    sand: str = "d2b48c"
    brown: str = "916441"
    umber: str = "503422"
    orange: str = "e6822d"
    red: str = "c82823"
    pink: str = "eb96b4"
    violet: str = "825aa5"
    skin: str = "ffffff"  # a glaze over its own colour
    on_skin: float = 0.0  # how far skin takes the pigments too, so that a face belongs to the picture
    blend: float = 0.09  # the distance between colours over which one pigment turns into the next
    nuance: float = 0.4  # the share of a colour's difference from its name's that is kept


@dataclass(frozen=True, kw_only=True)
class Grade:
    """How the picture's colours are read before any mark is made."""

    saturation: float = 1.0
    lift: float = 0.0  # how far a dark picture is brightened
    clarity: float = 0.0  # local contrast
    warmth: float = 0.0  # warm lights against cool shadows
    black: float = 0.0  # the darkest tone that the medium has
    white: float = 1.0  # and the lightest
    vignette: float = 0.0  # how far the surroundings fade to white, or if negative sink into shadow
    flatten: float = 0.0  # how far each whole shape loses its shading and texture
    simplify: float = 1.0  # above 1, those shapes are fewer
    broken: float = 0.0  # how far colour drifts within a shape, from patch to patch
    arbitrary: float = 0.0  # how far a dull shape takes a colour that the scene does not have
    pigments: Pigments | None = None
    conviction: float = 1.0  # how far colours go to those pigments


@dataclass(frozen=True, kw_only=True)
class Medium:
    layers: tuple[Layer, ...]
    surface: Surface = Surface()
    grade: Grade = Grade()
