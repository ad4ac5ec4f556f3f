"""Detection for formats that state their own units and axes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from motiondb.errors import in_file
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Detection, Rig, detect
from motiondb.motion.space import Space


def detected(sample: Motion, rig: Rig, path: Path, stated: Space | None) -> Detection:
    """As `detect`, with what the file states wherever the user has said nothing."""

    def filled(rig: Rig) -> Rig:
        if stated is None:
            return rig
        otherwise = rig.otherwise and filled(rig.otherwise)
        return replace(
            rig, metres=rig.metres or stated.metres, up=rig.up or stated.up, otherwise=otherwise
        )

    with in_file(path):
        found = detect(sample, filled(rig))
    told = {key: "the file" for key, own in (("units", rig.metres), ("up", rig.up)) if not own}
    return replace(found, basis={**found.basis, **told}) if stated else found
