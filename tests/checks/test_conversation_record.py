"""The record of a conversation is ours, and earns a run nothing."""

import pytest

from judging import CASE, produce, verdict
from skill_bench.model import Case

TALK = Case(1, "Write up the refund.", replies=("Order 7",))


@pytest.mark.parametrize(
    ("kind", "spec", "case", "wanted"),
    [
        ("file", {"path": "*.md"}, TALK, "fail"),
        ("file", {"path": "*", "absent": True}, TALK, "pass"),
        ("required", {"terms": ["refund"], "in": "*.md"}, TALK, "fail"),
        ("required", {"terms": ["refund"], "in": "conversation.md"}, TALK, "pass"),
        ("file", {"path": "*.md"}, CASE, "pass"),  # there the run made a file of that name
    ],
)
def test_only_a_check_that_names_it_reads_it(tmp_path, kind, spec, case, wanted):
    files = produce(tmp_path, {"conversation.md": "## User\n\nWrite up the refund."})
    assert verdict(kind, "No.", case=case, files=files, **spec) == wanted
