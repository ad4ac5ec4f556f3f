"""Which frames fit an expression such as "walk and not (stop or turn)"."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from motiondb.errors import MotiondbError
from motiondb.kernels import Bools

if TYPE_CHECKING:
    from motiondb.database.database import Database

MOST_WORDS = 200
_OPERATORS = ("and", "or", "not", "(", ")")


def words_of(expression: str) -> list[str]:
    words = re.findall(r"[()]|[^\s(),]+", expression.lower())
    if len(words) > MOST_WORDS:
        raise MotiondbError(f"the tags are over {MOST_WORDS} words long. Give fewer.")
    return words


def frames_tagged(db: Database, expression: str) -> Bools:
    """`not` binds tightest, then `and`. Two tags side by side must both hold."""
    words = words_of(expression)[::-1]

    def either() -> Bools:
        found = both()
        while words[-1:] == ["or"]:
            words.pop()
            found = found | both()
        return found

    def both() -> Bools:
        found = one()
        while words and words[-1] not in ("or", ")"):
            if words[-1] == "and":
                words.pop()
            found = found & one()
        return found

    def one() -> Bools:
        word = words.pop() if words else ")"
        if word == "not":
            return ~one()
        if word == "(":
            found = either()
            if words:
                words.pop()
                return found
        if word in _OPERATORS:
            raise malformed
        return db.tagged(word)

    malformed = MotiondbError(
        f"the tags '{' '.join(expression.split())}' lack a word or a bracket. "
        'Write them like "walk and not (stop or turn)".'
    )
    found = either()
    if words:
        raise malformed
    return found
