"""HTTP within limits, behind a guard that keeps a page from steering us to a private address.

The guard is `refusal`, a pure function. It is asked before a name is looked up and again with the answers, at every
redirect, and the connection goes to an address that it has seen, so a second DNS answer cannot differ from the first.
"""

import contextlib
import http.client
import ipaddress
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Optional, Union
from urllib.parse import quote, urljoin, urlsplit

from .decoding import MAX_BYTES
from .model import VERSION, SeoError, Settings

MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_LOCAL_SUFFIXES = (".localhost", ".local", ".test", ".internal", ".lan", ".home.arpa")
_URL_SAFE = "%/:?#[]@!$&'()*+,;="
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_Address = Union[ipaddress.IPv4Address, ipaddress.IPv6Address]


class Refused(SeoError):
    """The guard said no, so nothing is known of the URL."""


class EndlessRedirects(SeoError):
    """The URL leads to no page within MAX_REDIRECTS."""


@dataclass(frozen=True)
class Response:
    """What a URL or a file gave. A file has no status."""

    url: Optional[str]
    body: bytes
    status: Optional[int] = None
    headers: tuple[tuple[str, str], ...] = ()
    redirects: tuple[str, ...] = ()

    def all(self, header: str) -> list[str]:
        return [value for name, value in self.headers if name == header]

    def first(self, header: str) -> str:
        return next(iter(self.all(header)), "")


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def endpoint(url: str) -> Optional[tuple[str, int]]:
    """The host and port of a well-formed HTTP URL."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode("ascii"), parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not host or " " in host or not host.isprintable():
        return None
    return host.rstrip("."), port or (443 if parts.scheme == "https" else 80)


def refusal(url: str, answers: Sequence[str], given: Optional[str], allow_external: bool) -> Optional[str]:
    """Why `url`, whose name resolves to `answers`, may not be read; None if it may.

    `given` is the URL that the user gave. Its own host and port may be private, but only if it is written as an
    address or a local name: whoever owns a public name can point it anywhere.
    """
    place = endpoint(url)
    if place is None:
        return "only well-formed http and https URLs are read"
    host = place[0]
    if not allow_external and not _is_loopback(host):
        return "--offline allows only files and loopback"
    own = given is not None and _is_local(host) and _same_service(place, endpoint(given))
    for address in filter(None, map(_address, (host, *answers))):
        if address.is_link_local or address.is_multicast:
            return f"{address} is a link-local or multicast address"
        if not allow_external and not address.is_loopback:
            return f"--offline allows only files and loopback, and {host} is {address}"
        if not own and not _is_public(address):
            return f"{address} is a private address, read only if you give it yourself as an address or a local name"
    return f"{host} is this machine, and you did not give it" if _is_loopback(host) and not own else None


def _address(text: str) -> Optional[_Address]:
    """The address, or the IPv4 address that it is a wrapping of."""
    try:
        address = ipaddress.ip_address(text.partition("%")[0])
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv4Address):
        return address
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: _Address) -> bool:
    site_local = isinstance(address, ipaddress.IPv6Address) and address.is_site_local
    return address.is_global and not address.is_reserved and not site_local


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.rpartition(".")[2] == "localhost"


def _is_local(host: str) -> bool:
    return _address(host) is not None or "." not in host or host.endswith(_LOCAL_SUFFIXES)


def _same_service(place: tuple[str, int], given: Optional[tuple[str, int]]) -> bool:
    return place == given or (place[1] == 443 and given == (place[0], 80))


def resolve(host: str, port: int) -> list[str]:
    return [str(answer[4][0]) for answer in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


class Fetcher:
    """Makes the requests of one tool call, which share one deadline."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._deadline = time.monotonic() + settings.timeout

    def get(self, url: str, given: Optional[str], patience: Optional[float] = None) -> Response:
        """Follows redirects. `patience` keeps one slow server among many from using up the whole deadline."""
        visited: list[str] = []
        while len(visited) <= MAX_REDIRECTS:
            response = self.send(url, given, patience=patience)
            if response.status not in _REDIRECTS or not response.first("location"):
                return Response(url, response.body, response.status, response.headers, tuple(visited))
            visited.append(url)
            try:
                url = urljoin(url, quote(response.first("location"), safe=_URL_SAFE, encoding="latin-1"))
            except ValueError:
                raise SeoError(f"{url}: redirects to a malformed URL. Correct its Location header.") from None
        raise EndlessRedirects(
            f"{visited[0]}: more than {MAX_REDIRECTS} redirects. Give the final URL, or end the loop."
        )

    def send(
        self,
        url: str,
        given: Optional[str],
        headers: Optional[Mapping[str, str]] = None,
        body: Optional[bytes] = None,
        patience: Optional[float] = None,
    ) -> Response:
        """One request, with no redirect: so a provider's key goes nowhere but to the provider."""
        deadline = min(self._deadline, time.monotonic() + patience) if patience else self._deadline
        shown = url.partition("?")[0]  # a query may hold a key
        self._permit(url, (), given)
        place = endpoint(url)
        assert place  # the guard refuses a URL that has none
        try:
            answers = resolve(*place)
            self._permit(url, answers, given)
            with _connect(answers, place, url.lower().startswith("https"), deadline) as connection:
                return _exchange(connection, place, url, headers or {}, body, deadline)
        except (OSError, ValueError, http.client.HTTPException, zlib.error) as error:
            if time.monotonic() >= deadline:
                raise SeoError(f"{shown}: no answer in time. Try again, or raise --timeout.") from None
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise SeoError(f"{shown}: {cause}. Check the URL, or give a saved copy as a file.") from None

    def _permit(self, url: str, answers: Sequence[str], given: Optional[str]) -> None:
        reason = refusal(url, answers, given, self._settings.allow_external)
        if reason:
            raise Refused(f"{url.partition('?')[0]} was not read: {reason}.")


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _connect(answers: Sequence[str], place: tuple[str, int], secure: bool, deadline: float) -> socket.socket:
    """Tries each address in turn, with its share of the time."""
    try:
        plain = socket.create_connection((answers[0], place[1]), _time_left(deadline) / len(answers))
    except OSError:
        if len(answers) == 1:
            raise
        return _connect(answers[1:], place, secure, deadline)
    plain.settimeout(_time_left(deadline))
    return ssl.create_default_context().wrap_socket(plain, server_hostname=place[0]) if secure else plain


def _exchange(
    channel: socket.socket,
    place: tuple[str, int],
    url: str,
    headers: Mapping[str, str],
    body: Optional[bytes],
    deadline: float,
) -> Response:
    parts = urlsplit(url)
    path = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe=_URL_SAFE)
    connection = http.client.HTTPConnection(*place)
    connection.default_port = 443 if parts.scheme == "https" else 80  # left out of the Host header
    connection.sock = channel
    # A socket's timeout restarts with every byte, so it does not stop a server that drips.
    watchdog = threading.Timer(_time_left(deadline), _hang_up, [channel])
    watchdog.start()
    try:
        sent = {"User-Agent": f"seo-judge/{VERSION}", "Accept-Encoding": "gzip", **headers}
        connection.request("GET" if body is None else "POST", path, body, sent)
        with connection.getresponse() as reply:
            data = reply.read(MAX_BYTES + 1)
    finally:
        watchdog.cancel()
    _time_left(deadline)  # a body that the watchdog cut short looks complete
    if reply.length and len(data) <= MAX_BYTES:
        raise http.client.IncompleteRead(b"")
    if "gzip" in reply.getheader("Content-Encoding", "").lower() and len(data) <= MAX_BYTES:
        data = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(data, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise SeoError(f"{url.partition('?')[0]}: larger than {MAX_BYTES >> 20} MB, the most that is read.")
    return Response(url, data, reply.status, tuple((name.lower(), value) for name, value in reply.getheaders()))


def _hang_up(channel: socket.socket) -> None:
    with contextlib.suppress(OSError):
        channel.shutdown(socket.SHUT_RDWR)
