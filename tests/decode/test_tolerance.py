import pytest

import motiondb
from motiondb.decode.tolerance import Tolerance
from motiondb.plan.plan import Fit

FITS = [
    Fit("path", "cm", 3, 9),
    Fit("left_knee.angle", "degrees", 8, 30),
    Fit("speed", "m/s", 0.4, 0.4, ("too slow",)),
    Fit("seams", "cm", 5, 25, ("rough",)),
]


@pytest.mark.parametrize(
    ("text", "failing"),
    [
        ("auto", "speed seams"),
        (10, ""),
        (0.031, "left_knee.angle speed"),
        ("0.029", "path left_knee.angle speed"),
        ("29mm, 9 deg, 0.5m/s", "path"),
        ("5cm", "speed"),
        ("1000,SEAMS=20cm", "seams"),
        ("2cm,path=4cm,1", "left_knee.angle"),
    ],
)
def test_the_narrowest_limit_that_covers_a_figure_judges_it(text, failing):
    failures = Tolerance.parse(text).failures(FITS)
    assert " ".join(failure.split()[0] for failure in failures) == failing


def test_where_nothing_is_asked_a_limit_is_for_the_seams():
    assert "seams is off by 25 cm" in Tolerance.parse("0.2").failures(FITS[-1:])[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((text, "is no tolerance") for text in ("", "-1", "nan", "1e999", "2 furlongs")),
        ("0,05", "write decimals with a point"),
        ("pth=2cm", "Did you mean 'path'"),
        ("path=2deg", "measured in cm"),
    ],
)
def test_a_tolerance_that_makes_no_sense_is_refused(text, message):
    with pytest.raises(motiondb.MotiondbError, match=message):
        Tolerance.parse(text).failures(FITS)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_walk_that_ends_short_fails_however_well_it_keeps_to_the_path(db):
    path = motiondb.FollowPath([[0, 0], [0, 30]], speed=1.2)
    with pytest.raises(motiondb.MotiondbError, match="path end is off by"):
        motiondb.query(db, path, seconds=3, tolerance=0.5)
