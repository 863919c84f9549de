"""robots.txt after RFC 9309, with Google's tolerances; and the rules of meta robots and X-Robots-Tag.

urllib.robotparser takes the first match, has no wildcards and ends a group at a blank line, so it is not used.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timezone
from email.utils import parsedate_tz
from typing import Optional
from urllib.parse import quote

from .decoding import UTF16_MARKS, decode
from .page import Page

MAX_ROBOTS = 500 * 1024
_LINE = re.compile(r"(user[- ]?agent|allow|dis{1,2}al{1,2}[oa]w|diasllow|site-?map)(?:\s*:|\s)(.*)", re.I)
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_QUERY_DATA = re.compile(r"[:/?@,!'()\[\]]")  # reserved characters that separate nothing in a query
_VALUED_RULES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},")
_ONE_WORD_VALUE = re.compile(r"\bmax-[a-z-]{1,20}: ?[\w-]+")  # a rule may follow it with no comma


@dataclass(frozen=True)
class Rule:
    allow: bool
    pattern: str
    line: int


@dataclass(frozen=True)
class Access:
    """Whether a crawler may fetch a URL, and why."""

    allowed: Optional[bool]
    reason: str
    sitemaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Directive:
    rule: str
    source: str


def access(robots: str, agent: str, url: str) -> Access:
    """Whether robots.txt lets the agent fetch the URL. The longest matching pattern decides, and Allow wins a tie."""
    lines = list(_lines(robots))
    sitemaps = tuple(value for _, key, value in lines if key == "sitemap")
    path = re.sub(r"^(?:[a-zA-Z]+://)?[^/?]*/?", "/", url.partition("#")[0], count=1)
    if path == "/robots.txt":
        return Access(True, "robots.txt itself is always allowed", sitemaps)
    path = _normal(path).replace("*", "%2A").replace("$", "%24")
    matching = [rule for rule in _rules_for(lines, agent) if _applies(rule.pattern, path)]
    if not matching:
        return Access(True, "no rule matches", sitemaps)
    best = max(matching, key=lambda rule: (len(_escape_query(_normal(rule.pattern))), rule.allow))
    return Access(best.allow, f"line {best.line}, {'Allow' if best.allow else 'Disallow'}: {best.pattern}", sitemaps)


def text_of(data: bytes) -> str:
    """Decodes as much of robots.txt as a crawler reads. Rules match bytes, so one that is not UTF-8 is escaped."""
    if data.startswith(UTF16_MARKS):
        return decode(data[:MAX_ROBOTS])[0]
    text = data[:MAX_ROBOTS].decode("utf-8", "surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: quote(byte[0], errors="surrogateescape"), text)


def _lines(robots: str) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", robots.lstrip("\ufeff")), 1):
        match = _LINE.match(line.partition("#")[0].strip())
        if match:
            key = {"u": "user-agent", "a": "allow", "d": "disallow", "s": "sitemap"}.get(match[1][0].lower(), "")
            yield number, key, match[2].strip()


def _token(agent: str) -> str:
    """The product's name: `Googlebot/2.1` is googlebot, and so is `Mozilla/5.0 (compatible; Googlebot/2.1)`."""
    name = agent.lower().rpartition("compatible;")[2].strip()
    return "*" if name.split()[:1] == ["*"] else re.split(r"[^a-z0-9_-]", name)[0]


def _rules_for(lines: list[tuple[int, str, str]], agent: str) -> list[Rule]:
    """The rules of every group that names the agent or, if none does, of every group for `*`."""
    wanted = (_token(agent), "*")
    rules: dict[str, list[Rule]] = {}
    group: set[str] = set()
    has_rules = False
    for number, key, value in lines:
        if key == "user-agent":
            if has_rules:
                group, has_rules = set(), False
            # Google cuts a name at its first digit, but MJ12bot and 360Spider answer to the whole of theirs.
            for name in {_token(value), re.split(r"\d", _token(value))[0]}.intersection(wanted):
                group.add(name)
                rules.setdefault(name, [])
        elif key in ("allow", "disallow"):
            has_rules = True
            for name in group:
                rules[name].extend(_expand(Rule(key == "allow", value, number)))
    return next((rules[name] for name in wanted if name in rules), [])


def _expand(rule: Rule) -> list[Rule]:
    """The rules that a line stands for: none if it is empty, and the folder too if it allows an index page."""
    folder, _, name = rule.pattern.rpartition("/")
    if rule.allow and name in ("index.html", "index.htm"):
        return [rule, Rule(True, f"{folder}/$", rule.line)]
    return [rule] if rule.pattern else []


def _normal(text: str) -> str:
    """One spelling: non-ASCII escaped, escapes in upper case, and unreserved characters not escaped."""

    def respell(escape: "re.Match[str]") -> str:
        character = chr(int(escape[1], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})", respell, quote(text, safe=string.punctuation, errors="replace"))


def _escape_query(path: str) -> str:
    """Escapes the data in a query, as RFC 9309 does before it compares: `?to=https://a` is `?to=https%3A%2F%2Fa`."""
    before, mark, query = path.partition("?")
    return before + mark + _QUERY_DATA.sub(lambda found: quote(found[0], safe=""), query)


def _applies(pattern: str, path: str) -> bool:
    """Whether a pattern matches, as written or with both queries escaped. A wildcard can hide where a query starts."""
    return _matches(pattern, path) or _matches(_escape_query(pattern), _escape_query(path))


def _matches(pattern: str, path: str) -> bool:
    """Finds the pieces between wildcards from left to right. A regular expression could take exponential time."""
    anchored = pattern.endswith("$")
    first, *rest = _normal(pattern.removesuffix("$")).replace("$", "%24").split("*")
    if not path.startswith(first):
        return False
    if anchored and not rest:
        return path == first
    last = rest.pop() if anchored else ""
    position = len(first)
    for piece in rest:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return path.endswith(last, position)


def directives(page: Page, agent: str) -> list[Directive]:
    """The indexing rules that bind the agent. They accumulate, so a later `index` does not undo a `noindex`."""
    token = _token(agent)
    names = dict.fromkeys(("robots", "googlebot" if token.startswith("googlebot-") else token, token))
    stated = [(f"meta {name}", content) for name in names for content in page.meta.get(name, ())]
    stated += [("X-Robots-Tag", value) for value in page.response.all("x-robots-tag")]
    return [
        Directive(rule, source)
        for source, content in stated
        for addressee, rule in _addressed_rules(content)
        if addressee in names
    ]


def _addressed_rules(content: str) -> Iterator[tuple[str, str]]:
    """Yields each rule with the agent that it addresses. An `agent:` prefix holds for the rules after it."""
    addressee = "robots"
    text = _WEEKDAY.sub("", content.lower())
    for part in re.split("[,;]", _ONE_WORD_VALUE.sub(r"\g<0>,", text)):
        name, colon, rest = (piece.strip() for piece in part.partition(":"))
        if colon and name not in _VALUED_RULES and " " not in name:
            addressee = name
            name, colon, rest = (piece.strip() for piece in rest.partition(":"))
        for rule in [f"{name}: {rest}"] if name in _VALUED_RULES else re.findall(r"[\w-]+", name):
            yield addressee, rule


def blocks_indexing(directive: Directive) -> bool:
    name, _, value = directive.rule.partition(": ")
    if name == "unavailable_after":
        last_day = _day(value)
        return last_day is not None and last_day < datetime.now(timezone.utc).date()
    return name in ("noindex", "none")


def _day(text: str) -> Optional[date]:
    try:
        parts = parsedate_tz(text) or parsedate_tz(f"{text} 00:00")
        return date(*parts[:3]) if parts else date.fromisoformat(text[:10])
    except (ValueError, IndexError, OverflowError):
        return None
