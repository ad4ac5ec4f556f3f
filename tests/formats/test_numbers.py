import re

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motiondb.formats import numbers

ROOM = b"\n" + b" " * 100  # the quick parser leaves the end of a text to the general one
PLAIN = r"-?[0-9]{1,6}([.,][0-9]{0,7})?"
ANY = r"[-+]?([0-9]{1,20}([.,][0-9]{0,25})?|[.,][0-9]{1,25})([eE](-[0-9]{1,2}|\+?0?[0-9]))?"


# Only a kernel can call the parsers. These are not cached, since a cache would miss their edits.
@numba.njit
def _general(text, at, row):
    return numbers.parse_row(text, at, row)


@numba.njit
def _usual(text, row):
    return numbers.parse_usual_row(text, 0, numbers.word_room(len(row)), row)


def rows_of(pattern):
    words = st.lists(st.from_regex(pattern, fullmatch=True), min_size=1, max_size=3)
    return st.builds(list.__mul__, words, st.integers(1, 50))


def floats_of(words):
    return [float(word.replace(",", ".")) for word in words]


def general(text, width):
    row = np.full(width, np.nan)
    return *_general(np.frombuffer(text, np.uint8), 0, row), row.tolist()


def usual(text, width, length=None):
    row = np.full(width, np.nan)
    return _usual(np.frombuffer(text, np.uint8)[:length], row), row.tolist()


def formatted(values):
    values = np.array(values, float, ndmin=2)
    out = np.full(values.size * numbers.BYTES_PER_NUMBER + 16, 255, np.uint8)
    length = numbers.format_rows(values, out[:-16])
    assert (out[-16:] == 255).all()
    return out[:length].tobytes()


@given(rows_of(PLAIN), st.sampled_from([" ", "\t", "   ", " " * 70]), st.sampled_from("\r\n"))
def test_plain_decimals_are_read_exactly_by_both_parsers(words, gap, end):
    line = f"\r\n {gap.join(words)}".encode()
    text = line + end.encode() + b"1 2" + ROOM
    assert usual(text, len(words)) == (len(line), floats_of(words))
    assert general(text, len(words)) == (len(line), len(words), numbers.ROW_END, floats_of(words))


@given(rows_of(ANY))
def test_any_spelling_of_a_number_is_read_as_python_reads_it(words):
    *_, count, status, row = general(" ".join(words).encode(), len(words))
    assert (count, status) == (len(words), numbers.ROW_END)
    np.testing.assert_allclose(row, floats_of(words), rtol=1e-15)


def test_the_quick_parser_declines_a_word_or_reads_it_exactly():
    rng = np.random.default_rng(0)
    letters = np.frombuffer(b"0123456789" * 6 + b"....,--+e/:x\x7f\x80\xb1\xff", np.uint8)
    for _ in range(20_000):
        word = rng.choice(letters, rng.integers(1, 19)).tobytes()
        end, row = usual(word + ROOM, 1)
        if end >= 0:
            assert row == floats_of([word.decode()]), word
        else:
            assert not re.fullmatch(PLAIN.encode(), word)


@pytest.mark.parametrize(
    "word", ["-", ".", "+.", "1.2.3", "1-2", "--1", "1e", "e5", "1e400", "nan", "inf", "0x1", "1°"]
)
def test_a_word_that_is_no_number_stops_the_row_where_it_begins(word):
    text = f"1 {word} 3".encode() + ROOM
    assert general(text, 3)[:3] == (2, 1, numbers.NO_NUMBER)
    assert usual(text, 3)[0] == -1


@pytest.mark.parametrize("count", [1, 2, 4, 500])
def test_a_row_of_another_length_is_counted_and_not_taken(count):
    text = b"1 " * count + ROOM
    assert general(text, 3)[1] == count
    assert usual(text, 3)[0] == -1


def test_nothing_past_the_end_of_the_text_is_read():
    text = b"12.5e1234" + ROOM
    for length, value in ((1, 1), (2, 12), (4, 12.5), (6, 125)):
        row = np.empty(1)
        _general(np.frombuffer(text, np.uint8)[:length], 0, row)
        assert row[0] == value
    assert all(usual(b"1" + ROOM, 1, length)[0] == -1 for length in range(80))


@given(st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=50))
def test_written_numbers_read_back_to_six_decimals(values):
    text = formatted(values)
    assert re.fullmatch(rb"((0|-?(0|[1-9]\d*)\.\d{6})[ \n])+", text)
    np.testing.assert_allclose(general(text, len(values))[-1], values, rtol=0, atol=5.1e-7)


def test_numbers_of_every_size_are_written_as_python_writes_them():
    sizes = [10.0**power + step for power in range(12) for step in (-1, 0.25, 7)][1:]
    for value in (0.9999996, 999.9999996, *sizes, numbers.MAX_WRITTEN - 1):
        for signed in (value, -value):
            assert float(formatted([signed])) == pytest.approx(signed, rel=1e-15, abs=5e-7)
            assert abs(value) > 1e9 or formatted([signed]) == b"%.6f\n" % signed


def test_rows_end_in_a_line_feed_and_zero_has_no_sign():
    assert formatted([[-1e-9, 1.5], [-2, -0.0]]) == b"0 1.500000\n-2.000000 0\n"
