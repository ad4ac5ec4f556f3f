import os
import subprocess
import sys
from functools import partial

from motiondb.threads import in_shares
from motiondb_cli.console import COMPILING, COMPILING_AGAIN

HELPER = "from motiondb.kernels import inline\n@inline\ndef helper():\n    return {}\n"
USER = """
from helper import helper
from motiondb.kernels import kernel
@kernel
def run():
    return helper()
print(run())
"""


def test_a_cached_kernel_is_compiled_again_when_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "user.py").write_text(USER)
    for value in (1, 22):
        (tmp_path / "helper.py").write_text(HELPER.format(value))
        assert (
            subprocess.check_output([sys.executable, tmp_path / "user.py"], text=True)
            == f"{value}\n"
        )


def test_a_first_run_is_told_of_and_a_later_one_is_not(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    told = "from motiondb.compiling import BEFORE_COMPILING as told\ntold.append(lambda: print(0))"
    (tmp_path / "user.py").write_text(told + USER)
    for said in ("0\n1\n", "1\n"):
        assert subprocess.check_output([sys.executable, tmp_path / "user.py"], text=True) == said


def test_with_no_home_a_kernel_is_kept_in_a_private_temporary_folder_or_not_at_all(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    session = "from motiondb_cli.console import session\nwith session(own_process=True): print"
    (tmp_path / "user.py").write_text(USER.replace("print", session))
    blocked = tmp_path / "__pycache__"  # a file in a folder's place stops even root
    blocked.touch()
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))

    def said():
        line, env = [sys.executable, tmp_path / "user.py"], places | {"TMPDIR": str(tmp_path)}
        done = subprocess.run(line, env=os.environ | env, text=True, capture_output=True)
        assert done.stdout == "1\n", done.stderr
        return done.stderr.strip()

    assert (said(), said()) == (COMPILING, "")
    (folder,) = tmp_path.glob("motiondb-kernels-*")
    for file in folder.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:50])
    assert said() == COMPILING
    folder.chmod(0o777)
    assert said() == COMPILING_AGAIN


def test_shares_within_shares_are_all_done_however_few_threads_there_are():
    done = []

    def nested(depth, start, stop):
        for row in range(start, stop):
            if depth:
                in_shares(partial(nested, depth - 1), 4, least=1, threads=4)
            else:
                done.append(row)

    nested(3, 0, 1)
    assert sorted(done) == sorted([0, 1, 2, 3] * 16)
