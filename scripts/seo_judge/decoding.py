"""Files to bytes, bytes to text, and text to JSON, each within limits."""

import codecs
import json
import math
import re
from pathlib import Path
from typing import Any, Optional

from .model import SeoError

MAX_BYTES = 10 * 1024 * 1024
MAX_JSON_DEPTH = 60
DECLARATION_WINDOW = 16 * 1024
NOT_TEXT = "It holds NUL bytes, so it is binary, UTF-32, or UTF-16 with no byte order mark. Save it as UTF-8."

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LABELS = {"windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "iso-8859-8-i": "iso8859-8"}
# Browsers read each of these as its superset, and pages rely on that.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "shift_jis": "cp932", "euc_kr": "cp949", "gb2312": "gbk"}
# Python also has codecs, such as punycode and unicode_escape, that no page may select.
_WEB_CODEC = re.compile(r"utf-8|utf-16|cp\d|iso8859|iso2022|koi8|euc_|gb|big5|mac-|tis-")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", re.I)
_DECLARATION = re.compile(r"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=[\s"']*([\w.:-]{1,40})""", re.I)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)


def read_bytes(name: str) -> bytes:
    try:
        with Path(name).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SeoError(f"{name}: {getattr(error, 'strerror', error)}. Give the path of a readable file.") from None
    if len(data) > MAX_BYTES:
        raise SeoError(f"{name}: larger than {MAX_BYTES >> 20} MB. Give a smaller file.")
    return data


def read_text(name: str) -> str:
    text = decode(read_bytes(name))[0]
    if "\0" in text:
        raise SeoError(f"{name}: {NOT_TEXT}")
    return text


def read_json(name: str) -> Any:
    text = read_text(name).rstrip()
    try:
        return parse_json(text)
    except ValueError as error:
        cause = f"{error}; it starts {text[:12]!r}" if text else "it is empty"
        raise SeoError(f"{name}: not JSON ({cause}). Correct it, or record it again.") from None


def decode(data: bytes, declared: Optional[str] = None) -> tuple[str, str]:
    """Returns the text and its encoding: UTF-16 or UTF-8 by its mark, else as declared, else UTF-8 or Windows-1252."""
    if data.startswith((*UTF16_MARKS, codecs.BOM_UTF8)):
        declared = "utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig"
    try:
        return data.decode(declared or "utf-8"), declared or "utf-8"
    except UnicodeDecodeError:
        return data.decode(declared or "cp1252", "replace"), declared or "cp1252"


def declared_encoding(data: bytes, content_type: str) -> Optional[str]:
    """The encoding that the HTTP header names, else the one that the markup names."""
    header = _CHARSET.search(content_type)
    if header and _codec(header[1]):
        return _codec(header[1])
    markup = _DECLARATION.search(_COMMENT.sub("", data[:DECLARATION_WINDOW].decode("latin-1")))
    name = _codec(markup[1]) if markup else None
    # A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    return None if name and name.startswith("utf-16") else name


def _codec(label: str) -> Optional[str]:
    try:
        name = codecs.lookup(_LABELS.get(label.lower(), label)).name
    except LookupError:
        return None
    name = _SUPERSETS.get(name, name)
    return name if _WEB_CODEC.match(name) else None


def _finite(literal: str) -> float:
    if not math.isfinite(float(literal)):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return float(literal)


def _whole(literal: str) -> int:
    _finite(literal)
    return int(literal)


# Not strict: a raw line break inside a string is common in JSON-LD, and means only one thing.
_DECODER = json.JSONDecoder(parse_float=_finite, parse_int=_whole, parse_constant=_finite, strict=False)


def parse_json(text: str) -> Any:
    """Parses JSON into a value that is safe to walk by recursion and to print. Raises ValueError."""
    value, end = json_at(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def json_at(text: str, start: int) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and where it ends."""
    too_deep = ValueError(f"nested more than {MAX_JSON_DEPTH} deep")
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [child for parent in level for child in _children(parent)]
        if not level:
            return value, end
    raise too_deep


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def dig(value: Any, *keys: str) -> Any:
    """The value under a path of keys; None wherever the JSON has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_number(value: Any) -> Optional[float]:
    """A JSON number, or a string that holds only one."""
    if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}(\.\d{1,20})?", value.strip()):
        return float(value)
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None
