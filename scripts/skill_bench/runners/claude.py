"""Claude Code, headless: one `claude -p` for each task, cut off from the user's skills, plugins and memory.

This is isolation, not a sandbox. A run that may use Bash can do whatever the user can.
"""

import json
import posixpath
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Optional

from ..formats.documents import decode
from ..model import Flag, Trace
from ..processes import temporary
from ..processes.child import CannotStartError, Child
from ..skills.features import features_of, tool_name
from ..workspace.folders import skill_changes
from . import claude_setup, content_blocks, conversation, scratch, transcript
from .lacked import lacked
from .protocol import TIMEOUT_ADVICE, Result, Status, Task
from .transcript import Event, Transcript

NAME = "claude"
LEAST_VERSION = "2.1.271"

_LISTED_AS = {"Agent": "Task"}
_LOGIN_TRIES = 2  # one refusal can be a token that is about to be refreshed; Claude Code would try for minutes
_LOGIN_REMEDY = "Run `claude auth login`, or set ANTHROPIC_API_KEY to a key with credit."
_UPDATE_REMEDY = f"Skill Bench needs Claude Code {LEAST_VERSION} or later: run `claude update`."
_REMEDIES: Mapping[object, str] = {  # by Claude Code's name for an API error, or by its status
    "usage_limit_reached": "Wait until the limit resets.",
    "org_disabled_credential": _LOGIN_REMEDY,
    402: _LOGIN_REMEDY,
    404: "Name a model that this account can use.",
}


@dataclass
class _Session:
    """What was heard from one process."""

    user: conversation.User
    log: list[str] = field(default_factory=list)
    answered: int = 0  # how many of the user's messages
    login_failures: int = 0
    remedy: str = ""  # for an error that every other run would meet too
    retrying: str = ""  # the API error that it is waiting out
    problem: str = ""
    timed_out: bool = False
    is_over: bool = False  # the user has no more to say
    offered: Optional[Sequence[str]] = None  # the tools that the model really has
    background: frozenset[str] = frozenset()  # the kinds of task that are at work
    left_running: bool = False  # all is answered, and only background commands keep it from exiting


def run(task: Task) -> Result:
    with temporary.temporary_folder() as folder:
        installed = claude_setup.set_up(task, folder)
        try:
            session = _converse(task, claude_setup.arguments(task, installed, folder.parent), folder)
        except CannotStartError as error:
            remedy = "Install Claude Code, or name another agent with --agent-command and --grader-command."
            return Result("halt", Trace(NAME), problem=f"{error}. {remedy}")
        in_project = replace(task, skills={}, shared={}) if claude_setup.lies_beside(task) else task
        left = scratch.collect(in_project, folder, claude_setup.PROJECT_SKILLS)
        changes = skill_changes(installed.folder, scratch.hashes(installed.files))
    log, user = "".join(session.log), session.user
    folders = (posixpath.basename(task.surroundings.folder_of(skill)) for skill in task.skills)
    heard = transcript.read(log, [*task.skills, *folders])
    status, problem = _judge(task, session, heard)
    files = dict(left.produced)
    if task.replies or task.user:
        files[conversation.FILE] = conversation.as_file(user.said, [*heard.replies[:-1], heard.answer])
    flags = (*changes, *left.flags, *user.flags, *_flags(task, session, heard, folder.parent))
    ending = "timeout" if session.timed_out else heard.trace.ending
    trace = replace(heard.trace, runner=NAME, deleted=left.deleted, ending=ending)
    return Result(status, trace, heard.answer, problem, files, log, flags, str(folder), user.cost)


def _converse(task: Task, arguments: Sequence[str], folder: Path) -> _Session:
    """Holds the conversation. Each message waits for the answer before it, or Claude Code would merge them."""
    session = _Session(conversation.User(task, run))
    with Child(arguments, folder, claude_setup.environment(task), task.timeout) as child:
        _say(child, content_blocks.content(claude_setup.first_message(task), task.attachments))
        for raw in child.lines():
            event = next(transcript.parse_events(line := raw.decode("utf-8", "replace")), {})
            if event.get("type") == "control_request":
                child.send(json.dumps(_permission(event, folder)) + "\n")
                continue
            session.log.append(line)
            _note(session, event)
            if session.problem or session.login_failures >= _LOGIN_TRIES:
                break
            if event.get("type") == "result" and not event.get("origin"):  # else a background task reported in
                session.answered += 1
                _take_the_users_turn(task, session, child, has_failed=bool(event.get("is_error")))
    session.left_running &= session.is_over
    if child.problem and not session.problem and not session.left_running:
        session.problem = child.problem + TIMEOUT_ADVICE * child.timed_out + session.retrying
        session.timed_out = child.timed_out and not session.retrying  # an API that is down is no fault of the skill's
    if not session.answered and not session.problem:
        session.problem = f"claude exited with status {child.exit_code} and no result. {child.errors[-300:]}".strip()
        session.remedy = _UPDATE_REMEDY if "unknown option" in child.errors else ""
    return session


def _take_the_users_turn(task: Task, session: _Session, child: Child, *, has_failed: bool) -> None:
    message = None
    if not has_failed:
        began = time.monotonic()
        message = session.user.next_message(transcript.read("".join(session.log), ()).replies if task.user else ())
        child.allow_more_time(time.monotonic() - began)
    if message is None:
        session.is_over = not has_failed or (session.answered > len(task.replies) and not task.user)
        child.close_input()
    else:
        _say(child, message)


def _say(child: Child, content: object) -> None:
    child.send(json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n")


def _permission(event: Event, folder: Path) -> Event:
    """Answers a permission prompt. A user would let a run write in its project's .claude/. All else is denied."""
    request = event.get("request", {})
    given = request.get("input", {})
    target = (folder / str(given.get("file_path", ""))).resolve()
    is_own = target.is_relative_to(folder / ".claude") and not target.name.startswith("settings")
    if is_own and request.get("tool_name") in ("Write", "Edit"):
        decision = {"behavior": "allow", "updatedInput": given}
    else:
        decision = {
            "behavior": "deny",
            "message": f"Nobody is here to approve this. {request.get('decision_reason', '')}",
        }
    response = {"subtype": "success", "request_id": event.get("request_id"), "response": decision}
    return {"type": "control_response", "response": response}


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
        version = str(event.get("claude_code_version") or LEAST_VERSION)
        if _numbers(version) < _numbers(LEAST_VERSION):
            session.problem, session.remedy = f"This is Claude Code {version}", _UPDATE_REMEDY
    elif event.get("subtype") == "background_tasks_changed":
        session.background = frozenset(each.get("task_type") for each in event.get("tasks", ()))
    elif event.get("type") == "result":
        session.remedy = _REMEDIES.get(str(event.get("api_error"))) or _REMEDIES.get(event.get("api_error_status"), "")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def _judge(task: Task, session: _Session, heard: Transcript) -> tuple[Status, str]:
    if heard.login_failed or session.login_failures >= _LOGIN_TRIES:
        return "halt", f"Claude Code could not log in{f' ({heard.error})' if heard.error else ''}. {_LOGIN_REMEDY}"
    if session.remedy:
        return "halt", f"{(heard.error or session.problem).rstrip('.')}. {session.remedy}"
    if failure := session.user.failure:
        problem = f"the model that plays the user failed: {failure.problem or 'it gave no message'}"
        return "fault" if failure.status == "answered" else failure.status, problem
    # A limit that is not ours would be met again for ever, so it is a fault.
    if heard.over_budget and task.budget and (heard.trace.ending is None or not session.is_over):
        return "over_budget", heard.error
    if session.problem or heard.trace.ending is None:
        return "fault", session.problem or heard.error
    if heard.trace.ending == "done" and not (heard.trace.turns or heard.trace.tokens):
        return "fault", "the model was never asked: Claude Code took the prompt for one of its own commands"
    if heard.trace.ending == "done" and not session.is_over:
        return "fault", "claude exited before the case's last reply"
    if blocked := _blocked_by_policy(task, heard):
        return "fault", f"{', '.join(blocked)} was denied, though the case allows it: look for a policy against it"
    return "answered", ""


def _blocked_by_policy(task: Task, heard: Transcript) -> list[str]:
    """The allowed tools that a rule or a hook denied. One that came with the skill is the skill's own behaviour."""
    if not heard.barred and not heard.hooked:
        return []
    tree = task.tree()
    features = [features_of(decode(file.data)) for name, file in tree.items() if name.endswith(".md")]
    banned = {tool_name(tool) for each in features for tool in each.banned_tools}
    has_hooks = any(each.has_hooks for each in features) or bool(task.surroundings.plugin)
    approved = set(claude_setup.approved_tools(task))
    denied = {
        tool: {tool, "__".join(tool.split("__")[:2])} for tool in (*heard.barred, *heard.hooked * (not has_hooks))
    }
    return [tool for tool, names in denied.items() if names & approved and not names & banned]


def _flags(task: Task, session: _Session, heard: Transcript, private: Path) -> Iterator[Flag]:
    if task.tools and session.offered is not None:
        offered = session.offered
        if missing := [tool for tool in claude_setup.built_in_tools(task) if _LISTED_AS.get(tool, tool) not in offered]:
            yield Flag("not-honoured", f"Claude Code has no tool called {', '.join(missing)}, which the case names")
    yield from lacked(heard.trace, but=posixpath.basename(task.surroundings.home))
    if session.left_running:
        yield Flag("left-running", "it answered with a background command still at work, which was ended")
    if heard.denied:
        yield Flag("denied-tool", f"it was denied a use of {', '.join(heard.denied)}")
    inputs = json.dumps([call.input for call in heard.trace.tool_calls or ()])
    own = private.name.replace("_", "-")  # as Claude Code spells it in the paths of a run's background output
    if temporary.PREFIX in inputs.replace(private.name, "").replace(own, ""):
        yield Flag("touched-another-run", "one of its tool calls names another run's folder")
