"""What `required`, `forbidden` and `file` share: looking for an item's terms."""

from collections.abc import Mapping
from typing import Any, Optional

from ...formats.terms import Mention, mentions
from . import spec_fields

FIELDS = frozenset({"terms", "case_sensitive", "whole_words"})


def problems(spec: Mapping[str, Any]) -> list[str]:
    return spec_fields.terms_problems(spec, "terms") + spec_fields.flag_problems(spec, "case_sensitive", "whole_words")


def best_mention(term: str, text: str, spec: Mapping[str, Any]) -> Optional[Mention]:
    """The first sure mention, else the first doubtful one."""
    case_sensitive, whole_words = spec.get("case_sensitive", False), spec.get("whole_words", True)
    doubtful = None
    for mention in mentions(term, text, case_sensitive=case_sensitive, whole_words=whole_words):
        if not mention.doubt:
            return mention
        doubtful = doubtful or mention
    return doubtful


def account(term: str, mention: Mention) -> str:
    """A mention as evidence."""
    found = f'Found "{term}" in {spec_fields.quote(mention.text, mention.start, mention.end)}'
    return f"{found}, but {mention.doubt}." if mention.doubt else f"{found}."
