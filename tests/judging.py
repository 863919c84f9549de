"""Runs one check on one answer, as `check` would."""

from skill_bench import checks
from skill_bench.model import Answer, Case, Item, Trace

CASE = Case(1, "Go.")


def finding(kind, text, case=CASE, files=None, trace=None, **spec):
    item = Item("c1", kind, spec=spec)
    assert checks.problems(item) == []
    assert spec.keys() <= checks.known_fields(kind)
    assert checks.describe(item)
    return checks.judge(item, case, Answer(text, files or {}, trace=trace or Trace()))


def verdict(kind, text, **more):
    return finding(kind, text, **more).verdict


def produce(folder, contents):
    """Writes files, and returns them as `Answer.files`."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return {name: folder / name for name in contents}
