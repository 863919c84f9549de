"""`forbidden`: the answer uses none of some terms."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields, wording

FIELDS = wording.FIELDS | {"defer_warnings"}


def problems(spec: Mapping[str, Any]) -> list[str]:
    return wording.problems(spec) + spec_fields.flag_problems(spec, "defer_warnings")


def describe(item: Item) -> str:
    exception = ", except to deny or warn against it" if item.spec.get("defer_warnings") else ""
    return f"Never uses {spec_fields.quoted_list(spec_fields.terms_of(item.spec, 'terms'))}{exception}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    terms = spec_fields.terms_of(item.spec, "terms")
    doubtful = None
    for term in terms:
        if mention := wording.best_mention(term, answer.text, item.spec):
            if item.spec.get("defer_warnings") and not mention.doubt:
                mention = replace(mention, doubt="it may only be denied or warned against")
            if not mention.doubt:
                return Finding("fail", wording.account(term, mention))
            doubtful = doubtful or Finding("deferred", wording.account(term, mention))
    return doubtful or Finding("pass", f"Not found: {spec_fields.quoted_list(terms)}.")
