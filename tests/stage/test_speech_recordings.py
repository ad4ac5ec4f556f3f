import json

import numpy as np
import pytest

from motiondb import MotiondbError
from motiondb.formats.sound import Sound, write_wav
from motiondb.stage.speech.recordings import read_recording
from motiondb.stage.speech.utterances import Word

HEADER = "start,stop,phoneme,word\n"
LONG_GRID = """File type = "ooTextFile"
Object class = "TextGrid"
xmin = 0
xmax = 1
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "Ann - words"
        xmin = 0
        xmax = 1
        intervals: size = 1
        intervals [1]:
            xmin = 0.1
            xmax = 0.5
            text = "ma"
    item [2]:
        class = "IntervalTier"
        name = "Ann - phones"
        xmin = 0
        xmax = 1
        intervals: size = 2
        intervals [1]:
            xmin = 0.1
            xmax = 0.25
            text = "M"
        intervals [2]:
            xmin = 0.25
            xmax = 0.5
            text = "AA1"
"""
SHORT_GRID = "\n".join(
    line.rpartition("= ")[2] for line in LONG_GRID.splitlines() if not line.endswith(":")
)
CUES = [{"start": 0.1, "end": 0.25, "value": "A"}, {"start": 0.25, "end": 0.5, "value": "D"}]
AH = "\N{LATIN SMALL LETTER ALPHA}"


@pytest.fixture
def read(tmp_path):
    write_wav(Sound(np.zeros(8000), 8000), tmp_path / "a.wav")

    def reading(text, encoding="utf-8"):
        (tmp_path / "a.txt").write_text(text, encoding)
        return read_recording(tmp_path / "a.wav", tmp_path / "a.txt")

    return reading


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        (HEADER + "0,0.1,sil,\n0.1,0.25,M,ma\n0.25,0.5,AA1,ma\n", True),
        (HEADER + "0.25,0.5,aa1,\n0.1,0.25,m,ma\n", True),
        (HEADER + "0.1,0.25,M,ma\n0.25,0.5,AA,MA.\n", True),
        (f"Start;End;Phoneme;Word;Score\n0,1;0,25;m;ma;1\n0,25;0,5;{AH};ma;1\n", True),
        ("start,stop,phoneme\n0.1,0.26,M\n0.25,0.5,AA\n", False),
        (LONG_GRID, True),
        (SHORT_GRID, True),
        ("0.00\tX\n0.10\tA\n0.25\tD\n0.50\tX\n", False),
        ('0;"X"\n0,1;"A"\n0,25;"D"\n0,5;"X"\n', False),
        (json.dumps({"mouthCues": CUES}), False),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_kind_of_timing_file_reads_alike(read, text, worded, encoding):
    said = read(text, encoding)
    assert [(p.symbol, p.start, p.stop) for p in said.phonemes] == [
        ("m", 0.1, 0.25),
        (AH, 0.25, 0.5),
    ]
    assert said.words == (Word("ma", 0.1, 0.5),) * worded


def test_a_word_on_its_first_row_alone_may_be_said_twice(read):
    said = read(HEADER + "0,0.1,N,no\n0.1,0.2,OW,\n0.2,0.3,N,no\n0.3,0.4,OW,\n")
    assert said.words == (Word("no", 0, 0.2), Word("no", 0.2, 0.4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "100,250,M,ma\n", ":2: .* ends after the sound.* seconds"),
        (HEADER + "0.3,0.2,M,ma\n", ":2: .* backwards"),
        (HEADER + "0,0.3,M,ma\n0.2,0.4,AA,ma\n", ":3: .* overlaps"),
        (HEADER + "0,0.3,AAA,ma\n", ":2: 'AAA' is no phoneme.* 'AA'"),
        (HEADER + "0,0.3,\N{CYRILLIC SMALL LETTER EM},ma\n", ":2: .* no phoneme"),
        (HEADER + "0,0.3,sil,\n", "only silence"),
        ("start,stop,phoneme,words\n0,0.3,M,ma\n", "Did you mean 'word'"),
        ("start (frames),stop,phoneme\n0,1,M\n", ":1: .* seconds"),
        (LONG_GRID[:-60], "lacks a number"),
        (LONG_GRID.replace("phones", "notes"), "named 'phones'"),
        ("n/a\tX\n0.1\tA\n", ":1: .* no cue"),
        ("0.1\tZ\n", ":1: Rhubarb has no shape"),
        ('{"mouthCues": [{}]}', "not Rhubarb's JSON"),
    ],
    ids=range(13),
)
def test_a_bad_timing_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(MotiondbError, match=message):
        read(text)
