"""The tools, in one table from which both the command line and the MCP server are built."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any, Optional

from . import advice, contract, faults, robots, schema, scorecard
from .fetching import Refused, is_url
from .judge import judge
from .lint import lint
from .model import Finding, SeoError, warning
from .page import Page
from .providers import PARALLEL_REQUESTS, PATIENCE, VITALS
from .subject import Subject

MAX_HTML, MAX_TEXT, MAX_CHECKED_LINKS = 20_000, 40_000, 50
_NO_SERP = "No search results: give --serp FILE, or set SEO_SERP_PROVIDER (and leave out --offline)."
Output = Mapping[str, object]


@dataclass(frozen=True)
class Option:
    """A field of Request that a caller can set."""

    help: str
    kind: type = str
    is_file: bool = False


OPTIONS = {
    "target": Option("the page: a URL, or the path of an HTML file", is_file=True),
    "url": Option("where the page lives, if it is given as a file"),
    "serp": Option("recorded search results", is_file=True),
    "query": Option("what people search for (default: the recording's query, else the page's H1)"),
    "psi": Option("a recorded PageSpeed Insights or Lighthouse report", is_file=True),
    "robots": Option("a robots.txt to use in place of the site's", is_file=True),
    "sitemap": Option("a sitemap that lists the site's pages", is_file=True),
    "agent": Option("the crawler's name (default: Googlebot)"),
    "check_links": Option(f"request the first {MAX_CHECKED_LINKS} links, to find broken ones", bool),
    "answer": Option("an audit as JSON, or only the part of it that this tool checks"),
    "turns": Option("how many rounds of tool use the audit took", int),
}


@dataclass(frozen=True)
class Tool:
    run: Callable[[Subject], Output]
    options: Sequence[str] = ()

    @property
    def description(self) -> str:
        return self.run.__doc__ or ""


def to_json(output: object, indent: Optional[int] = None) -> str:
    return json.dumps(output, default=vars, ensure_ascii=False, indent=indent)


def fetch_page(subject: Subject) -> Output:
    """Fetch a page: its status, redirects, headers, encoding and the start of its HTML."""
    response = subject.response
    page = Page(response)
    return {
        "url": page.url,
        "status": response.status,
        "redirects": response.redirects,
        "headers": {name: ", ".join(response.all(name)) for name, _ in response.headers if name != "set-cookie"},
        "bytes": len(response.body),
        "encoding": page.encoding,
        "findings": page.findings,
        "truncated": len(page.source) > MAX_HTML,
        "html": page.source[:MAX_HTML],
    }


def extract_readable(subject: Subject) -> Output:
    """The main content of a page, without navigation: its text, headings and word count."""
    page = subject.page
    text = "\n".join(page.paragraphs)
    shown = {"truncated": len(text) > MAX_TEXT, "text": text[:MAX_TEXT]}
    return {"word_count": page.word_count, "headings": page.headings, **shown, "findings": page.findings}


def extract_meta(subject: Subject) -> Output:
    """A page's title, description, canonical, H1s, robots rules, language and social tags."""
    page = subject.page
    return {
        "title": page.title,
        "meta_description": page.description,
        "canonical": page.canonical,
        "h1": [heading.text for heading in page.headings if heading.level == 1],
        "robots": page.meta.get("robots", []),
        "lang": next((root.get("lang") for root in page.tagged("html") if root.get("lang")), None),
        "viewport": page.first_meta("viewport"),
        "hreflang": {
            link.get("hreflang"): link.get("href") for link in page.related("alternate") if link.get("hreflang")
        },
        "social": {name: values[0] for name, values in page.meta.items() if name.startswith(("og:", "twitter:"))},
        "findings": [*page.findings, *filter(None, [faults.canonical_finding(page)])],
    }


def schema_parse(subject: Subject) -> Output:
    """A page's JSON-LD and microdata, with their validation errors."""
    data = subject.structured
    types = {"jsonld_types": schema.type_names(data.jsonld), "microdata_types": schema.type_names(data.microdata)}
    return {**types, "errors": data.errors, "jsonld": data.jsonld, "microdata": data.microdata}


def serp_topn(subject: Subject) -> Output:
    """The top search results for the page's query, with their headings."""
    if subject.serp is None:
        return {"query": subject.request.query, "results": None, "note": _NO_SERP}
    return vars(subject.serp)


def serp_gap_matrix(subject: Subject) -> Output:
    """The topics that competitors' headings share, and which heading of the page covers each."""
    if subject.topics is None:
        return {"topics": None, "gaps": None, "note": _why_no_topics(subject)}
    rows = subject.topics.matrix(scorecard.section_headings(subject.page.headings))
    return {"topics": rows, "gaps": [row.topic for row in rows if row.covered_by is None]}


def _why_no_topics(subject: Subject) -> str:
    return _NO_SERP if subject.serp is None else "The search results hold no competitor's headings."


def pagespeed_insights(subject: Subject) -> Output:
    """Core Web Vitals: LCP, CLS and INP, from field data where there is any. Null if not measured."""
    vitals = subject.vitals
    readings = vitals.readings if vitals else {}
    values = {vital.name: readings[vital.name][0].value if vital.name in readings else None for vital in VITALS}
    note = {} if readings else {"note": _why_no_vitals(subject)}
    return {**values, "measured_url": vitals and vitals.url, "readings": readings, **note}


def _why_no_vitals(subject: Subject) -> str:
    if subject.vitals:
        return "The report holds none of the three vitals."
    return "No vitals: give --psi FILE, or set SEO_PSI_KEY and give a URL (and leave out --offline)."


def image_alt_audit(subject: Subject) -> Output:
    """A page's images, and those whose alt text is missing, vague, too long or stuffed."""
    images = subject.page.images
    return {
        "count": len(images),
        "without_alt": sum(image.alt is None for image in images),
        "empty_alt": sum(image.alt is not None and not image.alt.strip() for image in images),
        "findings": list(filter(None, map(faults.alt_finding, images))),
        "images": images,
    }


def links_audit(subject: Subject) -> Output:
    """A page's internal and external links, with weak anchors and, if asked, broken targets."""
    links = list(dict.fromkeys(subject.page.links))
    findings = [finding for link in links for finding in faults.link_findings(link)]
    urls = list(dict.fromkeys(link.url.partition("#")[0] for link in links if is_url(link.url)))
    requested = urls[:MAX_CHECKED_LINKS] if subject.request.check_links else []
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
        findings += filter(None, pool.map(lambda url: _try_link(url, subject), requested))
    return {
        "internal": sum(link.internal for link in links),
        "external": sum(not link.internal and is_url(link.url) for link in links),
        "tried": len(requested),
        "findings": findings,
        "links": links,
    }


def _try_link(url: str, subject: Subject) -> Optional[Finding]:
    try:
        status = subject.fetcher.get(url, subject.given, PATIENCE).status or 0
    except SeoError as error:
        return Finding(url, "refused" if isinstance(error, Refused) else "unreachable", str(error), "warning")
    return Finding(url, "broken", f"It gives HTTP {status}.") if status >= 400 else None


def robots_audit(subject: Subject) -> Output:
    """Whether a crawler may fetch and index a page, by robots.txt, meta robots and X-Robots-Tag."""
    verdict = asdict(subject.access)
    try:
        directives = robots.directives(subject.page, subject.request.agent)
    except SeoError as error:  # what robots.txt says of a URL holds whether or not the page can be read
        if not subject.given:
            raise
        return {**verdict, "indexable": None, "directives": None, "findings": [], "note": str(error)}
    findings = faults.indexing_findings(subject)
    return {**verdict, "indexable": not findings, "directives": directives, "findings": findings}


def rewrite_suggestions(subject: Subject) -> Output:
    """Draft a title, description, H1, outline, JSON-LD, anchors and alt text from the page's own content."""
    drafts = advice.draft(subject)
    return {
        **vars(drafts),
        "outline": [f"H{heading.level}: {heading.text}" for heading in drafts.outline],
        "internal_links": [{"anchor": anchor, "url": url} for anchor, url in drafts.internal_links],
    }


def _part_of_audit(subject: Subject, name: str, keys: Sequence[str]) -> dict[str, Any]:
    """The part called `name`, whether it comes alone or inside a whole audit. Keys that it lacks are null."""
    try:
        found = contract.find_object(subject.request.answer, (*contract.AUDIT_KEYS, *keys))
    except ValueError as error:
        raise SeoError(f"The answer cannot be read: {error}. Give an audit, or its {name} object.") from None
    part = found.get(name, found)
    if not isinstance(part, dict) or not part.keys() & keys:
        raise SeoError(f"The answer has no {name}. Give an object with any of {', '.join(keys)}.")
    return {**dict.fromkeys(keys), **part}


def lint_rewrites(subject: Subject) -> Output:
    """Validate proposed rewrites: {title, meta_description, h1, outline, jsonld, internal_links, image_alt_fixes}."""
    reader = contract.Reader()
    rewrites = reader.rewrites(_part_of_audit(subject, "rewrites", contract.REWRITE_KEYS))
    findings = [*reader.errors, *lint(rewrites, subject)]
    return {"ok": all(finding.severity != "error" for finding in findings), "findings": findings}


def verify_fixes(subject: Subject) -> Output:
    """Check recommendations, given as {now: [...], next: [...]}, against best practice and against the page."""
    reader = contract.Reader()
    fixlist = reader.fixlist(_part_of_audit(subject, "fixlist", ("now", "next")))
    facts = scorecard.facts_of(subject)
    verdicts = {when: advice.verify(fixes, subject, facts) for when, fixes in fixlist.items()}
    wrong = any(fix.verdict in ("bad_practice", "contradicted") for fixes in verdicts.values() for fix in fixes)
    return {"ok": not wrong and not reader.errors, **verdicts, "findings": reader.errors}


def score(subject: Subject) -> Output:
    """Score a page from 0 to 100 on seven dimensions, with the reason for each point lost."""
    card = scorecard.score(scorecard.facts_of(subject))
    unmeasured = {"serp_coverage": _why_no_topics(subject), "core_web_vitals": _why_no_vitals(subject)}
    return {
        "scorecard": card.scores,
        "reasons": card.losses,
        "unmeasured": {name: why for name, why in unmeasured.items() if card.losses[name] is None},
        "findings": [*subject.page.findings, *_unchecked_canonical(subject)],
    }


def _unchecked_canonical(subject: Subject) -> list[Finding]:
    """A warning if the page's address is known only from its own tags, which cannot show its canonical wrong."""
    if subject.response.url or not subject.page.canonicals:
        return []
    return [warning("canonical", "url_assumed", "The canonical was not checked against the page's URL. Give --url.")]


def judge_audit(subject: Subject) -> Output:
    """Judge an audit: its contract, its reward once applied, its claimed scores, and what it invented."""
    return vars(judge(subject))


_SEARCH = ("serp", "query")
_SCORING = (*_SEARCH, "psi", "robots")
TOOLS = {
    "fetch_page": Tool(fetch_page),
    "extract_readable": Tool(extract_readable),
    "extract_meta": Tool(extract_meta),
    "schema_parse": Tool(schema_parse),
    "serp_topn": Tool(serp_topn, _SEARCH),
    "serp_gap_matrix": Tool(serp_gap_matrix, _SEARCH),
    "pagespeed_insights": Tool(pagespeed_insights, ("psi",)),
    "image_alt_audit": Tool(image_alt_audit),
    "links_audit": Tool(links_audit, ("check_links",)),
    "robots_audit": Tool(robots_audit, ("robots", "agent")),
    "rewrite_suggestions": Tool(rewrite_suggestions, _SEARCH),
    "lint_rewrites": Tool(lint_rewrites, ("answer", *_SEARCH, "sitemap")),
    "verify_fixes": Tool(verify_fixes, ("answer", *_SCORING)),
    "score": Tool(score, _SCORING),
    "judge": Tool(judge_audit, ("answer", *_SCORING, "sitemap", "turns")),
}
