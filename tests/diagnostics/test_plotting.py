import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import motiondb
from motiondb.diagnostics.measures import acceleration
from motiondb.diagnostics.plotting import figure_of, plot
from motiondb.diagnostics.request_panels import top_view
from motiondb.diagnostics.wording import clip_names
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion.space import Space
from motiondb.plan.targets import CurveTarget
from motiondb_preprocessing import build

ROUTE = [(0, 0), (0, 3), (3, 5)]


@pytest.fixture(scope="module")
def walked(db):
    return stitch_explained([motiondb.query(db, motiondb.FollowPath(ROUTE, speed=1.2))])


def panel(figure, title):
    return next(axes for axes in figure.axes if axes.get_label() == title)


def drawn(axes, label):
    return next(line for line in axes.lines if line.get_label() == label).get_xydata()


def words(figure):
    return " ".join(text.get_text() for text in figure.texts)


def assert_legible(figure):
    """Headings, keys and axis labels are on the page, and clear of each other."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    keys = [axes.get_legend() for axes in figure.axes if axes.get_legend()]
    labels = [axis.label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)]
    items = [*figure.texts, *keys, *(label for label in labels if label.get_text())]
    boxes = [(item, item.get_window_extent(renderer).padded(-2)) for item in items]
    assert not [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]
    assert all(figure.bbox.contains(*corner) for _, box in boxes for corner in box.corners())


def test_the_matrix_holds_each_clips_chance_of_jumping(db):
    figure, graph = figure_of(db), db.graph
    chances = panel(figure, "Clip-to-clip transitions").images[0].get_array()
    jumps = graph.plausible & (graph.sources != graph.targets) & (graph.sources < db.clips[0].stop)
    assert chances.shape == (len(db.clips),) * 2
    assert chances[0].sum() == pytest.approx(
        100 * graph.probabilities[jumps].sum() / db.clips[0].stop
    )
    assert_legible(figure)


def test_a_path_is_drawn_as_asked_and_as_walked_with_its_seams(walked):
    figure = figure_of(walked)
    axes = panel(figure, "Path: asked and achieved")
    assert np.array_equal(drawn(axes, "asked"), ROUTE)
    assert drawn(axes, "travelled")[-1] == pytest.approx(ROUTE[-1], abs=0.3)
    assert len(drawn(axes, "seam")) == len(walked.seams)
    assert_legible(figure)


def test_the_result_is_drawn_beside_the_plain_cut(walked):
    axes = panel(figure_of(walked), "Acceleration")
    assert np.allclose(drawn(axes, "result")[:, 1], acceleration(walked.motion))
    assert np.allclose(drawn(axes, "plain cut")[:, 1], acceleration(walked.cut))


@pytest.mark.parametrize(("up", "ahead", "inverted"), [("y", 1, True), ("z", -1, False)])
def test_the_track_is_on_the_sources_axes_and_seen_from_above(clips, up, ahead, inverted):
    walk = clips["walk"].motion
    motion = replace(walk, skeleton=replace(walk.skeleton, space=Space(up=up)))
    axes = panel(figure_of(motion), "Ground track")
    course, pelvis = drawn(axes, "travelled"), walk.world_positions[:, 0, ::2]
    assert course[-1] == pytest.approx(pelvis[-1] * [1, ahead], abs=0.1)
    assert axes.get_ylabel() == ("z (m)" if up == "y" else "y (m)")
    assert axes.yaxis_inverted() == inverted


def test_only_the_curve_that_is_missed_is_shaded(walked):
    curves = CurveTarget("speed", (1, 3), (9, 9)), CurveTarget("pelvis.x", (1, 3), (0, 0))
    figure = figure_of(replace(walked.plan, path=None, curves=curves))
    shaded = [any(each.get_label() == "missed" for each in a.collections) for a in figure.axes[:2]]
    assert shaded == [True, False]


def test_many_curves_and_pieces_stay_legible(db, walked):
    joints = [role for role in db.skeleton.roles if role.startswith("left")]
    curves = [CurveTarget(f"{joint}.{axis}", (0, 9), (0, 1)) for joint in joints for axis in "xyz"]
    pieces = [
        motiondb.Piece(clip.source, 0.5, 0.6, clip.mirrored, probability=0.01, distance_cm=3)
        for clip in (db.clips * 200)[:200]
    ]
    figure = figure_of(replace(walked.plan, path=None, curves=tuple(curves), pieces=tuple(pieces)))
    timeline = panel(figure, "Which clip plays when")
    assert len(timeline.collections[-1].get_paths()) == 200
    assert timeline.get_yticklabels()[-1].get_text().endswith("other clips")
    assert_legible(figure)


def test_a_mirror_image_is_not_counted_as_another_clip(db, walked):
    source = db.clips[0].source
    pieces = tuple(motiondb.Piece(source, 0.2, 0.6, mirrored) for mirrored in (False, True))
    assert "2 pieces of 1 clip " in words(figure_of(replace(walked.plan, path=None, pieces=pieces)))


@pytest.mark.parametrize("count", [1, 3, 4])
def test_each_foot_leaves_prints_where_it_stood_however_many_there_are(clips, count):
    walk = clips["walk"].motion[:91]
    feet = walk.skeleton.having("left_ankle", "right_ankle", "left_wrist", "right_wrist")[:count]
    contacts = np.zeros((len(walk), 2 * count))
    contacts[60, -2:] = 1
    axes = Figure().add_subplot()
    top_view(axes, replace(walk, skeleton=replace(walk.skeleton, feet=tuple(feet))), contacts, ())
    prints = [np.reshape(side.get_segments(), (-1, 2)) for side in axes.collections]
    assert not len(prints[count % 2])
    assert np.abs(prints[1 - count % 2] - walk.world_positions[60, feet[-1], ::2]).max() < 1e-3


def test_what_cannot_be_shown_is_said_in_words(clips):
    walk = clips["walk"].motion
    roleless = replace(walk, skeleton=replace(walk.skeleton, roles={}))
    assert "No legs" in words(figure_of(roleless))
    assert "too short" in words(figure_of(walk[:1]))
    assert "no seams" in words(figure_of(stitch_explained([walk])))


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_stay_text(library, tmp_path):
    name = "_歩く $a_^$ &b"
    shutil.copy(next(library.rglob("walk.bvh")), tmp_path / f"{name}.bvh")
    for subject in (build(tmp_path), stitch_explained([tmp_path / f"{name}.bvh"])):
        plot(subject, tmp_path / "page.svg")
        assert name in "".join(ElementTree.parse(tmp_path / "page.svg").getroot().itertext())


def test_long_names_keep_what_tells_them_apart():
    labels = ["studio/session-2_run_normal_001", "studio/session-2_walk_normal_001 (mirrored)"]
    assert clip_names(labels) == ["run_normal_001", "walk_normal_001 (m)"]


def test_the_same_subject_gives_the_same_file(clips, tmp_path):
    for name in ("a.svg", "b.svg", "c.PNG"):
        plot(clips["walk"].motion[:30], tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    with Image.open(tmp_path / "c.PNG") as picture:
        assert picture.format == "PNG"


def test_bad_arguments_are_refused_and_write_nothing(clips, tmp_path):
    with pytest.raises(motiondb.MotiondbError, match=r"Use \.png or \.svg"):
        plot(clips["walk"].motion, tmp_path / "page.pdf")
    with pytest.raises(motiondb.MotiondbError, match="Give a Database"):
        plot("walk.bvh", tmp_path / "page.png")
    assert not list(tmp_path.iterdir())


def test_importing_does_not_load_matplotlib():
    modules = (
        "motiondb.diagnostics.measures, motiondb.diagnostics.plotting, motiondb.render.stick_figure"
    )
    code = f"import sys, {modules}; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
