"""The public API for front ends: what an editor shows of a database and a result, and changes."""

from motiondb.editing.browsing import ClipReview, Transition, transitions_from
from motiondb.editing.key_frames import key_at, marks_of, with_marks
from motiondb.editing.request_files import (
    PathRow,
    key_constraints,
    read_key_tables,
    read_path_rows,
    write_key_tables,
    write_path_rows,
)
from motiondb.editing.review import Review, Seam
from motiondb.editing.skin import Skin
from motiondb.errors import held_warnings
from motiondb.render.footage import Footage

__all__ = [
    "ClipReview",
    "Footage",
    "PathRow",
    "Review",
    "Seam",
    "Skin",
    "Transition",
    "held_warnings",
    "key_at",
    "key_constraints",
    "marks_of",
    "read_key_tables",
    "read_path_rows",
    "transitions_from",
    "with_marks",
    "write_key_tables",
    "write_path_rows",
]
