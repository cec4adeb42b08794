"""Colour orders, such as lighter, warmer or no blue.

They are followed in two steps. `adjust` moves the hues of the picture from which the marks are made, and spares skin.
`finish` works on the drawn picture, since a medium sets its own exposure and brings its own paper, inks and outlines.
"""

import colorsys

import cv2
import numpy as np

from brushwork.api.colours import HUES, listed
from brushwork.api.messages import Options
from brushwork.imaging.palette import Pixels
from brushwork.painting.focus import Focus
from brushwork.painting.marks.fields import LUMA, Array, F, luma, ramp, resize, shrink, spread

_ONE_PIGMENT = ("pencil", "charcoal", "ink")  # a colour that is asked for becomes their pigment
_SKIN_HUES = (6, 42)  # degrees
_SPARED = 0.8  # of a change, on skin
_PULL = 0.7  # how far other colours go to those that are asked for
_REACH = 150  # degrees; hues this far from a single colour move least, or the picture would be all of that colour
_LEAST_NEAR = 0.8  # on average, so that the colour shows in a picture that has nothing like it
_WARM = np.array([1.0, 0.05, -1.4], F) * 34  # in 8-bit levels, at a warmth of 1
_FEATHER = 14  # degrees, beyond a colour's edges
_LEVELS = np.linspace(0, 1, 256, dtype=F)
_BAND = 2**18  # pixels that are finished at a time
# How strong each colour is where it is brought in, in 8-bit levels, and how much lighter it makes the picture.
_STRENGTHS = {"brown": (42, -8), "sepia": (48, 0), "pink": (75, 14), "yellow": (135, 16), "green": (58, 0)}
_USUAL_STRENGTH = (85, 0)


def adjust(guide: Pixels, focused: Focus, options: Options) -> Pixels:
    return recolour(guide, focused.skin, options)


def recolour(picture: Pixels, skin: Array, options: Options) -> Array:
    """`skin` is a map from 0 to 1, of any size."""
    wanted, unwanted, vivid = listed(options.with_colors), listed(options.without_colors), options.saturation or 0
    if not (wanted or unwanted or options.warmth or vivid > 0) or (vivid == -1 or _tint(options)):
        return picture
    small = shrink(picture, 2)  # the eye takes hue at a lower resolution than lightness
    colours = small.astype(F)
    light = luma(colours)
    own = chroma = colours - spread(light)
    room = np.sqrt(light * (255 - light).clip(min=0)) / 127.5  # black and white have none for colour
    hue, purity = _hues(small)
    if unwanted:
        # A cool colour gives way to a warm grey, since a grey sky or lawn looks dead.
        warm_ones = {"red", "orange", "yellow", "brown"} & set(unwanted)
        instead = 0 * chroma if warm_ones else _scaled(room * purity.clip(max=60) / 55, _chroma("sepia"))
        chroma = chroma + (instead - chroma) * spread(cv2.LUT(hue, _within(unwanted)))
    if wanted:
        theirs = cv2.LUT(hue, _within(wanted)) * ramp(purity, 10, 40)
        target = cv2.LUT(spread(_ranks(light)), _dark_to_light(wanted)) * spread(room * (0.7 + purity / 170))
        near = cv2.LUT(hue, _between(*HUES[wanted[0]][::2], _REACH))
        near = (near + (1 if len(wanted) > 1 else max(_LEAST_NEAR - float(near.mean()), 0.2))).clip(max=1)
        chroma = chroma + (target - chroma) * spread(_PULL * near * (1 - theirs)) + chroma * spread(0.3 * theirs)
    if vivid > 0:  # dull colours gain most
        chroma = chroma * spread(1 + 1.5 * vivid * (1 - purity / 255) ** 2)
    if options.warmth:
        chroma = chroma + _scaled(room * (0.7 * options.warmth), _WARM - _WARM @ LUMA)
    change = (chroma - own) * spread(1 - _SPARED * resize(skin, light.shape))
    return cv2.add(picture, resize(change, picture.shape), dtype=cv2.CV_8U)


def finish(picture: Pixels, faces: Array, options: Options) -> Pixels:
    """In place. Each pixel is treated alone, so that every size looks alike. `faces` is a map like `skin`."""
    tint, unwanted, saturation = _tint(options), listed(options.without_colors), options.saturation or 0
    toned = options.brightness or options.contrast or options.warmth
    if not (toned or tint or unwanted or saturation):
        return picture
    curves = _curves(options, tint)
    # "Black and white, with red" keeps the reds.
    kept = _within(listed(options.with_colors)) if saturation == -1 and not tint else None
    dropped = _within(unwanted) * (1 - _between(*_SKIN_HUES, feather=4))
    gain = 0 if tint else 1 + saturation * (0.3 if saturation > 0 else 1)
    mixing = gain * np.eye(3, dtype=F) + (1 - gain) * LUMA
    rows = max(_BAND // picture.shape[1], 1)
    spared = resize(cv2.convertScaleAbs(ramp(faces, 0.25, 0.65), alpha=255), picture.shape if unwanted else (1, 1))
    for top in range(0, len(picture), rows):
        band = picture[top : top + rows]
        out = band if gain == 1 else spread(luma(band)) if gain == 0 else cv2.transform(band, mixing)
        if kept is not None and kept.any():
            hue, purity = _hues(band)
            out = _mixed(out, band, cv2.LUT(hue, kept) * ramp(purity, 45, 90))
        elif unwanted and gain:
            share = cv2.LUT(cv2.cvtColor(out, cv2.COLOR_RGB2HSV_FULL)[..., 0], dropped)
            out = _mixed(out, spread(luma(out)), share * cv2.LUT(spared[top : top + rows], 1 - _LEVELS))
        band[:] = cv2.LUT(out, curves) if toned or tint else out
    return picture


def _tint(options: Options) -> str | None:
    if options.tint not in (None, "none"):
        return options.tint
    return next(iter(listed(options.with_colors)), None) if options.medium in _ONE_PIGMENT else None


def _curves(options: Options, tint: str | None) -> Array:
    """256 x 1 x 3: what each level of each channel becomes."""
    brightness, contrast = options.brightness or 0, options.contrast or 0
    tone = _LEVELS - 0.14 * contrast * np.sin(2 * np.pi * _LEVELS)
    tone = np.clip(tone + 0.16 * contrast * (tone - 0.5), 0, 1)  # for pure inks, which that curve hardly moves
    # Schlick's bias curve keeps black and white, and its slope is finite at both. Darker also dims the paper.
    gain = 2 ** (1.5 * brightness)
    tone = gain * tone / (1 + (gain - 1) * tone) * (1 + 0.12 * min(brightness, 0))
    room = (4 * tone * (1 - tone))[:, None]
    colour = 0.5 * (options.warmth or 0) * _WARM + (_chroma(tint) if tint else 0)
    return (255 * tone[:, None] + room**0.7 * colour).round().clip(0, 255).astype(np.uint8)[:, None]


def _chroma(colour: str) -> Array:
    """A colour's difference from the grey of its lightness."""
    pure = np.array(colorsys.hsv_to_rgb((32 if colour == "sepia" else HUES[colour][1]) / 360, 1, 1), F)
    strength, lighter = _STRENGTHS.get(colour, _USUAL_STRENGTH)
    return (pure - pure @ LUMA) * strength + lighter


def _dark_to_light(colours: list[str]) -> Array:
    """256 x 1 x 3: the darkest of the colours goes to the shadows, and the lightest to the lights."""
    chromas = sorted(map(_chroma, colours), key=lambda chroma: -chroma.max() / np.ptp(chroma))
    places = np.add.outer(np.arange(len(chromas)), [0.15, 0.85]).ravel() / len(chromas)
    channels = np.repeat(chromas, 2, axis=0).T
    return np.stack([np.interp(_LEVELS, places, channel) for channel in channels], -1).astype(F)[:, None]


def _ranks(light: Array) -> Array:
    return cv2.equalizeHist(cv2.convertScaleAbs(cv2.GaussianBlur(light, (0, 0), 1.5)))


def _hues(picture: Pixels) -> tuple[Array, Array]:
    """The hue in 256 steps, and the difference between the strongest channel and the weakest."""
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL))
    return hue, cv2.multiply(saturation, value, scale=1 / 255, dtype=cv2.CV_32F)


def _within(colours: list[str]) -> Array:
    """For each of 256 hues, how far it counts as one of the colours."""
    return np.max([0 * _LEVELS, *(_between(HUES[each][0], HUES[each][2]) for each in colours)], axis=0)


def _between(low: float, high: float, feather: float = _FEATHER) -> Array:
    away = abs((np.arange(256, dtype=F) * (360 / 256) - (low + high) / 2 + 180) % 360 - 180)
    return ramp(away, (high - low) / 2 + feather, (high - low) / 2)


def _scaled(amount: Array, colour: Array) -> Array:
    """H x W times 3, as H x W x 3."""
    return cv2.merge([amount * float(channel) for channel in colour])


def _mixed(picture: Array, other: Array, share: Array) -> Array:
    return cv2.blendLinear(other, picture, share, 1 - share)
