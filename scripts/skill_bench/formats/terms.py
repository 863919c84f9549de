"""Finds a word or phrase as a reader sees it: through Markdown marks, typography and line wraps."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import Optional

from .digits import cut_of_number

# Scripts in which no space marks the end of a word: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"

_TYPOGRAPHY = {
    **dict.fromkeys("‘’‚‛ʼ′", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0e\ufe0f", ""),
    "İ": "I",
}
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_LINK = re.compile(r"\[([^\[\]]{0,500})\]\(((?:[^()\s]|\([^()\s]{0,200}\)){0,2000})(?: \"[^\"\n]{0,200}\")?\)")
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|mark|code|span|sub|sup)>")
_BREAK_TAG = re.compile(r"<br ?/?>")
_ENTITY = re.compile(r"&#?\w{2,8};")
_ESCAPE = re.compile(r"\\([!-/:-@\[\]-`{-~])")
_HOLDS_JSON = re.compile(r'\A\s*(?:\{|\[\s*["{\[])|```json')
_JSON_ESCAPES = re.compile(r'(?:\\[nrt"/\\]|\\u[0-9a-fA-F]{4})+')
_EMPHASIS = re.compile(r"\*(?<!\d\*(?=\d))|`|~~")  # the star in 2*3 is no mark
_EDGE_UNDERSCORES = re.compile(r"_(?<!\w_)_{0,2}|_{1,3}(?!\w)")

_GAP = r"(?:[^\S\n]+(?:\n[> \t]*)?|\n[> \t]*)"  # spaces or one line wrap, but not the end of a paragraph
_NO_BOUNDARY = re.compile(f"[{UNSPACED}\uac00-\ud7af]")  # in Korean, too, particles join the word
_GOES_ON = re.compile(r"(?<=[nN])'[tT]\b|(?<=\b[A-Za-z])(?:\+\+|#)")
_LONG_NUMBER = re.compile(r"(?<![\d.,])[1-9]\d{3,17}(?![\d,])")
_GROUPING_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_OPTION = re.compile(r"--?[^\W\d]")
_LONGER_OPTION = re.compile(r"-\w")
_RULE = re.compile(r"^[ \t>]*[-|:+][-|:+ \t]{2,}$", re.MULTILINE)
_LONE_DASHES = re.compile(r"(?<=[\w,])--(?![->])|(?<!-)(?<!<!)--(?![->a-z])")


@dataclass(frozen=True)
class Mention:
    """A place in `text`, which is the text as it reads. `doubt` says why a person might not count it."""

    text: str
    start: int
    end: int
    doubt: str = ""


def mentions(term: str, text: str, *, case_sensitive: bool = False, whole_words: bool = True) -> Iterator[Mention]:
    """Each mention of a term. Those in a link's address come last."""
    if not any(char.isalnum() for char in term):  # whoever forbids an en dash or a curly quote means just that mark
        yield from _marks(term.strip().replace("\ufe0f", ""), text.replace("\ufe0f", ""))
        return
    term = _typed(term.strip())
    if _has_marks(term):  # "__init__" and "**Total**" are looked for as written
        yield from _scan(term, _typed(text), case_sensitive, whole_words)
        return
    shown, addresses = _rendered(text)
    yield from _scan(term, shown, case_sensitive, whole_words)
    if (regrouped := _regrouped(term)) != term:
        for found in _scan(regrouped, shown, case_sensitive, whole_words):
            yield replace(found, doubt="its digits are grouped differently")
    if addresses:
        doubt = "" if re.search(r"[./:=@]", term) else "it is only in a link's address"
        for found in _scan(term, addresses, case_sensitive, whole_words):
            yield Mention(found.text, found.start, found.end, found.doubt or doubt)


def as_read(text: str) -> str:
    """The text without its inline Markdown marks and link addresses."""
    return _rendered(text)[0]


def _regrouped(term: str) -> str:
    """The term with thousands marks if it has none, and without them if it has."""
    bare = _GROUPING_COMMA.sub("", term)
    return bare if bare != term else _LONG_NUMBER.sub(lambda number: f"{int(number[0]):,}", term)


def _marks(term: str, text: str) -> Iterator[Mention]:
    """Each mention of a term that has no letter or digit. The dashes of a rule or a table's border are none."""
    if term not in ("-", "--"):
        yield from _scan(term, text, True, False)
        return
    for found in _scan(term, _RULE.sub("", text), True, False):
        is_plain = term == "-" or _LONE_DASHES.match(found.text, found.start)
        yield found if is_plain else replace(found, doubt="it is part of a longer mark or of an option")


def _typed(text: str) -> str:
    """One spelling for what looks the same: curly and straight quotes, composed and decomposed accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _NON_ASCII.sub(lambda match: _typed_character(match[0]), text))


@lru_cache(maxsize=8192)
def _typed_character(char: str) -> str:
    """A character's plain spelling. Signs such as ™ stay, or "Acme™" would become the word "AcmeTM"."""
    if char in _TYPOGRAPHY:
        return _TYPOGRAPHY[char]
    return char if unicodedata.category(char) in ("So", "No", "Sk") else unicodedata.normalize("NFKC", char)


@lru_cache(maxsize=1024)
def _has_marks(term: str) -> bool:
    return _unmarked(term)[0] != term


@lru_cache(maxsize=2)
def _rendered(text: str) -> tuple[str, str]:
    shown, addresses = _unmarked(text)
    return _typed(shown), _typed(addresses)


def _unmarked(text: str) -> tuple[str, str]:
    """The text that is shown, and its links' addresses. Each `in` spares most answers a slower search."""
    addresses = ""
    if "]" in text:
        addresses = "\n\n".join(link[2] for link in _LINK.finditer(text))
        text = _LINK.sub(r"\1", text)
    if "<" in text:
        text = _BREAK_TAG.sub("\n", _INLINE_TAG.sub("", text))
    if "&" in text and _ENTITY.search(text):
        from html import unescape  # its table is slow to import

        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    if "\\" in text and _HOLDS_JSON.search(text):  # or "\nTotal" would be the word "nTotal"
        text = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    elif "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    if "*" in text or "`" in text or "~" in text:
        text = _EMPHASIS.sub("", text)
    if "_" in text:
        text = _EDGE_UNDERSCORES.sub("", text)
    return text, addresses


def _scan(term: str, text: str, case_sensitive: bool, whole_words: bool) -> Iterator[Mention]:
    searched, offsets = (text, None) if case_sensitive else _folded(text)
    pattern = _pattern(term if case_sensitive else term.casefold())
    position = 0
    while match := pattern.search(searched, position):
        start, end = (bisect_left(offsets, edge) for edge in match.span()) if offsets else match.span()
        position = match.start() + 1
        if whole_words and not _stands_alone(text, start, end):
            continue
        doubt = "" if match[0].count("-") == term.count("-") else "it is hyphenated differently"
        if term[0].isdigit() or term[-1].isdigit():
            cut = cut_of_number(text, start, end)
            if cut == "yes":
                continue
            doubt = "it may be part of a longer number" if cut == "perhaps" else doubt
        position = match.end()
        yield Mention(text, start, end, doubt)


@lru_cache(maxsize=2)
def _folded(text: str) -> tuple[str, Optional[list[int]]]:
    """The text without case, and where each character went if any moved, as all do after "ß" becomes "ss"."""
    folded = text.casefold()
    return folded, None if len(folded) == len(text) else [0, *accumulate(len(char.casefold()) for char in text)]


@lru_cache(maxsize=1024)
def _pattern(term: str) -> re.Pattern[str]:
    """The pattern for a term. It starts with a literal, which `re` finds many times faster than a word boundary."""
    pieces = []
    for piece in re.split(r"(\s+|(?<=[^\W\d])-(?=[^\W\d]))", term):
        if piece.isspace() and "\n" in piece:
            pieces.append(r"\s+")
        elif piece.isspace() or (piece == "-" and pieces and pieces[-1][-1:].isalpha()):
            pieces.append(rf"(?:{_GAP}|-(?:\n[> \t]*)?)")
        else:
            pieces.append(re.escape(piece))
    return re.compile("".join(pieces) or "(?!)")


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a match is no part of a longer word: "C" is not in "C++", nor "can" in "can't"."""
    if _joined(text[start - 1 : start], text[start : start + 1]) or _joined(text[end - 1 : end], text[end : end + 1]):
        return False
    if text[start] == "-" and _OPTION.match(text, start):  # nor "--force" in "--force-with-lease"
        return text[start - 1 : start] != "-" and not _LONGER_OPTION.match(text, end)
    return not _GOES_ON.match(text, end)


def _joined(left: str, right: str) -> bool:
    return _in_word(left) and _in_word(right)


@lru_cache(maxsize=8192)
def _in_word(char: str) -> bool:
    if not char or _NO_BOUNDARY.match(char):
        return False
    return char == "_" or unicodedata.category(char) in ("Lu", "Ll", "Lt", "Lm", "Lo", "Nd", "Mn", "Mc")
