"""`python`: the author's own function decides."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Optional

from ..model import DECIDED, Answer, Case, Input, Item, Verdict
from ..processes.temporary import temporary_folder
from ..testset import user_code
from ..testset.input_files import write_inputs
from .protocol import Finding
from .shared.final_tree import final_tree

FIELDS = frozenset({"module", "function", "args", "timeout"})

_MAX_SECONDS = 3600
_MAX_EVIDENCE = 2000
_VERDICTS: tuple[Verdict, ...] = ("pass", "pass_with_note", "fail", "deferred", "ungraded")
_OTHER_KEYS = {"passed": "verdict", "pass": "verdict", "score": "value", "reason": "evidence"}  # other tools' words
_SHAPES = "True or False, a number from 0 to 1, either paired with evidence, or a dict of verdict, value and evidence"


def problems(spec: Mapping[str, Any]) -> list[str]:
    found = []
    if not isinstance(spec.get("module"), str) or not spec["module"]:
        found.append('"module" must be the path of a Python file, such as "evals/checks.py"')
    if not isinstance(spec.get("function"), str) or not spec["function"].isidentifier():
        found.append('"function" must be the name of a function in the module, without brackets')
    if not isinstance(spec.get("args", {}), Mapping):
        found.append('"args" must be an object, such as {"limit": 3}')
    timeout = spec.get("timeout", user_code.SECONDS)
    if type(timeout) not in (int, float) or not 0 < timeout <= _MAX_SECONDS:
        found.append(f'"timeout" must be a number of seconds, above 0 and at most {_MAX_SECONDS}')
    return found


def describe(item: Item) -> str:
    args = f" with {json.dumps(item.spec['args'], ensure_ascii=False)}" if item.spec.get("args") else ""
    return f"Passes the check {item.spec['function']}{args}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    spec = item.spec
    module = case.modules.get(spec["module"])
    if module is None:
        return Finding("error", f"The module {spec['module']} is not among the case's files.")
    calls = answer.trace.tool_calls
    with temporary_folder() as scratch, final_tree(case, answer) as tree:
        offered = {
            "prompt": case.prompt,
            "inputs": _copied(case.inputs, Path(scratch, "inputs")),
            "outputs": _copied([Input(name, path) for name, path in answer.files.items()], Path(scratch, "outputs")),
            "tree": tree.folder,
            "deleted": list(answer.trace.deleted),
            "args": dict(spec.get("args", {})),
            "tool_calls": None if calls is None else [asdict(call) for call in calls],
        }
        result = user_code.call(
            module, spec["function"], [answer.text], offered, spec.get("timeout", user_code.SECONDS)
        )
    returned = f"{spec['function']}() returned {repr(result)[:200]}"
    return _finding(result, f"{returned}.") or Finding("error", f"{returned}. It must return {_SHAPES}.")


def _copied(files: Sequence[Input], folder: Path) -> Path:
    """Copies files into a new folder, so that the function cannot change the approved inputs or a run's record."""
    folder.mkdir()
    write_inputs(files, folder)
    return folder


def _as_dict(result: object) -> dict[str, Any]:
    if isinstance(result, dict):
        ours = {_OTHER_KEYS.get(key, str(key)): value for key, value in result.items()}
        return ours if len(ours) == len(result) else result
    first, evidence = result if isinstance(result, list) and len(result) == 2 else (result, None)
    return {"verdict" if isinstance(first, (bool, str)) else "value": first, "evidence": evidence}


def _finding(returned: object, default_evidence: str) -> Optional[Finding]:
    """Reads what the function returned, or None for an unknown shape: a forgotten `return` must fail no answer."""
    result = _as_dict(returned)
    verdict, value, evidence = result.get("verdict"), result.get("value"), result.get("evidence") or default_evidence
    if value is not None and not (isinstance(value, (int, float)) and 0 <= value <= 1):
        return None
    if isinstance(verdict, bool):
        verdict = "pass" if verdict else "fail"
    elif verdict is None and value is not None:
        verdict = "pass" if value == 1 else "fail"
    if verdict not in _VERDICTS or not isinstance(evidence, str) or result.keys() - {"verdict", "value", "evidence"}:
        return None
    return Finding(
        verdict, evidence[:_MAX_EVIDENCE], float(value) if value is not None and verdict in DECIDED else None
    )
