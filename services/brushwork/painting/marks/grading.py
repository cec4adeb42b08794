"""Reads a picture's colours as a medium would have them, before any mark is made."""

import math

import numpy as np

from brushwork.painting.marks.compiled import compiled, unit
from brushwork.painting.marks.fields import Array, F, blur, luma, ramp, spread
from brushwork.painting.marks.kinds import Grade
from brushwork.painting.shot import Shot

_UMBER = np.array([0.1, 0.06, 0.025], F)


def graded(colour: Array, detail: Array, skin: Array, subject: Array, grade: Grade, shot: Shot) -> Array:
    light, near_skin = luma(colour), blur(skin, 5)
    tone = _exposed(light, detail, skin, grade.lift, shot)
    tone -= near_skin * np.maximum(tone - light - 0.06, 0)  # dark skin stays dark
    if grade.flatten:  # and dark hair is one dark shape
        tone -= grade.flatten * subject * (1 - skin) * ramp(blur(light, 2), 0.32, 0.15) * np.maximum(tone - light, 0)
    fields = (np.ascontiguousarray(field, F).ravel() for field in (light, tone, blur(tone, 12), detail, skin))
    amounts = np.array([grade.clarity, grade.black, grade.white, grade.saturation, grade.warmth], F)
    out = np.empty(colour.shape, F)
    _coloured(colour.ravel(), *fields, amounts, out.ravel())
    colour = out
    if grade.vignette:
        wanted = blur(detail, 45 if grade.vignette > 0 else 70)
        wanted /= shot.hold("most detail", wanted.max) + 1e-3
        if grade.vignette > 0:
            away = ramp(wanted, 0.75, 0.15) * (1 - 0.7 * near_skin)
        else:  # shadow gathers slowly, or it would leave a halo, and a night scene is dark enough
            away = ramp(wanted, 1.1, 0.1) * (1 - np.maximum(skin, 0.5 * subject)) * ramp(blur(light, 20), 0.08, 0.4)
        colour += ((1 if grade.vignette > 0 else _UMBER) - colour) * spread(abs(grade.vignette) * away)
    return colour


@compiled
def _coloured(
    colour: Array, light: Array, tones: Array, around: Array, detail: Array, skins: Array, amounts: Array, out: Array
) -> None:
    """Each colour at its new tone. All are flat, and colours have three numbers to a sample."""
    clarity, darkest, white, saturation, warmth = amounts[0], amounts[1], amounts[2], amounts[3], amounts[4]
    spared, one = F(0.85) if saturation > 1 else F(0), F(1)
    for i in range(len(light)):
        tone, skin = tones[i], skins[i]
        contrast = min(max(tone - around[i], F(-0.1)), F(0.1))
        tone += clarity * contrast * (F(0.2) + F(1.3) * detail[i]) * (one - F(0.4) * skin)
        black = darkest * (one - F(0.5) * skin)
        tone = black + (white - black) * unit(tone)

        red, green, blue = colour[3 * i] - light[i], colour[3 * i + 1] - light[i], colour[3 * i + 2] - light[i]
        gain = one + (saturation - one) * (one - spared * skin)
        lifted = (tone + F(0.02)) / (light[i] + F(0.02))
        gain *= min(max(lifted, one), F(1.4) + F(0.7) * skin)  # or what is lifted would turn grey
        purity = gain * gain * (F(0.299) * red * red + F(0.587) * green * green + F(0.114) * blue * blue) / F(0.33**2)
        gain /= np.sqrt(np.sqrt(one + purity * purity))  # no pigment is as pure as a screen
        warm = warmth * (tone - F(0.5)) * (F(1.1) - tone) * (one - skin)
        out[3 * i] = unit(red * gain + tone + F(0.7) * warm)
        out[3 * i + 1] = unit(green * gain + tone)
        out[3 * i + 2] = unit(blue * gain + tone - F(1.2) * warm)


def _exposed(light: Array, detail: Array, skin: Array, lift: float, shot: Shot) -> Array:
    """Brightened for the subject's sake, and stretched over the range of tones. A portrait moves least."""
    weights = detail[::4, ::4] ** 2 + 1e-3
    key, share = shot.hold("key", lambda: [float(np.average(f[::4, ::4], weights=weights)) for f in (light, skin)])
    key, portrait = min(max(key, 0.05), 0.6), min(1.6 * share, 1)
    gamma = math.log(key + lift * min(0.6 - key, 0.24 - 0.16 * portrait)) / math.log(key)
    tone = ((light + 0.04) ** gamma - 0.04**gamma) / (1.04**gamma - 0.04**gamma)  # with a toe, so blacks stay
    low, high = shot.hold("range", lambda: np.quantile(tone[::4, ::4], [0.01, 0.995]).tolist())
    stretch = min(max(high - low - 0.15, 0) * 3, 1) * (1 - 0.7 * portrait)  # 0 for a blank wall or a fog
    low, high = min(low, 0.2) * 0.75 * stretch, 1 - min(1 - high, 0.25) * 0.8 * stretch
    return (tone - low) / (high - low)
