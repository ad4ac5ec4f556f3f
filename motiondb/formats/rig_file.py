"""The rig file: TOML that overrules what is detected."""

from __future__ import annotations

from dataclasses import replace

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, read_toml
from motiondb.motion.rig import Rig
from motiondb.motion.skeleton import ROLES
from motiondb.motion.space import metres_per_unit

_NOTHING_GIVEN = Rig()


def given_rig(units: str | float | None, up: str | None, file: PathLike | None) -> Rig:
    """What a rig file says, overruled by the units and up axis where those are given."""
    rig = _NOTHING_GIVEN if file is None else _read_rig(file)
    if units is not None:
        rig = replace(rig, metres=metres_per_unit(units))
    if up is not None:
        rig = replace(rig, up=up.strip().lower().removeprefix("+"))
    return rig


def _read_rig(path: PathLike) -> Rig:
    table = {key.lower(): value for key, value in read_toml(path).items()}
    roles = table.get("roles", {})
    try:
        if not isinstance(roles, dict):
            raise MotiondbError(
                'roles must be a table. Write [roles], then lines like head = "Head".'
            )
        roles = {role.lower(): str(name) for role, name in roles.items()}
        for kind, given, known in (
            ("key", table, ("units", "up", "roles")),
            ("role", roles, ROLES),
        ):
            for name in given:
                if name not in known:
                    raise MotiondbError(f"no {kind} '{name}'. {suggestion(name, known)}")
        up = str(table["up"]) if "up" in table else None
        return replace(given_rig(table.get("units"), up, None), roles=roles)
    except MotiondbError as error:
        raise MotiondbError(str(error), path) from None
