import json

import pytest
from seo_kit import Site, call, codes, page_of, saved

from seo_judge import robots


def test_labelled_cases(shared_data):
    rows = [json.loads(line) for line in (shared_data / "robots.jsonl").read_bytes().splitlines()]
    assert rows
    assert [
        row for row in rows if robots.access(row["robots"], row["agent"], row["url"]).allowed != row["allowed"]
    ] == []


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow: /", "", False),
        ("User-agent: *\nDisallow: /?q", "?q=1", False),
        ("User-agent: *\nDisallow: /a?$", "/a?", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nAllow: /a\nDisallow: /a*", "/ab", False),
        ("User-agent: *\nDisallow: /ab*bc$", "/abc", True),
        ("User-agent: *\nDisallow: /a%2A", "/a*", False),
        ("User-agent: *\nDisallow: /%7ea", "/~a", False),
        ("User-agent: *\nDisallow: /\nAllow: /a/index.html", "/a/", True),
        ("User-agent: *\nDisallow: /\nAllow: /a/index.html", "/a/b", False),
        ("User-agent: *\nDisallow: /foo/bar?baz=https://foo.bar", "/foo/bar?baz=https%3A%2F%2Ffoo.bar", False),
        ("User-agent: *\nDisallow: /foo/bar?baz=https%3a%2f%2ffoo.bar$", "/foo/bar?baz=https://foo.bar", False),
        ("User-agent: *\nDisallow: /a?to=%2Fb\nAllow: /a?to=/b", "/a?to=/b", True),
        ("User-agent: *\nDisallow: /*https://", "/a?to=https://b", False),
        ("User-agent: *\nDisallow: /a/b", "/a%2Fb", True),
        ("User-agent: *\nDisallow: /a?b=1&c", "/a?b=1%26c", True),
        ("useragent googlebot/2.1\nDissallow /a", "/a", False),
        ("User-agent: googlebot\nCrawl-delay: 5\n\nUser-agent: other\nDisallow: /", "/a", False),
        ("User-agent: googlebot\nDisallow:\nUser-agent: other\nDisallow: /", "/a", True),
        ("User-agent: googlebot-news\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow: /" + "*a" * 200 + "b", "/" + "a" * 2000, True),
    ],
)
def test_rules(text, path, allowed):
    assert robots.access(text, "Googlebot", f"https://shop.example{path}").allowed is allowed


@pytest.mark.parametrize(
    ("named", "agent", "allowed"),
    [
        ("360Spider", "360spider", False),
        ("008", "360Spider", True),
        ("AI", "AI2Bot", True),
        ("Googlebot2", "Googlebot", False),
        ("bingbot", "Mozilla/5.0 (compatible; bingbot/2.0)", False),
    ],
)
def test_a_crawlers_name(named, agent, allowed):
    assert robots.access(f"User-agent: {named}\nDisallow: /", agent, "https://shop.example/").allowed is allowed


@pytest.mark.parametrize(
    ("source", "header", "blocked"),
    [
        ("<body><META NAME=Robots CONTENT=NONE>", "", True),
        ("<meta name=googlebot content='index'><meta name=robots content='follow,noindex'>", "", True),
        ("<meta name=robots content='noindex nofollow'>", "", True),
        ("<meta name=bingbot content=noindex>", "", False),
        ("<meta name=robots content='max-image-preview:none'>", "", False),
        ("", "max-snippet: 20, noindex", True),
        ("", "max-snippet:-1 noindex", True),
        ("", "max-image-preview:large;noindex", True),
        ("", "bingbot: nofollow, noindex", False),
        ("", "bingbot: nofollow, googlebot: noindex", True),
        ("", "unavailable_after: Friday, 25 Jun 2010 15:00:00 PST", True),
        ("", "unavailable_after: 2020-09-21", True),
        ("", "unavailable_after: 2999-09-21", False),
        ("", "unavailable_after: soon", False),
    ],
)
def test_directives(source, header, blocked):
    found = robots.directives(page_of(source, x_robots_tag=header), "Googlebot")
    assert any(map(robots.blocks_indexing, found)) is blocked


@pytest.mark.parametrize(("status", "allowed"), [(200, False), (403, True), (404, True), (429, False), (503, False)])
def test_the_status_of_robots_txt(status, allowed):
    with Site({"/a": "<title>A</title>", "/robots.txt": (status, {}, "User-agent: *\nDisallow: /a")}) as site:
        assert call("robots_audit", f"{site.url}/a")["allowed"] is allowed


def test_endless_redirects_count_as_a_missing_robots_txt():
    with Site({"/a": "<title>A</title>", "/robots.txt": (302, {"Location": "/robots.txt"}, "")}) as site:
        assert call("robots_audit", f"{site.url}/a")["allowed"] is True


@pytest.mark.parametrize(
    ("data", "path", "allowed"),
    [
        (b"# caf\xe9\nUser-agent: *\nDisallow: /caf\xc3\xa9", "/café", False),
        (b"User-agent: *\nDisallow: /caf\xe9", "/caf%E9", False),
        ("User-agent: *\nDisallow: /café".encode("utf-16"), "/café", False),
        (f"#{'é' * 300_000}\nUser-agent: *\nDisallow: /".encode(), "/a", True),
    ],
    ids=["a stray byte", "a raw byte in a rule", "UTF-16", "past the limit"],
)
def test_robots_txt_is_read_as_bytes(data, path, allowed):
    assert robots.access(robots.text_of(data), "Googlebot", f"https://shop.example{path}").allowed is allowed


def test_a_noindex_behind_a_disallow_is_never_seen():
    with Site({"/a": (200, {"X-Robots-Tag": "noindex"}, ""), "/robots.txt": "User-agent: *\nDisallow: /"}) as site:
        result = call("robots_audit", f"{site.url}/a")
    assert codes(result["findings"]) == ["noindex", "disallowed"]
    assert "never seen" in result["findings"][1]["message"]


def test_what_was_not_read_is_null(tmp_path):
    assert call("robots_audit", saved(tmp_path, "<title>A</title>"))["allowed"] is None


def test_given_rules_apply_to_the_page_that_a_redirect_leads_to(tmp_path):
    rules = saved(tmp_path, "User-agent: *\nDisallow: /private/", "robots.txt")
    with Site({"/offer": (302, {"Location": "/private/offer"}, ""), "/private/offer": "<title>A</title>"}) as site:
        assert call("robots_audit", f"{site.url}/offer", robots=rules)["allowed"] is False
