"""Turns a folder of motion capture into new animation."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from motiondb.errors import MotiondbError, MotiondbWarning
    from motiondb.formats.motion_files import load, save
    from motiondb.motion.motion import Motion
    from motiondb.motion.skeleton import Skeleton

__all__ = ["Motion", "MotiondbError", "MotiondbWarning", "Skeleton", "load", "save"]

# Names are imported on first use, so that `motiondb --help` does not wait for numba.
_HOMES = {
    "errors": ("MotiondbError", "MotiondbWarning"),
    "formats.motion_files": ("load", "save"),
    "motion.motion": ("Motion",),
    "motion.skeleton": ("Skeleton",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"motiondb.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'motiondb' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
