"""Expression, speech and gaze, mixed so that the lips and the lids still close."""

from __future__ import annotations

from collections.abc import Mapping

from motiondb.stage.face.names import VISEME_MORPHS
from motiondb.stage.face.poses import EXPRESSION_POSES

# An expression's own morph keeps the lips together. These part them, as far as speech lets them.
OPENINGS: dict[str, dict[str, float]] = {
    "happy": {"teethBared": 0.7, "jawOpen": 0.12},
    "angry": {"teethBared": 0.7},
    "afraid": {"teethBared": 0.5, "jawOpen": 0.36},
    "surprised": {"viseme_O": 0.5, "jawOpen": 0.35},
    "disgusted": {"teethBared": 0.55},
}
OPENS_FROM = 0.35  # a weaker expression keeps its mouth shut
SEALED_AT = 0.85  # of PP or FF, from which nothing else parts the lips
_SEALS = ("viseme_PP", "viseme_FF")
_PARTING = frozenset({*VISEME_MORPHS, "jawOpen", "teethBared"} - set(_SEALS))


def mixed(
    expressions: Mapping[str, float], lips: Mapping[str, float], eyes: Mapping[str, float]
) -> dict[str, float]:
    """The morphs' final weights. A blink's is over 1 when it must close widened eyes."""
    total = max(sum(expressions.get(name, 0.0) for name in EXPRESSION_POSES), 1.0)
    weights = {n: own / total if n in EXPRESSION_POSES else own for n, own in expressions.items()}
    quiet = max(1 - sum(lips.get(name, 0.0) for name in VISEME_MORPHS), 0.0)
    added = [*lips.items(), *eyes.items()]
    for name, opening in OPENINGS.items():
        if (strength := (weights.get(name, 0.0) - OPENS_FROM) / (1 - OPENS_FROM)) > 0:
            added += [(own, share * strength * quiet) for own, share in opening.items()]
    for name, weight in added:
        weights[name] = min(weights.get(name, 0.0) + weight, 1.0)

    closed, bitten = (min(weights.get(name, 0.0) / SEALED_AT, 1.0) ** 2 for name in _SEALS)
    for name in _PARTING.intersection(weights):
        weights[name] *= 1 - max(closed, bitten)
    if bitten:
        weights["viseme_FF"] *= 1 - closed

    shut = sum(
        weights.get(name, 0.0) * pose.get("shut", 0.0) for name, pose in EXPRESSION_POSES.items()
    )
    for side in ("Left", "Right"):
        if blink := weights.get(f"eyeBlink{side}", 0.0):
            weights[f"eyeBlink{side}"] = blink * (1 - shut)
            # These move the lids too, and would leave them ajar or crossed.
            for name in weights.keys() & {f"eyeLookUp{side}", f"eyeLookDown{side}"}:
                weights[name] *= 1 - blink
    return weights
