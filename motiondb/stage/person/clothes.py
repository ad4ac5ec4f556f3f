"""The person's top and trousers.

Lengths are metres on an adult, and a profile's rows are as in `Loft`. A ring of the trunk has 12
points from the front towards the left, and one of a limb has 8 from the front towards the outside.
"""

from __future__ import annotations

import numpy as np

from motiondb.formats.model import Surface
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.posture import AHEAD, UP
from motiondb.motion.skeleton import ARM, LEG
from motiondb.stage.face import landmarks
from motiondb.stage.mannequin.fitting import SHOULDER_METRES, Rows
from motiondb.stage.mannequin.lofts import Loft
from motiondb.stage.person.cages import Cage, rounding
from motiondb.stage.person.form import SIGNS, Form

TRUNK, LIMB = 12, 8
HALVES = {"left": np.arange(7), "right": -np.arange(7) % TRUNK}  # of a ring, from front to back
RIB, SEAM = 0.72, 0.45  # the shades of a knitted band, and of the fold where it is sewn on

# fmt: off
_BODY = [(0.085, 0.158, 0.111, -0.004), (0.095, 0.159, 0.112, -0.004),
         (0.16, 0.154, 0.108, -0.002), (0.172, 0.152, 0.106, -0.002), (0.2, 0.163, 0.118, 0),
         (0.27, 0.155, 0.112, 0.002), (0.34, 0.15, 0.11, 0.004), (0.42, 0.146, 0.108, 0.006),
         (0.52, 0.146, 0.108, 0.008), (0.64, 0.153, 0.116, 0.01)]
_BODY_SHADES = [RIB, RIB, RIB, SEAM, 1, 1, 1, 1, 1, 1]
_BODY_FOLDS = [0, 0, 0, 0, .004, .008, .008, .006, .003, 0]
# The left halves of the rings from the armpits up, from between the shoulders. The third to the
# fifth points of the first three rings go round the armhole.
_YOKE = np.array([
    [(0, -.11, .13), (.075, -.11, .136), (.143, -.1, .082), (.162, -.118, 0),
     (.148, -.1, -.078), (.08, -.11, -.116), (0, -.11, -.106)],
    [(0, -.045, .108), (.072, -.04, .11), (.15, -.028, .068), (.17, -.028, 0),
     (.155, -.028, -.076), (.08, -.035, -.112), (0, -.035, -.102)],
    [(0, .004, .076), (.064, .014, .072), (.142, .024, .042), (.158, .048, -.006),
     (.148, .028, -.056), (.072, .03, -.094), (0, .032, -.094)],
    [(0, .032, .06), (.044, .04, .054), (.086, .054, .028), (.1, .072, -.014),
     (.088, .068, -.052), (.046, .072, -.078), (0, .074, -.082)],
])
_ON_COLLARBONE = [(0, .05, .2, .2, .25, .1, 0), (0, .2, .7, 0, .7, .3, 0),
                  (0, .3, .9, 1, .9, .35, 0), (0, .1, .4, .5, .4, .1, 0)]
_ON_ARM = [(0, 0, .14, .2, .14, 0, 0), (0, 0, .22, 0, .2, 0, 0), (0, 0, .1, .1, .1, 0, 0), (0,) * 7]
# The height over the collar's seam, the room from the neck, the shade, and the neck's share.
_COLLAR = [(-0.003, 0.015, 1, 0.1), (0, 0.01, SEAM, 0.3), (0.003, 0.011, RIB, 0.4),
           (0.017, 0.008, RIB, 1), (0.021, 0.005, RIB, 1), (0.018, 0, SEAM, 1),
           (0.004, -0.008, SEAM, 1)]
_UPPER_SLEEVE = [(0.16, 0.05, 0.055, -0.002), (0.36, 0.05, 0.052, 0), (0.62, 0.046, 0.048, 0),
                 (0.86, 0.042, 0.043, 0), (1, 0.041, 0.041, -0.001)]
_SLEEVE_SLANTS = [0.048, 0.028, 0.008, 0, 0]  # the first rings lean towards the armhole's plane
_SLEEVE_INSETS = [0.7, 0.6, 0.3, 0, 0]
_LOWER_SLEEVE = [(0.13, 0.041, 0.042, 0), (0.27, 0.041, 0.042, 0), (0.48, 0.038, 0.04, 0),
                 (0.62, 0.035, 0.037, 0), (0.75, 0.036, 0.038, 0), (0.8, 0.027, 0.03, 0),
                 (0.82, 0.028, 0.031, 0), (0.94, 0.026, 0.03, 0), (0.955, 0.025, 0.029, 0)]
_SLEEVE_SHADES = [1] * 10 + [SEAM, RIB, RIB, RIB]
_SLEEVE_FOLDS = [0, .001, .002, .005, .005, .005, .003, .003, .005, .005, 0, 0, 0, 0]
_CUFF_ON_HAND = (0.05, 0.12, 0.15, 0.45, 0.5)  # as the wrist within it is
_SEAT = [(-0.06, 0.17, 0.116, -0.014), (0.07, 0.152, 0.104, -0.007), (0.22, 0.125, 0.082, 0)]
_SEAT_ON_THIGH = [(.25, .55, .6, .5, .4, .35, .18), (0, .08, .12, .1, .04, .02, 0), (0,) * 7]
_THIGH = [(0.29, 0.08, 0.089, -0.001), (0.48, 0.075, 0.082, 0.004), (0.7, 0.066, 0.071, 0.004),
          (0.88, 0.058, 0.062, 0.003), (1, 0.056, 0.06, 0.003)]
_THIGH_ON_HIPS = (0.04, 0.04, 0.08, 0.14, 0.16, 0.16, 0.12, 0.06)
_SHIN = [(0.12, 0.055, 0.059, -0.002), (0.33, 0.055, 0.061, -0.007), (0.58, 0.05, 0.055, -0.005),
         (0.74, 0.046, 0.052, -0.003), (0.82, 0.045, 0.051, -0.001), (0.9, 0.045, 0.051, 0),
         (0.97, 0.044, 0.051, 0), (0.985, 0.043, 0.05, 0)]
_LEG_FOLDS = [.002, .002, .002, .004, .004, .004, .002, .002, .005, .007, .007, 0, 0]
# fmt: on
COLLAR_SEAM, COLLAR_SLOPE = -0.152, 0.4  # its height in head space, and its fall to the front
FOLD_TURN = 2.7  # radians from ring to ring: near a half turn, but never in step
CROTCH = 0.1  # below the hips
TUCK = 0.6  # the share of its width to which an opening turns in, so that cloth has a thickness
BEND_BLEND = (0.1, 0.5, 0.9)  # the lower bone's share of the rings before, at and after a hinge


def top(form: Form, skin: Surface) -> Cage:
    """Its collar is fitted to the neck of `skin`, which is in head space."""
    cage, trunk = Cage(len(form.joints)), _trunk(form)
    shares = np.array(_BODY)[:, 0]
    rings = form.rings(trunk, _BODY, TRUNK, 1)
    hips, chest = form.widths()
    chest -= 0.7 * form.inset / (SHOULDER_METRES * form.size)
    across = np.interp(shares, (0.15, 0.5), (hips, chest))[:, None]
    rings[..., 0] = form.low[0] + (rings[..., 0] - form.low[0]) * across
    weights = form.along(trunk, shares[:, None])
    body = cage.add(_folded(form, rings, _BODY_FOLDS, 1), weights, np.c_[_BODY_SHADES])
    yoke = cage.add(*_yoke(form, trunk))
    hem = _tuck(cage, rings[0], weights[0], rings[2])
    holes = {side: yoke[:3, half[2:5]] for side, half in HALVES.items()}
    cage.join(hem, *body, yoke[0])
    cage.join(*yoke, *cage.add(*_collar(form, skin)), without=list(holes.values()))
    for side, hole in holes.items():
        _sleeve(form, cage, side, hole[[1, 2, 2, 2, 1, 0, 0, 0], [0, 0, 1, 2, 2, 2, 1, 0]])
    return cage


def trousers(form: Form) -> Cage:
    cage, trunk = Cage(len(form.joints)), _trunk(form)
    rings = form.rings(trunk, _SEAT, TRUNK, 1, form.widths()[0])
    weights = form.along(trunk, np.array(_SEAT)[:, :1].repeat(TRUNK, axis=1))
    fork = form.on(form.skeleton.pelvis)
    for hip, half in zip(form.hips, HALVES.values(), strict=True):
        weights[:, half] += np.multiply.outer(_SEAT_ON_THIGH, form.on(hip) - fork)
        weights[:, half[3:6]] = form.bulged(weights[:, half[3:6]], hip, (0.3, 0.8, 1))
    seat = cage.add(rings, weights)
    cage.join(*seat)
    between = 0.4 * fork + 0.3 * sum(form.on(hip) for hip in form.hips)
    crotch = cage.add(form.low[None] - CROTCH * form.size * UP, between)
    for side, half in HALVES.items():
        _leg(form, cage, side, np.roll([*seat[0, half], *crotch], -1))
    return cage


def _trunk(form: Form) -> Loft:
    return Loft(form.low, form.high, AHEAD, form.rows(_BODY), form.spine(), boxy=0.18)


def _tuck(cage: Cage, edge: Floats, weights: Floats, within: Floats) -> Ints:
    """The ring inside an opening, between its `edge` and a ring that is further `within`."""
    ring = 0.7 * edge + 0.3 * within
    return cage.add(ring + (1 - TUCK) * (ring.mean(axis=0) - ring), weights, SEAM)


def _folded(form: Form, rings: Floats, depths: list[float], sign: float) -> Floats:
    """Each ring stands out where the one before is drawn in, which leaves slanting folds."""
    rows, angles = np.arange(len(rings))[:, None], np.linspace(0, 2 * np.pi, rings.shape[1], False)
    waves = np.cos(FOLD_TURN * rows + angles + sign) + 0.5 * np.cos(2 * angles - 1.9 * rows * sign)
    outward = rot.normalized(rings - rings.mean(axis=1, keepdims=True))
    return np.asarray(rings + form.size * (np.c_[depths] * waves)[..., None] * outward)


def _yoke(form: Form, trunk: Loft) -> tuple[Floats, Floats]:
    places, weights = np.empty((4, TRUNK, 3)), np.empty((4, TRUNK, len(form.joints)))
    height = (form.high - form.low)[1]
    # Towards the collar it follows the neck, which has one size whatever the build.
    at_neck = np.array([0, 0, 0.35, 0.85])[:, None, None] * (_YOKE[..., :1] < 0.12)
    seam = form.eyes + form.head_size * np.array([0, COLLAR_SEAM, landmarks.NECK_BASE[2]])
    stray = seam - form.high - form.size * np.array([0, 0.077, -0.02])
    for (side, half), shoulder in zip(HALVES.items(), form.shoulders, strict=True):
        reach = (abs(form.places[shoulder] - form.high)[0] - form.inset) / SHOULDER_METRES
        wide = [reach, form.size, form.size * form.girth]
        own = _YOKE * (wide + at_neck * np.subtract(form.size, wide))
        own[0, :, 0] *= (1 + form.girth) / 2
        places[:, half] = form.high + own * [SIGNS[side], 1, 1] + at_neck * stray
        carried = form.along(trunk, 1 + own[..., 1] / height)
        carried = form.given(carried, form.line(form.chest, shoulder)[-2], _ON_COLLARBONE)
        weights[:, half] = form.given(carried, shoulder, _ON_ARM)
    return places, weights


def _collar(form: Form, skin: Surface) -> tuple[Floats, Floats, Floats]:
    angles = 2 * np.pi * np.arange(TRUNK) / TRUNK
    ways = np.column_stack([np.sin(angles), -COLLAR_SLOPE * np.cos(angles), np.cos(angles)])
    rises, rooms, shades, following = np.array(_COLLAR).T[..., None]
    middles = np.array([0, COLLAR_SEAM, landmarks.NECK_BASE[2]]) + rises[..., None] * UP
    # The neck is measured at its points that lie nearest to each ray from its axis.
    apart = skin.places - middles[..., None, :]
    radii = np.hypot(apart[..., 0], apart[..., 2])
    misses = ((apart - radii[..., None] * ways[:, None]) ** 2).sum(axis=-1)
    nearest = (misses + np.maximum(radii - 1.5 * landmarks.NECK_RADIUS, 0) ** 2).argmin(axis=-1)
    radii = (np.take_along_axis(radii[:, 0], nearest, axis=1) + rooms) * rounding(TRUNK)
    on_head = (skin.weights * (skin.slots == 0)).sum(axis=1)[nearest] * following
    weights = form.given(form.on(form.chest), form.head, on_head)
    return form.eyes + form.head_size * (middles + radii[..., None] * ways), weights, shades


def _limb(form: Form, side: str, joints: list[int], *profiles: Rows) -> tuple[Floats, Floats]:
    """Rings and their weights along two bones. The first one's last ring is at the hinge."""
    rings, weights = [], []
    for top, end, rows in zip(joints, joints[1:], profiles, strict=False):
        bone = form.bone(top, end, rows)
        rings.append(form.rings(bone, rows, LIMB, SIGNS[side]))
        weights.append(form.along(bone, bone.profile[:, :1].repeat(LIMB, axis=1)))
    at, each = len(profiles[0]) - 1, np.vstack(weights)
    above = form.on(form.line(*joints[:2])[-2])
    each[at - 1 : at + 2] = form.given(above, joints[1], np.c_[list(BEND_BLEND)])
    return np.vstack(rings), each


def _sleeve(form: Form, cage: Cage, side: str, hole: Ints) -> None:
    shoulder, elbow, wrist = joints = form.skeleton.limb(side, ARM)
    rings, weights = _limb(form, side, joints, _UPPER_SLEEVE, _LOWER_SLEEVE)
    angles = 2 * np.pi * np.arange(LIMB) / LIMB
    slants = form.size * np.outer(_SLEEVE_SLANTS, np.sin(angles))
    way = form.way(shoulder, elbow)
    outward = SIGNS[side] * rot.cross(AHEAD, way)
    rings[: len(slants)] -= slants[..., None] * way
    rings[: len(slants)] -= np.multiply.outer(_SLEEVE_INSETS, form.inset * outward)[:, None]
    weights[0] = form.given(weights[0], form.line(form.chest, shoulder)[-2], 0.2)
    weights = form.bulged(weights, elbow, (1 - np.cos(angles)) / 2)
    weights[-len(_CUFF_ON_HAND) :] = form.given(
        weights[-len(_CUFF_ON_HAND) :], wrist, np.c_[list(_CUFF_ON_HAND)]
    )
    sleeve = cage.add(
        _folded(form, rings, _SLEEVE_FOLDS, SIGNS[side]), weights, np.c_[_SLEEVE_SHADES]
    )
    cage.join(hole, *sleeve, _tuck(cage, rings[-1], weights[-1], rings[-3]))


def _leg(form: Form, cage: Cage, side: str, hole: Ints) -> None:
    hip, knee, ankle = joints = form.skeleton.limb(side, LEG)
    rings, weights = _limb(form, side, joints, _THIGH, _SHIN)
    front = np.cos(2 * np.pi * np.arange(LIMB) / LIMB)
    weights[0] = form.given(weights[0], form.skeleton.pelvis, _THIGH_ON_HIPS)
    weights[0] = form.bulged(weights[0], hip, (-front).clip(0))
    weights = form.bulged(weights, knee, (1 + front) / 2)
    rings[-2:] += 0.008 * form.size * front[:, None] * UP  # it rests on the instep
    weights[-2:] = form.given(weights[-2:], ankle, 0.45)
    leg = cage.add(_folded(form, rings, _LEG_FOLDS, SIGNS[side]), weights)
    cage.join(hole, *leg, _tuck(cage, rings[-1], weights[-1], rings[-3]))
