import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from motiondb.diagnostics.band_energy import band_levels, seam_band_levels
from motiondb.diagnostics.measures import acceleration, foot_slide, seam_quality
from motiondb.joins.bands import band_edges
from motiondb.joins.stitcher import stitch_explained


def carried(clips, course, fps=60, seconds=2):
    """A standing pose, moved rigidly by `course(times)`."""
    times = np.arange(round(seconds * fps))[:, None] / fps
    still = clips["idle"].motion.at(np.zeros(len(times), int))
    translations = still.translations.copy()
    translations[:, 0] += course(times)
    return replace(still, translations=translations, fps=fps)


@pytest.mark.parametrize("fps", [24, 30, 60, 120])
@pytest.mark.parametrize("speed", [0, 0.1, 3])
def test_a_dragged_body_slides_at_the_speed_it_is_dragged(clips, fps, speed):
    motion = carried(clips, lambda t: t * [0.6 * speed, 0, 0.8 * speed], fps)
    assert foot_slide(motion) == pytest.approx(speed, abs=1e-9)


def test_a_planted_walk_does_not_slide(clips):
    assert foot_slide(clips["walk"].motion).mean() < 0.01


def test_feet_in_flight_do_not_slide(clips):
    motion = carried(
        clips, lambda t: t * [0, 0, 1] + np.maximum(0.4 - 4.9 * (t - 1) ** 2, 0) * [0, 1, 0]
    )
    slide = foot_slide(motion)
    assert not slide[45:76].any()
    assert slide[:35] == pytest.approx(1)


def test_a_dip_below_the_floor_does_not_hide_the_slide_around_it(clips):
    motion = carried(clips, lambda t: t * [0, 0, 1] - (np.abs(t - 1) < 0.02) * [0, 0.1, 0])
    assert foot_slide(motion)[30:50] == pytest.approx(1)


def test_a_body_with_no_feet_does_not_slide(clips):
    motion = carried(clips, lambda t: t * [0, 0, 1])
    assert not foot_slide(replace(motion, skeleton=replace(motion.skeleton, roles={}))).any()


@pytest.mark.parametrize("fps", [24, 60, 120])
def test_a_falling_body_accelerates_at_g(clips, fps):
    assert acceleration(carried(clips, lambda t: t**2 * [0, -4.905, 0], fps)) == pytest.approx(9.81)


@pytest.mark.parametrize("frames", [1, 2, 3, 4])
def test_every_frame_of_a_very_short_motion_is_measured(clips, frames):
    for measure in (foot_slide, acceleration):
        values = measure(clips["walk"].motion[:frames])
        assert values.shape == (frames,)
        assert np.isfinite(values).all()


def test_a_join_is_far_smoother_than_its_cut(clips):
    (seam,) = seam_quality(stitch_explained([clips["walk"].motion[:90], clips["run"].motion[:90]]))
    assert (seam.frame, seam.seconds) == (90, 1.5)
    assert seam.peak_acceleration < seam.cut_peak_acceleration / 2
    assert {type(value) for value in asdict(seam).values()} == {int, float}
    json.dumps(asdict(seam), allow_nan=False)


def test_a_seams_slide_is_the_distance_within_three_tenths_of_a_second(clips):
    motion = carried(clips, lambda t: t * [0, 0, 0.1])
    (seam,) = seam_quality(stitch_explained([motion[:60], motion[60:]], method="cut"))
    assert seam.slide_cm == pytest.approx(6, abs=0.01)


def test_a_seam_is_not_blamed_for_its_neighbours_pop(clips):
    walk, run = clips["walk"].motion, clips["run"].motion
    clean, rough = seam_quality(stitch_explained([walk[:90], walk[90:102], run[:90]], method="cut"))
    assert clean.peak_acceleration < rough.peak_acceleration / 3


def test_one_piece_has_no_seams(clips):
    assert seam_quality(stitch_explained([clips["walk"].motion])) == []


@pytest.mark.parametrize("hertz", [0.5, 5.5, 22])
def test_a_vibration_lies_in_the_band_of_its_frequency(clips, hertz):
    levels = band_levels(carried(clips, lambda t: np.sin(2 * np.pi * hertz * t) * [0, 0.01, 0]))
    low, high = band_edges(60)[levels.argmax()]
    assert low < hertz < high


def test_the_cut_adds_fine_energy_and_the_join_takes_it_out(clips):
    result = stitch_explained([clips["walk"].motion[:90], clips["squats"].motion[:90]])
    sources, cut, joined = (levels[-1] for levels in seam_band_levels(result))
    assert cut > 5 * max(sources, joined)
