"""Turns a folder of motion capture into new animation."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from motiondb.control.blend.blending import blend
    from motiondb.control.blend.controls import Controls
    from motiondb.control.blend.examples import Example
    from motiondb.control.blend.space import BlendSpace
    from motiondb.control.blended_pose import BlendedPose
    from motiondb.control.crowd import Crowd
    from motiondb.control.decisions import Decision
    from motiondb.control.handling import Handling, Intent
    from motiondb.control.layers.goals import Aim, Hit, LookAt, Reach
    from motiondb.control.layers.layer import Layer
    from motiondb.control.layers.layering import layer
    from motiondb.control.layers.layers_file import read_layers
    from motiondb.control.layers.projector import Projector
    from motiondb.control.layers.stack import Layers
    from motiondb.control.matcher import Matcher
    from motiondb.control.matching import match
    from motiondb.control.poses import Pose, Poses
    from motiondb.control.trajectories import Trajectories
    from motiondb.database.approximate import Approximate
    from motiondb.database.clip import Clip
    from motiondb.database.database import Database
    from motiondb.database.feature_set import Features
    from motiondb.database.graph import Graph
    from motiondb.database.nearest import Match
    from motiondb.database.selection import Selection
    from motiondb.database.store import open_database, save_database
    from motiondb.decode.bridging import bridge
    from motiondb.decode.clip_rules import Ban, Prefer, Tempo, Uncut
    from motiondb.decode.constraint import Constraint
    from motiondb.decode.follow_curves import FollowCurves
    from motiondb.decode.follow_path import FollowPath
    from motiondb.decode.keep_out import KeepOut
    from motiondb.decode.keys import Key
    from motiondb.decode.keys_file import read_keys
    from motiondb.decode.like import Like
    from motiondb.decode.querying import query
    from motiondb.decode.redoing import redo
    from motiondb.decode.tags import Tags
    from motiondb.decode.takes import takes
    from motiondb.decode.video.follow_keypoints import FollowKeypoints
    from motiondb.decode.video.reconstruction import Reconstruction, reconstruct
    from motiondb.diagnostics.plotting import plot
    from motiondb.diagnostics.reporting import report
    from motiondb.diagnostics.summary import describe
    from motiondb.errors import MotiondbError, MotiondbWarning
    from motiondb.formats.export import save
    from motiondb.formats.keypoint_files import read_keypoints, save_keypoints
    from motiondb.formats.motion_files import load
    from motiondb.formats.sound import Sound
    from motiondb.formats.stacking import stack
    from motiondb.joins.excerpts import Excerpt
    from motiondb.joins.stitcher import stitch
    from motiondb.motion.keypoints import Keypoints
    from motiondb.motion.labels import Labels
    from motiondb.motion.mirror import mirror
    from motiondb.motion.motion import Motion
    from motiondb.motion.resample import resample
    from motiondb.motion.retarget import retarget
    from motiondb.motion.skeleton import Skeleton
    from motiondb.motion.space import Space
    from motiondb.plan.plan import Fit, Piece, Plan
    from motiondb.plan.plan_file import load_plan, save_plan
    from motiondb.plan.stick import Stick
    from motiondb.plan.view import View
    from motiondb.render.filming import film
    from motiondb.render.live.steering import steer
    from motiondb.render.stick_figure import draw
    from motiondb.stage.acting.character import CharacterState
    from motiondb.stage.acting.performance import Performance
    from motiondb.stage.acting.saving import save_performance
    from motiondb.stage.acting.stage import Stage, play
    from motiondb.stage.actors import Actor, Prop
    from motiondb.stage.lens import Lens
    from motiondb.stage.person.looks import Looks
    from motiondb.stage.plates import Plate
    from motiondb.stage.script.schedule import Event
    from motiondb.stage.script.script import Script, read_script
    from motiondb.stage.shots import Shot

    __version__: str

__all__ = [
    "Actor",
    "Aim",
    "Approximate",
    "Ban",
    "BlendSpace",
    "BlendedPose",
    "CharacterState",
    "Clip",
    "Constraint",
    "Controls",
    "Crowd",
    "Database",
    "Decision",
    "Event",
    "Example",
    "Excerpt",
    "Features",
    "Fit",
    "FollowCurves",
    "FollowKeypoints",
    "FollowPath",
    "Graph",
    "Handling",
    "Hit",
    "Intent",
    "KeepOut",
    "Key",
    "Keypoints",
    "Labels",
    "Layer",
    "Layers",
    "Lens",
    "Like",
    "LookAt",
    "Looks",
    "Match",
    "Matcher",
    "Motion",
    "MotiondbError",
    "MotiondbWarning",
    "Performance",
    "Piece",
    "Plan",
    "Plate",
    "Pose",
    "Poses",
    "Prefer",
    "Projector",
    "Prop",
    "Reach",
    "Reconstruction",
    "Script",
    "Selection",
    "Shot",
    "Skeleton",
    "Sound",
    "Space",
    "Stage",
    "Stick",
    "Tags",
    "Tempo",
    "Trajectories",
    "Uncut",
    "View",
    "blend",
    "bridge",
    "describe",
    "draw",
    "film",
    "layer",
    "load",
    "load_plan",
    "match",
    "mirror",
    "open_database",
    "play",
    "plot",
    "query",
    "read_keypoints",
    "read_keys",
    "read_layers",
    "read_script",
    "reconstruct",
    "redo",
    "report",
    "resample",
    "retarget",
    "save",
    "save_database",
    "save_keypoints",
    "save_performance",
    "save_plan",
    "stack",
    "steer",
    "stitch",
    "takes",
]

# Names are imported on first use, so that `motiondb --help` does not wait for numba.
_HOMES = {
    "control.blend.blending": ("blend",),
    "control.blend.controls": ("Controls",),
    "control.blend.examples": ("Example",),
    "control.blend.space": ("BlendSpace",),
    "control.blended_pose": ("BlendedPose",),
    "control.crowd": ("Crowd",),
    "control.decisions": ("Decision",),
    "control.handling": ("Handling", "Intent"),
    "control.layers.goals": ("Aim", "Hit", "LookAt", "Reach"),
    "control.layers.layer": ("Layer",),
    "control.layers.layering": ("layer",),
    "control.layers.layers_file": ("read_layers",),
    "control.layers.projector": ("Projector",),
    "control.layers.stack": ("Layers",),
    "control.matcher": ("Matcher",),
    "control.matching": ("match",),
    "control.poses": ("Pose", "Poses"),
    "control.trajectories": ("Trajectories",),
    "database.approximate": ("Approximate",),
    "database.clip": ("Clip",),
    "database.database": ("Database",),
    "database.feature_set": ("Features",),
    "database.graph": ("Graph",),
    "database.nearest": ("Match",),
    "database.selection": ("Selection",),
    "database.store": ("open_database", "save_database"),
    "decode.bridging": ("bridge",),
    "decode.clip_rules": ("Ban", "Prefer", "Tempo", "Uncut"),
    "decode.constraint": ("Constraint",),
    "decode.follow_curves": ("FollowCurves",),
    "decode.follow_path": ("FollowPath",),
    "decode.keep_out": ("KeepOut",),
    "decode.keys": ("Key",),
    "decode.keys_file": ("read_keys",),
    "decode.like": ("Like",),
    "decode.querying": ("query",),
    "decode.redoing": ("redo",),
    "decode.tags": ("Tags",),
    "decode.takes": ("takes",),
    "decode.video.follow_keypoints": ("FollowKeypoints",),
    "decode.video.reconstruction": ("Reconstruction", "reconstruct"),
    "diagnostics.plotting": ("plot",),
    "diagnostics.reporting": ("report",),
    "diagnostics.summary": ("describe",),
    "errors": ("MotiondbError", "MotiondbWarning"),
    "formats.export": ("save",),
    "formats.keypoint_files": ("read_keypoints", "save_keypoints"),
    "formats.motion_files": ("load",),
    "formats.sound": ("Sound",),
    "formats.stacking": ("stack",),
    "joins.excerpts": ("Excerpt",),
    "joins.stitcher": ("stitch",),
    "motion.keypoints": ("Keypoints",),
    "motion.labels": ("Labels",),
    "motion.mirror": ("mirror",),
    "motion.motion": ("Motion",),
    "motion.resample": ("resample",),
    "motion.retarget": ("retarget",),
    "motion.skeleton": ("Skeleton",),
    "motion.space": ("Space",),
    "plan.plan": ("Fit", "Piece", "Plan"),
    "plan.plan_file": ("load_plan", "save_plan"),
    "plan.stick": ("Stick",),
    "plan.view": ("View",),
    "render.filming": ("film",),
    "render.live.steering": ("steer",),
    "render.stick_figure": ("draw",),
    "stage.acting.character": ("CharacterState",),
    "stage.acting.performance": ("Performance",),
    "stage.acting.saving": ("save_performance",),
    "stage.acting.stage": ("Stage", "play"),
    "stage.actors": ("Actor", "Prop"),
    "stage.lens": ("Lens",),
    "stage.person.looks": ("Looks",),
    "stage.plates": ("Plate",),
    "stage.script.schedule": ("Event",),
    "stage.script.script": ("Script", "read_script"),
    "stage.shots": ("Shot",),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("motiondb")
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"motiondb.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'motiondb' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
