"""Naming and reading input, and writing output so that a failure leaves what was there."""

from __future__ import annotations

import codecs
import io
import os
import re
import secrets
import struct
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from motiondb.errors import MotiondbError

if sys.platform == "linux":
    import fcntl

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2**31
_RANGE = re.compile(r"\s*([-+]?\d{1,15})?\s*:\s*([-+]?\d{1,15})?\s*")
MOTION_SUFFIXES = (".bvh", ".npz", ".glb", ".gltf", ".fbx", ".x3d")  # of the files that can be read
X3D_SUFFIXES = (".x3d", ".x3dv", ".x3dz", ".x3db", ".wrl")  # all but .x3d only to be refused
SCENE_SUFFIXES = (".glb", ".gltf", ".fbx", *X3D_SUFFIXES)  # a character and any number of clips
_CLIP = re.compile(r"(.+?\.(?:glb|gltf|fbx|x3d))#(.+)", re.IGNORECASE | re.DOTALL)
_DRAFT_LETTERS = 50  # of its file's name
_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.part", re.DOTALL)
_LOCK = struct.Struct("hhqqi0q")  # struct flock: type, whence, start, length, process
_READ: ContextVar[list[PathLike] | None] = ContextVar("read", default=None)


@contextmanager
def files_read() -> Iterator[list[PathLike]]:
    """Lists what this thread reads within the block, with the files that those refer to."""
    outer, token = _READ.get(), _READ.set(paths := list[PathLike]())
    try:
        yield paths
    finally:
        _READ.reset(token)
        if outer is not None:
            outer += paths


def require_paths(**named: object) -> None:
    """Refuse an argument that is neither a path nor None."""
    for name, path in named.items():
        if not isinstance(path, str | os.PathLike | None):
            raise MotiondbError(f"{name} is of type {type(path).__name__}. Give a path.")


def read_bytes(path: PathLike) -> bytes:
    if (paths := _READ.get()) is not None:
        paths.append(path)
    try:
        with io.FileIO(path) as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise MotiondbError("the file is over the limit of 2 GiB. Split it.", path)
            return file.readall()
    except OSError as error:
        raise unreadable(Path(path), error) from None


def unreadable(path: Path, error: OSError) -> MotiondbError:
    if is_folder(path):
        return MotiondbError("this is a folder. Name a file.", path)
    if isinstance(error, FileNotFoundError):
        return MotiondbError("no such file. Check the name and the folder.", path)
    remedy = "Check its permissions." if isinstance(error, PermissionError) else "Check the name."
    return MotiondbError(f"cannot be read: {error.strerror}. {remedy}", path)


def is_file(path: PathLike) -> bool:
    return _is(Path.is_file, path)


def is_folder(path: PathLike) -> bool:
    return _is(Path.is_dir, path)


def _is(test: Callable[[Path], bool], path: PathLike) -> bool:
    """False where pathlib would raise, as for a name that is too long."""
    try:
        return test(Path(path))
    except OSError:
        return False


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


def piece_file(text: str) -> tuple[Path, int | None, int | None]:
    """The file and range of `FILE` or `FILE@START:STOP`."""
    name, at, given = text.rpartition("@")
    in_folder = "/" in given or os.sep in given  # not by Path: on Windows, 0:120 has a drive 0:
    if not at or in_folder or not Path(name).suffix or _is(Path.exists, text):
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


def numbered(output: Path, number: int | None) -> Path:
    """The output of one of several takes."""
    return output if number is None else output.parent / f"{output.stem}_{number}{output.suffix}"


def sidecar_beside(output: PathLike) -> Path:
    """Where --sidecar keeps the labels of an output."""
    return Path(output).with_suffix(".labels.json")


def clip_file(path: PathLike) -> tuple[Path, str | None]:
    """The file and clip of `FILE` or `FILE#CLIP`."""
    found = "#" in (name := os.fspath(path)) and _CLIP.fullmatch(name)
    if not found or _is(Path.exists, path):
        return path if isinstance(path, Path) else Path(path), None
    return Path(found[1]), found[2]


def clip_stem(name: str) -> str:
    """Without the extension: "a/walk" for "a/walk.bvh", and "hero#Walk" for "hero.glb#Walk"."""
    found = _CLIP.fullmatch(name)
    return f"{found[1].rpartition('.')[0]}#{found[2]}" if found else name.rpartition(".")[0] or name


def check_output(path: PathLike, suffixes: Collection[str], inputs: Iterable[PathLike] = ()) -> str:
    """Refuse an output that is of no known kind or would replace an input. Gives its suffix."""
    path = Path(path)
    if is_folder(path):
        raise MotiondbError(f"this is a folder. Name a {' or '.join(suffixes)} file.", path)
    if path.suffix.lower() not in suffixes:
        kind = f"'{path.suffix}' files" if path.suffix else "a file with no extension"
        raise MotiondbError(f"cannot write {kind}. Use {' or '.join(suffixes)}.", path)
    if _is(Path.exists, path) and any(_is(path.samefile, clip_file(one)[0]) for one in inputs):
        raise MotiondbError("the output would overwrite an input. Choose another name.", path)
    return path.suffix.lower()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A name to write to beside `path`. It is renamed to `path` if the block ends well."""
    path = Path(path)
    try:
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        if not (folder := target.parent).is_dir():
            folder.mkdir(parents=True, exist_ok=True)
        mark, lock = _claim(folder, target.name)
        draft = folder / f".{target.name[:_DRAFT_LETTERS]}.{mark:08x}.part"
        try:
            with suppress(FileNotFoundError):
                draft.unlink()  # left by a writer that was killed
            yield draft
            draft.replace(target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
        finally:
            if lock is not None:
                os.close(lock)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "the write failed"
        if isinstance(error, FileExistsError | NotADirectoryError):
            cause = "a file has the name of its folder"
        message = f"cannot be written: {cause}. Check the folder and its free space."
        raise MotiondbError(message, path) from None


def _claim(folder: Path, name: str) -> tuple[int, int | None]:
    """A number for the draft of `name` that no live writer has, and the lock that keeps it so.

    A lone writer always gets the same number, so it finds a dead one's draft with no search.
    Locking that byte of the folder costs no file, and the lock ends when its process does.
    """
    if sys.platform == "linux":
        # Machines that share a folder do not see each other's locks on it.
        mark = zlib.crc32(os.fsencode(f"{os.uname().nodename}/{name}"))
        lock = None
        with suppress(OSError):
            lock = os.open(folder, os.O_RDONLY)
            fcntl.fcntl(lock, fcntl.F_OFD_SETLK, _LOCK.pack(fcntl.F_RDLCK, 0, mark, 1, 0))
            rival = fcntl.fcntl(lock, fcntl.F_OFD_GETLK, _LOCK.pack(fcntl.F_WRLCK, 0, mark, 1, 0))
            if _LOCK.unpack(rival)[0] == fcntl.F_UNLCK:
                return mark, lock
        if lock is not None:
            os.close(lock)
    return secrets.randbits(32), None


def remove_drafts(paths: Iterable[PathLike]) -> None:
    """Those of these files, which nothing is writing now, that other machines' writers left."""
    folders: dict[Path, set[str]] = {}
    for path in map(Path, paths):
        folders.setdefault(path.parent, set()).add(path.name[:_DRAFT_LETTERS])
    for folder, names in folders.items():
        with suppress(OSError):
            for draft in folder.glob(".*.part"):
                if (found := _DRAFT.fullmatch(draft.name)) and found[1] in names:
                    draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        # A file's name may hold bytes that are no UTF-8. JSON reads this escape of them back.
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
