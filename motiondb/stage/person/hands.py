"""The person's hands, on the rig's own fingers if it has five. Lengths are metres on an adult."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.posture import AHEAD
from motiondb.motion.skeleton import ARM
from motiondb.stage.mannequin.fitting import FINGER_METRES, Finger
from motiondb.stage.person.cages import Cage
from motiondb.stage.person.form import SIGNS, Form

# The share of the way to the knuckles, the half width, the half thickness, and the hand's weight.
_PALM = [
    (-0.45, 0.02, 0.016, 0.15),
    (-0.12, 0.026, 0.0195, 0.5),
    (0.16, 0.03, 0.02, 0.92),
    (0.56, 0.043, 0.018, 1.0),
    (0.88, 0.043, 0.0145, 1.0),
    (1.08, 0.041, 0.012, 1.0),
]
THUMB_RING = 2  # the thumb grows from between this ring and the next
# A ring goes over the back from the thumb's side, and returns under the palm.
_ACROSS = np.array([1, 0.52, 0, -0.52, -1, -1, -0.52, 0, 0.52, 1])
_OVER = np.array([0.65, 1, 1.1, 1, 0.65, -0.8, -1, -0.8, -1, -0.8])
# Of a relaxed hand, from the index finger on: outward, towards its back and towards its thumb.
_KNUCKLES = [(0.092, 0, 0.03), (0.095, 0.002, 0.01), (0.091, 0.001, -0.01), (0.083, -0.002, -0.029)]
_THUMB = [
    (0.022, -0.008, 0.018),
    (0.052, -0.018, 0.046),
    (0.08, -0.024, 0.06),
    (0.107, -0.028, 0.067),
]
_SPREADS, _CURLS = (0.06, 0.0, -0.05, -0.13), (0.7, 0.9, 1.1, 1.25)
_BENDS, _BONES = np.array([0.2, 0.66, 0.98]), np.array([0.48, 0.3, 0.25])
FINGER_HALVES, THUMB_HALVES = (0.0102, 0.0078), (0.0155, 0.0092)  # at the root and at the tip


def hands(form: Form) -> Cage:
    cage = Cage(len(form.joints))
    for side, sign in SIGNS.items():
        _, elbow, wrist = form.skeleton.limb(side, ARM)
        outward = form.way(elbow, wrist)
        fingers = _own_fingers(form, wrist, outward) or _relaxed(form, wrist, outward, sign)
        _hand(form, cage, form.line(elbow, wrist)[-2:], fingers, sign)
    return cage


def _own_fingers(form: Form, wrist: int, outward: Floats) -> list[Finger]:
    """From the thumb on, each from its knuckle. None unless there are five that make a hand."""
    fingers, place = [], form.places[wrist]
    for joints, points in form.hand(wrist, outward)[2]:
        first = max(len(points) - 4, 0)
        fingers.append((joints[first:], points[first:]))
    if len(fingers) != 5 or min(len(points) for _, points in fingers) < 3:
        return []
    thumb = min(fingers, key=lambda finger: float(rot.length(finger[1][0] - place)))
    others = [finger for finger in fingers if finger is not thumb]
    roots = np.array([points[0] for _, points in others])
    line = np.linalg.svd(roots - roots.mean(axis=0))[2][0]
    along = roots @ line * np.sign((thumb[1][1] - roots.mean(axis=0)) @ line)
    if min(np.ptp(along), rot.length(roots.mean(axis=0) - place)) < 0.03 * form.size:
        return []
    return [thumb, *(others[at] for at in np.argsort(-along))]


def _relaxed(form: Form, wrist: int, outward: Floats, sign: float) -> list[Finger]:
    axes = form.size * np.array([outward, sign * rot.cross(AHEAD, outward), AHEAD])
    fingers = [np.array(_THUMB)]
    for root, length, spread, curl in zip(_KNUCKLES, FINGER_METRES, _SPREADS, _CURLS, strict=True):
        ways = np.column_stack([np.cos(curl * _BENDS), -np.sin(curl * _BENDS), [spread] * 3])
        fingers.append(np.cumsum([root, *(length * _BONES[:, None] * ways)], axis=0))
    return [([wrist] * 3, form.places[wrist] + points @ axes) for points in fingers]


def _hand(form: Form, cage: Cage, joints: list[int], fingers: list[Finger], sign: float) -> None:
    (forearm, wrist), thick = joints, form.size * np.sqrt(form.girth)
    roots, place = np.array([points[0] for _, points in fingers[1:]]), form.places[wrist]
    way = roots.mean(axis=0) - place
    back = sign * rot.normalized(rot.cross(roots[0] - roots[-1], way))
    across = sign * rot.normalized(rot.cross(way, back))
    shares, widths, depths, on_hand = np.array(_PALM).T[..., None, None]
    # Towards the knuckles the rings take on their arch and their spacing.
    spaced = np.vstack([2 * roots[0] - roots[1], roots, 2 * roots[3] - roots[2]])
    webs = (spaced[1:] + spaced[:-1]) / 2
    arch = np.vstack([webs, webs[::-1]]) - roots.mean(axis=0)
    plain = thick * widths * _ACROSS[:, None] * across
    rings = place + shares * way + plain + shares.clip(0, 1) ** 2 * (1.05 * arch - plain)
    rings += thick * depths * _OVER[:, None] * back
    weights = form.given(form.on(forearm), wrist, on_hand[..., 0].repeat(len(_ACROSS), axis=1))
    for at, (own, _) in enumerate(fingers[1:]):
        weights[-1, _base(at)] += 0.25 * (form.on(own[0]) - form.on(wrist))
    palm = cage.add(rings, weights)
    hole = [THUMB_RING + 1, THUMB_RING, THUMB_RING, THUMB_RING + 1], [0, 0, -1, -1]
    cage.join(*palm, without=palm[hole])
    _finger(form, cage, palm[hole], fingers[0], -sign, back, thick * np.array(THUMB_HALVES))
    for at, finger in enumerate(fingers[1:]):
        halves = thick * np.array(FINGER_HALVES) * (1 - 0.1 * (at == 3))
        _finger(form, cage, palm[-1, _base(at)], finger, sign, back, halves)


def _base(finger: int) -> list[int]:
    return [finger, finger + 1, -2 - finger, -1 - finger]


def _finger(
    form: Form, cage: Cage, base: Ints, finger: Finger, sign: float, back: Floats, halves: Floats
) -> None:
    """`base` begins on the back, at the side where `sign` times its way crossed with `back` is."""
    joints, points = finger
    bones = len(points) - 1
    thumb = halves[0] > 1.5 * halves[1]
    at = np.array([0.85 if thumb else 0.5, *np.arange(1, bones) + 0.15 * thumb, bones - 0.3, bones])
    middles = np.column_stack([np.interp(at, np.arange(bones + 1), axis) for axis in points.T])
    ways = rot.normalized(np.gradient(np.vstack([points[0], middles]), axis=0))[1:]
    sides = rot.normalized(sign * rot.cross(ways[0], back))
    sides = rot.normalized(sides - ways * (ways @ sides)[:, None])
    backs = sign * rot.cross(sides, ways)
    corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) @ np.stack([sides, backs], axis=1)
    sizes = np.interp(at, (at[0], bones - 0.3, bones), (*halves, 0.8 * halves[1]))
    before, after = (np.floor(at + step).astype(int).clip(0, bones - 1) for step in (-0.2, 0.2))
    carried = np.array([form.on(joint) for joint in joints])
    weights = (carried[before] + carried[after])[:, None] / 2
    rings = cage.add(middles[:, None] + sizes[:, None, None] * corners, weights)
    cage.join(base, *rings)
    cage.cap(rings[-1])
