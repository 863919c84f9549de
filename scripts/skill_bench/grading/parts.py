"""The typed parts of a packet (text, files, tool calls, pictures and PDFs), and the limits on their size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

INPUTS = "input"  # the label of the case's inputs. Answers are labelled A, B, C
RENDERED = "rendered"  # the folder, beside a run's outputs, of the pictures that the case's `render` made
MAX_FILES = 60
GAP = " [...] "  # marks a cut in a tool call


class Size(NamedTuple):
    """An amount of text and attachments. A picture counts as one page."""

    chars: int
    pages: int
    bytes: int

    def holds(self, sizes: Sequence["Size"]) -> bool:
        return all(sum(column) <= limit for limit, column in zip(self, zip(*sizes)))


# One packet holds PACKET_LIMIT of answers, and the inputs and controls besides: at most 60 pages and 20 MB in all,
# which is within what one request to the API may carry.
ANSWER_LIMIT = Size(40_000, 30, 10_000_000)
PACKET_LIMIT = Size(80_000, 30, 10_000_000)
INPUTS_LIMIT = Size(8_000, 20, 7_000_000)
CONTROLS_LIMIT = Size(ANSWER_LIMIT.chars, 10, 3_000_000)


@dataclass(frozen=True)
class ShownCall:
    """A tool call and its result, as text."""

    tool: str
    input: str
    result: str
    failed: bool = False

    def __str__(self) -> str:
        result = f"{'Failed' if self.failed else 'Result'}: {self.result}" if self.result or self.failed else ""
        return "\n".join(filter(None, (self.tool, self.input, result)))


@dataclass(frozen=True)
class Attachment:
    """A picture or PDF. `source` is the file's real name, and `title` that name scrubbed."""

    source: str
    title: str
    suffix: str
    pages: int
    bytes: int
    is_animation: bool = False

    @property
    def is_rendered(self) -> bool:
        return self.source.startswith(f"{RENDERED}/")


@dataclass(frozen=True)
class Shown:
    """One answer, or the case's inputs, as a grader sees it. It is stored, and grades are verified against it."""

    text: str
    files: Mapping[str, str] = field(default_factory=dict)
    cut: tuple[str, ...] = ()  # the parts that were cut short
    unreadable: tuple[str, ...] = ()  # files that are neither text nor an attachment within the limits
    hints: Mapping[str, str] = field(default_factory=dict)  # by item: why code left it to the grader
    deleted: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()  # files that may hold secrets
    attachments: tuple[Attachment, ...] = ()
    calls: Optional[tuple[ShownCall, ...]] = None  # None without a transcript
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by item: the files that it is about
    figures_only: bool = False  # the grader reports figures, and code decides

    @property
    def size(self) -> Size:
        chars = len(self.text) + sum(map(len, self.files.values())) + len(self.calls_text)
        return Size(chars, sum(each.pages for each in self.attachments), sum(each.bytes for each in self.attachments))

    @property
    def calls_text(self) -> str:
        return "\n\n".join(f"{number}. {call}" for number, call in enumerate(self.calls or (), 1))

    @property
    def calls_were_shortened(self) -> bool:
        return GAP in self.calls_text

    @property
    def unseen(self) -> tuple[str, ...]:
        """The files of which the grader sees only the name."""
        return (*self.unreadable, *self.withheld)

    @property
    def is_partial(self) -> bool:
        return bool(self.cut or self.unseen)

    @property
    def quotable(self) -> list[str]:
        """What a quote may come from, besides the names of unseen files."""
        titles = [each.title for each in self.attachments]
        return [self.text, *self.files.values(), self.calls_text, *self.files, *titles, *self.deleted]

    def attached(self, label: str) -> dict[str, Attachment]:
        """The attachments by their neutral names, such as A-1.png."""
        return {f"{label}-{number}{each.suffix}": each for number, each in enumerate(self.attachments, 1)}


def share_room(lengths: Sequence[int], room: int) -> list[int]:
    """How much of each text to keep. Short texts stay whole, and the long ones share what is left equally."""
    kept = [0] * len(lengths)
    for done, index in enumerate(sorted(range(len(lengths)), key=lengths.__getitem__)):
        kept[index] = min(lengths[index], room // (len(lengths) - done))
        room -= kept[index]
    return kept
