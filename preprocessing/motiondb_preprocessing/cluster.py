"""Reaching a Dask cluster, and waiting for its work without hanging when it is lost."""

from __future__ import annotations

import hashlib
import logging
import socket
import time
import warnings
from collections.abc import Collection, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from motiondb.errors import MotiondbError, first_few
from motiondb.extras import how_to_install

if TYPE_CHECKING:
    from distributed import Client, Future

# Each trades a quick error against giving up on a cluster that is only slow.
ANSWER_SECONDS = 5.0  # for the scheduler to answer
FIRST_WORKER_SECONDS = 5.0  # for a worker to join, at the start
LAST_WORKER_SECONDS = 30.0  # for a worker to come back, once all are gone
SILENCE_SECONDS = 60.0  # for a scheduler that is at work to answer
LOOK_SECONDS = 0.5  # between looks at the cluster while no task ends

_STRANGER = "what listens there does not answer as one"
_PACKAGES = ("motiondb", "motiondb_preprocessing", "motiondb_datasets", "motiondb_cli")


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, which has workers that run this very code.

    Losing the scheduler within the block is a `MotiondbError`. Leaving it cancels what is left.
    """
    host, port = _host_and_port(address)
    if find_spec("distributed") is None:
        raise MotiondbError(f"a cluster needs Dask. {how_to_install('cluster')}")
    _knock(address, host, port)
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    with _quiet():
        try:
            client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False, name="motiondb")
        except Exception:  # whatever came of reading another service's answer
            raise _absent(address, _STRANGER) from None
        # The waits that are given up here are logged whenever Python collects them, also later.
        client.loop.asyncio_loop.set_exception_handler(lambda *_: None)
        try:
            _require_workers(client, FIRST_WORKER_SECONDS, "has no workers")
            _require_same_code(client)
            with client.as_current():
                yield client
        except KilledWorker:
            raise MotiondbError(
                "one task killed several workers in turn, perhaps for lack of memory. "
                "Give each worker more with --memory-limit."
            ) from None
        except (CancelledError, CommClosedError):
            raise _lost(address) from None
        except Exception as error:
            if client.status == "running" or isinstance(error, MotiondbError):
                raise
            raise _lost(address) from None
        finally:
            with suppress(Exception):
                client.close(timeout=1)


def finished(
    client: Client, futures: Collection[Future[Any]], seconds: float | None = None
) -> list[Future[Any]]:
    """Those that have ended. Waits for at least one, but no longer than about `seconds`.

    Dask itself would wait for ever on a cluster that has lost all its workers.
    """
    from distributed import wait

    began = time.monotonic()
    while futures and not any(future.done() for future in futures):
        with suppress(TimeoutError):
            wait(list(futures), min(seconds or LOOK_SECONDS, LOOK_SECONDS), "FIRST_COMPLETED")
            break
        threads(client)
        if seconds is not None and time.monotonic() - began >= seconds:
            break
    return [future for future in futures if future.done()]


def result(client: Client, future: Future[Any]) -> Any:
    """Waits for it, also if its worker dies before handing it over and it must be made again."""
    while True:
        with suppress(TimeoutError):
            return future.result(timeout=LAST_WORKER_SECONDS if future.done() else LOOK_SECONDS)
        threads(client)


def threads(client: Client) -> dict[str, int]:
    """How many each worker has, by its address. There is at least one worker."""
    return _require_workers(client, LAST_WORKER_SECONDS, "has lost all its workers")


@cache
def fingerprint() -> str:
    """Of motiondb's code. A worker keeps its first, as it also keeps the code that it loaded."""
    digest = hashlib.sha256()
    for name in _PACKAGES:
        spec = find_spec(name)
        for folder in (spec and spec.submodule_search_locations) or ():
            for file in sorted(Path(folder).rglob("*.py"), key=Path.as_posix):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        plain = not (parts.path or parts.query or parts.fragment or parts.username)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and plain:
            return parts.hostname, parts.port
    raise MotiondbError(
        f"'{address}' is no scheduler's address. Give the one that `dask scheduler` prints, "
        "like tcp://HOST:8786."
    )


def _knock(address: str, host: str, port: int) -> None:
    """Dask would keep trying a closed port, and wait for ever on a service that says nothing."""
    try:
        line = socket.create_connection((host, port), ANSWER_SECONDS)
    except (OSError, UnicodeError) as error:
        raise _absent(address, getattr(error, "strerror", None) or "no answer") from None
    with line, suppress(OSError):
        # Unless TLS comes first, Dask begins with the length of a short greeting, in 8 bytes.
        if address.startswith("tls:") or 0 < int.from_bytes(line.recv(8), "little") < 2**16:
            return
    raise _absent(address, _STRANGER)


def _absent(address: str, cause: str) -> MotiondbError:
    return MotiondbError(
        f"there is no Dask scheduler at {address}: {cause}. "
        "Start one with `dask scheduler`, and give the address that it prints."
    )


def _lost(address: str) -> MotiondbError:
    return MotiondbError(f"the scheduler at {address} was lost. Start it and try again.")


def _require_workers(client: Client, seconds: float, fault: str) -> dict[str, int]:
    if client.scheduler is None:  # it has given up on its connection
        raise CancelledError
    address, deadline = client.scheduler.address, time.monotonic() + seconds
    while True:
        try:  # a machine that loses power closes no connection
            if found := client.sync(client.scheduler.ncores, callback_timeout=SILENCE_SECONDS):
                return found
        except (OSError, AttributeError):
            raise _lost(address) from None
        if time.monotonic() >= deadline:
            raise MotiondbError(
                f"the cluster at {address} {fault}. Start some with `dask worker {address}`."
            )
        time.sleep(0.1)


def _require_same_code(client: Client) -> None:
    def theirs() -> str | None:  # a local function is sent whole, so it runs without motiondb
        import importlib

        try:
            return importlib.import_module("motiondb_preprocessing.cluster").fingerprint()
        except ImportError:
            return "other" if importlib.util.find_spec("motiondb") else None

    # The scheduler unpacks each task, and so imports motiondb too.
    found = {"the scheduler": client.run_on_scheduler(theirs)}
    found |= {f"worker {name}": one for name, one in client.run(theirs, on_error="ignore").items()}
    if lacking := [name for name, one in found.items() if one is None]:
        raise MotiondbError(
            f"motiondb is not installed on {first_few(lacking, 3)}. "
            "Install it there, with its [cluster] extra, and start it again."
        )
    if differing := [name for name, one in found.items() if one != fingerprint()]:
        raise MotiondbError(
            f"another version of motiondb runs on {first_few(differing, 3)}. "
            "Install this one there, and start it again."
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each fault that is reported here in a line."""
    from distributed.versions import VersionMismatchWarning

    names = ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio")
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
