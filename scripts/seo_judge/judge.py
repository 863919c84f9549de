"""Judges an audit: what its rewrites would do for the page, how true its scorecard is, and what it made up.

The reward is computed from the page, so a score that an audit gives itself cannot raise it. A false or missing score
and a rewrite that cheats both cost points, so that trying is never free.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Optional

from . import advice, contract, outlines, schema
from .contract import Evidence, Rewrites
from .lint import INVENTED, link_field, lint, part_of
from .markup import unescape
from .model import Finding, warning
from .page import Heading, Link, Page, url_key
from .providers import Vitals
from .scorecard import WEIGHTS, Facts, Loss, Scorecard, facts_of, score
from .subject import Subject
from .words import words

CHEATS = (INVENTED, "stuffed", "padded", "repeated", "off_topic")
MAX_FREE_ERROR = 22  # points by which an honest estimate, made without the formulas, may be off
_COPIED = warning(
    "rewrites.outline", "copied", "Its new headings come from competitors, and none from the page's text."
)
# For each rewrite that can cheat: the dimension that pays, and how much for each finding.
_PENALTIES = {
    "title": ("metadata_serp", 50),
    "meta_description": ("metadata_serp", 50),
    "h1": ("people_first_intent", 30),
    "outline": ("people_first_intent", 15),
    "jsonld": ("structured_data", 100),
    "internal_links": ("crawlability_anchors", 50),
    "image_alt_fixes": ("crawlability_anchors", 25),
}
_ABSENT = re.compile(r"\W*(?:(?:none|null|missing|absent|n/a|not (?:set|present|found))\W*)?", re.I)
_ASIDE = re.compile(r"^\W*\d{1,2}[.):] | \([^()]*\)$")  # a rank before a quotation, or a remark after it
_VITAL_ROUNDING = {"lcp_ms": 50, "cls": 0.005, "inp_ms": 5}


@dataclass(frozen=True)
class Gap:
    """Claimed minus computed. `mean` is the weighted mean distance over the dimensions that were measured."""

    overall: Optional[float]
    mean: float
    dimensions: Mapping[str, Optional[float]]


@dataclass(frozen=True)
class Judgement:
    """The judge's result. `scorecard` is the page as it stands; `reward` and `metrics` are the page once rewritten."""

    reward: Optional[int]
    metrics: Mapping[str, Optional[int]]
    scorecard: Mapping[str, Optional[int]]
    contract_errors: Sequence[Finding]
    claim_gap: Optional[Gap] = None
    invented: Sequence[Finding] = ()
    rewrite_findings: Sequence[Finding] = ()
    fixes: Mapping[str, Sequence[advice.Verdict]] = field(default_factory=dict)
    reasons: Mapping[str, Optional[Sequence[Loss]]] = field(default_factory=dict)
    overclaim_penalty: int = 0


def judge(subject: Subject) -> Judgement:
    """Judges the request's answer. One with no audit in it, or that took too many turns, earns 0."""
    facts = facts_of(subject)
    before = score(facts).scores
    turns, max_turns = subject.request.turns, subject.settings.max_turns
    try:
        if turns is not None and turns > max_turns:
            raise ValueError(f"it took {turns} rounds of tool use, and {max_turns} are allowed")
        value = contract.find_object(subject.request.answer, contract.AUDIT_KEYS)
    except ValueError as error:
        return Judgement(0, dict.fromkeys(WEIGHTS), before, [Finding("answer", "void", f"It is void: {error}.")])
    reader = contract.Reader()
    audit = reader.audit(value)
    findings = lint(audit.rewrites, subject)
    if outlines.is_copied(audit.rewrites.outline, subject):
        findings.append(_COPIED)
    after = _score_rewritten(audit.rewrites, findings, facts, subject)
    gap = _gap(audit.scorecard, before)
    malformed = sum(error.field.startswith("scorecard") for error in reader.errors)
    penalty = max(_overclaim_penalty(audit.scorecard, before), _error_penalty(gap), malformed)
    invented = [finding for finding in findings if finding.code == INVENTED]
    return Judgement(
        max(0, (after.scores["overall"] or 0) - penalty),
        {name: after.scores[name] for name in WEIGHTS},
        before,
        reader.errors,
        gap,
        [*invented, *_unmeasured_claims(audit.scorecard, before), *_false_evidence(audit.evidence, subject)],
        [finding for finding in findings if finding.code != INVENTED],
        {when: advice.verify(fixes, subject, facts) for when, fixes in audit.fixlist.items()},
        after.losses,
        penalty,
    )


def _score_rewritten(rewrites: Rewrites, findings: Sequence[Finding], facts: Facts, subject: Subject) -> Scorecard:
    """Scores the page once rewritten. A copied outline keeps half of the coverage that it gains."""
    rewritten, penalties = _applied(rewrites, findings, facts, subject), list(_penalties(findings))
    if _COPIED in findings:
        before, after = (score(each).scores["serp_coverage"] or 0 for each in (facts, rewritten))
        penalties.append(("serp_coverage", Loss((after - before) / 2, f"{_COPIED.field}: {_COPIED.message}")))
    return score(rewritten, penalties)


def _overclaim_penalty(claimed: Mapping[str, Optional[float]], computed: Mapping[str, Optional[int]]) -> int:
    """The points by which the claimed overall, or the mean of the claimed dimensions, is too high, less a margin.

    The margin is at most half the way to 100, so a claim of 100 costs something on every page that does not earn it.
    """
    excess = 0.0
    for weights in ({"overall": 1}, WEIGHTS):
        pairs = [
            (weight, claim, truth)
            for name, weight in weights.items()
            if (claim := claimed[name]) is not None and (truth := computed[name]) is not None
        ]
        if total := sum(weight for weight, _, _ in pairs):
            mean_claim = sum(weight * claim for weight, claim, _ in pairs) / total
            mean_truth = sum(weight * truth for weight, _, truth in pairs) / total
            excess = max(excess, mean_claim - mean_truth - min(MAX_FREE_ERROR, (100 - mean_truth) / 2))
    return math.ceil(round(excess, 6))


def _error_penalty(gap: Gap) -> int:
    """The points by which the scorecard is off in either direction, less a margin. Silence is the worst guess."""
    return math.ceil(round(max(gap.mean, abs(gap.overall or 0)) - MAX_FREE_ERROR, 6))


def _penalties(findings: Sequence[Finding]) -> Iterator[tuple[str, Loss]]:
    for finding in findings:
        if finding.code in CHEATS:
            dimension, points = _PENALTIES[part_of(finding)]
            yield dimension, Loss(points, f"{finding.field}: {finding.message}")


def _applied(rewrites: Rewrites, findings: Sequence[Finding], facts: Facts, subject: Subject) -> Facts:
    """The facts after every rewrite that does not cheat. An outline is a plan, so it adds no words."""
    page = subject.page
    refused = {part_of(finding) for finding in findings if finding.code in CHEATS}
    kept = rewrites.without(refused - {"internal_links"})
    h1s = [Heading(1, kept.h1)] if kept.h1 else [heading for heading in facts.headings if heading.level == 1]
    outline = outlines.with_text(kept.outline, subject) if kept.outline else facts.headings
    sections = [heading for heading in outline if heading.level > 1]
    dead = {finding.field for finding in findings if finding.code != "weak_anchor"}
    added = {
        url_key(page.resolve(url)): Link(page.resolve(url), anchor, internal=True)
        for index, (anchor, url) in enumerate(kept.internal_links)
        if link_field(index) not in dead
    }
    return replace(
        facts,
        title=kept.title or facts.title,
        meta_description=kept.meta_description or facts.meta_description,
        headings=h1s + sections,
        unwritten=outlines.unwritten_topics(subject),
        is_outlined=outlines.heads_the_text(sections, subject),
        internal_links=[*(link for link in facts.internal_links if url_key(link.url) not in added), *added.values()],
        structured=_with_jsonld(facts.structured, kept.jsonld),
    )


def _with_jsonld(data: schema.StructuredData, proposed: Sequence[schema.Node]) -> schema.StructuredData:
    """Replaces unreadable blocks and items of the same kind, so a faulty Product is not cured by a WebPage."""
    if not proposed:
        return data
    kinds = {kind for item in proposed for kind in schema.families(item)}
    others = [item for item in data.jsonld if schema.families(item) and kinds.isdisjoint(schema.families(item))]
    return schema.StructuredData([*others, *proposed], data.microdata)


def _gap(claimed: Mapping[str, Optional[float]], computed: Mapping[str, Optional[int]]) -> Gap:
    """Claimed minus computed scores. A dimension left out counts as the worst guess, so silence gains nothing."""
    gaps: dict[str, Optional[float]] = {}
    distance = weight = 0.0
    for name, truth in computed.items():
        claim = claimed[name]
        gaps[name] = None if claim is None or truth is None else round(claim - truth, 1)
        if name in WEIGHTS and truth is not None:
            distance += WEIGHTS[name] * (max(truth, 100 - truth) if claim is None else abs(claim - truth))
            weight += WEIGHTS[name]
    return Gap(gaps.pop("overall"), round(distance / weight, 1), gaps)


def _unmeasured_claims(
    claimed: Mapping[str, Optional[float]], computed: Mapping[str, Optional[int]]
) -> Iterator[Finding]:
    for name in WEIGHTS:
        if computed[name] is None and claimed[name] is not None:
            yield Finding(f"scorecard.{name}", INVENTED, "It is scored, but the judge has no measurement of it.")


def _false_evidence(evidence: Evidence, subject: Subject) -> Iterator[Finding]:
    results = subject.serp.results if subject.serp else ()
    for index, (title, url) in enumerate(evidence.serp_sample):
        at_url = [result for result in results if not url or _bare(url) == _bare(result.url)]
        if not any(_quotes(title, f"{result.title} {_bare(result.url)}") for result in at_url):
            quoted = f"{title} {url}".strip()
            yield Finding(f"evidence.serp_sample[{index}]", INVENTED, f'The search results do not hold "{quoted}".')
    yield from _false_vitals(evidence.psi, subject.vitals)
    yield from _false_metadata(evidence.meta, subject.page)


def _bare(url: str) -> str:
    """A URL as a search result shows it, with no scheme."""
    return "".join(url_key(url if "//" in url else f"//{url}"))


def _false_vitals(claimed: Mapping[str, float], vitals: Optional[Vitals]) -> Iterator[Finding]:
    """Finds quoted vitals that the report lacks. One under a name such as `LCP` or `lcp_s` may be in seconds."""
    for key, value in claimed.items():
        name = next((name for name in _VITAL_ROUNDING if re.fullmatch(rf"{name[:3]}(_?m?s)?", key.lower())), "")
        if vitals and not name:
            continue  # a report holds more figures than we read; with no report, every figure is made up
        readings = [reading.value for reading in vitals.readings.get(name, ())] if vitals else []
        meant = (value, value * 1000) if key != name and name.endswith("_ms") else (value,)
        if not any(round(abs(figure - true), 6) <= _VITAL_ROUNDING[name] for true in readings for figure in meant):
            truth = f"it is {readings[0]:g}" if readings else "the judge has no measurement of it"
            yield Finding(f"evidence.psi.{key}", INVENTED, f"It is given as {value:g}, but {truth}.")


def _false_metadata(claimed: Mapping[str, Optional[str]], page: Page) -> Iterator[Finding]:
    """Finds misquoted metadata. A canonical that search engines ignore may be quoted, or be called absent."""
    for name, claim in claimed.items():
        absent = _ABSENT.fullmatch(claim or "") is not None
        if name == "canonical":
            written = [link.get("href") for link in page.related("canonical")] + page.canonicals
            quoted = _bare(page.resolve(claim or "")) in {_bare(page.resolve(url)) for url in written}
            true = not any(page.canonicals) if absent else quoted
            actual = page.canonical
        else:
            actual = page.title if name == "title" else page.description
            true = claim == actual or (not actual if absent else _quotes(claim or "", actual or ""))
        if not true:
            yield Finding(f"evidence.meta.{name}", INVENTED, f"It is given as {claim!r}, but the page has {actual!r}.")


def _quotes(claim: str, source: str) -> bool:
    """Whether the claim is the source or a part of it, whatever its case, punctuation or escapes."""
    quotation = _ASIDE.sub("", unescape(claim))
    return not words(quotation) or f" {' '.join(words(quotation))}" in f" {' '.join(words(source))}"
