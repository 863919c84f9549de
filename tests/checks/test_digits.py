"""Digits never match inside a longer number, in any check."""

import random
import re

import pytest

from judging import produce, verdict
from skill_bench.formats import digits
from skill_bench.model import ToolCall, Trace


def verdicts(text, tmp_path):
    """The verdicts of every check that looks for 250."""
    files = produce(tmp_path, {"a.txt": text})
    trace = Trace(tool_calls=(ToolCall("Bash", {"command": text}),))
    banned = verdict("forbidden", text, terms=["250"], whole_words=False)
    return {
        verdict("required", text, terms=["250"]),
        verdict("required", text, terms=["250"], whole_words=False),
        {"pass": "fail", "fail": "pass"}.get(banned),
        verdict("regex", text, pattern="(?i)25|250"),
        verdict("count", text, pattern="250", min=1),
        verdict("file", "", files=files, path="a.txt", contains=["250"]),
        verdict("file", "", files=files, path="a.txt", pattern="250"),
        verdict("tool", "", trace=trace, name="Bash", pattern="250"),
    }


@pytest.mark.parametrize("number", ["1250", "2500", "12,250", "250,000", "250.5", "0.250", "250.001"])
def test_a_longer_number_is_another_number(number, tmp_path):
    assert verdicts(f"It is {number} now.", tmp_path) == {"fail"}


@pytest.mark.parametrize("text", ["250", "It is 250.", "$250.00 each", "1250, then 250", "id,n\n12,250", "1-250"])
def test_the_number_itself_is_found(text, tmp_path):
    assert verdicts(text, tmp_path) == {"pass"}


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("250", "It is 12 250 euros."),
        ("250", "It is 250'000 francs."),
        ("5", "It is 3,5 kg."),
        ("3", "It is 3,5 kg."),
        ("$5", "It is $5 million."),
        ("7315", "It is 7,315."),
        ("7,315", "It is 7315."),
    ],
)
def test_what_may_be_another_number_goes_to_a_grader(term, text):
    assert verdict("required", text, terms=[term]) == verdict("forbidden", text, terms=[term]) == "deferred"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\d", "123"),
        (r"[0-9]{2}", "2920"),
        (r"^4\d*", "404"),
        (r"20\d\d", "in 2024"),
        (r"\d+5", "125"),
        (r"python3", "python3.11 a.py"),
        (r"(?x) 250 # the limit", "250"),
        (r"(\d)\1", "1111"),
    ],
)
def test_classes_and_names_keep_their_meaning(pattern, text):
    assert verdict("regex", text, pattern=pattern) == "pass"


def test_guards_change_nothing_where_no_number_is_longer():
    rng = random.Random(3)
    for _ in range(300):
        parts = rng.choices(["1", "2", "a", "(a|2)", r"\s?", "[12]", "a{1,2}", "^", r"\x31", "(?:1|a)"], k=3)
        pattern, text = rng.choice(["", "(?i)"]) + "".join(parts), "".join(rng.choices(["1a", "2 ", "A", "a"], k=9))
        assert digits.matches(pattern, text) == [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]
