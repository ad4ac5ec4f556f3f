"""Skeletons that are no bipeds, and bodies that rest on more than the floor."""

from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import Excerpt, FollowCurves, query, stitch
from motiondb.decode.follow_curves import measure_curves
from motiondb.motion import contacts, ground, signals
from motiondb.motion import rotations as rot
from motiondb_datasets import gait
from motiondb_preprocessing import build
from support import slide_cm

pytestmark = pytest.mark.filterwarnings("ignore:.*(is assumed|unlike poses)")


def snake(hertz, seconds=5):
    time = np.arange(30 * seconds) / 30
    offsets = np.tile([0, 0, 0.15], (8, 1)) * (np.arange(8) > 0)[:, None]
    skeleton = motiondb.Skeleton(tuple(f"rib{i}" for i in range(8)), np.arange(8) - 1, offsets)
    rotations = rot.yaw(0.3 + 0.25 * np.sin(2 * np.pi * hertz * time[:, None] - np.arange(8)))
    translations = np.tile(offsets, (len(time), 1, 1))
    translations[:, 0, 0] = 0.3 * time
    return motiondb.Motion(skeleton, rotations, translations, 30)


def test_a_snake_builds_stitches_answers_curves_and_is_plotted(tmp_path):
    for hertz in (0.53, 0.71, 1.07):
        motiondb.save(snake(hertz), tmp_path / f"{hertz}.bvh")
    db = build(tmp_path, mirror=True)
    assert not db.skeleton.roles
    wanted = FollowCurves.of(snake(0.8, 8), columns=["rib3.angle", "rib6.angle"])
    plan = query(db, wanted)
    assert max(fit.error for fit in plan.fits[:2]) < 3
    joined = stitch(tmp_path / "0.53.bvh", tmp_path / "1.07.bvh")
    assert np.abs(np.diff(measure_curves(joined, ["rib3.angle"])[:, 0])).max() < 4
    motiondb.plot(plan, tmp_path / "plan.png")
    motiondb.plot(db, tmp_path / "db.png")


def centaur(clip):
    """Two pairs of the generated legs on a level trunk, with names that say nothing."""
    motion, old = clip.motion, clip.motion.skeleton
    legs = [j for side in ("left", "right") for j in old.limb(side, ("hip", "knee", "ankle"))]
    joints = [0, *legs, 0, *legs]
    parents = [-1, 0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 7, 11, 12]
    rotations, translations = (
        motion.rotations[:, joints].copy(),
        motion.translations[:, joints].copy(),
    )
    rotations[:, 7] = rot.IDENTITY
    translations[:, 7] = rot.rotate(rot.inverse(rotations[:, 0]), [0, 0, 0.9])
    offsets = translations[0] * (np.arange(14) > 0)[:, None]
    skeleton = motiondb.Skeleton(tuple(f"b{i}" for i in range(14)), np.array(parents), offsets)
    return motiondb.Motion(skeleton, rotations, translations, motion.fps)


def test_feet_that_a_rig_file_names_are_planted(tmp_path):
    slow, brisk = gait(speed=0.6, seconds=6), gait(speed=1.7, seconds=5)
    for name, clip in (("slow", slow), ("brisk", brisk)):
        motiondb.save(centaur(clip), tmp_path / f"{name}.bvh")
    (tmp_path / "rig.toml").write_text('units = "m"\nfeet = ["b3", "b6", "b10", "b13"]\n')
    cuts = [
        np.flatnonzero(np.diff(c.contacts[:, 0].astype(int)) == 1)[2] + 10 for c in (slow, brisk)
    ]
    resting = np.vstack([slow.contacts[: cuts[0]], brisk.contacts[cuts[1] :]])[:, [0, 2, 0, 2]]

    def slide(rig):
        first, second = (
            motiondb.load(tmp_path / f"{n}.bvh", rig=rig, units="m") for n in ("slow", "brisk")
        )
        result = stitch(Excerpt(first, 0, cuts[0]), Excerpt(second, cuts[1], 300))
        moves = rot.length(np.diff(result.world_positions[:, [3, 6, 10, 13], ::2], axis=0))
        return (moves * (resting[1:] & resting[:-1])).sum()

    assert slide(tmp_path / "rig.toml") < 0.5 * slide(None)
    db = motiondb.save_database(
        build(tmp_path, rig=tmp_path / "rig.toml", mirror=True), tmp_path / "db.h5"
    )
    assert motiondb.open_database(db.path).contacts.shape[1] == 8
    motiondb.plot(query(db, FollowCurves([0, 6], {"speed": [1.2, 1.2]})), tmp_path / "plan.png")


def test_a_rig_file_for_one_rig_leaves_the_others_in_a_folder_alone(clips, tmp_path):
    walk = clips["walk"].motion
    names = tuple(f"b{joint}" for joint in range(len(walk.skeleton)))
    motiondb.save(replace(walk, skeleton=replace(walk.skeleton, names=names)), tmp_path / "a.bvh")
    motiondb.save(clips["run"].motion, tmp_path / "b.bvh")
    (tmp_path / "rig.toml").write_text('[roles]\nspine = "b1"\n')
    with pytest.warns(motiondb.MotiondbWarning, match=r"b\.bvh: it lacks joints"):
        db = build(tmp_path, rig=tmp_path / "rig.toml")
    assert (len(db.clips), db.skeleton.roles["spine"]) == (2, 1)


def test_a_clip_that_only_lies_down_takes_the_up_axis_of_its_rigs_other_clips(clips, tmp_path):
    idle = clips["idle"].motion
    idle = replace(
        idle, skeleton=replace(idle.skeleton, space=replace(idle.skeleton.space, up="z"))
    )
    motiondb.save(idle, tmp_path / "stand.bvh")
    motiondb.save(
        ground.moved(idle, rot.about([0, 0, 1], np.pi / 2), np.array([5, 0.2, 3]), [0]),
        tmp_path / "lie.bvh",
    )
    db = build(tmp_path)
    heights = db.take(0, db.clip("lie").stop).poses.world_positions[..., 1]
    assert np.ptp(heights) < 0.7


def test_a_platform_is_not_pulled_down_and_no_jump_enters_or_leaves_it(tmp_path):
    clip = gait(speed=1.0, seconds=12)
    height = 0.4 * signals.ease((np.minimum(np.arange(720), 720 - np.arange(720)) - 240) / 20)
    motiondb.save(
        ground.moved(clip.motion, rot.IDENTITY, np.outer(height, [0, 1, 0]), [0]),
        tmp_path / "a.bvh",
    )
    db = build(tmp_path)
    assert db.anchored[250:470].all()
    assert not db.anchored[:150].any()
    jumps = db.graph.sources != db.graph.targets
    assert not db.anchored[np.append(db.graph.sources[jumps], db.graph.targets[jumps])].any()
    played = stitch(motiondb.Plan(db, (motiondb.Piece("a", 5, 7),), 60, db.floor, 0.2))
    assert contacts.find_floor(played) == pytest.approx(0.4, abs=0.02)
    assert slide_cm(played, clip.contacts[300:420]) < 1
    walked = stitch(query(db, motiondb.FollowPath([(0, 0), (0, 20)])))
    assert np.ptp(walked.world_positions[:, 0, 1]) < 0.08
