import shlex
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import motiondb
from motiondb_cli.batch.patterns import Pattern, Value, safe_word
from motiondb_cli.batch.sweeps import _values


def table(command, output, sweep, more=""):
    return f'[[job]]\ncommand = "{command}"\noutput = "{output}"\n{more}\nsweep = {{ {sweep} }}\n'


def write(*tables):
    Path("jobs.toml").write_text("".join(tables))


def planned(run):
    """The output and the other arguments of each job."""
    done = run("batch jobs.toml --dry-run")
    assert done.status == 0, done.err
    jobs = {}
    for words in map(shlex.split, done.out.splitlines()):
        words.remove(output := next(word for word in words if word.startswith("--output=")))
        jobs[output.removeprefix("--output=")] = " ".join(words[2:])
    return jobs


WALK = 'inputs = "walk.bvh"'


def test_a_sweep_runs_every_combination_and_prints_no_line_for_each(run):
    write(table("convert", "out/{inputs}_{fps:03}.bvh", 'inputs = "*.bvh", fps = "10:30:10"'))
    done = run("batch jobs.toml --jobs 1")
    assert (done.status, done.out.count("\n"), done.err) == (0, 2, "")
    rates = {path.stem: round(motiondb.load(path).fps) for path in Path("out").iterdir()}
    assert rates == {"run_010": 10, "run_020": 20, "walk_010": 10, "walk_020": 20}


@pytest.mark.parametrize(
    ("output", "sweep", "more", "jobs"),
    [
        (
            "{window}.bvh",
            'window = "0.1:0.4:0.1"',
            WALK,
            {f"{w}.bvh": f"--window={w} -- walk.bvh" for w in ("0.1", "0.2", "0.3")},
        ),
        (
            "{index:02}_{foot_planting}_{inputs}_{{a}}.bvh",
            "foot_planting = [true, false]",
            WALK,
            {
                "01_true_walk_{a}.bvh": "-- walk.bvh",
                "02_false_walk_{a}.bvh": "--no-foot-planting -- walk.bvh",
            },
        ),
        (
            "{a}_{cut}.bvh",
            'a = "r*.bvh", cut = ["0:60"]',
            'inputs = ["{a}@{cut}", "{a}", "more/{a}.bvh"]',
            {"run_0_60.bvh": "-- run.bvh@0:60 run.bvh more/run.bvh"},
        ),
        (
            "{inputs}.npz",
            'inputs = ["w*.bvh@5:", ["walk.bvh", "run.bvh"], "a.glb#Jump"]',
            "",
            {
                "walk_5-.npz": "-- walk.bvh@5:",
                "walk_run.npz": "-- walk.bvh run.bvh",
                "a_Jump.npz": "-- a.glb#Jump",
            },
        ),
        (
            "{method}_{fps:.1f}.bvh",
            'method = ["Cut"], fps = 30',
            WALK,
            {"Cut_30.0.bvh": "--fps=30 --method=cut -- walk.bvh"},
        ),
    ],
)
def test_a_dry_run_lists_the_filled_in_jobs_and_writes_nothing(run, output, sweep, more, jobs):
    write(table("stitch", output, sweep, more))
    before = set(Path().iterdir())
    assert planned(run) == jobs
    assert set(Path().iterdir()) == before


def test_braces_are_plain_text_without_a_sweep(run):
    write(f'[[job]]\ncommand = "convert"\n{WALK}\noutput = "{{index}}{{.bvh"')
    assert list(planned(run)) == ["{index}{.bvh"]


def test_a_value_stays_in_its_folder_and_is_not_read_again(run):
    write(table("convert", "{v}/a.bvh", 'v = ["..", "../b", "/c", "", "{index}"]', WALK))
    assert list(planned(run)) == [f"{v}/a.bvh" for v in ("__", ".._b", "_c", "_", "{index}")]


@given(st.text())
def test_any_text_becomes_one_part_of_a_path(text):
    assert Path("a", safe_word(text), "b").parts[::2] == ("a", "b")
    assert safe_word(text) != ".."


@given(st.integers(-50, 50), st.integers(1, 40), st.integers(-9, 9).filter(bool), st.integers(0, 3))
def test_a_range_of_decimals_counts_as_python_does_with_whole_numbers(start, count, step, places):
    class NoKeys:
        knows = staticmethod(bool)

    ends = (start, start + count * step, step)
    text = ":".join(f"{Decimal(end).scaleb(-places):f}" for end in ends)
    values = [value.given for value in _values("speed", text, NoKeys, None)]
    assert values == [number / 10**places for number in range(*ends)]


@given(st.lists(st.text("a_1.", min_size=1, max_size=4), min_size=1, max_size=4), st.data())
def test_a_pattern_knows_the_names_that_it_gives(words, data):
    pattern = Pattern("output", "o/{a}_{a}{index:03}.bvh", {"a": [Value(w, w) for w in words]})
    name = pattern.fill({"a": data.draw(st.integers(0, len(words) - 1)), "index": 7})
    assert pattern.gives(name, {})
    assert not pattern.gives(name.replace("o/", "o/z"), {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            table("convert", "a{fps}.bvh", 'fps = "1:99", mirror = [true, false]', WALK),
            "Put {mirror}",
        ),
        (table("convert", "a{fps}.bvh", "fps = [1, 1]", WALK), "listed twice"),
        (table("convert", "a{fsp}.bvh", 'fps = "1:99"', WALK), "holds {fsp}"),
        (table("convert", "a{fps.real}.bvh", 'fps = "1:99"', WALK), "no such key"),
        (table("convert", "a{fps:0999999}.bvh", 'fps = "1:99"', WALK), "cannot be filled"),
        (table("convert", "a{inputs:04}.bvh", 'inputs = "*.bvh"'), "cannot be filled"),
        (table("convert", "a{fps.bvh", 'fps = "1:99"', WALK), "lone '{'"),
        (table("convert", "a{fps}.bvh", 'fps = "1-99"', WALK), 'a range like "0:100"'),
        (table("convert", "a{fps}.bvh", 'fps = "9:1"', WALK), "is empty"),
        (table("convert", "a{fps}.bvh", 'fps = "1:9:0"', WALK), "is empty"),
        (table("convert", "a{fps}.bvh", 'fps = [1, "x"]', WALK), "'fps' is 'x'"),
        (table("convert", "a{fps}.bvh", 'fps = "1:99"', f"{WALK}\nmiror = true"), "'mirror'?"),
        (table("convert", "a{fps}.bvh", 'fps = "1:99"', f"{WALK}\nfps = 3"), "and in its sweep"),
        (table("convert", "a{index}.bvh", "miror = [true]", WALK), "Did you mean 'mirror'"),
        (table("stitch", "a{fps}.bvh", 'fps = "1:99"', f'{WALK}\nmethod = "x"'), "'method' is 'x'"),
        (table("convert", "a{inputs}.bvh", 'inputs = "no/*.bvh"'), "nothing matches 'no/*.bvh'"),
        (table("convert", "{inputs}.bvh", 'inputs = "*.bvh"'), "overwrite its input 'run.bvh'"),
        (table("convert", "a{v}.bvh", 'v = "0:9999", w = "0:9999"', WALK), "99,980,001 jobs"),
        (table("convert", "a{v}.bvh", 'v = "0:999999999999"', WALK), "limit for a file is 500,000"),
        (
            table("query", "a.{e}", 'e = ["bvh", "npz"]', 'inputs = "db.h5"'),
            "'a.plan.json'. Let the outputs differ",
        ),
    ],
)
def test_a_mistake_in_a_sweep_is_told_once_and_runs_nothing(run, text, message):
    write(text)
    done = run("batch jobs.toml --jobs 1")
    assert done.status == 1
    assert done.err.count("jobs.toml:1: ") == done.err.count(message) == 1
    assert done.err.count("\n") <= 2
    assert not list(Path().glob("a*"))


@pytest.mark.parametrize(
    "line", ["fps = [10, 20]", 'fps = "10:20"', "mirror = [true, false]", 'skeleton = "*.bvh"']
)
def test_many_values_outside_a_sweep_are_shown_as_one(run, line):
    write(f'[[job]]\ncommand = "convert"\n{WALK}\noutput = "a.bvh"\n{line}')
    assert f"write sweep = {{ {line} }}" in run("batch jobs.toml").err


def test_a_misspelt_flag_that_only_names_outputs_is_warned_of(run):
    write(table("convert", "{miror}.bvh", "miror = [true, false]", WALK))
    assert "changes only the names. Did you mean 'mirror'?" in run("batch jobs.toml --dry-run").err


def test_failures_all_through_a_sweep_take_a_few_lines(run):
    write(
        table("convert", "a/{n}.bvh", 'n = "0:40"', 'inputs = "gone{n}.bvh"'),
        table("convert", "b/{n}.xyz", 'n = "0:40"', WALK),
    )
    done = run("batch jobs.toml --jobs 1")
    assert (done.err.count("no such file"), done.err.count("cannot write '.xyz'")) == (10, 1)
    assert "error: job 1: 30 more errors, listed in jobs.manifest.jsonl." in done.err
    assert "and 70 more failed" in done.err


def test_what_follows_a_faulty_sweep_is_skipped(run):
    write(
        table("convert", "a/{fps}.bvh", "fps = [10, 20]", f"{WALK}\nmiror = true"),
        table("convert", "b/{inputs}.bvh", 'inputs = "a/*.bvh"'),
    )
    assert run("batch jobs.toml --jobs 1").out.endswith("1 failed, 2 skipped\n")


@pytest.mark.parametrize(
    "output",
    ["{inputs}_{fps}.bvh", "out/{inputs}{fps}.bvh", "./o/{index}.bvh", "{fps}/{inputs}.bvh"],
)
def test_globs_see_what_earlier_jobs_will_write_and_never_later_outputs(run, output):
    write(
        table("convert", output, 'inputs = "**/*.bvh", fps = [10, 20]'),
        table("convert", "last/{index}.bvh", 'inputs = "**/*.bvh"'),
    )
    first = planned(run)
    assert len(first) == 4 + 6
    assert run("batch jobs.toml --jobs 1").out.endswith(": 10 done\n")
    assert planned(run) == first
    assert run("batch jobs.toml --resume").out.endswith(": 10 already done\n")
    assert run("batch jobs.toml --resume --dry-run").out == ""


def test_files_of_one_name_are_told_apart_by_their_folders(run):
    for name in ("mocap/a/take[1].bvh", "mocap/b/take[1].bvh"):
        Path(name).parent.mkdir(parents=True)
        shutil.copy("walk.bvh", name)
    write(table("convert", "out/{inputs}.npz", 'inputs = "mocap/**/*.bvh"'))
    assert "put {inputs:tree} or {index} in the output" in run("batch jobs.toml").err
    write(table("convert", "out/{inputs:tree}.npz", 'inputs = "mocap/**/*.bvh"'))
    assert list(planned(run)) == ["out/a/take[1].npz", "out/b/take[1].npz"]
    write(table("build", "{inputs}.h5", 'inputs = "mocap/*/"'))
    assert planned(run) == {"a.h5": "-- mocap/a", "b.h5": "-- mocap/b"}


@pytest.mark.parametrize(
    ("made", "source", "read"),
    [
        ("a.glb", "walk.bvh", "a.glb#Walk@0:10"),
        ("clips/a.npz", "walk.bvh", "clips"),
        ("clips", "db.h5", "clips/walk.bvh"),
        ("clips/all", "db.h5", "clips"),
    ],
)
def test_a_job_waits_for_a_clip_s_file_and_for_a_folder_s_motion(run, made, source, read):
    write(
        f'[[job]]\ncommand = "build"\ninputs = "{read}"\noutput = "last.h5"\n',
        f'[[job]]\ncommand = "convert"\ninputs = "{source}"\noutput = "{made}"\n',
    )
    assert list(planned(run)) == [made, "last.h5"]
