"""Writing motion as NumPy arrays, in the source's units and axes."""

from __future__ import annotations

from typing import BinaryIO

import numpy as np

from motiondb.motion.motion import Motion, in_source_axes


def write_npz(motion: Motion, stream: BinaryIO) -> None:
    motion = in_source_axes(motion)
    metres = motion.skeleton.space.metres
    np.savez(
        stream,
        names=np.array(motion.skeleton.names),
        parents=motion.skeleton.parents,
        fps=motion.fps,
        rotations=motion.rotations,
        translations=motion.translations / metres,
        positions=motion.world_positions / metres,
    )
