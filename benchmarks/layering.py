"""How well layers keep a walk's feet, hit their targets, and mend noisy trajectories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

import motiondb
from benchmarks.figures import Row
from motiondb import Aim, Excerpt, FollowPath, Layer, Motion, Projector, Trajectories
from motiondb.control.layers.clips import recording
from motiondb.control.layers.modules import Function
from motiondb.control.trajectories import KEYS, key_joints
from motiondb.diagnostics.measures import foot_slide
from motiondb.kernels import Floats
from motiondb.motion import ground, kinematics, signals
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import lineage
from motiondb.motion.take import Take
from motiondb_preprocessing import build

AIMS, AIM_METRES = 40, 0.25
NOISE_METRES, NOISE_SECONDS = 0.05, 0.15  # on each axis, and the width of its Gaussian blur
IK_ROUNDS, IK_DAMPING = 12, 0.2
HELD_OUT = 1 / 3
FPS = 60


def figures(mocap: Path, seed: int) -> Iterator[Row]:
    """Each figure's name, its value and the most that is allowed."""
    random = np.random.default_rng(seed)
    martial = [_performed(path) for path in sorted((mocap / "martial").glob("*.bvh"))]
    boxing, waving = (
        _performed(mocap / "martial/17_10.bvh"),
        _performed(mocap / "gestures/14_24.bvh"),
    )
    corners = np.cumsum(random.uniform((-3, 2), (3, 5), (5, 2)), axis=0)
    db = build(mocap / "locomotion", mirror=True)
    walk = motiondb.stitch(motiondb.query(db, FollowPath(corners, speed=1.2)))
    yield from _over_a_walk("boxing", walk, boxing, "upper_body")
    yield from _over_a_walk("waving", walk, waving, "arms")
    for name, strikes in (("boxing", boxing), ("punching", martial[0])):
        yield from _aims(name, strikes, Projector(*martial), random)
    yield from _projected([motiondb.retarget(one, martial[1]) for one in martial], random)


def _performed(path: Path) -> Motion:
    excerpt = Excerpt(motiondb.load(path))
    return motiondb.resample(excerpt.motion[excerpt.frames], FPS)


def _hands(motion: Motion) -> Floats:
    """As the chest sees them."""
    turns, places = motion.transforms_of(
        motion.skeleton.having("chest", "left_wrist", "right_wrist")
    )
    return rot.rotate(rot.inverse(turns[:, :1]), places[:, 1:] - places[:, :1])


def _over_a_walk(name: str, walk: Motion, gesture: Motion, mask: str) -> Iterator[Row]:
    result = motiondb.layer(walk, Layer(gesture, mask=mask))
    yield (
        f"{name} over a walk: slide beside the walk's",
        foot_slide(result).mean() / foot_slide(walk).mean(),
        1.1,
    )
    asked = _hands(motiondb.retarget(gesture, walk))[: len(walk)]
    yield f"{name} over a walk: worst hand, cm", 100 * rot.length(_hands(result) - asked).max(), 3


def _aims(
    name: str, strikes: Motion, projector: Projector, random: np.random.Generator
) -> Iterator[Row]:
    """At the frames in which a hand is farthest out, after a quick move."""
    hands, lead, landings = _hands(strikes), round(0.7 * FPS), []
    for side, own in zip(("left", "right"), hands.swapaxes(0, 1), strict=True):
        reach = rot.length(own)
        for frame in range(lead, len(strikes) - lead):
            near = reach[frame - lead // 2 : frame + lead // 2]
            if reach[frame] == near.max() and reach[frame] - near.min() > 0.15:
                landings.append((f"{side}_wrist", frame))
    misses, beyond, slides = [], [], []
    for number in random.integers(len(landings), size=AIMS):
        role, frame = landings[number]
        clip, joint = strikes[frame - lead : frame + lead], strikes.skeleton.roles[role]
        away = rot.normalized(random.normal(size=3)) * AIM_METRES * random.random() ** (1 / 3)
        target = clip.world_positions[lead, joint] + away
        result = motiondb.layer(clip, Aim(role, target, lead / FPS), projector=projector)
        misses.append(100 * rot.length(result.world_positions[lead, joint] - target))
        beyond.append(projector.beyond_limits(result).max())
        feet = clip.skeleton.having("left_ankle", "left_toe", "right_ankle", "right_toe")
        slides.append(100 * rot.length(result.places_of(feet) - clip.places_of(feet)).max())
    yield f"{AIMS} aims of {name}: worst miss, cm", max(misses), 1
    yield f"{AIMS} aims of {name}: worst joint beyond its limits, degrees", max(beyond), 1e-3
    yield f"{AIMS} aims of {name}: farthest move of a foot, cm", max(slides), 0.5


def _projected(clips: Sequence[Motion], random: np.random.Generator) -> Iterator[Row]:
    cuts = [round((1 - HELD_OUT) * len(clip)) for clip in clips]
    known = [clip[:cut] for clip, cut in zip(clips, cuts, strict=True)]
    trials = {
        "the end of each take": [
            (known, clip[cut:]) for clip, cut in zip(clips, cuts, strict=True)
        ],
        "each whole take": [([c for c in clips if c is not clip], clip) for clip in clips],
    }
    for name, pairs in trials.items():
        errors = np.array([projection_errors(*pair, random) for pair in pairs])
        ours, own, plain = np.average(errors, axis=0, weights=[len(held) for _, held in pairs])
        for peer, theirs in (("plain IK", plain), ("IK within the limits", own)):
            yield (
                f"projector, without {name}: {ours:.1f} cm beside {theirs:.1f} of {peer}",
                ours / theirs,
                0.7,
            )


def projection_errors(
    known: Sequence[Motion], held: Motion, random: np.random.Generator
) -> list[float]:
    """The mean over all joints in cm: of the projector, of the `joints` method, and of plain IK."""
    projector, noisy = Projector(*known, *map(motiondb.mirror, known)), _noisy(held, random)
    lift = np.array([0, recording(known[0]).reel.floor - (floor := recording(held).reel.floor), 0])
    results = [
        motiondb.layer(
            noisy, seconds=held.seconds, method=method, projector=projector
        ).world_positions
        - lift
        for method in ("projected", "joints")
    ]
    asked = noisy(np.arange(len(held)) / FPS)
    goals = np.stack([asked[role] for role in Trajectories.roles], axis=1)
    results.append(
        ground.placed(
            plain_ik(known[0], goals), np.asarray(asked["root"]), floor, [0]
        ).world_positions
    )
    return [100 * rot.length(one - held.world_positions).mean() for one in results]


def plain_ik(like: Motion, goals: Floats) -> Motion:
    """Damped least squares on every joint, in each frame from the mean pose of `like`."""
    poses, skeleton, count = Take.of(like).poses, like.skeleton, len(goals)
    turns = np.tile(rot.mean(poses.rotations), (count, 1, 1))
    shifts, keys = np.tile(poses.translations.mean(axis=0), (count, 1, 1)), key_joints(skeleton)
    moves = np.array(
        [np.isin(range(len(skeleton)), lineage(skeleton.parents, key)) for key in keys]
    )
    for _ in range(IK_ROUNDS):
        world, places = kinematics.forward(skeleton.parents, turns, shifts)
        arms = (places[:, keys, None] - places[:, None]) * moves[..., None]
        rates = (
            np.cross(np.eye(3), arms[..., None, :])
            .transpose(0, 1, 4, 2, 3)
            .reshape(count, 3 * KEYS, -1)
        )
        rates = np.dstack([rates, np.tile(np.eye(3), (count, KEYS, 1))])
        system = rates @ rates.swapaxes(1, 2) + IK_DAMPING**2 * np.eye(3 * KEYS)
        forces = np.linalg.solve(system, (goals - places[:, keys]).reshape(count, -1, 1))
        steps = (rates.swapaxes(1, 2) @ forces).reshape(count, -1, 3)
        own = rot.rotate(rot.inverse(world), steps[:, :-1])
        turns = rot.multiply(turns, rot.about(rot.normalized(own), rot.length(own)))
        shifts[:, 0] += steps[:, -1]
    return Motion(skeleton, turns, shifts, FPS)


def _noisy(motion: Motion, random: np.random.Generator) -> Function:
    keys = recording(motion).reel.keys[:, : KEYS + 1].copy()
    noise = signals.smooth(random.normal(size=(len(keys) + 2 * FPS, KEYS, 3)), NOISE_SECONDS * FPS)
    keys[:, :KEYS] += noise[FPS:-FPS] * NOISE_METRES / noise[FPS:-FPS].std()
    curve = CubicSpline(np.arange(len(keys)) / FPS, keys)

    def trajectories(times: Floats) -> dict[str, Floats]:
        own = curve(np.clip(times, 0, curve.x[-1])).swapaxes(0, 1)
        return dict(zip((*Trajectories.roles, "root"), own, strict=True))

    return trajectories
