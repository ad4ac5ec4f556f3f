from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion.space import UNITS, Space
from motiondb_datasets import gait
from support import assert_same_places, random_frames, renamed, with_other_axes

WALK = gait(speed=1.3, turn_rate=0.3, seconds=2).motion


def reloaded(motion, folder, **options):
    motiondb.save(motion, folder / "clip.bvh")
    return motiondb.load(folder / "clip.bvh", **options)


@pytest.mark.parametrize("up", ["y", "z", "-y", "x"])
@pytest.mark.parametrize("unit", UNITS)
def test_units_and_the_up_axis_are_detected(tmp_path, unit, up):
    space = Space(UNITS[unit], up)
    motion = reloaded(replace(WALK, skeleton=replace(WALK.skeleton, space=space)), tmp_path)
    assert motion.skeleton.space == space
    assert_same_places(motion, WALK, 1e-5)


def test_an_unusual_unit_is_assumed_with_a_warning_and_can_be_given(tmp_path):
    odd = replace(WALK, skeleton=replace(WALK.skeleton, space=Space(0.3)))
    with pytest.warns(motiondb.MotiondbWarning, match="--units"):
        assert reloaded(odd, tmp_path).skeleton.space.metres == pytest.approx(0.3, rel=0.1)
    assert_same_places(reloaded(odd, tmp_path, units=0.3), WALK, 1e-5)


@pytest.mark.parametrize("turn_axes", [False, True])
def test_roles_are_found_from_shape_where_names_say_nothing(tmp_path, turn_axes):
    motion = with_other_axes(WALK, random_frames(WALK)) if turn_axes else WALK
    found = reloaded(renamed(motion, lambda joint, _: f"bone{joint}"), tmp_path)
    assert found.skeleton.roles == WALK.skeleton.roles


def test_a_rig_file_overrules_what_is_detected(tmp_path):
    (tmp_path / "rig.toml").write_text('units = "cm"\n[roles]\nspine = "Spine"\nhead = ""\n')
    skeleton = reloaded(WALK, tmp_path, rig=tmp_path / "rig.toml").skeleton
    assert skeleton.names[skeleton.roles["spine"]] == "Spine"
    assert "head" not in skeleton.roles


def test_a_misspelt_joint_gets_a_suggestion():
    with pytest.raises(motiondb.MotiondbError, match="Did you mean 'LeftFoot'"):
        WALK.skeleton.joint("LeftFot")


def test_with_z_up_forward_is_minus_y():
    np.testing.assert_array_equal(np.array([2, -3]) @ Space(1, "z").ground_matrix, [2, 3])


def test_a_rig_file_whose_unit_belongs_to_another_rig_is_doubted(tmp_path):
    (tmp_path / "rig.toml").write_text('units = "cmu"\nfloor = -1\n')
    with pytest.warns(motiondb.MotiondbWarning, match="looks like cm with y up"):
        motion = reloaded(WALK, tmp_path, rig=tmp_path / "rig.toml")
    assert motiondb.describe(motion)["floor"] == -1
