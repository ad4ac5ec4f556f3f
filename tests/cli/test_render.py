from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from formats.foreign_gltf import hero
from motiondb import Lens, Prop, Shot
from motiondb_cli import casting
from motiondb_cli.reading import Reader
from motiondb_cli.settings import morphs_of, setting_of


def test_flags_give_the_same_settings_as_python():
    assert casting.shot_of(
        "Close Up, orbit,angle=-30,screen=0.3:0.4,ease=1,cross-line,subject=2"
    ) == Shot(
        kind="orbit",
        size="close-up",
        angle=-30,
        screen=(0.3, 0.4),
        ease_seconds=1,
        cross_line=True,
        subject=2,
    )
    assert setting_of("--lens", "f-stop=2,shutter=180", Lens) == Lens(f_stop=2, shutter_degrees=180)
    chair = casting.prop_of("a,b/my chair.GLB,place=1:-2,stand-in")
    assert vars(chair) == vars(Prop(Path("a,b/my chair.GLB"), place=(1, -2), stand_in=True))
    assert morphs_of(["Sad", "Wide eyes=0.5", "Smile=0:0, 2:1"]) == {
        "Sad": 1,
        "Wide eyes": 0.5,
        "Smile": [(0, 0), (2, 1)],
    }


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--shot closup", 1, "Did you mean 'close-up'"),
        ("--shot angel=3", 1, "--shot angel=3: there is no 'angel'. Did you mean 'angle'"),
        ("--lens vignette=much", 1, "Give a number"),
        ("--lens vignette", 1, "Give it like vignette="),
        ("--size 720p", 1, "like 1280x720"),
        ("--morph Sad=1", 1, "Give --character"),
        ("--character run.bvh", 1, "no character"),
        ("run.bvh walk.bvh --character a.glb --character b.glb", 1, "3 motions and 2 characters"),
        ("--morph Sad=2:1,1:0", 1, "like Smile=1 or Smile=0:0,2:1"),
        ("--prop box=1:1:1,stand-in", 1, "something in a background"),
        ("--prop box=1:1:1,held-by=2", 1, "needs a joint"),
        ("--over run.bvh", 1, "has no camera for this video"),
        ("--camera height=2", 2, "--camera is for --background"),
    ],
)
def test_a_bad_flag_gets_one_clear_line(run, flags, status, message):
    done = run(f"render walk.bvh@0:9 {flags} -o out.png")
    assert (done.status, done.err.count("\n"), message in done.err) == (status, 1, True), done.err


def test_a_character_file_is_shown_on_its_own_mesh_and_our_own_glb_on_the_mannequin(run, clips):
    hero(clips["walk"].motion[:5]).write(Path("hero.glb"))
    assert run("convert walk.bvh@0:5 -o ours.glb").status == 0
    actors = casting.actors_of(["hero.glb#Own", "ours.glb"], Reader(), (), [], explained=False)
    assert [(one.name, one.character) for one in actors] == [
        ("hero#Own", "hero.glb"),
        ("ours", None),
    ]


def test_the_plan_beside_a_result_tells_its_clips_at_any_rate(run):
    assert run("query db.h5 --path path.csv --fps 24 -o result.bvh").status == 0
    (actor,) = casting.actors_of(["result.bvh"], Reader(), (), [], explained=True)
    assert actor.motion.fps == pytest.approx(24) and actor.motion.labels.seam.any()


def test_a_sheet_is_rendered_in_a_batch_after_the_job_that_makes_its_prop(run, opengl):
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "render"\ninputs = ["walk.bvh@0:30"]\noutput = "sheet.png"\n'
        'frames = 2\nsize = "320x200"\nprop = ["statue.glb,place=-1:0"]\nshot = ["long,angle=0"]\n'
        '[[job]]\ncommand = "convert"\ninputs = ["run.bvh@0:2"]\noutput = "statue.glb"\n'
    )
    done = run("batch jobs.toml --jobs 1")
    assert done.status == 0, done.err
    assert np.abs(np.subtract(Image.open("sheet.png").size, (320, 200))).max() <= 2
