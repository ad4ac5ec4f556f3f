import threading
from importlib.util import find_spec

import pytest

import motiondb
from motiondb_preprocessing import build


@pytest.fixture(scope="session")
def viser(needs):
    needs(find_spec("viser"), "viser is not installed. Run: pip install '.[studio]'")


@pytest.fixture(scope="module")
def studio(viser, library, tmp_path_factory):
    """A studio on a free port of the loopback, at work in a thread. One clip is named in markup."""
    folder = tmp_path_factory.mktemp("studio")
    named = folder / "<img src=x onerror=alert(1)>**{1+1}**.bvh"
    motiondb.save(motiondb.load(library / "squats.bvh")[:90], named)
    db = motiondb.save_database(build(library, named, mirror=True), folder / "db.h5")
    from motiondb_cli.studio.studio import Studio

    with Studio(db, str(db.path), "127.0.0.1", 0) as opened:
        thread = threading.Thread(target=opened.run)
        thread.start()
        yield opened
        opened.stop()
        thread.join()
