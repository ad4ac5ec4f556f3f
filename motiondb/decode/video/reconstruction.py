"""`reconstruct`: the 3D pose of each key frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.arguments import texts
from motiondb.decode.follow_curves import FollowCurves, at_rate
from motiondb.decode.video.aiming import camera_for, headings_of, sizes_of
from motiondb.decode.video.comparing import Comparer, turned
from motiondb.decode.video.examples import Examples, examples_of
from motiondb.decode.video.figure import Figure
from motiondb.decode.video.lifting import are_exact, lifted
from motiondb.decode.video.marks import Marks, middle
from motiondb.decode.video.proposing import Proposal, propose
from motiondb.decode.video.swaps import LEGS, flickers
from motiondb.decode.video.timelines import between, blurred, spaced
from motiondb.errors import (
    MotiondbError,
    require_type,
    suggestion,
    warn,
)
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import channels
from motiondb.motion import rotations as rot
from motiondb.motion.keypoints import Keypoints
from motiondb.motion.skeleton import ARM, ROLES, Skeleton
from motiondb.plan.targets import require_length
from motiondb.plan.view import View

COMPARED_SECONDS = 0.16  # key frames that are closer share what the database proposes
NEARING_SECONDS = 1.5  # the person's size in the picture changes no faster


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a query needs beyond the poses. `marks` are in pixels, with their sides in order.

    `headings` are radians from facing the camera, and `size` is the body's.
    """

    figure: Figure
    size: float
    marks: Marks
    headings: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Reconstruction:
    """The 3D pose at each of `times`, the seconds of the key frames.

    `places` (frames, joints, 3) are in metres with Y up, on a floor at 0, as `view` sees them.
    `joints` are roles or names: those that were marked, and the rest of the body as the database
    expects it. `parents` index them, with -1 for a root. `nearer` (frames, joints) is 1 where a
    joint is nearer to the camera than its parent, -1 where it is farther, and 0 for a root.
    `swapped` (frames,) is true where left and right were exchanged, in the arms, the legs or both.
    """

    times: Floats
    joints: tuple[str, ...]
    parents: Ints
    places: Floats
    nearer: Floats
    swapped: Bools
    view: View
    evidence: Evidence = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<Reconstruction: {len(self.times)} key frames of {len(self.joints)} joints>"

    def angles(self) -> dict[str, Floats]:
        """Degrees (frames,) by channel, with NaN where a joint of the angle is not marked."""
        figure, seen = self.evidence.figure, self.evidence.marks.confidence > 0
        skeleton, found = figure.skeleton, {}
        for name in channels.usual_channels(skeleton):
            used: list[int] = []

            def places(joint: int, used: list[int] = used) -> Floats:
                used.append(figure.joints.index(joint))
                return self.places[:, used[-1]]

            if name in channels.OF_ROOT:
                continue
            try:
                sides = channels.angle_sides(skeleton, name.rpartition(".")[0], places)
            except ValueError:  # it needs a joint that the figure lacks
                continue
            # The trunk's direction can do without some of its four corners.
            own = [joint for joint in used if figure.limbs[joint]] or used
            if (known := seen[:, [*own, *figure.bases[own]]].all(axis=1)).any():
                found[name] = np.where(known, np.degrees(rot.vector_angle(*sides)), np.nan)
        return found

    def curves(self, *, columns: Sequence[str] = (), fps: float | None = None) -> FollowCurves:
        """The angles of the limbs that are marked, or else `columns`: some of those, or places.

        There is a row for each key frame, or `fps` rows a second.
        """
        curves = self.angles()
        if columns := texts("a column", columns):
            own = from_root(self, self.places).transpose(1, 2, 0)
            for joint, axis in np.ndindex(own.shape[:2]):
                curves[f"{self.joints[joint]}.{'xyz'[axis]}"] = own[joint, axis]
            for name in (name for name in columns if name not in curves):
                raise MotiondbError(f"the keypoints give no '{name}'. {suggestion(name, curves)}")
            curves = {name: curves[name] for name in columns}
        if not curves:
            raise MotiondbError(
                "no limb is marked, so there is no angle. Mark both ends of a bone."
            )
        return FollowCurves(*at_rate(self.times, curves, fps))


def reconstruct(keypoints: Keypoints, db: Database, *, view: View | None = None) -> Reconstruction:
    """Each key frame's pose, from its 2D joints and the lengths of the database's bones.

    The database proposes whether each bone points towards the camera or away, unless the keypoints'
    `nearer` says. The camera's pitch and scale are found too, unless a `view` gives them.
    """
    require_type(keypoints, Keypoints, "Read them with read_keypoints.")
    require_type(db, Database, "Open one with open_database.")
    if view is not None:
        require_type(view, View, "Make one with View, or leave it out.")
    require_length(float(keypoints.times[-1]))
    keypoints = _of_the_rig(keypoints, db.skeleton)
    figure = Figure.of(db.skeleton, keypoints.joints)
    examples, marks = examples_of(db, figure), Marks.of(keypoints, figure)
    counts = (marks.confidence > 0).sum(axis=1)
    usable = np.flatnonzero(counts >= min(2, counts.max()))
    worth = np.round(marks.confidence[usable].sum(axis=1) / 2)
    keys = usable[spaced(marks.times[usable], COMPARED_SECONDS, worth)]
    scale, pitch = (
        (view.pixels_per_metre, view.pitch) if view else camera_for(marks[keys], figure, examples)
    )
    comparer = Comparer(figure, examples.places, examples.size, pitch)
    marks, swapped, headings = _in_order(marks, keys, scale, comparer, figure, examples)
    exact = view is not None and are_exact(marks.over(scale), figure, examples)
    scales = np.full(len(marks), scale)
    proposal = propose(marks.over(scale)[keys], headings, comparer, figure, examples)
    if not exact:
        ratios = sizes_of(marks.over(scale)[keys], figure.chained(proposal.bones), figure)
        sizes = blurred(
            marks.times[keys], np.log(ratios).clip(-1, 1), np.ones(len(keys)), NEARING_SECONDS
        )
        scales *= np.exp(between(marks.times, marks.times[keys], sizes))
        proposal = propose(marks.over(scales)[keys], headings, comparer, figure, examples)
    proposal = Proposal(
        *(between(marks.times, marks.times[keys], own) for own in vars(proposal).values())
    )
    bones, nearer = lifted(
        marks.over(scales), proposal.bones, proposal.doubts, figure, examples, exact=exact
    )
    view = view or View(pitch=round(pitch, 1), pixels_per_metre=float(f"{np.median(scales):.5g}"))
    captured = proposal.whole @ view.axes
    places: Floats = figure.chained(bones) @ view.axes
    places[..., 1] += (captured[..., 1].min(axis=1) - places[..., 1].min(axis=1))[:, None]
    places, view = _in_view(places, marks, view)
    evidence = Evidence(figure, examples.size, marks, proposal.headings)
    return Reconstruction(
        marks.times, figure.names, figure.parents, places, nearer, swapped, view, evidence=evidence
    )


def _of_the_rig(keypoints: Keypoints, skeleton: Skeleton) -> Keypoints:
    """Without the roles that it lacks: an estimator gives toes whether the rig has any or not."""
    lacking = set(ROLES) - {*skeleton.roles, *skeleton.names}
    kept = np.array([name not in lacking for name in keypoints.joints])
    if kept.all() or not keypoints.confidence[:, kept].any():
        return keypoints
    names = np.array(keypoints.joints)
    warn(f"the skeleton has no {', '.join(names[~kept])}, so those keypoints are not used.")
    arrays = (one[:, kept] for one in (keypoints.points, keypoints.confidence, keypoints.nearer))
    return Keypoints(keypoints.times, tuple(names[kept]), *arrays)


def _in_order(
    marks: Marks, keys: Ints, scale: float, comparer: Comparer, figure: Figure, examples: Examples
) -> tuple[Marks, Bools, Ints]:
    """The marks with their sides put right, the frames where they were not, and the headings."""
    halves = [figure.pairs(parts) for parts in (LEGS, ARM)]
    swaps = [flickers(marks.over(scale), pairs, examples.size) for pairs in halves]
    for pairs, frames in zip(halves, swaps, strict=True):
        marks = marks.exchanged(pairs, frames)
    headings, whole = headings_of(marks.over(scale)[keys], comparer, examples)
    whole = between(marks.times, marks.times[keys], 1.0 * whole) > 0.5
    swapped = ((swaps[0] ^ whole) | (swaps[1] ^ whole)) & any(map(len, halves))
    return marks.exchanged(np.vstack(halves), whole), swapped, headings


def _in_view(places: Floats, marks: Marks, view: View) -> tuple[Floats, View]:
    """The poses moved sideways as the marks move, and the view in which they lie on the marks."""
    seen = marks.confidence.any(axis=1)
    plain = replace(view, times=(0.0,), origins=((0.0, 0.0),))
    origins = middle(marks.points * [1, -1] - plain.project(places), marks.confidence)
    origins = between(marks.times, marks.times[seen], origins[seen])
    aside = (origins[:, 0] - origins[0, 0]) / view.pixels_per_metre
    origins[:, 0] = origins[0, 0]
    return places + aside[:, None, None] * view.axes[0], replace(
        view, times=tuple(marks.times.tolist()), origins=tuple(map(tuple, origins.tolist()))
    )


def from_root(found: Reconstruction, places: Floats) -> Floats:
    """Poses in its world as the ground root sees them, with that under the pelvis."""
    level = places - places[:, found.evidence.figure.pelvis, None] * [1, 0, 1]
    return turned(level, -found.evidence.headings - np.radians(found.view.yaw - 180))
