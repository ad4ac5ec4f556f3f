"""viser's server, behind the checks that it lacks: who may connect, and how much they may send.

This is the only file that reaches into viser, and the reason why its version is pinned.
"""

from __future__ import annotations

import io
import ipaddress
import logging
import socket
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server
from viser import _messages as messages

from motiondb import MotiondbError, MotiondbWarning

MOST_UPLOAD_BYTES = 256 * 2**20
# The page may talk to nothing but its own server, and no other page may frame it.
POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
)


def open_server(host: str, port: int) -> viser.ViserServer:
    _require_listenable(host)
    serve, guarded = websockets.asyncio.server.serve, []

    def checked_serve(*arguments: Any, **options: Any) -> Any:
        guarded.append(True)
        quiet = logging.Logger("studio", logging.CRITICAL)  # a page served is a "failed" handshake
        options.update(process_request=_answerer(host), logger=quiet)
        return serve(*arguments, **options)

    with patch("websockets.asyncio.server.serve", checked_serve), redirect_stdout(io.StringIO()):
        server = viser.ViserServer(host, port, "motiondb studio", verbose=False)
    if not guarded:
        close_server(server)
        raise MotiondbError("this viser cannot be guarded. Install viser 1.1.1 in its place.")
    server._websock_server.unregister_handler(messages.ShareUrlRequest)  # it opens a public tunnel
    return server


def close_server(server: viser.ViserServer) -> None:
    with redirect_stdout(io.StringIO()):
        server.stop()


def identity(handle: viser.GuiTextHandle) -> str:
    """What page.js calls an input by."""
    return handle._impl.uuid


def limit_uploads(server: viser.ViserServer, refused: Callable[[str], None]) -> None:
    """An upload is dropped as soon as it declares or sends too much. A page has one at a time."""
    wire, states = server._websock_server, server.gui._current_file_upload_states

    def started(client: int, message: messages.FileTransferStartUpload) -> None:
        for key in [key for key, state in states.items() if state["client_id"] == client]:
            if key != message.transfer_uuid:
                del states[key]
        if message.size_bytes > MOST_UPLOAD_BYTES and message.transfer_uuid in states:
            refused(states.pop(message.transfer_uuid)["filename"])

    def continued(_: int, message: messages.FileTransferPart) -> None:
        state = states.get(message.transfer_uuid)
        if state and state["transferred_bytes"] > state["total_bytes"]:
            refused(states.pop(message.transfer_uuid)["filename"])

    # These run after viser's own handlers.
    wire.register_handler(messages.FileTransferStartUpload, started)
    wire.register_handler(messages.FileTransferPart, continued)


def _require_listenable(host: str) -> None:
    """viser waits for ever on an address that it cannot bind."""
    try:
        family, *_, address = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        with socket.socket(family) as probe:
            probe.bind(address)
    except (OSError, UnicodeError):
        remedy = "Give --host an address of this machine, or leave it out."
        raise MotiondbError(f"the studio cannot listen on '{host}'. {remedy}") from None
    if not ipaddress.ip_address(address[0]).is_loopback:
        risk = f"the studio has no password. Whoever can reach {host} can download your capture."
        warnings.warn(risk, MotiondbWarning, stacklevel=2)


def _answerer(host: str) -> Callable[[Any, Any], Any]:
    names = {"localhost", host.lower(), socket.gethostname().lower()}

    def answer(connection: Any, request: Any) -> Any:
        asked = ",".join(request.headers.get_all("Host"))
        if not _is_ours(asked, names):
            return connection.respond(HTTPStatus.FORBIDDEN, "Use the address that was printed.\n")
        if "Upgrade" in request.headers:
            if request.headers.get_all("Origin") in ([f"http://{asked}"], [f"https://{asked}"]):
                return None
            return connection.respond(HTTPStatus.FORBIDDEN, "Only the studio's page may connect.\n")
        # A query could point viser's page at another server or a recording, which can run scripts.
        if request.path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "The studio is at /\n")
        response = connection.respond(HTTPStatus.OK, _page())
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = "text/html; charset=utf-8"
        response.headers["Content-Security-Policy"] = POLICY
        return response

    return answer


def _is_ours(header: str, names: set[str]) -> bool:
    """Another site can point a name of its own at this machine, but cannot be a bare address."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name in names or bool(ipaddress.ip_address(name).version)
    except ValueError:
        return False


@cache
def _page() -> str:
    page = files("viser").joinpath("client/build/index.html").read_text("utf-8")
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    before, end, after = page.rpartition("</body>")
    return f"{before}<style>{style}</style><script>{script}</script>{end}{after}"
