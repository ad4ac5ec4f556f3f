"""The manual's examples run, and it names everything that is public."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

import motiondb
import motiondb_datasets
import motiondb_preprocessing
from motiondb.stage.speech import piper
from motiondb_cli import main
from motiondb_cli.app import program

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml|csv|xml)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text(page):
    return page.read_text(encoding="utf-8")


def commands(kind, block):
    if kind == "sh":
        return [line for line in block.splitlines() if line.startswith(("motiondb", "printf"))]
    if named := re.match(r"(?:#|<!--) (\w+\.(?:toml|xml))\b", block):
        Path(named[1]).write_text(block)
        return []
    Path(f"example.{kind}").write_text(block)
    if kind == "csv":
        return [
            "motiondb build mocap -o db.h5",
            "motiondb query db.h5 --curves example.csv -o o.bvh",
        ]
    if "[[job]]" in block:
        return ["motiondb batch example.toml"]
    return ["motiondb convert mocap/walk.bvh --rig example.toml -o o.bvh"]


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text(p))], ids=lambda p: p.name)
def test_the_examples_run(page, library, tmp_path, monkeypatch, request):
    for tool in ("opengl", "av") if page.name == "rendering.md" else ():
        request.getfixturevalue(tool)
    monkeypatch.setattr(piper, "USUAL_VOICE", "silent")  # the voices have tests of their own
    monkeypatch.chdir(tmp_path)
    Path("mocap").symlink_to(library)
    for kind, block in BLOCK.findall(text(page)):
        if kind == "python":
            exec(block, {})
        for line in commands(kind, block) if kind != "python" else ():
            if line.startswith("printf"):
                subprocess.run(line, shell=True, check=True)
            else:
                assert main(shlex.split(line.partition(" #")[0])[1:]) == 0, line


def test_every_public_name_exists_and_is_in_the_manual():
    for package in (motiondb, motiondb_preprocessing, motiondb_datasets):
        for name in package.__all__:
            assert getattr(package, name).__doc__
            assert f"`{name}`" in text(ROOT / "docs/python.md")


def test_every_command_and_flag_is_in_the_manual():
    manual = text(ROOT / "docs/commands.md")
    for name, command in program().commands.items():
        assert f"## {name}\n" in manual
        inner = getattr(command, "commands", {}).values()
        for parameter in (p for one in (command, *inner) for p in one.params):
            flags = [flag for flag in parameter.opts if flag.startswith("-")]
            assert not flags or any(flag in manual for flag in flags), (name, flags)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, _, heading in (
            link.partition("#") for link in re.findall(r"\]\((.+?)\)", text(page))
        ):
            assert (page.parent / target).exists(), (page, target)
            if heading:
                assert (
                    f"# {heading.replace('-', ' ')}\n"
                    in text(page.parent / (target or page.name)).lower()
                )
