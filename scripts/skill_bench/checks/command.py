"""`command`: a command, run in a copy of the folder as the run left it, exits and prints as it should."""

import os
import re
from collections.abc import Mapping
from typing import Any

from ..formats import digits
from ..model import Answer, Case, Item
from ..processes.execute import Finished
from ..views.text import one_line, short_command
from .protocol import Finding
from .shared import spec_fields
from .shared.final_tree import final_tree

FIELDS = frozenset({"run", "exit", "contains", "pattern", "timeout"})

_SECONDS, _MAX_SECONDS = 120, 3600
_MAX_WORDS = 1_000
_QUOTED = 400  # characters from the end of its output
_LAST_LINE = 160


def problems(spec: Mapping[str, Any]) -> list[str]:
    words, timeout = spec.get("run"), spec.get("timeout", _SECONDS)
    found = []
    is_list = isinstance(words, (list, tuple)) and 0 < len(words) <= _MAX_WORDS
    if (
        not is_list
        or not all(type(word) in (str, int, float) for word in spec["run"])
        or not str(spec["run"][0]).strip()
    ):
        found.append(f'"run" must be a list of up to {_MAX_WORDS:,} words, such as ["python3", "-m", "pytest"]')
    if not spec_fields.is_count(spec.get("exit", 0)):
        found.append('"exit" must be the exit status to expect, a whole number without quotes')
    if type(timeout) not in (int, float) or not 0 < timeout <= _MAX_SECONDS:
        found.append(f'"timeout" must be a number of seconds, above 0 and at most {_MAX_SECONDS}')
    found += spec_fields.terms_problems(spec, "contains") if "contains" in spec else []
    return found + (spec_fields.pattern_problems(spec) if "pattern" in spec else [])


def describe(item: Item) -> str:
    spec = item.spec
    prints = (
        f", and prints {spec_fields.quoted_list(spec_fields.terms_of(spec, 'contains'))}" if "contains" in spec else ""
    )
    matches = f", and its output matches {spec['pattern']}" if "pattern" in spec else ""
    return f"Afterwards, `{short_command(spec['run'])}` exits with {spec.get('exit', 0)}{prints}{matches}"


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    words = [str(word) for word in item.spec["run"]]
    with final_tree(case, answer) as tree:
        ran = tree.run(words, item.spec.get("timeout", _SECONDS))
    if not ran.started and (os.path.isabs(words[0]) or not os.path.dirname(words[0])):
        return Finding(
            "error", f"{ran.problem}. Install it, or correct the check."
        )  # this machine's lack, not the run's
    fault = _fault(item.spec, ran)
    if not tree.is_whole:
        return Finding("ungraded", "The run left more than can be kept, so its folder could not be rebuilt whole.")
    ending = fault or f"exited with {ran.exit_status}"
    return Finding("fail" if fault else "pass", f"`{one_line(short_command(words), 60)}` {ending}.{_printed(ran)}")


def _printed(ran: Finished) -> str:
    """The end of the output. Its last line, which usually says why, comes first, since views cut long evidence."""
    output = f"{ran.stdout.strip()}\n{ran.stderr.strip()}".strip()
    before, _, last = output.rpartition("\n")
    if not last:
        return ""
    if not before or len(last) > _LAST_LINE:
        return f' It printed "{_end_of(output)}"'
    return f' It ended with "{last.strip()}", after "{_end_of(before)}"'


def _end_of(text: str) -> str:
    said = " ".join(text.split())
    return "..." * (len(said) > _QUOTED) + said[-_QUOTED:]


def _fault(spec: Mapping[str, Any], ran: Finished) -> str:
    if ran.exit_status is None:
        return f"did not finish: {ran.problem}"
    if ran.exit_status != spec.get("exit", 0):
        return f"exited with {ran.exit_status}; wanted {spec.get('exit', 0)}"
    output = f"{ran.stdout}\n{ran.stderr}".replace("\r\n", "\n").strip()
    for term in spec_fields.terms_of(spec, "contains"):
        if digits.first_match(re.escape(term), output) is None:
            return f'did not print "{term}"'
    if "pattern" in spec and digits.first_match(spec["pattern"], output) is None:
        return f"printed nothing that matches {spec['pattern']}"
    return ""
