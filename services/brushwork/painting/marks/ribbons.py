"""Draws strokes of every kind, from a loaded brush to a pencil line, as ribbons along paths."""

from dataclasses import dataclass, field

import numpy as np

from brushwork.painting.marks.compiled import compiled, inner, unit
from brushwork.painting.marks.fields import Array, F
from brushwork.painting.marks.kinds import Brush
from brushwork.painting.marks.lanes import COUNT, SIDE, any_positive, load, offsets, store, where
from brushwork.painting.marks.noise import bristle, bristle_table
from brushwork.painting.marks.tile import Tile

_HIDDEN = 0.02  # paint that shows less than this is not drawn
_FAR = 1e3  # units from the middle of a ribbon, for a pixel that is not on it


@dataclass(frozen=True)
class Ribbons:
    """Later ones lie on top."""

    points: Array  # P x 4: x, y, half the width, pressure
    spans: Array  # N x 2: each ribbon's first point, and the one after its last
    paints: Array  # N x 8: its colour, the colour that it picks up, which bristles it has and how thick it is (0 to 1)
    brush: Brush
    boxes: Array = field(init=False)  # 4 x N: left, top, right, bottom

    def __post_init__(self) -> None:
        object.__setattr__(self, "boxes", np.empty((4, len(self.spans)), F))
        _bound(self.points, self.spans, self.boxes)

    def __call__(self, tile: Tile) -> None:
        b = self.brush
        brush = np.array([b.opacity, b.round, b.ragged, b.streaks, b.pickup, b.fade, b.dry, b.thickness, b.pressure], F)
        view = np.array([*tile.zoom, tile.pixel, *tile.origin], F)
        count = tile.height.size // COUNT + 1  # one to spare, for a write past the end of the queue
        blocks = np.empty((count, 5, COUNT), F), np.empty((count, 4, COUNT), F), np.zeros((3, count), np.int32)
        shapes = self.points, self.spans, self.paints, tile.touching(self.boxes)
        _draw(
            *shapes,
            brush,
            bristle_table(),
            view,
            tile.tooth,
            tile.colour.reshape(-1, tile.shape[1]),
            tile.height,
            *blocks,
        )


def ribbons(paths: Array, paints: Array, brush: Brush) -> Ribbons:
    """From N x K x 4 paths, all of K points."""
    first = np.arange(len(paths)) * paths.shape[1]
    return Ribbons(
        paths.reshape(-1, 4).astype(F, copy=False), np.stack([first, first + paths.shape[1]], 1), paints, brush
    )


def one_colour(colour: tuple[float, ...], luck: Array) -> Array:
    """Paints, given N x 2 random numbers."""
    return np.hstack([np.tile(colour, (len(luck), 2)), luck]).astype(F)


@compiled
def _bound(points: Array, spans: Array, boxes: Array) -> None:
    for n in range(len(spans)):
        left = top = F(1e9)
        right = bottom = F(-1e9)
        for k in range(spans[n, 0], spans[n, 1]):
            x, y, reach = points[k, 0], points[k, 1], F(1.5) * points[k, 2] + F(1)
            left, top = min(left, x - reach), min(top, y - reach)
            right, bottom = max(right, x + reach), max(bottom, y + reach)
        boxes[0, n], boxes[1, n], boxes[2, n], boxes[3, n] = left, top, right, bottom


@inner
def _heading(points: Array, k: int, first: int, last: int) -> tuple[float, float]:
    a, b = max(k - 1, first), min(k + 1, last)
    dx, dy = points[b, 0] - points[a, 0] + F(1e-4), points[b, 1] - points[a, 1]
    inverse = F(1) / np.sqrt(dx * dx + dy * dy + F(1e-12))
    return dx * inverse, dy * inverse


@compiled
def _draw(
    points: Array, spans: Array, paints: Array, order: Array, brush: Array, table: Array, view: Array,
    tooth: Array, colour: Array, height: Array, sums: Array, places: Array, notes: Array,
) -> None:  # fmt: skip
    """Front to back and a block of pixels at a time, so that hidden paint costs little.

    `colour` is the tile's three planes, one above another. For each block, `sums` gathers red, green, blue, height and
    how much still shows through. `places` holds where the pixels of the blocks under one ribbon lie on it: along,
    across, and its half width and pressure there.
    """
    opacity, rounded, ragged, streaks = brush[0], brush[1], brush[2], brush[3]
    pickup, fade, dry, thickness, pressure = brush[4], brush[5], brush[6], brush[7], brush[8]
    zoom_x, zoom_y, pixel, sharp, x0, y0 = view[0], view[1], view[2], F(1) / view[2], view[3], view[4]
    rows, columns = height.shape[0] // SIDE, height.shape[1] // SIDE
    bristled = ragged + streaks + pickup > 0
    hairs = unit(F(0.25) * sharp - F(0.7)) * F(0.7)  # single hairs show only in a print
    lane_x, lane_y = offsets()
    slots, queue_j, queue_i = notes[0], notes[1], notes[2]  # a block's row in `places` plus 1, or -1 once it is hidden
    for each in range(len(sums)):
        for c in range(5):
            store(sums, each, c, F(c == 4))
        for c in range(4):
            store(places, each, c, _FAR * (c == 1))

    for index in range(len(order)):
        n = order[len(order) - 1 - index]
        first, last = spans[n, 0], spans[n, 1] - 1
        length, queued = F(0), 0
        ux, uy = _heading(points, first, first, last)
        for k in range(first, last):
            ax, ay, aw, ap = points[k, 0], points[k, 1], points[k, 2], points[k, 3]
            dx, dy, dw, dp = points[k + 1, 0] - ax, points[k + 1, 1] - ay, points[k + 1, 2] - aw, points[k + 1, 3] - ap
            step = np.sqrt(dx * dx + dy * dy)
            done, length = length, length + step
            # A piece ends at the lines that halve its corners, so that pieces meet exactly.
            tx, ty = ux, uy
            ux, uy = _heading(points, k + 1, first, last)
            if step < F(1e-3) or max(ap, ap + dp) <= 0:
                continue
            reach = max(aw, aw + dw) * (F(1.05) + F(0.3) * ragged) + F(0.6) * pixel
            rx, ry = reach * max(abs(ty), abs(uy)), reach * max(abs(tx), abs(ux))
            left, right = _blocks(ax + min(dx, F(0)) - rx, ax + max(dx, F(0)) + rx, zoom_x, x0, columns)
            top, bottom = _blocks(ay + min(dy, F(0)) - ry, ay + max(dy, F(0)) + ry, zoom_y, y0, rows)
            for j in range(top, bottom):
                py = (lane_y + (F(SIDE * j) + y0 + F(0.5))) * (F(1) / zoom_y) - ay
                for i in range(left, right):
                    block = np.uint32(j * columns + i)
                    slot = slots[block]
                    if slot < 0:
                        continue
                    px = (lane_x + (F(SIDE * i) + x0 + F(0.5))) * (F(1) / zoom_x) - ax
                    past, short = px * tx + py * ty + 1e-4, (dx - px) * ux + (dy - py) * uy + 1e-4
                    t = past / max(past + short, 1e-4)
                    v = (py - dy * t) * (tx + (ux - tx) * t) - (px - dx * t) * (ty + (uy - ty) * t)
                    on = min(min(past, short), reach - abs(v))
                    new = (slot == 0) & any_positive(on)  # no branch, which could not be predicted
                    queue_j[np.uint32(queued)], queue_i[np.uint32(queued)] = j, i
                    row = slot - 1 if slot else queued
                    queued += new
                    slots[block] = slot + new * queued
                    on = min(on, abs(load(places, row, 1)) - abs(v))
                    store(places, row, 0, where(on, done + step * t, load(places, row, 0)))
                    store(places, row, 1, where(on, v, load(places, row, 1)))
                    store(places, row, 2, where(on, aw + dw * t, load(places, row, 2)))
                    store(places, row, 3, where(on, ap + dp * t, load(places, row, 3)))

        middle = points[(first + last) // 2, 2]
        bristles = min(F(2.6) / np.sqrt(middle + F(0.01)), F(1.5)) * (F(0.5) + F(0.5) * paints[n, 6])  # to a unit
        lane, start = F(256) * paints[n, 6], F(256) * paints[n, 7]
        cap = F(1) / max(F(0.5) * rounded * length, F(0.1))
        depth = thickness * np.sqrt(middle) * (F(0.25) + F(1.3) * paints[n, 7])
        tilt = (F(1) if paints[n, 6] > F(0.5) else F(-1)) / (middle + F(0.01))
        for row in range(queued):
            j, i = queue_j[row], queue_i[row]
            block = np.uint32(j * columns + i)
            u, v = load(places, row, 0), load(places, row, 1)
            width, pressed = load(places, row, 2), load(places, row, 3)
            store(places, row, 1, _FAR)
            store(places, row, 2, 0)
            end = min(u, length - u)
            taper = 1 - unit(end * cap)
            inside = width * np.sqrt(1 - taper * taper) - abs(v)
            hair = u * 0
            if bristled:
                hair = bristle(table, start + u * (bristles * F(0.09)), lane + v * bristles)
                if hairs > 0:
                    hair = hair + hairs * bristle(table, start + u * 0.35, lane + v * 5)
            along = u * (F(1) / (length + F(1e-3)))
            fray = ragged * width
            inside = min(inside + 0.15 * fray * hair, end - fray * (0.2 + along) * (1 - 0.5 * hair))
            alpha = unit(inside * sharp + 0.5) * min(width * 2 * sharp, 1)
            paint = pressure * pressed * (1 - fade * along * along)
            caught = unit(
                1.7 * paint - 0.35 + load(tooth, SIDE * j, SIDE * i) * 0.36 * dry + hair * 0.45 * fade * along
            )
            through = load(sums, block, 4)
            alpha = where(through - _HIDDEN, alpha * opacity * caught * unit(5 * paint) * through, 0)
            other = pickup * unit(0.1 + 0.6 * along - 0.3 * hair)
            shine = streaks * hair
            for c in range(3):
                mixed = paints[n, c] + (paints[n, 3 + c] - paints[n, c]) * other
                streaked = mixed + shine * (0.1 + mixed * (1 - 0.8 * mixed))
                store(sums, block, c, load(sums, block, c) + alpha * streaked)
            if thickness > 0:
                # Bristles plough the paint and push it to one edge. The other edge melts into what is under it.
                rim, side = unit(1 - inside / (0.6 * width + 0.2)), unit(0.5 + v * tilt)
                body = (1 - 0.5 * along + 0.3 * hair) * (1 - rim * rim * (1 - 0.6 * side)) + 0.7 * rim * side * (
                    1 - rim
                )
                store(sums, block, 3, load(sums, block, 3) + alpha * depth * body)
            store(sums, block, 4, through - alpha)
            slots[block] = any_positive(through - alpha - _HIDDEN) - 1

    for j in range(0, SIDE * rows, SIDE):
        for i in range(0, SIDE * columns, SIDE):
            block = np.uint32(j // SIDE * columns + i // SIDE)
            through = load(sums, block, 4)
            clear = where(through - _HIDDEN, through, 0)
            gain = 1 / (1 - through + clear)
            for c in range(3):
                row = c * SIDE * rows + j
                store(colour, row, i, load(colour, row, i) * clear + load(sums, block, c) * gain)
            store(height, j, i, load(height, j, i) * clear + load(sums, block, 3) * gain)


@inner
def _blocks(low: F, high: F, zoom: F, origin: F, count: int) -> tuple[int, int]:
    """Along one side of a tile, the range of blocks that have a pixel between two places."""
    first, last = low * zoom - origin + F(0.5), high * zoom - origin - F(0.5)
    return max(int(first * F(1 / SIDE)), 0), min(int(last * F(1 / SIDE) + F(1)), count)
