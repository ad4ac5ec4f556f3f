"""The sdist, and the wheel that is built from it. No kernel is run, as each would be compiled."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PACKAGES = (
    "motiondb",
    "cli/motiondb_cli",
    "datasets/motiondb_datasets",
    "preprocessing/motiondb_preprocessing",
)
FOR_DEVELOPERS = ("benchmarks", "docs", "tests")
LITTER = ("motiondb/__pycache__/a.nbi", "tests/__pycache__/a.pyc", "demo/db.h5", ".venv/a.py")
NEED_MORE = ("motiondb_cli.studio.", "motiondb.formats.fbx.in_blender")  # to be imported at all
AS_A_USER = """
import importlib, sys
site, lacking, modules = sys.argv[1], sys.argv[2].split(), sys.stdin.read().split()
sys.modules.update(dict.fromkeys(lacking))
for name in modules:
    assert importlib.import_module(name).__file__.startswith(site), name
from importlib.metadata import distribution
main = distribution("motiondb").entry_points["motiondb"].load()
lines = "--version", "studio db.h5", "demo --show"
assert [main(line.split()) for line in lines] == [0, 1, 1]
"""


def files_in(folder, below):
    names = (path.relative_to(below) for path in folder.rglob("*") if path.is_file())
    return {n.as_posix() for n in names if not any(p.startswith((".", "__pyc")) for p in n.parts)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, as building writes into the tree."""
    copy = tmp_path_factory.mktemp("source")
    for folder in (*PACKAGES, *FOR_DEVELOPERS):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, copy)
    for name in LITTER:
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).touch()
    return copy


@pytest.fixture(scope="module")
def dist(source, needs):
    needs(any(metadata.distributions(name="build")), "build is not installed. Run: make test")
    line = [sys.executable, "-m", "build", "--no-isolation"]
    built = subprocess.run(line, cwd=source, capture_output=True, check=False)
    assert built.returncode == 0, (built.stdout + built.stderr)[-2000:]
    return source / "dist"


@pytest.fixture(scope="module")
def site(dist, tmp_path_factory):
    with zipfile.ZipFile(next(dist.glob("*-py3-none-any.whl"))) as wheel:
        wheel.extractall(folder := tmp_path_factory.mktemp("site"))
    return folder


def test_the_wheel_has_every_file_of_the_packages_and_no_other(source, site):
    wanted = {name for p in PACKAGES for name in files_in(source / p, (source / p).parent)}
    found = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    assert {name for name in found if ".dist-info/" not in name} == wanted
    assert {f"{Path(package).name}/py.typed" for package in PACKAGES} <= found


def test_the_wheel_has_its_licence(site):
    own = metadata.Distribution.at(next(site.glob("*.dist-info")))
    assert own.metadata["License-Expression"] == "MIT"
    assert "The motiondb authors" in own.read_text("licenses/LICENSE")


def test_the_sdist_has_the_tests_and_the_manual_and_no_litter(source, dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        found = {member.name.partition("/")[2] for member in sdist if member.isfile()}
    wanted = {name for folder in FOR_DEVELOPERS for name in files_in(source / folder, source)}
    assert not (wanted | {"Makefile", "LICENSE", "CONTRIBUTING.md"}) - found
    assert not found.intersection(LITTER)


def core_of(own):
    """The names of all that installing it brings along."""
    names, waiting = {"motiondb"}, list(own.requires)
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if name not in names and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            names.add(name)
            waiting += metadata.requires(name) or []
    return names


def test_the_wheel_needs_only_its_core_dependencies_and_names_the_others(site, tmp_path):
    core = core_of(metadata.Distribution.at(next(site.glob("*.dist-info"))))
    lacking = [
        module
        for module, owners in metadata.packages_distributions().items()
        if core.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    names = (name.removesuffix(".py") for name in files_in(site, site) if name.endswith(".py"))
    modules = [name.removesuffix("/__init__").replace("/", ".") for name in sorted(names)]
    libraries = [path for path in sys.path if Path(path).name.endswith("-packages")]
    ran = subprocess.run(
        # With -S, no hook of an editable install can lead back to the source.
        [sys.executable, "-S", "-c", AS_A_USER, site, " ".join(lacking)],
        input=" ".join(m for m in modules if not (m.startswith(NEED_MORE) or "__main__" in m)),
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *libraries])},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.startswith("motiondb ")
    assert '"viser' in ran.stderr and '"moderngl' in ran.stderr
