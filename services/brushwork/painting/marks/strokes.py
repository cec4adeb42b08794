"""Places strokes and dots, coat by coat (after Hertzmann, Painterly Rendering with Curved Brush Strokes, 1998)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from brushwork.compute.helpers import helpers
from brushwork.painting.marks.analysis import Analysis
from brushwork.painting.marks.compiled import allocating, compiled, inner
from brushwork.painting.marks.fields import LUMA, Array, F, at, blur, clouds, gradient, ramp, scatter, shrink, vary
from brushwork.painting.marks.kinds import Direction, Strokes
from brushwork.painting.marks.lanes import SIDE, load, offsets, store, where
from brushwork.painting.marks.ribbons import ribbons
from brushwork.painting.marks.tile import Placed

_DRAWS = 4096
_AIMED = 9.0  # strokes narrower than this go to where the canvas is most wrong
_WIND = 1.9  # its speed, where that of an eddy is about 1
_BAND = np.array([1.1, 1, 0.45], F)  # a light band is yellower, and a dark one bluer
# Orange, yellow, green, blue, violet and rose, which add up to grey.
_HUES = np.array(
    [[1, 0.1, -0.9], [0.8, 0.7, -0.7], [-0.8, 0.3, -0.1], [-1, -0.3, 0.8], [-0.5, -0.6, 0.7], [0.5, -0.2, 0.2]], F
)


class _Coat(NamedTuple):
    """What is settled about a coat before any is laid."""

    width: float
    fineness: float  # 0 for the broadest coat and 1 for the finest
    step: float  # between its seeds
    seeds: Array  # N x 2: where strokes may start
    detail: Array  # N: how much is wanted at each
    tolerated: Array | None  # N: the error up to which a seed is not used; None for a coat that covers everything
    first_draw: int


def place(analysis: Analysis, kind: Strokes, rng: np.random.Generator) -> Placed:
    def target(width: float) -> Array:
        return blur(analysis.simple_bytes if width > 4 else analysis.colour_bytes, 0.13 * width + 0.2)

    widths = [_width(analysis, kind, coat) for coat in range(len(kind.widths))]
    if (small_faces := _small_faces(analysis)).max() > 0.5 and not kind.apart:
        widths.append(0.55 * widths[-1])
    steps = min(max(round(kind.length * 0.7), 1), 8) if kind.length > 1.6 else 1  # to each side of the middle
    # Each coat waits for the one before, but its target, its directions and its paints do not.
    with helpers(2) as aside:
        targets = [aside.submit(target, widths[0])]
        habit, bands = _currents(analysis, kind, rng)
        flows = [aside.submit(analysis.flow, 0.5 * width + 1, kind.direction.follow, habit) for width in widths]
        targets += [aside.submit(target, width) for width in widths[1:]]
        # A stroke's luck goes by its seed's number, so that a small change to the picture changes few strokes.
        lucks, noises = rng.random((_DRAWS, 5), F), rng.standard_normal((_DRAWS, 7), F)
        coats = [_coat(analysis, kind, index, width, small_faces, rng) for index, width in enumerate(widths)]
        canvas, all_paths, all_paints = blur(analysis.colour_bytes, 6), [], []
        for coat, coming, flow in zip(coats, targets, flows, strict=True):
            wanted = coming.result()
            seeds, used = _needed(analysis, kind, coat, canvas, wanted)
            drawn = (used + coat.first_draw) % _DRAWS
            luck, noise = lucks.take(drawn, 0), noises.take(drawn, 0)
            starts = _starts(kind, coat, seeds, coat.detail[used], luck, noise)
            paths = np.empty((len(starts), 2 * steps + 1, 4), F)
            _trace(starts, flow.result(), wanted, canvas, 296 if coat is coats[0] and kind.full_coats else 41, paths)
            all_paths.append(paths)
            all_paints.append(aside.submit(_paints, analysis, kind, coat, wanted, bands, seeds, paths, luck, noise))
            if coat is not coats[-1]:
                _block_in(canvas, paths, at(wanted, seeds))
    paths, paints = np.concatenate(all_paths), np.concatenate([each.result() for each in all_paints])
    if kind.apart:
        discs = (paths if steps > 1 else paths[:, 1:2])[..., :3] * np.array([2, 2, 2 * kind.apart], F)
        keep = _apart(discs, *(2 * side for side in analysis.shape))
        paths, paints = paths[keep], paints[keep]
    return ribbons(paths, paints, kind.brush)


def _currents(analysis: Analysis, kind: Strokes, rng: np.random.Generator) -> tuple[Array, Array]:
    """At half size: the habit of the strokes, and the light and dark bands that run with it."""
    eddy = kind.direction.eddy / 2 * analysis.scale**0.5
    wander = clouds(rng, (analysis.shape[0] // 2, analysis.shape[1] // 2), eddy)
    if kind.bands:  # a steady wind draws the eddies out into currents, which would otherwise be rings
        rows, columns = np.indices(wander.shape, F)
        wander = wander + (rows + F(0.25) * columns) * F(_WIND / eddy)
    free = _free(analysis) if kind.bands else np.zeros_like(wander)
    habit = _habit(kind.direction, wander, (1 + 25 * free) * (1 - 0.9 * shrink(analysis.skin, 2)))
    return habit, kind.bands * np.sin(6 * wander) * free


def _free(analysis: Analysis) -> Array:
    """At half size: where strokes may whirl, which is round things and above the ground. A blank has no things."""
    calm = ramp(shrink(analysis.detail + analysis.subject, 2), 0.4, 0.1)
    things = analysis.shot.hold("things", lambda: ramp(1 - calm.mean(), 0.05, 0.2))
    return calm * things * ramp(np.linspace(0, 1, len(calm), dtype=F), 0.8, 0.5)[:, None]


def _small_faces(analysis: Analysis) -> Array:
    """At half size: faces whose eyes are smaller than the finest stroke. They get a last coat of their own."""
    skin = shrink(analysis.skin, 2)
    return ramp(skin * shrink(analysis.detail, 2), 0.5, 0.75) * ramp(blur(skin, 10), 0.75, 0.55)


def _fineness(kind: Strokes, coat: int) -> float:
    return min(coat / max(len(kind.widths) - 1, 1), 1)


def _width(analysis: Analysis, kind: Strokes, coat: int) -> float:
    """Fine strokes grow less than broad ones, so that eyes survive a large scale."""
    nominal = kind.widths[coat]
    return analysis.size(nominal / max(analysis.scale, 1) ** (0.5 * _fineness(kind, coat)), min(nominal, 1.8))


def _coat(
    analysis: Analysis, kind: Strokes, index: int, width: float, small_faces: Array, rng: np.random.Generator
) -> _Coat:
    fineness, full = _fineness(kind, index), index < kind.full_coats
    step = max(width * kind.spacing * math.sqrt(kind.length) * (0.55 if full else 0.62), 1.8)
    seeds = scatter(rng, analysis.shape, step, 0.9 if kind.apart else 0.7)
    if index == len(kind.widths):
        seeds = seeds[at(small_faces, seeds / 2) > 0.4]
    detail, tolerated = at(analysis.detail, seeds), None
    if not full:
        usual = kind.tolerance * (0.55 + (0.6 + 6 * fineness**2) * (1 - detail) ** 1.5 + 0.7 * fineness)
        tolerated = usual * (0.7 + 0.6 * rng.random(len(seeds), F))
    return _Coat(width, fineness, step, seeds, detail, tolerated, int(rng.integers(_DRAWS)))


def _needed(analysis: Analysis, kind: Strokes, coat: _Coat, canvas: Array, target: Array) -> tuple[Array, Array]:
    """The seeds at which the canvas is still too far from the target, and their numbers."""
    seeds = coat.seeds
    keep = at(analysis.inside, seeds) > 0 if analysis.margin else np.ones(len(seeds), bool)
    if coat.tolerated is not None:
        error: Array = cv2.transform(cv2.absdiff(canvas, target), np.array([[0.35, 0.45, 0.2]], F)) * F(1 / 255)
        if coat.width < _AIMED:  # a broad stroke that moved with the least noise would upset every coat over it
            _to_worst(error, seeds, F(coat.step / 2))
        if coat.width > 9:  # a face is modelled with smaller strokes
            error += analysis.skin * F(kind.tolerance * 1.5)
        keep &= at(blur(error, 0.25 * coat.width + 0.3), seeds) > coat.tolerated
    return seeds.compress(keep, 0), np.flatnonzero(keep)


def _starts(kind: Strokes, coat: _Coat, seeds: Array, detail: Array, luck: Array, noise: Array) -> Array:
    """As `_trace` takes them."""
    half = coat.width / 2 * (0.7 + 0.55 * luck[:, 0])
    reach = half * kind.length * (1 + (luck[:, 1] - 0.5 + 0.6 * coat.fineness) * min(kind.length - 1, 0.9))
    turn = noise[:, 6] * math.radians(kind.direction.scatter) * (1 - 0.6 * detail)
    return np.ascontiguousarray(np.column_stack([seeds, half, reach, np.cos(turn), np.sin(turn)]), F)


def _paints(
    analysis: Analysis, kind: Strokes, coat: _Coat, target: Array, bands: Array,
    seeds: Array, paths: Array, luck: Array, noise: Array,
) -> Array:  # fmt: skip
    """As `Ribbons` takes them."""
    skin = at(analysis.skin, seeds)
    calm = (1 - 0.5 * skin)[:, None] * (1 - 0.25 * coat.fineness)
    colour = at(target, seeds) * F(1 / 255)
    beside = at(target, paths[:, -1, :2] + noise[:, 4:6] * coat.width * 0.3) * F(1 / 255)
    pure = _HUES[(luck[:, 4] * len(_HUES)).astype(int)] * kind.divide * calm**1.5
    light = (colour @ LUMA)[:, None]
    mixed = colour * (1 + kind.lighten) + pure * (0.35 + 2.6 * light * (1 - light))
    if kind.bands:
        mixed += at(bands, seeds / 2)[:, None] * _BAND * (0.4 + light)
    jitter = kind.tone_jitter, kind.hue_jitter
    loaded = vary(mixed, noise[:, :3] * calm, *jitter), vary((colour + beside) / 2, noise[:, 3:6] * calm * 1.4, *jitter)
    return np.ascontiguousarray(np.column_stack([*loaded, luck[:, 2], luck[:, 3] * (1 - 0.7 * skin)]), F)


def _habit(direction: Direction, wander: Array, firmness: Array) -> Array:
    """The way that strokes run where no form leads them, at twice the angle. `wander` is smooth noise."""
    gx, gy = gradient(wander)
    turn = direction.swirl / (math.sqrt(float((gx * gx + gy * gy).mean())) + 1e-6)
    angle, steady = math.radians(direction.angle), max(1 - direction.swirl**2, 0)
    # Eddies run around the noise's peaks.
    doubled = 2 * np.arctan2(turn * gx - steady * math.sin(angle), steady * math.cos(angle) - turn * gy)
    pull = firmness * (0.0005 + 0.03 * (1 - direction.follow) ** 2)
    return cv2.merge([np.cos(doubled) * pull, np.sin(doubled) * pull])


@allocating
def _apart(discs: Array, height: int, width: int) -> Array:
    """Which strokes touch none that is kept above them, each given as K discs of x, y and radius."""
    room = np.full((height, width), 1e3, F)  # the distance to the nearest one kept
    keep = np.ones(len(discs), np.bool_)
    for n in range(len(discs) - 1, -1, -1):
        for k in range(discs.shape[1]):
            x, y, radius = discs[n, k, 0], discs[n, k, 1], discs[n, k, 2]
            keep[n] &= room[min(max(int(y), 0), height - 1), min(max(int(x), 0), width - 1)] > radius
        for k in range(discs.shape[1] * keep[n]):
            x, y, radius = discs[n, k, 0], discs[n, k, 1], discs[n, k, 2]
            reach = 2.6 * radius
            for j in range(max(int(y - reach), 0), min(int(y + reach) + 1, height)):
                for i in range(np.uint32(max(int(x - reach), 0)), np.uint32(max(min(int(x + reach) + 1, width), 0))):
                    room[j, i] = min(room[j, i], np.sqrt((F(i) + F(0.5) - x) ** 2 + (F(j) + F(0.5) - y) ** 2) - radius)
    return keep


@compiled
def _to_worst(error: Array, seeds: Array, reach: F) -> None:
    """Moves each seed towards the largest error near it."""
    height, width = error.shape
    stride = int(reach / 3) + 1
    count = int(2 * reach / stride + 1.5)  # the same for every seed, so that the loops are predictable
    for n in range(len(seeds)):
        x, y = seeds[n, 0], seeds[n, 1]
        left, top = int(x - F(0.5) * F((count - 1) * stride)), int(y - F(0.5) * F((count - 1) * stride))
        total = sx = sy = F(0)
        for row in range(count):
            j = _clamped(top + row * stride, height)
            for column in range(count):
                i = _clamped(left + column * stride, width)
                weight = error[j, i] * error[j, i]
                weight *= weight
                total, sx, sy = total + weight, sx + weight * (F(i) + F(0.5) - x), sy + weight * (F(j) + F(0.5) - y)
        seeds[n, 0], seeds[n, 1] = x + sx / (total + F(1e-7)), y + sy / (total + F(1e-7))


@inner
def _clamped(index: int, size: int) -> np.uint32:
    return np.uint32(min(max(index, 0), size - 1))


@compiled
def _trace(starts: Array, flow: Array, target: Array, canvas: Array, lenience: int, paths: Array) -> None:
    """Follows the flow both ways from each start, until a stroke would be `lenience` levels more wrong than the canvas.

    A start is x, y, half the width, half the length, and the cosine and sine of its turn from the flow.
    """
    height, width = target.shape[:2]
    steps = paths.shape[1] // 2
    narrowing = F(0.1 / steps if steps > 1 else 0)
    for n in range(len(starts)):
        x0, y0, half = starts[n, 0], starts[n, 1], starts[n, 2]
        reach, cos, sin = starts[n, 3], starts[n, 4], starts[n, 5]
        i0, j0 = _clamped(int(x0), width), _clamped(int(y0), height)
        fx, fy = flow[j0 >> 1, i0 >> 1, 0], flow[j0 >> 1, i0 >> 1, 1]
        forward = 1 if sin > 0 else -1
        for row in range(2 * steps + 1):
            paths[n, row, 0], paths[n, row, 1] = x0, y0
            paths[n, row, 2], paths[n, row, 3] = half * (F(1) - narrowing * F(row)), 1
        for way in range(-1, 2, 2):
            stride = reach / F(steps)
            for attempt in range(2):  # the second, with a shorter stride, ends where the first met an edge
                x, y = x0, y0
                dx, dy = F(way) * (fx * cos - fy * sin), F(way) * (fx * sin + fy * cos)
                good, supple = steps, min(stride / half, F(1))
                for k in range(1, steps + 1):
                    x, y = x + dx * stride, y + dy * stride
                    point = np.uint32(steps + way * forward * k)
                    paths[n, point, 0], paths[n, point, 1] = x, y
                    i, j = _clamped(int(x), width), _clamped(int(y), height)
                    if not attempt:
                        worse = 0
                        for c in range(3):
                            wanted = np.int64(target[j, i, c])
                            worse += abs(wanted - target[j0, i0, c]) - abs(wanted - canvas[j, i, c])
                        if worse > lenience:
                            good = k - 1
                            break
                    gx, gy = flow[j >> 1, i >> 1, 0], flow[j >> 1, i >> 1, 1]
                    gx, gy = gx * cos - gy * sin, gx * sin + gy * cos
                    bend = min(max((dx * gy - dy * gx) * (dx * gx + dy * gy), F(-0.4)), F(0.4)) * supple
                    straight = F(1) - F(0.45) * bend * bend  # about 1 / sqrt(1 + bend^2)
                    dx, dy = (dx - bend * dy) * straight, (dy + bend * dx) * straight
                if good == steps:
                    break
                stride = max(stride * (F(good) + F(0.5)), half) / F(steps)


def _block_in(canvas: Array, paths: Array, colours: Array) -> None:
    """The strokes as plain bars, which is enough to tell where the next coat is needed."""
    numbers = np.full(canvas.shape[:2], -1, F)
    _number(paths, numbers)
    _fill(numbers.ravel(), colours, canvas.reshape(-1, 3))


@compiled
def _number(paths: Array, numbers: Array) -> None:
    """Writes each stroke's index on the samples that it covers."""
    height, width = numbers.shape
    lane_x, lane_y = offsets()
    for n in range(len(paths)):
        for k in range(0, paths.shape[1] - 1, 2):
            x, y, half = paths[n, k, 0] - F(0.5), paths[n, k, 1] - F(0.5), paths[n, k + 1, 2]
            dx, dy = paths[n, k + 2, 0] - paths[n, k, 0], paths[n, k + 2, 1] - paths[n, k, 1]
            square = dx * dx + dy * dy
            limit = half * np.sqrt(square)
            left, right = max(int(x + min(dx, F(0)) - half) + 1, 0), min(int(x + max(dx, F(0)) + half) + 1, width)
            top, bottom = max(int(y + min(dy, F(0)) - half) + 1, 0), min(int(y + max(dy, F(0)) + half) + 1, height)
            for j in range(top & -SIDE, bottom, SIDE):
                for i in range(left & -SIDE, right, SIDE):
                    px, py = lane_x + (F(i) - x), lane_y + (F(j) - y)
                    along = px * dx + py * dy
                    on = min(limit - abs(px * dy - py * dx), min(along, square - along) + 1e-3)
                    store(numbers, j, i, where(on, n, load(numbers, j, i)))


@compiled
def _fill(numbers: Array, colours: Array, canvas: Array) -> None:
    for i in range(len(numbers)):
        if numbers[i] >= 0:
            for c in range(3):
                canvas[i, c] = colours[np.uint32(numbers[i]), c]
