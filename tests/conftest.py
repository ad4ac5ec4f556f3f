import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

import motiondb
from motiondb_datasets import demo_clips, write_demo_clips
from motiondb_preprocessing import build

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
# Hypothesis also draws numbers that it finds in whichever modules are loaded, so a test's examples
# would depend on the tests that its worker ran before it.
providers._get_local_constants = providers.Constants


@pytest.fixture(scope="session")
def clips():
    return demo_clips()


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write_demo_clips(folder)
    return folder


@pytest.fixture(scope="session")
def db(library, tmp_path_factory):
    path = tmp_path_factory.mktemp("database") / "db.h5"
    return motiondb.save_database(build(library, mirror=True), path)


@pytest.fixture(scope="session")
def mocap():
    if not os.environ.get("MOTIONDB_MOCAP"):
        pytest.skip("MOTIONDB_MOCAP does not name a folder of real capture")
    return Path(os.environ["MOTIONDB_MOCAP"])


@pytest.fixture(scope="session")
def scene(mocap):
    folder = mocap.absolute().parent / "scene"
    if not folder.is_dir():
        pytest.skip("there is no folder `scene` of real characters beside MOTIONDB_MOCAP")
    return folder


@pytest.fixture(scope="session")
def needs():
    """For tests that call another program: CI has them all, so there a skip is a failure."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("MOTIONDB_REQUIRE_TOOLS") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def opengl(needs):
    from motiondb.render.gl.device import NoOpenGL, headless_context

    try:
        headless_context().release()
    except NoOpenGL as lack:
        needs(False, str(lack))


@pytest.fixture(scope="session")
def av(needs):
    needs(find_spec("av"), "PyAV is not installed. Run: pip install '.[render]'")
    return import_module("av")
