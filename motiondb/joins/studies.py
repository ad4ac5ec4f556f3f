"""What stitching finds out about a Motion, kept for as long as the Motion lives.

A batch joins the same clips again and again, and their analysis takes longer than a join does.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, ref

import numpy as np

from motiondb.errors import warn
from motiondb.kernels import Bools
from motiondb.motion import faults
from motiondb.motion.motion import Motion
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retargeted
from motiondb.motion.take import Take

MOST_TAKES = 2  # for each Motion, and each is about as large as it


@dataclass(eq=False)
class Study:
    """It must not refer to a Motion that is studied, which could then never go."""

    performed: slice
    sound: Bools
    takes: dict[object, tuple[Take, str]] = field(default_factory=dict)
    # For each lead, the range that was last found to need no retargeting onto it.
    unchanged: WeakKeyDictionary[Motion, tuple[int, int]] = field(default_factory=WeakKeyDictionary)


_STUDIES: WeakKeyDictionary[Motion, Study] = WeakKeyDictionary()


def study_of(motion: Motion) -> Study:
    if (study := _STUDIES.get(motion)) is None:
        study = _STUDIES[motion] = Study(*faults.examined(motion))
        study.sound.flags.writeable = False
    return study


def take_of(motion: Motion, first: int, stop: int, lead: Motion) -> Take:
    """Frames `first` to `stop` of `motion`, on the body of `lead` and at its rate."""
    study, ends = study_of(motion), (first, stop)
    known = study.takes
    # What is left as it was serves every lead that leaves it so.
    key = ends if study.unchanged.get(lead) == ends else (*ends, ref(lead))
    if (found := known.get(key)) is None:
        part = motion[first:stop].with_labels(None)
        own, undriven = retargeted(resample(part, lead.fps), lead[study_of(lead).performed])
        if own is part:
            study.unchanged[lead] = ends
        found = known.get(key := ends if own is part else (*ends, ref(lead)))
        if found is None:
            frames = first + (np.arange(len(own)) / (lead.fps / motion.fps)).astype(int)
            found = Take.of(own, study.sound.take(frames, mode="clip")), undriven
            # A new dict, since another thread may be reading the old one.
            study.takes = dict([*known.items(), (key, found)][-MOST_TAKES:])
    if found[1]:
        warn(f"the retargeted motion {found[1]}.")
    return found[0]
