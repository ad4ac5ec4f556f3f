"""X3D nodes as XML text."""

from __future__ import annotations

import re
from xml.sax.saxutils import quoteattr

import numpy as np
from numpy.typing import ArrayLike

from motiondb.errors import MotiondbError
from motiondb.motion.motion import NOT_FINITE

_NO_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def start(tag: str, /, **fields: ArrayLike) -> str:
    """A start tag. A field is text, a truth value or numbers."""
    own = "".join(f" {name}={quoteattr(_text(value))}" for name, value in fields.items())
    return f"<{tag}{own}>\n"


def node(tag: str, /, *children: str, **fields: ArrayLike) -> str:
    opened = start(tag, **fields)
    return "".join([opened, *children, f"</{tag}>\n"]) if children else f"{opened[:-2]}/>\n"


def quoted(text: str) -> str:
    """As the only string of an MFString."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def token(name: str, otherwise: str) -> str:
    """As much of a name as is safe in a DEF, in every encoding."""
    plain = re.sub("[^A-Za-z0-9_]+", "_", name).strip("_")
    return plain if plain[:1].isalpha() else f"{otherwise}_{plain}".rstrip("_")


def numbers(values: ArrayLike, decimals: int = 6) -> str:
    flat = np.ravel(values)
    if not np.isfinite(flat).all():
        raise MotiondbError(NOT_FINITE)
    if flat.dtype.kind == "f":
        flat = flat.astype(float).round(decimals) + 0.0
    return ("%.12g " * len(flat) % tuple(flat.tolist()))[:-1]


def _text(value: ArrayLike) -> str:
    if isinstance(value, str):
        return _NO_XML.sub("\ufffd", value)
    return str(value).lower() if isinstance(value, bool) else numbers(value)
