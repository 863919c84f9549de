"""The value that comes before a mention: "42 duplicate rows", "$500 in revenue", "3 of 12 tests have failed"."""

from typing import Optional

from ..numbers import Figure
from .following import Link
from .labels import Fit, Label, Mention
from .tokens import Sentence, is_participle, is_plural
from .values import Value, is_name, is_ranging, past_unit, range_from, single, value_at
from .vocabulary import COMPARATIVES, CONTRASTING, GENERIC, MEASURES, PERIODS, UNITS, WHOLE, Role

_DESCRIBING = (Role.WORD, Role.HEDGE)
_COMPARING = COMPARATIVES - {"over"}  # which here is that of "year-over-year"
_PLURAL_ADJECTIVES = UNITS | {"sales", "news", "docs", "analytics"}
_NO_NEW_MEANING = GENERIC | WHOLE | MEASURES | PERIODS | {"tags", "elements", "entries", "items", "rows", "records"}


def preceding(sentence: Sentence, mention: Mention, label: Label) -> Optional[Link]:
    for at in range(mention.start + 1, mention.end - 1):  # "discovered 5 pages", for "pages discovered"
        if sentence[at].figure and sentence[at].stem not in label.stems and not is_name(sentence, at):
            return Link(value_at(sentence, at), at, Fit.EXACT)
    return _counted(sentence, mention, label) or _none(sentence, mention) or _predicated(sentence, mention, label)


def _counted(sentence: Sentence, mention: Mention, label: Label) -> Optional[Link]:
    """A figure, a few words that describe, and the label."""
    at = _past_adjectives(sentence, mention.start - 1)
    words = [token.text for token in sentence.between(at + 1, mention.start)]
    if sentence[at].text in ("in", "of", "de", "en"):
        has_measure = sentence[at - 1].text in UNITS or sentence[at - 1].text == "worth"
        at -= 1 + has_measure
        amount = sentence[at].figure
        if amount is None or not (has_measure or amount.unit == "$" or amount.step > 1):
            return None
    figure = sentence[at].figure
    if figure is None or any(
        word in _COMPARING or (is_plural(word) and word not in _PLURAL_ADJECTIVES) for word in words
    ):
        return None
    if is_name(sentence, at):
        is_measure = not words and sentence.gap(at) == "-" and not is_participle(sentence[mention.start].text)
        return Link(single(sentence, at), at, Fit.QUALIFIED) if is_measure else None  # "a 2,400-row file"
    return _in_context(sentence, at, mention, max(_fit_of_words(words), _fit_of_noun(sentence, figure, mention, label)))


def _past_adjectives(sentence: Sentence, last: int) -> int:
    """Walks back over "real, indexed", "permanent (308)" and the "301" of "nine 301 redirects"."""
    at = sentence.skip(last, *_DESCRIBING, step=-1, limit=5)
    if sentence[at].role is Role.CLOSE and sentence[at - 2].role is Role.OPEN and at == last:
        return sentence.skip(at - 3, *_DESCRIBING, step=-1, limit=3)
    if sentence[at].role is Role.COMMA and at < last and sentence[at - 1].role is Role.WORD:
        return at - 2 if sentence[at - 2].figure else at
    return at - 1 if sentence[at - 1].figure and is_name(sentence, at) else at


def _fit_of_words(words: list[str]) -> Fit:
    if any(word in CONTRASTING or word == "," for word in words):
        return Fit.ASIDE
    return Fit.EXACT if all(word in WHOLE or word in UNITS for word in words) else Fit.QUALIFIED


def _fit_of_noun(sentence: Sentence, figure: Figure, mention: Mention, label: Label) -> Fit:
    """Whether the label is what is counted. In "3 revenue streams" it only describes."""
    is_many = any(is_plural(token.text) for token in sentence.between(mention.start, mention.end))
    after = sentence[mention.end]
    if figure.is_year and not is_many:
        return Fit.UNSURE
    if (figure.unit == "%" and label.is_money) or (figure.unit and label.is_count and not is_many):
        return Fit.UNSURE
    is_compound = after.role is Role.WORD and after.text not in _NO_NEW_MEANING
    if (
        is_compound
        and not is_many
        and not is_participle(after.text)
        and not is_participle(sentence[mention.end - 1].text)
    ):
        return Fit.UNSURE if is_plural(after.text) or figure.unit != "$" else Fit.QUALIFIED
    if after.text in ("per", "each"):
        return Fit.QUALIFIED if sentence[mention.end + 1].text in PERIODS else Fit.ASIDE
    return Fit.ASIDE if figure.is_year or (figure.spelled and figure.value <= 1) else Fit.EXACT


def _in_context(sentence: Sentence, at: int, mention: Mention, fit: Fit) -> Link:
    """What stands before the figure may make it the end of a range, a whole, or a value since left behind."""
    joint = sentence.skip(at - 1, Role.HEDGE, Role.FILLER, step=-1)
    word = sentence[joint].text
    for low in (joint - 1, joint - 2):
        spread = range_from(sentence, low) if sentence[low].figure else None
        is_change = word == "to" and sentence[low - 1].text in ("from", "by") and not is_ranging(sentence, low)
        if spread and not is_change:
            return Link(spread, at, fit)
    if word in ("of", "/") and (part := sentence[joint - 1].figure):
        if _is_predicate(sentence, mention):
            return Link(single(sentence, joint - 1), at, fit)
        whole = single(sentence, at)
        fit = max(fit, Fit.EXACT if part.value == whole.figure.value else Fit.ASIDE if word == "of" else Fit.UNSURE)
    onward = next((place for place in range(mention.end, mention.end + 4) if sentence[place].text == "to"), mention.end)
    target = sentence.skip(onward + 1, Role.HEDGE, Role.FILLER)
    arrives = sentence[onward].role is Role.ARROW or (word == "from" and sentence[onward].text == "to")
    if arrives and sentence[target].figure and past_unit(sentence, target) == target + 1:
        return Link(single(sentence, target), target, fit)  # "from 10 bugs to 14"
    if word in ("not", "versus", "vs", "than", "by"):
        fit = Fit.UNSURE
    elif (word == "from" and sentence[joint - 1].text in ("up", "down")) or word in (
        "first",
        "last",
        "other",
        "remaining",
        "another",
        "every",
    ):
        fit = max(fit, Fit.ASIDE)
    return Link(single(sentence, at), at, fit)


def _is_predicate(sentence: Sentence, mention: Mention) -> bool:
    """Whether the label says what became of some: "42 of 45 tests passed" counts the 42."""
    inside = sentence.between(mention.start, mention.end)
    return is_participle(inside[-1].text) or any(token.role in (Role.COPULA, Role.FILLER) for token in inside)


def _none(sentence: Sentence, mention: Mention) -> Optional[Link]:
    """ "No duplicates" and "did not find any" are zero, and "a single error" is one. "No revenue data" is neither."""
    before, after = sentence[mention.start - 1], sentence[mention.end]
    if after.role is Role.WORD and not is_plural(sentence[mention.end - 1].text) and not is_participle(after.text):
        return None
    clause = sentence.between(sentence.clause_start(mention.start), mention.start)
    is_denied = any(token.role is Role.NOT for token in clause)
    if before.text not in ("no", "single", "keine", "aucun") and not (before.text == "any" and is_denied):
        return None
    count = 1 if before.text == "single" and not is_denied else 0
    return Link(Value(Figure(count, before.start, before.end)), mention.start - 1, Fit.ASIDE)


def _predicated(sentence: Sentence, mention: Mention, label: Label) -> Optional[Link]:
    """A figure that is the subject of its clause: "42 of the rows are duplicates", "$500 is the total"."""
    start = sentence.clause_start(mention.start)
    if start == mention.start and sentence[start - 1].role is Role.COLON:  # "$500 — total revenue"
        is_caption = sentence[start - 2].figure is not None and start == 2 and not sentence[mention.end].figure
        return Link(single(sentence, 0), 0, Fit.QUALIFIED) if is_caption else None
    clause = sentence.between(start, mention.start)
    at = next((start + n for n, token in enumerate(clause) if token.figure and not token.figure.is_year), None)
    if at is None or is_name(sentence, at):
        return None
    verb = sentence[sentence.skip(mention.start - 1, Role.FILLER, step=-1)]
    if verb.text == "as" or verb.text in ("is", "are", "was", "were"):
        return Link(single(sentence, at), at, Fit.QUALIFIED)
    first = sentence[mention.start].text
    is_state = first in CONTRASTING or is_participle(first)  # "17 rows have missing emails", "3 tests failed"
    is_near = all(
        token.role not in (Role.VERB, Role.COPULA, Role.CHANGE) for token in sentence.between(at, mention.start)
    )
    is_counted = is_state and is_near and not label.is_money and not label.is_share
    return Link(single(sentence, at), at, Fit.ASIDE if is_counted else Fit.UNSURE)
