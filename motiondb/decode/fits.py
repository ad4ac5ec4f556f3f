"""The figures that tell how well a request was met, and the words for where it was not."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from motiondb.errors import first_few
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit

LATE_SECONDS = 0.1  # a request may go on this long past the result without a word


def fit_of(name: str, unit: str, errors: Floats | float, misses: Iterable[str] = ()) -> Fit:
    """With the mean and the worst of `errors`."""
    return Fit(name, unit, float(np.mean(errors)), float(np.max(errors)), tuple(misses))


def share_fit(name: str, broken: Bools, miss: str) -> Fit:
    """For a rule that is `broken` in some frames, which makes it a `miss`."""
    return fit_of(name, "% of frames", 100 * float(broken.mean()), [miss] * bool(broken.any()))


def lasting_runs(flags: Bools, frames: float) -> list[tuple[int, int]]:
    return signals.runs(signals.lasting(flags, frames))


def cut_short(what: str, last: float, motion: Motion) -> list[str]:
    """The miss, if `what` goes on until the second `last` and `motion` does not."""
    miss = f"{what} until {last:g} s, but the result ends at {motion.seconds:.3g} s."
    return [miss] * bool(last > motion.seconds + LATE_SECONDS)


def time_ranges(ranges: Iterable[tuple[int, int]], fps: float, most: int = 4) -> str:
    """Ranges of frames in words, like "1.2-3.0 s, 4.1-4.5 s and 2 more"."""
    texts = ["-".join(dict.fromkeys(f"{end / fps:.1f}" for end in ends)) + " s" for ends in ranges]
    return first_few(texts, most)
