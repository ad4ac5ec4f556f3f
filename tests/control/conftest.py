import pytest

import motiondb
from motiondb_preprocessing import build


@pytest.fixture(scope="session")
def walks(library, tmp_path_factory):
    """One walk and one run: no standing, start, stop or turn."""
    db = build(library / "walk.bvh", library / "run.bvh", mirror=True)
    return motiondb.save_database(db, tmp_path_factory.mktemp("walks") / "walks.h5")
