"""Finding the humanoid in a scene, and the joints and shapes in the humanoid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from motiondb.formats.x3d.elements import Element
from motiondb.formats.x3d.parsing import MOST_DEPTH, MOST_ELEMENTS, SAVE_AS_XML, urls_in
from motiondb.kernels import Floats
from motiondb.motion.skeleton import MAX_JOINTS

MOST_SHAPES = 5000
_MOVING = {"Transform", "CADPart", "HAnimHumanoid", "HAnimSite"}
_GROUPS = {
    *_MOVING,
    *("Scene", "Group", "StaticGroup", "Anchor", "Billboard", "Collision", "Switch", "LOD"),
    *("Inline", "LayerSet", "Layer", "CADAssembly", "CADLayer", "CADFace"),
    *("HAnimJoint", "HAnimSegment"),
}
_NO_CHILDREN = ("Metadata", "ROUTE", "IS", "IMPORT", "EXPORT", "ProtoDeclare", "ExternProtoDeclare")
_LISTS = {"joints", "segments", "sites", "viewpoints", "motions"}  # of nodes that are elsewhere
_BODY_PROTOTYPES = ("humanoid", "joint", "segment")


class Placed(NamedTuple):
    """`matrix` leads into the frame of the joint that it hangs from, or with -1 the humanoid's."""

    element: Element
    joint: int
    matrix: Floats


@dataclass
class Humanoid:
    element: Element
    matrix: Floats  # into the world
    joints: list[Placed] = field(default_factory=list)
    shapes: list[Placed] = field(default_factory=list)
    met: set[Element] = field(default_factory=set)


def find_humanoid(scene: Element) -> Humanoid:
    _measure(scene, {}, [])
    found = list(_humanoids(scene, []))
    if not (lines := [line for line in found if line[-1].tag == "HAnimHumanoid"]):
        if found:
            raise _prototyped(found[0][-1])
        raise scene.error("shows no HAnimHumanoid", "Give an H-Anim character.")
    if len(lines) > 1:
        lines[0][-1].warn(f"is the first of {len(lines)}, and the one that is used.")
    matrix = np.eye(4)
    for element in (element for element in lines[0] if element.tag in _MOVING):
        matrix = matrix @ element.own_matrix
    humanoid = Humanoid(lines[0][-1], matrix)
    for child in humanoid.element.shown:
        if child not in humanoid.met:  # or it is an entry of a list, without its containerField
            _gather(humanoid, Placed(child, -1, np.eye(4)), visible=True)
    if not humanoid.joints:
        raise humanoid.element.error("has no HAnimJoint", "Export it with its skeleton.")
    return humanoid


def _shown(element: Element) -> list[Element]:
    if element.tag not in _GROUPS:
        return []
    held = [
        (container, child)
        for container, child in element.children
        if container != "proxy" and not child.tag.startswith(_NO_CHILDREN)
    ]
    if element.tag == "HAnimHumanoid":
        own = [pair for pair in held if pair[0] not in _LISTS]
        if not any(name == "skeleton" or child.tag == "HAnimJoint" for name, child in own):
            own += [pair for pair in held if pair[0] == "joints"]
        held = sorted(own, key=lambda pair: (pair[0] != "skeleton", pair[1].line))
    if element.tag == "Switch":
        choice = int(element.number("whichChoice", -1))
        held = held[choice : choice + 1] if choice >= 0 else []
    return [child for _, child in (held[:1] if element.tag == "LOD" else held)]


def _measure(
    element: Element, known: dict[Element, tuple[int, int]], above: list[Element]
) -> tuple[int, int]:
    """Sets `shown`. Gives how many nodes it stands for and their depth, with no USE expanded."""
    if element not in known:
        if element in above:
            raise element.error("holds a USE of itself", "Remove that.")
        element.shown, below = _shown(element), []
        for child in element.shown if len(above) <= MOST_DEPTH else ():
            below.append(_measure(child, known, [*above, element]))
        count, depth = sum(one[0] for one in below), max((one[1] for one in below), default=0)
        known[element] = count + 1, depth + 1
    count, depth = known[element]
    if count > MOST_ELEMENTS or len(above) + depth > MOST_DEPTH:
        cause = f"grows by USE past the limit of {MOST_ELEMENTS:,} nodes, nested {MOST_DEPTH} deep"
        raise element.error(cause, "Save the humanoid alone.")
    return count, depth


def _humanoids(element: Element, above: list[Element]) -> Iterator[list[Element]]:
    """The line of nodes down to each, and to each prototype that stands for one."""
    line = [*above, element]
    if element.tag == "HAnimHumanoid" or _is_body_prototype(element):
        yield line
    else:
        for child in element.shown:
            yield from _humanoids(child, line)


def _is_body_prototype(element: Element) -> bool:
    name = element.text("name").lower()
    return element.tag == "ProtoInstance" and name.endswith(_BODY_PROTOTYPES)


def _prototyped(element: Element) -> Exception:
    cause = f"{element.text('name')[:40]!r}: a body made of prototypes is not supported"
    return element.error(cause, SAVE_AS_XML)


def _gather(humanoid: Humanoid, placed: Placed, *, visible: bool) -> None:
    element, joint, matrix = placed
    again, visible = element in humanoid.met, visible and element.flag("visible")
    humanoid.met.add(element)
    if element.tag == "HAnimJoint":
        if again:
            raise element.error("is in the skeleton twice", "Remove its USE.")
        if len(humanoid.joints) == MAX_JOINTS:
            raise element.error(f"is past the limit of {MAX_JOINTS:,} joints", "Use fewer.")
        joint, matrix = len(humanoid.joints), np.eye(4)
        humanoid.joints.append(placed)
    elif element.tag in _MOVING:
        matrix = matrix @ element.own_matrix
    elif element.tag == "Shape" and visible:
        if len(humanoid.shapes) == MOST_SHAPES:
            raise element.error(f"is past the limit of {MOST_SHAPES:,} shapes", "Join some.")
        humanoid.shapes.append(placed)
    elif _is_body_prototype(element):
        raise _prototyped(element)
    elif element.tag == "ProtoInstance" and not again:
        element.warn(f"{element.text('name')[:40]!r} is left out: prototypes are not supported.")
    elif element.tag == "Inline" and element.flag("load") and not (again or element.first("Scene")):
        for url in urls_in(element.fields.get("url", ""))[:1]:
            element.warn(f"{url[:80]!r} is left out: it is missing, or no .x3d file.")
    for child in element.shown:
        _gather(humanoid, Placed(child, joint, matrix), visible=visible)
