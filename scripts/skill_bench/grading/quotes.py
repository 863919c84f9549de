"""Checks whether a grader's quote is really in an answer.

Both are compared word by word, so white space, case, Markdown marks and the style of quotation marks
do not matter, while a changed word, digit or sign does.
"""

import html
import re
import unicodedata
from collections.abc import Sequence

MAX_FRAGMENTS = 6
MIN_WORDS_IF_CUT = 4
_ELLIPSIS = re.compile(r"\[?(?:\.\s?){2}\.\]?")
# What a reader passes over: a link's target, a simple tag, a line break as JSON or code spells it, a list's numbers.
_UNREAD = re.compile(r"\]\([^()\s]{0,2000}\)|</?[a-z]{1,10} ?/?>|\\[nrt]|^ {0,12}\d{1,3}[.)] ", re.M)
_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af"  # scripts that join words or particles with no space
_CURRENCY = "$\u20a0-\u20cf\u00a3\u00a5"
# A minus, or an en dash set as one, with any currency between it and its digits: -$5, -US$ 5, -EUR 5.
_SIGN = re.compile(rf"(?<![\w%-])[-\u2013]((?:[A-Z]{{0,3}}[{_CURRENCY}]|[A-Z]{{3}}) ?)?(?=\.?\d)")
_TOKEN = re.compile(
    rf"(?<![\w%])(?:-\.?)?\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W_{_UNSPACED}]+|"
    rf"[%{_CURRENCY}\u2190-\u21ff\u2600-\u27bf\U0001f000-\U0001faff]"
)
_IGNORED = str.maketrans({"\u2212": "-", "*": "", "`": "", "\\": "", "\u00ad": "", "\u200b": ""})


class QuoteSource:
    """An answer and its files, prepared once for many quotes."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._forms = [_words(form) for text in texts for form in {text, html.unescape(_UNREAD.sub(" ", text))}]

    def holds(self, quote: str) -> bool:
        whole = _words(quote)
        if not whole.strip():  # only punctuation, such as a dash that the item forbids
            mark = _ELLIPSIS.sub("", quote).strip(" \t\n.,|*_`#\u2026")
            return bool(mark) and any(mark in text for text in self._texts)
        wanted = _open_ended(whole)
        if any(wanted in form for form in self._forms):
            return True
        pieces = map(_words, _ELLIPSIS.split(unicodedata.normalize("NFKC", quote)))
        fragments = [fragment for fragment in pieces if fragment.strip()]
        return _substantial(fragments) and any(_in_order(fragments, form) for form in self._forms)


def _words(text: str) -> str:
    folded = _SIGN.sub(r"\1 -", unicodedata.normalize("NFKC", text).translate(_IGNORED)).casefold()
    return f" {' '.join(_TOKEN.findall(folded))} "


def _open_ended(words: str) -> str:
    """Lets a longer quote start or stop within a word, as an excerpt does, but never within a number."""
    if len(words.split()) < MIN_WORDS_IF_CUT:
        return words
    return words[1 if words[1].isalpha() else 0 : -1 if words[-2].isalpha() else None]


def _substantial(fragments: Sequence[str]) -> bool:
    """Whether the pieces between ellipses are few and long enough. Single words could spell anything."""
    scraps = [each for each in fragments if len(each.split()) == 1 and not any(map(str.isdigit, each))]
    return len(fragments) <= MAX_FRAGMENTS and len(scraps) <= 2


def _in_order(fragments: Sequence[str], form: str) -> bool:
    position = 0
    for fragment in fragments:
        position = form.find(fragment, position)
        if position < 0:
            return False
        position += len(fragment) - 1
    return True
