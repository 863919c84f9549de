"""The statements that one sentence makes about a label, and the corrections that may follow them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Optional

from .following import Link, following
from .labels import Fit, Label, Mention
from .preceding import preceding
from .tokens import Sentence, Token, is_plural
from .values import REACH, Value, past_unit, single, starts_calculation, value_at
from .vocabulary import (
    CONTRASTING,
    CORRECTING,
    ELSEWHEN,
    GENERIC,
    PRONOUNS,
    REDIRECT_CODES,
    RETRACTING,
    SUPPOSING,
    UNITS,
    WHOLE,
    Role,
    words,
)

QUOTE_MARGIN = 100
_WITHHELD = re.compile(
    r"(?:\bnot|n['’]t|cannot|unable to|no way to)(?: \w+){0,2} "
    r"(?:calculat|comput|determin|availab|report|giv|provid|know|work|includ|list|state|measur|tell|have|final)"
    r"|\b(?:unavailable|unknown|n/a|tbd|tbc|pending|null)\b",
    re.IGNORECASE,
)
_SAME_MODIFIERS = GENERIC | WHOLE | CORRECTING | {"current", "final", "exact", "new"}
_OLD = {"old", "original", "initial"}  # these say little unless they describe the label itself
_ENDS = (Role.STOP, Role.COMMA, Role.CLOSE, Role.OPEN)
_REVISING = words("correction sorry wait oops recount recounted recounting actually now")
_REPORTS = [[verb, "it", "at"] for verb in ("put", "puts", "has", "shows", "lists", "reports")]
_GLUE = (Role.FILLER, Role.HEDGE, Role.COPULA, Role.COLON)


@dataclass(frozen=True)
class Statement:
    """One place where the answer gives the label a value, or says that it has none to give."""

    value: Optional[Value]
    fit: Fit
    quote: str
    is_whole: bool = False  # called a total
    corrects: bool = False  # withdraws what was said before it


def statements_in(sentence: Sentence, label: Label) -> Iterator[Statement]:
    for mention in label.mentions(sentence):
        if sentence[mention.start - 1].text in ("per", "each", "pre", "non", "ex"):
            continue
        link = _link(sentence, mention, label)
        if link is None or link.fit is Fit.UNSURE:
            quote = _quote(sentence, mention.start, mention.end)
            if _WITHHELD.search(quote):
                yield Statement(None, Fit.QUALIFIED, quote)
        if link is not None:
            statement = _statement(sentence, mention, link, label)
            yield statement
            if rival := _rival(sentence, link, max(link.at + 1, mention.end)):
                yield replace(statement, value=rival, corrects=False)
            if correction := correction_in(sentence, statement, start=max(link.at + 1, mention.end)):
                yield correction


def correction_in(
    sentence: Sentence, earlier: Statement, start: int = 0, is_retracted: bool = False
) -> Optional[Statement]:
    """A new value that has no subject but a pronoun: "sorry, 14", "it is now 14", "the correct figure is 14"."""
    if earlier.value is None:
        return None
    for at in range(start, min(start + REACH, len(sentence.tokens))):
        token = sentence[at]
        is_retracted = is_retracted or token.text in RETRACTING
        if not token.figure or token.figure.value == earlier.value.figure.value:
            continue
        clause = _bare_clause(sentence, at)
        if clause is None or (token.figure.unit == "%") != (earlier.value.figure.unit == "%"):
            continue
        after = sentence[at + 1]
        is_other = after.role is Role.WORD and after.text not in earlier.quote.casefold() and after.text not in UNITS
        is_stated = any(token.role in (Role.COPULA, Role.COLON) for token in clause) or after.role in _ENDS
        is_marked = is_retracted or any(token.text in CORRECTING for token in clause)
        if is_marked and is_stated and not is_other and token.figure.value not in REDIRECT_CODES:
            fit = Fit.UNSURE if earlier.fit is Fit.UNSURE else Fit.EXACT
            return Statement(value_at(sentence, at), fit, _quote(sentence, at, at), corrects=True)
    return None


def retracts(sentence: Sentence) -> bool:
    """Whether it takes something back. "Wait, ..." does, and "wait for the crawl" does not."""
    return any(
        token.text in RETRACTING and sentence[at + 1].role in (*_ENDS, Role.COLON)
        for at, token in enumerate(sentence.tokens)
    )


def _rival(sentence: Sentence, link: Link, start: int) -> Optional[Value]:
    """A second value that leans on the same mention: "... but 5,450 by the bank's count", "payroll puts it at 49"."""
    for at in range(start, start + 15):
        figure = sentence[at].figure
        if figure is None or figure.unit != link.value.figure.unit or figure.is_year:
            continue
        joint = sentence.skip(at - 1, Role.HEDGE, step=-1)
        is_offered = sentence[joint].text == "but" or (sentence[joint].text == "or" and sentence[joint - 1].text != ",")
        is_offered = is_offered or [token.text for token in sentence.between(joint - 2, joint + 1)] in _REPORTS
        after = sentence[at + 1]
        is_same_thing = after.role in (*_ENDS, Role.PREPOSITION) or after.text in ("according", link.value.measure)
        if is_offered and is_same_thing and after.text != "of" and not starts_calculation(sentence, link.at):
            return single(sentence, at)
    return None


def _bare_clause(sentence: Sentence, at: int) -> Optional[list[Token]]:
    """The words that lead up to a figure in its clause, if none of them could be a subject of its own."""
    clause: list[Token] = []
    for token in reversed(sentence.between(at - 10, at)):
        if token.role in (Role.STOP, Role.COMMA, Role.AND, Role.OPEN) or (clause and token.text in ("—", "–", "-")):
            break
        is_pointer = token.text in _SAME_MODIFIERS or token.text in PRONOUNS or token.text in RETRACTING
        if token.role not in _GLUE and not is_pointer and token.text not in ("to", "at", "read", "makes", "brings"):
            return None
        clause.append(token)
    return clause


def _link(sentence: Sentence, mention: Mention, label: Label) -> Optional[Link]:
    """With a figure on each side, a counted noun takes the one before it: "42 duplicates: 30 exact"."""
    before, after = preceding(sentence, mention, label), following(sentence, mention, label)
    if after:
        after = Link(
            _as_share(sentence, after, label), after.at, max(after.fit, _fit_of_subject(sentence, mention, after))
        )
    if before is None or after is None:
        return before or after
    if Fit.UNSURE in (before.fit, after.fit):
        return before if before.fit < after.fit else after
    is_counted = any(is_plural(token.text) for token in sentence.between(mention.start, mention.end))
    is_in_list = sentence[before.at - 1].role is Role.COLON and sentence[mention.end].role is Role.COLON
    is_counted = is_counted and not (is_in_list or before.value.figure.is_year) and before.at >= mention.start - 4
    is_amount = before.value.figure.unit and before.at >= mention.start - 2 and not is_in_list
    return before if is_counted or is_amount else after


def _as_share(sentence: Sentence, link: Link, label: Label) -> Value:
    """Of "45/50 (90%)", a rate is the percentage."""
    at = link.at + 2 if sentence[link.at + 1].text in ("/", "of") else link.at
    at = past_unit(sentence, at) + 1
    share = sentence[at].figure if sentence[at - 1].role is Role.OPEN else None
    if label.is_share and share and share.unit == "%" and link.value.figure.unit != "%":
        return single(sentence, at)
    return link.value


def _fit_of_subject(sentence: Sentence, mention: Mention, link: Link) -> Fit:
    """What the words before a label do to it: "net revenue", "the drop in revenue", "March revenue"."""
    at = mention.start - 1
    while sentence[at].text in _SAME_MODIFIERS - CONTRASTING - {"of"} and at > mention.start - 5:
        at -= 1
    before = sentence[at]
    if before.role is Role.PREPOSITION:
        owner = sentence[at - 1]
        is_far = any(token.role in (Role.COPULA, Role.COLON) for token in sentence.between(mention.end, link.at))
        is_same = owner.text in _SAME_MODIFIERS and before.text in ("of", "for")
        return Fit.UNSURE if is_far and owner.role is Role.WORD and not is_same else Fit.EXACT
    if before.text in CONTRASTING:
        is_same = before.text in ("new", "average", "avg", "remaining") and not is_plural(
            sentence[mention.end - 1].text
        )
        return Fit.ASIDE if is_same else Fit.UNSURE
    return Fit.QUALIFIED if before.role in (Role.WORD, Role.FIGURE) or before.text == "'s" else Fit.EXACT


def _statement(sentence: Sentence, mention: Mention, link: Link, label: Label) -> Statement:
    """Weighs a link by the clause that it stands in."""
    first, last = min(mention.start, link.at), max(mention.end - 1, link.at)
    start = sentence.clause_start(first)
    opening = sentence.between(start - 1, first)
    if sentence[start - 1].role in (Role.COMMA, Role.COLON):  # "Last year, ..." and "Target: ..." govern the clause
        fronted = sentence.between(sentence.clause_start(start - 1), start)
        opening = [*fronted, *opening] if len(fronted) <= 4 else opening
    lead = {token.text for token in opening if token.stem not in label.stems}
    tail = {
        token.text for token in sentence.between(last + 1, sentence.skip(last + 1, Role.WORD, Role.FILLER, limit=3))
    }
    fit = max(mention.fit, link.fit)
    if lead & SUPPOSING or (sentence.tokens[-1].text == "?" and link.at > mention.start + 1):
        fit = Fit.UNSURE
    elif (lead | tail) & (ELSEWHEN - _OLD | {"last"}) or "before" in lead or sentence[first - 1].text in _OLD:
        fit = max(fit, Fit.ASIDE)
    elif opening and opening[0].role is Role.PREPOSITION:
        fit = max(fit, Fit.QUALIFIED)
    is_revised = link.at > mention.start and bool(lead & {"correct", "corrected", "revised", "updated"})
    clause = lead | {token.text for token in sentence.between(first, last)}
    return Statement(
        link.value,
        fit,
        _quote(sentence, first, last),
        is_whole=bool((clause | tail) & (WHOLE - {"all"})),
        corrects=fit <= Fit.QUALIFIED and (bool(clause & _REVISING) or is_revised),
    )


def _quote(sentence: Sentence, first: int, last: int) -> str:
    start = max(sentence[first].start - QUOTE_MARGIN, 0)
    return sentence.text[start : max(sentence[last].end, sentence[first].end) + QUOTE_MARGIN].strip()
