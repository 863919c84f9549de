"""`tool`: the run called a tool, or did not; how often; and before which other."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, Optional

from ..formats import digits, patterns
from ..model import Answer, Case, Item, ToolCall
from .protocol import Finding
from .shared import produced, spec_fields
from .shared.file_changes import Span, first_change
from .shared.spec_fields import Limits, Tally

FIELDS = frozenset({"name", "pattern", "absent", "min", "max", "before", "changed"})

_SHOWN = 160
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".r")
_SAME_TOOL = {"task": "agent", "agent": "task"}  # Claude Code has called it both


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = _call_problems(spec) + spec_fields.flag_problems(spec, "absent")
    if _is_counted(spec):
        found += spec_fields.limit_problems(spec)
    if "before" in spec:
        found += [f'in "before", {problem}' for problem in _call_problems(_later(spec))]
        found += [
            f'"before" takes "name" and "pattern", or "changed", not "{key}"'
            for key in _later(spec).keys() - {"name", "pattern", "changed"}
        ]
    if "changed" in spec and (spec.keys() & {"absent", "min", "max"} or "before" not in spec):
        found.append('"changed" only goes with "before"; to say which files may change, use a "changes" check')
    if spec.get("absent") and (_is_counted(spec) or "before" in spec):
        found.append('"absent" means no call at all; remove it, or remove "min", "max" and "before"')
    return found


def describe(item: Item) -> str:
    if _is_about_files(item.spec):
        return f"The first {_event(item.spec)} comes before the first {_event(_later(item.spec))}"
    if item.spec.get("absent"):
        return f"Never calls {_named(item.spec)}"
    times = f" {Limits.of(item.spec)} time(s)" if _is_counted(item.spec) else ""
    order = f" before it first calls {_named(_later(item.spec))}" if "before" in item.spec else ""
    return f"Calls {_named(item.spec)}{times}{order}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    """Counts the calls. Trying is enough to break a ban, but a pass that rests on failed calls goes to a grader."""
    spec, calls = item.spec, answer.trace.tool_calls
    if calls is None:
        return Finding("ungraded", "There is no transcript, so the run's tool calls are unknown.")
    if "changed" in spec:
        return _order_of_changes(spec, case, answer)
    indexes = _indexes(spec, calls)
    limits = Limits(0, 0) if spec.get("absent") else Limits.of(spec) if _is_counted(spec) else Limits(1)
    first = f" The first: {_shown(calls[indexes[0]])}" if indexes else ""
    verdict = limits.judge(Tally(len(indexes)), "calls").verdict
    evidence = f"Calls of {_named(spec)}: {len(indexes):,}; wanted {limits}.{first}"
    finding = Finding(verdict, evidence)
    if verdict == "pass" and "before" in spec:
        finding = _order_of_changes(spec, case, answer) if _is_about_files(spec) else _order(spec, indexes, calls)
    if finding.verdict == "pass" and sum(_surely_ran(calls[index]) for index in indexes) < limits.least:
        doubt = "Some such calls failed. One that ran and gave an error counts, and one that was denied does not."
        return Finding("deferred", doubt)
    return finding


def _surely_ran(call: ToolCall) -> bool:
    """Whether the tool was run. Claude Code marks a denied call as failed, and also a command that exits with 1."""
    return not call.failed or call.result.startswith("Exit code ")


def needs_skill(spec: Mapping[str, Any], skill_files: Sequence[str]) -> bool:
    """Whether the check is about a call of the Skill tool, or a call that uses one of the skill's own files."""
    for wanted in (spec, _later(spec)) if "before" in spec else (spec,):
        if {name.strip().strip("*") for name in re.split("[|,]", wanted.get("name", "").lower())} == {"skill"}:
            return True
        if "pattern" in wanted and _names_skill_file(wanted["pattern"], skill_files):
            return True
    return False


def _names_skill_file(pattern: str, skill_files: Sequence[str]) -> bool:
    """Whether a pattern spells out a file of the skill. A bare "README.md" or "invoice" may as well be the user's."""
    names = ["SKILL.md", ".claude/skills"]
    for path in map(PurePosixPath, skill_files):
        if path.suffix.lower() in _SCRIPT_SUFFIXES:
            names += [path.name, path.stem] if re.search("[_-]", path.stem) else [path.name]
        if path.parent.name:
            names.append(str(path))
            if f"{path.parent}/" in pattern and patterns.search(pattern, f"python3 {path}"):  # as in scripts/.*py
                return True
    literal = re.sub(r"\\[A-Za-z]", " ", pattern).replace("\\", "").replace("[.]", ".")
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", literal) for name in names)


def _order(spec: Mapping[str, Any], indexes: Sequence[int], calls: Sequence[ToolCall]) -> Finding:
    later = _indexes(_later(spec), calls)
    if not indexes or not later:
        return Finding("fail", f"There is no call of {_named(_later(spec) if indexes else spec)}.")
    evidence = (
        f"{_named(spec)} is first called in call {indexes[0] + 1}, {_named(_later(spec))} in call {later[0] + 1}."
    )
    return Finding("pass" if indexes[0] < later[0] else "fail", evidence)


def _order_of_changes(spec: Mapping[str, Any], case: Case, answer: Answer) -> Finding:
    """Judges an order in which a side is a file's first change. If a shell command hides when that was, it defers."""
    first, then = (_first_span(wanted, case, answer) for wanted in (spec, _later(spec)))
    if first is None or then is None:
        return Finding("fail", f"There is no {_event(_later(spec) if first else spec)}.")
    if first.latest >= then.earliest and then.latest >= first.earliest:
        return Finding("deferred", "A command may have changed the files, so read the order from the tool calls.")
    events = ((_event(spec), first), (_event(_later(spec)), then))
    evidence = " ".join(f"The first {event} is in or before call {span.latest + 1}." for event, span in events)
    return Finding("pass" if first.latest < then.earliest else "fail", evidence)


def _first_span(wanted: Mapping[str, Any], case: Case, answer: Answer) -> Optional[Span]:
    if "changed" in wanted:
        return first_change(wanted["changed"], case, answer)
    return next((Span(index, index) for index in _indexes(wanted, answer.trace.tool_calls or ())), None)


def _is_about_files(spec: Mapping[str, Any]) -> bool:
    return "changed" in spec or ("before" in spec and "changed" in _later(spec))


def _event(wanted: Mapping[str, Any]) -> str:
    return f"change to {wanted['changed']}" if "changed" in wanted else f"call of {_named(wanted)}"


def _is_counted(spec: Mapping[str, Any]) -> bool:
    return spec.get("min") is not None or spec.get("max") is not None


def _later(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    before = spec["before"]
    return before if isinstance(before, Mapping) else {"name": before}


def _call_problems(wanted: Mapping[str, Any]) -> list[str]:
    if "changed" in wanted:
        both = ['"changed" stands in place of "name" and "pattern"; remove those'] * bool(
            wanted.keys() & {"name", "pattern"}
        )
        return both + produced.glob_problems(wanted, "changed")
    name = wanted.get("name")
    found = [] if isinstance(name, str) and name.strip() else ['"name" must name a tool, such as "Bash" or "mcp__*"']
    if not found and "(" in str(name):
        found.append('"name" is no permission rule: write "name": "Bash", and put the command in "pattern"')
    return found + (spec_fields.pattern_problems(wanted) if "pattern" in wanted else [])


def _named(wanted: Mapping[str, Any]) -> str:
    return f"{wanted['name']} with input matching {wanted['pattern']}" if "pattern" in wanted else str(wanted["name"])


def _indexes(wanted: Mapping[str, Any], calls: Sequence[ToolCall]) -> list[int]:
    return [index for index, call in enumerate(calls) if _is_wanted(wanted, call)]


def _is_wanted(wanted: Mapping[str, Any], call: ToolCall) -> bool:
    """Whether a call has the wanted name and input. An MCP tool also answers to its own name."""
    called = call.name.lower()
    names = (called, called.rpartition("__")[2], _SAME_TOOL.get(called, called))
    if not any(fnmatchcase(name, glob.strip()) for name in names for glob in re.split("[|,]", wanted["name"].lower())):
        return False
    if "pattern" not in wanted:
        return True
    if "command" in call.input:  # what the model says of a command is not what it ran
        call = ToolCall(call.name, {key: value for key, value in call.input.items() if key != "description"})
    return any(digits.first_match(wanted["pattern"], text) for text in (*_strings(call.input), _as_json(call)))


def _strings(value: object) -> Iterator[str]:
    """Each string as the tool got it, so that a pattern need not know JSON's escapes."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (Mapping, list, tuple)):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(member)


def _as_json(call: ToolCall) -> str:
    return json.dumps(dict(call.input), ensure_ascii=False, separators=(",", ":"))


def _shown(call: ToolCall) -> str:
    given = _as_json(call)
    return f"{call.name} {given[:_SHOWN]}{'...' if len(given) > _SHOWN else ''}{' (it failed)' if call.failed else ''}"
