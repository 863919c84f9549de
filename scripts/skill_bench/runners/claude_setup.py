"""How Claude Code is started for a task: where the arm's files go, and its arguments, tools and environment."""

import json
import os
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import BenchError
from ..formats import loose_json
from ..formats.documents import decode
from ..skills import plugins
from ..skills.claude_config import config_folder
from ..skills.features import FILE_TOOLS, USUAL_TOOLS, features_of, tool_name
from ..skills.frontmatter import SKILL_FILE
from ..workspace.folders import hide_from_git
from . import scratch
from .protocol import File, Files, Task

PROJECT_SKILLS = ".claude/skills"

_HEADLESS = (
    *("claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--no-session-persistence", "--strict-mcp-config"),
)
_FOR_RUNS = (
    *("--replay-user-messages", "--setting-sources", "project"),
    *("--permission-mode", "acceptEdits", "--permission-prompt-tool", "stdio"),
)
_ISOLATION = {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
# Variables that would hide the arm's skills, or bring in the user's.
_DROPPED = ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_PLUGIN_DIRS")
_KEPT_SETTINGS = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    *("model", "modelOverrides", "modelSettings", "availableModels", "effortLevel", "alwaysThinkingEnabled"),
)
# Claude Code looks for skills in parent folders too, but stops at a repository's top.
_EMPTY_REPOSITORY = {
    "HEAD": File(b"ref: refs/heads/main\n"),
    "objects/info/packs": File(b""),
    "refs/heads/.keep": File(b""),
}


class Installed(NamedTuple):
    """An arm's files that lie beside the run's folder, and the arguments that make Claude Code load them."""

    folder: Path
    files: Files
    arguments: tuple[str, ...] = ()


def set_up(task: Task, folder: Path) -> Installed:
    """Fills a run's folder. A lone skill goes into the project; one with surroundings goes beside it, with them."""
    beside = folder.parent / "installed"
    if lies_beside(task):
        scratch.set_up(replace(task, skills={}, shared={}), folder)
        installed = _as_plugin(task, beside) if task.surroundings.plugin else _as_added_folder(task, beside)
        scratch.unpack(installed.files, beside)
    else:
        scratch.set_up(task, folder, PROJECT_SKILLS)
        installed = Installed(beside, {})
    above = (parent / name for parent in folder.parents for name in (".claude", ".git"))
    if any(map(os.path.exists, above)) and not (folder / ".git").exists():
        scratch.unpack(_EMPTY_REPOSITORY, folder / ".git")
    hide_from_git(folder, [f"{PROJECT_SKILLS}/{skill}" for skill in task.skills])
    return installed


def lies_beside(task: Task) -> bool:
    return bool(task.shared or task.surroundings.plugin)


def _as_plugin(task: Task, beside: Path) -> Installed:
    around = task.surroundings
    skills = [*(around.folder_of(skill) for skill in task.skills), *around.neighbours.values()]
    listed = [f"./{posixpath.relpath(folder, around.plugin_folder)}" for folder in skills]
    manifest = File(
        json.dumps({"name": around.plugin, "skills": listed}).encode()
    )  # for one that a marketplace defines
    files = {f"{around.plugin_folder}/{plugins.MANIFEST}": manifest, **task.tree()}
    return Installed(beside, files, ("--plugin-dir", str(beside / around.plugin_folder), "--add-dir", str(beside)))


def _as_added_folder(task: Task, beside: Path) -> Installed:
    """Installs the arm in an added folder, whose .claude/skills Claude Code loads.

    Each file keeps its path relative to the skills.
    """
    skills_folder = posixpath.dirname(task.surroundings.home)
    project = "/".join(skills_folder.split("/")[:-2]) or "."
    files = {
        posixpath.normpath(f"{project}/{PROJECT_SKILLS}/{posixpath.relpath(name, skills_folder or '.')}"): file
        for name, file in task.tree().items()
    }
    (beside / project).mkdir(parents=True)
    return Installed(beside, files, ("--add-dir", *map(str, dict.fromkeys((beside / project, beside)))))


def first_message(task: Task) -> str:
    """The case's prompt. A skill that only its user can call is called, as its user would."""
    if len(task.skills) != 1:
        return task.prompt
    ((name, files),) = task.skills.items()
    command = f"/{task.surroundings.call_name(name)}"
    is_called = task.prompt.split()[:1] in ([command], [f"/{name}"])
    return (
        f"{command} {task.prompt}"
        if features_of(decode(files[SKILL_FILE].data)).is_manual and not is_called
        else task.prompt
    )


def arguments(task: Task, installed: Installed, private: Path) -> list[str]:
    """The command line. JSON goes in files: a command line is public, and a Windows shim would mangle its quotes."""
    kept = {key: value for key, value in _user_settings().items() if key in _KEPT_SETTINGS}
    words = [*_HEADLESS, "--settings", _json_file(private / "settings.json", kept)]
    if task.system:
        words += ["--safe-mode", "--setting-sources", "", "--tools", "", "--system-prompt", task.system]
    else:
        words += [*installed.arguments, *_FOR_RUNS, "--tools", ",".join(built_in_tools(task))]
        words += ["--allowedTools", *approved_tools(task)]
    if task.mcp:
        words += ["--mcp-config", _json_file(private / "mcp.json", {"mcpServers": _servers(task)})]
    limits = {"--model": task.model, "--max-turns": task.max_turns, "--max-budget-usd": task.budget}
    return words + [f"{option}={value}" for option, value in limits.items() if value is not None]


def environment(task: Task) -> dict[str, str]:
    configured = _user_settings().get("env")
    merged = {**os.environ, **(configured if isinstance(configured, dict) else {})}
    env = {name: str(value) for name, value in merged.items() if name not in _DROPPED}
    if task.system:
        env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # or "@/path" in an answer would fetch that file for the grader
    return {**env, **_ISOLATION}


def built_in_tools(task: Task) -> list[str]:
    return list(dict.fromkeys(tool_name(tool) for tool in _tools(task) if not tool.startswith("mcp__")))


def approved_tools(task: Task) -> list[str]:
    """The tools that need no permission. The file tools are not among them, which keeps them in the folder."""
    return [tool for tool in _tools(task) if tool not in FILE_TOOLS]


def _tools(task: Task) -> list[str]:
    """The tools on offer. Every arm has the Skill tool, so that arms differ only in what is installed."""
    tools = ["Skill", *((*USUAL_TOOLS, *task.surroundings.tools) if task.tools is None else task.tools)]
    if not any(tool.startswith("mcp__") for tool in task.tools or ()):
        tools += [f"mcp__{server}" for server in _servers(task)]
    return list(dict.fromkeys(tools))


def _servers(task: Task) -> Mapping[str, Any]:
    servers: Mapping[str, Any] = task.mcp.get("mcpServers", task.mcp)
    return servers


def _json_file(path: Path, value: Mapping[str, Any]) -> str:
    path.write_text(json.dumps(value), encoding="utf-8")
    return str(path)


def _user_settings() -> Mapping[str, Any]:
    """Reads the user's settings. Claude Code is told to leave them out, so the login and the model are handed back."""
    path = config_folder() / "settings.json"
    try:
        settings = loose_json.parse(path.read_bytes(), str(path))
    except (OSError, BenchError):  # Claude Code passes over such a file too
        return {}
    return settings if isinstance(settings, dict) else {}
