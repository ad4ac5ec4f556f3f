import numpy as np
import pytest

import motiondb
from motiondb.formats.tables import read_table, write_table

CLEAN = "time,speed,left_knee.angle\n0,1.5,\n0.5,1.25,30\n2,,40.5\n"
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";")
    .replace(".5", ",5")
    .replace(".25", ",25"),
    "tabs": CLEAN.replace(",", "\t"),
    "a title": "My curves, take 2\n\n" + CLEAN,
    "upper case": CLEAN.upper(),
    "spaces and empty rows": CLEAN.replace(",", " , ").replace("\n", "\n,,\n\n"),
    "unsorted": "time,speed,left_knee.angle\n2,,40.5\n0,1.5\n0.5,1.25,30\n",
    "UTF-16 with CRLF": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "units in the header": CLEAN.replace("time,speed,", "Time (sec),speed [m/s],").replace(
        "angle", "angle (°)"
    ),
    "a row of units": CLEAN.replace("angle\n", "angle\nseconds,metres per second,-\n"),
    "notes": "```csv\n" + CLEAN.replace("\n2", '\n# a 5" step,"\n2') + "```\n",
    "quoted": '"time","speed","left_knee.angle"\n"0","1,5",""\n"0.5","1.25","30"\n2,NaN,40.5',
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, kind):
    content = SAVED[kind]
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    speed, knee = motiondb.FollowCurves.read(tmp_path / "a.csv").targets
    assert (speed.times, speed.values, knee.values) == (
        (0, 0.5, 2),
        (1.5, 1.25, None),
        (None, 30, 40.5),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv: no header names 'time': the file is empty"),
        ("time,speed\n", "a.csv:1: there are no rows"),
        ("time,speed\n0,1\n1,fast\n", "a.csv:3: 'fast' in column 'speed' is no number"),
        ("time,speed\n0,1,5\n", "a.csv:2: the row has 3 cells"),
        ("time,speed\n0,1\n0,2\n", "a.csv:3: the time 0 is on line 2 too"),
        ("time,speed\n,1\n", "a.csv:2: 'time' is empty"),
        ("time,speed\n0,-1\n", "a.csv:2: 'speed' is -1"),
        ("time,sped\n0,1\n", "a.csv:1: no column 'sped'. Did you mean 'speed'"),
        ("time,speed,Speed\n0,1,1\n", "two 'speed' columns"),
        ("time,speed\n0,1\n1e6,1\n", "from 0 to 3600"),
        ("time (ms),speed\n0,1\n", "a.csv:1: 'time' is given in 'ms', but is read in s"),
        ("time,speed\ns,km/h\n0,1\n", "a.csv:2: 'speed' is given in 'km/h'"),
        ("time,speed\n0,1\n#REF!,2\n", "a.csv:3: '#REF!' in column 'time' is no number"),
        ("time,speed\n0,1\n#N/A,2\n", "a.csv:3: 'time' is empty"),
        ('time,speed\n0,1\n"1,200",1\n', "a.csv:3: '1,200' in column 'time' may be 1.2 or 1200"),
        ("time;speed\n0;1,5\n1.200;1\n", "a.csv:3: '1.200' in column 'time' may be"),
        ("time,speed,\n0,1,5\n", "a.csv:2: the row has 3 cells"),
        ('time,speed\n0,"1\n2"\n', "a.csv:2: a quote is not closed"),
        ("time,speed\n0,1\0\0\0\x005\n", "a.csv:2: .* is no number"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(motiondb.MotiondbError, match=message):
        motiondb.FollowCurves.read(tmp_path / "a.csv")


@pytest.mark.parametrize("rows", ["x;z\n1,125;0", "x,z\n1.125,0", "x\tz\n1,125\t0,5"])
def test_three_decimals_are_not_taken_for_thousands(tmp_path, rows):
    (tmp_path / "a.csv").write_text(rows)
    assert read_table(tmp_path / "a.csv", [["x", "z"]]).numbers("x") == [1.125]


def test_a_name_like_a_formula_is_written_as_text_and_read_back(tmp_path):
    write_table(tmp_path / "a.csv", ["time", '=cmd,"x".y'], [[0, -1]])
    assert "\"'=cmd" in (tmp_path / "a.csv").read_text()
    np.testing.assert_array_equal(
        read_table(tmp_path / "a.csv", [["time"]]).numbers('=cmd,"x".y'), [-1]
    )
