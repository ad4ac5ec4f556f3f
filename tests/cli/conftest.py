import shlex
import shutil
from types import SimpleNamespace

import pytest

from motiondb_cli import main


@pytest.fixture
def run(db, library, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds walk.bvh, run.bvh, db.h5 and path.csv."""
    monkeypatch.chdir(tmp_path)
    for source in (library / "walk.bvh", library / "run.bvh", db.path):
        shutil.copy(source, tmp_path)
    (tmp_path / "path.csv").write_text("x,z\n0,0\n0,3\n3,3\n")

    def command(line):
        status = main(shlex.split(line))
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return command
