"""Finding Blender, and running our script in it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from motiondb.errors import MotiondbError

VARIABLE = "MOTIONDB_BLENDER"
OLDEST = (4, 2)
TIMEOUT_SECONDS, PROBE_SECONDS = 600.0, 30.0
SCRIPT = Path(__file__).with_name("in_blender.py")
INSTALL = (
    "Install Blender {}.{} or later and put it on PATH, or `pip install bpy` in a Python 3.11 "
    f"environment of its own. Set {VARIABLE} to that python, or to a blender that is not on PATH."
).format(*OLDEST)
# From the package's record, as importing it takes seconds.
_ASK_PYTHON = "from importlib.metadata import version; print('Blender', version('bpy'))"
_NOT_PASSED_ON = ("PYTHON", "VIRTUAL_ENV", "__PYVENV", "BLENDER_USER_", "BLENDER_SYSTEM_")
_HEADLESS = ("--background", "--factory-startup", "--disable-autoexec", "-noaudio")


@dataclass(frozen=True)
class Blender:
    """`program` is Blender itself, or a Python that has bpy."""

    program: str

    def version(self) -> tuple[int, int] | None:
        asked = ["-c", _ASK_PYTHON] if self._is_python else ["--version"]
        try:
            with tempfile.TemporaryDirectory(prefix="motiondb-") as folder:
                said = self._call(asked, Path(folder), PROBE_SECONDS)[1]
        except (OSError, subprocess.TimeoutExpired):
            return None
        found = re.search(r"^Blender (\d+)\.(\d+)", said, re.MULTILINE)
        return (int(found[1]), int(found[2])) if found else None

    def run(self, script: Path, seconds: float) -> int:
        """Run a script in its own folder, and give the exit code."""
        start = [] if self._is_python else [*_HEADLESS, "--python-exit-code", "1", "--python"]
        return self._call([*start, str(script)], script.parent, seconds)[0]

    @property
    def _is_python(self) -> bool:
        return Path(self.program).name.lower().startswith("python")

    def _call(self, arguments: list[str], folder: Path, seconds: float) -> tuple[int, str]:
        kept = {name: v for name, v in os.environ.items() if not name.startswith(_NOT_PASSED_ON)}
        own = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), str(folder))
        with tempfile.TemporaryFile() as log:
            # This ends the program on a timeout, and on Ctrl-C.
            ended = subprocess.run(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder,
                env=kept | own | {"PYTHONHASHSEED": "0"},  # FBX's object numbers are hashes
                timeout=seconds,
                check=False,
            )
            log.seek(0)
            return ended.returncode, log.read(4096).decode(errors="replace")


def require_blender(path: Path) -> Blender:
    """The Blender to use for this file, or an error that says what to install."""
    found = _find(os.environ.get(VARIABLE, ""), os.environ.get("PATH", ""))
    if isinstance(found, str):
        raise MotiondbError(f"FBX needs Blender, {found}. {INSTALL}", path)
    return found


def convert(job: Mapping[str, object], files: Mapping[str, bytes], path: Path) -> bytes:
    """Do one of the script's jobs on `files`, whose names are ours. `path` is for messages."""
    blender = require_blender(path)
    try:
        with tempfile.TemporaryDirectory(prefix="motiondb-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            own = {"job.json": json.dumps(job).encode(), SCRIPT.name: SCRIPT.read_bytes()}
            for file, data in {**files, **own}.items():
                (folder / file).write_bytes(data)
            code = blender.run(folder / SCRIPT.name, TIMEOUT_SECONDS)
            if (folder / "result").exists():
                return (folder / "result").read_bytes()
            cause = f"crashed (exit code {code})"
            if (fault := folder / "fault").exists():
                said = fault.read_text("utf-8", "replace").replace(name + os.sep, "")
                cause = f"could not convert it ({' '.join(said.split()):.160})"
    except subprocess.TimeoutExpired:
        cause = f"did not finish in {TIMEOUT_SECONDS:g} s"
    except OSError as error:
        cause = f"could not be run ({error.strerror})"
    remedy = f"Check that the character opens in Blender, or set {VARIABLE} to another version."
    raise MotiondbError(f"Blender {cause}. {remedy}", path)


@cache
def _find(given: str, search: str) -> Blender | str:
    """Or else why there is none."""
    fault = f"and {VARIABLE} is {given!r}, which is neither Blender nor a Python with bpy"
    old = ""
    for name in [str(Path(given).expanduser())] if given else _usual_places():
        inside = f"{name}/Contents/MacOS/Blender" if name.endswith(".app") else name
        if program := shutil.which(inside, path=search):
            # Not resolved: a link is how an environment's Python knows its packages.
            blender = Blender(str(Path(program).absolute()))
            if (version := blender.version()) and version >= OLDEST:
                return blender
            if version and not old:
                old = f"and {program} has version {version[0]}.{version[1]}, which is too old"
    return old or (fault if given else "which was not found")


def _usual_places() -> Iterator[str]:
    yield "blender"
    if sys.platform == "darwin":
        yield from ("/Applications/Blender.app", str(Path.home() / "Applications/Blender.app"))
    if programs := os.environ.get("PROGRAMFILES"):
        found = Path(programs).glob("Blender Foundation/Blender*/blender.exe")
        yield from map(str, sorted(found, reverse=True))
    yield from ("python3.11", "python3", "python", sys.executable)
