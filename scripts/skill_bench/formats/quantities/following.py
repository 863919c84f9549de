"""The value that follows a mention: label, then any scope ("for the 12 stores"), then a link ("came to"), then it."""

from dataclasses import dataclass, replace
from typing import Optional

from ..numbers import Figure
from .labels import Fit, Label, Mention
from .tokens import Sentence, is_participle, is_plural
from .values import (
    REACH,
    Value,
    is_difference,
    is_name,
    is_percent_of,
    is_ranging,
    past_unit,
    range_from,
    result_of,
    single,
    starts_calculation,
    value_at,
)
from .vocabulary import (
    CONTRASTING,
    ELSEWHEN,
    FALLING,
    GENERIC,
    MEASURES,
    PERIODS,
    SUPPOSING,
    TIME_UNITS,
    UNITS,
    WHOLE,
    Role,
)

_SAME_QUANTITY = (GENERIC | WHOLE | MEASURES) - {"all"}
_SPANS = {"hours", "days", "weeks", "months", "years"}  # "users (30 days)" gives a scope, not a value
_LINKING_PREPOSITIONS = ("of", "at", "to", "as", "bei", "auf", "de", "à", "a", "di", "en", "em", "op")


@dataclass(frozen=True)
class Link:
    """A value, the token that it starts at, and how well it is tied to the label."""

    value: Value
    at: int
    fit: Fit


def following(sentence: Sentence, mention: Mention, label: Label) -> Optional[Link]:
    return _Walk(sentence, mention, label).run()


class _Walk:
    """Reads from the mention to the end of its clause. Each step sets what the next figure would be."""

    def __init__(self, sentence: Sentence, mention: Mention, label: Label) -> None:
        self.sentence, self.mention, self.label = sentence, mention, label
        self.at = mention.end
        self.fit = Fit.EXACT
        self.linked = True  # a figure here would be the value
        roles = {token.role for token in sentence.between(mention.start, mention.end)}
        self.has_verb = Role.COPULA in roles or Role.CHANGE in roles
        self.in_scope = False  # within a phrase such as "for the 12 stores"
        self.has_object = False  # the verb has led to words, not to a figure
        self.moving = Role.CHANGE in roles
        self.falling = self.denied = False
        self.fallback: Optional[Link] = None  # "average of 12", unless "readings is 4.5" follows

    def run(self) -> Optional[Link]:
        while self.at < self.mention.end + REACH:
            token = self.sentence[self.at]
            if token.figure:
                if link := self.figure(token.figure):
                    return link
            elif token.role is Role.OPEN:
                if link := self.bracket():
                    return link
            elif token.role in (Role.STOP, Role.COMMA, Role.AND, Role.CLOSE):
                if not self.crosses():
                    break
            elif token.text in ("none", "nil") and self.linked and self.has_verb:
                return self.link(Value(Figure(0, token.start, token.end)))
            else:
                self.word()
            self.at += 1
        return self.fallback

    def weaken(self, fit: Fit) -> None:
        self.fit = max(self.fit, fit)

    def link(self, value: Value, fit: Fit = Fit.EXACT) -> Link:
        is_period = self.label.is_money and value.measure in TIME_UNITS - {"m"}  # "revenue over 31 days"
        is_level = self.label.is_change and self.sentence[self.at - 1].text == "to" and self.moving  # "grew to 500"
        fit = Fit.UNSURE if is_period or is_level else fit
        return Link(value.negated() if self.falling else value, self.at, max(self.fit, fit))

    def word(self) -> None:
        token = self.sentence[self.at]
        if token.text in ("–", "-") and self.sentence[self.at - 1].figure and not self.sentence.gap(self.at):
            self.linked = False  # the dash of a range
        elif token.role in (Role.COLON, Role.COPULA, Role.ARROW):
            if token.role is Role.COPULA and self.has_object and not self.moving:
                self.weaken(Fit.UNSURE)  # "Revenue: North is 500" has another subject
            self.linked = self.has_verb = True
            self.moving = self.falling = False
        elif token.role is Role.CHANGE:
            self.moving, self.has_verb, self.linked = True, True, False
            self.falling = self.label.is_change and token.text in FALLING
        elif token.role is Role.VERB:
            self.has_verb, self.linked = True, token.text.startswith("show")
            self.weaken(Fit.QUALIFIED)
        elif token.role is Role.PREPOSITION:
            self.preposition(token.text)
        elif token.role is Role.NOT:
            self.denied = True
        elif token.role in (Role.WORD, Role.OPERATOR):
            self.other_word(token.text)

    def preposition(self, word: str) -> None:
        before, after = self.sentence[self.at - 1], self.sentence[self.at + 1]
        if word == "in" and before.role is Role.COPULA:  # "came in at"
            return
        if word == "per":
            self.weaken(Fit.QUALIFIED if after.text in PERIODS else Fit.UNSURE)
        is_free = self.linked or (word != "of" and (self.has_verb or word == "to"))
        self.linked = word in _LINKING_PREPOSITIONS and is_free
        self.in_scope = True

    def other_word(self, word: str) -> None:
        """A noun straight after the label makes a longer label: "error budget" is not "errors"."""
        if self.linked and (word in _SAME_QUANTITY or self.sentence[self.at].stem in self.label.stems):
            return
        if self.linked and self.has_verb and word in FALLING:  # "a loss of 500"
            self.falling = True
            return
        self.linked = False
        self.has_object = self.has_verb
        if word in SUPPOSING or self.sentence[self.at].stem in ("maximum", "minimum"):
            self.weaken(Fit.UNSURE)
        elif word in ELSEWHEN or word == "last":
            self.weaken(Fit.ASIDE)
        elif self.in_scope or self.has_verb or word in PERIODS or word in UNITS or not word.isalpha():
            self.in_scope = self.in_scope or not self.has_verb
            self.weaken(Fit.QUALIFIED)
        elif self.is_unknown_verb(word):
            self.linked = self.has_verb = True
            self.weaken(Fit.QUALIFIED)
        else:
            is_same = is_participle(word) or (word == "rate" and not self.label.is_count)
            self.linked = is_same
            self.weaken(Fit.QUALIFIED if is_same and word not in CONTRASTING else Fit.UNSURE)

    def is_unknown_verb(self, word: str) -> bool:
        """A word with a verb's ending that leads straight to a figure: "clocked 500", "bottomed out at 3"."""
        ahead = self.sentence.skip(
            self.at + 1 + (self.sentence[self.at + 1].text == "out"), Role.PREPOSITION, Role.HEDGE
        )
        return word.endswith(("ed", "s")) and self.sentence[ahead].figure is not None

    def figure(self, figure: Figure) -> Optional[Link]:
        sentence, at = self.sentence, self.at
        before = sentence[sentence.skip(at - 1, Role.HEDGE, step=-1)]
        linked, self.linked = self.linked, False
        if self.denied or (at > self.mention.end and is_name(sentence, at)):
            return None
        is_working = (not linked and starts_calculation(sentence, at)) or (
            is_percent_of(sentence, at) and not self.label.is_share
        )
        if self.has_verb and is_working and (result := result_of(sentence, at)) is not None:
            return Link(single(sentence, result), at, min(self.fit, Fit.QUALIFIED))
        if linked and [token.text for token in sentence.between(past_unit(sentence, at), at + 5)[:2]] == [
            "before",
            ",",
        ]:
            self.denied = True  # "64 before, 91 after"
            return None
        if is_ranging(sentence, at) and (spread := range_from(sentence, at)):
            return self.link(spread)
        if self.moving and self.label.is_change and (before.role is Role.CHANGE or before.text == "by"):
            return self.link(single(sentence, at))
        if not linked or is_difference(sentence, at):
            self.passed(figure, before.text)
            return None
        if self.has_verb:
            return self.link(value_at(sentence, at))
        return self.without_verb(figure, before.text)

    def passed(self, figure: Figure, before: str) -> None:
        """A figure that is not the value. Money for a label of money may still be, in words that we do not know."""
        if before == "from":
            self.moving = True
        elif not self.moving:
            self.weaken(Fit.QUALIFIED)
            if self.fallback is None and not figure.is_year:
                self.fallback = self.link(single(self.sentence, self.at), Fit.UNSURE)

    def without_verb(self, figure: Figure, before: str) -> Optional[Link]:
        """ "Position 4.5" and "a rate of 3%" are values; "cost of 3 seats" and "revenue 2024" are only scopes."""
        after = self.sentence[self.at + 1]
        counts_other = not figure.unit and after.role is Role.WORD and after.text not in UNITS | _SAME_QUANTITY
        is_doubtful = figure.is_year or (counts_other and (self.label.is_money or before not in ("of", "to")))
        is_listed = self.at == self.mention.end and is_plural(before) and not figure.unit  # "merged posts 3 and 7"
        is_doubtful = is_doubtful or (is_listed and self.sentence[self.mention.start - 1].role is Role.WORD)
        link = self.link(value_at(self.sentence, self.at), Fit.UNSURE if is_doubtful else Fit.EXACT)
        if starts_calculation(self.sentence, self.at) or (figure.unit == "$" and not self.label.is_share):
            return link
        if self.fallback is None or link.fit < self.fallback.fit:
            self.fallback = link
        self.in_scope = True
        self.weaken(Fit.QUALIFIED)
        is_remark = after.text in ("—", "–") and figure.unit and not self.label.is_money  # "a yield of 67% — 3 g"
        ends_phrase = (after.role is not Role.COLON or is_remark) and not counts_other and after.text not in UNITS
        return link if ends_phrase and not is_doubtful and after.role is not Role.COPULA else None

    def bracket(self) -> Optional[Link]:
        """Skips an aside. One that holds only a figure is an accountant's negative after a link, else a fallback."""
        sentence, inner = self.sentence, self.sentence.skip(self.at + 1, Role.HEDGE)
        close = next((at for at in range(inner, inner + REACH) if sentence[at].role is Role.CLOSE), inner + REACH)
        figure = sentence[inner].figure
        if figure and self.linked and self.has_verb and close == inner + 1 and not sentence[close + 1].figure:
            value = single(sentence, inner)
            return self.link(value if figure.is_year or value.is_hedged else value.negated())
        if figure and not figure.is_year and self.fallback is None and not is_name(sentence, inner):
            is_alone = past_unit(sentence, inner) == close or sentence[past_unit(sentence, inner)].role is Role.COMMA
            counts_other = (
                not figure.unit
                and is_plural(sentence[inner + 1].text)
                and sentence[inner + 1].text not in UNITS - _SPANS
            )
            fit = Fit.QUALIFIED if is_alone and not counts_other else Fit.UNSURE
            self.fallback = Link(replace(value_at(sentence, inner), is_bracketed=True), inner, max(self.fit, fit))
        aside = {token.text for token in sentence.between(inner, close)}
        if aside & (ELSEWHEN | SUPPOSING | {"before", "last"}):
            self.weaken(Fit.ASIDE)
        self.at = close
        return None

    def crosses(self) -> bool:
        """Whether the clause goes on past this comma or conjunction."""
        sentence, token = self.sentence, self.sentence[self.at]
        after = sentence[sentence.skip(self.at + 1, Role.HEDGE, Role.FILLER)]
        if self.denied and token.text in (",", "but", ";") and (after.figure or after.role is Role.COPULA):
            self.denied, self.linked, self.has_object = False, True, False  # "not 12 but 14"
            return True
        if self.fallback and self.fallback.fit < Fit.UNSURE:
            return False
        if token.role is Role.COMMA and not self.has_verb and (end := self.end_of_aside()):
            self.at = end
            return True
        if token.role in (Role.COMMA, Role.AND) and sentence[self.at + 1].text not in ("it", "they", "there", "this"):
            if after.role in (Role.COPULA, Role.CHANGE) or after.text in ("to", "at", "from"):
                self.has_object, self.linked = False, True
                return True
            is_listing = self.in_scope and not self.has_verb and after.role in (Role.WORD, Role.FIGURE)
            return is_listing and self.is_subject()
        if token.text not in ("that", "which", "who") or self.has_verb or not self.is_subject():
            return False
        self.at = sentence.skip(self.at + 1, Role.FILLER)  # past the verb of "students who sat the paper"
        self.linked, self.in_scope = False, True
        return sentence[self.at].figure is None

    def end_of_aside(self) -> Optional[int]:
        """The comma that closes "Revenue, after 3 refunds, was"."""
        for at in range(self.at + 2, self.at + 20):
            if self.sentence[at].role is Role.COMMA:
                verb = self.sentence[self.sentence.skip(at + 1, Role.FILLER)]
                is_stated = self.sentence[self.at + 1].text == "at"
                return at if verb.role in (Role.COPULA, Role.CHANGE) and not is_stated else None
        return None

    def is_subject(self) -> bool:
        start = self.sentence.clause_start(self.mention.start)
        return all(token.role in (Role.FILLER, Role.WORD) for token in self.sentence.between(start, self.mention.start))
