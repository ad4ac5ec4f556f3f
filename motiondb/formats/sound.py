"""Sound as one channel of samples: reading, mixing and writing it."""

from __future__ import annotations

import io
import math
import warnings
import wave
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.extras import how_to_install
from motiondb.files import PathLike, check_output, read_bytes, replacing
from motiondb.formats.media import open_media
from motiondb.kernels import Floats

MIX_RATE = 48_000
RATES = (4_000, 384_000)
MOST_SECONDS = 1_800  # of a file that is read
FADE_SECONDS = 0.02  # any shorter, a cut in a vowel is heard as a thud
# Each holds its own sound. Playlists and concat scripts name other files.
_FORMATS = "wav,aiff,caf,mp3,flac,aac,ogg,mov,matroska"


@dataclass(frozen=True, eq=False)
class Sound:
    """Mono float32 `samples` from -1 to 1, `rate` of them a second."""

    samples: Floats
    rate: int

    def __post_init__(self) -> None:
        require_between("the sample rate", self.rate, *RATES, "Hz")
        samples = np.ascontiguousarray(self.samples, np.float32)
        if samples.ndim != 1 or not np.isfinite(samples).all():
            raise MotiondbError("a sound needs one row of finite samples. Mix it down to mono.")
        object.__setattr__(self, "samples", samples)

    @property
    def seconds(self) -> float:
        """Its length: the number of samples over the rate."""
        return len(self.samples) / self.rate

    def cut(self, seconds: float) -> Sound:
        """Its first `seconds`, faded out so that the end does not click."""
        if seconds >= self.seconds:
            return self
        samples = self.samples[: max(0, round(seconds * self.rate))].copy()
        fade = min(len(samples), round(FADE_SECONDS * self.rate))
        samples[len(samples) - fade :] *= np.sin(np.linspace(0, np.pi / 2, fade))[::-1] ** 2
        return Sound(samples, self.rate)

    def resampled(self, rate: int) -> Sound:
        """The same sound at `rate` samples a second."""
        if rate == self.rate:
            return self
        from scipy.signal import resample_poly

        return Sound(resample_poly(self.samples, rate, self.rate), rate)


def mixed(parts: Iterable[tuple[float, Sound]], seconds: float) -> Sound:
    """`seconds` of sounds that each start at a time. A sum that would clip is turned down."""
    total = np.zeros(max(0, round(seconds * MIX_RATE)), np.float32)
    for start, sound in parts:
        first = round(start * MIX_RATE)
        samples = sound.cut(seconds - start).resampled(MIX_RATE).samples[max(0, -first) :]
        room = total[max(0, first) :][: len(samples)]
        room += samples[: len(room)]
    total /= max(total.max(initial=1), -total.min(initial=-1))
    return Sound(total, MIX_RATE)


def read_sound(path: PathLike) -> Sound:
    """A WAV file, or with PyAV most other kinds, of at most 30 minutes. Channels are averaged."""
    data = read_bytes(path)
    samples, rate = _plain_wav(data) or _decoded(data, path)
    if not RATES[0] <= rate <= RATES[1]:
        raise MotiondbError(f"the sample rate is {rate} Hz. Save it at 48000 Hz.", path)
    _require_short(len(samples) / rate, path)
    if not len(samples) or not np.isfinite(samples).all():
        raise MotiondbError("the sound is empty or damaged. Save it again as WAV.", path)
    return Sound(samples, rate)


def write_wav(sound: Sound, path: PathLike) -> None:
    """As 16-bit PCM."""
    check_output(path, (".wav",))
    with replacing(path) as draft, draft.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, sound.rate, len(sound.samples), "NONE", ""))
        wav.writeframes((sound.samples * 2**15).round().clip(-(2**15), 2**15 - 1).astype("i2").data)


def _require_short(seconds: float, path: PathLike) -> None:
    if seconds > MOST_SECONDS:
        limit = f"the sound is over the limit of {MOST_SECONDS // 60} minutes."
        raise MotiondbError(f"{limit} Split it.", path)


def _plain_wav(data: bytes) -> tuple[Floats, int] | None:
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            rate, stored = wavfile.read(io.BytesIO(data))
    except Exception:  # scipy raises errors of many kinds at a damaged header
        return None
    with np.errstate(all="ignore"):
        samples = stored.mean(1, np.float32) if stored.ndim > 1 else stored.astype(np.float32)
    if stored.dtype.kind in "iu":
        samples = samples / math.ldexp(1, 8 * stored.itemsize - 1) - (stored.dtype.kind == "u")
    return samples, rate


def _decoded(data: bytes, path: PathLike) -> tuple[Floats, int]:
    try:
        import av
    except ImportError:
        remedy = f"Save it as one, or install PyAV. {how_to_install('render')}"
        raise MotiondbError(
            f"without PyAV, only plain WAV files are read. {remedy}", path
        ) from None
    pieces, count = [np.zeros(0, np.float32)], 0
    try:
        with open_media(io.BytesIO(data), _FORMATS) as file:
            if not file.streams.audio:
                raise MotiondbError("the file has no sound track. Name one that has.", path)
            _require_short((file.duration or 0) / av.time_base, path)
            converter, rate = av.AudioResampler("fltp"), MIX_RATE
            for frame in file.decode(audio=0):
                rate, count = frame.sample_rate, count + frame.samples
                _require_short(count / rate, path)
                pieces += [piece.to_ndarray().mean(0) for piece in converter.resample(frame)]
    except (av.FFmpegError, ValueError, OSError):
        remedy = "Save it as WAV, FLAC, MP3, Ogg or M4A."
        raise MotiondbError(f"this is no sound that can be read. {remedy}", path) from None
    return np.concatenate(pieces), rate
