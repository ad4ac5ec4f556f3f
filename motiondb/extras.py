"""What to tell a user who lacks one of the optional sets of dependencies."""

from __future__ import annotations

import re
import shlex
import sys
from importlib.util import find_spec


def how_to_install(extra: str) -> str:
    """A sentence with a command that holds however motiondb itself was installed.

    It names this Python, as the `pip` on PATH may be another's. It names the libraries and not
    `motiondb[extra]`, which an installer might look for in an index, and find a stranger's.
    """
    from importlib.metadata import PackageNotFoundError, requires  # slow to import

    try:
        lines = requires("motiondb") or []
    except PackageNotFoundError:  # it is run from its source
        lines = []
    pattern = re.compile(rf"""(.+?)\s*;\s*extra == ["']{extra}["']""")
    # Double quotes mean the same to sh, cmd and PowerShell.
    wanted = " ".join(f'"{found[1]}"' for found in map(pattern.fullmatch, lines) if found)
    if not wanted:
        return f'For the [{extra}] extra, run `{_installer()} ".[{extra}]"` in a clone of motiondb.'
    return f"For the [{extra}] extra, run `{_installer()} {wanted}`."


def _installer() -> str:
    python = sys.executable
    if sys.platform != "win32":
        python = shlex.quote(python)
    elif " " in python:
        python = f'"{python}"'
    # uv puts no pip into the environments that it makes.
    return f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
