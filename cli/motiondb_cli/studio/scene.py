"""The 3D view: a floor, mannequins and the camera. It is in metres with Y up, on a floor at 0."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import viser
from numpy.typing import ArrayLike

from motiondb import Database, Motion
from motiondb.editing import Skin
from motiondb_cli.studio import shapes

Colour = tuple[int, int, int]

BODY_COLOURS = ((235, 150, 70), (150, 160, 175))  # the chosen take, and the others
FLOOR_COLOUR, SHADOW_COLOUR, FOOTPRINT_COLOUR = (232, 238, 248), (90, 95, 105), (225, 130, 50)
FLOOR_METRES = 30  # to each side
LAYER = 0.004  # metres between things that lie on the floor, so that they do not flicker
APART_METRES = 1.0  # between takes that are shown together
LEAST_RADIUS, CENTRE_HEIGHT = 1.4, 0.85  # metres that the camera takes in, and where it looks
FIELD_OF_VIEW = 0.7  # radians, from top to bottom
FROM_ABOVE, FROM_THE_SIDE = (-0.76, 0.57, 0.3), (-0.8, 0.28, 0.53)


class Scene:
    def __init__(self, server: viser.ViserServer, db: Database) -> None:
        self._server, self._floor, scene = server, db.floor, server.scene
        scene.set_up_direction("+y")
        # An environment map and shadows are most of a frame's cost in software WebGL.
        scene.configure_environment_map(None)
        scene.configure_default_lights(False, cast_shadow=False)
        scene.add_light_ambient("/fill", intensity=1.3)
        scene.add_light_directional("/sun", intensity=2.2, position=(-2, 4, 3))
        self.add("/floor", shapes.chequers(FLOOR_METRES), FLOOR_COLOUR, opacity=0.45)
        server.initial_camera.fov, server.initial_camera.up = FIELD_OF_VIEW, (0, 1, 0)
        self._skin = Skin.of(db)
        self._bodies: list[tuple[viser.MeshSkinnedHandle, viser.MeshHandle]] = []
        self._body_at, self.following = np.zeros(3), False

    def add(
        self,
        name: str,
        mesh: shapes.Mesh,
        colour: Colour,
        *,
        layer: int = 0,
        opacity: float | None = None,
    ) -> viser.MeshHandle:
        """It replaces what had this name."""
        return self._server.scene.add_mesh_simple(
            name,
            *mesh,
            color=colour,
            opacity=opacity,
            cast_shadow=False,
            receive_shadow=False,
            position=(0, LAYER * layer, 0),
        )

    def show_footprints(self, places: ArrayLike) -> None:
        self.add("/footprints", shapes.discs(places, 0.06), FOOTPRINT_COLOUR, layer=1)

    def pose(self, motions: Sequence[Motion], seconds: float) -> None:
        """The first stands where it is, and the others beside it."""
        while len(self._bodies) < len(motions):
            self._bodies.append(self._body(len(self._bodies)))
        for number, (body, shadow) in enumerate(self._bodies):
            body.visible = shadow.visible = number < len(motions)
        for number, motion in enumerate(motions):
            (body, shadow), joints = self._bodies[number], self._skin.joints
            frame = min(round(seconds * motion.fps), len(motion) - 1)
            turns = np.roll(motion.world_rotations[frame, joints], 1, axis=-1)
            places = motion.world_positions[frame]
            for bone, turn, place in zip(body.bones, turns, places[joints], strict=True):
                bone.wxyz, bone.position = turn, place
            x, _, z = places[motion.skeleton.pelvis]
            shadow.position = (x + APART_METRES * number, 2 * LAYER, z)
            if number == 0:
                self._keep_up(x, z)

    def _keep_up(self, x: float, z: float) -> None:
        before, self._body_at = self._body_at, np.array([x, CENTRE_HEIGHT, z])
        if self.following and (before != self._body_at).any():
            for client in self._server.get_clients().values():
                # viser moves what the camera looks at along with it, so the user's angle stays.
                shift = self._body_at - client.camera.look_at
                client.camera.position = client.camera.position + shift  # `+=` would not be sent

    def follow(self) -> None:
        """Close in on the body, and stay with it until the next `look_at`."""
        self.look_at([self._body_at], FROM_THE_SIDE)
        self.following = True

    def _body(self, number: int) -> tuple[viser.MeshSkinnedHandle, viser.MeshHandle]:
        skin = self._skin
        body = self._server.scene.add_mesh_skinned(
            f"/body{number}",
            skin.places,
            skin.triangles,
            bone_wxyzs=np.roll(skin.rotations, 1, axis=-1),
            bone_positions=skin.origins,
            skin_weights=skin.weights,
            color=BODY_COLOURS[bool(number)],
            cast_shadow=False,
            receive_shadow=False,
            position=(APART_METRES * number, -self._floor, 0),
        )
        return body, self.add_shadow(f"/shadow{number}")

    def add_shadow(self, name: str) -> viser.MeshHandle:
        """Of a body that stands at the origin."""
        return self.add(name, shapes.discs([0, 0, 0], 0.3), SHADOW_COLOUR, layer=2, opacity=0.2)

    def look_at(self, points: ArrayLike, direction: ArrayLike = FROM_ABOVE) -> None:
        """Take in a body at each of `points` (count, 3), from this direction."""
        self.following = False
        low, high = np.min(points, axis=0), np.max(points, axis=0)
        centre = (low + high) / 2 * (1, 0, 1) + (0, CENTRE_HEIGHT, 0)
        radius = LEAST_RADIUS + 0.36 * float(np.hypot(*(high - low)[::2]))
        eye = centre + np.multiply(direction, radius / np.tan(FIELD_OF_VIEW / 2))
        self._server.initial_camera.position, self._server.initial_camera.look_at = eye, centre
        for client in self._server.get_clients().values():
            client.camera.position, client.camera.look_at = eye, centre
