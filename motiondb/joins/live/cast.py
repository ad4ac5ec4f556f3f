"""What the live player reads of a database, and the state of the characters that it plays.

A pose is one row of signals: each joint's rotation, the moving joints' translations, the root's
pace, and then SOLE values for each foot.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motiondb.database.database import Database
from motiondb.database.lazy import in_chunks
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import Support, feet
from motiondb.motion.ik import Limb
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import lineage
from motiondb.motion.take import Take
from motiondb.plan.plan import JoinSettings

Records = NDArray[Any]
Record = Any

RESTING = -1  # the frame of a character that holds the rest pose
PACE = 3
CONTACT, HEIGHT, VELOCITY, SOLE = 0, 2, 4, 8  # each for the ankle and the toe; velocities as x, z
STILL, CARRIED, BODY = range(3)  # a joint follows its parent, the root, or the root and the dip
CAPTURED, OFFSET, OFFSET_RATE, OFFSET_PUSH, SPARE, SPARE_RATE = range(6)
FADED = 7.5  # rate times seconds, when a transition has 2% of its offset left
SAMPLE_FRAMES = 2000

LEG = np.dtype(
    [
        *((name, "i8") for name in ("hip", "knee", "ankle", "toe")),
        ("hinge", "f8", 3),  # in the hip's frame
        ("clear", "f8", 2),  # the heights at which the ankle and toe rest
    ]
)
ROOT = np.dtype(
    [
        ("place", "c16"),
        ("velocity", "c16"),
        ("push", "c16"),  # added to the captured velocity, as the root sees it
        *((name, "f8") for name in ("heading", "steer", "tempo")),
        ("frame", "f8"),  # of the database, or RESTING
        *((name, "i8") for name in ("first", "last")),  # the frames of its clip
        *(
            (name, "f8")
            for name in ("lift", "dip", "dip_rate", "dip_goal", "age", "fading", "since_jump")
        ),
    ]
)
FOOT = np.dtype(
    [
        ("ankle", "c16"),  # where the pose last had them, before the offset
        ("toe", "c16"),
        ("offset", "c16"),
        ("drift", "c16"),  # the offset's velocity
        ("slope", "c16"),
        ("turn", "f8", 4),
        *((name, "f8") for name in ("twist", "twist_rate", "up", "up_rate", "rise", "bend")),
        ("hold", "f8"),
        ("stepping", "f8"),  # how far through a step on the spot, from 0 to 1
    ]
)
# The ground near a point: the place, its height, and its gradient.
PLANE = np.dtype([("place", "c16"), ("slope", "c16"), ("height", "f8")])


class Stock(NamedTuple):
    """The database as kernels read it."""

    rotations: Floats  # (frames, 4 * joints)
    translations: Floats  # (frames, 3 * moving joints)
    soles: Floats  # (frames, PACE + SOLE * feet)
    edges: Ints  # (clips + 1,)
    parents: Ints
    bones: Floats
    moving: Ints
    kinds: Ints  # (joints,) STILL, CARRIED or BODY
    needed: Ints  # the joints above and at the feet and the carried ones
    legs: Records
    rest: Floats  # the signals of the rest pose
    fps: float
    size: float
    floor: float
    fading: float  # per second, of a transition's offset
    locking: float  # 1 to lock the feet, or 0
    planting: float


class Cast(NamedTuple):
    """All that changes, with a row for each character."""

    roots: Records
    feet: Records  # (characters, feet)
    signals: Floats  # (characters, 6, signals)


class Posed(NamedTuple):
    """Each is (characters, joints, 3 or 4)."""

    rotations: Floats
    translations: Floats
    world_rotations: Floats
    world_positions: Floats

    @classmethod
    def room_for(cls, count: int, joints: int) -> Posed:
        four, three = (count, joints, 4), (count, joints, 3)
        return cls(np.empty(four), np.empty(three), np.empty(four), np.empty(three))


def legs_of(db: Database) -> dict[int, Support]:
    """The feet that have a leg to be planted with, by their first column of contacts."""
    return {2 * number: foot for number, foot in enumerate(feet(db.skeleton)) if foot.limb}


def stock_of(db: Database, joins: JoinSettings, floor: float, rest: Take | None) -> Stock:
    if (stock := db.derived.get(Stock)) is None:
        stock = db.derived[Stock] = body_stock(db)._replace(
            rotations=dense(db.rotations.reshape(len(db), -1), np.float32),
            translations=dense(db.translations.reshape(len(db), 3 * len(db.moving)), np.float32),
            soles=dense(_soles(db), np.float32),
        )
    own = stock if rest is None else stock._replace(rest=dense(_held(db, rest)))
    return joined_by(own, joins, floor)


def joined_by(stock: Stock, joins: JoinSettings, floor: float) -> Stock:
    return stock._replace(
        floor=float(floor),
        fading=FADED / joins.window_seconds,
        locking=float(joins.foot_planting),
        planting=float(joins.planting),
    )


def new_cast(stock: Stock, count: int) -> Cast:
    """Each must be given its place and heading, and be begun."""
    signals = np.zeros((count, SPARE_RATE + 1, len(stock.rest)))
    return Cast(np.zeros(count, ROOT), np.zeros((count, len(stock.legs)), FOOT), signals)


def measures_of(legs: Records) -> tuple[tuple[float, ...], ...]:
    """What was learnt of the legs from the capture, which changes as a database grows."""
    return tuple(map(tuple, np.hstack([legs["hinge"], legs["clear"]]).tolist()))


def with_measures(legs: Records, measures: Sequence[Sequence[float]]) -> Records:
    if [len(own) for own in measures] != [5] * len(legs):
        raise MotiondbError("the plan's legs are not this skeleton's. Remove them from it.")
    legs, values = legs.copy(), np.array(measures)
    if not (np.abs(rot.length(values[:, :3]) - 1) < 1e-3).all() or np.abs(values).max() > 1e3:
        raise MotiondbError("a hinge or height of the plan's legs is wrong. Remove them from it.")
    legs["hinge"], legs["clear"], legs.flags.writeable = values[:, :3], values[:, 3:], False
    return legs


def body_stock(db: Database) -> Stock:
    """With no frames, for those who bring their own signals."""
    skeleton, own = db.skeleton, legs_of(db)
    sound = np.flatnonzero(db.sound)
    sample = db.poses(sound[:: -(-len(sound) // SAMPLE_FRAMES)])
    legs = np.zeros(len(own), LEG)
    for number, foot in enumerate(own.values()):
        hip = sample.world_rotations[0, foot.limb[0]]
        hinge = rot.rotate(rot.inverse(hip), Limb(sample, foot.limb).hinge[0])
        clear = np.percentile(sample.world_positions[:, foot.ends, 1], 10, axis=0)
        legs[number] = (*foot.limb, foot.ends[1], hinge, clear)
    kinds = np.zeros(len(skeleton), int)
    kinds[list(db.carried)], kinds[ground.body_joint(skeleton)] = CARRIED, BODY
    ends = [*np.flatnonzero(kinds), *legs["ankle"], *legs["toe"]]
    legs.flags.writeable = False
    widths = 4 * len(skeleton), 3 * len(db.moving), PACE + SOLE * len(legs)
    rotations, translations, soles = (dense(np.zeros((0, n)), np.float32) for n in widths)
    return Stock(
        rotations,
        translations,
        soles,
        dense([*(clip.start for clip in db.clips), len(db)], np.int64),
        dense(skeleton.parents, np.int64),
        dense(db.bones),
        dense(db.moving, np.int64),
        dense(kinds, np.int64),
        dense(sorted({j for end in ends for j in lineage(skeleton.parents, end)}), np.int64),
        legs,
        dense(_held(db, db.take(0, 1))),
        float(db.fps),
        float(body_size(skeleton, sample)),
        *(0.0, 0.0, 0.0, 0.0),
    )


def soles_of(db: Database, rows: slice, pace: Floats) -> Floats:
    """The signals of these frames from the root's `pace` on."""
    known, parts = feature_joints(db.skeleton), [pace]
    contacts, places, velocities = (
        db.read(name, rows) for name in ("contacts", "positions", "velocities")
    )
    for column, foot in legs_of(db).items():
        ends = [known.index(joint) for joint in foot.ends]
        parts += [contacts[:, column : column + 2], places[:, ends, 1]]
        parts.append(velocities[:, ends, ::2].reshape(-1, 4))
    return np.hstack(parts)


def _soles(db: Database) -> Floats:
    """The positions and velocities of the other joints are not kept unpacked for these."""
    soles, pace = np.empty((len(db), PACE + SOLE * len(legs_of(db))), np.float32), db.pace

    def fill(rows: slice) -> None:
        soles[rows] = soles_of(db, rows, pace[rows])

    in_chunks(fill, len(db))
    return soles


def _held(db: Database, take: Take) -> Floats:
    """The signals of a take's first pose, standing still."""
    poses = take.poses
    parts = [poses.rotations[0].ravel(), poses.translations[0, db.moving].ravel(), np.zeros(PACE)]
    for column, foot in legs_of(db).items():
        heights = poses.world_positions[0, foot.ends, 1]
        parts += [take.contacts[0, column : column + 2], heights, np.zeros(4)]
    return np.concatenate(parts)
