from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def studio(
    database: Annotated[Path, typer.Argument(metavar="DB.h5", help="A database from build.")],
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. Whoever can reach it can use the studio.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=64535, metavar="N", help="If it is taken, the next free one.")
    ] = 8080,
) -> None:
    """Browse clips, direct a character and animate from video, in a web browser.

    Example: motiondb studio db.h5
    """
    from motiondb.errors import MotiondbError
    from motiondb.extras import how_to_install

    if find_spec("viser") is None:
        raise MotiondbError(f"the studio needs viser. {how_to_install('studio')}")

    from motiondb import open_database
    from motiondb_cli.studio.studio import Studio
    from motiondb_cli.workers import terminating_as_ctrl_c

    db = open_database(database)
    # Unwinding removes the uploads.
    with terminating_as_ctrl_c(), Studio(db, str(database), host, port) as opened:
        print(f"The studio is at {opened.address} until you press Ctrl-C.", flush=True)
        opened.run()
