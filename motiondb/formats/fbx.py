"""FBX both ways, as glTF that Blender converts."""

from __future__ import annotations

from pathlib import Path


def require_blender(path: Path) -> None:
    raise NotImplementedError


def glb_of_fbx(data: bytes, path: Path) -> bytes:
    raise NotImplementedError


def fbx_of_glb(data: bytes, fps: float, path: Path) -> bytes:
    raise NotImplementedError
