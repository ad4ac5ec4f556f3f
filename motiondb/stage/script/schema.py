"""The XML Schema of scripts, for editors and validators."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from motiondb.stage.script.vocabulary import ACTIONS, ELEMENTS, ROOT, VERSION


def script_schema() -> str:
    top = Element("xs:schema", {"xmlns:xs": "http://www.w3.org/2001/XMLSchema"})
    note = SubElement(SubElement(top, "xs:annotation"), "xs:documentation")
    note.text = f"A motiondb script, version {VERSION}. Written by `motiondb play --schema`."
    for tag in (ROOT, *ACTIONS):
        SubElement(top, "xs:element", name=tag, type=tag)
    types: dict[object, str] = {}
    for tag, kind in ELEMENTS.items():
        own = SubElement(top, "xs:complexType", name=tag)
        if kind.has_text:
            own.set("mixed", "true")
        elif kind.children:
            some = SubElement(own, "xs:choice", minOccurs="0", maxOccurs="unbounded")
            for child in kind.children:
                SubElement(some, "xs:element", name=child, type=child)
        for name, value in kind.attributes.items():
            if (key := (value.base, value.facets)) not in types:
                types[key] = f"{tag}.{name}"
                simple = SubElement(top, "xs:simpleType", name=types[key])
                limits = SubElement(simple, "xs:restriction", base=f"xs:{value.base}")
                for facet, text in value.facets:
                    SubElement(limits, f"xs:{facet}", value=text)
            use = {"use": "required"} if name in kind.required else {}
            SubElement(own, "xs:attribute", {"name": name, "type": types[key], **use})
    indent(top)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(top, "unicode")}\n'
