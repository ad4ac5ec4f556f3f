"""What a shot's words mean for the bodies in it: the mark, the span, the lens and the spot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.ground import Planar
from motiondb.stage.camera import SENSOR_MM
from motiondb.stage.shots import Shot
from motiondb.stage.silhouettes import Build, Silhouette

HANDFUL = 12  # more are a crowd, whose build and facing are judged from this many
STEP_SECONDS = 0.3  # the least blur that takes the steps out
_USUAL_SHARE = 2 / 3
_SHARES = {"full": 0.8, "long": 0.4}
# How much of the body below the head is in the picture.
_BELOW_HEAD = {"close-up": 0.09, "medium-close-up": 0.24, "medium": 0.43, "medium-long": 0.72}
_EXTREME = 0.7  # of the head
_USUAL_SIZES = {"two-shot": "medium", "over-the-shoulder": "medium-close-up"}
_HEAD_ROOM, _LOWEST_EYES = 0.1, 0.42  # shares of the picture from its top
_LEAD_ROOM = 0.13  # of the picture's width, for someone in profile
# Longer lenses for closer shots flatter a face and keep the camera out of reach.
_SPANS_IN_STATURES, _FOCALS_MM = (0.1, 0.25, 0.55, 1.25), (135, 85, 55, 40)
_GROUP_PITCH, _WIDE_PITCH, _CLOSE_PITCH, _LYING_PITCH = np.radians([24, 10, 2, 45])
_CALM_SECONDS = 1.0
_CALM_CHANGE, _MOST_RETREAT = 0.015, 2.5  # of the size, and times the usual distance


@dataclass(frozen=True, eq=False)
class Composition:
    """One shot of `figures`, at `times` that are `rate` a second. `foil` lends a shoulder."""

    shot: Shot
    figures: list[Silhouette]
    foil: Silhouette | None
    times: Floats
    rate: float
    aspect: float

    @property
    def label(self) -> str:
        return f"the shot at {self.shot.start:g} s"

    @property
    def size(self) -> str | float | None:
        return self.shot.size or _USUAL_SIZES.get(self.shot.kind)

    @property
    def is_close(self) -> bool:
        """Whether the picture cuts the body, so that the mark is the eyes."""
        if isinstance(self.size, str):
            return self.size not in _SHARES
        return self.size is not None and self.size > 1

    @property
    def is_free(self) -> bool:
        """Whether the outline is centred, with no mark to hold."""
        return self.shot.screen is None and not self.is_close and self.foil is None

    @property
    def cast(self) -> list[Silhouette]:
        """All who are meant to be seen."""
        return [*self.figures, self.foil] if self.foil else self.figures

    @cached_property
    def few(self) -> list[Silhouette]:
        return self.figures[:: -(-len(self.figures) // HANDFUL)]

    @cached_property
    def stature(self) -> float:
        return max(figure.build.stature for figure in self.few)

    @cached_property
    def span(self) -> float:
        """Metres from the bottom of the picture to its top, at the mark."""
        return max(span_of(self.size, figure.build) for figure in self.few)

    @cached_property
    def lens(self) -> float:
        """The tangent of half the vertical field of view."""
        if self.shot.focal_mm is not None:
            return SENSOR_MM / 2 / self.shot.focal_mm
        usual = float(np.interp(self.span / self.stature, _SPANS_IN_STATURES, _FOCALS_MM))
        # In an upright picture the same lens sees less across, where the room is needed.
        lens = SENSOR_MM / 2 / (usual * min(1, max(self.aspect, 0.7)))
        if not self.is_close or self.shot.kind == "fixed":
            return lens
        # From further off, a head that darts about changes less in size, so the lens can rest.
        darts = (self.mark - signals.smooth(self.mark, STEP_SECONDS * self.rate))[:, ::2]
        change = np.percentile(rot.length(darts), 95) * 2 * lens / self.span
        return lens / float(np.clip(change / _CALM_CHANGE, 1, _MOST_RETREAT))

    @cached_property
    def mark(self) -> Floats:
        """(samples, 3)"""
        total = np.zeros((len(self.times), 3))
        for figure in self.figures:
            total += self.mark_of(figure)
        return total / len(self.figures)

    def mark_of(self, figure: Silhouette) -> Floats:
        return figure.eyes(self.times) if self.is_close else figure.middle(self.times)

    @cached_property
    def facing(self) -> Planar:
        """Short where they face different ways."""
        return np.mean([figure.facing(self.times) for figure in self.few], axis=0)

    def calm(self, values: Floats) -> Floats:
        return signals.smooth(values, _CALM_SECONDS * self.rate, level_ends=True)

    def pitch(self) -> Floats:
        """(samples,): radians that the camera is above the mark."""
        level = np.zeros(len(self.times))
        if self.shot.pitch is not None:
            return level + np.radians(self.shot.pitch)
        if not self.is_close:
            # A crowd fills an upright picture only from high up.
            crowd = np.interp(self.aspect, (0.6, 1.5), (2 * _GROUP_PITCH, _GROUP_PITCH))
            return level + np.interp(len(self.figures), (4, 40), (_WIDE_PITCH, crowd))
        low = signals.ease((0.4 - self.mark[:, 1] / self.stature) / 0.2)  # a face near the floor
        return _CLOSE_PITCH + self.calm(low) * (_LYING_PITCH - _CLOSE_PITCH)

    def spot(self, bearing: Floats) -> Floats:
        """Where the mark belongs, as `aiming` counts it, for a camera at this heading from it."""
        screen = np.full((len(self.times), 2), 0.5)
        if self.shot.screen is not None:
            screen[:] = self.shot.screen
        elif not self.is_free:
            looks = self.facing
            if self.foil is not None:
                looks = ground.planar((self.mark_of(self.foil) - self.mark)[:, ::2])
            rightward = self.calm(np.imag(looks * np.exp(-1j * bearing)))
            if self.foil is not None:
                rightward = np.sign(rightward.mean())
            if len(self.figures) == 1:
                screen[:, 0] -= self._lead_room() * rightward
            if self.is_close:
                screen[:, 1] = self._eye_line()
        return (screen - 0.5) * [2 * self.aspect, -2]

    def _lead_room(self) -> float:
        """Less where the head takes up much of the width."""
        spare = 1 - self.figures[0].build.head_height / (self.span * self.aspect)
        return min(_LEAD_ROOM, max(spare, 0) / 4)

    def _eye_line(self) -> float:
        crown = max(
            float(np.median(self.mark_of(figure)[:, 1] - self.mark[:, 1]))
            + figure.build.head_height / 2
            for figure in self.few
        )
        return min(_HEAD_ROOM + crown / self.span, _LOWEST_EYES)


def span_of(size: str | float | None, build: Build) -> float:
    """The metres that the picture's height spans, at the mark of such a body."""
    if not isinstance(size, str):
        return build.stature / (size or _USUAL_SHARE)
    if size in _SHARES:
        return build.stature / _SHARES[size]
    if size not in _BELOW_HEAD:
        return _EXTREME * build.head_height
    seen = build.head_height + _BELOW_HEAD[size] * (build.stature - build.head_height)
    return seen / (1 - _HEAD_ROOM)
