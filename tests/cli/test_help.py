"""The commands agree with each other, and their help can be followed."""

import shlex

import pytest

from motiondb_cli.app import commands_below, program

COMMANDS = commands_below(program())
READING = {"--units", "--up", "--rig", "--source-fps"}
WRITING = {"--fps", "--skeleton", "--root-motion", "--sidecar", "--report", "--json"}
NUMBERS = ("N", "RATE", "SECONDS", "M/S")


def options_of(name):
    return {flag: one for one in COMMANDS[name].params for flag in one.opts if flag[:2] == "--"}


def parse(line):
    """With the real parsers, but nothing is run."""
    words = shlex.split(line)
    name = max((own for own in COMMANDS if f"{line} ".startswith(f"{own} ")), key=len)
    assert not hasattr(COMMANDS[name], "commands"), f"no command in {line}"
    COMMANDS[name].make_context(name, words[len(name.split()) :])


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_that_are_whole_and_parse(run, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "52")
    text = run(f"{name.removeprefix('motiondb')} --help").out
    examples = [line.strip() for line in text.partition("\nExamples:\n")[2].splitlines()]
    assert 1 <= len(examples) <= 2
    for line in examples:
        assert f"{line} ".startswith(f"{name} ")
        parse(line)


@pytest.mark.parametrize(
    ("line", "cause"),
    [("motiondb build mocap", "output"), ("motiondb datasets list --jsn", "--jsn")],
)
def test_a_wrong_example_would_not_parse(line, cause):
    with pytest.raises(Exception, match=cause):
        parse(line)


def test_no_commands_summary_is_cut_short(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in run("--help").out.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (READING, "build info query layer stitch convert curves plot render play"),
        (WRITING, "query match blend layer stitch convert play"),
    ],
)
def test_commands_that_read_or_write_motion_share_their_flags(flags, names):
    for name in names.split():
        assert flags <= options_of(f"motiondb {name}").keys(), name


@pytest.mark.parametrize("name", [name for name in COMMANDS if "fetch" not in name])
def test_a_negative_or_endless_number_is_bad_input_and_is_told_by_its_flag(run, name):
    for flag, option in options_of(name).items():
        values = ["-1"] if option.metavar == "N" else ["-1", "nan", "inf"]
        for value in values if option.metavar in NUMBERS else ():
            done = run(f"{name.removeprefix('motiondb')} {flag}={value}")
            assert done.status == 1
            assert done.err.startswith(f"error: {flag} is {value}. Give ")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("query db.h5 --seconds 1 --speed 0 -o o.bvh", "--speed is for --path."),
        ("blend db.h5 --controls path.csv --speed 1 -o o.bvh", "--speed is for --path."),
        ("match db.h5 --live --json", "--json does not go with --live."),
        ("play scene.xml --live --json", "--json does not go with --live."),
        ("render walk.bvh --stick-figure --over a.mp4 -o o.gif", "--over does not go with"),
        ("render walk.bvh --probe-turn -90 -o o.gif", "--probe-turn is for --probe."),
    ],
)
def test_flags_that_do_not_go_together_are_bad_usage(run, line, cause):
    done = run(line)
    assert done.status == 2
    assert done.err.startswith(f"error: {cause}")
    assert done.err.endswith(f" See `motiondb {line.split()[0]} --help`.\n")


def test_a_missing_rig_file_is_refused_even_where_it_would_not_be_used(run):
    done = run("blend db.h5 --path path.csv --rig gone.toml -o o.bvh")
    assert done.status == 1
    assert "gone.toml: no such file" in done.err


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("render walk.bvh --skeleton run.bvh -o a.png", "--character"),
        ("convert walk.bvh --character run.bvh -o a.bvh", "--skeleton"),
    ],
)
def test_the_other_flag_for_a_body_is_suggested(run, line, meant):
    done = run(line)
    assert (done.status, meant in done.err) == (2, True)
