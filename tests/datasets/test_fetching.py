from pathlib import Path

import pytest

import mirror_server as faults
from mirror_server import INDEX, cut, mirror, sends, status, takes  # noqa: F401
from motiondb import MotiondbError, MotiondbWarning
from motiondb_datasets import cmu, fetch, remote, transfer
from motiondb_preprocessing import build

# ruff: noqa: F811
FILE = "data/016/16_11.bvh"
DESCRIPTIONS = b"Subject #16 (x)\r\n\r\n16_01\tSlowWalk\r\n16_11\twalk, veer left\r\n05_02\trun\r\n"
PAGE = b"<!DOCTYPE html><html>Try later</html>"


def half(data):
    return len(data) // 2


def row_end(data):
    return data.index(b"\n", half(data)) + 1


def names(paths):
    return [path.name for path in paths]


def test_a_partial_mirror_with_gaps_and_no_index_gives_all_it_has(mirror):
    mirror.files["data/016/16_96.bvh"] = mirror.files[FILE]
    steps = []
    result = fetch("cmu", subjects=[16, 5], progress=lambda *step: steps.append(step))
    assert names(result.files) == ["05_02.bvh", "16_01.bvh", "16_11.bvh", "16_96.bvh"]
    assert Path("cmu/16_11.bvh").read_bytes() == mirror.files[FILE]
    assert "NSF EIA-0196217" in Path("cmu/CREDIT-cmu.txt").read_text()
    assert (result.failed, result.labels) == ({}, None)
    assert steps[-1] == ("Fetching (4 found)", 198, 198)
    assert len(mirror.ports) <= 4  # connections are used again


def test_an_index_saves_requests_yet_hides_no_trial_that_follows_it(mirror):
    mirror.files |= {f"data/016/16_{n}.bvh": mirror.files[FILE] for n in (20, 33)}
    mirror.files[INDEX] = DESCRIPTIONS
    assert names(fetch("cmu", subjects=16).files)[2:] == ["16_20.bvh", "16_33.bvh"]
    assert len(mirror.asked) == 1 + 33 + 15


def test_a_listed_trial_that_the_mirror_lacks_is_a_warning(mirror):
    mirror.files[INDEX] = DESCRIPTIONS + b"16_12\twalk\n../../16_13\twalk\n"
    with pytest.warns(MotiondbWarning, match=r"lists but lacks 16_12\. "):
        assert not fetch("cmu", subjects=16).failed


def test_a_subject_may_be_missing_from_a_range_but_not_when_named():
    assert not fetch("cmu", subjects="4-5").failed
    assert list(fetch("cmu", subjects="4,5").failed) == ["subject 4"]


def test_names_are_padded_as_on_the_public_mirror():
    paths = [trial.path for trial in sorted(cmu.chosen_trials("5_2.bvh, 144_09-10"))]
    assert paths == ["data/005/05_02.bvh", "data/144/144_09.bvh", "data/144/144_10.bvh"]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_second_run_asks_for_nothing(mirror, indexed):
    mirror.files |= {INDEX: DESCRIPTIONS} if indexed else {}
    first = fetch("cmu", "a", subjects="15-16")
    mirror.asked.clear()
    second = fetch("cmu", "b", subjects="15-16")
    assert names(second.files) == names(first.downloaded) == ["16_01.bvh", "16_11.bvh"]
    assert (mirror.asked, second.downloaded, bool(second.labels)) == ([], [], indexed)


def test_a_new_file_is_found_by_name_or_by_refreshing(mirror):
    fetch("cmu", subjects="15-16")
    for name in ("016/16_30", "016/16_31", "015/15_01"):
        mirror.files[f"data/{name}.bvh"] = mirror.files[FILE]
    assert names(fetch("cmu", trials="16_30", subjects=15).files) == ["15_01.bvh", "16_30.bvh"]
    assert len(fetch("cmu", subjects=16, refresh=True).downloaded) == 4


@pytest.mark.parametrize("suffix", ["", ".check"])
def test_a_damaged_cache_entry_is_fetched_again(mirror, suffix):
    entry = fetch("cmu", "a", subjects=16).cache / f"{FILE}{suffix}"
    entry.write_bytes(b"\xff" + entry.read_bytes()[1:])
    assert names(fetch("cmu", "b", subjects=16).downloaded) == ["16_11.bvh"]
    assert Path("b/16_11.bvh").read_bytes() == mirror.files[FILE]


def test_an_edited_file_stays_unless_overwriting_is_asked_for(mirror):
    (path,) = fetch("cmu", trials="16_11").files
    path.write_text("mine")
    with pytest.warns(MotiondbWarning, match="--overwrite"):
        assert fetch("cmu", trials="16_11").kept == [path]
    assert path.read_text() == "mine"
    fetch("cmu", trials="16_11", overwrite=True)
    assert path.read_bytes() == mirror.files[FILE]


FAULTS = {
    "error": (status(500), "HTTP 500"),
    "busy": (status(429, Retry_After="soon"), "HTTP 429"),
    "hang-up": (faults.hang_up, "broke off"),
    "cut with a length": (cut(half, "full"), "broke off"),
    "cut within a row": (cut(half), "frames, with no length"),
    "cut after a row": (cut(row_end), "frames, with no length"),
    "cut at the last byte": (cut(lambda _: -1), ""),
    "cut within the header": (cut(lambda _: 300), "does not parse"),
    "empty": (sends(b""), "does not parse"),
    "web page": (sends(PAGE), "web page"),
    "silence": (faults.silence, "nothing came|too slow"),
    "stall": (faults.stall, "nothing came|too slow"),
    "trickle": (faults.trickle(b"HTTP/1.1 200 OK\r\n\r\n"), "too slow|nothing came"),
    "trickle of headers": (faults.trickle(b"HTTP/1.1 200 OK\r\nX: "), "too slow|nothing came"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_passing_fault_is_tried_again(mirror, kind):
    mirror.faults["16_11.bvh"] = [FAULTS[kind][0]]
    (path,) = fetch("cmu", trials="16_11", timeout=0.1, retries=8).files
    assert path.read_bytes() == mirror.files[FILE]
    assert mirror.asked.count("16_11.bvh") >= 2


LASTING = {kind: fault for kind, fault in FAULTS.items() if "trickle" not in kind} | {
    "forbidden": (status(403), "HTTP 403"),
    "pointer": (sends(b"version https://git-lfs.github.com/spec/v1\nsize 9\n"), "Git LFS"),
    "huge": (sends(b"HIERARCHY", length=2**40), "over the limit"),
    "loop": (status(302, Location=f"/{FILE}"), "without end"),
    "to a file": (status(302, Location="file:take.bvh"), "not http or https"),
    "long pause": (status(503, Retry_After="3600"), "pause of 3600 s"),
}
del LASTING["silence"], LASTING["cut at the last byte"]


@pytest.mark.parametrize("kind", LASTING)
def test_a_lasting_fault_leaves_nothing_and_stops_no_other_file(mirror, kind):
    mirror.faults["16_11.bvh"], cause = LASTING[kind]
    mirror.files["data/016/16_12.bvh"] = mirror.files[FILE]
    timeout = 0.4 if kind == "stall" else 15
    result = fetch("cmu", trials="16_11-12", timeout=timeout, retries=1, jobs=1)
    assert list(result.failed) == ["16_11.bvh"]
    assert any(words in result.failed["16_11.bvh"] for words in cause.split("|"))
    assert names(result.files) == ["16_12.bvh"]
    assert not list(Path().rglob("*16_11*"))


def test_a_row_of_words_is_refused(mirror):
    data = mirror.files[FILE]
    mirror.files[FILE] = data[: row_end(data)] + b"oops" + data[row_end(data) :]
    assert "is no number" in fetch("cmu", trials="16_11").failed["16_11.bvh"]


def test_the_size_limit_holds_for_what_is_unpacked(mirror, monkeypatch):
    mirror.faults["16_11.bvh"] = faults.zipped
    assert fetch("cmu", trials="16_11").files[0].read_bytes() == mirror.files[FILE]
    monkeypatch.setattr(transfer, "MAX_BYTES", len(mirror.files[FILE]) - 1)
    assert "over the limit" in fetch("cmu", trials="16_11", refresh=True).failed["16_11.bvh"]


def test_a_short_file_with_its_own_length_is_not_believed_at_once(mirror):
    mirror.faults["16_11.bvh"] = [cut(half, "own")] * 2
    assert fetch("cmu", trials="16_11").files[0].read_bytes() == mirror.files[FILE]


@pytest.mark.parametrize("options", [{}, {"retries": 0}, {"lenient": True}])
def test_a_file_that_the_mirror_holds_short_is_kept_with_a_warning(mirror, options):
    mirror.faults["16_11.bvh"] = cut(half, None if "lenient" in options else "own")
    for _ in ("downloaded", "cached"):
        with pytest.warns(MotiondbWarning, match=r"of 9\d frames, the same at every try"):
            (path,) = fetch("cmu", trials="16_11", **options).files
    assert path.stat().st_size == half(mirror.files[FILE])


def test_a_file_held_with_no_last_line_end_is_kept(mirror):
    mirror.faults |= {"16_01.bvh": cut(lambda _: -1, "own"), "16_11.bvh": cut(lambda _: -1)}
    with pytest.warns(MotiondbWarning, match="16_11.bvh: the last line has no end") as caught:
        assert len(fetch("cmu", trials="16_01,16_11").files) == 2
    assert len(caught) == 1


def test_a_cache_that_cannot_be_written_costs_one_warning():
    Path("cache").touch()
    with pytest.warns(MotiondbWarning, match="--cache") as caught:
        assert len(fetch("cmu", subjects=16).files) == 2
    assert len(caught) == 1


def test_a_redirect_is_followed_but_names_no_file(mirror):
    mirror.files["other.bvh"] = mirror.files[FILE]
    mirror.faults["16_11.bvh"] = status(302, Location="../../other.bvh")
    fetch("cmu", trials="16_11")
    assert sorted(names(Path("cmu").iterdir())) == ["16_11.bvh", "CREDIT-cmu.txt"]


def test_a_pause_that_the_server_asks_for_is_taken(mirror, monkeypatch):
    now, waits = [0.0], []

    class Waiting(remote.Remote):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self._client.closed.wait = lambda s: waits.append(s) or now.append(now[-1] + s)

    monkeypatch.setattr(remote, "time", type("Clock", (), {"monotonic": lambda: now[-1]}))
    monkeypatch.setattr("motiondb_datasets.fetching.Remote", Waiting)
    mirror.faults["16_11.bvh"] = [status(429, Retry_After="7")]
    assert fetch("cmu", trials="16_11").files
    assert sum(waits) == pytest.approx(7)


@pytest.mark.parametrize("fault", [status(503), status(403), sends(PAGE), faults.silence])
def test_a_host_that_serves_nothing_is_given_up_early(mirror, fault):
    mirror.always = fault
    result = fetch("cmu", subjects="16,5", timeout=0.1, retries=1)
    assert list(result.failed) == ["subject 5", "subject 16"]
    assert result.mirror_down
    assert len(mirror.asked) <= 4
    assert not list(Path().iterdir())


def test_a_broken_index_costs_only_the_tags(mirror):
    mirror.faults[INDEX] = status(500)
    with pytest.warns(MotiondbWarning, match="index was not fetched"):
        assert len(fetch("cmu", subjects=16).files) == 2


def test_a_proxy_from_the_environment_is_used(mirror, monkeypatch):
    proxy = faults.Mirror({f"{mirror.url}/{FILE}"[1:]: mirror.files[FILE]})
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    files = fetch("cmu", trials="16_11").files
    proxy.stop()
    assert (names(files), mirror.asked) == (["16_11.bvh"], [])


def test_labels_grow_with_the_folder_and_reach_the_database(mirror):
    mirror.files[INDEX] = DESCRIPTIONS
    fetch("cmu", subjects=16)
    labels = fetch("cmu", trials="05_02").labels
    assert labels.read_text() == "clip,tags\n05_02,run\n16_01,slow walk\n16_11,walk veer left\n"
    assert {"slow", "veer"} <= set(build("cmu", jobs=1).tags)


def test_the_users_labels_stay(mirror):
    mirror.files[INDEX] = DESCRIPTIONS
    fetch("cmu", trials="16_11").labels.write_text("clip,tags\n16_11,mine\n")
    assert fetch("cmu", trials="16_11").labels is None
    with pytest.warns(MotiondbWarning, match="rows of your own"):
        assert "16_01,slow walk" in fetch("cmu", trials="16_01").labels.read_text()
    assert Path("cmu/labels.csv").read_text() == "clip,tags\n16_11,mine\n"


@pytest.mark.parametrize(
    ("description", "tags"),
    [
        ("run/jog, 90-degree left turn", "run jog left turn"),
        ("RunningWideRight   CleanedGRS", "run wide right"),
        ("walking, sitting, hand motions", "sitting hand motions"),
        ("Walk to Run", ""),
        ("chicken dance (2 subjects - subject A)", "chicken dance"),
        ("Unknown", ""),
    ],
)
def test_descriptions_become_tags(description, tags):
    assert cmu.tags(description) == tags.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subjects": ""}, "nothing was chosen"),
        ({"subjects": "9-5"}, "'9-5' is no subject"),
        ({"subjects": "145"}, "from 1 to 144"),
        ({"subjects": "16_11"}, "--trials"),
        ({"trials": "11"}, "'11' is no trial"),
        ({"url": "file:mocap"}, "--url is no mirror's address"),
        ({"url": ""}, "--url is no mirror's address"),
        ({"timeout": float("nan")}, "timeout is nan"),
    ],
)
def test_bad_options_are_refused_before_any_request(mirror, options, message):
    with pytest.raises(MotiondbError, match=message):
        fetch("cmu", **{"subjects": 16} | options)
    assert not mirror.asked
