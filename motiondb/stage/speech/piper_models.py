"""Finding a piper voice's files, and loading them so that it repeats itself and gives timings."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.extras import how_to_install
from motiondb.files import read_bytes, read_text
from motiondb.stage.speech.engines import NoEngine

REPOSITORY = "rhasspy/piper-voices"
NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w{1,60})-(x_low|low|medium|high)")
_NOISE_VALUES = 262_147  # a prime, so that no two channels get the same noise


def require_piper() -> None:
    if not all(map(find_spec, ("piper", "onnx", "huggingface_hub"))):
        raise NoEngine(f"piper-tts is not installed. {how_to_install('speech')}")


def fetched(name: re.Match[str]) -> tuple[Path, Path]:
    """The model and settings of a published voice. Once they are cached, no request is made."""
    require_piper()
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def file(suffix: str) -> Path:
        inside = f"{name[2]}/{name[1]}/{name[3]}/{name[4]}/{name[0]}{suffix}"
        if isinstance(cached := hub.try_to_load_from_cache(REPOSITORY, inside), str):
            return Path(cached)
        # With no network this fails at once, where a download would try again for half a minute.
        url = hub.hf_hub_url(REPOSITORY, inside)
        hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
        return Path(hub.hf_hub_download(REPOSITORY, inside))

    try:
        settings = file(".onnx.json")
        return file(".onnx"), settings
    except RemoteEntryNotFoundError:
        remedy = "Check the name, or give the path of an .onnx file."
        raise MotiondbError(f"{REPOSITORY} has no voice '{name[0]}'. {remedy}") from None
    except Exception as error:  # the client passes on the errors of whichever HTTP library it has
        cause = f"the voice '{name[0]}' cannot be fetched from Hugging Face"
        remedy = "Check the connection, or give the path of an .onnx file."
        raise NoEngine(f"{cause} ({type(error).__name__}). {remedy}") from None


@lru_cache(maxsize=4)
def loaded(model: Path, settings: Path) -> Any:
    """A `PiperVoice`. Characters with one voice share it."""
    require_piper()
    import onnx
    import onnxruntime
    from piper import PiperConfig, PiperVoice
    from piper.patch_voice_with_alignment import add_alignment_output

    data, text = read_bytes(model), read_text(settings)
    try:
        config = PiperConfig.from_dict(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        remedy = "Use the .onnx.json file that came with the voice."
        raise MotiondbError(f"these are no settings of a piper voice. {remedy}", settings) from None
    if config.phoneme_type != "espeak":
        cause = "this voice does not use espeak's phonemes, so lips cannot follow it."
        raise MotiondbError(f"{cause} Choose another.", settings)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # its errors are raised as well
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        network = onnx.load_from_string(data)
        if len(network.graph.output) == 1:
            add_alignment_output(network)
        _fix_noise(network.graph)
        session = onnxruntime.InferenceSession(
            network.SerializeToString(), options, ["CPUExecutionProvider"]
        )
    except Exception:  # protobuf's and onnxruntime's errors share no other base
        raise MotiondbError("this is no piper voice. Download it again.", model) from None
    return PiperVoice(session, config)


def _fix_noise(graph: Any) -> None:
    """Read the model's noise from a table. A seed would not do: its state outlives a sentence."""
    from onnx.helper import make_node
    from onnx.numpy_helper import from_array

    noise = np.random.default_rng(0).standard_normal(_NOISE_VALUES, np.float32)
    constants = {"table": noise, "zero": np.int64(0), "one": np.int64(1)}
    for name, value in {**constants, "count": np.int64(_NOISE_VALUES)}.items():
        graph.initializer.append(from_array(np.asarray(value), f"noise/{name}"))
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "RandomNormalLike":
            like, out = node.input[0], node.output[0]
            steps = (
                make_node("Size", [like], [f"{out}/size"]),
                make_node("Shape", [like], [f"{out}/shape"]),
                make_node("Range", ["noise/zero", f"{out}/size", "noise/one"], [f"{out}/all"]),
                make_node("Mod", [f"{out}/all", "noise/count"], [f"{out}/places"]),
                make_node("Gather", ["noise/table", f"{out}/places"], [f"{out}/flat"]),
                make_node("Reshape", [f"{out}/flat", f"{out}/shape"], [out]),
            )
            del graph.node[index]
            for step in reversed(steps):
                graph.node.insert(index, step)
