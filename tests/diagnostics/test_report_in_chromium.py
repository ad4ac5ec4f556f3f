"""The written page, opened as a file in headless Chromium."""

import os
import re
import shutil
import warnings
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.control.matching import match_explained
from motiondb.diagnostics.join_review import joins_worst_first
from motiondb.diagnostics.reporting import report, report_motion, report_result
from motiondb.diagnostics.web import preview
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion.labels import Labels
from motiondb.plan.hits import Mark, Obstacle, Reach
from motiondb.plan.plan import Fit
from support import renamed

HOSTILE = "</script><img src=x onerror=console.error(1)><!--&amp;\"'"
LACK = "no left turn tighter than 1.4 m above 2 m/s"
FITS = [
    Fit("speed", "m/s", 0.02, 0.02),
    Fit("path", "cm", 4.5, 32, (f"at 1.0-2.0 s and 3.5 s the body is turned: {LACK}.",)),
    Fit(f"{HOSTILE} place", "s", 0.5, 0.5, (f"{HOSTILE} is late by 0.5 s.",)),
]
# Where each side's limbs are on the stage: its count of pixels, and their mean x and y.
LIMBS = """() => {
  const { width, height } = stage;
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(stage, 0, 0);
  const { data } = copy.getImageData(0, 0, width, height);
  const sums = [[0, 0, 0], [0, 0, 0]];
  for (let at = 0; at < width * height; at++) {
    const blue = data[4 * at + 2] - data[4 * at], sum = sums[+(blue < 0)];
    if (data[4 * at + 3] < 255 || Math.abs(blue) < 60) continue;
    sum[0] += 1, sum[1] += at % width, sum[2] += at / width;
  }
  return sums.map(([count, x, y]) => [count, x / count, y / count]);
}"""


@pytest.fixture(scope="module")
def browser(needs):
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    needs(program, "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-gpu", "--disable-quic"],
            # Chromium does not start as root with its sandbox.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
        )


@pytest.fixture
def opened(browser):
    """Opens a file. Any message on the console, or request for another file, fails the test."""
    page, troubles = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    own = ("data:",)

    def check(request):
        if not request.url.startswith(own):
            troubles.append(request.url)

    def show(path):
        nonlocal own
        own = ("data:", path.as_uri())
        page.goto(path.as_uri())
        if page.locator("#stage").count():
            page.wait_for_selector("#frame:not(:empty)")
        return page

    page.on("request", check)
    yield show
    page.close()
    assert troubles == []


@pytest.fixture(scope="module")
def result(db):
    """A walk in which every name that a user can choose is hostile."""
    plan = motiondb.query(
        db, motiondb.FollowPath([(0, 0), (0, 4), (3, 6), (7, 6), (9, 4)], speed=1.3)
    )
    walked = stitch_explained([plan])
    plan = replace(
        plan,
        marks=(Mark(HOSTILE, 2.5, (0, 4), 90),),
        reaches=(Reach(f"{HOSTILE} reach", 0.5, "left_wrist", (0.3, 1, 1)),),
        obstacles=(Obstacle(HOSTILE, ((-1, 1),), 0.3),),
    )
    labels = walked.motion.labels
    labels = replace(labels, clips=tuple(HOSTILE + name for name in labels.clips))
    return replace(walked, plan=plan, motion=walked.motion.with_labels(labels))


@pytest.fixture(scope="module")
def file(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "walk.html"
    report_result(result, FITS, path, title=HOSTILE)
    return path


@pytest.fixture
def page(opened, file):
    return opened(file)


def frame(page):
    return int(re.match(r"frame (\d+)", page.inner_text("#frame"))[1])


def picture(page):
    return page.evaluate("stage.toDataURL()")


def test_the_page_is_whole_and_allows_only_its_own_script_and_style(page):
    policy = page.get_attribute("meta[http-equiv]", "content")
    assert policy.startswith("default-src 'none'; img-src data:; style-src 'sha256-")
    assert "unsafe" not in policy
    assert page.eval_on_selector("#plots img", "image => image.naturalWidth") > 1500
    assert min(count for count, _, _ in page.evaluate(LIMBS)) > 1000


def test_scrubbing_shows_that_frame_and_its_source(page, result):
    first, labels = picture(page), result.motion.labels
    for number in (100, len(result.motion) - 1):
        page.fill("#scrub", str(number))
        assert page.inner_text("#frame") == f"frame {number} · {number / 60:.2f} s"
        clip = labels.clips[labels.source_clip[number]] + " mirrored" * int(labels.mirrored[number])
        assert page.inner_text("#source") == f"{clip} · frame {labels.source_frame[number]:.0f}"
        assert picture(page) != first
    page.fill("#scrub", "0")
    assert picture(page) == first


def test_arrows_step_and_space_plays_and_pauses(page):
    for key in ("ArrowLeft", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert frame(page) == 11
    page.keyboard.press("Space")
    page.wait_for_selector("#frame:not(:has-text('frame 11 '))")
    assert page.inner_text("#play") == "Pause"
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Play"


def test_dragging_orbits_from_the_figures_front_to_its_back(page):
    box, gaps = page.locator("#stage").bounding_box(), []
    for radians in (0.95, np.pi):
        page.mouse.move(box["x"] + 20, box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 20 + radians / 0.008, box["y"] + 200)
        page.mouse.up()
        left, right = page.evaluate(LIMBS)
        gaps.append(left[1] - right[1])
    assert gaps[0] > 25
    assert gaps[1] < -25


def test_joins_are_worst_first_and_a_click_seeks(page, result):
    joins, rows = joins_worst_first(result), page.locator("#joins button")
    frames = [join.quality.frame for join in joins]
    assert sorted(frames) == list(result.seams) != frames
    assert (np.diff([join.severity for join in joins]) <= 0).all()
    assert rows.locator("b").all_inner_texts() == [f"{seam / 60:.2f} s" for seam in frames]
    assert f"pose gap {joins[0].quality.distance_cm:.1f} cm" in rows.first.inner_text()
    assert "probability" in rows.first.inner_text()
    for number in (0, len(joins) - 1):
        rows.nth(number).click()
        assert frame(page) == frames[number]


def test_misses_come_first_say_what_is_lacking_and_seek(page):
    assert page.locator(".fit .badge").all_inner_texts() == ["missed", "missed", "met"]
    assert "off by 4.5 cm, at worst 32.0" in page.locator(".fit").first.inner_text()
    for words, number in ((LACK, 90), ("is late by", 150)):
        page.get_by_role("button", name=words).click()
        assert frame(page) == number
    page.click(".also")
    assert frame(page) == 210


def test_a_click_on_the_timeline_seeks(page, result):
    page.click("#timeline")
    assert frame(page) == pytest.approx(len(result.motion) / 2, abs=2)


def test_hostile_names_of_clips_and_requests_stay_text(page):
    assert page.inner_text("h1") == HOSTILE
    assert page.locator("#joins bdi").first.inner_text().startswith(HOSTILE)
    assert f"{HOSTILE} place" in page.locator(".fit b").all_inner_texts()
    assert (page.locator("img").count(), page.locator("script").count()) == (1, 2)


def test_a_narrow_window_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_thinned_preview_shows_the_same_pose(page, opened, result, tmp_path, monkeypatch):
    def limbs(page):
        for number in (101, len(result.motion) - 1):
            page.fill("#scrub", str(number))
            yield np.array(page.evaluate(LIMBS))[:, 1:]

    whole = list(limbs(page))
    monkeypatch.setattr(preview, "MOST_POSES", result.motion.rotations[..., 0].size // 3 + 99)
    report_result(result, (), tmp_path / "thin.html")
    np.testing.assert_allclose(list(limbs(opened(tmp_path / "thin.html"))), whole, atol=2)


def test_a_motions_faults_seek_and_hostile_joint_names_stay_text(opened, clips, tmp_path):
    motion = renamed(clips["walk"].motion[:90], lambda _, name: HOSTILE + name)
    report_motion(motion, tmp_path / "walk.html", missing=[(40, 45)], notes=[HOSTILE])
    page = opened(tmp_path / "walk.html")
    page.get_by_role("button", name="Frames 40:45").click()
    assert frame(page) == 40
    assert motion.skeleton.names[0] in page.locator("#detected td").all_inner_texts()
    assert page.locator("img").count() == 1


def test_a_single_frame_has_a_preview(opened, clips, tmp_path):
    report(
        clips["walk"].motion[:1].with_labels(Labels.of_clip("a", np.ones(1))), tmp_path / "one.html"
    )
    page = opened(tmp_path / "one.html")
    page.keyboard.press("ArrowRight")
    assert (frame(page), page.inner_text("#source")) == (0, "a · frame 1")
    assert min(count for count, _, _ in page.evaluate(LIMBS)) > 1000


def test_a_databases_page_lists_its_troubles_with_names_as_text(opened, db, tmp_path):
    graph, own = db.graph, replace(db.clips[0], source=HOSTILE, tags=((HOSTILE, 0, 60),))
    entering = (graph.targets < own.stop) & (graph.sources >= own.stop)
    graph = replace(
        graph,
        distances=np.where(entering, 9, graph.distances),
        dead_ends=(np.arange(len(db)) >= own.stop - 30) & (np.arange(len(db)) < own.stop),
    )
    odd = replace(db, clips=(own, *db.clips[1:]), graph=graph, notes=(HOSTILE,))
    report(odd, tmp_path / "db.html")
    page = opened(tmp_path / "db.html")
    cells = {
        name: page.locator(f"#{name} td").all_inner_texts() for name in ("isolated", "dead-ends")
    }
    assert cells["isolated"][:4] == [HOSTILE, "0:420", "7.0 s", "no way in"]
    assert cells["dead-ends"] == [HOSTILE, "390:420", "0.5 s", "the clip's end"]
    assert "no walking backwards" in page.locator("#holes li").all_text_contents()
    assert HOSTILE in page.locator("#tags bdi").all_inner_texts()
    assert page.inner_text("#notes li") == HOSTILE
    assert (page.locator("img").count(), page.locator("script").count()) == (1, 0)


def test_a_matched_run_tells_why_each_frame_plays(db, opened, tmp_path):
    stick = motiondb.Stick([0, 2, 4], [(0, 1.2), (2.8, 0), (0, 0)])
    named = replace(db, clips=tuple(replace(c, source=f"<img src=x>{c.source}") for c in db.clips))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", motiondb.MotiondbWarning)
        run = match_explained(named, stick, explain=True)
    report_result(run, run.plan.fits, tmp_path / "run.html")
    page = opened(tmp_path / "run.html")
    for frame in (60, 125, 239):
        page.locator("#scrub").fill(str(frame))
        jump = [one for one in run.decisions if one.jumped and one.time <= frame / 60 + 1e-6][-1]
        name, *costs = page.locator("#chosen .won td").all_inner_texts()
        best = jump.candidates[0]
        assert name.startswith(best.clip)
        assert f"{best.clip}.bvh" == run.motion.labels.clips[run.motion.labels.source_clip[frame]]
        wanted = [*best.costs.values(), best.bias, best.cost]
        np.testing.assert_allclose(list(map(float, costs)), wanted, atol=0.03)
        assert page.locator("#chosen tr").count() == 7
    assert not page.locator("#why img").count()
