"""Script: definitions, and actions whose waits can all be met."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from motiondb.errors import MotiondbError, require_type, suggestion
from motiondb.files import PathLike, clip_file, decoded, narrowed, piece_file, read_bytes
from motiondb.stage.checks import require_file
from motiondb.stage.script.elements import MOST_CHARACTERS, Element, parse
from motiondb.stage.script.vocabulary import BLOCKS, ELEMENTS, FILE_ATTRIBUTES, ROOT


@dataclass(frozen=True, eq=False)
class Script:
    """What characters are to do, from `read_script` or `Script.parse`.

    The files that it names are sought from `folder`. `seed` chooses blinks, glances, gusts and
    tears.
    """

    definitions: tuple[Element, ...]
    body: Element  # a seq
    folder: Path
    seed: int = 0

    @classmethod
    def parse(cls, text: str, *, folder: PathLike = ".", name: str = "script") -> Script:
        """Read XML `text`, which is a whole <script> or one action. `name` begins its errors."""
        require_type(text, str, "Give XML like '<say>Hello</say>'.")
        top = parse(text, name)
        parts = top.children if top.tag == ROOT else [top]
        definitions = tuple(one for part in parts if part.tag == "define" for one in part.children)
        actions = [part for part in parts if part.tag != "define"]
        body = Element("seq", name, top.line, children=actions)
        _pass_down_who(body, None)
        _require_waits(body)
        return cls(definitions, body, Path(folder), top.get("seed", 0))

    def files(self) -> Iterator[Path]:
        """The paths of the files that it names."""
        for one in (own for top in (*self.definitions, self.body) for own in top.every()):
            for name in filter(None, map(one.values.get, FILE_ATTRIBUTES)):
                yield clip_file(piece_file(str(self.folder / name))[0])[0]

    def leaves(self) -> Iterator[Element]:
        """Its actions in the file's order, without the blocks that hold them."""
        return (one for one in self.body.every() if one.tag not in BLOCKS)


def read_script(path: PathLike) -> Script:
    """Read a script's XML file. The files that it names are not opened yet."""
    require_file("the script", path)
    text = decoded(narrowed(read_bytes(path)[: 4 * MOST_CHARACTERS + 8]))
    return Script.parse(text, folder=Path(path).parent, name=os.fspath(path))


def files_in(path: Path) -> list[Path]:
    """Those that a script's file names, or none if it cannot be read."""
    try:
        return list(read_script(path).files())
    except MotiondbError:
        return []


def word_wanted(text: str) -> tuple[str, int]:
    """From 'so' or 'so#2': the word as it is compared, and which of its kind it is."""
    word, _, number = text.rpartition("#")
    if word and re.fullmatch("[1-9][0-9]{0,5}", number):
        return plain_word(word), int(number)
    return plain_word(text), 1


def plain_word(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _pass_down_who(action: Element, who: str | None) -> None:
    if who is not None and "who" in ELEMENTS[action.tag].attributes:
        action.values.setdefault("who", who)
    for child in action.children:
        _pass_down_who(child, action["who"])


def _require_waits(body: Element) -> None:
    named: dict[str, Element] = {}
    for one in body.every():
        if one["id"] is not None and (first := named.setdefault(one["id"], one)) is not one:
            raise one.error(f"has the id '{one['id']}', as line {first.line} has. Change one.")
    order = TopologicalSorter[tuple[Element, bool]]()  # of beginnings, and of ends
    for one in body.every():
        order.add((one, True), (one, False), *((child, True) for child in one.children))
        before = (one, False)
        for child in one.children:
            order.add((child, False), before)
            before = (child, True) if one.tag == "seq" else before
        if (after := one["after"]) is not None:
            if after not in named:
                remedy = suggestion(after, named) if named else "Give that action an id."
                raise one.error(f"is after '{after}', but no action has that id. {remedy}")
            if one["word"] is not None and named[after].tag != "say":
                raise one.error(f"waits for a word, but '{after}' is no <say>. Name one.")
            order.add((one, False), (named[after], one["word"] is None))
        elif one["word"] is not None:
            raise one.error("waits for a word. Add after, with the id of the <say> that has it.")
    try:
        order.prepare()
    except CycleError as error:
        waiting = [one for one, ending in error.args[1] if one["after"] and not ending]
        first = min(waiting, key=lambda one: one.line)
        cause = f"waits for '{first['after']}', which cannot come until this has begun."
        raise first.error(f"{cause} Reorder them, or put them side by side in a <par>.") from None
