"""Stores what this release promises, in a folder named for its version. Run it once, at release."""

import contextlib
import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent.parent / "docs")]

import motiondb  # noqa: E402
from motiondb_cli import main  # noqa: E402
from motiondb_datasets import demo_clips  # noqa: E402
from released import surface  # noqa: E402

FPS = 15  # low, to keep the files small
SECONDS = {"idle": 2, "start": 4, "walk": 2.5, "walk_tight_left": 3, "stop": 4.5}
WRITTEN = {
    "rig.toml": """units = "cm"
up = "y"
floor = 0
feet = []

[roles]
chest = "Spine1"
left_toe = ""
""",
    "route.csv": "x,z\n0,0\n0,2\n1,4\n",
    "stick.csv": "time,vx,vz\n0,0,1.2\n2,0.8,0.8\n3,,\n",
    "keys.toml": """[[key]]
place = [0, 0]

[[key]]
name = "mark"
place = [0, 3]
pose = "wave.bvh@15"

[[keep_out]]
centre = [1.5, 1.5]
radius = 0.4
""",
    "layers.toml": """base = "path.plan.json"

[[layer]]
clip = "wave.bvh"
mask = "right_arm"
start = 0.5

[[look]]
target = [2, 2, 6]
""",
    "jobs.toml": """[defaults]
fps = 30

[[job]]
command = "stitch"
inputs = ["wave.bvh@0:20", "path.npz@0:20"]
output = "out/joined.bvh"
""",
    "scene.xml": """<script version="1" seed="3">
  <define>
    <database name="walks" file="db.h5"/>
    <character name="Ann" place="0 0" top="teal"><hair style="bob"/></character>
    <gesture name="wave" clip="wave.bvh" mask="arms"/>
    <prop name="table" box="0.6 0.7 0.6" place="2 2"/>
  </define>
  <par>
    <shot size="medium" subject="Ann"/>
    <walk to="0 3"/>
  </par>
  <par>
    <play gesture="wave" id="greeting"/>
    <look at="table" seconds="1"/>
    <feel emotion="surprised" after="greeting" seconds="0.5"/>
  </par>
</script>
""",
}
COMMANDS = (
    "build mocap --mirror -o db.h5",
    "query db.h5 --path route.csv --speed 1.2 -o path.npz",
    "query db.h5 --keys keys.toml -o mocap/keys.npz",
    "query db.h5 --from path.plan.json --redo 1:2 --seed 1 -o mocap/redone.npz",
    "match db.h5 --stick stick.csv -o mocap/stick.npz",
    "convert wave.bvh@0:10 -o wave.glb",
)


def store():
    clips, expected = demo_clips(), {}
    for name, seconds in (*SECONDS.items(), ("arm_raises", 2)):
        motion = motiondb.resample(clips[name].motion, FPS)[: round(seconds * FPS)]
        motiondb.save(motion, f"mocap/{name}.bvh" if name in SECONDS else "wave.bvh")
    for name, text in WRITTEN.items():
        Path(name).write_text(text, encoding="utf-8", newline="\n")
    for line in COMMANDS:
        assert main(shlex.split(line)) == 0, line
    for file in Path("mocap").glob("*.plan.json"):
        motiondb.save_plan(motiondb.load_plan(file), file.name)
    shutil.rmtree("mocap")
    for file in sorted(Path().glob("*.plan.json")):
        expected[file.name] = motiondb.stitch(file).world_positions
    for name in ("path.npz", "wave.glb"):
        expected[name] = motiondb.load(name).world_positions
    db = motiondb.open_database("db.h5")
    expected["db.h5"] = db.poses(slice(None, None, 10)).world_positions
    matcher = motiondb.Matcher(db)
    for _ in range(20):
        expected["matcher.state"] = matcher.step(motiondb.Intent((0, 1.2)), 0.05).world_positions
    Path("matcher.state").write_bytes(matcher.save_state())
    np.savez_compressed("expected.npz", **{k: v.astype("f4") for k, v in expected.items()})
    names = surface.python_names() | surface.command_lines()
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(call)}" for name, call in names.items())
    Path("api.json").write_text(f"{{\n{rows}\n}}\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if (folder := HERE / motiondb.__version__).exists():
        sys.exit(f"{folder.name} is stored already, and never changes. Raise the version first.")
    folder.mkdir()
    with contextlib.chdir(folder):
        store()
