"""Tolerance: how far a result may miss before it is a failure."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from motiondb.errors import MotiondbError, suggestion, warn
from motiondb.plan.plan import Fit

# Each unit, with the request's unit of its kind and its size in that.
UNITS = {
    "m": ("m", 1.0),
    "cm": ("m", 0.01),
    "mm": ("m", 0.001),
    **dict.fromkeys(("degrees", "deg", "°"), ("degrees", 1.0)),
    **dict.fromkeys(("degrees/s", "deg/s"), ("degrees/s", 1.0)),
    "m/s": ("m/s", 1.0),
    "cm/s": ("m/s", 0.01),
    "s": ("s", 1.0),
    **dict.fromkeys(("% of frames", "%"), ("%", 1.0)),
}
_LIMIT = re.compile(r"(?:(.+?)\s*=\s*)?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(.*)")


@dataclass(frozen=True)
class _Limit:
    name: str  # of the one figure that it is for, or empty
    kind: str  # the request's unit that `value` is in, or empty for that of any figure
    value: float


@dataclass(frozen=True)
class Tolerance:
    """Limits such as "0.05", "2cm,10deg" or "path=2cm,seams=15cm", or "auto" for none.

    A figure that no limit covers fails if it is a miss that would show.
    """

    limits: tuple[_Limit, ...]

    @classmethod
    def parse(cls, text: str | float) -> Tolerance:
        limits = []
        for part in (part.strip() for part in str(text).lower().split(",")):
            found = _LIMIT.fullmatch(part)
            if found and found[3] in ("", *UNITS) and math.isfinite(float(found[2])):
                kind, size = UNITS.get(found[3], ("", 1.0))
                limits.append(_Limit(found[1] or "", kind, float(found[2]) * size))
            elif part != "auto":
                remedy = "Give auto, or limits like 0.05 or 2cm,10deg or path=2cm,seams=15cm."
                raise MotiondbError(f"'{part}' is no tolerance. {remedy}")
        if len({(limit.name, limit.name or limit.kind) for limit in limits}) < len(limits):
            cause = f"the tolerance '{text}' gives two limits for the same thing."
            raise MotiondbError(f"{cause} Commas separate limits, so write decimals with a point.")
        return cls(tuple(limits))

    def failures(self, fits: Sequence[Fit]) -> list[str]:
        """A sentence for each figure that is beyond it."""
        names = [*(fit.name.lower() for fit in fits), "seams"]
        for name in (limit.name for limit in self.limits if limit.name not in ("", *names)):
            raise MotiondbError(
                f"the tolerance names '{name}', which is no figure. {suggestion(name, names)}"
            )
        failures: list[str] = []
        for fit in fits:
            kind, size = UNITS.get(fit.unit, (fit.unit, 1.0))
            limits = [limit for limit in self.limits if limit.name == fit.name.lower()]
            if any(limit.kind not in ("", kind) for limit in limits):
                raise MotiondbError(
                    f"'{fit.name}' is measured in {fit.unit}. Give its tolerance so."
                )
            # Seams are not asked for, so limits on what was asked do not speak of them.
            if fit.name == "seams" and len(fits) > 1 and not limits and self.limits:
                continue
            for own in (kind, ""):
                limits += [one for one in self.limits if (one.name, one.kind) == ("", own)]
            error = fit.worst if fit.name == "seams" else fit.error
            if not limits:
                failures += [f"{fit.name} is not met."] * bool(fit.misses)
            elif error > (most := limits[0].value / size):
                failures.append(
                    f"{fit.name} is off by {error:.3g} {fit.unit}, over the tolerance "
                    f"of {most:g} {fit.unit}."
                )
        return failures

    def warn_of_idle(self, fits: Sequence[Fit]) -> None:
        kinds = {UNITS.get(fit.unit, "?")[0] for fit in fits}
        for limit in (
            limit for limit in self.limits if limit.kind not in ("", *kinds) and not limit.name
        ):
            warn(
                f"nothing is measured in {limit.kind}, so that part of the tolerance has no effect."
            )

    def require(self, fits: Sequence[Fit]) -> None:
        if failures := self.failures(fits):
            remedy = "Nothing is written. Ease the request or the tolerance."
            causes = "; ".join(failure.removesuffix(".") for failure in failures)
            raise MotiondbError(f"{causes}. {remedy}")
