"""The tempos that the capture may play at, from how fast the person in a video moves beside it."""

from __future__ import annotations

import numpy as np

from motiondb.decode.video.timelines import blurred
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

# For a person as quick as the capture, and the bounds for any. Slow motion fits a pose a little
# better and looks floaty, so it is only for those who are slow.
TEMPO, WIDEST_TEMPO = (0.6, 1.34), (0.16, 2.0)
UNSEEN_PACE = 0.7  # taken where the key frames are too far apart to show one
LONGEST_GAP_SECONDS = 0.35  # over a longer one, a joint may have gone and come back
BLUR_SECONDS = 0.06  # keeps the marks' noise from counting as speed


def tempo_for(
    times: Floats, places: Floats, speeds: Floats, weights: Floats
) -> tuple[float, float]:
    """For poses (frames, joints, 3) whose likes in the capture have these `speeds`."""
    gaps = np.diff(times)[:, None]
    moved = rot.length(np.diff(blurred(times, places, np.ones(len(times)), BLUR_SECONDS), axis=0))
    counts = weights[1:] * (gaps <= LONGEST_GAP_SECONDS)
    usual = float((counts * speeds[1:] * gaps).sum())
    pace = float((counts * moved).sum()) / usual if usual > 1e-9 else UNSEEN_PACE
    # Who is slow on the whole is slower still where a movement turns round.
    least = max(TEMPO[0] * min(pace, 1) ** 2, WIDEST_TEMPO[0])
    return least, min(TEMPO[1] * max(pace, 1), WIDEST_TEMPO[1])
