import json
from pathlib import Path

import numpy as np
import pytest

import motiondb
from filming import filmed, frames_at
from motiondb.decode.follow_curves import measure_curves

TIMES = np.arange(12) / 5


@pytest.fixture(autouse=True)
def marks(run, clips):
    motiondb.save_keypoints(filmed(clips["squats"].motion, TIMES), "marks.csv")


def test_curves_writes_the_angles_of_the_key_frames(run, clips):
    assert run("curves db.h5 --keypoints marks.csv --columns left_knee.angle -o c.csv").status == 0
    squats = clips["squats"].motion
    truth = measure_curves(squats, ["left_knee.angle"])[frames_at(squats, TIMES), 0]
    assert np.abs(np.loadtxt("c.csv", delimiter=",", skiprows=1)[:, 1] - truth).mean() < 5


def test_takes_redo_and_tags_go_with_keypoints(run):
    assert run("query db.h5 --keypoints marks.csv --takes 2 -o a.bvh").status == 0
    assert run("query db.h5 --from a_1.plan.json --redo 1:2 --fit -o b.bvh").status == 0
    assert run("query db.h5 --keypoints marks.csv --tags walk -o c.bvh").status == 0
    plans = [motiondb.load_plan(f"{name}.plan.json") for name in ("a_1", "a_2", "b", "c")]
    assert all(plan.view and plan.fits[0].name == "keypoints" for plan in plans)
    assert plans[0].pieces != plans[1].pieces
    assert not any("squats" in piece.source for piece in plans[3].pieces)
    refused = run("query db.h5 --from a_1.plan.json --redo 1:2 --keypoints marks.csv -o d.bvh")
    assert (refused.status, "only one video" in refused.err) == (1, True)


def test_a_resumed_batch_sees_a_change_in_a_folder_of_frames(run):
    points = motiondb.read_keypoints("marks.csv").points
    Path("frames").mkdir()

    def write(frame, pose):
        landmarks = np.zeros((17, 3))
        landmarks[[11, 13, 15, 5, 7, 9, 12, 14, 16, 6, 8, 10]] = np.c_[points[pose], np.ones(12)]
        Path(f"frames/{frame}.json").write_text(json.dumps({"keypoints": landmarks.tolist()}))

    for frame in range(3):
        write(frame, frame)
    job = 'command = "query"\ninputs = ["db.h5"]\nkeypoints = "frames"\nkeypoints-fps = 5'
    Path("jobs.toml").write_text(f'[[job]]\n{job}\noutput = "a.bvh"\n')
    assert run("batch jobs.toml --jobs 1").status == 0
    before = Path("a.bvh").read_text()
    write(2, 6)
    assert run("batch jobs.toml --jobs 1 --resume").status == 0
    assert Path("a.bvh").read_text() != before
