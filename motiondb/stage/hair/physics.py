"""Hairdo: one head's hair as it swings, blows about and comes to rest."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from motiondb.errors import MotiondbError, require_number
from motiondb.formats.colours import linear, named_colour
from motiondb.kernels import Floats, dense
from motiondb.motion.rotations import dot, length, normalized
from motiondb.stage.face.landmarks import NECK_TOP
from motiondb.stage.hair import chains, lanes, scalp
from motiondb.stage.hair.grooming import Groom, groom_of
from motiondb.stage.hair.state import Strands
from motiondb.stage.hair.styles import Hair
from motiondb.stage.ways import GRAVITY

RATE = 120  # substeps a second, at least: the same ones at 24, 30, 60 and 120 frames/s
DRAG = 2.2  # a second: how fast hair takes on the speed of the air
SETTLING_SECONDS = 2.5
JUMP_SPEED, JUMP_TURNING = 12.0, 30.0  # metres and radians a second: faster is a cut, not a move
MOST_LIFT = 5.0  # m/s² of a style's hold against gravity; more would puff it up when upside down
MOST_WIND = 40.0
USUAL_SHOULDERS = np.array([[0.18, -0.25, -0.09], [-0.18, -0.25, -0.09]])  # in head space
_GUST_HERTZ = np.array([0.23, 0.61, 1.37])
_FLUTTER_HERTZ = np.array([[0.83, 1.31, 1.07], [1.73, 0.67, 1.49]])
_RIPPLE = 0.55  # radians by which flutter lags from each point to the next


class Hairdo:
    """`seed` chooses the gusts."""

    def __init__(self, hair: Hair, seed: int = 0) -> None:
        self.groom = groom = groom_of(hair)
        self._colour = tuple(linear(named_colour(hair.colour)).tolist())
        self._blocks = lanes.in_blocks(_channels(groom, hair.firmness))
        self._shell = dense(scalp.drape().reaches)
        phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, (3, 3))
        self._gust_phases = phases[0]
        points = np.arange(groom.points.shape[1])
        self._flutter_phases = phases[1:] - _RIPPLE * points[:, None, None]
        self._head: Floats | None = None
        self._shoulders, self._seconds = USUAL_SHOULDERS, 0.0

    def step(
        self, dt: float, head: Floats, shoulders: ArrayLike, wind: ArrayLike = (0.0, 0.0, 0.0)
    ) -> None:
        """`head` (3, 4) takes head space into the world, with a uniform scale.

        `shoulders` (2, 3) are in the world, left first. `wind` is in m/s. The first step lets the
        hair settle instead, and a head that jumps takes its hair along as it is.
        """
        dt = require_number("the hair's step in seconds", dt, 0, 10)
        head, shoulders, wind = (np.array(own, float) for own in (head, shoulders, wind))
        shapes = head.shape, shoulders.shape, wind.shape
        sound = shapes == ((3, 4), (2, 3), (3,))
        if not (sound and math.isfinite(head.sum() + shoulders.sum() + wind.sum())) or not (
            scale := math.hypot(*head[:, 0])
        ):
            raise MotiondbError(
                "hair needs finite numbers. Give a head (3, 4), shoulders (2, 3) and wind (3,)."
            )
        wind *= MOST_WIND / max(math.hypot(*wind), MOST_WIND)
        shoulders = (shoulders - head[:, 3]) @ head[:, :3] / scale**2
        if self._head is None:
            self._head, self._shoulders = head, shoulders
            self._advance(SETTLING_SECONDS, head, shoulders, wind)
        elif dt > 0:
            self._advance(dt, head, shoulders, wind)
        self._head, self._shoulders = head, shoulders

    def strands(self, head: Floats | None = None) -> Strands:
        """As the last step left them, or carried rigidly from there to this `head`."""
        if head is None:
            head = np.eye(3, 4) if self._head is None else self._head
        guides = lanes.places_in(self._blocks, self.groom.guides)
        return Strands(self.groom, guides, np.array(head, float), self._colour)

    def _advance(self, dt: float, head: Floats, shoulders: Floats, wind: Floats) -> None:
        assert self._head is not None
        count, scale = math.ceil(dt * RATE - 1e-6) or 1, math.hypot(*head[:, 0])
        shares, axes = np.arange(1, count + 1) / count, head[:, :3] / scale
        before = self._head[:, :3] / math.hypot(*self._head[:, 0])
        turn, angle = _part_of(before.T @ axes, count)
        moved = (head[:, 3] - self._head[:, 3]) / scale
        if math.hypot(*moved) > JUMP_SPEED * dt or angle > min(JUMP_TURNING * dt, 3):
            turn, moved, before, self._shoulders = np.eye(3), np.zeros(3), axes, shoulders
            lanes.halt(self._blocks)
        frames = np.empty((count, chains.ROWS, 3))
        frames[:, :3] = turn.T
        outside = np.array([-moved / count, GRAVITY / scale, wind / scale]) @ before
        for frame in frames:
            frame[chains.SHIFT : chains.WIND + 1] = outside = outside @ turn
        _place_body(frames, self._shoulders + shares[:, None, None] * (shoulders - self._shoulders))
        times = 2 * np.pi * (self._seconds + dt * shares)
        swell = np.sin(times[:, None] * _GUST_HERTZ + self._gust_phases) @ [0.3, 0.2, 0.12]
        frames[:, chains.WIND] *= 1 + swell[:, None]
        gusts = np.sin(times[:, None, None, None] * _FLUTTER_HERTZ + self._flutter_phases)
        gusts *= 0.42 * math.hypot(*wind) / scale
        own = self._shell, self.groom.fixed, DRAG
        chains.advance(self._blocks, frames, gusts, *own, dt / count)
        self._seconds += dt


def _part_of(turn: Floats, count: int) -> tuple[Floats, float]:
    """The rotation that makes up `turn` when done `count` times, and the whole one's angle."""
    # By hand, as this runs for each head and frame, and SciPy's Rotation is slow for a single one.
    skew = (turn - turn.T) / 2
    sine = math.hypot(skew[0, 1], skew[0, 2], skew[1, 2])
    angle = math.atan2(sine, (turn.trace() - 1) / 2)
    skew /= max(sine, 1e-12)
    part = np.eye(3) + math.sin(angle / count) * skew + (1 - math.cos(angle / count)) * skew @ skew
    return part, angle


def _place_body(frames: Floats, shoulders: Floats) -> None:
    """The trunk hangs from the shoulders, midway between the neck's line and the vertical."""
    middle, span = (shoulders[:, 0] + shoulders[:, 1]) / 2, shoulders[:, 0] - shoulders[:, 1]
    neck, across = NECK_TOP - middle, normalized(span)
    down = normalized(frames[:, chains.GRAVITY]) * 0.9 - normalized(neck)
    frames[:, chains.MIDDLE], frames[:, chains.ACROSS], frames[:, chains.NECK] = (
        middle,
        across,
        neck,
    )
    frames[:, chains.DOWN] = normalized(down - across * dot(down, across)[:, None])
    frames[:, chains.SIZES, 0] = length(span) / 2
    frames[:, chains.SIZES, 1] = 1 / (dot(neck, neck) + 1e-9)


def _channels(groom: Groom, stiffness: float) -> Floats:
    """(guides, points, CHANNELS), at rest."""
    rest, layers = groom.points[: groom.guides], groom.layers[: groom.guides, None]
    segments = np.diff(rest, axis=1, prepend=rest[:, :1] + [0, 1e-9, 0])
    traits = np.zeros((*rest.shape[:2], lanes.CHANNELS))
    traits[..., : lanes.SPEED] = traits[..., lanes.REST : lanes.LIFT] = rest
    traits[..., lanes.LENGTH] = length(segments)
    load = np.zeros((len(rest), 3))
    for at in range(rest.shape[1] - 1, 0, -1):
        # The groom is how hair lies under gravity, so it bears the load across each segment.
        way, load = normalized(segments[:, at]), GRAVITY + chains.HANDED_UP * load
        lift = (along := way * dot(load, way)[:, None]) - load
        most = MOST_LIFT * (0.5 + stiffness)
        traits[:, at, lanes.LIFT : lanes.LENGTH] = (
            lift / np.maximum(length(lift) / most, 1)[:, None]
        )
        load = along
    arcs = traits[..., lanes.LENGTH].cumsum(axis=1)
    free = np.maximum(arcs - arcs[:, groom.fixed - 1, None], 0)
    # Radians a second. Locks differ a little, so that they do not swing as one sheet.
    own = np.random.default_rng(1).uniform(0.8, 1.2, (len(groom.points), 1))[groom.locks]
    rates = (20 + 70 * stiffness) * np.exp(-free / (0.03 + 0.06 * stiffness)) + 22 * stiffness**2
    rates *= own[: groom.guides]
    traits[..., lanes.SPRING], traits[..., lanes.DAMPING] = rates**2, 0.6 + 0.45 * rates
    # Strands do not touch each other. Instead each keeps its own layer's distance from the body.
    heights = 0.85 * scalp.drape().height(rest)
    traits[..., lanes.MARGIN] = np.clip(heights, 2 * chains.SKIN_METRES, 0.004 + 0.012 * layers)
    phases = 2 * scalp.around(rest[:, -1])[:, None] + 7 * own[: groom.guides] + 1.5 * layers
    traits[..., lanes.PHASE], traits[..., lanes.PHASE + 1] = np.cos(phases), np.sin(phases)
    return traits
