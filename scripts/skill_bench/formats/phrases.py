"""Compiles the phrases of answer keys: whole words, any case, with `a|b`, `word*`, `#` and `...`."""

import re
from functools import lru_cache
from re import Pattern
from typing import Optional

GAP_WORDS = 4
NEGATORS = r"no|not|never|none|nothing|neither|nor|zero|without|nobody"

# Commas, semicolons and dashes are left out of both, so a phrase never leaves its own part of a sentence.
_BETWEEN = r"[\s\-_<>\"'/+():=#→]+"
_WORD_CHARACTER = r"(?:[^\W_]|[.~%@&$€£\[\]]|(?<=\d),(?=\d))"
_ANY_WORD = rf"{_WORD_CHARACTER}{{1,60}}"
_SKIPPED_WORD = rf"(?!(?:{NEGATORS}|but|except|for|about|who)\b){_ANY_WORD}"
# Zero is not a figure here: "0 searches" says that there are none.
_FIGURE = r"[~$€£]?(?<![\d,.])(?=[0.,]{0,9}[1-9])\d{1,12}(?:[,.]\d{1,3}){0,4}[km%]?"
_NUMBER_STARTS, _NUMBER_ENDS = r"(?<!\d[.,])", r"(?![.,]?\d)"  # "30" is not in "1,030", "30.5" or "300"

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "‑": "-", "*": "", "`": ""})
_CONTRACTIONS = (("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"))


def plain(text: str) -> str:
    """The form in which text is matched: lower case, no emphasis marks, and "isn't" as "is not"."""
    text = " ".join(text.lower().translate(_TYPOGRAPHY).split())
    for short, full in _CONTRACTIONS:
        text = text.replace(short, full)
    return text


@lru_cache(maxsize=512)
def any_phrase(phrases: tuple[str, ...], *, loose: bool = False) -> Pattern[str]:
    """Matches any of the phrases in `plain` text, the one with most words first. With none, it never matches.

    A gap stops at a negation, which would reverse a claim. A `loose` one does not: it is for phrases that only defer.
    """
    skipped = _ANY_WORD if loose else _SKIPPED_WORD
    longest_first = sorted(phrases, key=lambda phrase: -len(phrase.split()))
    choices = "|".join(_phrase(phrase, skipped) for phrase in longest_first) or "(?!)"
    return re.compile(rf"(?=\S)(?!(?<=[^\W_])[^\W_])(?:{choices})")  # most positions are ruled out before any phrase


def phrase_problem(phrase: str) -> Optional[str]:
    """Why a phrase cannot be used, or None if it can."""
    words = phrase.split()
    if not words or any(not plain(choice) for word in words for choice in word.split("|")):
        return "has an empty word: `|` goes between two words, with no spaces, and `*` at the end of one"
    if "..." in (words[0], words[-1]):
        return "starts or ends with `...`, which goes between two words"
    if words.count("...") > 3:
        return "has more than three `...`: split it into shorter phrases"
    if re.search(r"\\[bdsw.]|\.[*+]|\(\?|\[\^", phrase):
        return "looks like a regular expression: write plain words, or move it to `patterns`"
    return None


def _phrase(phrase: str, skipped: str) -> str:
    first, *rest = phrase.split()
    pattern = _word(first)
    for word in rest:
        pattern += f"(?:{_BETWEEN}{skipped}){{0,{GAP_WORDS}}}?" if word == "..." else _BETWEEN + _word(word)
    return pattern


def _word(word: str) -> str:
    return "(?:" + "|".join(map(_choice, sorted(word.split("|"), key=len, reverse=True))) + ")"


def _choice(choice: str) -> str:
    """The pattern for one spelling. A hyphen also stands for a space or nothing: "home-page" finds "homepage"."""
    if choice == "#":
        return rf"(?<!\w){_FIGURE}(?!\w|[.,]\d)"
    stem = plain(choice)
    start = r"(?<![^\W_])" if stem[0].isalnum() else ""
    end = r"[^\W_]*" if choice.endswith("*") else ""
    if stem[0].isdigit():
        start += _NUMBER_STARTS
    if stem[-1].isdigit():
        end = _NUMBER_ENDS + end
    return start + r"[\s\-_]?".join(map(re.escape, stem.split("-"))) + end + r"(?![^\W_])"
