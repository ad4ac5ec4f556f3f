"""Bending the ground root onto a path and through marks, with the least change to its own steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.plan.targets import Guide

KNOT_SECONDS = 0.1
# Each is the amount that costs as much as any of the others.
GAP_METRES = 0.008  # beside the path; any stiffer and the body's sway is ironed out
ALONG_METRES = 0.15  # ahead of or behind where the plan expects to be
SLIP_SPEED = 0.04  # m/s that the steps do not account for
SLIP_CHANGE = 0.25  # m/s²
STEER_RATE = 0.25  # radians/s
STEER_CHANGE = 1.0  # radians/s²
TIP_METRES, TIP_RADIUS = 0.006, 0.3  # inside the tip of a corner that is tighter than this
END_METRES, PIN_METRES = 0.002, 0.0005
FACING_RADIANS = 0.12
STANDING_GIVE, WALKING_SPEED = 0.2, 0.6  # how much less a standing body gives than a walking one
TURNING_METRES = 0.3  # that are worth a radian
LEAVING_SECONDS = 0.7  # the guide lets go this long before a pin or a kept piece
ROUNDS = 6


@dataclass(frozen=True)
class Rail:
    """A guide, and for each frame about how many metres along it to be, and perhaps facing how."""

    guide: Guide
    along: Floats
    headings: Floats | None = None


@dataclass(frozen=True)
class Pin:
    """At `frame`, the point that is `offset` from the root should be within `slack` of `place`."""

    frame: int
    place: complex | None
    heading: float | None
    offset: complex = 0j
    slack: float = 0.0


def bend(
    steps: Floats, steered: Floats, rail: Rail | None, fps: float, pins: Sequence[Pin], kept: Bools
) -> Floats:
    """The track (frames, 3) that lies on the rail and the pins, and differs least from `steps`.

    `steered` is a track of about the right headings. The steps of `kept` frames do not give.
    """
    frames = len(steps)
    own = ground.integrate(steps[:-1], steered[0])
    if frames < 2:
        return own
    knots = np.linspace(0, frames - 1, max(2, round(frames / fps / KNOT_SECONDS) + 1))
    seconds = knots[1] / fps
    captured = ground.steps_of(signals.interpolate(own, knots))
    first = signals.interpolate(steered, knots)
    place, heading = ground.planar(first), first[:, 2]
    give = np.ones(len(captured))
    if pins or kept.any():  # a body that stands has no steps to hide a change in
        moving = np.abs(ground.planar(captured)) + TURNING_METRES * np.abs(captured[:, 2])
        give = STANDING_GIVE + (1 - STANDING_GIVE) * signals.ease(moving / seconds / WALKING_SPEED)
        give *= 0.003 + np.diff(np.interp(knots, np.arange(frames), np.cumsum(~kept))) / knots[1]
    if rail is not None:
        expected = signals.interpolate(rail.along, knots)
        place, progress = rail.guide.at(expected)[0], expected.copy()
        heading = _first_headings(first, place, seconds)
        held = kept | np.isin(np.arange(frames), [pin.frame for pin in pins if not pin.slack])
        grip = signals.lower_envelope(1.0 - held, round(LEAVING_SECONDS * fps))[knots.astype(int)]
    for _ in range(ROUNDS if rail else 2 * ROUNDS):
        system = _least_change(place, heading, captured, give, seconds)
        if rail is not None:
            _add_guide(system, place, rail.guide, progress, expected, grip**4)
            if rail.headings is not None:
                miss = ground.wrapped(np.interp(knots, np.arange(frames), rail.headings) - heading)
                system.add(len(knots), [(2, 1)], miss, grip / FACING_RADIANS**2, 3)
        _add_pins(system, place, heading, pins, knots)
        change = system.solve().reshape(len(knots), 3)
        place, heading = place + ground.planar(change), heading + change[:, 2]
        if rail is not None:
            near, direction = rail.guide.at(progress)
            progress += np.clip(((place - near) / direction).real, -0.1, 0.1)

    at_frames = np.arange(frames) / knots[1]
    turned = own[:, 2] + signals.interpolate(
        heading - signals.interpolate(own[:, 2], knots), at_frames
    )
    track = ground.integrate(
        np.column_stack([steps[:-1, :2], np.diff(turned)]), np.array([0, 0, turned[0]])
    )
    slip = ground.points_of(place) - signals.interpolate(track[:, :2], knots)
    track[:, :2] += signals.interpolate(slip, at_frames)
    return track


def _first_headings(steered: Floats, place: ground.Planar, seconds: float) -> Floats:
    """The steered headings, without their slow drift from the guide's course."""
    drift = np.gradient(place) * np.gradient(ground.planar(steered)).conj()
    drift = signals.smooth(ground.points_of(drift), 0.5 / seconds, level_ends=True)
    return steered[:, 2] + signals.unwrapped(np.angle(ground.planar(drift) + 1e-5))


def _least_change(
    place: ground.Planar, heading: Floats, captured: Floats, give: Floats, seconds: float
) -> Banded:
    """The equations of a Gauss-Newton step for x, z and the heading at each knot."""
    count = len(place)
    system = Banded(3 * count, 8)
    walked = ground.planar(captured) * np.exp(1j * heading[:-1])
    slips, levers = ground.points_of(np.diff(place) - walked), ground.points_of(1j * walked)
    for axis, (slip, lever) in enumerate(zip(slips.T, levers.T, strict=True)):
        terms = [(axis, -1.0), (2, -lever), (axis + 3, 1.0)]
        system.add(count - 1, terms, -slip, (SLIP_SPEED * seconds * give) ** -2, 3)
        terms = [(axis, 1.0), (2, lever[:-1]), (axis + 3, -2.0), (5, -lever[1:]), (axis + 6, 1.0)]
        system.add(count - 2, terms, -np.diff(slip), (SLIP_CHANGE * seconds**2) ** -2, 3)
    steer = np.diff(heading) - captured[:, 2]
    system.add(count - 1, [(2, -1), (5, 1)], -steer, (STEER_RATE * seconds * give) ** -2, 3)
    system.add(
        count - 2, [(2, 1), (5, -2), (8, 1)], -np.diff(steer), (STEER_CHANGE * seconds**2) ** -2, 3
    )
    system.add(count, [(2, 1)], 0.0, 1.0, 3)  # damping, for a character that stands still
    return system


def _add_pins(
    system: Banded, place: ground.Planar, heading: Floats, pins: Sequence[Pin], knots: Floats
) -> None:
    for pin in pins:
        knot = min(int(pin.frame / knots[1]), len(knots) - 2)
        shares = np.array([1, 0]) + (pin.frame / knots[1] - knot) * np.array([-1, 1])
        own, scale = float(shares @ heading[knot : knot + 2]), pin.slack or PIN_METRES
        misses = {} if pin.heading is None else {2: ground.wrapped(pin.heading - own)}
        if pin.place is not None:
            miss = pin.place - pin.offset * np.exp(1j * own) - shares @ place[knot : knot + 2]
            misses |= {0: miss.imag, 1: miss.real}
        for axis, miss in misses.items():
            weight = (scale / (TURNING_METRES if axis == 2 else 1)) ** -2
            system.add(
                1, [(3 * knot + axis, shares[0]), (3 * knot + axis + 3, shares[1])], miss, weight
            )
    if pins:  # for a place that no pin holds
        for axis in (0, 1):
            system.add(len(knots), [(axis, 1)], 0.0, 0.01, 3)


def _add_guide(
    system: Banded,
    place: ground.Planar,
    guide: Guide,
    progress: Floats,
    expected: Floats,
    grip: Floats,
) -> None:
    count = len(place)
    near, direction = guide.at(progress)
    miss = (near - place) / direction
    for way, target, scale in (
        (1j * direction, miss.imag, GAP_METRES),
        (direction, miss.real + expected - progress, ALONG_METRES),
    ):
        scales = np.full(count, scale)
        scales[[0, -1]] = END_METRES
        system.add(count, [(0, way.imag), (1, way.real)], target, grip / scales**2, 3)
    # A walk can stay beside the guide and still cut a corner, so the tips hold a knot each.
    tips, held = _tips(guide), np.zeros(count)
    tips = tips[(tips > expected[0]) & (tips < expected[-1])]
    knots = np.searchsorted((expected[1:] + expected[:-1]) / 2, tips)
    near[knots], direction[knots] = guide.at(tips)
    held[knots], way = TIP_METRES**-2, 1j * direction
    system.add(
        count, [(0, way.imag), (1, way.real)], ((near - place) / direction).imag, grip * held, 3
    )


def _tips(guide: Guide) -> Floats:
    """Metres along the guide where it turns most sharply."""
    bends = np.abs(np.gradient(signals.unwrapped(np.angle(guide.directions)))) / guide.spacing
    sharp = signals.runs(bends > 1 / TIP_RADIUS)
    return np.array([start + bends[start:stop].argmax() for start, stop in sharp]) * guide.spacing
