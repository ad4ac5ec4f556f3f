from dataclasses import replace

import numpy as np

import motiondb
from motiondb import Intent, Matcher
from motiondb.motion import rotations as rot
from motiondb_preprocessing import build
from steering import DT, clips_of, going, run


def test_an_action_enters_late_in_its_lead_in_and_plays_whole_once(db):
    poses = run(Matcher(db), (2, going(3)), (14, going(3, action="squats")))
    own = [
        at
        for at, clip in enumerate(clips_of(db, poses))
        if clip == "squats.bvh" and poses[at].acting
    ]
    assert 120 < own[0] <= 182 and own == list(range(own[0], own[-1] + 1))
    assert np.hypot(*poses[own[0]].velocity) < 1.5  # it has slowed for it
    clip = db.clips[db.clip_numbers[int(poses[own[0]].frame)]]
    heights = db.take(clip.start, clip.stop).poses.world_positions[:, 0, 1]
    low = clip.start + np.flatnonzero(heights < heights.max() - 0.1)
    assert clip.start < poses[own[0]].frame < low[0] and poses[own[-1]].frame > low[-1]
    assert poses[own[-1]].jumps == poses[own[0]].jumps
    assert not poses[-1].acting and np.hypot(*poses[-1].velocity) > 2.5


def test_an_action_asked_for_during_another_follows_it(db):
    poses = run(
        Matcher(db), (0.5, Intent(action="squats")), (DT, Intent(action="twists")), (25, Intent())
    )
    acted = [clip for clip, pose in zip(clips_of(db, poses), poses, strict=True) if pose.acting]
    assert list(dict.fromkeys(acted)) == ["squats.bvh", "twists.bvh"]


def test_an_action_can_be_broken_off(db):
    matcher = Matcher(db)
    assert run(matcher, (2, Intent(action="squats")))[-1].acting
    matcher.cancel_action()
    pose = run(matcher, (1.5, going(1.2, action="squats")))[-1]
    assert not pose.acting and pose.velocity[1] > 1


def test_an_action_leaps_over_a_glitch(clips, library, tmp_path):
    squats = clips["squats"].motion
    rotations = squats.rotations.copy()
    rotations[250:290, 0] = rot.normalized(np.random.default_rng(0).normal(size=(40, 4)))
    motiondb.save(replace(squats, rotations=rotations), tmp_path / "squats.bvh")
    db = build(tmp_path, library / "walk.bvh")
    frames = [int(p.frame) for p in run(Matcher(db), (12, Intent(action="squats"))) if p.acting]
    glitch = np.flatnonzero(~db.sound)
    assert db.sound[frames].all() and frames[0] < glitch[0] and frames[-1] > glitch[-1] + 60
    plan = motiondb.match(db, motiondb.Stick([0, 12], np.zeros((2, 2)), actions=["squats", ""]))
    assert [piece.reason for piece in plan.pieces[1:3]] == ["action squats", "glitch"]
