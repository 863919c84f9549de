"""The Message Batches API over urllib. Reads are retried. A create never is, since a second one is billed too."""

import http.client
import json
import os
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Optional
from urllib.parse import quote

from ..errors import BenchError
from .transcript import Event, parse_events, timestamp

API_VERSION = "2023-06-01"
DEFAULT_URL = "https://api.anthropic.com"
RETRY_SECONDS = (0.5, 2.0, 8.0)
_TIMEOUT_SECONDS = 600
_NEVER_CONNECTED = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
_REMEDIES = {
    400: "Put that right, then repeat the command.",
    401: "Set ANTHROPIC_API_KEY to a valid key.",
    403: "Use a key that may create batches.",
    404: "Check ANTHROPIC_BASE_URL, and that the key belongs to the workspace that sent the batch. "
    "If the batch is gone for good, add --cancel.",
    413: "Bench fewer cases or runs at a time.",
}


class ApiError(BenchError):
    """A failed call. `refused` means that the request certainly had no effect. Otherwise nobody knows."""

    def __init__(self, message: str, *, refused: bool, status: Optional[int] = None) -> None:
        super().__init__(message)
        self.refused = refused
        self.status = status


@dataclass(frozen=True)
class Batch:
    id: str
    ended: bool
    requests: int
    created: Optional[float]


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects: urllib would hand the key to whichever host it was sent on to."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


@dataclass(frozen=True)
class Client:
    url: str
    key: str = field(repr=False)

    def create(self, requests: Sequence[bytes]) -> Batch:
        return _batch(self._object(self._send("POST", "", b'{"requests":[' + b",".join(requests) + b"]}")))

    def poll(self, batch_id: str) -> Batch:
        return _batch(self._object(self._retrying("GET", f"/{quote(batch_id)}")))

    def cancel(self, batch_id: str) -> None:
        self._retrying("POST", f"/{quote(batch_id)}/cancel")

    def results(self, batch_id: str) -> dict[str, Event]:
        """A batch's results by custom id. The address is built here, so the key goes only where the user sent it."""
        lines = parse_events(self._retrying("GET", f"/{quote(batch_id)}/results"))
        return {str(line.get("custom_id")): line["result"] for line in lines if isinstance(line.get("result"), dict)}

    def created_since(self, since: float) -> Iterator[Batch]:
        after = ""
        while True:
            page = self._object(self._retrying("GET", f"?limit=1000{after}"))
            for batch in map(_batch, page.get("data", ())):
                if batch.created is not None and batch.created < since:
                    return  # the newest come first
                yield batch
            if not page.get("has_more"):
                return
            after = f"&after_id={quote(str(page.get('last_id')))}"

    def _retrying(self, method: str, path: str) -> str:
        for pause in RETRY_SECONDS:
            try:
                return self._send(method, path)
            except ApiError as error:
                if error.refused and error.status != 429:
                    raise
            time.sleep(pause)
        return self._send(method, path)

    def _send(self, method: str, path: str, body: Optional[bytes] = None) -> str:
        headers = {"x-api-key": self.key, "anthropic-version": API_VERSION, "content-type": "application/json"}
        request = urllib.request.Request(f"{self.url}/v1/messages/batches{path}", body, headers, method=method)
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as response:
                return str(response.read(), "utf-8", "replace")
        except urllib.error.HTTPError as error:
            remedy = _REMEDIES.get(error.code, "Repeat the command later.")
            message = f"{self.url} answered {error.code}: {self._explanation(error)}. {remedy}"
            raise ApiError(message, refused=error.code < 500 and error.code != 408, status=error.code) from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error) if isinstance(error, urllib.error.URLError) else error
            message = f"no answer from {self.url}: {cause}. Check the connection, then repeat the command."
            raise ApiError(message, refused=isinstance(cause, _NEVER_CONNECTED)) from None

    def _explanation(self, error: urllib.error.HTTPError) -> str:
        try:
            with error:
                said = str(json.load(error)["error"]["message"])
        except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
            said = str(error.reason)
        return " ".join(said.replace(self.key, "[the key]").split())[:200].rstrip(".")

    def _object(self, text: str) -> Event:
        try:
            value = json.loads(text)
        except ValueError:
            value = None
        if not isinstance(value, dict) or not ("id" in value or "data" in value):
            raise ApiError(f"{self.url} did not answer as the Batches API. Check ANTHROPIC_BASE_URL.", refused=False)
        return value


def from_environment() -> Client:
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
    if not (key and key.isascii() and key.isprintable()):  # http.client would quote a malformed key in its error
        raise BenchError("ANTHROPIC_API_KEY does not hold a key. Set it: the Batches API takes no Claude Code login.")
    url = os.environ.get("ANTHROPIC_BASE_URL", "").strip().rstrip("/") or DEFAULT_URL
    if not url.startswith(("https://", "http://")):
        raise BenchError(f"ANTHROPIC_BASE_URL is {url!r}. Start it with https://, or unset it.")
    return Client(url, key)


def _batch(described: Mapping[str, Any]) -> Batch:
    return Batch(
        id=str(described["id"]),
        ended=described.get("processing_status") == "ended",
        requests=sum(described.get("request_counts", {}).values()),
        created=timestamp(described.get("created_at")),
    )
