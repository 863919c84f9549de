"""What a figure amounts to, given the tokens around it: itself, a range, a bound, or the start of a calculation."""

import math
from dataclasses import dataclass, replace
from typing import Optional

from ..numbers import Figure
from .tokens import Sentence, is_plural
from .vocabulary import COMPARATIVES, INDEXES, RANGING, REDIRECT_CODES, TIME_UNITS, UNITS, Role, words

REACH = 45  # tokens that a rule may look ahead, which keeps the time linear

_RESULTS = words("= ≈ → equals leaves leaving gives giving makes making yields comes is or so")
_STATUS_CODES = {"redirect": REDIRECT_CODES, "error": (403, 404, 502, 503)}


@dataclass(frozen=True)
class Value:
    """A figure as it is meant. `span` is set when the words give only limits: "4 to 6", "over 500"."""

    figure: Figure
    is_hedged: bool = False
    span: Optional[tuple[float, float]] = None
    measure: str = ""  # the unit after it, if it is a known one
    is_bracketed: bool = False  # "variance ($500)" may be an aside, or an accountant's negative

    def negated(self) -> "Value":
        return replace(self, figure=replace(self.figure, value=-abs(self.figure.value)))

    @property
    def step(self) -> float:
        """How finely it is stated. After "about", closing zeros only hold places."""
        step, size = self.figure.step, abs(self.figure.value)
        while self.is_hedged and size >= step * 10 > 1 and size % (step * 10) == 0:
            step *= 10
        return step

    def rounds(self, exact: float) -> bool:
        """Whether `exact`, rounded as finely as this is stated, gives it."""
        value = self.nearest(exact)
        scale = abs(value / self.figure.value) if self.figure.value else 1
        return abs(value - exact) <= self.step * scale * 0.500001

    def nearest(self, exact: float) -> float:
        """Of a figure's two readings ("5m"), the one on the scale of `exact`."""
        value, other = self.figure.value, self.figure.other
        return other if other is not None and abs(other - exact) < abs(value - exact) else value


def value_at(sentence: Sentence, at: int) -> Value:
    """The value that starts with the figure at `at`."""
    at = _last_of_arrows(sentence, at)
    after = past_unit(sentence, at)
    if _is_operation(sentence, after):
        result = result_of(sentence, at)
        if result is not None:
            return single(sentence, result)
        is_extra = sentence[after].text == "plus" and sentence[after + 1].role is Role.FILLER  # "plus a bonus"
        if sentence[after].text != "/" and not is_extra:  # "8/10" is a score, not a division left undone
            return replace(single(sentence, at), span=(-math.inf, math.inf))
    if sentence[after].text in ("=", "≈") and (result := result_of(sentence, at)) is not None:
        return single(sentence, result)
    if sentence[at + 1].text in TIME_UNITS and sentence[at + 2].figure and sentence[at + 3].text in TIME_UNITS:
        return replace(single(sentence, at), span=(0, math.inf))  # "2 h 15 min", in a unit that we cannot know
    return range_from(sentence, at) or single(sentence, at)


def single(sentence: Sentence, at: int) -> Value:
    """The figure at `at`, with the hedge or the bound that stands next to it."""
    figure, before, after = sentence[at].figure, sentence[at - 1], sentence[at + 1]
    assert figure is not None
    span = None
    if before.role is Role.BOUND:
        is_floor = before.text.startswith(("over", "above", "exceed", ">", "≥"))
        span = (figure.value, math.inf) if is_floor else (-math.inf, figure.value)
    elif after.text == "+" and not sentence.gap(at) and not sentence[at + 2].figure:
        span = (figure.value, math.inf)
    is_hedged = before.role is Role.HEDGE or before.text == "≈" or after.text == "ish"
    if figure.value > 1 and math.isclose(figure.step, 0.001) and is_plural(after.text) and after.text not in UNITS:
        figure = replace(figure, value=round(figure.value * 1000), step=1)  # nobody has 1.480 customers
    value = Value(figure, is_hedged, span, after.text if after.text in UNITS else "")
    end = past_unit(sentence, at)
    return value.negated() if (sentence[end].text, sentence[end + 1].text) == ("below", "zero") else value


def past_unit(sentence: Sentence, at: int) -> int:
    """The place after a figure and the words that give its unit: "3 m/s", "$12 per seat"."""
    at = sentence.skip(at + 1, Role.WORD, limit=2)
    for _ in range(2):
        if sentence[at].text in ("/", "per") and sentence[at + 1].role is Role.WORD:
            at += 2
    return at


def range_from(sentence: Sentence, at: int) -> Optional[Value]:
    """The range whose low end is at `at`, if there is one."""
    joint = at + 2 if sentence[at + 1].text in UNITS else at + 1
    far = sentence.skip(joint + 1, Role.HEDGE)
    low, high = sentence[at].figure, sentence[far].figure
    if low is None or high is None or (low.unit and high.unit and low.unit != high.unit):
        return None
    word = sentence[joint].text
    is_dash = word in ("–", "-") and (not sentence.gap(joint) or (high.value > low.value and high.unit == low.unit))
    if is_dash or word in ("to", "or") or (word == "and" and sentence[at - 1].text == "between"):
        return Value(low, span=(min(low.value, high.value), max(low.value, high.value)))
    return None


def is_ranging(sentence: Sentence, at: int) -> bool:
    """Whether "from 4 to 6" at this place is a spread, and not a change."""
    return any(token.text in RANGING for token in sentence.between(at - 4, at))


def result_of(sentence: Sentence, at: int) -> Optional[int]:
    """Where the calculation that starts at `at` ends: the first result that is not itself worked on."""
    has_operation = False
    for place in range(at + 1, at + REACH):
        token = sentence[place]
        if token.role is Role.STOP and token.text not in ("which", "that", "·"):
            break
        has_operation = has_operation or token.role is Role.OPERATOR or is_percent_of(sentence, place - 1)
        if token.text in _RESULTS:
            result = sentence.skip(place + 1, Role.HEDGE, Role.FILLER, Role.PREPOSITION)
            if sentence[result].figure and not _is_operation(sentence, past_unit(sentence, result)):
                if sentence[result + 1].text in ("=", "≈") and sentence[result + 2].figure:  # "= 0.25 = 25%"
                    continue
                return result if has_operation or token.text in ("=", "≈") else None
            if not has_operation:  # "200 = 120 + 80" began with its result
                break
    return None


def starts_calculation(sentence: Sentence, at: int) -> bool:
    return _is_operation(sentence, past_unit(sentence, at))


def is_percent_of(sentence: Sentence, at: int) -> bool:
    """Whether "18% of $70" starts here."""
    return sentence[at].text.endswith("%") and sentence[at + 1].text == "of" and sentence[at + 2].figure is not None


def is_difference(sentence: Sentence, at: int) -> bool:
    """Whether a figure says how far from something else: "12% above plan"."""
    after = at + 2 if sentence[at + 1].text in UNITS else at + 1
    word, beyond = sentence[after].text, sentence[after + 1]
    is_preposition = word in ("over", "under") and (beyond.figure is not None or beyond.role is Role.FILLER)
    return (
        word in COMPARATIVES and not is_preposition and beyond.text != "zero" and not starts_calculation(sentence, at)
    )


def is_name(sentence: Sentence, at: int) -> bool:
    """Whether a figure names something, as in "week 12", "30-day" and "301 redirect"."""
    figure, after = sentence[at].figure, sentence[at + 1]
    if figure is None or figure.unit:
        return False
    return (
        (sentence[at - 1].text in INDEXES and figure.step == 1 and figure.value < 100 and after.text not in UNITS)
        or figure.value in _STATUS_CODES.get(after.stem, ())
        or (sentence.gap(at) == "-" and after.role is Role.WORD)
    )


def _is_operation(sentence: Sentence, at: int) -> bool:
    """Whether an operator stands at `at` with a figure to work on. "$50 plus tax" has none."""
    token = sentence[at]
    if token.figure:  # "120 +80", where the operator was read as a sign
        return token.text[0] in "+-−" and sentence[past_unit(sentence, at)].text == "="
    if token.text in ("-", "–"):
        return sentence[at + 1].figure is not None and any(t.text == "=" for t in sentence.between(at, at + 12))
    operand = sentence.skip(at + 1, Role.OPEN, Role.FILLER, Role.HEDGE)
    return token.role is Role.OPERATOR and sentence[operand].figure is not None


def _last_of_arrows(sentence: Sentence, at: int) -> int:
    """In "240 s → 95 s", the value is the one arrived at."""
    for _ in range(REACH):
        arrow = past_unit(sentence, at)
        target = sentence.skip(arrow + 1, Role.HEDGE)
        if sentence[arrow].role is not Role.ARROW or not sentence[target].figure:
            break
        at = target
    return at
