"""Scene: all that the scripts on a stage have defined."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from motiondb.control.layers.layer import Layer
from motiondb.control.layers.projector import Projector
from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.database.store import open_database
from motiondb.errors import MotiondbError, suggestion, warn
from motiondb.joins.excerpts import read_excerpt
from motiondb.joins.stitcher import stitch
from motiondb.kernels import Floats
from motiondb.motion import floor_places
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retarget
from motiondb.motion.space import Space
from motiondb.stage.acting.body import Body
from motiondb.stage.acting.character import Character
from motiondb.stage.acting.footprints import Footprint
from motiondb.stage.acting.role import Role
from motiondb.stage.acting.standing import calmest
from motiondb.stage.actors import Prop
from motiondb.stage.figures import Figure
from motiondb.stage.lamps import MOST_LIGHTS, Lamp
from motiondb.stage.lens import Lens
from motiondb.stage.props import placement, prop_model
from motiondb.stage.script.elements import Element
from motiondb.stage.script.script import Script

MOST_PERFORMERS = 100
SLACK_DEGREES = 60.0  # past the capture's limits, since few libraries point or look about
APART_METRES = 1.2  # between characters that are given no place
GIRTH = 0.15  # the radius of an adult, in metres
SETTINGS = ("probe", "lens", "wind", "viseme")  # each takes the place of any before it
_Item = TypeVar("_Item")


@dataclass(eq=False)
class Thing:
    """A prop. One that stands still has a `middle`, and a `footprint` if it is in the way."""

    prop: Prop
    middle: Floats
    footprint: Footprint | None
    shown: bool


@dataclass(frozen=True, eq=False)
class Library:
    db: Database
    projector: Projector

    @cached_property
    def idle(self) -> Motion:
        return calmest(self.db)


class Scene:
    def __init__(self, load: Callable[[Path], Motion], *, appearance: bool) -> None:
        self.libraries: dict[str, Library] = {}
        self.characters: dict[str, Character] = {}
        self.gestures: dict[str, dict[str, Any]] = {}
        self.things: dict[str, Thing] = {}
        self.lamps: list[Lamp] = []
        self.visemes: dict[str, str] = {}
        self.probe: tuple[Path, float | None] | None = None
        self.lens = Lens()
        self.wind: Floats = np.zeros(3)
        self._load, self._appearance, self._known = load, appearance, list[Element]()

    @contextmanager
    def defining(self, script: Script, time: float) -> Iterator[None]:
        """All of its definitions stay, or none if they or the block fail.

        One that it has already is passed over.
        """
        before = {name: copy(own) for name, own in vars(self).items()}
        first = "database", "character"
        try:
            for one in sorted(script.definitions, key=lambda own: (*first, own.tag).index(own.tag)):
                if one.tag in SETTINGS or not any(map(one.same, self._known)):
                    self._define(one, script, time)
            yield
        except MotiondbError:
            vars(self).update(before)
            raise

    def _define(self, element: Element, script: Script, time: float) -> None:
        if element.tag not in SETTINGS:
            self._require_new(element)
            self._known.append(element)
        if element.tag == "character":
            self._character(element, script, time)
            return
        with element.blamed():
            getattr(self, f"_{element.tag}")(element, script.folder)

    @property
    def space(self) -> Space:
        """Scripts give places on the axes of the first database's capture."""
        return next((one.db.skeleton.space for one in self.libraries.values()), Space())

    def on_floor(self, place: tuple[float, ...]) -> complex:
        return complex(floor_places.inside(self.space, place))

    def inside(self, point: tuple[float, ...]) -> Floats:
        return rot.rotate(self.space.turn, np.array(point, float))

    def named(self, name: str) -> Character | Thing:
        both: dict[str, Character | Thing] = {**self.characters, **self.things}
        return looked_up("character or prop", name, both)

    def obstacles(self, walker: Character, place: complex) -> list[Footprint]:
        """For a walk to `place`. Someone who is there may yet leave, so that is only warned of."""
        found = [one.footprint for one in self.things.values() if one.shown and one.footprint]
        for name, one in self.characters.items():
            own = Footprint(name, np.array(one.body.destination()[:1]), GIRTH * one.body.size)
            if one.shown and one is not walker:
                if own.holds(place, own.radius):
                    warn(
                        f"it ends where {name} stands. Choose another place, or move {name} first."
                    )
                else:
                    found.append(own)
        return found

    def _require_new(self, element: Element) -> None:
        shared = ("character", "prop") if element.tag in ("character", "prop") else (element.tag,)
        for known in self._known if element["name"] else ():
            if known.tag in shared and known["name"] == element["name"]:
                cause = f"has the name '{known['name']}', as {known.file}:{known.line} has."
                raise element.error(f"{cause} Change one.")

    def _clip(self, piece: Path) -> Motion:
        """A plan, a motion file, or a range of one."""
        is_plan = piece.suffix.lower() == ".json"
        return stitch(piece if is_plan else read_excerpt(str(piece), self._load))

    def _database(self, element: Element, folder: Path) -> None:
        db = open_database(folder / element["file"])
        self.libraries[element["name"]] = Library(db, Projector(db, slack_degrees=SLACK_DEGREES))

    def _character(self, element: Element, script: Script, time: float) -> None:
        role = Role.of(element, script.folder, zlib.crc32(element["name"].encode(), script.seed))
        with element.blamed():
            if len(self.characters) >= MOST_PERFORMERS:
                raise MotiondbError(f"a stage holds {MOST_PERFORMERS} characters. Define fewer.")
            library = looked_up("database", element["database"], self.libraries)
            db, idle = library.db, element["idle"]
            idle = _on(db, self._clip(script.folder / idle)) if idle else library.idle
            place = APART_METRES * len(self.characters) * 1j
            place = self.on_floor(element["place"]) if element["place"] else place
            body = Body(db, idle, library.projector, place, math.radians(element.get("facing", 0)))
            character = Character(role, body, time, appearance=self._appearance)
        character.shown = not element["hidden"]
        self.characters[role.name] = character

    def _gesture(self, element: Element, folder: Path) -> None:
        own = {"mask": "upper_body", "fade_seconds": 0.4}
        own |= element.keywords("mask", "mode", fade_seconds="fade")
        self.gestures[element["name"]] = {"source": self._clip(folder / element["clip"]), **own}
        Layer(**self.gestures[element["name"]])

    def _prop(self, element: Element, folder: Path) -> None:
        own = element.keywords("box", "place", "height", "facing", "scale", "joint", "held-by")
        if element["joint"]:
            holder = looked_up("character", element["held-by"], self.characters)
            holder.body.where(element["joint"])
            own["held_by"] = holder.role.name
        prop = Prop(element["file"] and folder / element["file"], **own)
        placed = placement(prop, self.space)[None, None]
        points = Figure(prop_model(prop), placed, np.ones((1, 4))).hull()[0]
        low, high = points.min(axis=0), points.max(axis=0)
        name = element["name"]
        footprint = None if prop.joint else Footprint.under(name, points)
        self.things[name] = Thing(prop, (low + high) / 2, footprint, not element["hidden"])

    def _light(self, element: Element, _: Path) -> None:
        if len(self.lamps) >= MOST_LIGHTS:
            raise MotiondbError(f"a stage has at most {MOST_LIGHTS} lights. Remove one.")
        self.lamps.append(Lamp.of(**element.values))

    def _probe(self, element: Element, folder: Path) -> None:
        if not (file := folder / element["file"]).is_file():
            raise MotiondbError("no such file. Check the name and the folder.", file)
        self.probe = file, element["turn"]

    def _lens(self, element: Element, _: Path) -> None:
        names = (name for name in element.values if name != "shutter")
        self.lens = Lens(**element.keywords(*names, shutter_degrees="shutter"))

    def _wind(self, element: Element, _: Path) -> None:
        if rot.length(wind := self.inside(element["velocity"])) > 50:
            raise MotiondbError("it is over 50 m/s. Give less.")
        self.wind = wind

    def _viseme(self, element: Element, _: Path) -> None:
        self.visemes |= dict.fromkeys(element["phonemes"].split(), element["name"])


def looked_up(kind: str, name: str | None, known: Mapping[str, _Item]) -> _Item:
    """With no name, the only one."""
    if not known:
        raise MotiondbError(f"no {kind} is defined. Add one to <define>.")
    if name is None and len(known) > 1:
        raise MotiondbError(f"it does not say which {kind}. {suggestion('', known)}")
    if name is not None and name not in known:
        raise MotiondbError(f"there is no {kind} '{name}'. {suggestion(str(name), known)}")
    return known[name or next(iter(known))]


def _on(db: Database, motion: Motion) -> Motion:
    own = resample(retarget(motion, sample_of(db)), db.fps)
    return own if len(own) > 3 else own.at(np.zeros(4, int))
