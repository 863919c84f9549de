"""Search results and Core Web Vitals: from a recorded file, or from a service that the user has configured."""

import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Optional
from urllib.parse import quote_plus, urlencode

from .decoding import as_list, as_number, decode, dig, parse_json, read_json
from .fetching import Fetcher
from .model import SeoError
from .page import Page

PARALLEL_REQUESTS = 5
PATIENCE = 15.0  # seconds for one of many pages
_PSI_URL = "https://www.googleapis.com/pagespeedonline/v5/runPagespeed"
_SEARCH_URLS = {
    "brave": "https://api.search.brave.com/res/v1/web/search",
    "serper": "https://google.serper.dev/search",
    "serpapi": "https://serpapi.com/search.json",
    "searxng": "",  # has no central instance
}
_REPORT_PARTS = ("loadingExperience", "originLoadingExperience", "lighthouseResult", "audits", "categories")
_RESULT_PATHS = (("results",), ("organic",), ("organic_results",), ("web", "results"))
_QUERY_PATHS = (("query",), ("query", "original"), ("searchParameters", "q"), ("search_parameters", "q"))


@dataclass(frozen=True)
class Vital:
    """One Core Web Vital: its limits, and its names in a report."""

    name: str
    good: float
    poor: float
    field_name: str
    lab_name: str
    field_scale: int = 1


VITALS = (
    Vital("lcp_ms", 2500, 4000, "LARGEST_CONTENTFUL_PAINT_MS", "largest-contentful-paint"),
    Vital("cls", 0.1, 0.25, "CUMULATIVE_LAYOUT_SHIFT_SCORE", "cumulative-layout-shift", field_scale=100),
    Vital("inp_ms", 200, 500, "INTERACTION_TO_NEXT_PAINT", "interaction-to-next-paint"),
)


@dataclass(frozen=True)
class Reading:
    value: float
    source: str  # page, origin or lab
    rating: str  # good, needs improvement or poor


@dataclass(frozen=True)
class Vitals:
    """Every reading of each vital that was measured, the most trusted first."""

    url: Optional[str]
    readings: Mapping[str, Sequence[Reading]]


@dataclass(frozen=True)
class Result:
    position: int
    title: str
    url: str
    snippet: str
    headings: Optional[tuple[str, ...]]


@dataclass(frozen=True)
class Serp:
    query: str
    results: Sequence[Result]


def recorded_vitals(name: str) -> Vitals:
    return _vitals(read_json(name), name)


def live_vitals(url: Optional[str], fetcher: Fetcher) -> Optional[Vitals]:
    """Asks PageSpeed Insights for the vitals. None unless it is configured and the page has a URL."""
    key, address = _setting("SEO_PSI_KEY"), _setting("SEO_PSI_URL")
    if not (key or address) or not url:
        return None
    query = {"url": url, "strategy": "mobile", "category": "performance", **({"key": key} if key else {})}
    return _vitals(_ask(fetcher, "SEO_PSI", address or _PSI_URL, query), "PageSpeed Insights")


def _vitals(report: Any, where: str) -> Vitals:
    """Reads the vitals from a report. Field data is what visitors met, so even the origin's comes before lab data."""
    if not any(isinstance(dig(report, key), dict) for key in _REPORT_PARTS):
        raise SeoError(f"{where}: holds no measurements. Give a PageSpeed Insights v5 response or a Lighthouse report.")
    lab = report.get("lighthouseResult") or report
    own = "origin" if dig(report, "loadingExperience", "origin_fallback") else "page"
    readings = {}
    for vital in VITALS:
        field = ("metrics", vital.field_name, "percentile")
        candidates = (
            (own, as_number(dig(report, "loadingExperience", *field)), vital.field_scale),
            ("origin", as_number(dig(report, "originLoadingExperience", *field)), vital.field_scale),
            ("lab", as_number(dig(lab, "audits", vital.lab_name, "numericValue")), 1),
        )
        found = [(source, value / scale) for source, value, scale in candidates if value is not None and value >= 0]
        if found:
            readings[vital.name] = [Reading(value, source, _rating(vital, value)) for source, value in found]
    return Vitals(_text(report, "id") or _text(lab, "finalUrl", "requestedUrl") or None, readings)


def _rating(vital: Vital, value: float) -> str:
    if value <= vital.good:
        return "good"
    return "needs improvement" if value <= vital.poor else "poor"


def recorded_serp(name: str, limit: int) -> Serp:
    """Reads what serp_topn prints, a bare list of results, or any supported provider's own response."""
    data = read_json(name)
    entries = data if isinstance(data, list) else _entries(data)
    query = next((text for path in _QUERY_PATHS if isinstance(text := dig(data, *path), str)), "")
    if entries is None and not query:
        raise SeoError(
            f'{name}: holds no search results. Give {{"query", "results": [{{"title", "url", "headings"}}]}}.'
        )
    return Serp(query, _results(entries or [], name, limit))


def live_serp(query: str, limit: int, fetcher: Fetcher) -> Optional[Serp]:
    """Searches, and fetches each result's headings. None unless a provider is configured and there is a query."""
    provider = _setting("SEO_SERP_PROVIDER").lower()
    if not provider or not query:
        return None
    if provider not in _SEARCH_URLS:
        raise SeoError(f"SEO_SERP_PROVIDER: not a known provider. Set it to one of {', '.join(_SEARCH_URLS)}.")
    results = _results(_entries(_search(provider, query, limit, fetcher)) or [], provider, limit)
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
        return Serp(query, list(pool.map(lambda result: _with_headings(result, fetcher), results)))


def _search(provider: str, query: str, limit: int, fetcher: Fetcher) -> Any:
    key, address = _setting("SEO_SERP_KEY"), _setting("SEO_SERP_URL") or _SEARCH_URLS[provider]
    if not address or not (key or provider == "searxng"):
        raise SeoError(f"The search provider {provider} needs {'SEO_SERP_KEY' if address else 'SEO_SERP_URL'}. Set it.")
    if provider == "serper":
        headers = {"X-API-KEY": key, "Content-Type": "application/json"}
        return _ask(fetcher, "SEO_SERP", address, {}, headers, json.dumps({"q": query, "num": limit}).encode())
    if provider == "brave":
        return _ask(fetcher, "SEO_SERP", address, {"q": query, "count": min(limit, 20)}, {"X-Subscription-Token": key})
    extra = {"engine": "google", "api_key": key} if provider == "serpapi" else {"format": "json"}
    return _ask(fetcher, "SEO_SERP", address, {"q": query, **extra})


def _entries(data: Any) -> Optional[list[Any]]:
    return next((found for path in _RESULT_PATHS if isinstance(found := dig(data, *path), list)), None)


def _results(entries: list[Any], where: str, limit: int) -> list[Result]:
    results = []
    for position, entry in enumerate(entries[:limit], 1):
        url = _text(entry, "url", "link")
        if not url:
            raise SeoError(f'{where}: result {position} has no "url". Give each result one.')
        listed = [text if isinstance(text, str) else _text(text, "text") for text in as_list(entry.get("headings"))]
        snippet = _text(entry, "snippet", "description", "content")
        results.append(Result(position, _text(entry, "title"), url, snippet, tuple(filter(None, listed)) or None))
    return results


def _with_headings(result: Result, fetcher: Fetcher) -> Result:
    """Adds a result's headings, if its page can be read. Its URL is a stranger's, so it may not be private."""
    try:
        response = fetcher.get(result.url, given=None, patience=PATIENCE)
    except SeoError:
        return result
    headings = Page(response).headings if response.status == 200 else []
    return replace(result, headings=tuple(heading.text for heading in headings if heading.level in (2, 3)) or None)


def _ask(
    fetcher: Fetcher,
    prefix: str,
    address: str,
    query: Mapping[str, object],
    headers: Optional[Mapping[str, str]] = None,
    body: Optional[bytes] = None,
) -> Any:
    """Calls the service that PREFIX_URL and PREFIX_KEY configure. It may echo the key, so that is struck out."""
    url = address + (("&" if "?" in address else "?") + urlencode(query, errors="replace") if query else "")
    response = fetcher.send(url, url, headers, body)
    text, key = decode(response.body)[0], _setting(f"{prefix}_KEY")
    if key:
        text = text.replace(key, "[key]").replace(quote_plus(key), "[key]")
    remedy = f"Check {prefix}_KEY, {prefix}_URL and your quota."
    if response.status != 200:
        raise SeoError(f"The provider answered HTTP {response.status}. {remedy}")
    try:
        data = parse_json(text)
    except ValueError:
        raise SeoError(f"The provider's answer is not JSON. {remedy}") from None
    # SerpApi also sets `error` on a search that succeeded and found nothing.
    if dig(data, "error") and dig(data, "search_metadata", "status") != "Success":
        raise SeoError(f"The provider reports an error. {remedy}")
    return data


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _text(value: Any, *keys: str) -> str:
    return next((text.strip() for key in keys if isinstance(text := dig(value, key), str)), "")
