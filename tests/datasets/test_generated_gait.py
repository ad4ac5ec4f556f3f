import numpy as np
import pytest

from motiondb import MotiondbError
from motiondb.motion import rotations as rot
from motiondb_datasets import gait

FEET = ("left_ankle", "left_toe", "right_ankle", "right_toe")


def track(clip, role):
    return clip.motion.world_positions[:, clip.motion.skeleton.joint(role)]


@pytest.mark.parametrize(
    ("speed", "turn_rate", "size"),
    [(0.6, 0, 1), (1.2, 0.5, 1), (1.8, -0.8, 1), (3, 0.6, 1), (4, 0, 1), (1, -0.4, 0.6)],
)
def test_the_asked_speed_and_turn_rate_are_reached(speed, turn_rate, size):
    clip = gait(speed=speed, turn_rate=turn_rate, size=size, seconds=10)
    # From one left step to another, the pelvis's sway cancels.
    frames = np.flatnonzero(np.diff(clip.contacts[:, 1].astype(int)) > 0)
    x, _, z = np.diff(track(clip, "pelvis")[frames], axis=0).T
    seconds = np.diff(frames) / 60
    arcs = np.hypot(x, z) / np.sinc(turn_rate * seconds / (2 * np.pi))
    assert arcs.sum() / seconds.sum() == pytest.approx(speed, rel=0.02)
    turned = np.diff(np.unwrap(np.arctan2(x, z))).sum()
    assert turned / seconds[1:].sum() == pytest.approx(turn_rate, abs=0.01)


@pytest.mark.parametrize("speed", [0.2, 0.5, 1.0, 1.5, 1.9, 2.0, 2.1, 2.5, 3.5, 5.0])
@pytest.mark.parametrize("share", [0, 0.4, -1])
def test_feet_are_planted_and_above_the_floor_over_the_whole_range(speed, share):
    clip = gait(speed=speed, turn_rate=share * min(2, 5 / speed), seconds=2, fps=240)
    motion = clip.motion
    feet = np.stack([track(clip, role) for role in FEET], axis=1)
    marked = clip.contacts[1:] & clip.contacts[:-1]
    assert marked.any(axis=0).all()
    assert rot.length(np.diff(feet, axis=0))[marked].max() < 1e-12
    for joint, offset in motion.skeleton.end_sites:
        reach = rot.rotate(motion.world_rotations[:, joint], offset)
        assert (motion.world_positions[:, joint] + reach)[:, 1].min() > 0


def test_only_a_run_has_a_flight_phase():
    def clearance(clip):
        return np.minimum(track(clip, "left_toe")[:, 1], track(clip, "right_toe")[:, 1]).max()

    assert clearance(gait(speed=1.2)) < 0.03 < 0.05 < clearance(gait(speed=3))


@pytest.mark.parametrize("speed", [1.2, 3])
def test_each_arm_swings_against_its_leg(speed):
    clip = gait(speed=speed)
    hands = track(clip, "left_wrist") - track(clip, "right_wrist")
    feet = track(clip, "left_ankle") - track(clip, "right_ankle")
    assert np.corrcoef(hands[:, 2], feet[:, 2])[0, 1] < -0.9


def test_a_runner_leans_into_a_turn():
    clip = gait(speed=3, turn_rate=0.8, seconds=2)
    rise = track(clip, "right_shoulder") - track(clip, "left_shoulder")
    assert rise[:, 1].mean() > 0.04


@pytest.mark.parametrize("size", [1, 1.3])
def test_another_frame_rate_samples_the_same_motion(size):
    slow, fast = (gait(speed=1.4, turn_rate=0.3, seconds=2, fps=f, size=size) for f in (50, 2000))
    assert (len(slow.motion), len(fast.motion)) == (100, 4000)
    assert np.abs(fast.motion.world_positions[::40] - slow.motion.world_positions).max() < 1e-9
    assert np.array_equal(fast.contacts[::40], slow.contacts)


@pytest.mark.parametrize("speed", [0.6, 1.2, 3])
def test_acceleration_has_no_jumps(speed):
    def largest_change(fps):
        motion = gait(speed=speed, turn_rate=0.5, seconds=1.5, fps=fps).motion
        return rot.length(np.diff(motion.world_positions, 3, axis=0)).max() * fps**2

    # A jump would be the same size however finely it is sampled.
    assert largest_change(2000) < 0.4 * largest_change(500)


def test_detail_follows_the_seed_and_leaves_the_feet_alone():
    plain, noisy, other = gait(speed=1.2, detail=0), gait(speed=1.2), gait(speed=1.2, seed=1)
    assert np.array_equal(noisy.motion.rotations, gait(speed=1.2).motion.rotations)
    assert np.array_equal(track(plain, "left_toe"), track(noisy, "left_toe"))
    for clip in (plain, other):
        assert 1e-3 < np.abs(track(clip, "left_wrist") - track(noisy, "left_wrist")).max() < 0.06


def test_detail_has_energy_from_6_to_12_hertz_and_none_above():
    plain, noisy = (track(gait(speed=1.2, seconds=8, detail=d), "head")[:, 0] for d in (0, 1))
    spectrum = np.abs(np.fft.rfft((noisy - plain) * np.hanning(len(plain))))
    hertz = np.fft.rfftfreq(len(plain), 1 / 60)
    assert spectrum[(hertz > 6) & (hertz < 12)].max() > 100 * spectrum[hertz > 16].max()


@pytest.mark.parametrize(
    "request_", [{"speed": 0}, {"speed": 9}, {"turn_rate": 3}, {"seconds": 0}, {"size": np.nan}]
)
def test_what_a_person_cannot_do_is_refused(request_):
    with pytest.raises(MotiondbError, match="Give a value"):
        gait(**{"speed": 1.2} | request_)
