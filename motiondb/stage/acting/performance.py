"""Performance: all that happened on a stage, frame by frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motiondb.formats.sound import Sound
from motiondb.kernels import Bools, Floats
from motiondb.motion.motion import Motion
from motiondb.stage.actors import Prop
from motiondb.stage.face.names import MORPHS
from motiondb.stage.lamps import Lamp
from motiondb.stage.lens import Lens
from motiondb.stage.shots import Shot

if TYPE_CHECKING:  # or every film would wait for the speech and the hair to load
    from motiondb.stage.acting.role import Role
    from motiondb.stage.script.schedule import Event
    from motiondb.stage.skin.emotions import Feeling


@dataclass(frozen=True, eq=False)
class Track:
    """One character's. `weights` has a column for each of the built-in face's morphs."""

    role: Role
    motion: Motion
    weights: Floats
    feelings: tuple[Feeling, ...]

    def weights_at(self, frame: int) -> dict[str, float]:
        return dict(zip(MORPHS, self.weights[frame].tolist(), strict=True))

    @cached_property
    def morphs(self) -> dict[str, Floats]:
        """Over the frames, by the names that its own model has. Those that stay 0 are left out."""
        if self.role.morph_map is None:
            curves = dict(zip(MORPHS, self.weights.T.astype(float), strict=True))
        else:
            rows = [self.role.morph_map.translated(self.weights_at(at)) for at in range(len(self))]
            names = dict.fromkeys(name for row in rows for name in row)
            curves = {name: np.array([row.get(name, 0.0) for row in rows]) for name in names}
        return {name: curve for name, curve in curves.items() if curve.any()}

    def __len__(self) -> int:
        return len(self.motion)


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """All that happened on a stage, from `play` or `Stage.performance`.

    `film` and `save_performance` take it. It has `fps` frames a second. `events` are in order, and
    `sound` is all the speech, or None. `shown` has (frames,) flags for each character and prop.
    """

    # The `lamps`, `probe` and `lens` are the last that were defined, and serve the whole film.
    # `wind` (3,) is the last one, in m/s, and `earlier_winds` has a row for each frame before it.
    fps: float
    events: tuple[Event, ...]
    sound: Sound | None
    shots: tuple[Shot, ...]
    shown: Mapping[str, Bools]
    tracks: Mapping[str, Track]
    props: Mapping[str, Prop]
    lamps: tuple[Lamp, ...]
    probe: tuple[Path, float | None] | None
    lens: Lens
    wind: Floats
    earlier_winds: Floats = field(default_factory=lambda: np.zeros((0, 3)))

    def __repr__(self) -> str:
        return f"<Performance of {', '.join(self.tracks)}, {self.seconds:.2f} s>"

    @property
    def frames(self) -> int:
        """How many frames it has."""
        return len(next(iter(self.tracks.values())))

    @property
    def seconds(self) -> float:
        """Its length in seconds."""
        return self.frames / self.fps

    @property
    def motions(self) -> dict[str, Motion]:
        """Each character's motion by name, on its database's skeleton and over a floor at 0."""
        return {name: track.motion for name, track in self.tracks.items()}

    @property
    def morphs(self) -> dict[str, dict[str, Floats]]:
        """By character, the weights (frames,) of each of its morph targets that moves."""
        return {name: track.morphs for name, track in self.tracks.items()}

    def wind_at(self, frame: int) -> Floats:
        """The air's velocity (3,) in m/s during a frame, with Y up."""
        return self.earlier_winds[frame] if frame < len(self.earlier_winds) else self.wind
