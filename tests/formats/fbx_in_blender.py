"""Run inside Blender by the tests: what it sees in our files, and files of its own making."""

import json
import os
from pathlib import Path

import bpy

FOLDER = Path(__file__).absolute().parent


def fresh():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30


def places(frames):
    """Of every bone and empty, in metres with Y up."""
    seen = {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        for one in bpy.data.objects:
            own = {one.name: one.matrix_world.translation} if one.type == "EMPTY" else {}
            bones = one.pose.bones if one.pose else ()
            own |= {bone.name: one.matrix_world @ bone.head for bone in bones}
            for name, (x, y, z) in own.items():
                seen.setdefault(name, []).append([x, z, -y])
    return seen


def imported(name, frames, metres):
    fresh()
    path = str(FOLDER / name)
    if name.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path, global_scale=metres)
        return places(range(1, frames + 1))
    if name.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=path)
    elif name == "rooted.fbx" and bpy.app.version >= (5, 0):  # the importer in the menu since then
        bpy.ops.wm.fbx_import(filepath=path, anim_offset=0)
    else:
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    return places(range(frames))


def exported(name, frames, **options):
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 1, frames
    seen = places(range(1, frames + 1))
    bpy.ops.export_scene.fbx(filepath=str(FOLDER / name), bake_anim_simplify_factor=0, **options)
    return seen


def markers(frames):
    """A chain of empties, as mocap tools write: no bones and no mesh."""
    fresh()
    parent = None
    for name in ("Base", "Middle", "Tip"):
        one = bpy.data.objects.new(name, None)
        bpy.context.scene.collection.objects.link(one)
        one.parent, one.location, parent = parent, (0.1, 0, 0.5), one
        for frame in (1, frames):
            one.rotation_euler = (0.1 * frame, 0.3, -0.05 * frame)
            one.keyframe_insert("rotation_euler", frame=frame)
    return exported(
        "markers.fbx",
        frames,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        axis_up="Z",
        axis_forward="Y",
    )


def main(frames, metres, names):
    seen = {name: imported(name, frames, metres) for name in names}
    imported("ours.bvh", frames, metres)
    bpy.data.actions[0].name = "Stroll"
    seen["bare.fbx"] = exported("bare.fbx", frames)
    seen["markers.fbx"] = markers(frames)
    imported("ours.glb", frames, metres)
    image = bpy.data.images.new("skin", 4, 4)
    image.filepath_raw, image.file_format = str(FOLDER / "skin.png"), "PNG"
    image.save()
    tree = bpy.data.materials["body"].node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(FOLDER / "skin.png"))
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    bpy.data.objects["Mannequin"].data.uv_layers.new()
    exported("hero.fbx", 1, bake_anim=False, use_visible=True, path_mode="STRIP")
    (FOLDER / "seen.json").write_text(json.dumps(seen))


main(**json.loads((FOLDER / "job.json").read_text()))
os._exit(0)
