"""The shader's vertices beside glTF's own definition, worked out plainly from a written file."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import motiondb
from formats.foreign_gltf import hero
from motiondb.formats.gltf.document import read_document
from motiondb.motion import rotations as rot
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb.render.gl.device import source
from motiondb.render.gl.renderer import Renderer
from motiondb.stage.staging import Staging

pytestmark = pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")


def shader_vertices(figure):
    """Places and normals of every vertex, (copies, vertices, 6)."""
    with Renderer((16, 16)) as renderer:
        meshes, context, parts = renderer.meshes, renderer.device.context, []
        batch = meshes.batch(figure, figure.model, slice(None))
        for surface in figure.model.surfaces:
            program = context.program(
                vertex_shader=source("skin.vert", meshes.skinning(surface)),
                varyings=["world_place", "world_normal"],
            )
            count = len(surface.places)
            corners = np.arange(count + -count % 3) % count
            surface = replace(surface, triangles=corners.reshape(-1, 3))
            buffer = context.buffer(reserve=24 * len(corners) * batch.count)
            renderer.device.target("any", (4, 4)).use()
            array = meshes.bound(batch, surface, program)
            array.transform(buffer, context.TRIANGLES, instances=batch.count)
            own = np.frombuffer(buffer.read(), "f4").reshape(batch.count, -1, 6)
            parts.append(own[:, :count])
        return np.hstack(parts)


def plain_vertices(path, frame, morphs):
    file = read_document(path.read_bytes(), path)
    nodes, (clip,) = [dict(node) for node in file.all("nodes")], file.all("animations")
    for channel in clip["channels"]:
        kind, output = channel["target"]["path"], clip["samplers"][channel["sampler"]]["output"]
        keys = file.array(output, "VEC4" if kind == "rotation" else "VEC3")
        nodes[channel["target"]["node"]][kind] = keys[min(frame, len(keys) - 1)]
    parents = {child: at for at, node in enumerate(nodes) for child in node.get("children", ())}

    def world(at):
        node, local = nodes[at], np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix()
        local[:3] = np.column_stack([turn * node.get("scale", 1), node.get("translation", [0] * 3)])
        local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local
        return world(parents[at]) @ local if at in parents else local

    found = []
    for at, node in ((at, node) for at, node in enumerate(nodes) if "mesh" in node):
        for primitive in file.item("meshes", node["mesh"])["primitives"]:
            own = primitive["attributes"]
            places = file.array(own["POSITION"], "VEC3")
            for weight, target in zip(morphs, primitive.get("targets", ()), strict=False):
                places += weight * file.array(target["POSITION"], "VEC3")
            matrices = world(at)[None]
            if "skin" in node:
                skin = file.item("skins", node["skin"])
                bound = file.array(skin["inverseBindMatrices"], "MAT4").reshape(-1, 4, 4)
                each = np.array(
                    [world(j) @ m.T for j, m in zip(skin["joints"], bound, strict=True)]
                )
                joints = file.array(own["JOINTS_0"], "VEC4").astype(int)
                weights = file.array(own["WEIGHTS_0"], "VEC4")
                weights /= weights.sum(axis=1, keepdims=True)  # as viewers do for older files
                matrices = np.einsum("vk,vkij->vij", weights, each[joints])
            found.append((matrices[:, :3, :3] @ places[..., None])[..., 0] + matrices[:, :3, 3])
    return np.vstack(found)


def worst_miss(motion, character, folder, frame, **morphs):
    staging = Staging([motiondb.Actor(motion, character=character, morphs=morphs)])
    part = staging.cast[0].part
    motiondb.save(part.source, folder / "plain.glb", skeleton=character)
    written = motiondb.load(folder / "plain.glb")
    factor = body_size(motion.skeleton, motion) / body_size(written.skeleton, written)
    plain = factor * plain_vertices(folder / "plain.glb", frame, morphs.values())
    shown = shader_vertices(staging.figures(frame / motion.fps)[0])[0, :, :3]
    return max(cKDTree(a).query(b)[0].max() for a, b in ((plain, shown), (shown, plain)))


@pytest.mark.parametrize("kind", [{}, {"mirrored": True}, {"loose_feet": True, "matrices": True}])
def test_skinned_and_morphed_vertices_agree_with_a_plain_reference(opengl, clips, tmp_path, kind):
    file, rng = hero(clips["walk"].motion[:4], **kind), np.random.default_rng(1)
    count = len(clips["walk"].motion.skeleton)
    attributes = file.content["meshes"][0]["primitives"][0]["attributes"]
    attributes["JOINTS_0"] = file.accessor(rng.integers(count, size=(3 * count, 4)), "u1")
    attributes["WEIGHTS_0"] = file.accessor(rng.dirichlet(np.ones(4), 3 * count))
    character = file.write(tmp_path / "hero.glb")
    assert worst_miss(clips["run"].motion[:40], character, tmp_path, 25, morph_0=7.0) < 1e-4


def test_copies_are_skinned_each_in_its_own_pose_with_normals_that_point_out(opengl, clips):
    staging = Staging([motiondb.Actor(clips["run"].motion)], crowd=40)
    (figure,) = staging.figures(0.5)
    while figure.model.coarser:
        figure = type(figure)(figure.model.coarser, figure.joints, figure.tints)
    shown, model, first = shader_vertices(figure), figure.model, 0
    for surface in model.surfaces:
        places = np.pad(surface.places, ((0, 0), (0, 1)), constant_values=1)
        own = np.einsum("vkij,vj->vki", model.matrices[surface.slots], places)
        rows = figure.joints[:, model.joints[surface.slots]]
        moved = np.einsum("cvkij,vkj->cvki", rows[..., :3], own) + rows[..., 3]
        plain = np.einsum("cvki,vk->cvi", moved, surface.weights)
        part, first = shown[:, first : first + len(places)], first + len(places)
        np.testing.assert_allclose(part[..., :3], plain, atol=1e-4)
        a, b, c = plain[-1, surface.triangles.T]
        assert rot.dot(a - a.mean(axis=0), np.cross(b - a, c - a)).sum() > 0  # its volume
        agreeing = rot.dot(np.cross(b - a, c - a), part[-1, surface.triangles, 3:].sum(axis=1)) > 0
        assert agreeing.mean() > 0.97


@pytest.mark.parametrize("name", ["CesiumMan.glb", "RobotExpressive.glb", "JoeKick.x3d"])
def test_real_characters_walk_as_the_motion_does(opengl, mocap, scene, tmp_path, name):
    walk = motiondb.load(mocap / "locomotion/16_15.bvh")[1:200:2]
    morphs = {"Angry": 0.3, "Surprised": 1.0} if "Robot" in name else {}
    if name.endswith("glb"):
        assert worst_miss(walk, scene / name, tmp_path, 50, **morphs) < 2e-4
    staging = Staging([motiondb.Actor(walk, character=scene / name)])
    worn, source_motion = staging.cast[0].part.motion, staging.cast[0].part.source
    for side in SIDES:
        for parts in (LEG, ARM):
            own, wanted = (
                np.diff(one.world_positions[:, one.skeleton.limb(side, parts)], axis=1)
                for one in (worn, source_motion)
            )
            assert np.degrees(rot.vector_angle(own, wanted)).mean() < 12
    lowest = [shader_vertices(staging.figures(time)[0])[..., 1].min() for time in (0.3, 0.9, 1.4)]
    assert np.abs(lowest).max() < 0.035
