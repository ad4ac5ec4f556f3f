"""The 3D view: a floor, mannequins and the camera. It is in metres with Y up, on a floor at 0."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import viser

from motiondb import Database, Motion
from motiondb.database.clip_motions import sample_of
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.stage.mannequin.building import mannequin_model
from motiondb.stage.parts import lowered

BODY_COLOURS = ((235, 150, 70), (150, 160, 175))  # the chosen take, and the others
APART_METRES = 1.0  # between takes that are shown together
LEAST_RADIUS = 1.3  # metres that the camera takes in
FIELD_OF_VIEW = 0.7  # radians, from top to bottom
FROM_ABOVE, FROM_THE_SIDE = (-0.72, 0.62, 0.3), (0.62, 0.25, 0.74)


class Scene:
    def __init__(self, server: viser.ViserServer, db: Database) -> None:
        self._server, self._floor, scene = server, db.floor, server.scene
        scene.set_up_direction("+y")
        # An environment map and shadows are most of a frame's cost in software WebGL.
        scene.configure_environment_map(None)
        scene.configure_default_lights(False, cast_shadow=False)
        scene.add_light_ambient("/fill", intensity=1.3)
        scene.add_light_directional("/sun", intensity=2.2, position=(-2, 4, 3))
        ticks = np.arange(-30.0, 31)
        lines = np.array([[[at, 0, end] for end in ticks[[0, -1]]] for at in ticks])
        both = np.concatenate([lines, lines[..., ::-1]])
        scene.add_line_segments(
            "/floor", both, (205, 210, 217), thickness=1, thickness_units="screen"
        )
        server.initial_camera.fov, server.initial_camera.up = FIELD_OF_VIEW, (0, 1, 0)
        self._bind(db)
        self._bodies: list[viser.MeshSkinnedHandle] = []

    def _bind(self, db: Database) -> None:
        model = mannequin_model(lowered(sample_of(db), db.floor))
        while model.coarser and model.coarser.coarser:
            model = model.coarser
        starts = np.cumsum([0, *(len(surface.places) for surface in model.surfaces)])
        self._places, slots, shares = (
            np.concatenate([getattr(surface, name) for surface in model.surfaces])
            for name in ("places", "slots", "weights")
        )
        self._triangles = np.concatenate(
            [own.triangles + start for own, start in zip(model.surfaces, starts, strict=False)]
        )
        weights = np.zeros((len(slots), len(model.joints)))
        np.add.at(weights, (np.arange(len(slots))[:, None], slots), shares)
        used = weights.any(axis=0)  # each bone is two messages in every frame
        self._weights, self._joints = weights[:, used], model.joints[used]
        turns, shifts = model.matrices[used, :, :3], model.matrices[used, :, 3]
        from scipy.spatial.transform import Rotation

        self._bound = Rotation.from_matrix(turns).inv().as_quat()
        self._origins = -rot.rotate(self._bound, shifts)

    def pose(self, motions: Sequence[Motion], seconds: float) -> None:
        """The first stands where it is, and the others beside it."""
        while len(self._bodies) < len(motions):
            self._bodies.append(self._body(len(self._bodies)))
        for number, body in enumerate(self._bodies):
            body.visible = number < len(motions)
        for motion, body in zip(motions, self._bodies, strict=False):
            frame = min(round(seconds * motion.fps), len(motion) - 1)
            turns = np.roll(motion.world_rotations[frame, self._joints], 1, axis=-1)
            places = motion.world_positions[frame, self._joints]
            for bone, turn, place in zip(body.bones, turns, places, strict=True):
                bone.wxyz, bone.position = turn, place

    def _body(self, number: int) -> viser.MeshSkinnedHandle:
        return self._server.scene.add_mesh_skinned(
            f"/body{number}",
            self._places,
            self._triangles,
            bone_wxyzs=np.roll(self._bound, 1, axis=-1),
            bone_positions=self._origins,
            skin_weights=self._weights,
            color=BODY_COLOURS[bool(number)],
            cast_shadow=False,
            receive_shadow=False,
            position=(APART_METRES * number, -self._floor, 0),
        )

    def look_at(self, points: Floats, direction: Sequence[float] = FROM_ABOVE) -> None:
        """Take in a body at each of `points` (count, 3), from this direction."""
        low, high = points.min(axis=0), points.max(axis=0)
        centre = (low + high) / 2 * (1, 0, 1) + (0, 0.8, 0)
        radius = LEAST_RADIUS + 0.38 * float(np.hypot(*(high - low)[::2]))
        eye = centre + np.multiply(direction, radius / np.tan(FIELD_OF_VIEW / 2))
        self._server.initial_camera.position, self._server.initial_camera.look_at = eye, centre
        for client in self._server.get_clients().values():
            client.camera.position, client.camera.look_at = eye, centre
