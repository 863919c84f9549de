"""Counting words, reducing them to terms that can be compared, and recognising keyword stuffing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Optional

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"  # with the marks that \w leaves out
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+(?:['’]{_LETTER}+)?")
_FUNCTION_WORDS = frozenset(
    _WORD.findall(
        """a about after all an and any are as at be before but by can could did do does for from get had has have how i
        if in into is it it's its me much my need no not of on or our should so than that the their them then there
        these they this to up us use using versus vs was we what what's when where which who why will with you your
        al con de del el en la las los para por que un una y au des du et le les pour une das dem den der die ein eine
        für mit und von zu che di il per com da em het een van"""
    )
)
_SHORT = 80  # characters. A description may name its subject three times, and a title may not
_BRAND = re.compile(r" [|–—-](?: [\w'’&]+){1,3}$")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ings?|ages?|ies|ed|es|(?<!s)s|e|y)$")


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Strips an English suffix: store, storing and storage all become "stor"."""
    stem = _SUFFIX.sub("", word.removesuffix("'s"))
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem


def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(map(_stem, set(words(text)) - _FUNCTION_WORDS))


def commonest_terms(text: str, count: int) -> frozenset[str]:
    counts = Counter(_stem(word) for word in words(text) if word not in _FUNCTION_WORDS)
    return frozenset(stem for stem, _ in counts.most_common(count))


def stuffing(text: str) -> Optional[str]:
    """How a title, description, heading or anchor is stuffed with keywords; None if it reads as language."""
    every = words(text)
    meaningful = [word for word in every if word not in _FUNCTION_WORDS and len(word) > 2]
    if len(meaningful) < 3:
        return None
    counts = Counter(map(_stem, meaningful))
    is_short = len(text) < _SHORT
    brand = _BRAND.search(text) if is_short else None  # a brand's name may well hold the keyword
    stem, most = max((counts - Counter(terms(brand[0] if brand else ""))).items(), key=itemgetter(1), default=("", 0))
    if most >= (3 if is_short else 4) and most > 0.15 * len(every):
        return f'"{next(word for word in meaningful if _stem(word) == stem)}" comes {most} times'
    unbranded = words(text.removesuffix(brand[0])) if brand else every
    if most >= 3 and (phrase := _overused_phrase(unbranded, set(meaningful))):
        return phrase
    if len(meaningful) >= 6 and len(counts) <= 0.6 * len(meaningful):
        return "most of its words are repeats"
    if is_unjoined(text) and _is_mostly_one_phrase(unbranded):
        return "most of it is a repeated phrase"
    listed = len(re.split(r"[,|;]", text)) >= max(6, len(every) / 3)
    heaped = len(meaningful) >= 11 and text.isascii() and not re.search(r"[.:!?,|]", text)
    return "it is a list of keywords" if is_unjoined(text) and (listed or heaped) else None


def is_unjoined(text: str) -> bool:
    """Whether it has none of the small words that make a sentence of keywords."""
    return "&" not in text and _FUNCTION_WORDS.isdisjoint(words(text))


def _overused_phrase(every: Sequence[str], meaningful: set[str]) -> Optional[str]:
    pairs = Counter(" ".join(pair) for pair in zip(every, every[1:]) if meaningful.issuperset(pair))
    phrase, count = max(pairs.items(), key=itemgetter(1), default=("", 0))
    return f'"{phrase}" comes {count} times' if count >= 3 and 2 * count > 0.15 * len(every) else None


def _is_mostly_one_phrase(every: Sequence[str]) -> bool:
    """Two words come twice side by side, and words that repeat make up three fifths of the whole."""
    pairs = list(zip(every, every[1:]))
    repeated = sum(count for count in Counter(every).values() if count > 1)
    return len(set(pairs)) < len(pairs) and repeated >= 0.6 * len(every)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words, and not ending on one such as "the"."""
    if len(text) <= limit:
        return text
    kept = text[: limit + 1].split(" ")[:-1] or [text[:limit]]
    while len(kept) > 1 and not terms(kept[-1]):
        kept.pop()
    return " ".join(kept).rstrip(",;:")
