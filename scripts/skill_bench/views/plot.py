"""A dot-and-interval plot, as inline SVG that takes its colours from the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from .html import Html, tag
from .text import one_line

_WIDTH, _LEFT, _RIGHT, _ROW = 460, 150, 410, 26


@dataclass(frozen=True)
class Row:
    label: str
    value: float
    shown: str
    low: Optional[float] = None
    high: Optional[float] = None
    tone: str = ""
    samples: Sequence[float] = ()  # drawn as ticks across the interval


def dot_plot(title: str, rows: Sequence[Row], ticks: Mapping[float, str]) -> Html:
    """Draws a dot and an interval for each row. `ticks` labels the axis, and sets its two ends."""
    least, most = min(ticks), max(ticks)

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (value - least) / (most - least), 1)

    bottom = _ROW * len(rows) + 4
    parts = []
    for tick, label in ticks.items():
        parts.append(tag("line", x1=x(tick), x2=x(tick), y1=0, y2=bottom, class_="zero" if tick == 0 else ""))
        parts.append(tag("text", label, x=x(tick), y=bottom + 16, text_anchor="middle", class_="soft"))
    for index, row in enumerate(rows):
        y, mark = _ROW * index + _ROW // 2 + 2, f"mark {row.tone}"
        parts.append(tag("text", one_line(row.label, 21), x=0, y=y + 4))
        if row.low is not None and row.high is not None:
            parts.append(tag("line", x1=x(row.low), x2=x(row.high), y1=y, y2=y, class_=mark))
        parts += [tag("line", x1=x(each), x2=x(each), y1=y - 5, y2=y + 5, class_=mark) for each in row.samples]
        parts.append(tag("circle", cx=x(row.value), cy=y, r=4.5 if row.samples else 3.5, class_=mark))
        parts.append(tag("text", row.shown, x=_WIDTH, y=y + 4, text_anchor="end"))
    return tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {bottom + 22}", role="img", aria_label=title)
