"""Imports the case folders of `claude plugin eval`: prompt.md with graders/*.md, case.yaml, or both."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Optional

from ...errors import BenchError
from ...formats import yaml_subset
from ...model import EXPECTATION
from ...skills.frontmatter import read_page, split
from ..fields import Fields, Log
from ..input_files import PathProblem, Roots
from .synonyms import python_pattern

CASE_FILES = ("case.yaml", "prompt.md")
_MAX_DEPTH = 5
_NOT_CASES = ("results", "mocks", "node_modules")
_UNSUPPORTED = {
    "history_file": "every run starts a new conversation",
    "append_system_prompt": "a run gets only the prompt. Move these words there",
    "env": "a case cannot set environment variables",
}
_WORKING_TOOLS = ("Bash", "Read", "Write", "Edit", "Glob", "Grep")  # what a run has unless its case lists others
_SET_BY_FLAG = {"model": "--model", "runs": "--runs", "timeout_seconds": "--timeout"}


class _Unsupported(Exception):
    """A grader that has no equal here, with the reason."""


def find_cases(folder: Path, depth: int = 0) -> Iterator[Path]:
    if any((folder / name).is_file() for name in CASE_FILES):
        yield folder
    elif depth < _MAX_DEPTH:
        for child in sorted(folder.iterdir()):
            if child.is_dir() and not child.is_symlink() and child.name not in _NOT_CASES and child.name[0] != ".":
                yield from find_cases(child, depth + 1)


def case_files(case: Path) -> list[Path]:
    return [path for path in (*(case / name for name in CASE_FILES), *_grader_files(case)) if path.is_file()]


def as_set(cases: Sequence[Path], folder: Path, roots: Roots, log: Log) -> dict[str, Any]:
    if folder not in cases:
        _warn_of_mocks(folder, log)
    entries = []
    for case in cases:
        for path in case_files(case):
            roots.confined(path, str(path))
        case_id = case.name if case == folder else case.relative_to(folder).as_posix()
        entries.append({"id": case_id, **_case(case, roots, log.of_case(case_id))})
    return {"evals": entries}


def _warn_of_mocks(folder: Path, log: Log) -> None:
    if (folder / "mocks").is_dir():
        log.warn("unsupported", "mocks/ is not used, so runs lack its tools. No stand-in for an MCP server is started.")


def _case(case: Path, roots: Roots, log: Log) -> dict[str, Any]:
    _warn_of_mocks(case, log)
    fields = Fields(_settings(case, log), log)
    fields.allow("schema_version", "description", "tags", "plugins")
    for key, reason in _UNSUPPORTED.items():
        if fields.raw(key)[1] is not None:
            log.warn("unsupported", f"{key!r} is not used: {reason}.")
    if flags := {key: flag for key, flag in _SET_BY_FLAG.items() if fields.raw(key)[1] is not None}:
        log.warn("ignored-key", f"{', '.join(flags)}: set for the whole bench, with {', '.join(flags.values())}.")
    graders = [*fields.entries("graders"), *map(_grader_in, _grader_files(case))]
    entry = {
        "name": fields.text("name"),
        "prompt": fields.text("prompt"),
        "ground_truth": fields.text("expected_outcome"),
        "tools": _tools(fields),
        "setup": _scaffold(case, fields, roots),
        "max_turns": fields.count("max_turns"),
        "files": [os.path.normpath(case / name) for name in fields.texts("add_dirs")],
        "checks": [check for grader in graders if (check := _check(grader, log)) is not None],
    }
    fields.finish()
    return entry


def _tools(fields: Fields) -> Optional[list[str]]:
    """The usual tools, and any others in `allowed_tools`. None if there are no others.

    That key is not a case's whole list: it grants read-only tools, and Write or Bash come from `--allow-tools`.
    """
    listed = (tool.strip() for entry in fields.texts("allowed_tools") for tool in re.split(r",(?![^(]*\))", entry))
    others = [tool for tool in listed if tool.partition("(")[0] not in (*_WORKING_TOOLS, "Skill", "")]
    return [*_WORKING_TOOLS, *others] if others else None


def _scaffold(case: Path, fields: Fields, roots: Roots) -> Optional[list[list[str]]]:
    """The scaffold script as a `setup` command. It runs from where it lies, since it may copy files from beside it."""
    script = fields.text("scaffold_script")
    try:
        return [["bash", str(roots.find_file(str(case / script)))]] if script else None
    except PathProblem as problem:
        fields.log.at("scaffold_script").error(problem.code, str(problem))
        return None


def _settings(case: Path, log: Log) -> dict[str, Any]:
    """case.yaml with its sections flattened, and then prompt.md, which overrides it."""
    settings: dict[str, Any] = {}
    if (case / "case.yaml").is_file():
        base = Fields(_mapping(read_page(case / "case.yaml"), case / "case.yaml", 1), log)
        settings = {**base.mapping("context"), **base.mapping("execution"), **base.rest()}
    if (case / "prompt.md").is_file():
        header, body = _page(case / "prompt.md")
        settings.update({**header, "prompt": body} if body else header)
    return settings


def _grader_files(case: Path) -> list[Path]:
    return sorted(path for path in case.glob("graders/*.md") if path.is_file())


def _grader_in(path: Path) -> dict[str, Any]:
    header, body = _page(path)
    key = {"llm": "criteria", "regex": "pattern"}.get(str(header.get("type")), "description")
    return {"name": path.stem, key: body, **header}


def _page(path: Path) -> tuple[dict[str, Any], str]:
    header, body = split(read_page(path))
    return _mapping(header or "", path, 2), body.strip()


def _mapping(text: str, path: Path, first_line: int) -> dict[str, Any]:
    value = yaml_subset.parse(text, str(path), first_line)
    if value is not None and not isinstance(value, dict):
        raise BenchError(f"{path}: its settings must be lines of the form 'key: value'.")
    return value or {}


def _check(grader: object, case_log: Log) -> Optional[dict[str, Any]]:
    if not isinstance(grader, dict):
        case_log.error("bad-value", "each of 'graders' must have a 'name' and a 'type'.")
        return None
    fields = Fields(grader, case_log.at(f"grader {grader.get('name', '')}"))
    fields.allow("description")
    kind, arm = fields.text("type"), fields.text("arm")
    try:
        if arm == "with-only" or (kind == "tool_used" and grader.get("tool") == "Skill" and arm != "both"):
            raise _Unsupported("no baseline could pass it. The report says whether the skill fired")
        if kind not in _GRADERS:
            raise _Unsupported(f"the type {kind!r} has no equal here")
        check = {"id": fields.text("name"), "weight": fields.positive("weight"), **_GRADERS[kind](fields)}
    except _Unsupported as reason:
        fields.log.warn("unsupported", f"left out, since {reason}.")
        return None
    fields.finish()
    return check


def _llm(fields: Fields) -> dict[str, Any]:
    """An `llm` grader as an expectation. Our graders always see a run's tool calls and the files that it made."""
    file = None if fields.raw("focus")[1] in ("trace", "files") else _target(fields, "focus")
    criteria = fields.text("criteria")
    return {"type": EXPECTATION, "text": f"In the produced file {file}: {criteria}" if file else criteria}


def _regex(fields: Fields) -> dict[str, Any]:
    pattern, flags, match = fields.text("pattern"), fields.text("flags"), fields.text("match") or "contains"
    if "m" not in flags and re.search(r"(?<![\[\\])\^|(?<!\\)\$", pattern):
        pattern = f"(?-m:{pattern})"  # there, ^ and $ mean the ends of the text; here, of any line
    file = _target(fields, "target")  # named by its place, so that an input is read even if it is left untouched
    check = {"pattern": python_pattern(pattern, flags), "in": file and f"./{file.removeprefix('./')}"}
    if counted := re.fullmatch(r"count:\s*(\d{1,9})", match):
        return {"type": "count", "min": int(counted[1]), "max": int(counted[1]), **check}
    if match not in ("contains", "not_contains"):
        fields.log.error("bad-value", "'match' must be contains, not_contains or count:N.")
    return {"type": "regex", "absent": match == "not_contains", **check}


def _file_exists(fields: Fields) -> dict[str, Any]:
    return {"type": "file", "path": fields.text("path"), "absent": fields.raw("exists")[1] is False}


def _tool_used(fields: Fields) -> dict[str, Any]:
    least, most = fields.raw("min")[1], fields.raw("max")[1]
    limits = {"absent": True} if most == 0 else {"min": 1 if least is None else least, "max": most}
    return {"type": "tool", **_call(fields), **limits}


def _tool_order(fields: Fields) -> dict[str, Any]:
    given = (fields.raw(key)[1] for key in ("before", "after"))
    first, then = (_call(Fields(call if isinstance(call, dict) else {"tool": call}, fields.log)) for call in given)
    return {"type": "tool", **first, "before": then}


def _call(fields: Fields) -> dict[str, str]:
    name, pattern = fields.text("tool"), fields.text("input_match")
    return {"name": name, "pattern": python_pattern(pattern)} if pattern else {"name": name}


def _target(fields: Fields, key: str) -> Optional[str]:
    """The produced file that a grader reads, or None for the answer."""
    _, target = fields.raw(key)
    if target in (None, "last_message"):
        return None
    if isinstance(target, dict) and target.get("source") == "file" and isinstance(target.get("path"), str):
        return str(target["path"])
    raise _Unsupported(f"only the answer or one file can be read, not {target!r}")


_GRADERS: Mapping[str, Callable[[Fields], dict[str, Any]]] = {
    "llm": _llm,
    "regex": _regex,
    "file_exists": _file_exists,
    "tool_used": _tool_used,
    "tool_order": _tool_order,
}
