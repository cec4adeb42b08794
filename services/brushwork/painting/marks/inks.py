"""Chooses the ink for each area of a print."""

import numpy as np

from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.fields import LUMA, Array, F, blur, blur_within, luma, mix, pieces, ramp, shrink
from brushwork.painting.marks.kinds import Flats

STEP = 4  # units between the samples of an ink
_OWN_HUES = 0.85


def inks(analysis: Analysis, kind: Flats, colours: Array, labels: Array) -> tuple[list[Array], list[Array]]:
    """For each area, its colour across the frame, and how far it is printed as dots."""
    simple, labels = analysis.simple[1::STEP, 1::STEP], labels[1::STEP, 1::STEP]
    detail, skin = shrink(analysis.detail, STEP), shrink(analysis.skin, STEP)
    subject = ramp(shrink(analysis.subject, STEP), 0.3, 0.6)
    areas = [(labels == index).astype(F) for index in range(len(colours))]
    sizes = [float((area * (1 - skin)).mean()) for area in areas]
    chosen = analysis.shot.hold(("inks", kind), lambda: _chosen(colours, sizes, kind))
    complexion = blur_within(simple, skin * luma(simple) ** 2, 8)
    plains = analysis.shot.hold(("plain", kind), lambda: [(each * detail).sum() < 0.3 * each.sum() for each in areas])
    fields, screens = [], []
    for index, (colour, ink, area) in enumerate(zip(colours, chosen, areas, strict=True)):
        flesh = _flesh(area, skin)
        own = np.maximum(blur_within(simple, area * flesh, 8, colour), 0)
        own **= 1 - kind.loud * np.array([0.35, 0.15, 0], F)
        if kind.modelling < 1:  # only a deep shadow shows on the skin
            own = mix(complexion, own, np.clip(kind.modelling - 0.5 + 4 * np.abs(luma(own - complexion)), 0, 1))
        field = ink + kind.gradation * blur_within(simple - colour, area, 5)
        if kind.loud:  # a patch of red or green on a coat looks like a wound, so the subject stays near its own hues
            field = mix(np.broadcast_to(field, own.shape), _purer(colour), subject * F(_OWN_HUES * kind.snap))
        fields.append(np.clip(mix(field, own, flesh), 0, 1))
        screens.append(F(0.3 < ink @ LUMA < 0.97 and (plains[index] or index % 2)) * (1 - 0.65 * flesh))
    return fields, screens


def _chosen(colours: Array, sizes: list[float], kind: Flats) -> Array:
    """An ink for each colour. The largest areas choose first, and the others prefer an ink that is still unused."""
    if not kind.inks:
        return colours
    inks, chosen = np.array(kind.inks, F), colours.copy()
    used = np.zeros(len(inks))
    for index in np.argsort(sizes)[::-1]:
        colour, light = colours[index], colours[index] @ LUMA
        hues = inks - (inks @ LUMA)[:, None] - (colour - light) * (1 + kind.snap)
        drab = kind.loud * (np.ptp(inks, axis=1) < 0.1) * (sizes[index] > 0.12)
        drab += kind.loud * (inks @ LUMA > 0.3) * (light < 0.35 and np.ptp(colour) < 0.2)  # dark hair stays dark
        best = ((hues**2).sum(1) + 5 * (inks @ LUMA - light) ** 2 + kind.loud * used + drab).argmin()
        used[best] += 0.2 * min(sizes[index] * 10, 1)
        chosen[index] += kind.snap * (inks[best] - colour)
    return chosen


def _purer(colour: Array) -> Array:
    light = colour @ LUMA
    return np.clip(light + 1.5 * (colour - light) + 0.5 * (light - 0.35), 0, 1)


def _flesh(area: Array, skin: Array) -> Array:
    """1 on and around each connected piece of the area that is mostly skin."""
    numbers, sizes = pieces(area > 0, 4)
    share = np.bincount(numbers.ravel(), skin.ravel()) / np.maximum(sizes, 1)
    flesh = np.maximum(ramp(share, 0.35, 0.55).astype(F)[numbers], ramp(skin, 0.75, 1) * ramp(blur(skin, 5), 0.6, 0.85))
    # What runs a long way up the side of the frame is a wall.
    sides = np.bincount(numbers[: len(area) * 3 // 4, [0, -1]].ravel(), minlength=len(share))
    flesh *= (sides < 0.12 * len(area))[numbers]
    return (blur(flesh * area, 1) + 0.02 * skin) / (blur(area, 1) + 0.02)
