"""`save_performance`: a whole scene as a GLB, or its sound."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike, check_output, files_read
from motiondb.formats.gltf.scenes import Filmed, Played, write_scene
from motiondb.formats.model import Model
from motiondb.formats.sound import write_wav
from motiondb.stage.acting.performance import Performance, Track
from motiondb.stage.acting.replaying import Replay
from motiondb.stage.camera_track import CameraTrack
from motiondb.stage.filming import solve_shots
from motiondb.stage.hair.mesh import hair_surface
from motiondb.stage.parts import Part

SUFFIXES = (".glb", ".wav")
ASPECT = 16 / 9
_CAMERA = ("place", "axes", "fov")


def save_performance(performance: Performance, path: PathLike) -> None:
    """Write a performance's whole scene as a .glb, or its speech as a .wav.

    The scene has the characters with their morphs, the props and the camera. The built-in person's
    hair is at rest in it, and its flushes and droplets are left out.
    """
    require_type(performance, Performance, "Give one from play.")
    if check_output(path, SUFFIXES) == ".wav":
        if performance.sound is None:
            raise MotiondbError("nobody speaks, so there is no sound. Add a <say>.", path)
        write_wav(performance.sound, path)
        return
    with files_read() as read:
        replay = Replay(performance, appearance=False)
    check_output(path, SUFFIXES, read)
    track = camera_of(performance, replay)
    cameras = [track.at(frame / performance.fps) for frame in range(performance.frames)]
    cuts = [int(np.ceil(cut * performance.fps - 1e-6)) for cut in track.cuts]
    places, axes, fov = (np.array([getattr(one, n) for one in cameras]) for n in _CAMERA)
    played = list(_played(performance, replay))
    write_scene(path, played, Filmed(places, axes, fov, ASPECT, cuts), performance.fps, len(fov))


def camera_of(performance: Performance, replay: Replay) -> CameraTrack:
    return solve_shots(performance.shots, replay.subjects, replay.seconds, ASPECT)


def _played(performance: Performance, replay: Replay) -> Iterator[Played]:
    shown = {name: None if own.all() else own for name, own in performance.shown.items()}
    for (name, track), one in zip(performance.tracks.items(), replay.cast, strict=True):
        model, motion = _with_hair(one.part, track), one.part.motion
        yield Played(name, model, motion, None, track.morphs, shown[name], None)
    for name, held in zip(performance.props, replay.props, strict=True):
        parent = (replay.cast.index(held.holder), held.joint) if held.holder else None
        yield Played(name, held.model, None, held.place, {}, shown[name], parent)


def _with_hair(part: Part, track: Track) -> Model:
    model, person = part.model, part.person
    if person is None or track.role.hair is None:
        return model
    hair = hair_surface(track.role.hair)
    return replace(
        model,
        surfaces=(*model.surfaces, replace(hair, slots=hair.slots * 0 + len(model.joints))),
        joints=np.append(model.joints, person.head),
        matrices=np.concatenate([model.matrices, person.head_matrix[None]]),
    )
