"""A recipe is a hash of all that a source's clips depend on. An update redoes those that differ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from motiondb.motion import ground
from motiondb_preprocessing.clips import Target
from motiondb_preprocessing.entries import tagged_path
from motiondb_preprocessing.labels import Label
from motiondb_preprocessing.surveys import Surveyed, digest, joints_digest


class Recipes:
    def __init__(self, target: Target) -> None:
        body, skeleton = target.body, target.body.skeleton
        above = ground.above_body(skeleton)  # clips are put under the body's own root bones
        arrays = [
            target.bones[skeleton.pelvis + 1 :],
            *([target.symmetry.turns] if target.symmetry else []),
            *(body.rotations[0, above], body.translations[0, above]),
        ]
        self._joints = joints_digest(skeleton)
        facts = skeleton.roles, skeleton.feet, skeleton.holds, skeleton.floor
        self._own_rig = digest([target.fps, self._joints, *facts], arrays)
        self._other_rig = digest(self._own_rig, [body.rotations])  # it is learnt from its motion

    def of(self, source: Surveyed, labels: Sequence[Label]) -> str:
        survey = source.survey
        onto = self._own_rig if survey.joints == self._joints else self._other_rig
        own = survey.sha256, survey.flags, survey.reading, tagged_path(survey.name, source.path)
        return digest([onto, *own, [replace(label, where="") for label in labels]])
