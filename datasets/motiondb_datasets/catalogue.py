"""The public sets that can be fetched: where they are, their terms and their credit."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.errors import MotiondbError, suggestion


@dataclass(frozen=True)
class Dataset:
    """A public set of capture."""

    name: str
    """What `fetch` calls it."""
    title: str
    """What it is, in a line."""
    terms: str
    """On which it may be used."""
    credit: str
    """The acknowledgement to publish with work that uses it."""
    url: str
    """The usual mirror."""
    url_variable: str
    """The environment variable that names another mirror."""
    notes: tuple[str, ...]
    """What to know of its files."""
    recommended: tuple[tuple[int, str], ...]
    """Subjects to start with, best first, each with what it performs."""


CMU = Dataset(
    name="cmu",
    title="CMU Graphics Lab Motion Capture Database, about 2,500 trials as BVH",
    terms="Free to use in research and commercial work. Give the credit when you publish.",
    # The first two sentences are the acknowledgement that CMU asks for, word for word.
    credit=(
        "The data used in this project was obtained from mocap.cs.cmu.edu. "
        "The database was created with funding from NSF EIA-0196217. "
        "BVH conversion and index by Bruce Hahne (cgspeed.com)."
    ),
    url="https://raw.githubusercontent.com/una-dinosauria/cmu-mocap/master",
    url_variable="MOTIONDB_CMU_URL",
    notes=(
        "Subjects are numbered from 1 to 144, with gaps. Each has its own skeleton.",
        "Files run at 120 frames/s, and their unit is 0.056444 m.",
        "Frame 0 is an added T-pose, which `motiondb build` drops. Fingers were not captured.",
    ),
    recommended=(
        (16, "walks, runs, turns, stops and jumps"),
        (14, "calisthenics, boxing and chores"),
        (69, "walking forwards, backwards and sideways, and turning on the spot"),
        (5, "modern dance"),
        (35, "straight walks and jogs"),
        (60, "salsa"),
        (86, "long takes that go from one action to the next"),
        (127, "running, ducking and rolling"),
        (135, "karate"),
        (137, "walking and waiting in character"),
    ),
)


def list_datasets(name: str | None = None) -> list[Dataset]:
    """The sets that `fetch` knows, or only the one of that name. Needs no network."""
    known = {CMU.name: CMU}
    if name is None:
        return list(known.values())
    if name.lower() not in known:
        raise MotiondbError(f"no dataset '{name}'. {suggestion(name, known)}")
    return [known[name.lower()]]
