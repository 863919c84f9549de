"""A sentence as figures, words and marks, each with the role that it plays."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Optional

from ..numbers import Figure, figures
from .vocabulary import PHRASES, ROLES, SYNONYMS, Role

_MARKUP = re.compile(
    r"~~[^~]{1,200}~~|<(?:del|s)>[^<]{1,200}</(?:del|s)>"  # struck out, and so unsaid
    r"|(?<=\])\([^()\s]{1,500}\)|</?(?:b|i|u|em|strong|span|code|p|li|td|th|tr)\b[^<>]{0,200}>"
    r"|(?<![\d*])\*{2,}|\*{2,}(?![\d*])|(?<![\d* ])\*|(?<![\d*])\*(?! )|^\*|(?<=\d)\*(?![\d(*])"
    r"|[`\"“”]|(?<!\w)_+|(?<!_)_+(?!\w)|\$\$"
    r"|\\(?:text|mathrm|mathbf|textbf|boxed|left|right|[,()\[\]])|\\(?=[$%_])"
)
_LATEX = {r"\approx": "≈", r"\times": "×", r"\cdot": "×", r"\div": "÷", r"\frac": "÷", "{,}": ",", "&nbsp;": " "}
_HTML = {"</td>": ": ", "</tr>": "; ", "<br>": "; "}
_TAG = re.compile(r"<(\w{1,20})>")  # "<h1>" names an element
_IDEOGRAPHS = "\u3040-\u30ff\u4e00-\u9fff"
_PHRASE = "|".join(sorted(PHRASES, key=len, reverse=True))
_TOKEN = re.compile(
    rf"(?i:{_PHRASE})\b|[{_IDEOGRAPHS}]|[A-Z]?[a-z]{{2,}}(?=[A-Z][a-z])|[^\W_{_IDEOGRAPHS}]+(?:n['’]t\b)?|['’](?:s|re)\b"
    r"|--?>|[=<>]=|=>|\.{3,}|(?<!\w)-|-(?![^\W_])|[:=≈≃—–…~<>≤≥+−×÷*/^→⇒➜➔⟶,，、：&;|·•!?。()\[\]（）%]"
)


class Token(NamedTuple):
    """A tuple, not a dataclass, because a long answer makes a million of them."""

    text: str  # in lower case
    stem: str
    role: Role
    start: int
    end: int
    figure: Optional[Figure] = None


EDGE = Token("", "", Role.STOP, -1, -1)


class Sentence:
    """Tokens that can be indexed past either end, where every clause stops."""

    def __init__(self, text: str, decimal_comma: bool = False) -> None:
        self.text = plain(text)
        self.tokens = list(_tokens(self.text, decimal_comma))

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else EDGE

    def between(self, start: int, end: int) -> Sequence[Token]:
        return self.tokens[max(start, 0) : max(end, 0)]

    def gap(self, at: int) -> str:
        """The characters between a token and the next."""
        return self.text[self[at].end : self[at + 1].start] if 0 <= at < len(self.tokens) - 1 else " "

    def skip(self, at: int, *roles: Role, step: int = 1, limit: int = 6) -> int:
        """The first place from `at` that has none of the roles, at most `limit` tokens away."""
        for _ in range(limit):
            if self[at].role not in roles:
                break
            at += step
        return at

    def clause_start(self, at: int) -> int:
        """Where the clause that holds `at` begins, as far back as a reader would connect."""
        start = at
        while at - start < 15 and self[start - 1].role not in (Role.STOP, Role.COMMA, Role.OPEN, Role.AND, Role.COLON):
            start -= 1
        return start


def plain(text: str) -> str:
    """The text without emphasis, link targets, LaTeX wrappers and whatever is struck out."""
    for written, meant in (_LATEX | _HTML).items():
        text = text.replace(written, meant)
    return _TAG.sub(r"\1", _MARKUP.sub("", unicodedata.normalize("NFC", text)))


def folded(text: str) -> str:
    """One spelling for letters that differ only in case, width or height: "R²" is "r2"."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Crude on purpose: it need only send "duplicates" and "duplicated" to the same place."""
    word = SYNONYMS.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if word.endswith("s") and word[:1].isalpha() and word[-2:-1].isdigit():  # "H1s"
        return word[:-1]
    for ending in ("ing", "ed", "s"):
        if word.endswith(ending) and len(word) - len(ending) > 2 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word.endswith("e") else word


def is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


def is_participle(word: str) -> bool:
    return (len(word) > 4 and word.endswith(("ed", "ing"))) or word in (
        "found",
        "sold",
        "paid",
        "sent",
        "spent",
        "left",
    )


def _tokens(text: str, decimal_comma: bool) -> Iterator[Token]:
    at = 0
    for figure in figures(text, decimal_comma):
        yield from _words(text, at, figure.start)
        written = text[figure.start : figure.end].casefold()
        yield Token(written, written, Role.FIGURE, figure.start, figure.end, figure)
        at = figure.end
    yield from _words(text, at, len(text))


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        word, root, role = _classified(match[0])
        if role is Role.COLON and _is_within_date(text, match.start()):
            continue
        if role is not Role.WORD and _is_hyphenated(text, *match.span()):
            role = Role.WORD
        yield Token(word, root, role, match.start(), match.end())


def _is_hyphenated(text: str, start: int, end: int) -> bool:
    """The "in" of "in-depth" is no preposition."""
    joins_next = text[end : end + 1] == "-" and text[end + 1 : end + 2].isalpha()
    joins_last = start > 1 and text[start - 1] == "-" and text[start - 2].isalpha()
    return text[start].isalpha() and (joins_next or joins_last)


def _is_within_date(text: str, at: int) -> bool:
    """The colon of "09:30" links nothing."""
    return text[at] == ":" and text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit()


@lru_cache(maxsize=50_000)
def _classified(written: str) -> tuple[str, str, Role]:
    word = folded(written)
    word = "not" if word.endswith("n't") else ":" if word.startswith("...") else PHRASES.get(word, word)
    return word, stem(word), ROLES.get(word, Role.WORD)
