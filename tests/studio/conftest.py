import threading
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="module")
def studio(db, needs):
    """A studio on a free port of the loopback, at work in a thread."""
    needs(find_spec("viser"), "viser is not installed. Run: pip install '.[studio]'")
    from motiondb_cli.studio.studio import Studio

    with Studio(db, str(db.path), "127.0.0.1", 0) as opened:
        thread = threading.Thread(target=opened.run)
        thread.start()
        yield opened
        opened.stop()
        thread.join()
