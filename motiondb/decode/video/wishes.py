"""What reconstructed poses ask of the decoder, and how firmly at each moment."""

from __future__ import annotations

from functools import partial

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.arguments import cells_of
from motiondb.decode.columns import Column, Frames, Sheet, channels_of, joints_at
from motiondb.decode.constraint import Demands, Tracked, Wanted, joint_scale, straight_between
from motiondb.decode.video.comparing import ARMS_IN_WHOLE
from motiondb.decode.video.examples import examples_of
from motiondb.decode.video.figure import Figure
from motiondb.decode.video.reconstruction import Reconstruction, from_root
from motiondb.decode.video.tempo import tempo_for
from motiondb.decode.video.timelines import blurred
from motiondb.kernels import Floats, Ints
from motiondb.motion import channels
from motiondb.motion import rotations as rot
from motiondb.plan.targets import CurveTarget

ANGLE_STIFFNESS = 2.0  # the cost of a step in which every angle is noticeably off
LACKING_METRES = 0.15  # a limb that is this far from the likeliest captured pose counts half
HEIGHT_WEIGHT = 6.0  # the pelvis carries the upper body, so its height counts as so many joints
UNMARKED = 0.1  # how much a joint counts where the database alone has placed it
# A key frame counts within about this time, and the way between two of them this much.
KEY_SECONDS, BETWEEN = 0.1, 0.1
LONE_WEIGHT = 3.0  # of a key frame with none near it
TURN_SECONDS, TURN_RATE = 0.25, 0.5  # over which a heading is blurred; radians/s off that cost 1
FRAME_SECONDS = 0.21  # key frames this close are a video's frames, so the last one lasts as long
JITTER_SECONDS = 0.03  # over which dense tracks are blurred


def demands_of(found: Reconstruction, db: Database) -> Demands:
    evidence, times = found.evidence, found.times
    figure, sure = evidence.figure, evidence.marks.confidence
    places = _from_pelvis(from_root(found, found.places), figure.pelvis)
    weights = UNMARKED + (1 - UNMARKED) * sure * figure.trust
    weights[:, figure.pelvis] = HEIGHT_WEIGHT * sure[:, ~figure.arms].mean(axis=1) ** 0.5
    examples, firm = examples_of(db, figure), weights * np.where(figure.arms, ARMS_IN_WHOLE, 1)
    known, moves = (_from_pelvis(own, figure.pelvis) for own in (examples.places, examples.moves))
    likes = _likes(places, firm, known)
    tempo = tempo_for(times, places, rot.length(moves)[likes], firm)
    weights *= _leniences(rot.length(places - known[likes]) / examples.size, figure)
    places = blurred(times, places, sure.mean(axis=1) / sure.mean(axis=1).max(), JITTER_SECONDS)

    def offsets(frames: Frames) -> Floats:
        own = joints_at(db, figure.joints, frames)
        return _from_pelvis(own, figure.pelvis).reshape(len(own), -1)

    sheet, tracked = Sheet(db, ("from the pelvis", figure.joints), offsets), []
    scale = joint_scale(evidence.size, len(figure.marked))
    for joint, axis in np.ndindex(len(figure), 3):
        wanted = _through(times, places[:, joint, axis])
        firmness = partial(_firmness, times, weights[:, joint])
        tracked.append(Tracked(Column(sheet, 3 * joint + axis), wanted, scale, weight=firmness))
    tracked += _angles(found, db, weights)
    turn_rate = None
    if len(times) > 1:
        headings = blurred(times, evidence.headings, np.ones(len(times)), TURN_SECONDS)
        turn_rate = straight_between(times, np.gradient(headings, times), np.nan)
        tracked.append(Tracked(db.pace[:, 2], turn_rate, TURN_RATE, is_rate=True, is_pose=False))
    gap = float(np.median(np.diff(times))) if len(times) > 1 else np.inf
    seconds = float(times[-1]) + max(gap if gap <= FRAME_SECONDS else 0, 1 / db.fps)
    return Demands(seconds, tuple(tracked), turn_rate=turn_rate, usual_tempo=tempo)


def curves_of(found: Reconstruction, rows: Ints, *, placed: bool) -> list[CurveTarget]:
    """For a plan, at these key frames: the angles, and if `placed` the marked joints' places."""
    times, curves = found.times, found.angles()
    if placed:
        places, sure = from_root(found, found.places), found.evidence.marks.confidence
        for joint, axis in np.ndindex(places.shape[1:]):
            own = np.where(sure[:, joint] >= 0.5, places[:, joint, axis], np.nan)
            if found.evidence.figure.limbs[joint]:
                curves[f"{found.joints[joint]}.{'xyz'[axis]}"] = own
    targets = []
    for name, values in curves.items():
        known = np.isfinite(values)
        values[known] = blurred(times[known], values[known], 1.0 * known[known], JITTER_SECONDS)
        if known[rows].any():
            cells = cells_of(name, values[rows].round(2 if name.endswith("angle") else 4))
            targets.append(CurveTarget(name, tuple(times[rows].tolist()), cells))
    return targets


def _likes(places: Floats, weights: Floats, known: Floats) -> Ints:
    """For each pose, the nearest of the `known` ones."""
    terms = np.hstack([(known**2).sum(axis=2), -2 * known.reshape(len(known), -1)]).T
    factors = np.hstack([weights, (weights[..., None] * places).reshape(len(places), -1)])
    blocks = np.array_split(factors, len(factors) // 2000 + 1)
    return np.concatenate([(block @ terms).argmin(axis=1) for block in blocks])


def _leniences(apart: Floats, figure: Figure) -> Floats:
    """A limb counts for less while the capture lacks it, so that it cannot outweigh the rest.

    `apart` (frames, joints) is from the nearest captured pose, in an adult's metres.
    """
    shares = np.ones(apart.shape)
    for limb in range(1, len(figure.groups)):
        own = figure.limbs == limb
        shares[:, own] /= 1 + ((apart[:, own] / LACKING_METRES) ** 2).mean(axis=1, keepdims=True)
    return shares


def _angles(found: Reconstruction, db: Database, weights: Floats) -> list[Tracked]:
    angles, figure = found.angles(), found.evidence.figure
    sheet, tracked = channels_of(db, tuple(angles)), []
    scale = channels.OF_JOINTS["angle"].noticeable * (len(angles) / ANGLE_STIFFNESS) ** 0.5
    for column, (name, values) in enumerate(angles.items()):
        joint = figure.joints.index(db.skeleton.joint(name.rpartition(".")[0]))
        known, end = np.isfinite(values), int(np.argmax(figure.parents == joint))
        firmness = partial(_firmness, found.times, weights[:, end] * known)
        wanted = _through(found.times[known], values[known])
        tracked.append(Tracked(Column(sheet, column), wanted, scale, weight=firmness))
    return tracked


def _from_pelvis(places: Floats, pelvis: int) -> Floats:
    """The pelvis keeps its height, as the floor's place in a picture is less sure than a pose."""
    own = places - places[:, pelvis, None]
    own[:, pelvis, 1] = places[:, pelvis, 1]
    return own


def _through(times: Floats, values: Floats) -> Wanted:
    """A smooth curve that does not overshoot. It is level before them, and ends just after."""
    from scipy.interpolate import PchipInterpolator

    def wanted(at: Floats) -> Floats:
        within = np.clip(at, times[0], times[-1])
        own = PchipInterpolator(times, values)(within) if len(times) > 1 else 0 * at + values[0]
        return np.where(at <= times[-1] + KEY_SECONDS / 4, own, np.nan)

    return wanted


def _firmness(times: Floats, weights: Floats, at: Floats) -> Floats:
    after = np.searchsorted(times, at).clip(max=len(times) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(at - times[before] < times[after] - at, before, after)
    gaps = np.diff(times, prepend=-np.inf, append=np.inf)
    peaks = np.clip(np.minimum(gaps[1:], gaps[:-1]) / (2 * KEY_SECONDS), 1, LONE_WEIGHT)
    near = np.exp(-(((at - times[nearest]) / KEY_SECONDS) ** 2) / 2)
    return np.maximum(near * (peaks * weights)[nearest], BETWEEN * np.interp(at, times, weights))
