"""A GIF's colours: fitted to one frame, then kept and added to, so that nothing flickers.

Pillow matches colours at six bits a channel, which turns a soft shadow into bands.
"""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Bytes, Floats, Ints

CLEAR = 255  # the transparent index
FIRST_COLOURS = 215  # the others are left for what comes into view later
ADDED_COLOURS = 10  # at a time
# A pixel is badly served this many levels from every colour. With that share of the picture
# newly so, the palette grows, and with the larger one it is replaced.
FAR_LEVELS, GROW_SHARE, REPLACE_SHARE = 12.0, 0.0005, 0.02
WORSE_LEVELS = 1.2  # it is also replaced once the mean error has grown by this, as in a fade
# Neighbouring colours this far apart are mixed. Nearer ones show no band, farther ones show dots.
DITHER_LEVELS = (3.5, 40.0)
_STRIDE = 7  # between the pixels that judge a palette: a prime, so that they form no columns
_MOST_SAMPLES = 20_000
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)


def packed(frame: Bytes) -> Ints:
    """(pixels,): the three colour bytes of each as one number."""
    return frame.view("<u4").reshape(-1) & 0xFFFFFF


def _levels(colours: Ints) -> Floats:
    return (colours[:, None] >> np.array([0, 8, 16]) & 255).astype(float)


def _fitted(colours: Ints, count: int) -> Floats:
    """At most `count` colours for these pixels: the worst group is halved, then k-means."""
    from scipy.cluster.vq import vq

    distinct, pixels = np.unique(colours, return_counts=True)
    if len(distinct) <= count:
        return _levels(distinct)
    if len(distinct) > _MOST_SAMPLES:
        sample = np.random.default_rng(0).choice(colours, _MOST_SAMPLES)
        distinct, pixels = np.unique(sample, return_counts=True)
    # Below its full weight, a wide floor leaves colours for a small figure.
    points, weights = _levels(distinct), pixels**0.75

    def measured(members: Ints) -> tuple[float, Floats, Ints]:
        middle = np.average(points[members], 0, weights[members])
        return float(weights[members] @ ((points[members] - middle) ** 2).sum(1)), middle, members

    groups = [measured(np.arange(len(points)))]
    while len(groups) < min(count, len(points)):
        groups.sort(key=lambda group: group[0])
        _, middle, members = groups.pop()
        offsets = points[members] - middle
        upper = offsets[:, np.argmax(weights[members] @ offsets**2)] > 0
        groups += [measured(members[upper]), measured(members[~upper])]
    middles = np.array([middle for _, middle, _ in groups])
    for _ in range(4):
        nearest = vq(points, middles)[0]
        sums = np.stack([np.bincount(nearest, weights * each) for each in (*points.T, 1)], 1)
        sums = sums[sums[:, 3] > 0]
        middles = sums[:, :3] / sums[:, 3:]
    return middles.round()


class GifPalette:
    """Colours are `packed` pixels."""

    def __init__(self, colours: Ints) -> None:
        self._use(_fitted(colours, FIRST_COLOURS))
        errors = self._errors(colours[::_STRIDE])
        self._usual = errors.mean(), np.mean(errors > FAR_LEVELS)  # what no palette would mend

    def table(self) -> bytes:
        return self._entries.astype(np.uint8).tobytes().ljust(768, b"\0")

    def admit(self, colours: Ints) -> bool:
        """Make room for this picture. False if that takes a new palette."""
        errors = self._errors(sample := colours[::_STRIDE])
        far = sample[errors > FAR_LEVELS]
        share = len(far) / len(sample) - 2 * self._usual[1]
        if share > REPLACE_SHARE or errors.mean() > self._usual[0] + WORSE_LEVELS:
            return False
        if share > GROW_SHARE:
            if not (room := min(CLEAR - len(self._entries), ADDED_COLOURS)):
                return share < REPLACE_SHARE / 4
            self._use(np.vstack([self._entries, _fitted(far, room)]))
        return True

    def indices(self, colours: Ints, rows: Ints, columns: Ints) -> Bytes:
        """The dither is fixed to the picture, so a pixel that stays the same gets the same."""
        first, second, sixteenths, _ = self._matches(colours).T
        return np.where(sixteenths > _BAYER[rows & 3, columns & 3], second, first)

    def _use(self, entries: Floats) -> None:
        from scipy.spatial import KDTree

        self._entries, self._tree = entries, KDTree(entries)
        self._known = np.zeros(2**24, "<u4")  # only the pages that are touched take memory

    def _errors(self, colours: Ints) -> Floats:
        """Levels from the nearest entry, up to twice FAR_LEVELS."""
        return (self._matches(colours)[:, 3] - 1) / 4

    def _matches(self, colours: Ints) -> Bytes:
        """(pixels, 4): two entries, sixteenths of the second, and 1 + the error in quarters."""
        if len(new := np.unique(colours[self._known[colours] == 0])):
            points = _levels(new)
            distance, first = self._tree.query(points)
            error = points - self._entries[first]
            second = self._tree.query(points + 3 * error)[1]
            step = self._entries[second] - self._entries[first]
            gap = np.linalg.norm(step, axis=1)
            share = np.clip((error * step).sum(1) / np.maximum(gap, 1) ** 2, 0, 1)
            share *= (DITHER_LEVELS[0] < gap) & (gap < DITHER_LEVELS[1])
            quarters = 4 * np.minimum(distance, 2 * FAR_LEVELS)
            found = np.stack([first, second, 16 * share, 1 + quarters], axis=1).round()
            self._known[new] = found.astype(np.uint8).view("<u4")[:, 0]
        return self._known[colours].view(np.uint8).reshape(-1, 4)
