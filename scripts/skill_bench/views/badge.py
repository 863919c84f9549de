"""A badge, as SVG."""

import unicodedata

from .html import Html, join, tag

_LABEL_COLOUR, _NEUTRAL = "#444d56", "#636c76"
_COLOURS = {"pass": "#1a7f37", "fail": "#b81f2b", "pass_with_note": "#8f5f00", "tie": "#0a5cc2"}
_HEIGHT, _PADDING = 20, 6


def draw(label: str, message: str, tone: str, scope: str) -> str:
    """`scope` says what was measured, in the badge's tooltip."""
    left, right = _width(label), _width(message)
    drawing = tag(
        "svg",
        tag("title", f"{label}: {message}. {scope}"),
        tag("clipPath", tag("rect", width=left + right, height=_HEIGHT, rx=3), id="round"),
        tag(
            "g",
            _part(label, 0, left, _LABEL_COLOUR),
            _part(message, left, right, _COLOURS.get(tone, _NEUTRAL)),
            clip_path="url(#round)",
            font_family="Verdana,DejaVu Sans,sans-serif",
            font_size=11,
        ),
        xmlns="http://www.w3.org/2000/svg",
        width=left + right,
        height=_HEIGHT,
        role="img",
        aria_label=f"{label}: {message}",
    )
    return f"{drawing}\n"


def _part(text: str, start: int, width: int, colour: str) -> Html:
    """One half of a badge. `textLength` fits the text to its box, whatever font the viewer has."""
    room = width - 2 * _PADDING
    words = tag("text", text, x=start + _PADDING, y=14, fill="#fff", textLength=room, lengthAdjust="spacingAndGlyphs")
    return join([tag("rect", x=start, width=width, height=_HEIGHT, fill=colour), words])


def _width(text: str) -> int:
    return round(sum(map(_letter_width, text))) + 2 * _PADDING


def _letter_width(letter: str) -> float:
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 10.5
    if letter in " fijlrtI.,:;()/-":
        return 3.9
    return 7.6 if letter.isupper() else 6.7
