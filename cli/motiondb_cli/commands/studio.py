from __future__ import annotations

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from motiondb_cli import options, usage


def studio(
    database: options.DatabaseFile,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. Whoever can reach it can use the studio.")
    ] = "127.0.0.1",
    port: Annotated[
        int,
        Option(
            callback=usage.between(0, 64535),
            metavar="N",
            help="Listen on this, or on the next free one.",
        ),
    ] = 8080,
) -> None:
    """Browse clips, direct and animate from video, in a browser.

    Examples:
      motiondb studio db.h5
      motiondb studio db.h5 --port 9000
    """
    from motiondb.errors import MotiondbError
    from motiondb.extras import how_to_install

    if find_spec("viser") is None:
        raise MotiondbError(f"the studio needs viser. {how_to_install('studio')}")

    from motiondb import open_database
    from motiondb_cli.process import terminating_as_ctrl_c
    from motiondb_cli.studio.studio import Studio

    db = open_database(database)
    # Unwinding removes the uploads.
    with terminating_as_ctrl_c(), Studio(db, str(database), host, port) as opened:
        print(f"The studio is at {opened.address} until you press Ctrl-C.", flush=True)
        opened.run()
