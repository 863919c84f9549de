"""Finds the hyperlinks in a part of an Office file. Each format stores them in its own way, and Word in three."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

_FIELD = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_UNSAFE = re.compile(r"[\s()|]")  # these would end a Markdown link, or its cell


def note_addresses(root: Element, targets: Mapping[str, str]) -> int:
    """Gives each element whose text is a link an `address`, and returns how many characters that adds."""
    added = 0
    for element, address in list(_links(root, targets)):
        element.set("address", _UNSAFE.sub(lambda mark: f"%{ord(mark[0]):02X}", address[:2000]))
        added += len(address[:2000])
    return added


def _links(root: Element, targets: Mapping[str, str]) -> Iterator[tuple[Element, str]]:
    by_cell = {link.get("ref", "").partition(":")[0]: link.get("id", "") for link in root.iterfind("hyperlinks/*")}
    field = ""  # the address of a Word field whose text is still to come
    for element in root.iter():
        if element.tag == "hyperlink":
            yield element, targets.get(element.get("id", ""), "")
        elif element.tag == "c" and element.get("r") in by_cell:
            yield element, targets.get(by_cell[element.attrib["r"]], "")
        elif element.tag == "fldSimple" and (simple := _FIELD.match(element.get("instr", ""))):
            yield element, simple[1]
        elif element.tag == "instrText" and (opened := _FIELD.match(element.text or "")):
            field = opened[1]
        elif element.tag == "r" and (click := element.find("rPr/hlinkClick")) is not None:
            yield element, targets.get(click.get("id", ""), "")
        elif element.tag == "r" and field and element.find("t") is not None:
            yield element, field
            field = ""
