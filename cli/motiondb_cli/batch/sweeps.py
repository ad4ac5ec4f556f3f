"""A table's sweep: the values of each of its keys, and the settings of each job that they give."""

from __future__ import annotations

import difflib
import itertools
import math
import os
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import MOTION_SUFFIXES
from motiondb.formats.toml_tables import listed
from motiondb_cli.batch.globs import Globs
from motiondb_cli.batch.job import Job
from motiondb_cli.batch.job_keys import READ_KEYS, WRITTEN_KEYS, Keys, file_name, normal
from motiondb_cli.batch.patterns import INDEX, Pattern, Picks, Value, safe_word

MOST_JOBS = 500_000  # each takes about 1.5 kB while the batch runs
_NUMBER = r"\s*([-+]?(?:\d{1,12}(?:\.\d{0,9})?|\.\d{1,9}))\s*"
_RANGE = re.compile(rf"(?:{_NUMBER}|\s*):{_NUMBER}(?::(?:{_NUMBER})?)?", re.ASCII)
_PART = re.compile(
    r"(?:(?<=\.glb|\.fbx|\.x3d)#.+|(?<=\.gltf)#.+|@[-+\d ]*:[-+\d ]*)$", re.IGNORECASE
)
_FILE_SUFFIXES = (*MOTION_SUFFIXES, ".csv", ".json", ".toml", ".h5", ".hdf5")


class TooManyJobsError(MotiondbError):
    def __init__(self, count: int) -> None:
        cause = f"this makes {count:,} jobs, and the limit for a file is {MOST_JOBS:,}."
        super().__init__(f"{cause} Sweep fewer values, or split the file.")


class Sweep:
    def __init__(self, sweep: object, table: Mapping[str, Any], keys: Keys, globs: Globs) -> None:
        """`table` holds the job's other keys."""
        if not isinstance(sweep, dict) or not sweep:
            raise MotiondbError('the sweep has no keys. Write it like sweep = { seed = "0:100" }.')
        self._table, self._keys = table, keys
        self.axes = {key: _values(key, given, keys, globs) for key, given in normal(sweep).items()}
        if globs.found and "output" in table:
            self._leave_out_own_outputs(globs)
        self._patterns = {
            key: [Pattern(key, text, self._fields) for text in listed(value)]
            for key, value in table.items()
            if all(isinstance(text, str) for text in listed(value))
            and re.search("[{}]", "".join(listed(value)))
        }
        self.count = math.prod(map(len, self.axes.values()))

    @property
    def _fields(self) -> dict[str, list[Value]]:
        fixed = {
            key: [_value(value, is_file=key in READ_KEYS)]
            for key, value in self._table.items()
            if key not in WRITTEN_KEYS and "{" not in str(value)
        }
        return fixed | self.axes

    def _leave_out_own_outputs(self, globs: Globs) -> None:
        """Before they are counted, or a second run would multiply them by the sweep again."""
        folder = globs.folder
        top = folder.path.replace("{", "{{").replace("}", "}}")
        text = os.path.normpath(PurePosixPath(top, self._table["output"]))
        output = Pattern("output", text, self._fields)

        def is_output(key: str, pick: int, value: Value) -> bool:
            if not (value.tree and isinstance(value.given, str)):
                return False
            path = os.path.normpath(folder.joined(_split(value.given)[0]))
            return output.gives(path, {key: pick}) and folder.real(path) in globs.found

        for key, values in self.axes.items():
            kept = [value for pick, value in enumerate(values) if not is_output(key, pick, value)]
            self.axes[key] = kept or values

    def doubts(self) -> list[str]:
        """A key that is no flag is there for the patterns, or else is misspelt."""
        flags, doubts = ["inputs", *self._keys.flags], []
        for key in (key for key in self.axes if not self._keys.knows(key)):
            users = {u for u, each in self._patterns.items() if any(key in p.keys for p in each)}
            cause = f"{self._keys.command} has no '{key}'"
            if not users:
                cause += f", and no pattern holds {{{key}}}."
                raise MotiondbError(f"{cause} {suggestion(key, flags)}")
            if users == {"output"} and difflib.get_close_matches(key, flags, cutoff=0.8):
                doubts.append(f"{cause}, so it changes only the names. {suggestion(key, flags)}")
        return doubts

    def settings(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """For each job, its swept values and all its keys. The last key changes fastest."""
        flags = [key for key in self.axes if self._keys.knows(key)]
        choices = itertools.product(*(range(len(values)) for values in self.axes.values()))
        for index, choice in enumerate(choices, 1):
            picks = dict(zip(self.axes, choice, strict=True))
            swept = {key: self.axes[key][pick].given for key, pick in picks.items()}
            picks[INDEX] = index
            yield swept, {**self._table, **{k: swept[k] for k in flags}, **self._filled(picks)}

    def _filled(self, picks: Picks) -> dict[str, Any]:
        return {
            key: [one.fill(picks) for one in each]
            if isinstance(self._table[key], list)
            else each[0].fill(picks)
            for key, each in self._patterns.items()
        }

    def remedy(self, first: Job, second: Job) -> str:
        """For two of its jobs that write one file."""
        differ = str(first.output).lower() != str(second.output).lower()
        owner = "report" if differ and "report" in self._table else "output"
        used = {key for pattern in self._patterns.get(owner, ()) for key in pattern.keys}
        lacking = [k for k, values in self.axes.items() if k not in used and len(values) > 1]
        if lacking and INDEX not in used:
            return f"Put {' and '.join(f'{{{key}}}' for key in lacking)} in the {owner}."
        if differ and owner == "output":
            return "Let the outputs differ before their extensions."
        for key, values in self.axes.items():
            if (one := first.swept[key]) != (other := second.swept[key]):
                tree = f"{{{key}:tree}} or " if values[0].tree else ""
                return f"{one!r} and {other!r} give one name: put {tree}{{index}} in the {owner}."
        return f"A value is listed twice: remove one, or put {{index}} in the {owner}."


def _values(key: str, given: object, keys: Keys, globs: Globs) -> list[Value]:
    if key in (*WRITTEN_KEYS, "command", "sweep", INDEX):
        remedy = "Write it above the [job.sweep] line." if key != INDEX else "Rename it."
        raise MotiondbError(f"'{key}' cannot be swept. {remedy}")
    reads, free = key in READ_KEYS and keys.knows(key), not keys.knows(key)
    if isinstance(given, str) and not reads and (ends := _RANGE.fullmatch(given)):
        return _range(key, ends)
    is_files = isinstance(given, str) and (reads or (free and globs.is_glob(given)))
    items = listed(given) if is_files or isinstance(given, list | int | float) else []
    if not items or not all(map(_is_plain, items)):
        remedy = 'Give a list like [1, 2], a range like "0:100" or a glob like "paths/*.csv".'
        raise MotiondbError(f"the sweep's '{key}' is {str(given)[:40]!r}. {remedy}")
    values = []
    for item in items:
        named = free and isinstance(item, str) and _split(item)[0].lower().endswith(_FILE_SUFFIXES)
        if not (reads or is_files or named):
            values.append(_value(item, is_file=False))
        elif isinstance(item, list):
            values.append(_value([file_name(key, name) for name in item], is_file=True))
        elif globs.is_glob((parts := _split(file_name(key, item)))[0]):
            for name, below in globs.matches(parts[0]):
                word = _stem(name + parts[1])
                values.append(Value(name + parts[1], word, below[: below.rfind("/") + 1] + word))
        else:
            values.append(_value(file_name(key, item), is_file=True))
    return values


def _is_plain(item: object) -> bool:
    return all(
        isinstance(one, str | int) or (isinstance(one, float) and math.isfinite(one))
        for one in listed(item)
    )


def _range(key: str, ends: re.Match[str]) -> list[Value]:
    """In decimals, so that 0.1 three times is 0.3 and the stop is never included."""
    start, stop, step = Decimal(ends[1] or 0), Decimal(ends[2]), Decimal(ends[3] or 1)
    count = math.ceil((stop - start) / step) if step else 0
    if count <= 0:
        remedy = 'Write it as "START:STOP" or "START:STOP:STEP", where STOP is left out.'
        raise MotiondbError(f"the range '{ends[0]}' of '{key}' is empty. {remedy}")
    if count > MOST_JOBS:
        raise TooManyJobsError(count)
    kind = float if "." in f"{start:f}{step:f}" else int
    return [Value(kind(number := start + n * step), f"{number:f}") for n in range(count)]


def _value(given: Any, *, is_file: bool) -> Value:
    if is_file:
        word = "_".join(map(_stem, listed(given)))
        return Value(given, word, word)
    texts = (str(one).lower() if isinstance(one, bool) else str(one) for one in listed(given))
    return Value(given, safe_word("_".join(texts)))


def _split(name: str) -> tuple[str, str]:
    """The file, and the clip or range that follows it."""
    start = part.start() if (part := _PART.search(name)) else len(name)
    return name[:start], name[start:]


def _stem(name: str) -> str:
    file, part = _split(name)
    stem = PurePosixPath(file).stem
    stem = stem.removesuffix(".plan") if file.endswith(".plan.json") else stem
    return safe_word(stem + re.sub("[@#]", "_", part).replace(":", "-"))
