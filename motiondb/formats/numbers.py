"""Kernels that read and write rows of decimal numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.kernels import Bytes, Floats, inline, kernel

# What stopped `parse_row`.
ROW_END, NO_NUMBER = 0, 1
MAX_WRITTEN = 1e12  # larger values would not fit the room that `format_rows` is given
BYTES_PER_NUMBER = 24

_TENS = 10.0 ** np.arange(23)  # exact
_TRIPLES = np.frombuffer("".join(f"{n:03}" for n in range(1000)).encode(), np.uint8)
_ONE, _TEN, _ZERO = np.uint64(1), np.uint64(10), np.uint64(48)


@inline
def _digits(text: Bytes, at: np.uint64, whole: np.uint64) -> tuple[np.uint64, np.uint64]:
    while np.uint64(text[at]) - _ZERO < _TEN:
        whole = whole * _TEN + (np.uint64(text[at]) - _ZERO)
        at += _ONE
    return at, whole


@inline
def parse_row(text: Bytes, start: int, row: Floats) -> tuple[Any, int, int]:
    """Read the next line that is not blank. `text` must end in a zero byte.

    Gives where it stopped, how many numbers it saw, and why it stopped. Numbers beyond the
    length of `row` are counted and dropped.
    """
    at, count, last = np.uint64(start), 0, np.uint64(len(text) - 1)
    while True:
        byte = text[at]
        if byte <= 32:
            if at == last or (count and (byte == 10 or byte == 13)):
                return np.int64(at), count, ROW_END
            at += _ONE
            continue
        word, negative = at, byte == 45
        at += np.uint64(negative | (byte == 43))
        first, places = at, np.uint64(0)
        at, whole = _digits(text, at, np.uint64(0))
        digits = at - first
        if text[at] | 2 == 46:  # a point or a comma
            point = at + _ONE
            at, whole = _digits(text, point, whole)
            places = at - point
        if text[at] <= 32 and digits + places - _ONE < 18:
            value = np.int64(whole) / _TENS[places]
        else:
            stop, value = _unusual_number(text, np.int64(first))
            if np.isnan(value):
                return np.int64(word), count, NO_NUMBER
            at = np.uint64(stop)
        if count < len(row):
            row[np.uint64(count)] = -value if negative else value
        count += 1


@kernel
def _unusual_number(text: Bytes, at: Any) -> tuple[int, float]:
    """An unsigned number with an exponent or many digits, and where it ends. NaN if it is none."""
    value, power, digits, point = 0.0, 0, 0, False
    while 48 <= text[at] <= 57 or (text[at] | 2 == 46 and not point):
        if text[at] < 48:
            point = True
        elif value < 1e17:
            value, power, digits = value * 10 + (text[at] - 48), power - point, digits + 1
        else:
            power += not point
        at += 1
    if digits and text[at] | 32 == 101:
        sign = -1 if text[at + 1] == 45 else 1
        at += 1 + (text[at + 1] == 45 or text[at + 1] == 43)
        exponent, digits = 0, 0
        while 48 <= text[at] <= 57:
            exponent, digits, at = min(exponent * 10 + (text[at] - 48), 999), digits + 1, at + 1
        power += sign * exponent
    value = value / 10.0**-power if power < 0 else value * 10.0 ** min(power, 99)
    return at, value if digits and text[at] <= 32 and value < 1e30 else np.nan


@kernel
def format_rows(values: Floats, out: Bytes) -> np.int64:
    """Write rows with six decimals and no exponent. Gives the number of bytes.

    `out` needs BYTES_PER_NUMBER for each value, and no value may exceed MAX_WRITTEN.
    """
    at, three, thousand = np.uint64(0), np.uint64(3), np.uint64(1000)
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            millionths = np.uint64(np.int64(abs(value) * 1e6 + 0.5))
            if millionths == 0:
                out[at] = 48
                at += _ONE
            else:
                out[at] = 45
                at += np.uint64(value < 0)
                whole = millionths // np.uint64(1_000_000)
                width, rest = _ONE, whole
                while rest >= _TEN:
                    width, rest = width + _ONE, rest // _TEN
                at += width
                place, rest = at, whole
                for _ in range(width):
                    place -= _ONE
                    out[place] = _ZERO + rest % _TEN
                    rest //= _TEN
                out[at] = 46
                fraction = millionths - whole * np.uint64(1_000_000)
                high, low = fraction // thousand * three, fraction % thousand * three
                for digit in range(3):
                    out[at + np.uint64(1 + digit)] = _TRIPLES[high + np.uint64(digit)]
                    out[at + np.uint64(4 + digit)] = _TRIPLES[low + np.uint64(digit)]
                at += np.uint64(7)
            out[at] = 32
            at += _ONE
        out[at - _ONE] = 10
    return np.int64(at)
