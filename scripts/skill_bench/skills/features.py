"""What a skill's header asks of Claude Code: tools, bans, hooks, and being called by hand."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .frontmatter import header_of

FILE_TOOLS = ("Read", "Write", "Edit", "Glob", "Grep")
USUAL_TOOLS = ("Bash", *FILE_TOOLS)

_TOOL = re.compile(r"([A-Za-z][\w*-]*)(\([^()]*\))?")
_RENAMED = {"Task": "Agent"}


class Features(NamedTuple):
    extra_tools: tuple[str, ...]  # those that it declares, beyond the usual ones
    banned_tools: tuple[str, ...]
    has_hooks: bool
    is_manual: bool  # only its user can call it


def features_of(page: str) -> Features:
    """Reads the text of a SKILL.md, or of an agent's definition."""
    header = header_of(page)
    declared = _tools(header, "allowed-tools", "tools")
    return Features(
        tuple(tool for tool in declared if tool_name(tool) not in (*USUAL_TOOLS, "Skill")),
        _tools(header, "disallowed-tools", "disallowedTools"),
        bool(header.get("hooks")),
        str(header.get("disable-model-invocation")).lower() in ("true", "yes", "on", "1"),
    )


def tool_name(rule: str) -> str:
    """Bash, for the rule `Bash(git *)`."""
    return rule.partition("(")[0]


def _tools(header: Mapping[str, object], *keys: str) -> tuple[str, ...]:
    listed = " ".join(str(header.get(key) or "") for key in keys)  # text or a list, with commas or without
    return tuple(dict.fromkeys(_RENAMED.get(name, name) + rule for name, rule in _TOOL.findall(listed)))
