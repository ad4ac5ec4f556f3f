"""Running web_tools.mjs, which has the Khronos validator and three.js look at files."""

import json
import shutil
import subprocess
from pathlib import Path

MODULES = Path(__file__).parents[2] / ".tools/node/node_modules"


def require_web_tools(needs):
    needs(shutil.which("node"), "node is not installed")
    installed = all((MODULES / name).is_dir() for name in ("three", "gltf-validator"))
    needs(installed, "three and gltf-validator are missing: `make test` installs them with npm")


def judged(jobs):
    command = ["node", Path(__file__).with_suffix(".mjs"), MODULES]
    return json.loads(subprocess.check_output(command, input=json.dumps(jobs).encode()))
