"""`file`: the run produced a file, perhaps with certain contents; or with `absent`, it produced none such."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..formats import digits, patterns
from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import converted, produced, spec_fields, wording

FIELDS = frozenset({"path", "contains", "pattern", "absent", "case_sensitive"})


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = produced.glob_problems(spec, "path") + spec_fields.flag_problems(spec, "absent", "case_sensitive")
    if spec.get("contains") is not None:
        found += spec_fields.terms_problems(spec, "contains")
    if spec.get("pattern") is not None:
        found += spec_fields.pattern_problems(spec)
    return found


def describe(item: Item) -> str:
    conditions = []
    if item.spec.get("contains"):
        conditions.append(f"contains {spec_fields.quoted_list(spec_fields.terms_of(item.spec, 'contains'))}")
    if item.spec.get("pattern"):
        conditions.append(f"matches {item.spec['pattern']}")
    which = f" that {' and '.join(conditions)}" if conditions else ""
    return f"Produces {'no' if item.spec.get('absent') else 'a'} file {item.spec['path']}{which}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    finding = _present(item.spec, produced.for_glob(case, answer, item.spec["path"]))
    if item.spec.get("absent") and finding.verdict in ("pass", "fail"):
        return Finding("fail" if finding.verdict == "pass" else "pass", finding.evidence)
    return finding


def _present(spec: Mapping[str, Any], answer: Answer) -> Finding:
    names = produced.matching(answer, spec["path"])
    if not names:
        return Finding("fail", produced.none_matches(answer, spec["path"]))
    if not spec.get("absent"):
        if not (genuine := produced.genuine(answer, names)):
            return Finding("fail", produced.none_genuine(names))
        names = genuine
    if not spec.get("contains") and not spec.get("pattern"):
        return Finding("pass", f"Produced {produced.listed(names)}.")
    documents, unreadable = produced.read(answer, names)
    findings = [
        produced.without_secrets(converted.judge(spec, {name: each}, partial(_holds, spec, name)), [name])
        for name, each in documents.items()
    ]
    if unreadable:
        findings.append(produced.unread(unreadable))
    return min(findings, key=lambda finding: ("pass", "deferred", "ungraded", "fail").index(finding.verdict))


def _holds(spec: Mapping[str, Any], name: str, text: str) -> Finding:
    """Whether one file has all that is asked for."""
    accounts, doubtful = [], False
    for term in spec_fields.terms_of(spec, "contains"):
        mention = wording.best_mention(term, text, {**spec, "whole_words": False})
        if mention is None:
            return Finding("fail", f'{name} does not contain "{term}".')
        accounts.append(wording.account(term, mention))
        doubtful = doubtful or bool(mention.doubt)
    if spec.get("pattern"):
        text = patterns.trimmed(spec["pattern"], text)
        span = digits.first_match(spec["pattern"], text)
        if span is None:
            return Finding("fail", f"Nothing in {name} matches {spec['pattern']}")
        accounts.append(f"Matched in {spec_fields.quote(text, *span)}.")
    return Finding("deferred" if doubtful else "pass", f"In {name}: {' '.join(accounts)}")
