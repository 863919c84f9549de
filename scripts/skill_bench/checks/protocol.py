"""What every check type offers. A check type is a module with these names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Optional, Protocol

from ..model import Answer, Case, Item, Verdict


@dataclass(frozen=True)
class Finding:
    """A verdict with its evidence. Graders read a deferred one's evidence, so it names no arm."""

    verdict: Verdict
    evidence: str
    value: Optional[float] = None


class Check(Protocol):
    @property
    def FIELDS(self) -> frozenset[str]:
        """The keys of an item's spec that this type reads."""

    def problems(self, spec: Mapping[str, Any]) -> list[str]:
        """What is wrong with a spec, each with its remedy. The other functions see only sound ones."""

    def describe(self, item: Item) -> str:
        """What a passing answer does, in a sentence that a grader can apply."""

    def judge(self, item: Item, case: Case, answer: Answer) -> Finding:
        """Decides only what is sure, and defers the rest."""
