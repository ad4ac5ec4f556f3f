import json

import numpy as np
import pytest

from motiondb import Keypoints, MotiondbError, MotiondbWarning, read_keypoints, save_keypoints
from motiondb.formats import estimators, keypoint_files

HEADER = "time,joint,u,v\n"


def written(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder / name


def person(count, shift=0, third=0.5):
    """Landmark n is at (100 + n, 200 + 10 n)."""
    return np.array([(100 + n + shift, 200 + 10 * n, third) for n in range(count)], float)


def landmark(keypoints, role):
    return (keypoints.points[0, keypoints.joints.index(role), 1] - 200) / 10


def openpose(*people):
    return {"version": 1.3, "people": [{"pose_keypoints_2d": p.ravel().tolist()} for p in people]}


def test_csv_rows_come_in_any_order_and_may_leave_cells_empty(tmp_path):
    text = "time,joint,u,v,confidence,nearer\n2,Left Knee,5,6,0.5,-1\n0.5,head,1,2,,\n2,head,,,,\n"
    found = read_keypoints(written(tmp_path, "a.csv", text))
    assert (found.times.tolist(), found.joints) == ([0.5, 2], ("left_knee", "head"))
    np.testing.assert_equal(found.points, [[[np.nan] * 2, [1, 2]], [[5, 6], [np.nan] * 2]])
    assert found.confidence.tolist() == [[0, 1], [0.5, 0]]
    assert found.nearer.tolist() == [[0, 0], [-1, 0]]


def test_saved_names_are_no_formulas_and_read_back_the_same(tmp_path):
    joints = ("=1+1", "@a", "-b", "'+c", "'d", "head")
    given = Keypoints([0, 1 / 3], joints, np.arange(24).reshape(2, 6, 2) - 3.5, 0.25, -1)
    save_keypoints(given, path := tmp_path / "a.csv")
    assert not any(row.split(",")[1][0] in "=+-@" for row in path.read_text().splitlines())
    for name in ("times", "joints", "points", "confidence", "nearer"):
        np.testing.assert_equal(getattr(read_keypoints(path), name), getattr(given, name))


@pytest.mark.parametrize(("count", "knee", "wrist"), [(25, 13, 4), (18, 12, 4)])
def test_openpose_is_read_from_one_file_or_a_folder(tmp_path, count, knee, wrist):
    (hidden := person(count))[knee] = 0
    for frame, people in ((0, [person(count)]), (2, []), (10, [hidden])):
        written(tmp_path, f"take2_{frame:012}_keypoints.json", openpose(*people))
    one = read_keypoints(tmp_path / "take2_000000000000_keypoints.json")
    assert (landmark(one, "left_knee"), landmark(one, "right_wrist")) == (knee, wrist)
    found = read_keypoints(tmp_path, fps=20)
    assert found.times.tolist() == [0, 0.5]
    assert found.confidence[:, found.joints.index("left_knee")].tolist() == [0.5, 0]


@pytest.mark.parametrize("annotated", [False, True])
def test_coco_is_read_from_results_or_annotations(tmp_path, annotated):
    content = [{"image_id": n, "keypoints": person(17, 0, 2).ravel().tolist()} for n in (4, 1)]
    if annotated:
        images = [{"id": 1, "file_name": "f_0.jpg"}, {"id": 4, "file_name": "f_3.jpg"}]
        content = {"images": images, "annotations": content}
    found = read_keypoints(written(tmp_path, "a.json", content), fps=10)
    assert found.times.tolist() == [0, 0.3]
    assert [landmark(found, role) for role in ("left_knee", "right_wrist")] == [13, 10]
    assert found.confidence.min() == 1


def test_blazepose_has_a_depth_and_then_a_visibility(tmp_path):
    three = person(33, third=-150)
    np.save(tmp_path / "a.npy", [np.column_stack([three, np.full(33, 0.75)])])
    named = [[{"x": x, "y": y, "z": z, "visibility": 0.25} for x, y, z in three]]
    for path, sure in (
        (written(tmp_path, "a.json", [three.tolist()]), 1),
        (tmp_path / "a.npy", 0.75),
        (written(tmp_path, "b.json", named), 0.25),
    ):
        found = read_keypoints(path)
        assert [landmark(found, r) for r in ("left_knee", "right_toe", "head")] == [25, 32, 7.5]
        assert set(found.confidence.ravel()) == {sure}


def test_the_largest_person_is_followed_and_guesses_are_told_of(tmp_path):
    small = person(25, 900) * [1, 0.5, 1]
    path = written(
        tmp_path, "a.json", [openpose(small, person(25)), openpose(person(25, 3), small)]
    )
    with pytest.warns(MotiondbWarning) as told:
        assert read_keypoints(path).points[..., 0].max() < 130
    assert all(word in str([w.message for w in told]) for word in ("several people", "30 frames/s"))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "time,joint,x,y\n0,head,1,2\n", "no header names"),
        ("a.csv", HEADER + "0,head,1,2\n0,head,1,3\n", "3.*marked twice"),
        ("a.csv", HEADER + "0,head,1,\n", "one of u and v"),
        ("a.csv", HEADER + "0,,1,2\n", "joint is empty"),
        ("a.csv", HEADER + "0,head,,\n", "no joint is marked"),
        ("a.csv", HEADER + "-1,head,1,2\n", "'time' is -1"),
        ("a.csv", HEADER + "".join(f"0,j{n},1,2\n" for n in range(257)), "over 256 joints"),
        ("a.json", '{"people": [', "JSON is broken"),
        ("a.json", {"cats": 2}, "no keypoints that we know"),
        ("a.json", 7, "no keypoints that we know"),
        ("a.json", openpose(), "nobody is seen"),
        ("a.json", openpose(person(9)), "9 landmarks"),
        ("a.json", [openpose(person(18)), openpose(person(25))], "mixes kinds"),
        ("a.json", {"fps": -5, "frames": [openpose(person(25))]}, "its fps is -5"),
        ("a.npy", "", "no keypoints that we know"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, said):
    with pytest.raises(MotiondbError, match=f"{name}.*{said}"):
        read_keypoints(written(tmp_path, name, content))


def test_a_folder_must_hold_one_shot(tmp_path):
    with pytest.raises(MotiondbError, match=r"0 \.json files"):
        read_keypoints(tmp_path)
    for name in ("a_0.json", "b_0.json"):
        written(tmp_path, name, openpose(person(25)))
    with pytest.raises(MotiondbError, match="same frame's number"):
        read_keypoints(tmp_path)


def test_files_past_a_limit_are_refused(tmp_path, monkeypatch):
    with pytest.raises(MotiondbError, match="over 200,000"):
        read_keypoints(written(tmp_path, "a.json", [[]] * 200_001))
    monkeypatch.setattr(estimators, "MOST_BYTES", 100)
    with pytest.raises(MotiondbError, match="over the limit"):
        read_keypoints(tmp_path / "a.json")
    monkeypatch.setattr(keypoint_files, "MAX_KEY_FRAMES", 1)
    with pytest.raises(MotiondbError, match="over 1 key frames"):
        read_keypoints(written(tmp_path, "a.csv", HEADER + "0,head,1,2\n1,head,1,2\n"))
