"""XML as a graph of elements, with each USE and Inline in place. Nothing is ever fetched."""

from __future__ import annotations

import os
import re
from pathlib import Path
from xml.parsers import expat

from motiondb.errors import MotiondbError
from motiondb.files import decoded, is_file, narrowed, read_bytes
from motiondb.formats.gltf.document import fetch, within
from motiondb.formats.x3d.elements import Element, File

MOST_BYTES = 2**27  # these three are for a file together with its Inlines
MOST_ELEMENTS = 200_000
MOST_FILES = 256
MOST_DEPTH = 200
MOST_INLINE_DEPTH = 16
SAVE_AS_XML = "Save it as an .x3d in the XML encoding, with HAnimHumanoid and HAnimJoint nodes."
_OTHER_KINDS = {
    (b"#VRML", b"#X3D"): f"classic VRML is not supported. {SAVE_AS_XML}",
    (b"{",): f"X3D as JSON is not supported. {SAVE_AS_XML}",
    (b"\xe0\0\0\1",): f"binary X3D is not supported. {SAVE_AS_XML}",
    (b"\x1f\x8b", b"PK\3\4"): "the file is a compressed archive. Unpack it first.",
}
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"?', re.DOTALL)
_SCRIPT = re.compile(r'[\s"]*(ecma|java|vrml)script:')


def read_scene(data: bytes, path: Path) -> Element:
    return _Files(path).scene(data, path)


class _Files:
    """A file and those that it inlines, which must all lie in its folder."""

    def __init__(self, path: Path) -> None:
        self.folder, self.bytes, self.elements = path.parent, 0, 0
        self.scenes: dict[Path, Element] = {}
        self.open = [Path(os.path.realpath(path))]

    def scene(self, data: bytes, path: Path) -> Element:
        self.bytes += len(data)
        if self.bytes > MOST_BYTES:
            cause = f"the X3D is over the limit of {MOST_BYTES >> 20} MiB."
            raise MotiondbError(f"{cause} Export it as a .glb.", path)
        elements = _parsed(narrowed(data), File(path), MOST_ELEMENTS - self.elements)
        self.elements += len(elements)
        if (top := elements[0]).tag != "X3D" or (scene := top.first("Scene")) is None:
            raise MotiondbError(f"it holds no X3D scene. {SAVE_AS_XML}", path, top.line)
        _read_head(top)
        # An Anchor's url is a link for a reader to follow, and no part of the scene.
        for element in (element for element in elements if element.tag != "Anchor"):
            for name in (name for name in element.fields if name == "url" or name.endswith("Url")):
                element.source = self._source(element, element.fields[name])
        _resolve_uses(top)
        for inline in (one for one in elements if one.tag == "Inline" and one.flag("load")):
            if isinstance(inline.source, Path) and inline.source.suffix.lower() == ".x3d":
                inline.children.append(("children", self._inlined(inline, inline.source)))
        return scene

    def _source(self, element: Element, text: str) -> Path | bytes | None:
        """The first alternative that is within the folder and there."""
        if not (urls := urls_in(text)) or _SCRIPT.match(text):
            return None
        inside = False
        for url in urls:
            if url.startswith("data:"):
                try:
                    return fetch(url, element.file.path)
                except ValueError:
                    raise element.error("has broken data in its url") from None
            file = within(url.partition("#")[0], element.file.path, self.folder)
            if file and is_file(file):
                return file
            inside |= file is not None
        if not inside:
            cause = f"refers to {urls[0][:80]!r}, which is outside its own folder and is not opened"
            raise element.error(cause, "Put that beside it, and give its name alone.")
        return None

    def _inlined(self, inline: Element, path: Path) -> Element:
        if path in self.open:
            raise inline.error(f"makes {path.name} a part of itself", "Remove it.")
        if path not in self.scenes:
            if len(self.scenes) >= MOST_FILES or len(self.open) > MOST_INLINE_DEPTH:
                cause = f"is past the limit of {MOST_FILES} files, {MOST_INLINE_DEPTH} deep"
                raise inline.error(cause, "Save the humanoid as one file.")
            self.open.append(path)
            self.scenes[path] = self.scene(read_bytes(path), path)
            self.open.pop()
        return self.scenes[path]


def urls_in(text: str) -> list[str]:
    """An MFString. A lone one is often written without its quotes."""
    found = _STRING.findall(text) if '"' in text else [text]
    return [url.strip().replace("\\\\", "\\") for url in found if url.strip()]


def _parsed(data: bytes, file: File, most: int) -> list[Element]:
    """Every element, in the file's order. Expat reads no DTD unless it is given a handler."""
    for marks, message in _OTHER_KINDS.items():
        if data.lstrip().startswith(marks):
            raise MotiondbError(message, file.path)
    whole = decoded(data)
    text = whole.lstrip()
    skipped = whole.count("\n", 0, len(whole) - len(text))
    if not text.startswith("<"):
        raise MotiondbError(f"this is no X3D file. {SAVE_AS_XML}", file.path)
    parser, elements, inside = expat.ParserCreate(), list[Element](), list[Element]()

    def start(tag: str, fields: dict[str, str]) -> None:
        element = Element(tag.rpartition(":")[2], fields, file, parser.CurrentLineNumber + skipped)
        if len(inside) >= MOST_DEPTH or len(elements) >= most:
            cause = f"is past the limit of {MOST_ELEMENTS:,} nodes, nested {MOST_DEPTH} deep"
            raise element.error(cause, "Save the humanoid alone.")
        if inside:
            inside[-1].children.append((element.text("containerField"), element))
        inside.append(element)
        elements.append(element)

    def refuse(*_: object) -> None:
        message = "it declares an XML entity, which is not allowed. Write its text in place."
        raise MotiondbError(message, file.path, parser.CurrentLineNumber + skipped)

    parser.specified_attributes = True  # a DOCTYPE's own defaults are ignored too
    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse
    parser.EndElementHandler = lambda _: inside.pop()
    try:
        parser.Parse(text.rstrip("\0\x1a"), True)
    except expat.ExpatError as error:
        message = (
            f"its XML is broken: {expat.ErrorString(error.code)}. Correct it, or export it again."
        )
        raise MotiondbError(message, file.path, error.lineno + skipped) from None
    return elements


def _read_head(top: Element) -> None:
    top.file.version = 4 if top.text("version").startswith("4") else 3
    for unit in (unit for head in top.all("head") for unit in head.all("unit")):
        if not (factor := unit.number("conversionFactor", 1)) > 1e-9:
            raise unit.error(f"has a conversionFactor of {factor:g}", "Give a positive one.")
        if unit.text("category") == "length":
            top.file.metres = factor
        elif unit.text("category") == "angle":
            top.file.radians = factor


def _resolve_uses(top: Element) -> None:
    """A USE names the latest DEF. Some converters write it first, and then it names a later one."""
    named: dict[str, Element] = {}
    uses: list[tuple[Element, int, Element | None]] = []

    def visit(parent: Element) -> None:
        for at, (_, child) in enumerate(parent.children):
            if use := child.text("USE"):
                uses.append((parent, at, named.get(use)))
            elif child.tag != "ProtoDeclare":  # its body has names of its own
                named[child.text("DEF")] = child
                visit(child)

    visit(top)
    for parent, at, earlier in uses:
        container, use = parent.children[at]
        if (found := earlier or named.get(use.text("USE"))) is None:
            raise use.error(f"has USE={use.text('USE')[:60]!r}, but nothing has that DEF")
        parent.children[at] = container, found
