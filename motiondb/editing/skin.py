"""Skin: the mannequin as plain arrays, for another program to draw."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.stage.mannequin.building import mannequin_model
from motiondb.stage.parts import lowered


@dataclass(frozen=True, eq=False)
class Skin:
    """The mannequin as plain arrays, for another program to draw.

    `places` (vertices, 3) are metres, and `weights` (vertices, bones) bind them to the bones.
    Each bone follows the skeleton's joint in `joints`, and was bound with the world `rotations`
    (bones, 4) and `origins` (bones, 3).
    """

    places: Floats
    triangles: Ints
    weights: Floats
    joints: Ints
    rotations: Floats
    origins: Floats

    @classmethod
    def of(cls, db: Database) -> Skin:
        """The mannequin of the database's body, at the least detail that has hands and a face."""
        from scipy.spatial.transform import Rotation

        model = mannequin_model(lowered(sample_of(db), db.floor))
        while model.coarser and model.coarser.coarser:
            model = model.coarser
        starts = np.cumsum([0, *(len(surface.places) for surface in model.surfaces)])
        places, slots, shares = (
            np.concatenate([getattr(surface, name) for surface in model.surfaces])
            for name in ("places", "slots", "weights")
        )
        triangles = np.concatenate(
            [own.triangles + start for own, start in zip(model.surfaces, starts, strict=False)]
        )
        weights = np.zeros((len(slots), len(model.joints)))
        np.add.at(weights, (np.arange(len(slots))[:, None], slots), shares)
        used = weights.any(axis=0)
        rotations = Rotation.from_matrix(model.matrices[used, :, :3]).inv().as_quat()
        origins = -rot.rotate(rotations, model.matrices[used, :, 3])
        return cls(places, triangles, weights[:, used], model.joints[used], rotations, origins)
