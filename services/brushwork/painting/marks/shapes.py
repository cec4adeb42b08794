"""Sees a picture as a few whole shapes, each with one outline and next to no shading."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from brushwork.painting.marks.compiled import allocating, compiled, inner, unit
from brushwork.painting.marks.fields import LUMA, Array, F, blur, blur_within, gradient, luma, mix, ramp, resize, shrink

_AXES = np.array([LUMA, [1, -1, 0], [0.5, 0.5, -1]], F)  # hue tells things apart better than shade does
_TOLERANCE = 0.035
_ROUNDS = (0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 1, 1, 1)  # shares of the tolerance, so that the likest join first
_SKIN = 0.25  # how unlike its surroundings skin is, whatever their colour
_SUBJECT = 0.1  # and the subject
_FIRM = 600  # the weighted area from which a shape counts as large


@dataclass(frozen=True)
class Shapes:
    numbers: Array  # H x W: the shape that each sample is in
    edges: Array  # H x W: how sharply the picture changes
    means: Array  # N x 4: what tells one shape from another

    @cached_property
    def skin(self) -> Array:
        return ramp(self.means[:, 3] / _SKIN, 0.3, 0.6)[self.numbers]

    @cached_property
    def centres(self) -> Array:
        """N x 2, as x and y."""
        numbers = self.numbers[::2, ::2]
        areas, y, x = (
            np.bincount(numbers.ravel(), each, len(self.means))
            for each in (None, *np.indices(numbers.shape).reshape(2, -1))
        )
        return 2 * np.stack([x, y], 1) / np.maximum(areas, 1)[:, None]

    def flat(self, colour: Array) -> Array:
        """Skin takes the colour of its lit parts, unless it is far from that, as lips, eyes and deep shadows are."""
        flat = self.filled(colour, 0.6)
        if self.skin.any():
            small, skin = shrink(flat, 4), shrink(self.skin, 4)
            complexion = resize(blur_within(small, skin * luma(small) ** 2, 9, small), flat.shape)
            off = cv2.absdiff(cv2.transform(flat, _AXES), cv2.transform(complexion, _AXES))
            apart = self.filled(cv2.transform(off, np.array([[1, 1.6, 0.5]], F)) / (luma(complexion) + F(0.06)))
            flat = mix(
                flat,
                complexion * (1 + 0.45 * np.square(complexion) * (1 - complexion)),
                0.8 * self.skin * ramp(apart, 0.55, 0.22),
            )
        return np.clip(flat, 0, 1)

    def filled(self, field: Array, slope: float = 0) -> Array:
        """With each shape at its mean, and this share of the way that it changes from side to side."""
        channels = np.ascontiguousarray(np.atleast_3d(field), F)
        out = np.empty_like(channels)
        _fill(self.numbers, channels, len(self.means), F(slope), out)
        return out.reshape(field.shape)


def find(colour: Array, detail: Array, skin: Array, subject: Array, simplify: float) -> Shapes:
    """Neighbours join while their colours are alike or the edge between them is soft. Small ones join sooner."""
    seen: Array = cv2.transform(np.sqrt(colour + F(0.1)), _AXES)
    seen[..., 2] += F(_SUBJECT) * subject
    gx, gy = gradient(blur(seen, 0.9))
    edges = np.sqrt(cv2.transform(gx * gx + gy * gy, np.ones((1, 3), F)))
    weights = 0.25 + 3 * detail**2 + 30 * ramp(detail, 0.8, 1) * skin
    numbers: Array = np.empty(edges.shape, np.int32)
    count = _basins(edges, numbers)
    sums, pairs, borders = _neighbours(numbers, count, seen, ramp(skin, 0.3, 0.7) * F(_SKIN), weights, edges)
    owners: Array = np.arange(count, dtype=np.int32)
    for share in _ROUNDS:
        pairs, borders = _tallied(pairs, borders, owners)
        costs = np.empty(len(pairs), F)
        _price(pairs, borders, sums, costs)
        cheap = np.flatnonzero(costs < share * simplify * _TOLERANCE)
        _join(pairs[cheap[np.argsort(costs[cheap])]], sums, owners, np.zeros(count, np.bool_))
    kept, owners = np.unique(owners, return_inverse=True)
    numbers = cv2.medianBlur(owners.astype(np.uint16)[numbers], 3)
    loose = (4.4 * ramp(blur(edges, 2) + 0.05 * detail**2, 0.09, 0.02)).astype(np.uint8)
    for _ in range(2):
        _ease(numbers.copy(), loose, numbers)
    return Shapes(numbers, edges, sums[kept, :4] / sums[kept, 4:5])


@inner
def _root(parents: Array, index: int) -> int:
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index


@allocating
def _basins(edges: Array, numbers: Array) -> int:
    """Numbers the hollows into which the samples drain, and counts them."""
    height, width = edges.shape
    parents, names, count = np.empty(height * width, np.int32), np.empty(height * width, np.int32), 0
    for j in range(height):
        for i in range(width):
            lowest, parent = edges[j, i] + F(1e-6), j * width + i
            for v in range(max(j - 1, 0), min(j + 2, height)):
                for u in range(max(i - 1, 0), min(i + 2, width)):
                    if edges[v, u] < lowest:  # on level ground, the first
                        lowest, parent = edges[v, u], v * width + u
            parents[j * width + i], names[j * width + i] = parent, count
            count += parent == j * width + i
    for j in range(height):
        for i in range(width):
            numbers[j, i] = names[_root(parents, j * width + i)]
    return count


@allocating
def _neighbours(
    numbers: Array, count: int, seen: Array, skin: Array, weights: Array, edges: Array
) -> tuple[Array, Array, Array]:
    """Each shape's sums of colour, skin, area and weight; and each step of a border's sides, length and edge."""
    height, width = numbers.shape
    sums = np.zeros((count, 6), F)
    pairs, borders, used = np.empty((2 * height * width, 2), np.int32), np.empty((2 * height * width, 2), F), 0
    for j in range(height):
        for i in range(width):
            own = numbers[j, i]
            for c in range(3):
                sums[own, c] += seen[j, i, c]
            sums[own, 3] += skin[j, i]
            sums[own, 4] += 1
            sums[own, 5] += weights[j, i]
            for v, u in (j, min(i + 1, width - 1)), (min(j + 1, height - 1), i):
                pairs[used, 0], pairs[used, 1] = own, numbers[v, u]
                borders[used, 0], borders[used, 1] = 1, max(edges[j, i], edges[v, u])
                used += numbers[v, u] != own
    return sums, pairs[:used], borders[:used]


@allocating
def _tallied(pairs: Array, borders: Array, owners: Array) -> tuple[Array, Array]:
    """One row for each two shapes that still meet, written over the first rows."""
    latest, earlier, used = np.full(len(owners), -1, np.int32), np.empty(len(pairs), np.int32), 0
    for n in range(len(pairs)):
        a, b = owners[pairs[n, 0]], owners[pairs[n, 1]]
        a, b = min(a, b), max(a, b)
        if a == b:
            continue
        row = latest[b]
        while row >= 0 and pairs[row, 0] != a:
            row = earlier[row]
        if row >= 0:
            borders[row, 0] += borders[n, 0]
            borders[row, 1] += borders[n, 1]
        else:
            pairs[used, 0], pairs[used, 1], borders[used, 0], borders[used, 1] = a, b, borders[n, 0], borders[n, 1]
            earlier[used], latest[b] = latest[b], used
            used += 1
    return pairs[:used], borders[:used]


@compiled
def _price(pairs: Array, borders: Array, sums: Array, costs: Array) -> None:
    for n in range(len(pairs)):
        a, b = pairs[n, 0], pairs[n, 1]
        unlike = F(0)
        for c in range(4):
            unlike += (sums[a, c] / sums[a, 4] - sums[b, c] / sums[b, 4]) ** 2
        skins = sums[a, 3] / sums[a, 4], sums[b, 3] / sums[b, 4]
        edge = borders[n, 1] / borders[n, 0] + F(0.1) * abs(skins[0] - skins[1])
        size = sums[a, 5] * sums[b, 5] / (sums[a, 5] + sums[b, 5])
        lighter = max(sums[a, 0] / sums[a, 4], sums[b, 0] / sums[b, 4])
        # Shading on skin counts for less, but dark skin has little enough.
        shading = F(1) - F(0.35 / _SKIN) * min(skins[0], skins[1]) * unit(F(4) * lighter - F(2.2))
        costs[n] = np.sqrt(np.sqrt(unlike) * edge * size / (size + F(_FIRM))) * shading


@compiled
def _join(pairs: Array, sums: Array, owners: Array, grown: Array) -> None:
    """The smaller of each pair goes to the larger, unless it has changed since the pair was priced."""
    for n in range(len(pairs)):
        small, large = pairs[n, 0], pairs[n, 1]
        if owners[small] != small or owners[large] != large:
            continue
        if sums[small, 4] > sums[large, 4]:
            small, large = large, small
        if not grown[small]:
            owners[small], grown[large] = large, True
            for c in range(6):
                sums[large, c] += sums[small, c]
    for n in range(len(owners)):
        owners[n] = _root(owners, n)


@compiled
def _ease(numbers: Array, reaches: Array, out: Array) -> None:
    """A sample on a border goes over to its neighbour's shape if that has more of the samples within its reach."""
    height, width = numbers.shape
    for j in range(1, height - 1):
        for i in range(1, width - 1):
            own = other = numbers[j, i]
            for near in numbers[j - 1, i], numbers[j + 1, i], numbers[j, i - 1], numbers[j, i + 1]:
                other = near if near != own else other
            if other != own:
                lead, reach = 0, int(reaches[j, i])
                for v in range(max(j - reach, 0), min(j + reach + 1, height)):
                    for u in range(max(i - reach, 0), min(i + reach + 1, width)):
                        lead += int(numbers[v, u] == other) - int(numbers[v, u] == own)
                out[j, i] = other if lead > 0 else own


@allocating
def _fill(numbers: Array, field: Array, count: int, slope: F, out: Array) -> None:
    height, width, channels = field.shape
    places, values = np.zeros((count, 5)), np.zeros((count, channels, 3))
    for j in range(height):
        for i in range(width):
            n = numbers[j, i]
            places[n, 0] += 1
            places[n, 1] += i
            places[n, 2] += j
            places[n, 3] += i * i
            places[n, 4] += j * j
            for c in range(channels):
                values[n, c, 0] += field[j, i, c]
                values[n, c, 1] += field[j, i, c] * i
                values[n, c, 2] += field[j, i, c] * j
    for n in range(count):
        area = max(places[n, 0], 1)
        x, y = places[n, 1] / area, places[n, 2] / area
        for c in range(channels):
            mean = values[n, c, 0] / area
            across = slope * (values[n, c, 1] / area - mean * x) / (places[n, 3] / area - x * x + 100)
            down = slope * (values[n, c, 2] / area - mean * y) / (places[n, 4] / area - y * y + 100)
            values[n, c, 0], values[n, c, 1], values[n, c, 2] = mean - across * x - down * y, across, down
    for j in range(height):
        for i in range(width):
            n = numbers[j, i]
            for c in range(channels):
                out[j, i, c] = values[n, c, 0] + values[n, c, 1] * i + values[n, c, 2] * j
