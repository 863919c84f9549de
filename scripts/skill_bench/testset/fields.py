"""Typed reading of a set's objects. Faults are logged, not raised, so that one pass shows them all."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Optional

from ..formats.loose_json import is_comment
from ..model import CaseId, Problem

REMARK_KEYS = ("description", "note", "notes", "comment", "tags", "category")


@dataclass(frozen=True)
class Log:
    """Collects problems. A narrowed log writes to the same list, and adds its case and location."""

    problems: list[Problem] = field(default_factory=list)
    case: Optional[CaseId] = None
    location: str = ""

    def of_case(self, case: CaseId) -> "Log":
        return Log(self.problems, case)

    def at(self, location: str) -> "Log":
        return Log(self.problems, self.case, f"{self.location}{location}: ")

    def error(self, code: str, message: str) -> None:
        self.problems.append(Problem(code, self.location + message, self.case, is_error=True))

    def warn(self, code: str, message: str) -> None:
        self.problems.append(Problem(code, self.location + message, self.case))

    def ignored(self, keys: Iterable[str], known: Iterable[str]) -> None:
        names = frozenset(known)
        for key in keys:
            if key not in names and not is_comment(key):
                self.warn("ignored-key", f"the key {key!r} is ignored.{did_you_mean(key, names)}")


@lru_cache(maxsize=1024)
def did_you_mean(word: str, known: frozenset[str]) -> str:
    """A sentence to append to a message, or nothing."""
    by_lower_case = {name.lower(): name for name in sorted(known)}
    close = difflib.get_close_matches(word[:80].lower(), by_lower_case, n=1, cutoff=0.75)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)


class Fields:
    """One object of a set. It remembers which keys were asked for, so that the rest can be named.

    Null counts as absent. Where several keys are given, they are synonyms and the first present wins.
    """

    def __init__(self, values: Mapping[str, Any], log: Log) -> None:
        self.values = values
        self.log = log
        self._known: set[str] = set()
        self._shadowed: dict[str, str] = {}

    def raw(self, *keys: str) -> tuple[str, Any]:
        self._known.update(keys)
        present = [key for key in keys if self.values.get(key) not in (None, "")]
        if not present:
            return keys[0], None
        self._shadowed.update(dict.fromkeys(present[1:], present[0]))
        return present[0], self.values[present[0]]

    def allow(self, *keys: str) -> None:
        """Marks keys as known without reading them, so that `finish` does not warn of them."""
        self._known.update(keys)

    def text(self, *keys: str) -> str:
        key, value = self.raw(*keys)
        if isinstance(value, str) or is_number(value):
            return str(value)
        self._refuse(key, value, "text")
        return ""

    def entries(self, key: str) -> list[Any]:
        """A list. One entry may stand alone, without its brackets."""
        _, value = self.raw(key)
        if value is None:
            return []
        return value if isinstance(value, list) else [value]

    def texts(self, key: str) -> tuple[str, ...]:
        entries = self.entries(key)
        if all(isinstance(entry, str) or is_number(entry) for entry in entries):
            return tuple(str(entry) for entry in entries)
        self._refuse(key, entries, "a list of strings")
        return ()

    def mapping(self, key: str) -> dict[str, Any]:
        _, value = self.raw(key)
        if isinstance(value, dict):
            return value
        self._refuse(key, value, "an object")
        return {}

    def positive(self, key: str) -> Optional[float]:
        _, value = self.raw(key)
        if is_number(value) and value > 0:
            return float(value)
        self._refuse(key, value, "a number above 0")
        return None

    def count(self, key: str) -> Optional[int]:
        _, value = self.raw(key)
        if is_number(value) and value >= 1 and value == int(value):
            return int(value)
        self._refuse(key, value, "a whole number from 1")
        return None

    def flag(self, key: str) -> bool:
        _, value = self.raw(key)
        if not isinstance(value, bool):
            self._refuse(key, value, "true or false")
        return value is True

    def rest(self) -> dict[str, Any]:
        """The keys that nobody asked for."""
        return {key: value for key, value in self.values.items() if key not in self._known and value is not None}

    def finish(self) -> None:
        """Warns of each key that nothing has read."""
        self.log.ignored(self.rest(), self._known)
        for key, winner in self._shadowed.items():
            self.log.warn("ignored-key", f"the key {key!r} is ignored, since {winner!r} is given.")

    def refuse_unknown_keys(self) -> None:
        """Like `finish`, for an object in which ignoring a misspelt key would change a result."""
        for key in self.rest():
            if not is_comment(key):
                hint = did_you_mean(key, frozenset(self._known)) or " Remove it."
                self.log.error("bad-value", f"the key {key[:60]!r} is not known here.{hint}")

    def _refuse(self, key: str, value: object, wanted: str) -> None:
        if value is not None:
            self.log.error("bad-value", f"{key!r} must be {wanted}, not {repr(value)[:60]}.")
