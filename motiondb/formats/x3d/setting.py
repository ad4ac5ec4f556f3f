"""What a humanoid is seen in: a sky, lights, a grid on the floor and two viewpoints."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from motiondb.formats.x3d.markup import node
from motiondb.kernels import Floats

FOLLOWER = "Follower"  # the Transform that carries a viewpoint along
FIELD_OF_VIEW, VIEW_PITCH, VIEW_YAW = 0.6, 0.2, 0.5  # radians
MOST_LINES = 100  # of the grid, each way. They are a metre apart, or a power of ten of that.
SKY, GRID = (0.82, 0.84, 0.87), (0.55, 0.57, 0.6)


def setting_nodes(whole: Floats, followed: Floats) -> Iterator[str]:
    """The boxes (2, 3) hold the body all along, and wherever it is beside the follower."""
    yield node("Background", skyColor=SKY)
    yield node("DirectionalLight", direction=[-0.4, -0.8, -0.45], intensity=1.0)
    yield node("DirectionalLight", direction=[0.5, -0.4, 0.75], intensity=0.5)
    yield node("Transform", _viewpoint("Following", followed), DEF=FOLLOWER)
    yield _viewpoint("The whole motion", whole)
    yield _grid(whole[:, ::2])


def _viewpoint(description: str, box: Floats) -> str:
    """From a little to the side and above, with all of the box in view."""
    from scipy.spatial.transform import Rotation

    centre, away = box.mean(axis=0), math.dist(*box) / 2 / math.sin(FIELD_OF_VIEW / 2)
    turn = Rotation.from_euler("YX", [VIEW_YAW, -VIEW_PITCH])
    return node(
        "Viewpoint",
        description=description,
        position=centre + turn.apply([0, 0, away]),
        orientation=[*turn.as_rotvec() / turn.magnitude(), turn.magnitude()],
        centerOfRotation=centre,
        fieldOfView=FIELD_OF_VIEW,
    )


def _grid(ground: Floats) -> str:
    """Under the box (2, 2) of x and z, and a square beyond."""
    side = 10 ** math.ceil(math.log10(max(np.ptp(ground, axis=0).max() / MOST_LINES, 1)))
    xs, zs = (
        side * np.arange(low // side - 1, high // side + 3) for low, high in ground.T.tolist()
    )
    # A point at every crossing, as a line that runs far behind the viewer may be dropped whole.
    points = [(x, 0, z) for x in xs for z in zs] + [(x, 0, z) for z in zs for x in xs]
    counts = [len(zs)] * len(xs) + [len(xs)] * len(zs)
    lines = node("LineSet", node("Coordinate", point=points), vertexCount=counts)
    return node("Shape", node("Appearance", node("UnlitMaterial", emissiveColor=GRID)), lines)
