import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from motiondb import MotiondbError
from motiondb.render.captions import CORNERS, lettering, stamp
from motiondb.render.sheets import sheet_tile, write_sheet, write_still


def tiles(count, size):
    frame = np.zeros((size[1], size[0], 4), np.uint8)
    for index in range(count):
        frame[..., 0] = 100 + index
        yield frame


def test_a_still_keeps_its_colours_and_ignores_alpha(tmp_path):
    frame = np.random.default_rng(0).integers(0, 256, (9, 14, 4), np.uint8)
    write_still(frame[::-1], tmp_path / "a.png")
    assert np.array_equal(Image.open(tmp_path / "a.png"), frame[::-1, :, :3])


@pytest.mark.parametrize("count", [1, 7, 12, 120])
def test_a_sheet_fills_its_size_with_whole_tiles_in_reading_order(tmp_path, count):
    size = sheet_tile(count, (640, 400))
    write_sheet(tiles(count, size), ["8"] * count, tmp_path / "a.png", (640, 400))
    sheet = np.array(Image.open(tmp_path / "a.png"))
    assert 620 < sheet.shape[1] <= 640 and 390 < sheet.shape[0] <= 400
    reds, firsts, areas = np.unique(
        sheet[sheet[..., 1] == 0, 0], return_index=True, return_counts=True
    )
    assert len(reds) == count and set(areas) == {size[0] * size[1]}
    assert (np.diff(firsts) > 0).all()
    assert (sheet[-32:, :, 1] < 128).any()


def test_twelve_usual_tiles_are_two_rows_of_six_portraits():
    assert sheet_tile(12, None) == (308, 462)


def test_a_sheet_that_cannot_be_laid_out_is_refused(tmp_path):
    with pytest.raises(MotiondbError, match="from 1 to 120"):
        sheet_tile(121, None)
    with pytest.raises(MotiondbError, match="at least 104x152"):
        sheet_tile(12, (100, 100))
    with pytest.raises(MotiondbError, match="one for each caption"):
        write_sheet(tiles(3, (20, 20)), ["a", "b"], tmp_path / "a.png")


@pytest.mark.parametrize("corner", CORNERS)
def test_a_label_is_white_on_a_translucent_plate_in_its_corner(corner):
    frame = np.full((720, 400, 4), 200, np.uint8)
    stamp(frame, ["Gång $1$", "2.50 s"], corner)
    rows, columns = np.nonzero(frame[..., 0] != 200)
    assert set(rows < 100 if "top" in corner else rows > 620) == {True}
    assert set(columns < 200 if "left" in corner else columns > 200) == {True}
    assert frame[..., 0].max() == 255 and 60 < frame[..., 0].min() < 110
    assert (frame[..., 3] == 200).all()


def test_a_label_grows_with_the_frame():
    frames = [np.full((height, 600, 4), 200, np.uint8) for height in (600, 1200)]
    for frame in frames:
        stamp(frame, ["walk 12"], "top-left")
    small, large = (np.count_nonzero(frame != 200) for frame in frames)
    assert large / small == pytest.approx(4, rel=0.2)


def test_a_long_line_ends_in_an_ellipsis():
    cut, dots = (np.array(lettering(text, 20, 200)) for text in ("H" * 99, "…"))
    assert 180 < cut.shape[1] <= 200
    assert np.array_equal(cut[:, -dots.shape[1] :], dots)


@given(st.lists(st.text(st.characters(), max_size=30), max_size=4), st.integers(1, 90))
def test_any_text_stays_within_the_margins_of_any_frame(lines, side):
    frame = np.full((side, 2 * side, 4), 200, np.uint8)
    stamp(frame, lines, "bottom-right")
    frame[8:-8, 8:-8] = 200
    assert (frame == 200).all()
