"""Lists how a pull request changes a skill's tests, and which of those changes block it.

A test that is removed or that asks for less blocks, unless the set gives a reason. Code cannot tell whether new
wording asks for less, so a changed skill is also held to the old wording, again unless the set gives a reason.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Optional

from ..brief.fixes import CaseItem, key
from ..formats.python_code import essence
from ..model import Case, CaseId, Input, Item, Suite
from ..regression.set_changes import ItemPair, SetSnapshot, pair_tests, task_name
from ..testset.change_reasons import ChangeReason
from ..testset.user_code import local_imports
from ..views.text import one_line
from ..workspace.freezing import setup_by_content
from ..workspace.iteration import digest_of, sha

# What `pair_tests` says of a test that asks as much as before. Anything else may have weakened it.
_REWORDINGS = frozenset({
    "the prompt changed", "the user's replies changed", "the simulated user changed", "the input files changed",
    "the setup changed", "the rendering changed", "the tools changed", "the turn limit changed", "its wording changed",
    "the graders' ground truth changed", 'its "label" changed',
})  # fmt: skip
_RECOMPUTED = "its true value changed"


@dataclass(frozen=True)
class ChangedTest:
    case: Optional[CaseId]
    probe: Optional[str]
    item: str
    change: str  # added, tightened, reworded, weakened or removed
    detail: str = ""
    reason: str = ""  # the set's own

    @property
    def blocks(self) -> bool:
        return self.change in ("weakened", "removed") and not self.reason

    @property
    def may_hide_a_regression(self) -> bool:
        return self.change == "reworded" and not self.reason

    @property
    def name(self) -> str:
        return f"{f'case {self.case}' if self.probe is None else f'probe {self.probe}'}, {self.item}"


def changed_tests(old: Suite, new: Suite, reasons: Sequence[ChangeReason]) -> list[ChangedTest]:
    """Every item of a case or a probe that differs, those that block first. Neither set's Python is run."""
    found = [
        _explained(change, reasons)
        for was, now in ((old.cases, new.cases), (old.probes, new.probes))
        for pair in pair_tests(_snapshot(old, was), _snapshot(new, now))
        for change in _change_of(pair)
    ]
    return sorted(found, key=lambda each: (not each.blocks, each.change == "added"))


def _change_of(pair: ItemPair) -> Iterator[ChangedTest]:
    test = pair.old or pair.new
    assert test is not None
    case, probe = (None, str(test.case.id)) if test.case.command else (test.case.id, None)
    if not (pair.old and pair.new):
        yield ChangedTest(case, probe, test.item.id, "removed" if pair.old else "added", one_line(test.item.text))
    elif pair.changes or pair.tightened:
        # The same formula gives another value on other inputs.
        harmless = _REWORDINGS | ({_RECOMPUTED} if _same_formula(pair.old, pair.new) else set())
        change = "tightened" if pair.tightened else "reworded" if harmless.issuperset(pair.changes) else "weakened"
        yield ChangedTest(case, probe, test.item.id, change, "; ".join([*pair.changes, *_edits(pair.old, pair.new)]))


def _same_formula(was: CaseItem, now: CaseItem) -> bool:
    return isinstance(formula := was.item.spec.get("truth"), dict) and formula == now.item.spec.get("truth")


def _edits(was: CaseItem, now: CaseItem) -> Iterator[str]:
    """The old and the new wording of whatever differs, for the reviewer."""
    before, after = (
        {"prompt": case.prompt, "ground truth": case.ground_truth, **(item.spec or {"text": item.text})}
        for case, item in (was, now)
    )
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            yield f"{name} was {one_line(repr(before.get(name)), 300)}, now {one_line(repr(after.get(name)), 300)}"


def _explained(change: ChangedTest, reasons: Sequence[ChangeReason]) -> ChangedTest:
    where = (None if change.case is None else str(change.case), change.probe)
    fitting = (each.reason for each in reasons if (each.case, each.probe) == where and each.item in ("", change.item))
    return replace(change, reason=next(fitting, ""))


def _snapshot(suite: Suite, cases: Sequence[Case]) -> SetSnapshot:
    """A set that has not been benched. A grader may come to read any item, so all count as graded."""
    # A probe's exit status is a test too, so a probe with no checks still has something to lose.
    cases = [_with_exit_item(case) if case.command else case for case in cases]
    cases = [replace(case, setup=setup_by_content(case)) for case in cases]
    site = _digest(suite.site)
    return SetSnapshot(
        replace(suite, cases=tuple(cases)),
        inputs={task_name(case): _digest(case.inputs) + site for case in cases},
        code={(task_name(case), item.id): _code(case, item.spec) for case in cases for item in case.items},
        graded={key(case.id, item.id) for case in cases for item in case.items},
    )


def _with_exit_item(probe: Case) -> Case:
    return replace(probe, items=(*probe.items, Item("exit status", "exit")))


def _digest(inputs: Sequence[Input]) -> str:
    return digest_of({each.name: sha(each.read()) for each in inputs})


def _code(case: Case, spec: Mapping[str, Any]) -> str:
    """A digest of the Python behind a check or its true value, apart from how that is laid out."""
    parts = []
    for holder in (spec, spec.get("truth")):
        if isinstance(holder, Mapping) and (module := case.modules.get(str(holder.get("module")))):
            helpers = sorted(essence(path.read_bytes()) for path in local_imports(module))
            parts += [essence(module.read_bytes(), str(holder.get("function"))), *helpers]
    return digest_of(parts)
