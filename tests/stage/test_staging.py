from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

import motiondb
from motiondb import Actor, Motion, Prop, Skeleton
from motiondb.motion import rotations as rot
from motiondb.motion.motion import turned
from motiondb.motion.space import Space
from motiondb.stage.overlays import PATH, SEAM, Overlays, overlays_named
from motiondb.stage.staging import Staging
from support import elsewhere, random_frames, under_root, with_other_axes


def vertices(figure):
    model, found = figure.model, []
    for surface in model.surfaces:
        rows = figure.joints[0, model.joints]
        rows = np.einsum("sij,sjk->sik", rows, np.pad(model.matrices, ((0, 0), (0, 1), (0, 0))))
        rows[..., 3] += figure.joints[0, model.joints, :, 3]
        blended = np.einsum("vk,vkij->vij", surface.weights, rows[surface.slots])
        found.append(np.einsum("vij,vj->vi", blended[..., :3], surface.places) + blended[..., 3])
    return np.vstack(found)


def mannequin(motion, time=0.0):
    return vertices(Staging([Actor(motion)]).figures(time)[0])


def test_the_mannequin_stands_on_the_floor_and_is_seven_to_eight_heads_tall(clips):
    idle = elsewhere(clips["idle"].motion, 0, (0, 0.7, 0))
    staging = Staging([Actor(idle)])
    heights = vertices(staging.figures(0)[0])[:, 1]
    head = np.ptp(staging.cast[0].part.boxes[idle.skeleton.roles["head"]], axis=0)[1]
    assert heights.min() == pytest.approx(0, abs=0.01)
    assert 6.5 < heights.max() / head < 8.2


def test_the_mannequin_is_the_same_whatever_the_rigs_axes_root_and_size(clips):
    walk = clips["walk"].motion
    usual = mannequin(walk, 1)
    other = under_root(with_other_axes(walk, random_frames(walk)), rot.yaw(1.0))
    assert KDTree(usual).query(mannequin(other, 1))[0].max() < 0.05
    giant = Motion(
        walk.skeleton.scaled(30, Space()), walk.rotations, 30 * walk.translations, walk.fps
    )
    np.testing.assert_allclose(mannequin(giant, 1), 30 * usual, atol=0.01)


def test_a_skeleton_with_no_roles_gets_capsules_above_the_floor(clips):
    walk = clips["walk"].motion[:9]
    point = Motion(Skeleton(("$",), [-1], np.zeros((1, 3))), [[[0, 0, 0, 1]]], [[[0, 5, 0]]], 30)
    for motion in (point, replace(walk, skeleton=replace(walk.skeleton, roles={}))):
        assert -0.05 < mannequin(motion)[:, 1].min() < 0.05


def pelvises(staging, time):
    return np.vstack([figure.joints[:, 0, :, 3] for figure in staging.figures(time)])


def test_motions_from_anywhere_walk_side_by_side_or_over_each_other(clips):
    actors = [Actor(clips["walk"].motion), Actor(elsewhere(clips["walk"].motion))]
    for layout, least, most in (("side", 0.9, 1.6), ("ghost", 0, 0.02), ("world", 3, 30)):
        staging = Staging(actors, layout=layout)
        assert all(least <= pdist(pelvises(staging, time))[0] < most for time in (0, 4))
        assert (staging.cast[1].actor.opacity < 1) == (layout == "ghost")


def test_a_crowd_keeps_its_distance_and_is_out_of_step(clips):
    staging = Staging([Actor(clips["walk"].motion)], crowd=50)
    assert min(pdist(pelvises(staging, time)).min() for time in (0, staging.seconds)) > 0.7
    assert len({one.frame_at(0) for one in staging.cast}) > 25
    assert (
        max(one.frame_at(staging.seconds - 0.05) for one in staging.cast)
        < len(clips["walk"].motion) - 1
    )


def test_places_are_on_the_sources_own_ground_axes(clips):
    idle = clips["idle"].motion
    z_up = replace(idle, skeleton=replace(idle.skeleton, space=Space(1, "z")))
    actor, prop = Actor(turned(z_up, rot.IDENTITY), place=(2, 3)), Prop(box=(1, 1, 1), place=(2, 3))
    np.testing.assert_allclose(
        pelvises(Staging([actor], [prop]), 0)[:, ::2], [[2, -3]] * 2, atol=0.03
    )


def test_a_held_prop_goes_with_its_joint(clips):
    run = clips["run"].motion
    staging = Staging([Actor(run)], [Prop(box=(0.1, 0.1, 0.1), joint="left_wrist", place=(0.1, 0))])
    wrist, elbow = run.skeleton.having("left_wrist", "left_elbow")
    for time in (0, 0.31, 1):
        body, prop = (figure.joints[0, :, :, 3] for figure in staging.figures(time))
        onward = body[wrist] + 0.1 * rot.normalized(body[wrist] - body[elbow])
        assert rot.length(prop[0] - onward) < 0.04


def test_overlays_show_the_asked_path_the_steps_so_far_and_each_seam(db):
    plan = motiondb.query(db, motiondb.FollowPath([(0, 0), (0, 3), (3, 3)], speed=1.2))
    staging = Staging([Actor(plan)])
    part, overlays = staging.cast[0].part, Overlays(staging.cast, overlays_named("all"))
    early, late = (overlays.marks(time).on_floor for time in (1, staging.seconds))
    path, seams = (late[(late[:, 8:11] == ink).all(axis=1)] for ink in (PATH, SEAM))
    assert np.minimum(np.abs(path[:, 0]), np.abs(path[:, 2] - 3)).max() < 1e-9
    assert len(seams) == len(plan.pieces) - 1
    prints = late[late[:, 11] < 1]
    assert 7 <= len(prints) <= 14 and len(late) - len(early) >= 5
    ankles = part.source.world_positions[
        :, part.source.skeleton.having("left_ankle", "right_ankle")
    ]
    gaps = rot.length(prints[:, None, None, [0, 2]] - ankles[..., ::2]).min(axis=(1, 2))
    assert gaps.max() < 0.03
    frame, clip = overlays.lines(0.1)
    assert frame == "frame 6   0.10 s" and clip.startswith(plan.pieces[0].source)
