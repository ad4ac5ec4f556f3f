import io
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import motiondb
from motiondb.formats.sound import Sound, write_wav
from motiondb_cli.commands import demo

CAST = """<script><define><database name="d" file="db.h5"/>
<character name="Ann" voice="silent"><hair strands="50"/></character>
<character name="Bo &amp; co" place="1 0" voice="silent"><hair style="none"/></character>{}</define>
{}</script>"""


def write(actions="", definitions=""):
    Path("scene.xml").write_text(CAST.format(definitions, actions))


def test_check_prints_the_timeline_and_writes_nothing(run):
    write(
        "<wait seconds='0.5'/>\n<feel who='Ann' emotion='sad' id='low' offset='0.25' seconds='1'/>"
    )
    before, result = set(Path().iterdir()), run("play scene.xml --check")
    assert [line.split() for line in result.out.splitlines()[1:3]] == [
        ["0.00", "0.50", "4", "wait"],
        ["0.75", "1.75", "5", "Ann", "feel", "#low", '"sad"'],
    ]
    assert set(Path().iterdir()) == before


def test_check_finds_what_only_a_film_would_open(run):
    write("<wait seconds='0.1'/>", "<probe file='path.csv'/>")
    result = run("play scene.xml --check")
    assert result.status == 1 and "path.csv" in result.err and not result.out


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("", 2, "-o, --check or --live"),
        ("-o scene.txt", 1, ".mp4"),
        ("-o a.bvh --size 64x64", 2, "--size is for a film"),
        ("-o a.wav --sidecar", 2, "--sidecar is for a motion"),
        ("-o a.wav", 1, "nobody speaks"),
        ("-o walk.bvh", 1, "walk.bvh"),
    ],
)
def test_a_wrong_output_is_refused(run, flags, status, message):
    write("<wait seconds='0.1'/>", "<gesture name='a' clip='walk.bvh@0:9'/>")
    result = run(f"play scene.xml {flags}")
    assert result.status == status and message in result.err


def test_each_character_gets_a_motion_file(run):
    write("<wait seconds='1'/>")
    result = run("play scene.xml -o out.npz --fps 30 --json")
    assert json.loads(result.out)["outputs"] == ["out_Ann.npz", "out_Bo___co.npz"]
    bo = motiondb.load("out_Bo___co.npz")
    assert len(bo) == 31 and bo.world_positions[0, 0, 0] == pytest.approx(1, abs=0.01)


def test_a_live_stage_answers_json_lines_and_survives_bad_ones(run, monkeypatch):
    write()
    messages = [
        {"do": "start", "name": "hi", "script": "<say who='Ann'>Mamma mia, here we go</say>"},
        {"do": "queue", "name": "next", "script": "<wait seconds='1'/>"},
        {"do": "step", "seconds": 0.2},
        {"do": "state", "who": "Ann"},
        {"do": "jump"},
        {"do": "start", "name": "bad", "script": "<say"},
        {"do": "interrupt", "name": "hi"},
    ]
    text = "\r\n".join(["nonsense", *map(json.dumps, messages)])
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(text.encode())))
    result = run("play scene.xml --live --stepped -o out.npz")
    events = list(map(json.loads, result.out.splitlines()))
    told = [(one["event"], one.get("script")) for one in events if "action" not in one]
    assert told == [
        *(("ready", None), ("started", "main"), ("finished", "main"), ("failed", None)),
        *(("started", "hi"), ("stepped", None), ("state", None), ("failed", None)),
        *(("failed", "bad"), ("finished", "hi"), ("started", "next"), ("finished", "next")),
    ]
    assert [one["text"] for one in events if one["event"] == "word"] == ["Mamma"]
    assert next(one for one in events if one["event"] == "state")["morphs"]["viseme_PP"] > 0.5
    assert len(motiondb.load("out_Ann.npz")) == 73


def test_a_film_has_the_line_when_it_is_said_and_the_scripts_light(run, opengl, av):
    write_wav(Sound(0.5 * np.sin(np.arange(3200) / 4), 16_000), "line.wav")
    Path("line.csv").write_text("start,stop,phoneme\n0,0.2,a\n")
    say = "<say who='Ann' offset='0.15' sound='line.wav' timing='line.csv'/><wait seconds='0.1'/>"
    write(say, "<light angle='0' pitch='30' colour='red' strength='2'/>")
    assert run("play scene.xml -o a.mp4 --size 64x48 --fps 10").status == 0
    with av.open("a.mp4") as movie:
        heard = np.hstack([frame.to_ndarray()[0] for frame in movie.decode(audio=0)])
        loud = np.flatnonzero(np.abs(heard) > 0.2) / movie.streams.audio[0].rate
    assert (loud[0], loud[-1]) == pytest.approx((0.3, 0.5), abs=0.01)
    assert run("play scene.xml -o a.png --size 64x48 --at 0").status == 0
    red, green, _ = np.array(Image.open("a.png").convert("RGB"))[-8:].mean(axis=(0, 1))
    assert red > 1.3 * green


def test_the_demos_show_walks_waves_speaks_blushes_and_cries(run):
    demo.write_show(Path(), silent=True)
    show = motiondb.play("show.xml")
    ann, bo = show.tracks.values()
    pelvises = [track.motion.world_positions[:, 0] for track in (ann, bo)]
    assert np.linalg.norm(np.subtract(*pelvises), axis=1)[[0, -1]] == pytest.approx(
        [3.5, 1], abs=0.2
    )
    assert max(max(one.blush) for one in ann.feelings) > 0.7
    assert max(one.tears for one in bo.feelings) > 0.7
    assert len(show.shots) > 4 and {one.who for one in show.events if one.kind == "word"} == {
        "Ann",
        "Bo",
    }


def test_a_gestures_file_is_read_as_the_flags_say(run):
    write("<play who='Ann' gesture='a'/>", "<gesture name='a' clip='walk.bvh@0:61'/>")
    usual, quick = (
        json.loads(run(f"play scene.xml --check --json {flags}").out)["seconds"]
        for flags in ("", "--source-fps 120")
    )
    assert usual - quick == pytest.approx(0.5, abs=0.04)
    Path("rig.toml").write_text('[roles]\nhead = "Hed"\n')
    assert "Hed" in run("play scene.xml --check --rig rig.toml").err


def test_each_motion_can_have_its_sidecar(run):
    write("<wait seconds='0.2'/>")
    assert run("play scene.xml --sidecar -o out.bvh").status == 0
    assert "contacts" in Path("out_Ann.labels.json").read_text()
