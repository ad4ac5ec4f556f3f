"""The person's shoes and socks. Lengths are metres on an adult."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.posture import AHEAD, UP
from motiondb.motion.skeleton import LEG, SIDES
from motiondb.stage.mannequin.lofts import Loft, capsule
from motiondb.stage.person.form import Form

# fmt: off
# The share of the way from the heel, the half width, and the height as a share of the ankle's.
_UPPER = [(0, 0, 0.7), (0.04, 0.026, 1.0), (0.2, 0.037, 1.15), (0.42, 0.04, 1.08),
          (0.68, 0.046, 0.7), (0.88, 0.039, 0.55), (0.97, 0.023, 0.44), (1, 0, 0.36)]
_SOLE = [(0, 0, 0.32), (0.03, 0.026, 0.33), (0.15, 0.039, 0.33), (0.42, 0.042, 0.3),
         (0.68, 0.049, 0.27), (0.88, 0.043, 0.26), (0.97, 0.028, 0.26), (1, 0, 0.26)]
# fmt: on
SOLE, SOLE_LIP = (0.42, 0.3, 0.18), 0.003
SOCK_RADIUS, SOCK_HEIGHT = 0.028, 0.05
LACES = np.linspace(0.72, 1, 4)  # shares of the way to the bend at the toes
LACE_RADIUS, LACE_SHADE = 0.0028, 0.45
LACE_ANGLES = np.array([0, -0.42, 0.42])  # round the upper, from its top


def shoes(form: Form, colour: Floats, socks: Floats) -> Iterator[Loft]:
    lip = SOLE_LIP * form.size
    for side in SIDES:
        yield replace(_upper(form, side), colour=(*colour,))
        sole = form.shoe(side, _SOLE)
        start, end = sole.start - lip * AHEAD, sole.end + lip * AHEAD
        yield replace(sole, start=start, end=end, colour=SOLE, boxy=0.7)
        _, knee, ankle = form.skeleton.limb(side, LEG)
        place, radii = form.places[ankle], [SOCK_RADIUS * form.size] * 2
        top, shin = place + SOCK_HEIGHT * form.size * UP, form.line(knee, ankle)[-2]
        yield capsule(place, top, radii, (ankle, shin), (*socks,))


def laces(form: Form, colour: Floats) -> Iterator[Loft]:
    radii = [LACE_RADIUS * form.size] * 2
    for side in SIDES:
        upper = _upper(form, side)
        bend, ankle = upper.carriers[0]  # they lie behind where it begins to bend
        for middle, *ends in upper.sections(bend * LACES, LACE_ANGLES)[1]:
            for end in ends:
                yield capsule(middle, end, radii, (ankle, ankle), (*(LACE_SHADE * colour),))


def _upper(form: Form, side: str) -> Loft:
    upper, lift = form.shoe(side, _UPPER), SOLE_LIP * form.size * UP
    return replace(upper, start=upper.start + lift, end=upper.end + lift)
