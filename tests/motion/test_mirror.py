from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion.mirror import Symmetry, find_partners
from motiondb.motion.skeleton import SIDES
from motiondb_datasets import gait
from support import (
    assert_same_places,
    assert_same_rotations,
    random_frames,
    renamed,
    under_root,
    with_other_axes,
)

WALK = gait(speed=1.3, turn_rate=0.4, seconds=3).motion
RIGS = {
    "T-pose": WALK,
    "any axes": with_other_axes(WALK, random_frames(WALK)),
    "below a turned root": under_root(WALK, rot.about([1, 0, 0], -np.pi / 2)),
    "numbered": renamed(WALK, lambda joint, _: f"j{joint}"),
}


@pytest.mark.parametrize("rig", RIGS)
def test_a_mirror_image_is_the_reflection_on_the_same_bones(rig):
    motion = RIGS[rig]
    image = motiondb.mirror(motion)
    reflected = motion.world_positions[:, find_partners(motion.skeleton)] * [-1, 1, 1]
    np.testing.assert_allclose(image.world_positions, reflected, atol=0.003)
    np.testing.assert_allclose(image.translations[:, 2:], motion.translations[:, 2:], atol=1e-9)


@pytest.mark.parametrize("rig", RIGS)
def test_mirroring_twice_changes_nothing(rig):
    symmetry = Symmetry.of(RIGS[rig])
    again = symmetry.apply(symmetry.apply(RIGS[rig]))
    assert_same_rotations(again.rotations, RIGS[rig].rotations)
    assert_same_places(again, RIGS[rig])


def test_a_still_root_stays_as_it_is():
    motion = RIGS["below a turned root"]
    assert_same_rotations(motiondb.mirror(motion).rotations[:, 0], motion.rotations[:, 0])


def test_the_twist_of_limbs_is_mirrored_on_any_axes():
    frames = random_frames(WALK)
    expected = with_other_axes(motiondb.mirror(WALK), frames)
    assert_same_rotations(motiondb.mirror(RIGS["any axes"]).rotations, expected.rotations, 0.15)


def test_limbs_with_no_roles_and_no_sides_in_their_names_are_paired_by_shape():
    skeleton = replace(RIGS["numbered"].skeleton, roles={})
    np.testing.assert_array_equal(find_partners(skeleton), find_partners(WALK.skeleton))


def test_a_contact_on_one_side_only_goes_to_the_other():
    left, right = (WALK.skeleton.names[WALK.skeleton.joint(f"{s}_wrist")] for s in SIDES)
    labels = motiondb.Labels.of_clip("a", np.arange(float(len(WALK))))
    holding = WALK.with_labels(replace(labels, contacts={left: np.ones(len(WALK))}))
    contacts = motiondb.mirror(holding).labels.contacts
    assert {joint: own.mean() for joint, own in contacts.items()} == {left: 0, right: 1}
