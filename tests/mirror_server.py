"""A loopback mirror that can be told to misbehave, and the fixture that aims `fetch` at it."""

import gzip
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import motiondb
from motiondb_datasets import gait, remote

INDEX = "cmu-mocap-index-text.txt"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server, name = self.server, self.path.rpartition("/")[2]
        server.asked.append(name)
        server.ports.add(self.client_address[1])
        script = server.faults.get(name)
        fault = script.pop(0) if isinstance(script, list) and script else script or server.always
        with suppress(OSError):
            (fault or serve)(self, server.files.get(self.path[1:]))

    def reply(self, status, body=b"", length=True, **headers):
        self.send_response(status)
        if length:
            self.send_header("Content-Length", len(body) if length is True else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = length is not True

    def log_message(self, *_):
        pass


def serve(handler, data):
    handler.reply(404, b"Not Found") if data is None else handler.reply(200, data)


def zipped(handler, data):
    handler.reply(200, gzip.compress(data), Content_Encoding="gzip")


def status(code, **headers):
    return lambda handler, _: handler.reply(code, **headers)


def sends(body, **options):
    return lambda handler, _: handler.reply(200, body, **options)


def cut(stop, length=None):
    """Sends data[:stop]. `length` is "full" for the file's, "own" for the part's, or None."""

    def fault(handler, data):
        part = data[: stop(data)]
        handler.reply(200, part, {"full": len(data), "own": True, None: False}[length])

    return fault


def hang_up(handler, _):
    handler.close_connection = True


def silence(handler, _):
    handler.server.stalling.set()
    handler.server.over.wait()
    handler.close_connection = True


def stall(handler, data):
    handler.reply(200, data[:100], len(data))
    silence(handler, data)


def trickle(start):
    def fault(handler, _):
        handler.close_connection = True
        handler.wfile.write(start)
        while not handler.server.over.wait(0.01):
            handler.wfile.write(b"a")

    return fault


class Mirror(ThreadingHTTPServer):
    """`faults` maps a file's name to a fault, or to a list of one for each request."""

    request_queue_size = 64

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.always = files, {}, None
        self.asked, self.ports = [], set()
        self.over, self.stalling = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, *_):
        pass

    def stop(self):
        self.over.set()
        self.shutdown()
        self.server_close()


@pytest.fixture(scope="session")
def takes(tmp_path_factory):
    path, takes = tmp_path_factory.mktemp("takes") / "take.bvh", {}
    for name, speed in (("016/16_01", 1.0), ("016/16_11", 1.3), ("005/05_02", 3.0)):
        motiondb.save(gait(speed=speed, seconds=1.5).motion, path)
        takes[f"data/{name}.bvh"] = path.read_bytes()
    return takes


@pytest.fixture(autouse=True)
def mirror(takes, tmp_path, monkeypatch):
    """No test that imports this can reach another host, or the user's cache."""
    server = Mirror(dict(takes))
    monkeypatch.setenv("MOTIONDB_CMU_URL", server.url)
    monkeypatch.setenv("MOTIONDB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(remote, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.chdir(tmp_path)
    yield server
    server.stop()
