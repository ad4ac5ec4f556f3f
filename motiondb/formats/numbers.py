"""Kernels that read and write rows of decimal numbers.

`parse_row` takes any row. `parse_usual_row` gives the same values several times as fast, but only
for rows of plain decimals, so a reader tries it first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from motiondb.kernels import Bytes, Floats, Ints, inline, kernel

# What stopped `parse_row`.
ROW_END, NO_NUMBER = 0, 1
MAX_WRITTEN = 1e12  # larger values would not fit the room that `format_rows` is given
BYTES_PER_NUMBER = 24

_TENS = 10.0 ** np.arange(23)  # exact
# Text as integers, with the first byte lowest. A head is from 0 to 999, and has its length on top.
_TRIPLES = np.array([int.from_bytes(b"%03d" % n, "little") for n in range(1000)], np.uint64)
_HEADS = np.array(
    [int.from_bytes(b"%d" % n, "little") | len(str(n)) << 56 for n in range(1000)], np.uint64
)
_POINT_AND_SPACE = np.uint64(int.from_bytes(b".\0\0\0\0\0\0 ", "little"))
# How C libraries print what is not finite, less any sign. Those with a point may end in zeros.
_GAP_WORDS = np.frombuffer(
    b"nan nan(ind) nan(snan) inf infinity 1.#qnan 1.#snan 1.#ind 1.#inf ", np.uint8
)
_ONE, _TEN, _ZERO = np.uint64(1), np.uint64(10), np.uint64(48)

_BLOCK = 64  # bytes that are searched at once: one for each bit of a mask
_BATCH = 12  # words taken from a block without asking if it has them, which saves a missed branch
_I64 = ir.IntType(64)
_EACH_BYTE = 0x0101010101010101
_MINUS = 0x80  # a bit that no digit has
_BITS_OF_2_TO_52 = 0x4330000000000000


# Single instructions that numba has no words for. LLVM spells them out where a processor lacks one.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


@intrinsic
def _eight_bytes(typing: Any, text: Any, at: Any) -> Any:
    """`text[at : at + 8]` as one integer, with the first byte lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _I64), align=1)

    return types.int64(text, types.int64), emit


@intrinsic
def _put_eight_bytes(typing: Any, text: Any, at: Any, chars: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, _I64), align=1)

    return types.void(text, types.uint64, types.uint64), emit


@intrinsic
def _bytes_below(typing: Any, text: Any, at: Any, limit: Any) -> Any:
    """A bit for each of `text[at : at + 64]`, set where the byte is less than `limit`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), _BLOCK)
        block = builder.load(_address(context, builder, signature, values, kind), align=1)
        below = builder.icmp_unsigned("<", block, kind([limit.literal_value] * _BLOCK))
        return builder.bitcast(below, _I64)

    if not isinstance(limit, types.Literal):
        return None  # numba then asks again, with the limit as a constant
    return types.int64(text, types.int64, limit), emit


@intrinsic
def _lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""
    return types.int64(types.int64), lambda _, b, __, values: b.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def _bit_count(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@inline
def _one_less(bits: int) -> Any:
    return np.int64(np.uint64(bits) - _ONE)  # signed overflow is undefined in compiled code


@kernel
def word_room(width: int) -> Ints:
    """The working space that `parse_usual_row` needs for rows of this many numbers."""
    return np.empty((2, width + _BLOCK), np.int64)


@inline
def parse_usual_row(text: Bytes, at: int, words: Ints, row: Floats) -> int:
    """Fill `row` from the next line and give where that ends, or else give -1.

    It declines a line of another length, one at the very end of `text`, and one with any number
    that has a plus sign, an exponent, or over seven places on either side of its point.
    """
    while at < len(text) and text[at] <= 32:
        at += 1
    count, after_blank, line_end = 0, 1, 0
    while not line_end:
        if at + _BLOCK + 16 > len(text) or count > len(row):
            return -1
        blank = _bytes_below(text, at, 33)
        line_end = _bytes_below(text, at, 11) ^ _bytes_below(text, at, 10)
        line_end |= _bytes_below(text, at, 14) ^ _bytes_below(text, at, 13)
        starts = ~blank & (blank << 1 | after_blank) & (line_end ^ _one_less(line_end))
        slot = np.uint64(count)
        count, after_blank = count + _bit_count(starts), blank >> 63 & 1
        while starts:
            for _ in range(_BATCH):
                start = at + _lowest_bit(starts)
                words[0, slot] = _eight_bytes(text, start)
                words[1, slot] = _eight_bytes(text, start + 8)
                slot, starts = slot + _ONE, starts & _one_less(starts)
        at += _lowest_bit(line_end)
    usual = count == len(row)
    # These have no branches, so they run on vector units. As one loop, each step would wait for the
    # one before it, where short loops let the processor work on several vectors at once.
    for column in range(len(row)):
        words[0, column], words[1, column], plain = _parted(words[0, column], words[1, column])
        usual &= plain
    for column in range(len(row)):
        words[1, column], plain = _fraction(words[1, column])
        usual &= plain
    for column in range(len(row)):
        whole, fraction = _eight_digits(words[0, column]), _eight_digits(words[1, column])
        value = (whole * 1e8 + fraction) / 1e8  # exact until the division, so rounded only once
        row[column] = -value if words[0, column] & _MINUS else value
    return at if usual else -1


@inline
def _parted(head: int, tail: int) -> tuple[int, int, bool]:
    """The whole part of the number at the start of these 16 bytes, and what is past its point.

    The whole part is padded to eight digits, and holds the sign. Last is whether it has a digit.
    """
    negative = head & 255 == 45
    head += 3 * negative  # the minus sign becomes a leading zero
    before = _digit_bits(head)
    mark = _lowered(head, before) & 255
    rest = _lowered(_lowered(head, 8), before) | tail << (56 - before)
    rest = rest if mark | 2 == 46 else 255 * (mark > 32)  # any other mark is the end, or a fault
    return head << (56 - before) << 8 | _MINUS * negative, rest, before > 8 * negative


@inline
def _fraction(chars: int) -> tuple[int, bool]:
    """The digits that `chars` begins with, and whether the word ends after them."""
    after = _digit_bits(chars)
    return chars & ~(-1 << after), _lowered(chars, after) & 255 <= 32


@inline
def _lowered(bits: int, places: int) -> Any:
    return np.int64(np.uint64(bits) >> np.uint64(places))  # AVX2 has no such shift with a sign


@inline
def _digit_bits(chars: int) -> int:
    """Eight times the number of digits that `chars` begins with, counting at most seven."""
    values = chars ^ 48 * _EACH_BYTE
    others = (values | (values & 15 * _EACH_BYTE) + 6 * _EACH_BYTE) & ~(15 * _EACH_BYTE)
    return _lowest_bit(others | 1 << 56) & 56


@inline
def _eight_digits(chars: int) -> Any:
    """Their value, by joining neighbours three times over. A zero byte is the digit 0."""
    digits = chars & 15 * _EACH_BYTE
    pairs = digits * 10 + (digits >> 8) & 0x00FF00FF00FF00FF
    fours = pairs * 100 + (pairs >> 16) & 0x0000FFFF0000FFFF
    value = (fours & 0xFFFF) * 10_000 + (fours >> 32)
    # AVX2 cannot convert 64-bit integers, so the value is laid into the last bits of a float.
    return np.int64(value | _BITS_OF_2_TO_52).view(np.float64) - 2.0**52


@inline
def _byte(text: Bytes, at: Any) -> Any:
    """Zero past the end, which ends any number."""
    return text[np.uint64(at)] if np.uint64(at) < np.uint64(len(text)) else np.uint8(0)


@inline
def _digits(text: Bytes, at: np.uint64, whole: np.uint64) -> tuple[np.uint64, np.uint64]:
    while np.uint64(_byte(text, at)) - _ZERO < _TEN:
        whole = whole * _TEN + (np.uint64(_byte(text, at)) - _ZERO)
        at += _ONE
    return at, whole


@inline
def parse_row(text: Bytes, start: int, row: Floats, gaps: bool = False) -> tuple[Any, int, int]:
    """Read the next line that is not blank.

    Gives where it stopped, how many numbers it saw, and why it stopped. Numbers beyond the
    length of `row` are counted and dropped. With `gaps`, a word such as `nan` is read as NaN.
    """
    at, count, last = np.uint64(start), 0, np.uint64(len(text))
    while True:
        byte = _byte(text, at)
        if byte <= 32:
            if at >= last or (count and (byte == 10 or byte == 13)):
                return np.int64(at), count, ROW_END
            at += _ONE
            continue
        word, negative = at, byte == 45
        at += np.uint64(negative | (byte == 43))
        first, places = at, np.uint64(0)
        at, whole = _digits(text, at, np.uint64(0))
        digits = at - first
        if _byte(text, at) | 2 == 46:  # a point or a comma
            point = at + _ONE
            at, whole = _digits(text, point, whole)
            places = at - point
        if _byte(text, at) <= 32 and digits + places - _ONE < 18:
            value = np.int64(whole) / _TENS[places]
        else:
            stop, value = _unusual_number(text, np.int64(first))
            if np.isnan(value):
                stop = _gap_end(text, np.int64(first)) if gaps else -1
            if stop < 0:
                return np.int64(word), count, NO_NUMBER
            at = np.uint64(stop)
        if count < len(row):
            row[np.uint64(count)] = -value if negative else value
        count += 1


@kernel
def _unusual_number(text: Bytes, at: Any) -> tuple[int, float]:
    """An unsigned number with an exponent or many digits, and where it ends. NaN if it is none."""
    value, power, digits, point = 0.0, 0, 0, False
    while 48 <= _byte(text, at) <= 57 or (_byte(text, at) | 2 == 46 and not point):
        if _byte(text, at) < 48:
            point = True
        elif value < 1e17:
            value, power, digits = value * 10 + (_byte(text, at) - 48), power - point, digits + 1
        else:
            power += not point
        at += 1
    if digits and _byte(text, at) | 32 == 101:
        sign = -1 if _byte(text, at + 1) == 45 else 1
        at += 1 + (_byte(text, at + 1) == 45 or _byte(text, at + 1) == 43)
        exponent, digits = 0, 0
        while 48 <= _byte(text, at) <= 57:
            exponent, digits, at = (
                min(exponent * 10 + (_byte(text, at) - 48), 999),
                digits + 1,
                at + 1,
            )
        power += sign * exponent
    value = value / 10.0**-power if power < 0 else value * 10.0 ** min(power, 99)
    return at, value if digits and _byte(text, at) <= 32 and value < 1e30 else np.nan


@kernel
def _gap_end(text: Bytes, start: Any) -> int:
    """Where the word at `start` ends if it is one of _GAP_WORDS in any letter case, and else -1."""
    at, alike = start, True
    for letter in _GAP_WORDS:
        if letter != 32:
            byte = _byte(text, at)
            alike &= letter == byte + 32 * (65 <= byte <= 90) + 2 * (byte == 44)  # a comma too
            at += 1
            continue
        while alike and _byte(text, start) == 49 and _byte(text, at) == 48:
            at += 1
        if alike and _byte(text, at) <= 32:
            return int(at)
        at, alike = start, True
    return -1


@kernel
def format_rows(values: Floats, out: Bytes) -> np.int64:
    """Write rows with six decimals and no exponent. Gives the number of bytes.

    `out` needs BYTES_PER_NUMBER for each value, and no value may exceed MAX_WRITTEN.
    """
    at, thousand, million = np.uint64(0), np.uint64(1000), np.uint64(1_000_000)
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            value = values[row, column]
            millionths = np.uint64(np.int64(abs(value) * 1e6 + 0.5))
            if millionths == 0:
                out[at], out[at + _ONE] = 48, 32
                at += np.uint64(2)
                continue
            out[at] = 45
            at += np.uint64(value < 0)
            whole, fraction, scale = millionths // million, millionths % million, _ONE
            head = whole
            while head >= thousand:
                head, scale = head // thousand, scale * thousand
            _put_eight_bytes(out, at, _HEADS[head])
            at += _HEADS[head] >> np.uint64(56)
            while scale > _ONE:
                scale //= thousand
                _put_eight_bytes(out, at, _TRIPLES[whole // scale % thousand])
                at += np.uint64(3)
            first, last = _TRIPLES[fraction // thousand], _TRIPLES[fraction % thousand]
            decimals = first | last << np.uint64(24)
            _put_eight_bytes(out, at, decimals << np.uint64(8) | _POINT_AND_SPACE)
            at += np.uint64(8)
        if at:
            out[at - _ONE] = 10
    return np.int64(at)
