"""What happened in a run, from Claude Code's JSON Lines: a `claude -p` stream, or a sub-agent's transcript.

Neither format is a promised interface, so whatever is missing, cut short or of another shape is
left unknown instead of being an error.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Optional

from ..formats.secrets import mask
from ..model import Ending, ToolCall, Trace
from .reply import reply_from

Event = Mapping[str, Any]

MAX_RESULT_CHARACTERS = 4_000  # kept of each tool call's result
_USAGE_KEYS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_USAGE_KEYS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_NO_MODEL = "<synthetic>"  # marks a notice that Claude Code wrote in the model's place
_LOGIN_ERRORS = ("authentication_failed", "billing_error")
_RESUME = "Output token limit hit"  # how Claude Code starts to ask for the rest of a reply that was cut
_NO_RULE = ("safetyCheck", "hook")  # the other reasons for which Claude Code refuses a call
_HOOK = "PreToolUse:"  # how the result of a call starts, if a hook refused it
_FORKED = "forked-command-"  # before the name of a skill that a /name prompt ran in a context of its own
_ENDINGS: Mapping[str, Ending] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "refusal": "refusal",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
}


@dataclass(frozen=True)
class Transcript:
    trace: Trace
    prompt: str = ""  # the first thing that the user said
    answer: str = ""  # the reply to the last thing that the user said
    replies: tuple[str, ...] = ()  # the reply to each
    denied: tuple[str, ...] = ()  # tools whose use was refused
    barred: tuple[str, ...] = ()  # those of them that a rule refused
    hooked: tuple[str, ...] = ()  # those that a hook refused
    error: str = ""  # why the run has no ending, in Claude Code's words
    login_failed: bool = False
    over_budget: bool = False


def read(text: str, skills: Sequence[str]) -> Transcript:
    """Reads a transcript. `trace.fired` says whether any of `skills` was loaded, and is unknown if there are none."""
    events = list(parse_events(text))
    own = [event for event in events if not event.get("parent_tool_use_id")]  # not by a sub-agent of the run
    messages = _model_messages(own)
    results = [event for event in events if event.get("type") == "result"]
    last = results[-1] if results else {}  # its totals cover the whole session
    if not messages and not last:
        return Transcript(Trace(), _prompt(own), login_failed=any(map(is_login_failure, events)))
    calls = _tool_calls(events)
    prompt, replies = _prompt(own), _replies(own)
    final = messages[-1][-1] if messages else {}
    ending = _ending(last, events) if last else message_ending(final)
    refusals = (each for each in events if each.get("subtype") == "permission_denied")
    by_rule = {_text(each.get("tool_use_id")) for each in refusals if each.get("decision_reason_type") not in _NO_RULE}
    denials = list(_denials(events, calls))
    trace = Trace(
        model=_text(final.get("model")) or next(iter(_object(last.get("modelUsage"))), None),
        seconds=_seconds(results, events),
        tokens=_tokens(last, events),
        cost=_number(last.get("total_cost_usd")),
        turns=len(messages),
        ending=ending,
        fired=_fired(skills, prompt, calls.values(), events) if skills else None,
        tool_calls=tuple(calls.values()),
    )
    return Transcript(
        trace,
        prompt,
        answer=_text(last.get("result")) if last.get("local_command") else replies[-1],
        replies=replies,
        denied=tuple(dict.fromkeys(name for _, name in denials if name)),
        barred=tuple(dict.fromkeys(name for key, name in denials if name and key in by_rule)),
        hooked=tuple(
            dict.fromkeys(call.name for call in calls.values() if call.failed and call.result.startswith(_HOOK))
        ),
        error=_error(last) if ending is None else "",
        login_failed=ending is None and any(map(is_login_failure, events)),
        over_budget=last.get("subtype") == "error_max_budget_usd",
    )


def parse_events(text: str) -> Iterator[Event]:
    for line in text.lstrip("\ufeff").split("\n"):  # not splitlines, which also cuts at separators inside strings
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event


def is_login_failure(event: Event) -> bool:
    return event.get("error") in _LOGIN_ERRORS or event.get("api_error_status") == 401


def message_text(message: Event) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return content
    return "\n\n".join(_text(block.get("text")) for block in _objects(content) if block.get("type") == "text")


def message_ending(message: Event) -> Optional[Ending]:
    return _ENDINGS.get(_text(message.get("stop_reason")))


def message_tokens(message: Event) -> Optional[int]:
    return _total([_object(message.get("usage"))], _USAGE_KEYS)


def _model_messages(events: Iterable[Event]) -> list[list[Event]]:
    """Groups the model's messages by request. Each is logged in parts, a block at a time, under one id."""
    parts: dict[object, list[Event]] = {}
    for position, event in enumerate(events):
        message = _object(event.get("message"))
        if event.get("type") == "assistant" and message and message.get("model") != _NO_MODEL:
            parts.setdefault(_text(message.get("id")) or position, []).append(message)
    return list(parts.values())


def _prompt(events: Iterable[Event]) -> str:
    said = (
        message_text(_object(event.get("message")))
        for event in events
        if event.get("type") == "user" and not (event.get("isMeta") or event.get("isSynthetic"))
    )
    return next(filter(None, said), "")


def _replies(events: Iterable[Event]) -> tuple[str, ...]:
    """What the model said in reply to each of the user's messages."""
    turns: list[list[str]] = [[]]
    latest, is_cut = None, False
    for position, event in enumerate(events):
        message, passages = _object(event.get("message")), turns[-1]
        text = message_text(message)
        if event.get("type") == "assistant" and message.get("model") != _NO_MODEL:
            key = _text(message.get("id")) or position
            if key != latest and not (is_cut and passages):
                passages.append("")
            passages[-1] += ("\n\n" if passages[-1] and text and not is_cut else "") + text
            latest, is_cut = key, is_cut and not text
        elif event.get("type") == "user" and text.startswith(_RESUME):
            is_cut = True
        elif _is_from_the_user(event) and passages:
            turns.append([])
    return tuple(reply_from(passages) for passages in turns)


def _is_from_the_user(event: Event) -> bool:
    """Whether a person wrote it. Claude Code also speaks in their place, to load a skill or report a task's end."""
    is_ours = any(event.get(key) for key in ("isMeta", "isSynthetic", "origin")) or _blocks(event, "tool_result")
    text = message_text(_object(event.get("message")))
    return event.get("type") == "user" and not is_ours and bool(text) and not text.startswith("<task-notification>")


def _blocks(event: Event, kind: str) -> list[Event]:
    return [block for block in _objects(_object(event.get("message")).get("content")) if block.get("type") == kind]


def _tool_calls(events: Sequence[Event]) -> dict[str, ToolCall]:
    results = {_text(block.get("tool_use_id")): block for event in events for block in _blocks(event, "tool_result")}
    uses = (block for event in events for block in _blocks(event, "tool_use"))
    calls = {}
    for position, block in enumerate(uses):
        key = _text(block.get("id")) or str(position)
        result = results.get(key, {})
        text = _shortened(message_text(result))
        calls[key] = ToolCall(_text(block.get("name")), _object(block.get("input")), bool(result.get("is_error")), text)
    return calls


def _shortened(result: str) -> str:
    """A long result's start and end, where a test run gives its totals. No secret is cut in two, and so missed."""
    if len(result) > MAX_RESULT_CHARACTERS:
        result = mask(result)
    excess, half = len(result) - MAX_RESULT_CHARACTERS, MAX_RESULT_CHARACTERS // 2
    return f"{result[:half]}\n[{excess:,} characters left out]\n{result[-half:]}" if excess > 0 else result


def _denials(events: Sequence[Event], calls: Mapping[str, ToolCall]) -> Iterator[tuple[str, str]]:
    """The id and the tool of each refused call, perhaps more than once."""
    for event in events:
        listed = [event] if event.get("subtype") == "permission_denied" else _objects(event.get("permission_denials"))
        yield from ((_text(denial.get("tool_use_id")), _text(denial.get("tool_name"))) for denial in listed)
        if event.get("toolDenialKind"):
            refused = (_text(block.get("tool_use_id")) for block in _blocks(event, "tool_result"))
            yield from ((key, calls[key].name) for key in refused if key in calls)


def _fired(skills: Sequence[str], prompt: str, calls: Iterable[ToolCall], events: Iterable[Event]) -> bool:
    """Whether a skill was loaded: by the Skill tool, by reading its SKILL.md, or by a prompt that starts with /name."""
    loaded = prompt[1:].split()[:1] if prompt.startswith("/") else []
    loaded += re.findall("<command-name>/([^<]+)</command-name>", prompt)
    parents = {_text(event.get("parent_tool_use_id")) for event in events}
    loaded += [parent.removeprefix(_FORKED) for parent in parents if parent.startswith(_FORKED)]
    for call in calls:
        if call.name == "Skill" and not call.failed:
            loaded.append(_text(call.input.get("skill")).lstrip("/"))
        elif call.name in ("Read", "Bash") and not call.failed:
            target = _text(call.input.get("file_path") or call.input.get("command")).replace("\\", "/")
            loaded += [name for name in skills if f"/{name}/SKILL.md" in target]
    return any(name.rpartition(":")[2] in skills for name in loaded)


def _ending(result: Event, events: Sequence[Event]) -> Optional[Ending]:
    """How a session ended. Claude Code calls a refusal and an overlong reply API errors, but the model did those."""
    if result.get("stop_reason") == "refusal":
        return "refusal"
    if result.get("subtype") == "error_max_turns":
        return "turn_limit"
    if result.get("api_error") == "max_output_tokens":
        return "truncated"
    if result.get("subtype") == "error_max_budget_usd" and result.get("stop_reason") == "end_turn":
        # The last request passed the budget, so the answer is whole, unless a task was still to report in.
        return None if any(event.get("subtype") == "task_started" for event in events) else "done"
    return None if result.get("is_error") else "done"


def _error(result: Event) -> str:
    errors = result.get("errors")
    listed = "; ".join(map(str, errors)) if isinstance(errors, list) else ""
    return _text(result.get("result")) or listed or _text(result.get("subtype"))


def _tokens(result: Event, events: Sequence[Event]) -> Optional[int]:
    if result:  # `modelUsage` counts sub-agents, which `usage` leaves out
        return _total(map(_object, _object(result.get("modelUsage")).values()), _MODEL_USAGE_KEYS)
    if any("parent_tool_use_id" in event for event in events):
        return None  # a stream that was cut short: its messages were logged before their output was counted
    return _total((_object(parts[-1].get("usage")) for parts in _model_messages(events)), _USAGE_KEYS)


def _seconds(results: Sequence[Event], events: Sequence[Event]) -> Optional[float]:
    milliseconds = _total(results, ("duration_ms",))
    if milliseconds is not None:
        return milliseconds / 1000
    times = [time for time in (timestamp(event.get("timestamp")) for event in events) if time is not None]
    return round(max(times) - min(times), 3) if len(times) > 1 else None


def timestamp(value: object) -> Optional[float]:
    """Seconds since the epoch, from an RFC 3339 time."""
    try:
        return datetime.fromisoformat(_text(value).replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _total(records: Iterable[Event], keys: Sequence[str]) -> Optional[int]:
    figures = [_number(record.get(key)) for record in records for key in keys]
    known = [figure for figure in figures if figure is not None]
    return round(sum(known)) if known else None


def _number(value: object) -> Optional[float]:
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < math.inf else None


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _object(value: object) -> Event:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Event]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []
