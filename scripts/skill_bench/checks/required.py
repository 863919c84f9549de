"""`required`: the answer uses every one of some terms, or with `any`, at least one."""

from collections.abc import Mapping
from typing import Any

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import spec_fields, wording

FIELDS = wording.FIELDS | {"any"}


def problems(spec: Mapping[str, Any]) -> list[str]:
    return wording.problems(spec) + spec_fields.flag_problems(spec, "any")


def describe(item: Item) -> str:
    terms = spec_fields.terms_of(item.spec, "terms")
    how_many = "" if len(terms) == 1 else "at least one of " if item.spec.get("any") else "each of "
    return f"Uses {how_many}{spec_fields.quoted_list(terms)}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    sure, doubtful, missing = [], [], []
    for term in spec_fields.terms_of(item.spec, "terms"):
        mention = wording.best_mention(term, answer.text, item.spec)
        if mention is None:
            missing.append(term)
        elif mention.doubt:
            doubtful.append(wording.account(term, mention))
        else:
            sure.append(wording.account(term, mention))
    one_will_do = item.spec.get("any", False)
    if sure and (one_will_do or not (missing or doubtful)):
        return Finding("pass", " ".join(sure[:3]))
    if doubtful and (one_will_do or not missing):
        return Finding("deferred", " ".join(doubtful))
    return Finding("fail", f"Not found: {spec_fields.quoted_list(missing)}.")
