"""Draws a line's visemes under its spectrogram, for docs/speech.md."""

from __future__ import annotations

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from motiondb.stage.speech.lips import Lips
from motiondb.stage.speech.voices import open_voice

LEAST_LABELLED = 0.3


def draw() -> None:
    said = open_voice().speak("Maybe we saw a happy puppy.")
    lips, sound = Lips(said), said.sound
    figure, (above, below) = plt.subplots(2, sharex=True, figsize=(10, 4), layout="constrained")
    above.specgram(sound.samples, NFFT=256, Fs=sound.rate, noverlap=224, vmin=-105, cmap="gray_r")
    above.set(ylim=(0, 6000), ylabel="Hz")
    for one in said.phonemes:
        above.axvline(one.start, color="tab:red", linewidth=0.5)
        above.text((one.start + one.stop) / 2, 6150, one.symbol, ha="center")
    times = np.arange(-0.15, lips.stop, 0.004)
    frames = [lips.at(time) for time in times]
    for morph in frames[0]:
        weights = np.array([frame[morph] for frame in frames])
        if (name := morph.removeprefix("viseme_")) != morph and weights.max() > LEAST_LABELLED:
            (line,) = below.plot(times, weights, color="black" if name == "PP" else None)
            below.text(times[weights.argmax()], weights.max() + 0.03, name, c=line.get_color())
    below.set(xlim=(times[0], times[-1]), ylim=(0, 1.15), xlabel="seconds", ylabel="weight")
    figure.savefig(Path(__file__).with_suffix(".jpg"), dpi=100)


if __name__ == "__main__":
    draw()
