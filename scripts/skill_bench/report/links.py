"""Whether the links in a test set still load. Only `fresh --links` comes here."""

import re
import urllib.request
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException
from typing import NamedTuple, Optional
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from ..errors import BenchError
from ..model import EXPECTATION, QUESTION, Case

MAX_LINKS = 200
TIMEOUT_SECONDS = 10
_AT_ONCE = 8

_URL = re.compile(r"https?://(?:[^\s<>\"`()\[\]。，、]|\([^\s()]*\))+", re.IGNORECASE)
_FOR_ILLUSTRATION = re.compile(r"(?:^|\.)(?:example\.(?:com|org|net)|example|test|invalid)$")
_TURNED_AWAY = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


class BrokenLink(NamedTuple):
    url: str
    cause: str
    is_certain: bool = True  # a site that turns scripts away may still load for an agent


def links_in(case: Case) -> Iterator[str]:
    """The links that a run or a grader is shown, but for templates and the domains kept for examples."""
    graded = (item.text for item in case.items if item.type in (EXPECTATION, QUESTION))
    for text in (case.prompt, *case.replies, case.ground_truth, *graded):
        for match in _URL.finditer(text):
            url = match[0].rstrip(".,;:!?*'’”")
            if "{" not in url and not _is_illustration(url):
                yield url


def _is_illustration(url: str) -> bool:
    with suppress(ValueError):
        return bool(_FOR_ILLUSTRATION.search(urlsplit(url).hostname or ""))
    return False


def failures(urls: Sequence[str]) -> list[BrokenLink]:
    if len(urls) > MAX_LINKS:
        raise BenchError(f"the set holds {len(urls):,} links, and --links loads at most {MAX_LINKS}. Leave it out.")
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [failure for failure in pool.map(_load, urls) if failure]


def _load(url: str) -> Optional[BrokenLink]:
    """A GET whose body is never read, since many servers answer HEAD wrongly."""
    try:
        host = urlsplit(url).netloc
        scheme, _, rest = url.partition(host)
        address = scheme + host.encode("idna").decode("ascii") + quote(rest, safe="%/:?#@!$&'()*+,;=")
        request = urllib.request.Request(address, headers={"User-Agent": "skill-bench"})
        with _web_opener().open(request, timeout=TIMEOUT_SECONDS):
            return None
    except HTTPError as error:
        error.close()
        return BrokenLink(url, f"HTTP {error.code}", is_certain=error.code not in _TURNED_AWAY)
    except (OSError, HTTPException, ValueError) as error:
        return BrokenLink(url, str(error.reason if isinstance(error, URLError) else error))


def _web_opener() -> urllib.request.OpenerDirector:
    """The default opener would follow a redirect to ftp: as well."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.UnknownHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPRedirectHandler,
        urllib.request.HTTPDefaultErrorHandler,
        urllib.request.HTTPErrorProcessor,
    ):
        opener.add_handler(handler())
    return opener
