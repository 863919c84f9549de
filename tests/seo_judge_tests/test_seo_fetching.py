"""The guard is tested on its decision alone. All else talks only to servers that the test starts."""

import gzip
import json
import socket
import threading

import pytest
from seo_kit import FIXTURE, OFFLINE, Site, call, codes, saved

from seo_judge import fetching
from seo_judge.fetching import Fetcher, Refused, refusal
from seo_judge.model import SeoError, Settings

GIVEN, PUBLIC = "https://shop.example/", "93.184.216.34"
KEY = "made-up/key+1"


@pytest.fixture(autouse=True)
def only_our_servers(monkeypatch):
    """Whatever the guard does, no test can look up a name or connect beyond loopback."""
    real = socket.getaddrinfo

    def look_up(host, *args, **options):
        assert host == "127.0.0.1", f"looked up {host}"
        return real(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in ("SERP_PROVIDER", "SERP_KEY", "SERP_URL", "PSI_KEY", "PSI_URL"):
        monkeypatch.delenv(f"SEO_{name}", raising=False)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.0.0.5", "172.16.0.1", "192.168.1.1", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *(
            "::1",
            "::",
            "fd00::1",
            "fe80::1%eth0",
            "fec0::1",
            "::ffff:10.0.0.5",
            "64:ff9b::a00:5",
            "2002:a00:5::",
            "::a00:5",
        ),
    ],
)
def test_a_public_name_may_not_resolve_to_a_private_address(address):
    assert refusal("http://other.example/", [PUBLIC, address], GIVEN, True)
    assert refusal(GIVEN, [address], GIVEN, True)


@pytest.mark.parametrize(
    ("url", "answers", "given", "allowed"),
    [
        ("https://other.example/", [PUBLIC, "2606:2800:220:1::1"], GIVEN, True),
        ("file:///notes.txt", [], GIVEN, False),
        ("ftp://other.example/", [], GIVEN, False),
        ("http://[", [], GIVEN, False),
        ("http://other.example:99999/", [], GIVEN, False),
        ("http://10.0.0.5/", [], GIVEN, False),
        ("http://shop.example@10.0.0.5/", [], GIVEN, False),
        ("http://LOCALHOST./", [], GIVEN, False),
        ("http://2130706433/", ["127.0.0.1"], GIVEN, False),
        ("http://localhost:3000/b", ["127.0.0.1"], "http://localhost:3000/a", True),
        ("http://localhost:3001/b", ["127.0.0.1"], "http://localhost:3000/a", False),
        ("http://10.0.0.6/", [], "http://10.0.0.5/", False),
        ("https://staging.internal/", ["10.0.0.5"], "http://staging.internal/", True),
        ("http://169.254.0.9/", [], "http://169.254.0.9/", False),
        ("http://127.0.0.1/", [], None, False),
    ],
)
def test_the_guard(url, answers, given, allowed):
    assert (refusal(url, answers, given, True) is None) is allowed


@pytest.mark.parametrize(
    ("url", "answers", "allowed"),
    [
        (GIVEN, [], False),
        ("http://10.0.0.5/", [], False),
        ("http://[::1]/", [], True),
        ("http://a.localhost/", [PUBLIC], False),
    ],
)
def test_offline_allows_only_loopback_and_needs_no_lookup_to_say_no(url, answers, allowed):
    assert (refusal(url, answers, url, False) is None) is allowed


def test_dns_answers_are_put_to_the_guard_before_any_connection(monkeypatch):
    monkeypatch.setattr(fetching, "resolve", lambda host, port: ["10.0.0.5"])
    monkeypatch.setattr(socket, "create_connection", lambda *args: pytest.fail("connected"))
    with pytest.raises(Refused, match="private"):
        Fetcher(Settings()).get(GIVEN, GIVEN)


def test_neither_a_redirect_nor_a_link_reaches_another_local_service():
    with Site({"/": "private"}) as other, Site({}) as site:
        site.routes["/away"] = (302, {"Location": other.url}, "")
        site.routes["/"] = f"<a href={other.url}>Admin</a><a href=/gone>Old</a><a href=/away>Moved</a>"
        findings = call("links_audit", site.url, check_links=True)["findings"]
    assert codes(findings) == ["refused", "broken", "refused"]
    assert other.seen == []


def test_redirects_compression_and_charset():
    body = gzip.compress("<title>Чай</title>".encode("cp1251"))
    headers = {"Content-Encoding": "gzip", "Content-Type": "text/html; charset=windows-1251", "Set-Cookie": "a=b"}
    with Site({"/a": (301, {"Location": "/caf%C3%A9 b"}, ""), "/caf%C3%A9%20b": (200, headers, body)}) as site:
        result = call("fetch_page", f"{site.url}/a")
    assert (result["html"], result["redirects"]) == ("<title>Чай</title>", [f"{site.url}/a"])
    assert "set-cookie" not in result["headers"]


def _drip(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not threading.Event().wait(0.02):
        handler.wfile.write(b"a")


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ((302, {"Location": "/"}, ""), "more than 5 redirects"),
        ((302, {"Location": "file:///notes.txt"}, ""), "only well-formed http"),
        ((200, {}, "a" * 2000), "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 2000)), "larger than"),
        ((200, {"Content-Length": 500}, "cut short"), "IncompleteRead"),
        ((404, {}, "<title>Not found</title>"), "HTTP 404"),
    ],
)
def test_limits(route, message, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 1000)
    with Site({"/": route}) as site, pytest.raises(SeoError, match=message):
        call("score", site.url)


def test_a_dripping_server_meets_the_deadline():
    with Site({"/": _drip}) as site, pytest.raises(SeoError, match="no answer in time"):
        call("fetch_page", site.url, Settings(timeout=0.2, allow_external=False))


def _configure(monkeypatch, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"SEO_{name}", value)


@pytest.mark.parametrize(
    ("provider", "wrap", "sent"),
    [
        ("brave", lambda results: {"web": {"results": results}}, f"X-Subscription-Token: {KEY}"),
        ("serper", lambda results: {"organic": results}, '{"q": "green tea"'),
        ("serpapi", lambda results: {"organic_results": results}, "api_key=made-up%2Fkey%2B1"),
        ("searxng", lambda results: {"results": results}, "q=green+tea&format=json"),
    ],
)
def test_search_providers(provider, wrap, sent, monkeypatch, tmp_path):
    with Site({}) as site:
        link = "link" if provider.startswith("serp") else "url"
        site.routes["/search"] = wrap([{"title": f"Tea {n} {KEY}", link: f"{site.url}/{n}"} for n in range(5)])
        _configure(monkeypatch, SERP_PROVIDER=provider, SERP_KEY=KEY, SERP_URL=f"{site.url}/search")
        result = call("serp_topn", saved(tmp_path, "<h1>green tea</h1>"), Settings(allow_external=False, serp_limit=2))
    assert [found["title"] for found in result["results"]] == ["Tea 0 [key]", "Tea 1 [key]"]
    (request,) = site.seen  # a result's URL is a stranger's, and this one is private
    assert sent in request


def test_a_search_that_finds_nothing_is_no_fault_of_the_key(monkeypatch, tmp_path):
    page = saved(tmp_path, "<h1>Tea</h1>")
    with Site({"/search": {"search_metadata": {"status": "Success"}, "error": "No results."}}) as site:
        _configure(monkeypatch, SERP_PROVIDER="serpapi", SERP_KEY=KEY, SERP_URL=f"{site.url}/search")
        assert call("serp_topn", page)["results"] == []
        assert call("score", page)["scorecard"]["serp_coverage"] is None
        site.routes["/search"]["search_metadata"]["status"] = "Error"
        with pytest.raises(SeoError, match="reports an error"):
            call("serp_topn", page)


def test_competitors_headings_are_read_from_their_pages(monkeypatch, tmp_path):
    monkeypatch.setattr(fetching, "refusal", lambda url, *rest: None if url.startswith(site.url) else "not ours")
    with Site({"/0": "<h2>Water temperature</h2>", "/1": "<h2>Temperature</h2><h2>Cups</h2>"}) as site:
        site.routes["/search"] = {"results": [{"url": f"{site.url}/{n}"} for n in range(3)]}
        _configure(monkeypatch, SERP_PROVIDER="searxng", SERP_URL=f"{site.url}/search")
        assert call("serp_gap_matrix", saved(tmp_path, "<h1>Tea</h1>"))["gaps"] == ["Water temperature"]


@pytest.mark.parametrize(
    "route",
    [(403, {}, f"bad key {KEY}"), {"error": f"bad key {KEY}"}, f"<p>{KEY}", (302, {"Location": "/elsewhere"}, "")],
)
def test_a_failing_provider_does_not_get_the_key_printed_or_passed_on(route, monkeypatch):
    with Site({"/psi": route}) as site, pytest.raises(SeoError, match="SEO_PSI_KEY") as error:
        _configure(monkeypatch, PSI_KEY=KEY, PSI_URL=f"{site.url}/psi")
        call("pagespeed_insights", GIVEN)
    assert "made-up" not in str(error.value)
    assert len(site.seen) == 1


def test_live_vitals(monkeypatch):
    with Site({"/psi": json.loads((FIXTURE / "local-business/psi.json").read_bytes())}) as site:
        _configure(monkeypatch, PSI_KEY=KEY, PSI_URL=f"{site.url}/psi")
        result = call("pagespeed_insights", GIVEN)
    assert [result[name] for name in ("lcp_ms", "cls", "inp_ms")] == [4600, 0.02, None]
    assert "url=https%3A%2F%2Fshop.example%2F&strategy=mobile" in site.seen[0]


def test_offline_leaves_a_configured_provider_alone(monkeypatch, tmp_path):
    _configure(monkeypatch, PSI_KEY=KEY, SERP_PROVIDER="brave", SERP_KEY=KEY)
    result = call("score", saved(tmp_path, "<h1>Tea</h1>"), OFFLINE, url=GIVEN)
    assert set(result["unmeasured"]) == {"serp_coverage", "core_web_vitals"}


def test_each_vital_comes_from_the_best_source_that_has_it(tmp_path):
    report = {
        "loadingExperience": {"metrics": {"CUMULATIVE_LAYOUT_SHIFT_SCORE": {"percentile": 0}}},
        "originLoadingExperience": {"metrics": {"INTERACTION_TO_NEXT_PAINT": {"percentile": 200}}},
        "lighthouseResult": {
            "audits": {
                "largest-contentful-paint": {"numericValue": 4001},
                "cumulative-layout-shift": {"numericValue": 1},
            }
        },
    }
    readings = call("pagespeed_insights", GIVEN, psi=saved(tmp_path, report))["readings"]
    assert [tuple(found[0].values()) for found in readings.values()] == [
        (4001, "lab", "poor"),
        (0, "page", "good"),
        (200, "origin", "good"),
    ]


@pytest.mark.parametrize("option", ["psi", "serp"])
@pytest.mark.parametrize("content", ["{", '{"other": 1}', "[1]", "null"])
def test_a_wrong_recording_is_named(option, content, tmp_path):
    with pytest.raises(SeoError, match=r"data\.json"):
        call("score", FIXTURE / "thin/page.html", **{option: saved(tmp_path, content, "data.json")})
