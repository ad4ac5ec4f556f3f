import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mirror_server import mirror, silence, status, takes  # noqa: F401
from motiondb_cli import main

# ruff: noqa: F811


@pytest.fixture
def run(capsys):
    return lambda line: (main(["datasets", *line.split()]), *capsys.readouterr())


def test_list_shows_terms_and_credit_with_no_network(run, mirror):
    code, brief, _ = run("list")
    assert (code, mirror.asked) == (0, [])
    assert all(words in brief for words in ("commercial", "EIA-0196217", "--subjects 16,14"))
    assert "karate" in run("list cmu")[1] and "karate" not in brief
    assert json.loads(run("list --json")[1])["datasets"][0]["name"] == "cmu"
    assert run("list cmuu") == (1, "", "error: no dataset 'cmuu'. Did you mean 'cmu'?\n")


def test_fetch_prints_the_credit_and_works_again_with_the_server_gone(run, mirror):
    code, out, err = run("fetch cmu --subjects 16,5")
    assert (code, err) == (0, "")
    assert "3 files in cmu: 3 downloaded" in out and "mocap.cs.cmu.edu" in out
    mirror.stop()
    code, out, err = run("fetch cmu --subjects 16 --subjects 5 -o again")
    assert (code, err) == (0, "")
    assert "0 downloaded, 3 from the cache" in out


def test_flags_overrule_the_environment(run, mirror, monkeypatch):
    monkeypatch.setenv("MOTIONDB_CMU_URL", f"{mirror.url}/elsewhere")
    assert run(f"fetch cmu --trials 16_11 --url {mirror.url}/ --cache mine")[0] == 0
    assert len(list(Path("mine").rglob("*.bvh"))) == 1


def test_failures_are_summed_up_after_the_rest_is_fetched(run, mirror):
    mirror.faults["16_01.bvh"] = status(500)
    code, out, err = run("fetch cmu --trials 16_01-02,16_11 --json")
    figures = json.loads(out)
    assert (code, figures["files"]) == (1, [str(Path("cmu/16_11.bvh"))])
    assert list(figures["failed"]) == ["16_01.bvh", "16_02.bvh"]
    assert "EIA-0196217" in figures["credit"]
    assert err.splitlines()[0] == "failed: 16_01.bvh: the server gave HTTP 500"
    assert err.splitlines()[2].startswith("error: could not fetch 16_01.bvh, 16_02.bvh. Check")


def test_a_dead_host_is_one_line(run, mirror):
    mirror.stop()
    code, out, err = run("fetch cmu --subjects 16,14")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "subject 14, subject 16" in err and "no connection could be made" in err


def test_bad_usage_points_to_the_help_of_the_sub_command(run):
    code, _, err = run("fetch cmu --subjcts 16")
    assert code == 2
    assert "`motiondb datasets fetch --help`" in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_does_not_wait_for_a_stalled_download(mirror):
    mirror.faults["16_11.bvh"] = silence
    line = "-m motiondb_cli datasets fetch cmu --trials 16_11 --timeout 3600"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        stderr=subprocess.PIPE,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert mirror.stalling.wait(120)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=120)[1], process.returncode) == (b"", 130)
        finally:
            process.kill()
    assert not list(Path().rglob("*16_11*"))
