"""Claude Code, headless: one `claude -p` for each task, cut off from the user's skills, plugins and memory.

This is isolation, not a sandbox. A run that may use Bash can do whatever the user can.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Optional

from ..errors import BenchError
from ..formats import loose_json
from ..model import Flag, Trace
from ..processes import temporary
from ..processes.child import CannotStartError, Child
from . import attachments, scratch, transcript
from .protocol import TIMEOUT_ADVICE, File, Result, Status, Task
from .transcript import Event, Transcript

NAME = "claude"
PROJECT_SKILLS = ".claude/skills"
CONVERSATION = "conversation.md"
FILE_TOOLS = ("Read", "Write", "Edit", "Glob", "Grep")  # never approved outright, which keeps them in the folder
DEFAULT_TOOLS = ("Bash", *FILE_TOOLS)

_HEADLESS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--no-session-persistence", "--strict-mcp-config"),
)
_ISOLATION = {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
# Variables that would hide the arm's skills, or bring in the user's.
_DROPPED = ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_PLUGIN_DIRS")
_KEPT_SETTINGS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "model",
    "modelOverrides",
    "effortLevel",
    "alwaysThinkingEnabled",
)
_LISTED_AS = {"Agent": "Task"}
_LOGIN_TRIES = 2  # one refusal can be a token that is about to be refreshed; Claude Code would try for minutes
_LOGIN_REMEDY = "Run `claude auth login`, or set ANTHROPIC_API_KEY to a key with credit."
_REMEDIES: Mapping[object, str] = {  # by Claude Code's name for an API error, or by its status
    "usage_limit_reached": "Wait until the limit resets.",
    "org_disabled_credential": _LOGIN_REMEDY,
    402: _LOGIN_REMEDY,
    404: "Name a model that this account can use.",
}

# Claude Code looks for skills in parent folders too, but stops at a repository's top.
_EMPTY_REPOSITORY = {
    "HEAD": File(b"ref: refs/heads/main\n"),
    "objects/info/packs": File(b""),
    "refs/heads/.keep": File(b""),
    "info/exclude": File(b".claude/\n"),  # so that `git status` reads the same in every arm
}


@dataclass
class _Session:
    """What was heard from one process."""

    log: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # one for each thing that the user said
    login_failures: int = 0
    remedy: str = ""  # for an API error that every other run would meet too
    retrying: str = ""  # the API error that it is waiting out
    problem: str = ""
    timed_out: bool = False
    offered: Optional[Sequence[str]] = None  # the tools that the model really has
    background: frozenset[str] = frozenset()  # the kinds of task that are at work
    left_running: bool = False  # all is answered, and only background commands keep it from exiting


def run(task: Task) -> Result:
    with temporary.temporary_folder() as folder:
        private = folder.parent
        scratch.set_up(task, folder, PROJECT_SKILLS)
        if _lies_in_a_project(folder):
            scratch.unpack(_EMPTY_REPOSITORY, folder / ".git")
        try:
            session = _converse(task, folder, private)
        except CannotStartError as error:
            remedy = "Install Claude Code, or name another agent with --agent-command and --grader-command."
            return Result("halt", Trace(NAME), problem=f"{error}. {remedy}")
        left = scratch.collect(task, folder, PROJECT_SKILLS)
    log = "".join(session.log)
    heard = transcript.read(log, list(task.skills))
    status, problem = _judge(task, session, heard)
    answers = [*heard.replies[:-1], heard.answer]
    files = {**left.produced, CONVERSATION: _conversation(task, answers)} if task.replies else left.produced
    flags = (*left.flags, *_flags(task, session, heard, private))
    trace = replace(heard.trace, runner=NAME, deleted=left.deleted)
    if session.timed_out:
        trace = replace(trace, ending="timeout")
    return Result(status, trace, heard.answer, problem, files, log, flags, str(folder))


def _lies_in_a_project(folder: Path) -> bool:
    """Only then is the repository worth the git commands that it makes Claude Code run."""
    above = (parent / name for parent in folder.parents for name in (".claude", ".git"))
    return any(map(os.path.exists, above)) and not (folder / ".git").exists()


def _converse(task: Task, folder: Path, private: Path) -> _Session:
    """Each reply waits for the answer before it, since Claude Code merges messages that queue up."""
    settings = _user_settings()
    session = _Session()
    unsaid: list[object] = [attachments.content(task.prompt, task.attachments), *task.replies]
    with Child(_arguments(task, settings, private), folder, _environment(task, settings), task.timeout) as child:
        _say_next(child, unsaid)
        for raw in child.lines():
            session.log.append(raw.decode("utf-8", "replace"))
            event = next(transcript.parse_events(session.log[-1]), {})
            _note(session, event)
            if session.problem or session.login_failures >= _LOGIN_TRIES:
                break
            if event.get("type") == "result" and not event.get("origin"):  # else a background task reported in
                session.answers.append(str(event.get("result", "")))
                _say_next(child, [] if event.get("is_error") else unsaid)
    session.left_running &= len(session.answers) > len(task.replies)
    if child.problem and not session.problem and not session.left_running:
        session.problem = child.problem + TIMEOUT_ADVICE * child.timed_out + session.retrying
        session.timed_out = child.timed_out and not session.retrying  # an API that is down is no fault of the skill's
    if not session.answers and not session.problem:
        session.problem = f"claude exited with status {child.exit_code} and no result. {child.errors[-300:]}".strip()
    return session


def _say_next(child: Child, unsaid: list[object]) -> None:
    if unsaid:
        child.send(json.dumps({"type": "user", "message": {"role": "user", "content": unsaid.pop(0)}}) + "\n")
    if not unsaid:
        child.close_input()


def _note(session: _Session, event: Event) -> None:
    if event.get("type") in ("assistant", "user", "result"):
        session.left_running = event["type"] == "result" and session.background == {"local_bash"}
    if event.get("subtype") == "api_retry":
        session.login_failures += transcript.is_login_failure(event)
        session.retrying = f", while it retried the API after {event.get('error_status') or 'a failed connection'}"
    elif event.get("type") == "assistant":
        session.login_failures, session.retrying = 0, ""
    elif event.get("subtype") == "init":
        failed = [server["name"] for server in event.get("mcp_servers", ()) if server.get("status") == "failed"]
        session.problem = f"the MCP server {', '.join(failed)} did not start" if failed else ""
        session.offered = event.get("tools")
    elif event.get("subtype") == "background_tasks_changed":
        session.background = frozenset(each.get("task_type") for each in event.get("tasks", ()))
    elif event.get("type") == "result":
        session.remedy = _REMEDIES.get(str(event.get("api_error"))) or _REMEDIES.get(event.get("api_error_status"), "")


def _judge(task: Task, session: _Session, heard: Transcript) -> tuple[Status, str]:
    if heard.login_failed or session.login_failures >= _LOGIN_TRIES:
        return "halt", f"Claude Code could not log in{f' ({heard.error})' if heard.error else ''}. {_LOGIN_REMEDY}"
    if session.remedy:
        return "halt", f"{heard.error.rstrip('.')}. {session.remedy}"
    unsaid = len(session.answers) <= len(task.replies)
    # A limit that is not ours would be met again for ever, so it is a fault.
    if heard.over_budget and task.budget and (heard.trace.ending is None or unsaid):
        return "over_budget", heard.error
    if session.problem or heard.trace.ending is None:
        return "fault", session.problem or heard.error
    if heard.trace.ending == "done" and not (heard.trace.turns or heard.trace.tokens):
        return "fault", "the model was never asked: Claude Code took the prompt for one of its own commands"
    if heard.trace.ending == "done" and unsaid:
        return "fault", "claude exited before the case's last reply"
    blocked = [tool for tool in heard.barred if {tool, "__".join(tool.split("__")[:2])} & set(_approved(task))]
    if blocked:
        return "fault", f"{', '.join(blocked)} was denied, though the case allows it: look for a policy against it"
    return "answered", ""


def _arguments(task: Task, settings: Mapping[str, Any], private: Path) -> list[str]:
    """JSON goes in files: a command line is public, and a Windows shim would mangle its quotes."""
    kept = {key: settings[key] for key in _KEPT_SETTINGS if key in settings}
    words = [NAME, *_HEADLESS, "--settings", _json_file(private / "settings.json", kept)]
    if task.system:
        words += ["--safe-mode", "--setting-sources", "", "--tools", "", "--system-prompt", task.system]
    else:
        words += ["--setting-sources", "project", "--permission-mode", "acceptEdits", "--replay-user-messages"]
        words += ["--tools", ",".join(_built_in(task)), "--allowedTools", *_approved(task)]
    if task.mcp:
        words += ["--mcp-config", _json_file(private / "mcp.json", {"mcpServers": _servers(task)})]
    limits = {"--model": task.model, "--max-turns": task.max_turns, "--max-budget-usd": task.budget}
    return words + [f"{option}={value}" for option, value in limits.items() if value is not None]


def _tools(task: Task) -> list[str]:
    """Every arm has the Skill tool, so that arms differ only in what is installed."""
    tools = ["Skill", *(DEFAULT_TOOLS if task.tools is None else task.tools)]
    if not any(tool.startswith("mcp__") for tool in tools):
        tools += [f"mcp__{server}" for server in _servers(task)]
    return list(dict.fromkeys(tools))


def _built_in(task: Task) -> list[str]:
    return list(dict.fromkeys(tool.partition("(")[0] for tool in _tools(task) if not tool.startswith("mcp__")))


def _approved(task: Task) -> list[str]:
    return [tool for tool in _tools(task) if tool not in FILE_TOOLS]


def _servers(task: Task) -> Mapping[str, Any]:
    servers: Mapping[str, Any] = task.mcp.get("mcpServers", task.mcp)
    return servers


def _json_file(path: Path, value: Mapping[str, Any]) -> str:
    path.write_text(json.dumps(value), encoding="utf-8")
    return str(path)


def _user_settings() -> Mapping[str, Any]:
    """Leaving the user's settings out also leaves out a login configured there, so that part is handed back."""
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "settings.json")
    try:
        settings = loose_json.parse(path.read_bytes(), str(path))
    except (OSError, BenchError):  # Claude Code passes over such a file too
        return {}
    return settings if isinstance(settings, dict) else {}


def _environment(task: Task, settings: Mapping[str, Any]) -> dict[str, str]:
    configured = settings["env"] if isinstance(settings.get("env"), dict) else {}
    env = {name: str(value) for name, value in {**os.environ, **configured}.items() if name not in _DROPPED}
    if task.system:
        env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"  # or "@/path" in an answer would fetch that file for the grader
    return {**env, **_ISOLATION}


def _conversation(task: Task, answers: Sequence[str]) -> bytes:
    """The answer is the last thing said. This file shows graders how it was reached."""
    turns = zip((task.prompt, *task.replies), answers)
    text = "\n".join(f"## User\n\n{said}\n\n## Assistant\n\n{answer}\n" for said, answer in turns)
    return text.encode("utf-8", "replace")


def _flags(task: Task, session: _Session, heard: Transcript, private: Path) -> Iterator[Flag]:
    if task.tools and session.offered is not None:
        missing = [tool for tool in _built_in(task) if _LISTED_AS.get(tool, tool) not in session.offered]
        if missing:
            yield Flag("not-honoured", f"Claude Code has no tool called {', '.join(missing)}, which the case names")
    if session.left_running:
        yield Flag("left-running", "it answered with a background command still at work, which was ended")
    if heard.denied:
        yield Flag("denied-tool", f"it was denied a use of {', '.join(heard.denied)}")
    inputs = json.dumps([call.input for call in heard.trace.tool_calls or ()])
    own = private.name.replace("_", "-")  # as Claude Code spells it in the paths of a run's background output
    if temporary.PREFIX in inputs.replace(private.name, "").replace(own, ""):
        yield Flag("touched-another-run", "one of its tool calls names another run's folder")
