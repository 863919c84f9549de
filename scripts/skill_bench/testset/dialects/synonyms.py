"""Translates other dialects of evals.json: their names for our keys, and their typed assertions."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Optional

from ...formats import patterns
from ...model import EXPECTATION, QUESTION
from ..fields import Fields, Log

CASE_LIST_KEYS = ("evals", "cases", "test_cases", "tests", "scenarios")
PROMPT_KEYS = ("prompt", "question", "task", "query", "input", "user_prompt")
FILES_KEYS = ("files", "input_files")
GROUND_TRUTH_KEYS = (
    *("expected_output", "ground_truth", "expected"),
    *(f"expected_{what}" for what in ("outputs", "outcome", "result", "answer", "response")),
)

# Each list of expectations, with the words that turn one of its entries into a sentence.
EXPECTATION_KEYS = {
    **dict.fromkeys(("expectations", "assertions", "expected_behavior", "expected_behaviors"), ""),
    **dict.fromkeys(("expected_behaviour", "expected_behaviours", "expected_chat_output", "expected_repo_state"), ""),
    **dict.fromkeys(("criteria", "success_criteria", "evaluation_criteria", "acceptance_criteria"), ""),
    **dict.fromkeys(("expected_actions", "expected_artifacts"), "Expected: "),
    "must_not": "Must not: ",
    "forbidden_behaviors": "Avoids this: ",
    **{
        f"{duty}_{verb}": f"{duty.replace('_', ' ').capitalize()} {verb}: "
        for duty in ("must", "must_not", "should", "should_not")
        for verb in ("include", "contain", "have", "mention")
    },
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
_SUBJECTS = _LITERAL | _PATTERN | {"file"}
_FILLERS = {"files", "exists", "exist", "glob", "output", "response", "text", "string", "does", "any", "all"}
_SHELL = {"command", "shell", "bash", "exec", "script"}

# A sentence under one of these types names what must not happen, unless it says so itself.
_FORBIDDING = _NEGATIONS | {"negative", "never", "forbidden", "forbid", "prohibited", "avoid", "anti", "absence"}
_FORBIDS = re.compile(
    r"(?:(?:the )?(?:answer|response|output|agent|assistant|skill|model|it|claude) )?"
    r"(?:(?:do|does|did|must|should|is|will) ?n[o'’]t|never|avoids?|no|contains no)\b",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"n['’]t\b|\b(?:not?|never|none|nothing|avoid\w*|refus\w+|declin\w+|absent)\b", re.IGNORECASE)

_GUESSED_KEYS = {
    "tool": {"tool": "name"},
    **{kind: {"file": "in"} for kind in ("required", "forbidden", "regex", "length", "count", "json", "number")},
}
_FLAGS = re.compile("[gimsu]*")


def expectations(case: Fields) -> Iterator[object]:
    """The entries of every list of expectations, each a whole sentence even without its list's name."""
    for key, lead_in in EXPECTATION_KEYS.items():
        given = case.values.get(key)
        entries = case.entries(key)
        if isinstance(given, dict) and not given.keys() & {"type", *_WORDING_KEYS}:  # sentences by their names
            entries = list(_named_sentences(given))
        yield from (_led_in(lead_in, entry) for entry in entries)


def _named_sentences(given: Mapping[str, Any]) -> Iterator[str]:
    for name, value in given.items():
        for part in value if isinstance(value, list) else [value]:
            yield f"{name.replace('_', ' ')}: {as_text(part)}"


def _led_in(lead_in: str, entry: object) -> object:
    if isinstance(entry, dict):
        key, words = _wording_key(entry), _words_in(str(entry.get("type")))
        if _FORBIDS.match(lead_in) and _is_translatable(words) and not words & _NEGATIONS and "expected" not in entry:
            entry = {"negate": True, **entry}  # a check for what a list of forbidden things names
        return {**entry, key: _led_in(lead_in, entry[key])} if isinstance(entry.get(key), str) else entry
    return lead_in + entry if isinstance(entry, str) and entry.strip() else entry


def as_text(value: object) -> str:
    """A value as text for a model to read: itself if it is a string, else its JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def native_item(entry: Mapping[str, Any], usual_type: str, log: Log) -> Optional[Mapping[str, Any]]:
    """An entry in our own terms, or None for one that is left out."""
    entry = _with_type(entry)
    fields = Fields(entry, log)
    kind = entry["type"] if isinstance(entry.get("type"), str) else ""
    words = _words_in(kind)
    if words & _SHELL and "command" in entry:
        log.warn(
            "unsupported",
            f'left out, since a shell command is never run ({kind}). Use {{"type": "command", "run": [WORDS]}}.',
        )
        return None
    is_foreign_check = _is_translatable(words) and kind not in ("regex", "file")
    if QUESTION in (usual_type, kind) or (usual_type != EXPECTATION and not is_foreign_check):
        return _in_our_words(entry, kind)
    fields.allow("id", "type", "name", *_SHARED_KEYS)
    wording = fields.text(_wording_key(entry))
    check = _check(words, fields) if _is_translatable(words) else None
    if check is None:
        check, wording = {"type": EXPECTATION}, _for_grader(kind, wording, fields)
    else:
        fields.finish()
    return {**{key: entry.get(key) for key in _SHARED_KEYS}, **check, "text": wording}


def _with_type(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    """The entry with "check" renamed to "type", if it holds a type such as output_contains and not a sentence."""
    name = entry.get("check")
    if "type" in entry or not (isinstance(name, str) and name.isidentifier() and _words_in(name) & _SUBJECTS):
        return entry
    return {"type" if key == "check" else key: value for key, value in entry.items()}


def _in_our_words(check: Mapping[str, Any], kind: str) -> Mapping[str, Any]:
    """One of our checks, with commonly guessed keys renamed to the real ones. Ignoring them would change verdicts."""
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


def _wording_key(entry: Mapping[str, Any]) -> str:
    return next((key for key in _WORDING_KEYS if entry.get(key)), "text")


def _is_translatable(words: set[str]) -> bool:
    return bool(words & _SUBJECTS) and words <= _NEGATIONS | _SUBJECTS | _FILLERS


def _check(words: set[str], fields: Fields) -> Optional[dict[str, Any]]:
    """A typed assertion as one of our checks. None if it lacks what its type needs."""
    absent = bool(words & _NEGATIONS) ^ fields.flag("negate") ^ (fields.raw("expected")[1] is False)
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
    key, given = fields.raw(*_PHRASE_KEYS)
    phrases = [] if isinstance(given, bool) else list(fields.texts(key))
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
    """An assertion as a sentence for a grader, with any operands. A type such as "semantic" is only a label."""
    unread = ("id", "type", *_SHARED_KEYS, *_WORDING_KEYS)
    operands = {key: value for key, value in fields.values.items() if key not in unread and value is not None}
    switches = {key: value for key, value in operands.items() if key in ("negate", "expected") and type(value) is bool}
    if not kind or kind == EXPECTATION or not (operands != switches or _is_translatable(_words_in(kind))):
        fields.allow(*switches)
        fields.finish()
        is_negated = _words_in(kind) & _FORBIDDING or switches.get("negate") or switches.get("expected") is False
        return _forbidding(wording, fields.log) if is_negated and wording else wording
    fields.log.warn("unsupported", f"this {kind!r} assertion goes to a grader. For code to decide, use 'checks'.")
    details = f"{kind}: {json.dumps(operands, ensure_ascii=False)}" if operands else kind
    return f"{wording} ({details})".strip()


def _forbidding(wording: str, log: Log) -> str:
    """The sentence as a prohibition. Under a negative type, "Uses emoji" and "Does not use emoji" mean the same."""
    if _FORBIDS.match(wording):
        return wording
    read_as = wording if _NEGATIVE.search(wording) else f"Must not: {wording}"
    log.warn("unsupported", f"this negative assertion is read as {read_as!r}. To be sure, start it with 'Does not'.")
    return read_as
