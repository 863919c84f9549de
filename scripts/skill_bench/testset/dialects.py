"""Other people's words for the same things, and their typed assertions as our checks."""

import json
import re
from collections.abc import Mapping
from typing import Any, Optional

from ..model import EXPECTATION, QUESTION
from ..reading import patterns
from .fields import Fields, Log

CASE_LIST_KEYS = ("evals", "cases", "test_cases", "tests", "scenarios")
PROMPT_KEYS = ("prompt", "question", "task", "query", "input", "user_prompt")

# Each list of expectations, with the words that turn one of its entries into a sentence.
EXPECTATION_KEYS = {
    "expectations": "",
    "assertions": "",
    "expected_behavior": "",
    "expected_behaviors": "",
    "expected_behaviour": "",
    "expected_chat_output": "",
    "expected_repo_state": "",
    "criteria": "",
    "success_criteria": "",
    "must_not": "Must not: ",
    "forbidden_behaviors": "Avoids this: ",
}

_SHARED_KEYS = ("weight", "group", "critical")
_WORDING_KEYS = ("text", "description", "assertion", "criterion", "check", "name")
_PATH_KEYS = ("path", "glob", "file", "path_glob", "file_glob", "file_pattern")
_PATTERN_KEYS = ("content_pattern", "pattern", "regex")
_PHRASE_KEYS = ("phrase", "phrases", "value", "values", "substring", "content", "contains", "expected")

# A type's name is read word by word, since every author spells it differently: file_not_contains, no-match.
_NEGATIONS = {"not", "no", "absent", "excludes", "missing"}
_LITERAL = {"contains", "contain", "icontains", "includes", "include", "excludes", "phrase", "substring"}
_PATTERN = {"regex", "pattern", "matches", "match"}
_FILLERS = {"file", "files", "exists", "exist", "glob", "output", "response", "text", "string", "does", "any", "all"}
_SHELL = {"command", "shell", "bash", "exec", "script"}

_GUESSED_KEYS = {
    "tool": {"tool": "name"},
    **{kind: {"file": "in"} for kind in ("required", "forbidden", "regex", "length", "count", "json", "number")},
}
_FLAGS = re.compile("[gimsu]*")


def native_item(entry: Mapping[str, Any], usual_type: str, log: Log) -> Optional[Mapping[str, Any]]:
    """An entry in our own terms, or None for one that is left out."""
    fields = Fields(entry, log)
    kind = entry["type"] if isinstance(entry.get("type"), str) else ""
    words = _words_in(kind)
    if words & _SHELL and "command" in entry:
        log.warn("unsupported", f"left out, since a shell command is never run ({kind}). Use a python check.")
        return None
    is_foreign_check = _is_translatable(words) and kind not in ("regex", "file")
    if QUESTION in (usual_type, kind) or (usual_type != EXPECTATION and not is_foreign_check):
        return _in_our_words(entry, kind)
    fields.allow("id", "type", "name", *_SHARED_KEYS)
    wording = _wording(fields)
    check = _check(words, fields) if _is_translatable(words) else None
    if check is None:
        check, wording = {"type": EXPECTATION}, _for_grader(kind, wording, fields)
    else:
        fields.finish()
    return {**{key: entry.get(key) for key in _SHARED_KEYS}, **check, "text": wording}


def _in_our_words(check: Mapping[str, Any], kind: str) -> Mapping[str, Any]:
    """One of our checks, with the keys that authors guess at. Ignoring one of these would change verdicts."""
    ours = dict(check)
    for guess, key in _GUESSED_KEYS.get(kind, {}).items():
        if guess in ours and key not in ours:
            ours[key] = ours.pop(guess)
    if kind == "tool" and isinstance(ours.get("called"), bool) and "absent" not in ours:
        ours["absent"] = not ours.pop("called")
    if kind == "regex" and isinstance(ours.get("pattern"), str) and _FLAGS.fullmatch(str(ours.get("flags"))):
        ours["pattern"] = python_pattern(ours["pattern"], ours.pop("flags"))
    return ours


def python_pattern(pattern: str, flags: str = "") -> str:
    """A JavaScript pattern as Python spells it."""
    pattern = re.sub(r"\\k<(\w+)>|\\.|\(\?<(?=\w)|\[\^\]", _respelled, pattern)
    inline = "".join(flag for flag in "is" if flag in flags)
    return f"(?{inline}){pattern}" if inline else pattern


def _respelled(found: "re.Match[str]") -> str:
    return f"(?P={found[1]})" if found[1] else {"(?<": "(?P<", "[^]": r"[\s\S]"}.get(found[0], found[0])


def _words_in(kind: str) -> set[str]:
    return set(re.findall(r"[a-z]+", kind.lower()))


def _wording(fields: Fields) -> str:
    return fields.text(next((key for key in _WORDING_KEYS if fields.values.get(key)), "text"))


def _is_translatable(words: set[str]) -> bool:
    says_what = words & (_LITERAL | _PATTERN | {"file"})
    return bool(says_what) and words <= _NEGATIONS | _LITERAL | _PATTERN | _FILLERS


def _check(words: set[str], fields: Fields) -> Optional[dict[str, Any]]:
    """None where the assertion lacks what its type needs."""
    absent = bool(words & _NEGATIONS) != fields.flag("negate")
    path = fields.text(*_PATH_KEYS)
    is_about_files = bool(words & {"file", "files"})
    if is_about_files and not path:
        glob = fields.text("pattern", "value") if words & {"exists", "exist", "glob"} else ""
        return {"type": "file", "path": glob, "absent": absent} if glob else None
    text_check = _text_check(words, fields, absent)
    if text_check is None:
        only_presence = is_about_files and not words & _LITERAL and not any(map(fields.values.get, _PATTERN_KEYS))
        return {"type": "file", "path": path, "absent": absent} if only_presence else None
    return {**text_check, "in": path} if path else text_check


def _text_check(words: set[str], fields: Fields, absent: bool) -> Optional[dict[str, Any]]:
    pattern = fields.text(*_PATTERN_KEYS)
    key, _ = fields.raw(*_PHRASE_KEYS)
    phrases = list(fields.texts(key))
    if not pattern and len(phrases) == 1 and words & _PATTERN and "phrase" not in words:
        pattern = phrases[0]
    case_sensitive = fields.raw("case_sensitive")[1]
    if pattern:
        pattern = python_pattern(pattern, fields.text("flags") + ("i" if case_sensitive is False else ""))
        return None if patterns.problem(pattern) else {"type": "regex", "pattern": pattern, "absent": absent}
    if not phrases:
        return None
    check = {"terms": phrases, "whole_words": False, "case_sensitive": case_sensitive is True}
    return {"type": "forbidden", **check} if absent else {"type": "required", "any": "any" in words, **check}


def _for_grader(kind: str, wording: str, fields: Fields) -> str:
    """A type such as "semantic" is only a label. One with operands that code cannot use goes to a grader whole."""
    unread = ("id", "type", *_SHARED_KEYS, *_WORDING_KEYS)
    operands = {key: value for key, value in fields.values.items() if key not in unread and value is not None}
    if not kind or kind == EXPECTATION or not (operands or _is_translatable(_words_in(kind))):
        fields.finish()
        return wording
    fields.log.warn("unsupported", f"this {kind!r} assertion goes to a grader. For code to decide, use 'checks'.")
    details = f"{kind}: {json.dumps(operands, ensure_ascii=False)}" if operands else kind
    return f"{wording} ({details})".strip()
