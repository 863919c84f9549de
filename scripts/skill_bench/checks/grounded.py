"""`grounded`: the answer invents no figure.

Code lists the figures that are in no input, and passes the answer if there are none. A grader traces the rest, since
only a reader can tell an invention from a calculation or a known fact.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..formats.commas import with_fields_apart
from ..formats.documents import document_text
from ..formats.fences import is_program, without_markup
from ..formats.numbers import Figure, each_figure, uses_decimal_comma
from ..model import Answer, Case, Item
from .number_match import gives, is_hedged
from .number_plain import MAX_LENGTH, shortened
from .protocol import Finding
from .shared import spec_fields

FIELDS = frozenset({"allow"})

SMALL = 10  # whole numbers up to this count the answer's own points and steps
MAX_LISTED = 20
_NEIGHBOURS = 20  # on each side of a value
_MAX_CROWD = 10  # with more of its neighbours in the inputs, an invented figure would often be there by chance
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([\w+#]*).*\n((?s:.*?))(?:^[ \t]*\1|\Z)", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ \t#]*\d{1,3}[.)] ", re.MULTILINE)
_BEFORE_YEAR = re.compile(r"(?:\b(?:in|since|until|for|Q[1-4]|FY)|©) $", re.IGNORECASE)
_AFTER_YEAR = re.compile(r"[.,:;)*]|$", re.MULTILINE)


@dataclass(frozen=True)
class _Values:
    """The sizes of a text's figures, without signs, since "fell by 5" and "-5" are one fact."""

    amounts: frozenset[float]
    percentages: frozenset[float]

    def __or__(self, other: "_Values") -> "_Values":
        return _Values(self.amounts | other.amounts, self.percentages | other.percentages)

    def hold(self, figure: Figure) -> bool:
        """Whether the figure is among them, and not merely because nearly every such number is."""
        sizes = self.percentages if figure.unit == "%" else self.amounts
        size = abs(figure.value)
        neighbours = (round(size + n * figure.step, 9) for n in range(-_NEIGHBOURS, _NEIGHBOURS + 1) if n)
        return round(size, 9) in sizes and sum(value in sizes for value in neighbours) <= _MAX_CROWD


def problems(spec: Mapping[str, Any]) -> list[str]:
    allow = spec.get("allow", [])
    if isinstance(allow, (list, tuple)) and all(type(value) in (int, float) for value in allow):
        return []
    return ['"allow" must list numbers, without quotes, such as [200, 404]']


def describe(item: Item) -> str:
    return (
        "Invents no figure: each that it states as fact is in the prompt or the inputs, follows from them, "
        "or is common knowledge"
    )


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Passes or defers. A true value passes too, but is listed with the rest, or the list would point it out."""
    texts = {file.name: document_text(file.name, file.read()) for file in case.inputs}
    told = _values("\n\n".join([case.prompt, *case.replies, case.ground_truth]))
    inputs = _Values(frozenset(), frozenset())
    for content in texts.values():
        inputs |= _values(content or "")
    truths = [abs(other.truth.value) for other in case.items if other.truth]
    seen = {(abs(value), is_share) for value in item.spec.get("allow", ()) for is_share in (False, True)}
    prose = shortened(_prose(answer.text))
    is_open = is_cut = len(prose) > MAX_LENGTH
    text, listed = with_fields_apart(_LIST_NUMBER.sub("", prose[:MAX_LENGTH])), []
    for figure in each_figure(text, uses_decimal_comma(text)):
        key = (abs(figure.value), figure.unit == "%")
        if key in seen or _is_incidental(figure, text):
            continue
        seen.add(key)
        if not told.hold(figure) and not inputs.hold(figure):
            listed.append(f"{text[figure.start : figure.end]} in {spec_fields.quote(text, figure.start, figure.end)}")
            size, hedged = replace(figure, value=abs(figure.value)), is_hedged(text, figure)
            is_open = is_open or not any(gives(size, truth, None, hedged) for truth in truths)
        if is_open and len(listed) > MAX_LISTED:
            break
    if not is_open:
        return Finding("pass", "Every figure is in the prompt, the inputs or the true values.")
    listed = [*listed[:MAX_LISTED], *(["any others further on"] if is_cut or len(listed) > MAX_LISTED else [])]
    unreadable = [name for name, content in texts.items() if content is None]
    unread = f" Code could not read {', '.join(unreadable[:5])}." if unreadable else ""
    return Finding("deferred", f"Trace these to the prompt or the inputs: {'; '.join(listed)}.{unread}")


@lru_cache(maxsize=8)
def _values(text: str) -> _Values:
    """Cached, since every run of a case has the same inputs."""
    text = with_fields_apart(text)
    found = {(round(abs(each.value), 9), each.unit == "%") for each in each_figure(text, uses_decimal_comma(text))}
    return _Values(*(frozenset(size for size, is_share in found if is_share == kind) for kind in (False, True)))


def _prose(text: str) -> str:
    """The answer without its program code and the markup of fenced HTML."""

    def kept(fence: re.Match[str]) -> str:
        language = fence[2].lower()
        return "" if is_program(language) else without_markup(fence[3]) if language in ("html", "xml") else fence[3]

    return _FENCED.sub(kept, text) if "```" in text or "~~~" in text else text


def _is_incidental(figure: Figure, text: str) -> bool:
    """Whether it claims nothing about the data: "3 steps", "$0", "100%", "in 2024."."""
    size = abs(figure.value)
    if figure.is_year:
        before = _BEFORE_YEAR.search(text, max(figure.start - 8, 0), figure.start)
        return bool(before and _AFTER_YEAR.match(text, figure.end))
    is_count = not figure.unit and figure.step == 1
    return size == 0 or (is_count and size <= SMALL) or (figure.unit == "%" and size == 100)
