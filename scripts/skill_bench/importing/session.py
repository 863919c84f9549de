"""Reads a Claude Code session as its user saw it: what they typed, each reply, and the files read and written."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional

from ..runners import transcript
from ..runners.transcript import Event

_ADDED = re.compile(  # what Claude Code or an editor puts among the user's words
    r"<(system-reminder|ide_\w+|local-command-\w+|command-message|task-notification|bash-\w+)>.*?(?:</\1>|\Z)"
    r"|\[Request interrupted by user[^\]]*\]",
    re.S,
)
_COMMAND = re.compile(r"<command-name>/?(.*?)</command-name>\s*(?:<command-args>(.*?)</command-args>)?", re.S)
_LINE_NUMBER = re.compile(r" *\d+[\t→]")
_READ_LINES = 2_000  # Read stops there


class Turn(NamedTuple):
    said: str
    reply: str
    events: Sequence[Event]


@dataclass
class SessionFiles:
    """Files by their path as the session gave it. None stands for one that the transcript does not hold whole."""

    read: dict[str, Optional[str]] = field(default_factory=dict)  # as they were before the session changed them
    written: dict[str, Optional[str]] = field(default_factory=dict)


def turns_in(events: Sequence[Event], skill_name: str) -> list[Turn]:
    """Each message of the user's that the model worked on. A `claude -p` stream has one, whose words it omits."""
    own = [event for event in events if not event.get("isSidechain")] or events  # else it is a sub-agent's transcript
    parts: list[tuple[str, list[Event]]] = [("", [])]
    for event in own:
        if said := _typed(event, skill_name):
            earlier, since = parts[-1]
            if not any(each.get("type") == "assistant" for each in since):
                parts.pop()
                said = said if earlier.startswith("/") else f"{earlier}\n\n{said}".strip()  # /model is no request
            parts.append((said, []))
        else:
            parts[-1][1].append(event)
    turns = (Turn(said, _reply(since), since) for said, since in parts)
    return [turn for turn in turns if any(event.get("type") == "assistant" for event in turn.events)]


def files_in(events: Sequence[Event]) -> SessionFiles:
    results = {str(block.get("tool_use_id")): block for block in blocks(events, "tool_result")}
    found = SessionFiles()
    for call in blocks(events, "tool_use"):
        given, result = _mapping(call.get("input")), results.get(str(call.get("id")))
        path = given.get("file_path")
        if not isinstance(path, str) or result is None or result.get("is_error"):
            continue
        if call.get("name") == "Read":
            if path not in found.written and found.read.get(path) is None:
                is_part = given.get("offset") or given.get("limit")
                found.read[path] = None if is_part else _unnumbered(transcript.message_text(result))
        elif call.get("name") == "Write":
            found.written[path] = str(given.get("content", ""))
        elif call.get("name") in ("Edit", "MultiEdit"):
            found.written[path] = _edited(found.written.get(path, found.read.get(path)), given)
    return found


def blocks(events: Sequence[Event], kind: str) -> Iterator[Event]:
    for event in events:
        content = _mapping(event.get("message")).get("content")
        yield from (each for each in content if _mapping(each).get("type") == kind) if isinstance(content, list) else ()


def texts_in(value: object) -> Iterator[str]:
    """Every string in some events, but for encoded pictures and signatures."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            waiting += (member for key, member in value.items() if key not in ("data", "base64", "signature"))


def _typed(event: Event, skill_name: str) -> str:
    """What a person typed. A call of the skill becomes its arguments, which a baseline can be asked too."""
    is_ours = any(event.get(key) for key in ("isMeta", "isSynthetic", "isCompactSummary", "parent_tool_use_id"))
    if event.get("type") != "user" or is_ours or any(blocks([event], "tool_result")):
        return ""
    text = _ADDED.sub("", transcript.message_text(_mapping(event.get("message")))).strip()
    if call := _COMMAND.search(text):
        name, words = call[1], (call[2] or "").strip()
        return words if words and name.rpartition(":")[2] == skill_name else f"/{name} {words}".strip()
    return text


def _reply(events: Sequence[Event]) -> str:
    said = (event for event in events if event.get("type") == "assistant")
    return transcript.read("\n".join(map(json.dumps, said)), ()).answer


def _unnumbered(result: str) -> Optional[str]:
    """A text file as Read showed it, less the line numbers. None for a picture, or a file that was cut short."""
    lines = result.partition("\n\n<system-reminder>")[0].rstrip("\n").split("\n")
    if len(lines) >= _READ_LINES or not all(map(_LINE_NUMBER.match, lines)):
        return None
    return "\n".join(_LINE_NUMBER.sub("", line, count=1) for line in lines).removesuffix("\n") + "\n"


def _edited(text: Optional[str], given: Mapping[str, Any]) -> Optional[str]:
    edits = given.get("edits")
    for edit in map(_mapping, edits if isinstance(edits, list) else [given]):
        old, new = str(edit.get("old_string")), str(edit.get("new_string"))
        if text is None or old not in text:
            return None
        text = text.replace(old, new, -1 if edit.get("replace_all") else 1)
    return text


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
