"""The kernels of a BlendSpace: weights for its parameters, and the blend as time goes on."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.control.blend.cardinal import weigh
from motiondb.control.blend.choosing import DIRECTION, OWN, SPEED, TURN
from motiondb.control.blend.gaits import COARSE, PHASES, Gaits
from motiondb.joins.live.cast import CAPTURED, PACE, Cast, Posed, Record, Records, Stock
from motiondb.joins.live.posing import pose
from motiondb.joins.live.springs import (
    catmull_rom,
    clamped,
    eased,
    four,
    length,
    sprung,
    toward,
    undone,
    unit,
    wrapped,
)
from motiondb.kernels import Floats, lean, lean_kernel
from motiondb.motion.quat import product

ASKED, EASED, EASING, SOUGHT = range(4)  # the rows of a Mix's parameters
ROUNDS, DAMPING = 5, 0.8  # of the weights' correction; tempo and steering make up what is left
LONGEST_STEP = 1 / 25  # seconds
TEMPOS = (0.6, 1.5)
SETTLED = 1e-9

STRIDE = np.dtype(
    [
        *((name, "f8") for name in ("phase", "rate", "seconds", "late", "tempo", "steer", "veer")),
        ("stances", "f8", 2),
        ("way", "f8"),  # the direction in which the body goes, from where it faces
        # What keeps it on a path: a velocity as the root sees it, and a turn rate.
        ("push", "c16"),
        ("swing", "f8"),
    ]
)


class Mix(NamedTuple):
    """All that changes."""

    strides: Records  # one STRIDE
    parameters: Floats  # (4, parameters)
    weights: Floats
    place: Floats  # room for a point among the examples

    @classmethod
    def room_for(cls, gaits: Gaits) -> Mix:
        count, size = gaits.parameters.shape
        return cls(np.zeros(1, STRIDE), np.zeros((4, size)), np.zeros(count), np.zeros(size + 1))


@lean_kernel
def step(
    gaits: Gaits, mix: Mix, stock: Stock, cast: Cast, planes: Records, seconds: float, posed: Posed
) -> None:
    stride, root, signals = mix.strides[0], cast.roots[0], cast.signals[0]
    pace, parts = signals.shape[1] - stock.soles.shape[1], max(1, math.ceil(seconds / LONGEST_STEP))
    seconds /= parts
    for _ in range(parts):
        if _ease(gaits, mix, seconds) or stride.seconds == 0:
            _reweigh(gaits, mix)
        middle = stride.phase + _cadence(stride, stride.phase) * seconds / 2
        cadence, out = _cadence(stride, middle), signals[CAPTURED]
        _blend_part(gaits, mix, pace, pace + PACE, -1, middle, out)
        move = complex(out[pace + 1], out[pace]) * cadence
        root.tempo, root.steer = stride.tempo, stride.steer + stride.swing
        root.push = stride.push + move * (toward(stride.veer) - 1)
        turn = (out[pace + 2] * cadence + root.steer) * seconds
        root.velocity = (move + root.push) * toward(root.heading + turn / 2)
        root.place += root.velocity * seconds
        root.heading += turn
        root.age += seconds
        stride.phase = (stride.phase + cadence * seconds) % 1
        for part in gaits.parts:
            _blend_part(gaits, mix, part[0], part[1], part[2], stride.phase, out)
        for leg in range(2):
            _hang(stock, stock.legs[leg].hip, out)
        pose(stock, root, cast.feet[0], signals, planes, seconds, posed, 0)


@lean_kernel
def weigh_rows(gaits: Gaits, mix: Mix, parameters: Floats, weights: Floats) -> None:
    """The corrected weights for each row."""
    for row in range(len(parameters)):
        for column in range(parameters.shape[1]):
            mix.parameters[EASED, column] = parameters[row, column]
        _reweigh(gaits, mix)
        for example in range(weights.shape[1]):
            weights[row, example] = mix.weights[example]


@lean_kernel
def top_speed(tops: Floats, direction: float) -> float:
    at = (direction / math.tau + 0.5) % 1 * (len(tops) - 1)
    low = min(int(at), len(tops) - 2)
    return tops[low] + (at - low) * (tops[low + 1] - tops[low])


@lean
def _hang(stock: Stock, joint: int, signals: Floats) -> None:
    """Turn a rotation as the root sees it into the joint's own."""
    above, parent = (0.0, 0.0, 0.0, 1.0), stock.parents[joint]
    while parent >= 0:
        above, parent = product(four(signals, parent), above), stock.parents[parent]
    turn = unit(product(undone(above), four(signals, joint)))
    for part in range(4):
        signals[4 * joint + part] = turn[part]


@lean
def _cadence(stride: Record, phase: float) -> float:
    return stride.tempo / (stride.seconds + stride.late * math.pi * math.sin(math.tau * phase))


@lean
def _ease(gaits: Gaits, mix: Mix, seconds: float) -> bool:
    """Whether any parameter has changed."""
    own, changed = mix.parameters, False
    for column in range(own.shape[1]):
        error = own[EASED, column] - own[ASKED, column]
        if column == DIRECTION and math.isinf(gaits.bounds[0, column]):
            error = wrapped(error)
        if error or own[EASING, column]:
            error, speed = sprung(error, own[EASING, column], mix.strides[0].rate, seconds)
            moving = abs(error) + abs(speed) > SETTLED
            own[EASED, column] = own[ASKED, column] + error * moving
            own[EASING, column], changed = speed * moving, True
    return changed


@lean
def _reweigh(gaits: Gaits, mix: Mix) -> None:
    """A blend's parameters are not the blend of its examples', so others are sought in their
    place, until the ones that are reached are the ones that were asked."""
    stride, weights = mix.strides[0], mix.weights
    wanted, sought = mix.parameters[EASED], mix.parameters[SOUGHT]
    for column in range(len(wanted)):
        sought[column] = wanted[column]
    speed = turn = way = 0.0
    for _ in range(ROUNDS):
        sought[SPEED] = min(sought[SPEED], top_speed(gaits.tops, sought[DIRECTION]))
        for column in range(len(wanted)):
            value = clamped(sought[column], gaits.bounds[0, column], gaits.bounds[1, column])
            sought[column] = value
            axis = column + (column > DIRECTION)
            mix.place[axis] = gaits.scales[axis] * value
        mix.place[DIRECTION] = gaits.scales[DIRECTION] * math.cos(sought[DIRECTION])
        mix.place[DIRECTION + 1] = gaits.scales[DIRECTION] * math.sin(sought[DIRECTION])
        weigh(gaits.basis, mix.place, weights)
        stride.seconds = max(_blend(weights, gaits.seconds, 0), 0.2)
        speed, turn, travel = 0.0, 0.0, 0j
        for at in range(0, COARSE * PACE, PACE):
            move = complex(
                _blend(weights, gaits.strides, at + 1), _blend(weights, gaits.strides, at)
            )
            speed += length(move) / (COARSE * stride.seconds)
            turn += _blend(weights, gaits.strides, at + 2) / (COARSE * stride.seconds)
            travel += move
        way = math.atan2(travel.imag, travel.real)
        sought[SPEED] += DAMPING * (wanted[SPEED] - speed)
        sought[TURN] += DAMPING * (wanted[TURN] - turn)
        sought[DIRECTION] += DAMPING * clamped(wrapped(wanted[DIRECTION] - way), -0.3, 0.3)
        for column in range(OWN, len(wanted)):
            sought[column] += DAMPING * (wanted[column] - _blend(weights, gaits.parameters, column))
    stride.tempo = clamped(wanted[SPEED] / max(speed, 1e-6), TEMPOS[0], TEMPOS[1])
    stride.steer = wanted[TURN] - turn * stride.tempo
    stride.veer = wrapped(wanted[DIRECTION] - way) if gaits.scales[DIRECTION] else 0.0
    stride.way = way + stride.veer
    most = 0.2 * stride.seconds
    stride.late = clamped(_blend(weights, gaits.seconds, 1), -most, most)
    for leg in range(2):
        stride.stances[leg] = clamped(_blend(weights, gaits.stances, leg), 0.05, 0.95)


@lean
def _blend(weights: Floats, table: Floats, column: int) -> float:
    total = 0.0
    for example in range(len(weights)):
        total += weights[example] * table[example, column]
    return total


@lean
def _blend_part(
    gaits: Gaits, mix: Mix, start: int, stop: int, leg: int, phase: float, out: Floats
) -> None:
    """The sum by weight, by Catmull-Rom. Each leg is warped so that it lifts in all at once."""
    table, own, warp, stance = gaits.signals, out[start:stop], 0.0, 0.0
    for column in range(len(own)):
        own[column] = 0.0
    if leg >= 0:
        stance, since = mix.strides[0].stances[leg], (phase + 0.5 * (leg == 0)) % 1
        warp = min(eased(since, 0.0, stance), eased(since, 1.0, stance))
    for example in range(len(mix.weights)):
        weight = mix.weights[example]
        at = (phase + warp * (gaits.stances[example, max(leg, 0)] - stance)) % 1 * PHASES
        row, (of_a, of_b, of_c, of_d) = int(at), catmull_rom(at % 1)
        of_a, of_b, of_c, of_d = weight * of_a, weight * of_b, weight * of_c, weight * of_d
        a = table[(row + PHASES - 1) % PHASES, example, start:stop]
        b = table[row % PHASES, example, start:stop]
        c = table[(row + 1) % PHASES, example, start:stop]
        d = table[(row + 2) % PHASES, example, start:stop]
        for column in range(len(own)):
            own[column] += of_a * a[column] + of_b * b[column] + of_c * c[column] + of_d * d[column]


@lean
def sample_roughly(gaits: Gaits, mix: Mix, phase: float, out: Floats) -> None:
    """The key joints in a row, straight between phases and with no warp of the legs."""
    at = phase * PHASES
    for column in range(gaits.keys.shape[2]):
        out[column] = 0.0
    for example in range(len(mix.weights)):
        early, late = (
            gaits.keys[int(at) % PHASES, example],
            gaits.keys[(int(at) + 1) % PHASES, example],
        )
        of_late = mix.weights[example] * (at % 1)
        of_early = mix.weights[example] - of_late
        for column in range(len(early)):
            out[column] += of_early * early[column] + of_late * late[column]
