"""Drafts a case from the transcript of a failure, as a test set of its own, with the failing answer as an example."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..formats.documents import decode
from ..formats.secrets import MASK, is_secret_file
from ..runners import transcript
from ..views.text import listed, one_line, plural
from ..workspace import files
from ..workspace.iteration import sha
from ..workspace.layout import ANSWER
from . import session
from .secret_shapes import masker

MAX_TRANSCRIPT_BYTES = 50 * 2**20
GENERAL_EXPECTATION = "Does what the user asked, correctly and in full"
_HOME = re.compile(r"(?<![\w.])(?:/Users|/home|[A-Za-z]:\\Users)[/\\][\w.-]+")


class CaseDraft(NamedTuple):
    case: Mapping[str, object]
    turn: int
    asked: Sequence[str]  # the start of each of the user's messages
    masked: int  # places
    left_out: Sequence[str]


def draft_case(path: Path, skill_name: str, turn: Optional[int], expected: Sequence[str], prompt: str) -> CaseDraft:
    """The case that leads up to the reply of one turn, by default the last. `prompt` replaces the first message."""
    if path.stat().st_size > MAX_TRANSCRIPT_BYTES:
        raise BenchError(f"{path} is over {MAX_TRANSCRIPT_BYTES // 2**20} MB. Keep only the lines up to the failure.")
    events = list(transcript.parse_events(decode(path.read_bytes())))
    turns = session.turns_in(events, skill_name)
    if not turns:
        raise BenchError(f"{path} is not a Claude Code transcript with a reply. Name the session's .jsonl file.")
    if turn is not None and not 1 <= turn <= len(turns):
        raise BenchError(f"--turn is {turn}, but {path} has {plural(len(turns), 'turn')}.")
    kept = turns[:turn]
    if not (first := prompt or kept[0].said):
        raise BenchError(f"{path} does not hold the user's prompt, as no `claude -p` stream does. Give --prompt TEXT.")
    folder = next((event["cwd"] for event in events if isinstance(event.get("cwd"), str)), "").rstrip("/\\")
    clean = _cleaner(masker([prompt, *expected, *session.texts_in(events)]), folder)
    happened = [event for each in kept for event in each.events]
    seen, left_out = session.files_in(happened), list[str]()
    inputs, outputs = (_project_files(each, folder, skill_name, clean, left_out) for each in (seen.read, seen.written))
    if not kept[-1].reply.strip() and not outputs:
        raise BenchError(f"{path}: turn {len(kept)} ends with no reply and no file. Choose another with --turn.")
    left_out += _out_of_reach(happened, events)
    wanted = {f"e{number}": clean(text) for number, text in enumerate(expected or [GENERAL_EXPECTATION], 1)}
    example = {"answer": clean(kept[-1].reply), "fails": list(wanted), **({"files": outputs} if outputs else {})}
    parts: dict[str, object] = {
        "prompt": clean(first),
        "replies": [clean(each.said) for each in kept[1:]],
        "files": [{"path": name, "content": content} for name, content in inputs.items()],
        "expectations": [{"id": name, "text": text} for name, text in wanted.items()],
        "examples": [example],
    }
    text = json.dumps(parts)
    case = {"id": f"failure-{sha(text)[:6]}", **{key: value for key, value in parts.items() if value}}
    asked = [one_line(clean(each.said or first), 90) for each in turns]
    return CaseDraft(case, len(kept), asked, text.count(MASK), list(dict.fromkeys(left_out)))


def save(draft: CaseDraft, skill_name: str, path: Path) -> None:
    """Writes the draft to a new file. An existing one is left as it is."""
    text = json.dumps({"skill_name": skill_name, "evals": [draft.case]}, indent=2, ensure_ascii=False) + "\n"
    if not path.exists():
        files.write(path, text)
    elif not path.is_file() or path.read_bytes() != files.encoded(text):
        raise BenchError(f"{path} exists, and a draft never replaces a file. Name a new one with --out.")


def _cleaner(masked: Callable[[str], str], folder: str) -> Callable[[str], str]:
    """Masks secrets, makes the project's paths relative, and takes the user's name out of other paths."""
    project = re.compile(rf"(?<![\w./-]){re.escape(folder)}[/\\](?=[\w.])" if folder else "(?!)")
    return lambda text: _HOME.sub("~", project.sub("", masked(text)))


def _project_files(
    given: Mapping[str, Optional[str]], folder: str, skill_name: str, clean: Callable[[str], str], left_out: list[str]
) -> dict[str, str]:
    """Those of the files that a case can hold, by their names in the project. The skill's own are passed over."""
    kept = {}
    for path, content in given.items():
        name = path.replace("\\", "/").removeprefix(folder.replace("\\", "/") + "/" if folder else "./")
        parts = name.split("/")
        if ".claude" in parts or f"/skills/{skill_name}/" in f"/{name}" or parts[-1] == "SKILL.md":
            continue
        if not parts[0] or ":" in parts[0] or ".." in parts:
            left_out.append(f"{clean(path)}: it lies outside the project")
        elif is_secret_file(name):
            left_out.append(f"{clean(name)}: it holds credentials")
        elif name.lower() == ANSWER:
            left_out.append(f"{name}: a run's reply has that name")
        elif content is None:
            left_out.append(f"{clean(name)}: the transcript does not hold all of it as text")
        else:
            kept[clean(name)] = clean(content)
    return kept


def _out_of_reach(happened: Sequence[transcript.Event], events: Sequence[transcript.Event]) -> list[str]:
    """What else the session may have depended on."""
    names = dict.fromkeys(str(call.get("name")) for call in session.blocks(happened, "tool_use"))
    tools = [name for name in names if name.startswith(("Bash", "Grep", "Web", "mcp__", "Agent", "Task"))]
    gaps = [f"whatever {listed(tools)} read or changed: add the files that the case needs"] * bool(tools)
    has_files = any(_is_attached_file(event) for event in events)
    if has_files or any(session.blocks(events, "image")) or any(session.blocks(events, "document")):
        gaps.append("the pictures or files that the user attached")
    return gaps


def _is_attached_file(event: transcript.Event) -> bool:
    attachment = event.get("attachment")
    return isinstance(attachment, dict) and attachment.get("type") == "file"
