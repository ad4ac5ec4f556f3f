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
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(motiondb.MotiondbError, match=message):
        motiondb.FollowCurves.read(tmp_path / "a.csv")


def test_a_name_like_a_formula_is_written_as_text_and_read_back(tmp_path):
    write_table(tmp_path / "a.csv", ["time", '=cmd,"x".y'], [[0, -1]])
    assert "\"'=cmd" in (tmp_path / "a.csv").read_text()
    np.testing.assert_array_equal(
        read_table(tmp_path / "a.csv", [["time"]]).numbers('=cmd,"x".y'), [-1]
    )
