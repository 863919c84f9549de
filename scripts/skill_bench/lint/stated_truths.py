"""Finds true values that the skill or an input states. A run could copy such a value instead of working it out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Optional

from ..errors import BenchError
from ..formats.documents import document_text
from ..formats.numbers import figures, shown
from ..model import Case, Input, Item
from ..skills.snapshot import listing
from ..testset.fields import Log
from ..testset.input_files import size_of

MAX_FILE_BYTES = 200_000  # larger files are not searched
MAX_SKILL_BYTES = 2_000_000  # searched in all, the skill's smallest files first
_SMALL = 12  # a whole number up to this is in many a text by chance
_ODDS_AGAINST_CHANCE = 20

Statements = Mapping[float, Sequence[tuple[int, str]]]  # for each figure, the number and text of its lines


def is_telling(value: float) -> bool:
    """Whether a value is unusual enough that finding it in a text could mean something."""
    return abs(value) > _SMALL or not value.is_integer()


class StatedTruths:
    """Searches each file once, however many cases share it. `withheld` are the files that no run is given."""

    def __init__(self, skill: Optional[Path], withheld: Collection[Path]) -> None:
        self._skill = skill
        self._withheld = withheld
        self._statements: dict[Input, Statements] = {}

    def check(self, case: Case, log: Log) -> None:
        for item in case.items:
            if not item.truth or not is_telling(item.truth.value):
                continue
            value = item.truth.value
            stated = f"states {shown(value)}, the true value of {item.id}"
            if location := next(self._locations(value, item, self._skill_files), None):
                remedy = "Unless the answer should come from there, give the case other data."
                log.warn("truth-leak", f"the skill {stated}, at {location}. A run with it could copy that. {remedy}")
            if location := next(self._locations(value, item, case.inputs), None):
                remedy = "Unless the task is to look it up, take it out."
                log.warn("truth-leak", f"an input {stated}, at {location}. Any run could copy that. {remedy}")

    def _locations(self, value: float, item: Item, files: Sequence[Input]) -> Iterator[str]:
        """Each FILE:LINE that has the value beside the item's label, or among too few figures to be there by chance."""
        digits = len(f"{abs(value):.2f}".replace(".", "").strip("0"))
        labels = [label.casefold() for label in _texts(item.spec.get("label"))]
        for file in files:
            statements = {} if _is_source(file, item) else self._read(file)
            is_rare = len(statements) * _ODDS_AGAINST_CHANCE < 10**digits
            for number, line in statements.get(round(abs(value), 2), ()):
                if is_rare or any(label in line.casefold() for label in labels):
                    yield f"{file.name}:{number}"

    def _read(self, file: Input) -> Statements:
        if file not in self._statements:
            text = document_text(file.name, file.read()) if size_of(file) <= MAX_FILE_BYTES else None
            found = defaultdict(list)
            for number, line in enumerate((text or "").split("\n"), 1):
                for value in {round(abs(figure.value), 2) for figure in figures(line) if not figure.spelled}:
                    found[value].append((number, line))
            self._statements[file] = found
        return self._statements[file]

    @cached_property
    def _skill_files(self) -> list[Input]:
        try:
            named = listing(self._skill).files if self._skill else {}
        except BenchError:  # approval refuses such a skill, and `validate` says so
            return []
        files = [Input(name, path) for name, path in named.items() if path.resolve() not in self._withheld]
        kept, size = [], 0
        for file in sorted(files, key=size_of):
            size += size_of(file)
            if size <= MAX_SKILL_BYTES:
                kept.append(file)
        return kept


def _is_source(file: Input, item: Item) -> bool:
    """Whether the item's truth is computed from this file: it is the CSV, or a Python truth's arguments name it."""
    truth = item.spec["truth"]
    if not isinstance(truth, dict):
        return False
    named = _texts(truth.get("csv")) + _texts(list((truth.get("args") or {}).values()))
    names = {PurePosixPath(file.name).name, file.path.name if file.path else ""}
    return any(PurePosixPath(name.replace("\\", "/")).name in names for name in named)


def _texts(given: object) -> list[str]:
    return [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str) and each]
