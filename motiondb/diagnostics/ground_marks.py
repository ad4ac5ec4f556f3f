"""What a motion leaves on the floor: its course, and the prints of its steps."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.decode.follow_path import course_walked
from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.contacts import feet
from motiondb.motion.motion import Motion


def course_on_source(motion: Motion) -> Floats:
    """(frames, 2): the way that it walks, in metres on the source's ground axes."""
    return course_walked(motion) @ motion.skeleton.space.ground_matrix.T


def footprints(motion: Motion, contacts: Floats) -> Iterator[tuple[int, int, Floats]]:
    """Each step's side (0 is left), its first frame, and its prints in the world as (3, 2, 2).

    Those are the heel's and the toe's x and z at three moments, enough for a slide to smear them.
    """
    for number, foot in enumerate(feet(motion.skeleton)):
        soles = motion.world_positions[:, foot.ends, ::2]
        for start, stop in signals.runs(contacts[:, 2 * number : 2 * number + 2].max(axis=1) > 0.5):
            yield number % 2, start, soles[np.linspace(start, stop - 1, 5)[1:4].astype(int)]
