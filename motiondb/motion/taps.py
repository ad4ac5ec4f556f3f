"""The kernels of `signals`, over rows that are frames."""

from __future__ import annotations

import math

from motiondb.kernels import Floats, lean, lean_kernel

TAPS = 3  # how many frames to each side `interpolate` reads
_BLOCK = 2048  # numbers that stay in the cache over all the weights


@lean_kernel
def reflect(rows: Floats, before: int, count: int, level: bool) -> None:
    """Fills in all but the `count` rows from `before` on, by mirroring or by point reflection."""
    period = count if level else max(count - 1, 1)
    for way in range(-1, 2, 2):
        edge = before if way < 0 else before + count - 1
        for step in range(before if way < 0 else len(rows) - 1 - edge):
            row, pivot = edge + way * (step + 1), edge + way * (step - step % period)
            source = 2 * pivot - row + (way if level or count == 1 else 0)
            for column in range(rows.shape[1]):
                value = rows[source, column]
                rows[row, column] = value if level else 2 * rows[pivot, column] - value


@lean
def _add_weighted(values: Floats, width: int, weights: Floats, out: Floats) -> None:
    """Four rows at a time, since storing the sum costs as much as adding to it."""
    fours = len(weights) - len(weights) % 4
    for tap in range(0, fours, 4):
        a, b = values[tap * width :], values[(tap + 1) * width :]
        c, d = values[(tap + 2) * width :], values[(tap + 3) * width :]
        p, q, r, s = weights[tap], weights[tap + 1], weights[tap + 2], weights[tap + 3]
        for index in range(len(out)):
            out[index] = out[index] + p * a[index] + q * b[index] + r * c[index] + s * d[index]
    for tap in range(fours, len(weights)):
        a, p = values[tap * width :], weights[tap]
        for index in range(len(out)):
            out[index] += p * a[index]


@lean_kernel
def convolve(values: Floats, width: int, weights: Floats, out: Floats) -> None:
    for start in range(0, len(out), _BLOCK):
        _add_weighted(values[start:], width, weights, out[start : start + _BLOCK])


@lean_kernel
def interpolate(values: Floats, frames: Floats, blur: Floats, weights: Floats, out: Floats) -> None:
    """Keys' six-point cubic convolution: C1, and it dulls fine detail less than four points.

    It is of the rows as `blur` would leave them. `weights` is room for the two filters in one.
    """
    width = out.shape[1]
    for index in range(len(frames)):
        whole = math.floor(frames[index])
        first, count = (whole, 1) if whole == frames[index] else (whole - TAPS + 1, 2 * TAPS)
        own = weights[: count + len(blur) - 1]
        for tap in range(len(own)):
            own[tap] = 0.0
        for tap in range(count):
            x = abs(frames[index] - (first + tap))
            if x < 1:
                weight = (16 * x - 28) * x * x + 12
            elif x < 2:
                weight = ((-7 * x + 36) * x - 59) * x + 30
            else:
                weight = ((x - 8) * x + 21) * x - 18
            for lag in range(len(blur)):
                own[tap + lag] += weight / 12 * blur[lag]
        _add_weighted(values[(first - len(blur) // 2) * width :], width, own, out[index])


@lean_kernel
def speeds(places: Floats, fps: float, out: Floats) -> None:
    """From (frames, points, axes) to (frames, points), by central differences."""
    for frame in range(len(places)):
        before, after = max(frame - 1, 0), min(frame + 1, len(places) - 1)
        for point in range(places.shape[1]):
            square = 0.0
            for axis in range(places.shape[2]):
                square += (places[after, point, axis] - places[before, point, axis]) ** 2
            out[frame, point] = math.sqrt(square) * fps / max(after - before, 1)


@lean_kernel
def medians(rows: Floats, window: Floats, out: Floats) -> None:
    """Of every `len(window)` rows in turn. `window` is room to keep them in order."""
    last = len(window) - 1
    for column in range(rows.shape[1]):
        for row in range(len(rows)):
            place, new = min(row, last), rows[row, column]
            if row > last:  # it takes the place of the one that leaves
                while place and window[place] != rows[row - last - 1, column]:
                    place -= 1
                while place < last and window[place + 1] < new:
                    window[place], place = window[place + 1], place + 1
            while place and window[place - 1] > new:
                window[place], place = window[place - 1], place - 1
            window[place] = new
            if row >= last:
                out[row - last, column] = window[last // 2]
