import configparser
import importlib.metadata
import re
import shlex
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from motiondb import extras

SETUP = configparser.ConfigParser()
SETUP.read(Path(__file__).parents[1] / "setup.cfg", "utf-8")


def command(extra):
    return re.search("`(.+)`", extras.how_to_install(extra))[1]


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """As setup.cfg is now, which an editable install's record may lag behind."""
    lists = SETUP["options.extras_require"].items()
    lines = [f'{line}; extra == "{extra}"' for extra, own in lists for line in own.split()]
    monkeypatch.setattr(importlib.metadata, "requires", lambda _: ["numpy>=2", *lines])


@pytest.fixture
def pip(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: True)


@pytest.mark.parametrize("extra", ["cluster", "render", "speech", "studio"])
def test_the_command_gives_this_python_the_libraries_of_the_extra(extra, pip, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sys, "executable", "/my env's/python")
    words = shlex.split(command(extra))
    assert words[:4] == ["/my env's/python", "-m", "pip", "install"]
    wanted = SETUP["options.extras_require"][extra].split()
    assert set(map(Requirement, words[4:])) == set(map(Requirement, wanted))


def test_an_environment_without_pip_is_told_to_use_uv(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert re.fullmatch(r'uv pip install --python .*python.* "dask\[.*"', command("cluster"))


def test_on_windows_nothing_is_in_single_quotes_which_cmd_would_not_heed(pip, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "executable", r"C:\My Tools\python.exe")
    assert command("render").startswith(r'"C:\My Tools\python.exe" -m pip install "av>=')


def test_source_that_was_never_installed_is_told_to_install_itself(pip, monkeypatch):
    def requires(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "requires", requires)
    assert command("render").endswith('-m pip install ".[render]"')


@pytest.mark.parametrize("extra", [None, "cluster", "render", "speech", "studio"])
def test_every_dependency_of_a_user_has_a_lower_bound(extra):
    lines = (
        SETUP["options.extras_require"][extra] if extra else SETUP["options"]["install_requires"]
    )
    assert [line for line in lines.split() if ">=" not in line] == []
