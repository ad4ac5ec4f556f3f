"""One HTTP request, bounded in time and size."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions
from urllib3.util import Retry, parse_url

from motiondb.errors import MotiondbError

MAX_BYTES = 2**26  # several times a long take
SLOWEST_BYTES_PER_SECOND = 4096  # lower bears worse lines, but also waits longer on a trickle
MAX_REDIRECTS = 5
_HEADERS = {"User-Agent": "motiondb", "Accept-Encoding": "gzip"}


class TransferError(Exception):
    """A try that failed. The next may work, after `pause` seconds if the server asks for that."""

    pause = 0.0


class RefusedError(TransferError):
    """Another try would end the same way."""


class StalledError(TransferError):
    """The time ran out."""


class UnreachableError(TransferError):
    """There is no connection, whatever the file."""


@dataclass(frozen=True)
class Body:
    data: bytes
    whole: bool  # the server marked its end, so the line did not just drop


def is_web_address(url: str) -> bool:
    try:
        parts = parse_url(url)
    except exceptions.LocationParseError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.host)


class Client:
    """Keeps connections open between requests. Threads may share one."""

    def __init__(self, url: str, timeout: float, connections: int) -> None:
        self._timeout = timeout
        self._pool = _pool(url, connections)
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()
        self._pool.clear()

    def get(self, url: str) -> Body | None:
        """None if the server has no such file."""
        result: Future[Body | None] = Future()
        data, start = bytearray(), time.monotonic()

        def spare_seconds() -> float:
            earned = len(data) / SLOWEST_BYTES_PER_SECOND
            return start + 2 * self._timeout + earned - time.monotonic()

        def work() -> None:
            try:
                result.set_result(self._receive(url, data, abandoned))
            except Exception as error:
                result.set_exception(error)

        # A socket's timeout covers neither a name lookup nor a trickle, so watch from outside.
        abandoned = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        while not wait([result], max(spare_seconds(), 0)).done:
            if spare_seconds() <= 0:
                abandoned.set()
                raise StalledError("the download was too slow")
        try:
            return result.result()
        except (exceptions.HTTPError, OSError) as error:
            raise self._explained(error) from None

    def _receive(self, url: str, data: bytearray, abandoned: threading.Event) -> Body | None:
        for _ in range(MAX_REDIRECTS + 1):
            response = self._pool.request(
                "GET", url, timeout=self._timeout, retries=False, preload_content=False
            )
            try:
                whole = response.length_remaining is not None or response.chunked
                if response.status == 200:
                    self._read(response, data, abandoned)
                    return Body(bytes(data), whole)
                if whole and (response.length_remaining or 0) < 2**16 and not response.chunked:
                    response.drain_conn()  # which lets the connection serve the next request
            finally:
                response.close()
                response.release_conn()
            if response.status in (404, 410):
                return None
            if not (location := response.get_redirect_location()):
                raise _status_error(response)
            url = _redirected(url, location)
        raise RefusedError("the server redirects without end")

    def _read(
        self, response: urllib3.BaseHTTPResponse, data: bytearray, abandoned: threading.Event
    ) -> None:
        while len(data) + (response.length_remaining or 0) <= MAX_BYTES:
            if abandoned.is_set() or self.closed.is_set():
                raise RefusedError("the download was stopped")
            if not (chunk := response.read1(2**16)):
                return
            data += chunk
        raise RefusedError(f"the file is over the limit of {MAX_BYTES / 2**20:g} MiB")

    def _explained(self, error: Exception) -> TransferError:
        match error:
            case exceptions.NameResolutionError():
                return UnreachableError("the host's name was not found")
            case exceptions.NewConnectionError() | exceptions.ConnectTimeoutError():
                return UnreachableError("no connection could be made")
            case exceptions.ProxyError():
                return UnreachableError("the proxy made no connection")
            case exceptions.SSLError():
                return TransferError(f"the secure connection failed ({str(error)[:120]})")
            case exceptions.TimeoutError() | TimeoutError():
                return StalledError(f"nothing came for {self._timeout:g} s")
        return TransferError("the download broke off")


def _pool(url: str, connections: int) -> urllib3.PoolManager:
    parts = parse_url(url)
    proxy = getproxies().get(parts.scheme or "")
    if not proxy or proxy_bypass(parts.netloc or ""):
        return urllib3.PoolManager(headers=_HEADERS, maxsize=connections)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not is_web_address(proxy):
        raise MotiondbError(f"{parts.scheme}_proxy names no HTTP proxy. Correct it or unset it.")
    login = parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, headers=_HEADERS, proxy_headers=headers, maxsize=connections)


def _redirected(url: str, location: str) -> str:
    try:
        target = urljoin(url, location)
    except ValueError:
        target = ""
    if not is_web_address(target):
        raise RefusedError("the server redirects to an address that is not http or https")
    if (parse_url(url).scheme, parse_url(target).scheme) == ("https", "http"):
        raise RefusedError("the server redirects from https to http")
    return target


def _status_error(response: urllib3.BaseHTTPResponse) -> TransferError:
    passing = response.status in (408, 425, 429) or response.status >= 500
    error = (TransferError if passing else RefusedError)(f"the server gave HTTP {response.status}")
    try:
        error.pause = Retry().get_retry_after(response) or 0.0
    except (exceptions.InvalidHeader, ValueError, OverflowError):
        error.pause = 0.0
    return error
