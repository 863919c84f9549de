"""Where a workbook's cell stands, and how its number is shown."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

_DECORATION = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].')  # of a number format: text, colours and padding
_BUILT_IN_FORMATS = {"9": "%", "10": "%", **dict.fromkeys(("14", "15", "16", "17", "22"), "d")} | dict.fromkeys(
    ("18", "19", "20", "21"), "h"
)


class Formats:
    """A workbook's number formats, by the index of the style that uses each."""

    def __init__(self, workbook: Element, style_sheets: Iterable[Element]) -> None:
        self.codes: dict[str, str] = {}
        for styles in style_sheets:
            codes = _BUILT_IN_FORMATS | {
                custom.get("numFmtId", ""): _DECORATION.sub("", custom.get("formatCode", "")).lower()
                for custom in styles.iterfind("numFmts/numFmt")
            }
            for index, style in enumerate(styles.iterfind("cellXfs/xf")):
                self.codes[str(index)] = codes.get(style.get("numFmtId", ""), "")
        from_1904 = any(setting.get("date1904") in ("1", "true") for setting in workbook.iter("workbookPr"))
        self.day_zero = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)

    def shown(self, value: float, style: str) -> str:
        code = self.codes.get(style, "")
        if "%" in code:
            return f"{value * 100:.15g}%"
        if re.search("[dyh]", code) and not re.search("#|general|(?<![s.0])0", code) and 0 <= value < 2_900_000:
            moment = str(self.day_zero + timedelta(seconds=round(value * 86400)))
            return moment[11:] if value < 1 else moment.removesuffix(" 00:00:00")
        return f"{value:.15g}"


def column_number(reference: str) -> int:
    """The number of a column's letters: A is 1 and AA is 27."""
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
