from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence

from motiondb import Motion, MotiondbError, MotiondbWarning, Skeleton
from motiondb.motion.mannequin import Mannequin
from motiondb.render import palette, stick_figure
from motiondb.render.stick_figure import draw, pose_strip


def pictures(path):
    """Each frame's pixels and milliseconds."""
    with Image.open(path) as image:
        frames = ImageSequence.Iterator(image)
        return [(np.array(each.convert("RGB"), int), each.info.get("duration")) for each in frames]


def pixels_of(picture, colour):
    return np.argwhere(np.abs(picture - 255 * np.array(to_rgb(colour))).max(axis=-1) < 30)


@pytest.mark.parametrize(("step", "count"), [(1, 25), (6, 10)])
def test_a_gif_plays_in_real_time(clips, tmp_path, step, count):
    draw(clips["walk"].motion[:60:step], tmp_path / "walk.gif")
    durations = [milliseconds for _, milliseconds in pictures(tmp_path / "walk.gif")]
    assert (len(durations), sum(durations)) == (count, 1000)


def test_the_camera_keeps_a_runner_in_the_middle_while_the_floor_goes_by(clips, tmp_path):
    draw(clips["run"].motion[:60], tmp_path / "run.gif")
    frames = [picture for picture, _ in pictures(tmp_path / "run.gif")]
    for picture in frames:
        height, width, _ = picture.shape
        trunk = pixels_of(picture[:, width // 5 :], palette.BODY) + np.array([0, width // 5])
        assert trunk[:, 1].mean() == pytest.approx(width / 2, abs=width / 12)
        assert 0 < trunk[:, 0].min() < height / 4
    assert (frames[0][-100:, :150] != frames[2][-100:, :150]).any()


def test_the_left_leg_is_blue_and_on_the_right_of_a_body_that_faces_us(clips, tmp_path):
    draw(clips["idle"].motion, tmp_path / "idle.png", frames=1)
    ((picture, _),) = pictures(tmp_path / "idle.png")
    left, right = (pixels_of(picture, colour) for colour in (palette.LEFT, palette.RIGHT))
    assert min(len(left), len(right)) > 200
    assert left[:, 1].mean() > right[:, 1].mean()


def test_a_strip_spans_the_motion_and_repeats_no_pose(clips):
    def times(motion, count):
        return [axes.texts[0].get_text() for axes in pose_strip(motion, count).axes]

    assert times(clips["walk"].motion[:121], 3) == ["0.00 s", "1.00 s", "2.00 s"]
    assert times(clips["walk"].motion[:2], 12) == ["0.00 s", "0.02 s"]


def test_an_end_site_is_drawn_where_its_joint_points():
    skeleton = Skeleton(("stick",), [-1], np.zeros((1, 3)), end_sites=((0, (0.0, 1.0, 0.0)),))
    quarter_about_z = [[[0, 0, 0.5**0.5, 0.5**0.5]]]
    body = Mannequin.of(Motion(skeleton, quarter_about_z, np.zeros((1, 1, 3)), 30))
    assert np.allclose(body.ends[0], [[[0, 0, 0], [-1, 0, 0]]])


@pytest.mark.parametrize("suffix", [".gif", ".png"])
def test_any_skeleton_is_drawn(clips, tmp_path, suffix):
    walk = clips["walk"].motion[:6]
    point = Motion(Skeleton(("$",), [-1], np.zeros((1, 3))), [[[0, 0, 0, 1]]], [[[0, 5, 0]]], 30)
    for motion in (point, replace(walk, skeleton=replace(walk.skeleton, roles={}))):
        draw(motion, tmp_path / f"body{suffix}", frames=2)
        assert len(pixels_of(pictures(tmp_path / f"body{suffix}")[0][0], palette.BODY)) > 200


def test_a_long_gif_is_cut_short_with_a_warning(clips, tmp_path, monkeypatch):
    monkeypatch.setattr(stick_figure, "MAX_GIF_SECONDS", 1)
    with pytest.warns(MotiondbWarning, match="only the first 1 of 6 s"):
        draw(clips["walk"].motion[::12], tmp_path / "walk.gif")
    assert sum(milliseconds for _, milliseconds in pictures(tmp_path / "walk.gif")) == 1000


@pytest.mark.parametrize(
    ("name", "frames", "remedy"),
    [("a.avi", 12, "Use .gif or .png"), ("a.png", 0, "from 1 to"), ("a.png", 2.5, "whole number")],
)
def test_bad_arguments_are_refused_and_write_nothing(clips, tmp_path, name, frames, remedy):
    with pytest.raises(MotiondbError, match=remedy):
        draw(clips["walk"].motion, tmp_path / name, frames=frames)
    assert not list(tmp_path.iterdir())
