"""The public names and flags as plain data, and how a later set of them breaks an earlier one."""

import dataclasses
import inspect
import re
import typing

import reference
from motiondb_cli.app import program

Kind = inspect.Parameter
BY_PLACE = (Kind.POSITIONAL_ONLY, Kind.POSITIONAL_OR_KEYWORD)
REQUIRED = "required"


def _call(signature):
    parameters = signature.parameters.values()
    named = [one for one in parameters if one.kind not in (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)]
    return {
        "order": [one.name for one in parameters if one.kind in BY_PLACE],
        "takes more": any(one.kind == Kind.VAR_POSITIONAL for one in parameters),
        "arguments": {one.name: reference.default_of(one) or REQUIRED for one in named},
    }


def _has_attribute(kind, name):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return (
        hasattr(kind, name)
        or name in (field.name for field in fields)
        or re.search(rf"self\.{name}\b[^=\n(]* = ", inspect.getsource(kind))
    )


def python_names():
    found = {}
    for entry in (entry for entries in reference.topics().values() for entry in entries):
        whole = f"{entry.package}.{entry.name}"
        found[whole] = {} if entry.signature is None else _call(entry.signature)
        for name in entry.members:
            assert _has_attribute(entry.value, name), f"{whole} has no {name}"
            member = getattr(entry.value, name, None)
            called = callable(member)
            found[f"{whole}.{name}"] = _call(reference.signature_of(member)) if called else {}
    return found


def _choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    return [word for inner in typing.get_args(hint) for word in _choices(inner)]


def command_lines(command=None, words="motiondb"):
    command = command or program()
    flags, places = {}, []
    hints = typing.get_type_hints(command.callback) if command.params else {}
    for parameter in command.params:
        default = REQUIRED if parameter.required else repr(parameter.default)
        if parameter.param_type_name == "argument":
            places.append(parameter)
            flags[f"argument {len(places)}"] = default
            continue
        for flag in (*parameter.opts, *parameter.secondary_opts):
            flags[flag] = default
            flags |= {f"{flag} {word}": "allowed" for word in _choices(hints[parameter.name])}
    found = {words: {"takes more": any(one.nargs < 0 for one in places), "arguments": flags}}
    for name, inner in getattr(command, "commands", {}).items():
        found |= command_lines(inner, f"{words} {name}")
    return found


def breaks(old, new):
    """Each way in which a program for `old` may fail with `new`. Additions are none."""
    for name, was in old.items():
        if (now := new.get(name)) is None:
            yield f"{name} is gone"
        elif was and not now:
            yield f"{name} can no longer be called"
        elif was:
            yield from (f"{name}: {fault}" for fault in _breaks_of_call(was, now))


def _breaks_of_call(was, now):
    order = was.get("order", [])
    if now.get("order", [])[: None if was["takes more"] else len(order)] != order:
        yield "the order of its arguments has changed"
    if was["takes more"] and not now["takes more"]:
        yield "it no longer takes any number of arguments"
    for name, default in was["arguments"].items():
        if name not in now["arguments"]:
            yield f"{name} is gone"
        elif default not in (REQUIRED, now["arguments"][name]):
            yield f"the default of {name} has changed"
    for name, default in now["arguments"].items():
        if default == REQUIRED and name not in was["arguments"]:
            yield f"{name} is new and required"
