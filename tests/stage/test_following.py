import numpy as np
import pytest

from motiondb.motion import signals
from motiondb.stage.following import Follower


def _circling(fps):
    follower = Follower(1, 0)
    for time in np.arange(3 * fps + 1) / fps:
        sine, cosine = np.sin(time), np.cos(time)
        place = np.array([3 * sine, 1, 3 * cosine])
        camera = follower.step(place, np.array([3 * cosine, 0, -3 * sine]), 1 / fps)
    return follower, camera


def test_it_does_not_chase_a_character_who_runs_in_circles():
    assert _circling(30)[0].yaw == 0


def test_the_frame_rate_does_not_change_its_path():
    np.testing.assert_allclose(_circling(20)[1].place, _circling(240)[1].place, atol=0.005)


def test_it_begins_behind_and_the_user_turns_and_zooms_it():
    follower, place, still = Follower(1, np.pi / 2), np.array([0, 1.0, 0]), np.zeros(3)
    behind = follower.step(place, still, 0).place
    assert behind[0] < -3 and behind[2] == pytest.approx(0)
    ahead = follower.step(place, still, 0.1, turn=np.pi, zoom=0.5).place
    assert ahead[0] == pytest.approx(-behind[0] / 2)


@pytest.mark.parametrize("name", ["walk", "run", "start_run", "stop_run", "run_corner_left"])
def test_it_keeps_the_body_in_view_and_does_not_bob(clips, name):
    motion, follower = clips[name].motion, Follower(1, 0)
    pelvis, heights = motion.world_positions[:, 0], []
    for pose, velocity in zip(motion.world_positions, signals.rate(pelvis, 60), strict=True):
        camera = follower.step(pose[0], velocity, 1 / 60)
        assert np.abs(camera.project(pose, 16 / 9)[:, :2] - 0.5).max() < 0.48
        heights.append(camera.place[1])
    assert np.diff(heights, 2).std() < 0.03 * np.diff(pelvis[:, 1], 2).std()


def test_a_character_who_is_put_elsewhere_is_not_lost():
    follower, far = Follower(1, 0), np.array([50.0, 9, 0])
    follower.step(np.array([0, 1.0, 0]), np.zeros(3), 0.01)
    assert np.abs(follower.step(far, np.zeros(3), 0.01).project(far, 1.5)[:2] - 0.5).max() < 0.5
