"""A task as one request in a batch, and that request's line as a result.

There is no agent here: the skill's text is the system prompt, the inputs are pasted in, and there are no tools.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple, Optional

from ..formats.documents import decode, document_text
from ..formats.secrets import is_secret_file, mask, values_in
from ..model import Trace
from ..skills import footprint, frontmatter
from ..skills.snapshot import PACKAGES
from . import content_blocks, transcript
from .protocol import Files, Result, Task
from .transcript import Event

NAME = "batch"
DEFAULT_MAX_TOKENS = 16_000
MAX_REQUESTS = 100_000
MAX_BYTES = 250_000_000  # the API's 256 MB, less a margin
_PAGE_SUFFIXES = (".md", ".markdown", ".txt")
_NEEDS_THE_USER = ("authentication_error", "permission_error", "billing_error", "not_found_error")


class Request(NamedTuple):
    id: str
    encoded: bytes
    input_tokens: int  # an estimate


def request(custom_id: str, task: Task, max_tokens: int) -> Request:
    system = task.system or _installed_text(task)
    pasted = [_pasted(name, file.data) for name, file in task.inputs.items()]
    prompt = "\n\n".join([*pasted, task.prompt])
    secret = [value for name, file in task.inputs.items() if is_secret_file(name) for value in values_in(file.data)]
    system, prompt = mask(system, secret), mask(prompt, secret)
    content = content_blocks.content(prompt, task.attachments)
    params = {"model": task.model, "max_tokens": max_tokens, "messages": [{"role": "user", "content": content}]}
    if system:
        params["system"] = system
    encoded = json.dumps({"custom_id": custom_id, "params": params}).encode("ascii")
    return Request(
        custom_id, encoded, footprint.tokens(system + prompt) + content_blocks.TOKENS * len(task.attachments)
    )


def split(requests: Iterable[Request]) -> Iterator[list[Request]]:
    """Splits requests into batches within the API's limits."""
    batch: list[Request] = []
    size = 0
    for one in requests:
        if batch and (len(batch) >= MAX_REQUESTS or size + len(one.encoded) > MAX_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(one)
        size += len(one.encoded) + 1
    if batch:
        yield batch


def result(line: Event) -> Optional[Result]:
    """Reads one line of results. It is None if the request expired or was cancelled, and so was not billed."""
    if line.get("type") in ("expired", "canceled"):
        return None
    log = json.dumps(line)
    if line.get("type") != "succeeded":
        error = _error(line)
        problem = f"the API answered {error.get('type', 'with an error')}: {error.get('message', '')}"
        return Result("halt" if error.get("type") in _NEEDS_THE_USER else "fault", Trace(NAME), "", problem, log=log)
    message = line["message"]
    ending = transcript.message_ending(message)
    trace = Trace(NAME, message.get("model"), tokens=transcript.message_tokens(message), turns=1, ending=ending)
    text = transcript.message_text(message)
    if ending is None:
        return Result("fault", trace, text, f"the reply stopped for {message.get('stop_reason')}", log=log)
    return Result("answered", trace, text, log=log)


def common_refusal(lines: Collection[Event]) -> str:
    """The reason, if the API called every request invalid in the same words: a wrong option, or no credit."""
    kinds = {(error.get("type"), error.get("message", "")) for error in map(_error, lines)}
    kind, message = kinds.pop() if len(kinds) == 1 else (None, "")
    return f"the API refused every request: {message}" if kind == "invalid_request_error" else ""


def _error(line: Event) -> Mapping[str, str]:
    error: Mapping[str, str] = line.get("error", {}).get("error", {})
    return error


def _pasted(name: str, data: bytes) -> str:
    return _enclosed("file", name, "[withheld]" if is_secret_file(name) else document_text(name, data) or "")


def _installed_text(task: Task) -> str:
    """The arm's skills, then the shared pages that the skill under test names, which every arm is given."""
    own = [_skill_text(name, files, task.prompt) for name, files in task.skills.items()]
    around, pages = task.surroundings, _pages(task.shared)
    return "\n\n".join([*own, *(_enclosed("file", name, pages[name]) for name in around.named_pages if name in pages)])


def _skill_text(name: str, files: Files, prompt: str) -> str:
    """A skill with its other pages, since the model cannot open them. Its scripts, which cannot be run, stay out."""
    pages = _pages(files)
    body = (
        frontmatter.split(pages.pop("SKILL.md", ""))
        .body.replace("${CLAUDE_SKILL_DIR}/", "")
        .replace("$ARGUMENTS", prompt)
    )
    return _enclosed("skill", name, "\n\n".join([body, *(_enclosed("file", *page) for page in pages.items())]))


def _pages(files: Files) -> dict[str, str]:
    paths = (PurePosixPath(name) for name in files if not is_secret_file(name))
    return {
        str(path): decode(files[str(path)].data)
        for path in paths
        if path.suffix in _PAGE_SUFFIXES and PACKAGES not in path.parts
    }


def _enclosed(tag: str, name: str, text: str) -> str:
    return f"<{tag} name={json.dumps(name, ensure_ascii=False)}>\n{text.strip()}\n</{tag}>"
