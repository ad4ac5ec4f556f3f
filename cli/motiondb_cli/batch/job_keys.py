"""The keys of a [[job]] table, turned into a command line and the files that it names."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import clip_file, numbered, piece_file, plan_beside, sidecar_beside
from motiondb.formats.toml_tables import listed
from motiondb_cli.batch.job import Folder, Job
from motiondb_cli.folders import names_folder
from motiondb_cli.options import MOST_TAKES

NOT_JOBS = ("batch", "demo", "datasets", "studio")
# A flag that names a file goes in one of these two, so that jobs wait for it and resume sees it.
READ_KEYS = (
    *("inputs", "path", "curves", "stick", "skeleton", "rig", "labels"),
    *("keys", "keypoints", "like", "from", "via", "controls", "parameters"),
    *("character", "background", "over", "probe"),
)
WRITTEN_KEYS = ("output", "report", "graph", "features")
_LOWER_CASE_KEYS = ("method", "root-motion", "format", "standing", "layout")
_PLAN_ENDING, _SIDECAR_ENDING = (beside("_").name[1:] for beside in (plan_beside, sidecar_beside))
_RANGE = re.compile(r"[-+.\d ]*:[-+.\d :]+")


def normal_key(key: str) -> str:
    return key.strip("- ").lower().replace("_", "-")


def normal(table: Mapping[str, Any]) -> dict[str, Any]:
    return {normal_key(key): value for key, value in table.items()}


def flags_of(command: Any) -> dict[str, Any]:
    """Each long option by its name."""
    return {
        name[2:]: parameter
        for parameter in command.params
        for name in parameter.opts
        if name.startswith("--")
    }


def file_name(key: str, value: object) -> str:
    """As a shell would pass it, also if the jobs file was written on Windows."""
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise MotiondbError(f"'{key}' holds {value!r}. Give a file's name, in quotes.")
    if os.name != "nt" and re.match(r"\s*([a-zA-Z]:[\\/]|\\\\)", value):
        raise MotiondbError(f"'{value}' is on a Windows drive. Give its path from the jobs file.")
    name = value.strip().replace("\\", "/")
    return str(Path.home() / name[2:]) if name.startswith("~/") else name


def tidied(key: str, value: object) -> Any:
    """The value, with any names of files in it as a shell would pass them."""
    if key in READ_KEYS and isinstance(value, list):
        return [file_name(key, name) for name in value]
    return file_name(key, value) if key in READ_KEYS + WRITTEN_KEYS else value


class Keys:
    """Fills in the jobs of one table. What they have in common is worked out once."""

    def __init__(
        self, command: str, flags: Mapping[str, Any], folder: Folder, *, sweeping: bool
    ) -> None:
        self.command, self.flags, self.folder, self.sweeping = command, flags, folder, sweeping
        self._known: dict[tuple[str, str], tuple[list[str], list[str]]] = {}

    def knows(self, key: str) -> bool:
        return key == "inputs" or key in self.flags or f"no-{key}" in self.flags

    def fill_outputs(self, job: Job, settings: Mapping[str, Any]) -> None:
        """Apart from the rest, so that jobs are skipped which need those of a faulty table."""
        inputs = listed(settings.get("inputs"))
        job.inputs = tuple(name for name in inputs if isinstance(name, str))
        names = [settings[key] for key in WRITTEN_KEYS if key in settings]
        job.output = settings.get("output")
        job.fills_folder = (
            self.command == "convert"
            and job.output is not None
            and names_folder(self.folder.joined(job.output), settings.get("format"))
        )
        if job.output and not job.fills_folder:
            stem = os.path.splitext(job.output)[0]  # noqa: PTH122 (as in job.py)
            stems, takes = [stem], settings.get("takes")
            if isinstance(takes, int) and 0 < takes <= MOST_TAKES:
                numbers = range(1, takes + 1)
                names = [str(numbered(Path(name), number)) for name in names for number in numbers]
                stems = [f"{stem}_{number}" for number in numbers]
            if self.command in ("query", "match"):
                names += [own + _PLAN_ENDING for own in stems]
            if settings.get("sidecar") is True:
                names += [own + _SIDECAR_ENDING for own in stems]
        job.writes = tuple(map(self.folder.real, names))

    def fill(self, job: Job, settings: Mapping[str, Any]) -> None:
        if not job.inputs:
            raise MotiondbError('inputs must list file names. Write it like inputs = ["walk.bvh"].')
        arguments, reads = [self.command], []
        for key in sorted(settings):
            value = settings[key]
            if key == "output" and key in self.flags:
                arguments.append(f"--output={value}")
                continue
            if (known := self._known.get(asked := (key, repr(value)))) is None:
                known = self._known[asked] = self._arguments(key, value), self._reads(key, value)
            arguments += known[0]
            reads += known[1]
        job.arguments, job.reads = (*arguments, "--", *job.inputs), tuple(reads)
        for path in (path for path in job.writes if path in reads):
            job.writes = ()  # the file stays as it is, so other jobs may read it
            cause = f"it would overwrite its input '{Path(path).name}'."
            raise MotiondbError(f"{cause} Choose another output.")

    def _reads(self, key: str, value: Any) -> list[str]:
        if key == "prop":
            from motiondb_cli.settings import prop_file

            props = (prop_file(str(text))[0] for text in listed(value))
            return self._reads("character", [str(file) for file in props if file])
        paths = []
        for name in listed(value) if key in READ_KEYS else ():
            path = self.folder.joined(name)
            if "@" in name or "#" in name:
                path = str(clip_file(piece_file(path)[0])[0])
            if "*" in name and not os.path.lexists(path):
                whole = " To build from them all, name their folder." * (self.command == "build")
                raise MotiondbError(f"'{name}' is a glob. {_sweep_it(key, name)}{whole}")
            paths.append(self.folder.real(path))
            if key == "keypoints":  # a folder has a file for each frame
                paths += [self.folder.real(str(one)) for one in sorted(Path(path).glob("*.json"))]
            elif key == "keys":
                from motiondb.decode.keys_file import files_named

                paths += [self.folder.real(str(file)) for file in files_named(Path(path))]
            elif key == "inputs" and self.command == "layer":
                from motiondb.control.layers import layers_file

                named = layers_file.files_named(Path(path))
                paths += [self.folder.real(str(file)) for file in named]
            elif key == "inputs" and self.command == "play":
                from motiondb.stage.script.script import files_in

                paths += [self.folder.real(str(file)) for file in files_in(Path(path))]
        return paths

    def _arguments(self, key: str, value: object) -> list[str]:
        if key == "inputs":
            return []
        if key not in self.flags and f"no-{key}" in self.flags and isinstance(value, bool):
            key, value = f"no-{key}", not value
        if key not in self.flags:
            known = ["inputs", "sweep", *self.flags]
            raise MotiondbError(f"{self.command} has no '{key}'. {suggestion(key, known)}")
        if key == "live":
            raise MotiondbError("a job cannot be live. Give it a file to play from.")
        if key == "weights" and isinstance(value, dict):
            value = [f"{group}={weight}" for group, weight in value.items()]
        option = self.flags[key]
        items = listed(value)
        texts = [str(item) if key in READ_KEYS else str(item).strip() for item in items]
        texts = [text.lower() for text in texts] if key in _LOWER_CASE_KEYS else texts
        # A list for a flag that takes free text is that text's parts, as in `columns`.
        texts = texts if option.multiple else [",".join(texts)]
        names_file = key in READ_KEYS + WRITTEN_KEYS
        refusal = None if names_file else _refusal(texts, option)
        several = len(items) > 1 and not option.multiple
        if (several and (refusal or names_file)) or (refusal and _RANGE.fullmatch(str(value))):
            raise MotiondbError(f"'{key}' takes one value. {_sweep_it(key, value)}")
        if option.is_flag != isinstance(value, bool) or isinstance(value, dict):
            wanted = "true or false" if option.is_flag else "a number or a text"
            raise MotiondbError(f"'{key}' is {value!r}. Give {wanted}.")
        if option.is_flag:
            return [f"--{key}"] if value else []
        if refusal and self.sweeping:  # or else each of its jobs would fail in turn
            raise MotiondbError(f"'{key}' is {value!r}: {refusal}. Correct it.")
        return [f"--{key}={text}" for text in texts]


def _refusal(texts: list[str], option: Any) -> str | None:
    """Why the command line would not take these values of an option."""
    try:
        option.process_value(
            typer.Context(TyperCommand("job")), texts if option.multiple else texts[0]
        )
    except typer.BadParameter as error:
        return error.message.replace("Value error, ", "").rstrip(".")
    except MotiondbError:  # a number out of range fails only the jobs that have it
        pass
    return None


def _sweep_it(key: str, value: object) -> str:
    shown = json.dumps(value, ensure_ascii=False, default=str)
    shown = shown if len(shown) <= 60 else "[...]"
    return (
        f"For a job with each, write sweep = {{ {key} = {shown} }} and put {{{key}}} in the output."
    )
