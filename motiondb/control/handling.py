"""What a character is asked for in a step, and how it handles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from motiondb.database.feature_set import checked_weights
from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Numbers
from motiondb.plan.plan import LIVE, JoinSettings

PLANTING = 0.9  # of the capture's own slide; all of it would stop a runner's foot too hard


@dataclass(frozen=True)
class Intent:
    """What a Matcher is asked for in a step: a velocity, a facing, tags and an action.

    `velocity` is m/s on the source's two ground axes, and `facing` is degrees.

    With no facing, the character faces the way that it goes. `tags` is an expression that the
    frames must fit; with none, it stands, walks and runs. An `action` is a tag, an expression or a
    clip's name. It plays once each time that it is newly asked for.
    """

    velocity: Numbers = (0.0, 0.0)
    facing: float | None = None
    tags: str | None = None
    action: str | None = None


@dataclass(frozen=True, kw_only=True)
class Handling:
    """How a character answers the stick. Lengths are for an adult, and scale with the body.

    The steered velocity and facing are springs that come half way in `half_life_seconds`. The
    body is drawn after the steered position, which waits for it `leash_metres` away. To get there,
    capture plays at a `tempo` and with a `stride` within these ranges, and is turned by up to
    `steer_degrees` a second. A search is made every `search_seconds`, and a jump needs a cost
    that is lower by `reluctance`. A transition is over in `transition_seconds`. An action waits up
    to `action_wait_seconds` for the body to slow to its pace. `weights` replace those of the
    database's groups of features, and `bias` adds a cost to clips by name.
    """

    half_life_seconds: float = 0.2
    leash_metres: float = 0.15
    tempo: tuple[float, float] = (0.75, 4 / 3)
    stride: tuple[float, float] = (0.4, 1.2)
    steer_degrees: float = 200.0
    search_seconds: float = 0.1
    reluctance: float = 0.5
    transition_seconds: float = 0.45
    action_wait_seconds: float = 1.0
    foot_locking: bool = True
    weights: Mapping[str, float] = field(default_factory=dict, hash=False)
    bias: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name, least, most in (
            ("half_life_seconds", 0.01, 5),
            ("leash_metres", 0, 100),
            ("steer_degrees", 0, 3600),
            ("search_seconds", 0.001, 60),
            ("reluctance", 0, 1e6),
            ("transition_seconds", 0.02, 2),
            ("action_wait_seconds", 0, 10),
        ):
            require_between(name, getattr(self, name), least, most)
        for name, least, most in (("tempo", 0.1, 4), ("stride", 0.1, 2)):
            ends = getattr(self, name)
            if not isinstance(ends, Sequence) or len(ends) != 2:
                raise MotiondbError(f"the {name} is {ends!r}. Give its least and its most.")
            require_between(f"the least {name}", ends[0], least, 1)
            require_between(f"the most {name}", ends[1], 1, most)
        object.__setattr__(self, "weights", checked_weights(self.weights))

    @property
    def joins(self) -> JoinSettings:
        """The transition time and foot locking, as a plan from `match` records them."""
        return JoinSettings(LIVE, self.transition_seconds, self.foot_locking, PLANTING)
