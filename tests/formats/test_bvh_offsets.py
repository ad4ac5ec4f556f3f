"""Offsets that suit both readings of a position channel: replacing the offset, or added to it."""

from dataclasses import replace

import numpy as np
import pytest

import motiondb
from support import assert_same_places, under_root

PLACED = ("Xposition", "Yposition", "Zposition", "Zrotation", "Xrotation", "Yrotation")


@pytest.fixture
def walk(clips):
    return clips["walk"].motion[:30]


def rewritten(motion, folder):
    motiondb.save(motion, folder / "a.bvh")
    again = motiondb.load(folder / "a.bvh")
    assert_same_places(again, motion, 1e-6)
    return again.skeleton


def test_the_joints_that_only_place_the_body_get_no_offset(walk, tmp_path):
    skeleton = rewritten(under_root(walk), tmp_path)
    assert not skeleton.offsets[:2].any()
    np.testing.assert_allclose(skeleton.offsets[2:], walk.skeleton.offsets[1:], atol=1e-8)


def test_a_rig_with_position_channels_on_its_bones_is_left_as_it_is(walk, tmp_path):
    own = replace(walk.skeleton, channels=(PLACED,) * len(walk.skeleton))
    skeleton = rewritten(replace(walk, skeleton=own), tmp_path)
    assert skeleton.channels == own.channels
    np.testing.assert_allclose(skeleton.offsets, own.offsets, atol=1e-8)


def test_a_still_bone_needs_no_channel_though_it_was_bound_at_another_length(walk, tmp_path):
    bound = replace(walk.skeleton, offsets=1.01 * walk.skeleton.offsets)
    skeleton = rewritten(replace(walk, skeleton=bound), tmp_path)
    assert [len(own) for own in skeleton.channels] == [6] + [3] * (len(skeleton) - 1)
