"""`changes`: which files a run may, must or must not change. To make or delete a file is to change it."""

from collections.abc import Mapping
from typing import Any

from ..model import Answer, Case, Item
from .protocol import Finding
from .shared import produced, spec_fields
from .shared.file_changes import changed_files, matching

_KEYS = {"only": "no file but", "must": "each of", "never": "none of"}
FIELDS = frozenset(_KEYS)


def problems(spec: Mapping[str, Any]) -> list[str]:
    if not any(key in spec for key in _KEYS):
        return ['give "only", "must" or "never", each a list of file names or globs, such as ["src/*.py"]']
    found = []
    for key in (key for key in _KEYS if key in spec):
        if not isinstance(spec[key], (str, list, tuple)) or (key != "only" and not spec[key]):
            found.append(f'"{key}" must be a list of file names or globs, such as ["src/*.py"]')
        else:
            found += [
                each for glob in spec_fields.terms_of(spec, key) for each in produced.glob_problems({key: glob}, key)
            ]
    return found


def describe(item: Item) -> str:
    listed = {key: ", ".join(spec_fields.terms_of(item.spec, key)) for key in _KEYS if key in item.spec}
    return "Changes " + ", and ".join(f"{_KEYS[key]} {globs}" if globs else "no file" for key, globs in listed.items())


def judge(item: Item, case: Case, answer: Answer) -> Finding:
    spec, changed = item.spec, changed_files(case, answer)

    def listed(names: list[str]) -> str:
        return produced.listed([name + " (deleted)" * (name in answer.trace.deleted) for name in names]) or "no file"

    allowed = matching(changed, *spec_fields.terms_of(spec, "only"), *spec_fields.terms_of(spec, "must"))
    banned = matching(changed, *spec_fields.terms_of(spec, "never"))
    if wrong := [name for name in changed if name in banned or ("only" in spec and name not in allowed)]:
        return Finding("fail", f"It should not have changed {listed(wrong)}.")
    if unmet := [glob for glob in spec_fields.terms_of(spec, "must") if not matching(changed, glob)]:
        return Finding("fail", f"It did not change {produced.listed(unmet)}. It changed {listed(changed)}.")
    return Finding("pass", f"It changed {listed(changed)}.")
