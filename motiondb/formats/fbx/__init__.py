"""FBX both ways, as glTF.

Blender converts the character: its meshes, skins, materials and bones. The takes do not pass
through Blender, whose bones round rotations, drop translations and take a step for every frame.
"""

from motiondb.formats.fbx.blender import require_blender
from motiondb.formats.fbx.reading import glb_of_fbx
from motiondb.formats.fbx.writing import fbx_of_glb

__all__ = ["fbx_of_glb", "glb_of_fbx", "require_blender"]
