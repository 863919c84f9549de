"""Where a sentence mentions a label, and how exactly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Optional

from .tokens import Sentence, Token, folded, is_plural, plain, stem
from .vocabulary import CHANGES, GENERIC, MONEY, PHRASES, SHARES, SYNONYMS, Role


class Fit(IntEnum):
    """How surely a figure is the label's value. A better fit outranks a worse one."""

    EXACT = 0  # "Revenue: 500"
    QUALIFIED = 1  # "Revenue in March was 500"
    ASIDE = 2  # "Previously, revenue was 500"
    UNSURE = 3  # "Net revenue was 500": never enough for a verdict


@dataclass(frozen=True)
class Mention:
    """The tokens from `start` up to `end` name the label."""

    start: int
    end: int
    fit: Fit


_NOT_IN_NAMES = (Role.OPEN, Role.CLOSE, Role.COLON, Role.COMMA, Role.STOP)
_GLUE = (Role.FILLER, Role.COPULA, Role.HEDGE)
_GENERIC = {stem(word) for word in GENERIC}
MAX_GAP = 3  # tokens that may stand between two of a label's words


def name_stems(text: str) -> tuple[str, ...]:
    return tuple(token.stem for token in Sentence(text).tokens if token.role not in _NOT_IN_NAMES)


class Label:
    """A label and its aliases, with the shorter forms that a writer would use for them."""

    def __init__(self, names: Sequence[str], exact_only: bool = False) -> None:
        self.names = {plain(name).strip().casefold() for name in names}
        forms = _forms([stems for stems in map(name_stems, names) if stems])
        self.forms = {form: fit for form, fit in forms.items() if fit is Fit.EXACT or not exact_only}
        self.stems = {root for form in self.forms for root in form}
        self.is_count = any(is_plural(word) for word in names[0].casefold().split())
        self.is_share, self.is_change = self._has(SHARES), self._has(CHANGES)
        self.is_money = self._has(MONEY) and not self.is_share and not self.is_change
        self._clues = [[re.compile(_clue(root)) for root in form] for form in self.forms]
        self._any_clue = re.compile("|".join(_clue(root) for form in self.forms for root in _core(form)))

    def _has(self, words: frozenset[str]) -> bool:
        return any(stem(word) in self.stems for word in words)

    def may_be_in(self, text: str) -> bool:
        """A quick test that spares most sentences from being parsed."""
        text = folded(text)
        if not self._any_clue.search(text):
            return False
        return any(all(word.search(text) for word in form) for form in self._clues)

    def has_word_in(self, text: str) -> bool:
        return self._any_clue.search(folded(text)) is not None

    def mentions(self, sentence: Sentence) -> Iterator[Mention]:
        """The longest form wins at each place, so "total revenue" is not also a mention of "revenue"."""
        free = 0
        for at, token in enumerate(sentence.tokens):
            if at >= free and token.stem in self.stems:
                found = (_match(sentence, at, form, fit) for form, fit in self.forms.items())
                if mention := next(filter(None, found), None):
                    free = mention.end
                    yield mention

    def fit_of_name(self, text: str) -> Optional[Fit]:
        """How well a cell or key names the label. "Image size (MB)" is exact; "payments-worker" is not "payments"."""
        if text.strip("*_` ").casefold() in self.names:
            return Fit.EXACT
        return self._fit_of_words(text) if len(text) <= 120 and self.may_be_in(text) else None

    def _fit_of_words(self, text: str) -> Optional[Fit]:
        sentence = Sentence(text)
        mention = next(self.mentions(sentence), None)
        if mention is None:
            return None
        bracket = next((at for at, token in enumerate(sentence.tokens) if token.role is Role.OPEN), len(text))
        rest = [*sentence.between(0, mention.start), *sentence.between(mention.end, bracket)]
        extra = [token for token in rest if token.stem not in _GENERIC and token.role not in _NOT_IN_NAMES]
        return max(mention.fit, Fit.UNSURE if len(extra) > 2 else Fit.QUALIFIED if extra else Fit.EXACT)


def _forms(names: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], Fit]:
    """Each way to say the label, longest first. One that drops a modifier ("loss" for "final loss") fits less well."""
    forms: dict[tuple[str, ...], Fit] = {}
    for name in names:
        is_shortened = any(len(other) > len(name) and other[-len(name) :] == name for other in names)
        fit = Fit.QUALIFIED if is_shortened and name != names[0] else Fit.EXACT
        core = _core(name)
        bare = tuple(root for root in core if root != "total") or core
        for form, form_fit in ((name, fit), (core, fit), (("".join(name),), fit), (bare, Fit.QUALIFIED)):
            forms[form] = min(form_fit, forms.get(form, form_fit))
    return dict(sorted(forms.items(), key=lambda entry: -len(entry[0])))


def _core(name: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(root for root in name if root not in _GENERIC) or name


def _clue(root: str) -> str:
    """A pattern that is found in every word with this stem."""
    synonyms = [word for word, meant in {**SYNONYMS, **PHRASES}.items() if stem(meant) == root]
    return "|".join(map(re.escape, [root.removesuffix("y") or root, *synonyms]))


def _match(sentence: Sentence, start: int, form: tuple[str, ...], fit: Fit) -> Optional[Mention]:
    """A form's words in any order, with little between them: "failed tests" is in "3 tests have failed"."""
    if sentence[start].stem not in form:
        return None
    wanted, at = list(form), start
    gap: list[Token] = []
    while wanted:
        token = sentence[at]
        if token.stem in wanted:
            wanted.remove(token.stem)
        elif len(gap) < MAX_GAP and _may_part(token, gap):
            gap.append(token)
        else:
            return None
        at += 1
    is_interrupted = any(token.role is Role.WORD and token.stem not in _GENERIC for token in gap)
    if is_interrupted and sentence[start].stem != form[0] and len(gap) > 2:
        return Mention(start, at, Fit.UNSURE)
    return Mention(start, at, max(fit, Fit.QUALIFIED) if is_interrupted else fit)


def _may_part(token: Token, gap: Sequence[Token]) -> bool:
    if token.role is Role.WORD:
        return sum(other.role is Role.WORD for other in gap) < 2
    return token.role in _GLUE or token.role is Role.FIGURE or token.text in ("of", "for", "in", "on", "with")
