"""The script that runs inside Blender, and converts a character without its animation.

It imports nothing of motiondb. It reads `job.json` in its own folder, and leaves `result` or
`fault` there.
"""

from __future__ import annotations

import json
import math
import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).absolute().parent
OFF_AXIS_CM = 0.002  # over what the importers take for no distance, and too little to see


def fbx_to_glb(bpy: Any, job: dict[str, Any]) -> Path:
    bpy.ops.import_scene.fbx(
        filepath=str(FOLDER / "in.fbx"),
        use_anim=False,
        use_image_search=False,
        use_manual_orientation=True,  # Blender's own axes, so that nothing is turned
        axis_forward="Y",
        axis_up="Z",
    )
    rebase(bpy, job["to_gltf"], 90)
    bones = [bone for one in bpy.data.objects if one.pose for bone in one.pose.bones]
    bpy.ops.export_scene.gltf(
        filepath=str(FOLDER / "out.glb"),
        export_animations=False,
        export_extras=True,
        # Blender's rest pose cannot hold a bone's scale.
        export_rest_position_armature=all(abs(x - 1) < 1e-3 for b in bones for x in b.scale),
    )
    return FOLDER / "out.glb"


def glb_to_fbx(bpy: Any, job: dict[str, Any]) -> Path:
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / "in.glb"), disable_bone_shape=True)
    rebase(bpy, job["to_fbx"], -90)
    for armature in (one for one in bpy.data.objects if one.pose):
        loosen(bpy, armature, job["sliding"])
    bpy.context.scene.unit_settings.scale_length = 0.01
    for number, image in enumerate(one for one in bpy.data.images if one.packed_file):
        # The exporter tells images apart by their paths, and these have none.
        suffix = {b"\xff\xd8": "jpg", b"RI": "webp"}.get(image.packed_file.data[:2], "png")
        image.filepath_raw = str(FOLDER / f"{number}.{suffix}")
    bpy.ops.export_scene.fbx(
        filepath=str(FOLDER / "out.fbx"),
        object_types={"ARMATURE", "EMPTY", "MESH"},
        apply_scale_options="FBX_SCALE_ALL",
        use_space_transform=False,
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        use_custom_props=True,
        add_leaf_bones=False,
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )
    return FOLDER / "out.fbx"


def rebase(bpy: Any, rows: list[list[float]], degrees: float) -> None:
    """Change the scene's units and axes, then turn it about X, inside its meshes and bones.

    Blender's own way leaves a turn and a scale on the top objects, which engines trip over.
    """
    from mathutils import Matrix

    change = Matrix.Rotation(math.radians(degrees), 4, "X") @ Matrix(rows)
    size = change.to_scale().x
    for mesh in bpy.data.meshes:
        mesh.transform(change, shape_keys=True)
    for armature in bpy.data.armatures:
        armature.transform(change)
    for one in bpy.data.objects:
        outer = Matrix.Scale(size, 4) if one.parent_type == "BONE" else change
        local = outer @ one.matrix_parent_inverse @ one.matrix_basis @ change.inverted()
        one.matrix_parent_inverse, one.rotation_mode = Matrix(), "QUATERNION"
        one.matrix_basis = local
        for bone in one.pose.bones if one.pose else ():
            bone.location *= size
    bpy.context.view_layer.update()


def loosen(bpy: Any, armature: Any, sliding: list[str]) -> None:
    """Move each sliding bone off its parent's axis, as hips above a root bone are.

    Blender's FBX importers connect a bone that is on it, and then ignore its translation.
    """
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone in bones:
        bone.use_connect = False
    for bone in (bone for bone in bones if bone.name in sliding and bone.parent):
        x, y, z = bone.parent.matrix.inverted() @ bone.head
        if y > 0 and math.hypot(x, z) < OFF_AXIS_CM / 2:
            aside = OFF_AXIS_CM * bone.parent.x_axis
            bone.head, bone.tail = bone.head + aside, bone.tail + aside
    bpy.ops.object.mode_set(mode="OBJECT")


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    try:
        import bpy

        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Blender would only take note of it
        bpy.ops.wm.read_factory_settings(use_empty=True)
        job = json.loads((FOLDER / "job.json").read_bytes())
        work = fbx_to_glb if "to_gltf" in job else glb_to_fbx
        work(bpy, job).rename(FOLDER / "result")
    except Exception as error:
        # An operator's error holds a whole traceback, and the cause is at its end.
        lines = [line for line in str(error).splitlines() if line and line[:9] != "Location:"]
        (FOLDER / "fault").write_text(lines[-1] if lines else repr(error), "utf-8", "replace")
    os._exit(0)  # bpy can hang or crash while it tidies up


if __name__ == "__main__":
    main()
