"""Gets the text of a file, as the person who opens it would see it."""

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
    """Bytes as text: in the encoding that a byte order mark names, else as UTF-8, else as Windows-1252."""
    marked = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    try:
        return data.decode(marked, "replace") if marked else data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def document_text(name: str, data: bytes) -> Optional[str]:
    """The text of a plain, Word, Excel or PowerPoint file. None if it is binary, damaged or past the limits."""
    document = read_document(name, data)
    return document.text if document else None


def read_document(name: str, data: bytes) -> Optional[Document]:
    """As `document_text`, with what else is known of an Office file."""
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


def _looks_binary(sample: str) -> bool:
    if sample.replace("\n", "").isprintable():
        return False
    controls = sum(char < " " and char not in "\t\n\r\f\x1b" for char in sample)
    return controls * 20 > len(sample)
