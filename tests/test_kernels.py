import subprocess
import sys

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
