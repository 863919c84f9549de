"""Names the tools, skills and agents that a run asked for and did not have."""

import re

from ..model import Flag, Trace

_MISSING = {  # in Claude Code's words
    "tool": re.compile(r"No such tool available: ([\w-]+)"),
    "skill": re.compile(r"Unknown skill: ([\w:/.-]*\w)"),
    "agent": re.compile(r"Agent type '([^']+)' not found"),
}


def lacked(trace: Trace, but: str = "") -> list[Flag]:
    """One flag for each. `but` is the skill under test, which a baseline lacks by design."""
    errors = [call.result[:200] for call in trace.tool_calls or () if call.failed]
    found = ((kind, match[1]) for error in errors for kind, words in _MISSING.items() if (match := words.search(error)))
    return [
        Flag("lacked", f"it asked for the {kind} {name}, which it did not have")
        for kind, name in dict.fromkeys(found)
        if name.rpartition(":")[2] != but
    ]
