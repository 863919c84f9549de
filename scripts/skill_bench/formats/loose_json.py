"""JSON as people and models write it: with a BOM, in UTF-16, with comments or trailing commas, in a fence."""

import json
import math
import re
from typing import NoReturn

from ..errors import BenchError
from .documents import decode

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 100
MAX_DIGITS = 300  # past this a number fits no float, and reading it takes quadratic time

# An unclosed string or comment is one token, so that no text is scanned twice.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENTS = re.compile(rf"{_STRING}|(?P<drop>//[^\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{,]\s*,|(?P<drop>,)(?=\s*[\]}}])")
_KEYS_AND_BRACES = re.compile(rf"(?P<string>{_STRING})(?P<colon>\s*:)?|[{{}}]")
_FENCE = re.compile(r"(?P<drop>\A\s*```\w*|^```\s*\Z)", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

_CAUSES = {
    "Expecting ',' delimiter": 'a comma or a closing bracket is missing, or a " inside a string is not written \\"',
    "Expecting ':' delimiter": "a colon is missing after the key",
    "Expecting property name": "a key in double quotes should be here",
    "Expecting value": "a value should be here: a string in double quotes, a number, true, false or null",
    "Invalid control character": "a string is not closed, or holds a line break or tab (write \\n or \\t)",
    "Invalid \\": "a backslash must be doubled, as in \\\\d",
    "Unterminated string": "this string is never closed",
    "Extra data": "more text follows the end of the JSON",
}


class _RepeatedKey(Exception):
    """Plain JSON readers keep the last value of a repeated key, and lose the first without a word."""


def is_comment(key: str) -> bool:
    """Whether a key is a remark that nothing reads, as "_note", "//" and "$schema" are."""
    return key.startswith(("_", "//", "#", "$"))


def parse(data: bytes, where: str) -> object:
    """The value in `data`. `where` names the file in an error, which also gives the line and the cause."""
    if len(data) > MAX_BYTES:
        raise BenchError(f"{where}: larger than the limit of {MAX_BYTES // 2**20} MB. Split it.")
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text[:4]:
        raise BenchError(f"{where}: this is not JSON in UTF-8. Save it as UTF-8.")
    if not text.strip():
        raise BenchError(f"{where}: the file is empty, and should hold JSON.")
    too_deep = BenchError(f"{where}: nested more than {MAX_DEPTH} levels deep. Flatten it.")
    try:
        value = _forgiving(text)
    except json.JSONDecodeError as error:
        raise BenchError(f"{where}, line {error.lineno}, column {error.colno}: not JSON: {_cause(error)}.") from None
    except _RepeatedKey as error:
        key = error.args[0]
        raise BenchError(f"{where}, line {_line_of_repeat(text, key)}: {key!r} is given twice. Keep one.") from None
    except ValueError as error:
        raise BenchError(f"{where}: {error}") from None
    except RecursionError:
        raise too_deep from None
    if _too_deep(value):
        raise too_deep
    return _without_lone_surrogates(value) if _SURROGATE.search(text) else value


def _forgiving(text: str) -> object:
    try:
        return _strict(text)
    except json.JSONDecodeError:
        return _strict(_blanked(_TRAILING_COMMAS, _blanked(_COMMENTS, _blanked(_FENCE, text))))


def _strict(text: str) -> object:
    return json.loads(text, object_pairs_hook=_object, parse_int=_int, parse_float=_float, parse_constant=_no_number)


def _blanked(pattern: "re.Pattern[str]", text: str) -> str:
    """The text with spaces in place of what is dropped, so that lines and columns stay true."""
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found["drop"] else found[0], text)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result = dict(pairs)
    if len(result) < len(pairs):
        for key, value in pairs:
            if value != result[key] and not is_comment(key):
                raise _RepeatedKey(key)
    return result


def _int(digits: str) -> int:
    return int(digits) if len(digits) <= MAX_DIGITS else _no_number(digits)


def _float(digits: str) -> float:
    value = float(digits)
    return value if math.isfinite(value) else _no_number(digits)


def _no_number(word: str) -> NoReturn:
    raise ValueError(f"{word[:20]} is not a number that JSON can hold. Write a plain one, or null.")


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].strip()
    if "\0" in error.doc:
        return "this is a binary file"
    if not rest:
        return "the text ends early; a closing bracket is missing"
    if rest.startswith("/*"):
        return "this comment is never closed"
    if rest[0] in "'“”‘’":
        return f'{rest[0]} stands where a straight double quote (") should'
    return next((cause for start, cause in _CAUSES.items() if error.msg.startswith(start)), error.msg.lower())


def _line_of_repeat(text: str, key: str) -> int:
    text = _blanked(_COMMENTS, text)
    holds_key: list[bool] = []  # one for each object that is open
    for token in _KEYS_AND_BRACES.finditer(text):
        if token[0] == "{":
            holds_key.append(False)
        elif token[0] == "}":
            holds_key.pop()
        elif token["colon"] and json.loads(token["string"]) == key:
            if holds_key[-1]:
                return text.count("\n", 0, token.start()) + 1
            holds_key[-1] = True
    return 1


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, (dict, list))
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    return any(isinstance(child, (dict, list)) for child in level)


def _without_lone_surrogates(value: object) -> object:
    """The value with any half of an emoji replaced. That is valid JSON, but cannot be written as UTF-8."""
    text = json.dumps(value, ensure_ascii=False)
    return json.loads(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
