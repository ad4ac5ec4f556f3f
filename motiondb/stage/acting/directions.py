"""What each action of a script makes the scene do."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from motiondb.control.layers.layer import Layer
from motiondb.errors import MotiondbError, warn
from motiondb.motion import ground
from motiondb.stage.acting.attending import POINT_SECONDS, Target
from motiondb.stage.acting.character import LEAD_SECONDS, Character, Line
from motiondb.stage.acting.scene import Scene, looked_up
from motiondb.stage.script.elements import Element
from motiondb.stage.script.schedule import Doing
from motiondb.stage.script.script import Script
from motiondb.stage.script.vocabulary import LEAVES
from motiondb.stage.shots import PAIR_KINDS, Shot
from motiondb.stage.speech.lips import Lips
from motiondb.stage.speech.recordings import read_recording
from motiondb.stage.speech.voices import require_speakable

TALKING_METRES, REACHING_METRES = 0.95, 0.45  # from an adult to another, and to a prop
HELD_SECONDS = 1.5  # for which a point lasts, unless it says
_LASTING = "lasting"  # the key of a look or a feeling that has no end


class Directions:
    """It keeps the `shots` and `lines` that have begun, for a recording, if it is `keeping`."""

    def __init__(self, scene: Scene, *, keeping: bool) -> None:
        self._scene, self._keeping = scene, keeping
        self.shots: list[Shot] = []
        self.lines: list[Line] = []

    def check(self, script: Script) -> None:
        """Refuse, before anything begins, what names nothing or says nothing."""
        scene = self._scene
        for action in script.leaves():
            with action.blamed():
                if "who" in LEAVES[action.tag].attributes:
                    who = looked_up("character", action["who"], scene.characters)
                    if who.role.name in (action["at"], action["to"], action["facing"]):
                        raise MotiondbError("it names its own character. Name another.")
                for name in (action[own] for own in ("at", "to", "facing", "what")):
                    if isinstance(name, str):
                        scene.named(name)
                if action.tag == "play":
                    looked_up("gesture", action["gesture"], scene.gestures)
                elif action.tag == "shot":
                    self._shot_of(action, 0.0)
                elif action.tag == "say":
                    _require_something_to_say(action)
                    require_speakable(action.text)

    def begin(self, action: Element, script: Script, time: float) -> Doing:
        if "who" not in LEAVES[action.tag].attributes:
            if action.tag == "shot" and self._keeping:
                earlier = [shot for shot in self.shots if shot.start < time - 1e-3]
                self.shots = [*earlier, self._shot_of(action, time)]
            elif action["what"]:
                self._scene.named(action["what"]).shown = action.tag == "show"
            return Doing(action.get("seconds", 0.0))
        who = looked_up("character", action["who"], self._scene.characters)
        begin: Callable[..., Doing] = getattr(self, f"_{action.tag}")
        return replace(begin(who, action, script, time), who=who.role.name)

    def _walk(self, who: Character, action: Element, _: Script, time: float) -> Doing:
        body, scene = who.body, self._scene
        here = body.place()
        place, room = self._place(action["to"], here)
        way = place - here if abs(place - here) > 0.05 else cmath.rect(1, body.destination()[1])
        place -= way / abs(way) * action.get("distance", room * body.size)
        heading = cmath.phase(way)
        if isinstance(facing := action["facing"], str):
            heading = cmath.phase(self._place(facing, place)[0] - place)
        elif facing:
            heading = math.radians(facing[0])
        body.walk(place, heading, scene.obstacles(who, place), action["speed"], action["tags"])

        def stop(now: float) -> float:
            body.halt()
            return max(who.born + body.arrival - now, 0.0)

        return Doing(
            max(who.born + body.arrival - time, 0.0), stop=stop, channel=(who.role.name, "walk")
        )

    def _place(self, to: str | tuple[float, ...], start: complex) -> tuple[complex, float]:
        """Its nearest point from `start`, and how far short of that to stop."""
        if not isinstance(to, str):
            return self._scene.on_floor(to), 0.0
        if isinstance(other := self._scene.named(to), Character):
            return other.body.destination()[0], TALKING_METRES
        if other.footprint:
            return other.footprint.nearest(start), REACHING_METRES
        place = complex(ground.planar(self._target(to)()[::2]))
        return place, TALKING_METRES if other.prop.joint else 0.0

    def _target(self, at: str | tuple[float, ...]) -> Target:
        if not isinstance(at, str):
            return self._scene.inside(at).copy
        if isinstance(other := self._scene.named(at), Character):
            return other.eyes
        if other.prop.joint is None:
            return other.middle.copy
        return partial(self._scene.characters[str(other.prop.held_by)].body.where, other.prop.joint)

    def _play(self, who: Character, action: Element, _: Script, time: float) -> Doing:
        own = self._scene.gestures[action["gesture"]] | action.keywords("weight", "tempo")
        start = max(time - who.born - who.body.time, 0.0)
        if len(own["source"]) == 1:  # a pose
            own["stop"] = start + HELD_SECONDS / action.get("tempo", 1)
        seconds = who.body.play(layer := Layer(**own, start=start))
        return Doing(seconds, stop=lambda _: who.body.release(layer), text=action["gesture"])

    def _point(self, who: Character, action: Element, _: Script, time: float) -> Doing:
        target = self._target(action["at"])
        if action["at"] in self._scene.characters:  # at the chest, as at the face is rude
            target = partial(self._scene.characters[action["at"]].body.where, "chest")
        side, lower = who.body.point(target, action["hand"])
        seconds = action.get("seconds", HELD_SECONDS + POINT_SECONDS)
        return Doing(seconds, over=lower, channel=(who.role.name, side))

    def _look(self, who: Character, action: Element, _: Script, time: float) -> Doing:
        key = _LASTING if action["seconds"] is None else object()
        who.look(key, action["at"] and self._target(action["at"]))
        if key is _LASTING:
            return Doing()
        return Doing(action["seconds"], over=partial(who.look_away, key))

    def _feel(self, who: Character, action: Element, _: Script, time: float) -> Doing:
        key = _LASTING if action["seconds"] is None else object()
        who.mood.feel(action["emotion"], action.get("strength", 0.8), key=key)
        if key is _LASTING:
            return Doing(text=action["emotion"])
        return Doing(action["seconds"], over=partial(who.mood.release, key), text=action["emotion"])

    def _say(self, who: Character, action: Element, script: Script, time: float) -> Doing:
        if action["sound"]:
            said = read_recording(script.folder / action["sound"], script.folder / action["timing"])
        else:
            said = who.role.voice.speak(action.text)
        if (own := who.role.morph_map) and not any(own.translated({"viseme_aa": 1.0}).values()):
            remedy = 'Name them with <morph name="viseme_aa" target="..."/>.'
            warn(f"it has no morph targets for speech that we know. {remedy}", who.role.model)
        line = Line(said.sound, Lips(said, self._scene.visemes), time + LEAD_SECONDS)
        for earlier in who.lines:
            if time < earlier.start + earlier.sound.seconds:
                earlier.cut(time)
        who.lines.append(line)
        self.lines += [line] * self._keeping
        return Doing(
            LEAD_SECONDS + said.seconds,
            [(LEAD_SECONDS + word.start, word.text) for word in said.words],
            line.cut,
            channel=(who.role.name, "say"),
            text=action.text or " ".join(word.text for word in said.words),
        )

    def _shot_of(self, action: Element, time: float) -> Shot:
        for name in filter(None, (action["subject"], action["other"])):
            looked_up("character", name, self._scene.characters)
        pair = action["kind"] in PAIR_KINDS
        if pair and (
            len(self._scene.characters) < 2 or action.get("other", 0) == action["subject"]
        ):
            raise MotiondbError("it needs two characters. Name another, or choose another kind.")
        own = action.keywords(
            *("kind", "size", "subject", "other", "angle", "pitch", "screen", "cross-line"),
            focal_mm="focal",
            orbit_degrees="orbit",
            ease_seconds="ease",
        )
        if str(own.get("size")).replace(".", "", 1).isdecimal():
            own["size"] = float(own["size"])
        return Shot(start=time, **own)


def _require_something_to_say(action: Element) -> None:
    if (action["sound"] is None) != (action["timing"] is None):
        raise MotiondbError("a recording needs both sound and timing. Give the other.")
    if not action["sound"] and not any(map(str.isalnum, action.text)):
        raise MotiondbError("it has no words. Put them between <say> and </say>.")
