"""Database: every frame of a library in flat arrays, with its features and transition graph."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from motiondb.database.clip import Clip, no_such_clip
from motiondb.database.feature_set import Features
from motiondb.database.graph import Graph
from motiondb.database.lazy import MISFIT, Field, Holder, in_chunks, require
from motiondb.database.scaled import Scaled
from motiondb.errors import MotiondbError, suggestion
from motiondb.files import clip_file, clip_stem
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import supports
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.tagging import AUTOMATIC_TAGS
from motiondb.motion.take import Take

if TYPE_CHECKING:
    from collections.abc import Sequence

    from motiondb.database.index import Index, Weights
    from motiondb.database.nearest import Finder, Match
    from motiondb.database.selection import Bias, Selection, Tags


TRAVEL_SECONDS = 1.0  # longer than a sway or a lunge
TRAVELLING = 0.45  # m/s; anything slower is standing about


@dataclass(frozen=True, eq=False, repr=False)
class Database(Holder):
    """Every frame of a library in flat read-only arrays, with its features and transitions.

    `motiondb_preprocessing.build` makes it. Poses are seen from the ground root. An array is
    unpacked whole when it is first asked for, and `read` gives a few frames for less.
    """

    skeleton: Skeleton
    fps: float
    clips: Field[tuple[Clip, ...]] = Field()
    graph: Field[Graph] = Field()
    rotations: Field[Floats] = Field()  # (frames, joints, 4)
    bones: Field[Floats] = Field()  # (joints, 3), the translations of joints that are not `moving`
    moving: Field[Ints] = Field()
    translations: Field[Floats] = Field()  # (frames, moving joints, 3)
    track: Field[Floats] = Field()  # (frames, 3), the ground root
    contacts: Field[Floats] = Field()  # (frames, 2 * supports)
    sound: Field[Bools] = Field()  # (frames,), false on glitches
    anchored: Field[Bools] = Field()  # (frames,), true on or near a step, a seat or a labelled hold
    positions: Field[Floats] = Field()  # (frames, feature joints, 3)
    velocities: Field[Floats] = Field()  # (frames, feature joints, 3)
    matching: Field[Floats] = Field()  # (frames, columns), unscaled, as `features` lays them out
    notes: tuple[str, ...] = ()  # what the build guessed, skipped or changed
    path: Path | None = None
    features: Features = field(default_factory=Features)
    index_order: Field[Ints | None] = Field(None)  # the frames as the index keeps them, if known
    surveys: Field[tuple[dict[str, Any], ...]] = Field(())  # of the files, for the next build

    def __post_init__(self) -> None:
        frames, joints = len(self.graph), len(self.skeleton)
        features = frames, len(feature_joints(self.skeleton)), 3
        shapes = {
            "rotations": (frames, joints, 4),
            "bones": (joints, 3),
            "translations": (frames, len(self.moving), 3),
            "track": (frames, 3),
            "contacts": (frames, 2 * len(supports(self.skeleton))),
            "anchored": (frames,),
            "sound": (frames,),
            "positions": features,
            "velocities": features,
            "matching": (frames, self.features.columns),
        }
        if not (
            all(self.held(name).shape == shape for name, shape in shapes.items())
            and all(0 <= joint < joints for joint in self.moving)
            and self.fps >= 1
        ):
            raise MotiondbError(MISFIT)
        require(self.held("clips"), partial(_fill, frames, joints), MISFIT)
        require(self.held("track"), lambda track: np.isfinite(track).all(), MISFIT)
        if (order := self.held("index_order")) is not None:
            fault = "its matching index does not hold each frame once."
            require(order, partial(_shuffles, frames), fault)
        self.features.joints_of(self.skeleton)  # refuses a joint that it lacks

    def __len__(self) -> int:
        return len(self.graph)

    def __repr__(self) -> str:
        return f"<Database: {len(self.held('clips'))} clips, {len(self)} frames at {self.fps:g}/s>"

    @cached_property
    def index(self) -> Index:
        """The motion-matching index: the scaled features, and the tree that searches them."""
        from motiondb.database.index import Index

        return Index(self.matching, self.features, self.index_order)

    def select(
        self,
        tags: Tags = None,
        *,
        without: Sequence[tuple[int, int]] = (),
        end_seconds: float = 0.0,
        glitches: bool = False,
        bias: Bias = None,
        weights: Weights = None,
    ) -> Selection:
        """The frames that fit a tag expression or a mask, prepared for many searches.

        Ranges of frames in `without`, each clip's last `end_seconds` and, unless asked for,
        `glitches` are left out. `bias` adds a cost to clips by name.
        """
        from motiondb.database.selection import Selection

        return Selection(self, tags, without, end_seconds, glitches, bias, weights)

    def nearest(
        self,
        pose: Any,
        *,
        frame: int | None = None,
        k: int = 1,
        tags: Tags | Selection = None,
        weights: Weights = None,
        bias: Bias = None,
    ) -> list[Match]:
        """The `k` frames most like a pose, the best first. Groups that it lacks are left out.

        It is a `frame` of a Motion of any rig, features as in a row of `matching`, with NaN for
        what is not known, or an object that has such `features`, like a Matcher's pose.
        """
        return self._finder.nearest(pose, frame, k, tags, weights, bias)

    @cached_property
    def _finder(self) -> Finder:
        from motiondb.database.nearest import Finder

        return Finder(self)

    @cached_property
    def derived(self) -> dict[type, Any]:
        """What other layers have worked out from it, by type, so that it goes when this does."""
        return {}

    @cached_property
    def floor(self) -> float:
        """The floor's usual height in metres. Each clip's poses are measured from its own."""
        return float(np.median([clip.floor for clip in self.clips]))

    @cached_property
    def carried(self) -> tuple[int, ...]:
        """The numbers of the joints that the ground root moves, in any clip."""
        return tuple(sorted({joint for clip in self.clips for joint in clip.carried}))

    @cached_property
    def tags(self) -> dict[str, float]:
        """How many seconds have each tag."""
        seconds: dict[str, float] = {}
        for tag, start, stop in sorted(entry for clip in self.clips for entry in clip.tags):
            seconds[tag] = seconds.get(tag, 0) + (stop - start) / self.fps
        return seconds

    def tagged(self, tag: str) -> Bools:
        """(frames,): true where a frame has this tag."""
        if tag not in self.tags and tag not in AUTOMATIC_TAGS:
            raise MotiondbError(f"the database has no tag '{tag}'. {suggestion(tag, self.tags)}")
        frames = np.zeros(len(self), bool)
        for clip in self.clips:
            for own, start, stop in clip.tags:
                frames[clip.start + start : clip.start + stop] |= own == tag
        return frames

    @cached_property
    def clip_numbers(self) -> Ints:
        """(frames,): each frame's place in `clips`."""
        return np.repeat(np.arange(len(self.clips)), [c.stop - c.start for c in self.clips])

    @cached_property
    def pace(self) -> Floats:
        """(frames, 3): the ground root's leftward and forward m/s, and its turn in radians/s."""
        track, pace = self.track, np.empty((len(self), 3))
        firsts, lasts = np.zeros((2, len(self)), bool)
        firsts[[clip.start for clip in self.clips]] = True
        lasts[:-1], lasts[-1] = firsts[1:], True

        def fill(rows: slice) -> None:
            frames = np.arange(rows.start, rows.stop)
            before, after = frames - ~firsts[rows], frames + ~lasts[rows]
            change = track.take(after, axis=0) - track.take(before, axis=0)
            change *= (self.fps / np.maximum(after - before, 1))[:, None]
            own = ground.planar(change) * np.exp(-1j * track[rows, 2])
            pace[rows, 0], pace[rows, 1], pace[rows, 2] = own.imag, own.real, change[:, 2]

        in_chunks(fill, len(self))
        return pace

    @cached_property
    def speeds(self) -> Floats:
        """(frames,): the ground root's speed in m/s."""
        return rot.length(self.pace[:, :2])

    def travel_speeds(self, allowed: Bools | bool = True) -> Floats:
        """(n,): the net m/s over each second of `allowed` frames that travels on the floor."""
        frames = np.flatnonzero(self.graph.playable & ~self.anchored & allowed)
        if not len(frames):
            return np.zeros(0)
        ends = np.minimum(frames + round(TRAVEL_SECONDS * self.fps), self.graph.limits[frames])
        whole = ends - frames >= min(
            0.6 * TRAVEL_SECONDS * self.fps, float(np.median(ends - frames))
        )
        speeds = (
            rot.length(self.track[ends, :2] - self.track[frames, :2]) * self.fps / (ends - frames)
        )
        return speeds[whole & (speeds > TRAVELLING)]

    @cached_property
    def usual_speed(self) -> float:
        """The median m/s while travelling, or 0 if the capture does not travel."""
        return float(np.median(speeds)) if len(speeds := self.travel_speeds()) else 0.0

    def widened(self, frames: Bools, seconds: float) -> Bools:
        """(frames,): true within `seconds` of any true one of `frames`, in the same clip."""
        reach = round(seconds * self.fps)
        return np.concatenate(
            [signals.widened(frames[c.start : c.stop], reach) for c in self.clips]
        )

    def read(self, name: str, frames: slice | Ints | Bools) -> Any:
        """Some frames of the array `name`, by a slice, numbers or a mask. The rest stays unread."""
        rows: Any = frames if isinstance(frames, slice) else np.asarray(frames)
        if not isinstance(rows, slice) and (rows.dtype == bool or not rows.size):
            rows = np.arange(len(self))[rows if rows.size else slice(0)]
        return self.held(name)[rows]

    def poses(self, frames: slice | Ints) -> Motion:
        """These frames, by a slice or their numbers, as seen from the ground root."""
        rotations = rot.normalized(self.read("rotations", frames).astype(float))
        translations = np.tile(self.bones, (len(rotations), 1, 1))
        translations[:, self.moving] = self.read("translations", frames)
        return Motion(self.skeleton, rotations, translations, self.fps)

    def take(self, start: int, stop: int) -> Take:
        """The frames `start` to `stop` as poses, with the ground root's track and the contacts."""
        poses = self.poses(slice(start, stop))
        contacts = self.read("contacts", slice(start, stop)).astype(float)
        return Take(poses, self.track[start:stop], contacts, self.floor, self.carried)

    def places(self, joint: int) -> Floats:
        """(frames, 3): a joint's position from the ground root in every frame, in metres."""
        joints, held = feature_joints(self.skeleton), self.held("positions")
        out = np.empty((len(self), 3))

        def fill(rows: slice) -> None:
            if joint not in joints:
                out[rows] = ground.world_transform(self.poses(rows), joint)[1]
            elif isinstance(held, Scaled):
                first = 3 * joints.index(joint)
                out[rows] = held.columns(rows, slice(first, first + 3))
            else:
                out[rows] = held[rows][:, joints.index(joint)]

        in_chunks(fill, len(self))
        return out

    @cached_property
    def clips_by_name(self) -> dict[str, list[Clip]]:
        """Each clip and its mirror image, under its file's path and under its stem."""
        named: dict[str, list[Clip]] = {}
        for clip in self.clips:
            for name in {clip.source, clip_stem(clip.source)}:
                named.setdefault(name, []).append(clip)
        return named

    def clip(self, source: str, *, mirrored: bool = False, sha256: str | None = None) -> Clip:
        """The clip of this file. With its hash, it is also found after a move or a renaming."""
        named = self.clips_by_name.get(source, [])
        within = clip_file(source)[1]  # the clips of one file share its hash
        found = named or [
            c for c in self.clips if c.sha256 == sha256 and clip_file(c.source)[1] == within
        ]
        if not found:
            raise no_such_clip(source, self.clips)
        if sha256 not in (None, found[0].sha256):
            cause = f"'{source}' is not the file that the plan was made from."
            raise MotiondbError(f"{cause} Remove the piece's sha256 to use it all the same.")
        for clip in found:
            if clip.mirrored == mirrored:
                return clip
        raise MotiondbError(f"the database has no mirror of '{source}'. Build it with --mirror.")


def _fill(frames: int, joints: int, clips: Sequence[Clip]) -> bool:
    """Whether the clips lie end to end over all the frames."""
    edges = [0, *(edge for clip in clips for edge in (clip.start, clip.stop)), frames]
    return (
        edges[::2] == edges[1::2]
        and all(clip.start < clip.stop for clip in clips)
        and all(0 <= joint < joints for clip in clips for joint in clip.carried)
    )


def _shuffles(count: int, order: Ints) -> bool:
    within = order.shape == (count,) and order.min() >= 0 and order.max() < count
    return bool(within and np.bincount(order, minlength=count).all())
