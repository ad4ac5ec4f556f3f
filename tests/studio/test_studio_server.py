"""The studio without a browser: its command, who may connect, and what it reopens."""

import ast
import http.client
import io
import json
import socket
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import motiondb
import motiondb_cli
from motiondb import MotiondbError, editing
from motiondb_cli import main
from motiondb_cli.app import program
from motiondb_cli.studio import reopening
from motiondb_cli.studio.request import Request
from motiondb_cli.studio.result import notes_of


def test_it_imports_only_public_names():
    public = {"motiondb": {*motiondb.__all__, "editing"}, "motiondb.editing": set(editing.__all__)}
    public["motiondb.diagnostics.web.markup"] = {"Child", "Html", "tag"}  # the one HTML escaper
    public["motiondb.errors"] = {"counted"}
    for file in (Path(motiondb_cli.__file__).parent / "studio").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "motiondb":
                assert {own.name for own in node.names} <= public.get(node.module, set()), file


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("motiondb_cli.commands.studio.find_spec", lambda _: None)
    assert main(["studio", "db.h5"]) != 0
    assert "[studio] extra" in capsys.readouterr().err


def test_it_is_no_batch_job(tmp_path, capsys):
    (jobs := tmp_path / "jobs.toml").write_text('[[job]]\ncommand = "studio"\n')
    assert main(["batch", str(jobs)]) != 0
    assert "studio" in capsys.readouterr().err


def test_the_default_host_is_the_loopback():
    defaults = {own.name: own.default for own in program().commands["studio"].params}
    assert defaults["host"] == "127.0.0.1"


def test_a_busy_port_gives_way_and_only_its_own_page_is_served(viser):
    from motiondb_cli.studio import gate

    with socket.create_server(("127.0.0.1", 0)) as busy:
        server = gate.open_server("127.0.0.1", taken := busy.getsockname()[1])

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.get_port())
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            response.read()
        connection.close()
        return response

    try:
        assert server.get_port() > taken
        assert "default-src 'self'" in get("/").headers["Content-Security-Policy"]
        assert get("/?websocket=elsewhere").status == 404
        assert get("/", Host="other.invalid").status == 403
        assert get("/", Upgrade="websocket", Origin="http://other.invalid").status == 403
    finally:
        gate.close_server(server)


def test_a_saved_request_reopens_as_it_was(db, tmp_path):
    rows = (editing.PathRow((0.0, 0.0)), editing.PathRow((1.5, -4.25)))
    keys = ({"place": [1.0, 2.0], "time": 3.0},)
    request = Request(rows, 1.1, "end", "walk and not run", keys, ("run.bvh@3:40",), takes=3)
    (saved := tmp_path / "saved").mkdir()
    content = reopening.packed(request, request.command("my db.h5", ".bvh"), saved, db)
    assert (
        reopening.unpacked(reopening.stored("../a b.zip", content, tmp_path), db).request == request
    )


def test_a_request_zipped_again_in_a_folder_keeps_its_take_method_and_format(db, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "request.zip", "w") as archive:
        archive.writestr("mine/path.csv", "x,z\n0,0\n1,1\n")
        archive.writestr(
            "mine/command.txt",
            "motiondb query db.h5 --path path.csv --takes 3 -o result.glb\n"
            "motiondb stitch result_2.plan.json --method cut -o result_2.glb\n",
        )
    saved = reopening.unpacked(path, db)
    assert (saved.request.takes, saved.take, saved.method, saved.suffix) == (3, 1, "cut", ".glb")


def test_a_take_is_not_told_the_misses_of_another():
    first, second = (
        SimpleNamespace(plan=SimpleNamespace(fits=[SimpleNamespace(misses=[miss])]))
        for miss in ("1 m off.", "2 m off.")
    )
    warned = ["1 m off.", "2 m off.", "sides were swapped.", "take 2: 2 m off."]
    assert notes_of(first, [first, second], warned) == ["1 m off.", "sides were swapped."]


def test_an_estimators_file_is_timed_by_itself_or_its_video_and_warns_on_the_page(
    viser, db, tmp_path
):
    from motiondb_cli.studio import gate
    from motiondb_cli.studio.desk import Desk
    from motiondb_cli.studio.video_tab import VideoTab

    server = gate.open_server("127.0.0.1", 0)
    tab = VideoTab(desk := Desk(server, db, "db.h5", tmp_path))
    frames = np.random.default_rng(0).uniform(0.1, 1, (3, 33, 2)).tolist()

    def opened(content):
        with desk.warning():
            tab._open_keys("pose.json", json.dumps(content).encode())
        return tab.request.keypoints.times.tolist()

    try:
        with pytest.raises(MotiondbError, match="Open its video first"):
            opened(frames)
        tab._footage = SimpleNamespace(fps=10, seconds=0.5)
        assert opened(frames) == [0, 0.1, 0.2]
        assert "<p>pose.json: its points are shares" in desk._saying.text
        assert opened({"fps": 2, "frames": frames}) == [0, 0.5, 1]
        assert "the video ends at 0.5 s" in desk._saying.text
    finally:
        gate.close_server(server)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "a"}, "it has no path.csv"),
        ({"path.csv": "x,z\n0,0\n1,a\n"}, "path.csv"),
        ({"path.csv": "0" * (reopening.MOST_REQUEST_BYTES + 1)}, "over the limit"),
        ({"keys.toml": '[[key]]\nclip = "other.bvh"'}, "no other file is opened"),
        ({"path.csv": "x,z\n0,0\n1,1\n", "command.txt": "a b c --takes 99"}, "not as the studio"),
    ],
    ids=["empty", "word", "large", "file", "flag"],
)
def test_a_bad_request_is_refused_with_its_cause(files, cause, db, tmp_path):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    with pytest.raises(MotiondbError, match=cause):
        reopening.unpacked(reopening.stored("request.zip", stream.getvalue(), tmp_path), db)
