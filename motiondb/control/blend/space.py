"""BlendSpace: one character's walk or run, at any parameters between those of the capture."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy

import numpy as np

from motiondb.control import gait
from motiondb.control.arguments import (
    SHORTEST_STEP,
    checked_seconds,
    require_database,
    rows_of,
    starts_of,
)
from motiondb.control.blend import mixing
from motiondb.control.blend.choosing import DIRECTION
from motiondb.control.blend.examples import Example, Examples, Parameters
from motiondb.control.blend.mixing import ASKED, EASED, Mix
from motiondb.control.blend.own_parameters import Given
from motiondb.control.blended_pose import BlendedPose
from motiondb.control.handling import Handling
from motiondb.database.database import Database
from motiondb.errors import require_between, require_type, warn
from motiondb.formats.toml_tables import spelt
from motiondb.joins.live.cast import PLANE, Cast, Posed, joined_by, new_cast
from motiondb.joins.live.inertia import LONG_AGO
from motiondb.joins.live.springs import HALF_WAY
from motiondb.kernels import Floats, Numbers, Quick

_LEVEL = np.zeros(0, PLANE)


class BlendSpace:
    """One character's walk or run, blended from the gait cycles of `db`, or those with `tags`.

    It begins in mid-stride at `place`, in metres, with `facing` degrees. `database` is `db`.

    Its parameters are `speed` in m/s, `turn_rate` in degrees/s and `direction` in degrees, both to
    the left, and the user's own. Those are a CSV file's name, or like {"limp.bvh": {"hurt": 1}}.
    A change comes half way in `half_life_seconds`. `copy.copy` gives another character for little.
    """

    def __init__(
        self,
        db: Database,
        *,
        tags: str | None = None,
        parameters: Given = None,
        place: Numbers = (0.0, 0.0),
        facing: float = 0.0,
        half_life_seconds: float = 0.3,
        foot_locking: bool = True,
    ) -> None:
        require_database(db)
        require_between("half_life_seconds", half_life_seconds, 0.01, 5)
        places, facings = rows_of("the place", place, (1, 2)), rows_of("the facing", facing, (1,))
        starts = starts_of(db, places, facings)
        self.database, self._examples = db, Examples.of(db, tags, parameters)
        joins = Handling(foot_locking=foot_locking).joins
        self._stock = joined_by(self._examples.stock, joins, db.floor)
        self._cast, self._mix = new_cast(self._stock, 1), Mix.room_for(self._examples.gaits)
        self._cast.roots["place"], self._cast.roots["heading"] = starts
        self._cast.roots["since_jump"] = LONG_AGO
        self._mix.strides["rate"] = HALF_WAY / half_life_seconds
        self._mix.parameters[[ASKED, EASED]] = self._examples.usual
        self._wanted = self._examples.usual.copy()  # before its direction limits its speed
        self._asked: dict[str, float | str] = {}
        self._clamped: set[str] = set()
        self._warned: set[str] = set()
        self._step, self._begun = Quick(mixing.step), False

    def __copy__(self) -> BlendSpace:
        other = object.__new__(BlendSpace)
        other.__dict__.update(self.__dict__)
        other._cast = Cast._make(map(copy, self._cast))
        other._mix = Mix._make(map(copy, self._mix))
        other._wanted = self._wanted.copy()
        other._clamped, other._warned = set(self._clamped), set(self._warned)
        return other

    def __deepcopy__(self, _: object) -> BlendSpace:
        return copy(self)

    def __repr__(self) -> str:
        return f"<BlendSpace of {len(self.examples)} cycles: {', '.join(self.ranges)}>"

    @property
    def examples(self) -> tuple[Example, ...]:
        """The gait cycles that are blended, in the order of `weights`."""
        return self._examples.listed

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each parameter's least and most: its examples' range, and a little tempo and steering."""
        return self._examples.ranges

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters as they are now, on their way to those that were asked."""
        return self._examples.named(self._mix.parameters[EASED])

    @property
    def phases(self) -> Floats:
        """(frames,): the database's gait phase from 0 to 1, or NaN where the feet take no turns."""
        db = self.database
        contacts = (db.read("contacts", slice(clip.start, clip.stop)) for clip in db.clips)
        return np.concatenate([gait.phases(own, db.fps) for own in contacts]) % 1

    @property
    def clamped(self) -> frozenset[str]:
        """The parameters that were last asked for outside their ranges."""
        return frozenset(self._clamped)

    def weights(self, parameters: Parameters | None = None) -> Floats:
        """(examples,): the weights now, or for these parameters and the others' defaults."""
        row = self._mix.parameters[EASED].copy()
        if parameters is not None:
            row = self._examples.usual.copy()
            self._examples.ask(row, parameters, row)
        return self._examples.weights(row[None])[0]

    def step(self, parameters: Parameters | None, dt: float) -> BlendedPose:
        """The pose `dt` seconds later. A parameter that is not given stays as it was asked.

        One that is outside its range is clamped, with a warning the first time. With a `dt` of 0
        this gives the present pose. The first step begins at its parameters.
        """
        posed = Posed.room_for(1, len(self._stock.parents))
        self._step_into(posed, parameters, checked_seconds(dt))
        root, holds = self._cast.roots[0], self._cast.feet["hold"][0].tolist()
        place, phase = complex(root["place"]), float(self._mix.strides[0]["phase"])
        return BlendedPose(
            self.database.skeleton,
            posed.rotations[0],
            posed.translations[0],
            posed.world_rotations[0],
            posed.world_positions[0],
            (place.imag, place.real, float(root["heading"])),
            (holds[0], holds[1]),
            phase,
        )

    def _step_into(self, posed: Posed, parameters: Parameters | None, seconds: float) -> None:
        if parameters is not None and parameters != self._asked:
            self._ask(parameters)
        shared = self._examples.gaits, self._mix, self._stock, self._cast, _LEVEL
        if not self._begun:
            self._mix.parameters[EASED], self._begun = self._mix.parameters[ASKED], True
            self._step(*shared, 0.0, posed)  # so that the feet know where they are
        self._step(*shared, seconds * (seconds >= SHORTEST_STEP), posed)

    def _ask(self, parameters: Parameters) -> None:
        if type(parameters) is not dict:
            require_type(parameters, Mapping, "Give parameters like {'speed': 1.2}.")
        outside = self._examples.ask(self._wanted, parameters, self._mix.parameters[ASKED])
        self._asked = dict(parameters)
        if outside or self._clamped:
            given = set(map(spelt, parameters))
            given |= {"speed"} if "direction" in given else set()
            self._clamped = self._clamped - given | outside.keys()
            for name in sorted(outside.keys() - self._warned):
                self._warned.add(name)
                warn(self._examples.clamping(name, outside[name], self._wanted[DIRECTION]))
