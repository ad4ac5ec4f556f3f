"""Whether the output of `convert` is a folder, which a batch must know before it is run."""

from __future__ import annotations

import os
from pathlib import Path

from motiondb.files import MOTION_SUFFIXES, is_folder


def names_folder(output: str, kind: object) -> bool:
    """`kind` is the --format, with which a name like "clips.v2" is a folder too."""
    suffix = Path(output).suffix.lower()
    if output.endswith(("/", os.sep)) or not suffix or is_folder(output):
        return True
    return kind is not None and suffix not in MOTION_SUFFIXES
