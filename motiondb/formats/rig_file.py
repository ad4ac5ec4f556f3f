"""The rig file: TOML that overrules what is detected."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace

from motiondb.errors import MotiondbError, in_file, suggestion
from motiondb.files import PathLike, check_output, write_text
from motiondb.formats.toml_text import read_toml
from motiondb.motion.rig import Rig
from motiondb.motion.skeleton import ROLES, Skeleton
from motiondb.motion.space import UNITS, metres_per_unit

_KEYS = ("units", "up", "floor", "feet", "roles", "follow")
_NOTHING_GIVEN = Rig()


def given_rig(units: str | float | None, up: str | None, file: PathLike | None) -> Rig:
    """What a rig file says, overruled by the units and up axis where those are given."""
    flags = _NOTHING_GIVEN
    if units is not None or up is not None:
        metres = None if units is None else metres_per_unit(units)
        flags = Rig(metres, up if up is None else up.strip().lower().removeprefix("+") or "?")
    if file is None:
        return flags
    rig = _read_rig(file)
    otherwise = replace(flags, follow=rig.follow)
    return replace(
        rig, metres=flags.metres or rig.metres, up=flags.up or rig.up, otherwise=otherwise
    )


def _read_rig(path: PathLike) -> Rig:
    table = {key.strip().lower(): value for key, value in read_toml(path).items()}
    roles, follow, feet = table.get("roles", {}), table.get("follow", {}), table.get("feet", [])
    with in_file(path):
        if not isinstance(roles, dict) or not isinstance(follow, dict):
            raise MotiondbError('roles and follow are tables. Write [roles], then head = "Head".')
        if not isinstance(feet, list):
            raise MotiondbError('feet is a list. Write it like feet = ["PawL", "PawR"].')
        roles = {role.strip().lower(): str(name).strip() for role, name in roles.items()}
        for kind, given, known in (("key", table, _KEYS), ("role", roles, ROLES)):
            for name in given:
                if name not in known:
                    raise MotiondbError(f"no {kind} '{name}'. {suggestion(name, known)}")
        floor = table.get("floor")
        if floor is not None and not (isinstance(floor, int | float) and abs(floor) < 1e6):
            raise MotiondbError("floor is its height in metres. Write it like floor = 0.")
        up = str(table["up"]) if "up" in table else None
        return replace(
            given_rig(str(table["units"]) if "units" in table else None, up, None),
            roles=roles,
            floor=floor,
            feet=tuple(dict.fromkeys(map(str, feet))),
            follow=tuple((name, str(leader)) for name, leader in follow.items()),
        )


def write_rig(skeleton: Skeleton, basis: Mapping[str, str], path: PathLike) -> None:
    """What is known of `skeleton`, for the user to correct. `basis` tells what each rests on."""
    check_output(path, (".toml",))

    def quoted(name: str) -> str:
        return json.dumps(name, ensure_ascii=False).replace("\x7f", "\\u007f")

    def off(key: str) -> str:
        return "" if basis.get(key) == "given" else "# "

    def why(key: str) -> str:
        return f"  # {basis[key]}" if key in basis else ""

    space, names = skeleton.space, skeleton.names
    unit = quoted(space.unit_name) if space.unit_name in UNITS else space.metres
    lines = [
        "# Correct what is wrong, and give this file to --rig. Whatever is left out is detected.",
        "# The next three are detected for each file. Remove a # to set one for all.",
        f"{off('units')}units = {unit}{why('units')}",
        f"{off('up')}up = {quoted(space.up)}{why('up')}",
        "# floor = 0  # its height in metres",
        "# For a body that is no biped: the last joint of each leg, to be planted.",
        f"feet = [{', '.join(quoted(names[joint]) for joint in skeleton.feet)}]",
        f"\n[roles]{why('roles')}",
        *(
            f"{r} = {quoted(names[skeleton.roles[r]] if r in skeleton.roles else '')}"
            for r in ROLES
        ),
        "\n[follow]  # in retargeting, a joint on the left turns as the joint or role on the right",
        *(f"{quoted(joint)} = {quoted(leader)}" for joint, leader in skeleton.follow),
    ]
    write_text(path, "\n".join(lines) + "\n")
