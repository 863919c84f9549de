"""Writes small skills and test sets for the tests of loading and linting."""

import json

from skill_bench.lint.review import review

SKILL_MD = """---
name: ledger-digest
description: Sums up a sales ledger.
---
Open with the grand total in bold, then list each region from the largest to the smallest.
"""
PLAIN_CASE = {"prompt": "How did we do?", "expectations": ["Gives a total"]}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_skill(folder, document, files=None):
    skill = folder / "ledger-digest"
    for name, content in {"SKILL.md": SKILL_MD, "evals/evals.json": document, **(files or {})}.items():
        if content is not None:
            write(skill / name, content)
    return skill


def review_set(folder, document, files=None, *, run_code=False, runs=3):
    return review(make_skill(folder, document, files), None, run_code=run_code, runs=runs)


def review_case(folder, files=None, *, run_code=False, **case):
    """A set of one case. `inputs` stands for the case's own "files" key."""
    case["files"] = case.pop("inputs", [])
    return review_set(folder, {"evals": [{**PLAIN_CASE, **case}]}, files, run_code=run_code)


def codes(problems):
    return [problem.code for problem in problems]


def messages(found, code):
    return [problem.message for problem in found.problems if problem.code == code]
