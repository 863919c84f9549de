"""The text of a file, as the person who opens it would see it."""

import codecs
from collections.abc import Callable
from typing import NamedTuple, Optional

MAX_BYTES = 50_000_000

_BYTE_ORDER_MARKS = (  # UTF-32 first: its little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_SUFFIXES = (".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xltx", ".pptx", ".pptm", ".potx")
_NEVER_TEXT = (*_OFFICE_SUFFIXES, ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".zip")
_SAMPLE = 4096


class Document(NamedTuple):
    """A file's text. An Office file's is Markdown, and `unmarked` gives it without the marks that were added."""

    text: str
    unmarked: Optional[Callable[[], str]] = None
    is_uncalculated: bool = False  # it has a formula that was saved without its result


def decode(data: bytes) -> str:
    """Text from any editor or spreadsheet: by its mark, else UTF-16, UTF-8 or Windows-1252. Never raises."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    if encoding:
        return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _damaged_utf8(data) or data.decode("cp1252", "replace")


def document_text(name: str, data: bytes) -> Optional[str]:
    """The text of a plain, Word, Excel or PowerPoint file. None if it is binary, damaged or past the limits."""
    document = read_document(name, data)
    return document.text if document else None


def read_document(name: str, data: bytes) -> Optional[Document]:
    if len(data) > MAX_BYTES or data.startswith(_BINARY_SIGNATURES):
        return None
    if data.startswith(_ZIP_SIGNATURES):
        from .office import office_document  # zipfile is slow to import, and most runs never need it

        return office_document(data) if name.lower().endswith(_OFFICE_SUFFIXES) else None
    text = decode(data)
    return None if _looks_binary(text[:_SAMPLE]) else Document(text.replace("\r\n", "\n").replace("\r", "\n"))


def is_binary_name(name: str) -> bool:
    """Whether a file of this name would not open if it held plain text."""
    return name.lower().endswith(_NEVER_TEXT)


def is_plain(start: bytes) -> bool:
    """Whether a file that starts so is empty or plain text."""
    is_signed = start.startswith(_BINARY_SIGNATURES + _ZIP_SIGNATURES) or b"%PDF-" in start
    return not is_signed and not _looks_binary(decode(start))


def _unmarked_utf16(data: bytes) -> Optional[str]:
    """Latin text in UTF-16 has a zero in every other byte."""
    sample = data[:_SAMPLE]
    if b"\0" not in sample or len(data) % 2:
        return None
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 4 <= len(sample) or min(even, odd) * 20 > len(sample):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _damaged_utf8(data: bytes) -> Optional[str]:
    """One cut character must not garble all the others. Windows-1252 text is hardly ever valid UTF-8 by chance."""
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return text if sound > broken else None


def _looks_binary(sample: str) -> bool:
    if sample.replace("\n", "").isprintable():
        return False
    controls = sum(char < " " and char not in "\t\n\r\f\x1b" for char in sample)
    return controls * 20 > len(sample)
