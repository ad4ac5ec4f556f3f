"""Naming and reading input, and writing output so that a failure leaves what was there."""

from __future__ import annotations

import codecs
import io
import os
import re
import secrets
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from motiondb.errors import MotiondbError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2**31
_RANGE = re.compile(r"\s*([-+]?\d{1,15})?\s*:\s*([-+]?\d{1,15})?\s*")


def read_bytes(path: PathLike) -> bytes:
    try:
        with io.FileIO(path) as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise MotiondbError("the file is over the limit of 2 GiB. Split it.", path)
            return file.readall()
    except OSError as error:
        raise unreadable(Path(path), error) from None


def unreadable(path: Path, error: OSError) -> MotiondbError:
    if path.is_dir():
        return MotiondbError("this is a folder. Name a file.", path)
    if isinstance(error, FileNotFoundError):
        return MotiondbError("no such file. Check the name and the folder.", path)
    return MotiondbError(f"cannot be read: {error.strerror}. Check its permissions.", path)


def narrowed(data: bytes) -> bytes:
    """Text in which ASCII is ASCII: UTF-16 and UTF-32 are recoded, and a byte order mark goes."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace").encode()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    for zeros, encoding in ((data[1:8:2], "utf-16-le"), (data[0:8:2], "utf-16-be")):
        if zeros == bytes(4):
            return data.decode(encoding, "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def decoded(data: bytes) -> str:
    """UTF-8, or else Windows-1252, with every line ending as a line feed."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike) -> str:
    return decoded(narrowed(read_bytes(path)))


def read_toml(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        remedy = "Correct it. Text needs quotes, and single ones if it holds backslashes."
        raise MotiondbError(f"this is not valid TOML: {error}. {remedy}", path) from None


def piece_file(text: str) -> tuple[Path, int | None, int | None]:
    """The file and range of `FILE` or `FILE@START:STOP`."""
    name, at, given = text.rpartition("@")
    if not at or Path(text).exists() or not (Path(name).suffix and Path(given).name == given):
        return Path(text), None, None
    if not (ends := _RANGE.fullmatch(given)):
        raise MotiondbError(
            f"'{given}' is no range. Write frames as @START:STOP, like @20:240.", name
        )
    start, stop = (int(end) if end else None for end in ends.groups())
    return Path(name), start, stop


def plan_beside(output: PathLike) -> Path:
    """Where the plan of a query's output is kept."""
    return Path(output).with_suffix(".plan.json")


def check_output(path: PathLike, suffixes: Collection[str], inputs: Iterable[PathLike] = ()) -> str:
    """Refuse an output that is of no known kind or would replace an input. Gives its suffix."""
    path = Path(path)
    if path.is_dir():
        raise MotiondbError(f"this is a folder. Name a {' or '.join(suffixes)} file.", path)
    if path.suffix.lower() not in suffixes:
        kind = f"'{path.suffix}' files" if path.suffix else "a file with no extension"
        raise MotiondbError(f"cannot write {kind}. Use {' or '.join(suffixes)}.", path)
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise MotiondbError("the output would overwrite an input. Choose another name.", path)
    return path.suffix.lower()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A name to write to beside `path`. It is renamed to `path` if the block ends well."""
    path = Path(path)
    target = path.resolve() if path.is_symlink() else path
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "the write failed"
        message = f"cannot be written: {cause}. Check the folder and its free space."
        raise MotiondbError(message, path) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
