import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from judging import finding, verdict
from skill_bench.formats import patterns


@pytest.mark.parametrize(
    "pattern",
    [
        r"(a+)+$",
        r"(?:a|aa)*$",
        r"(?x) (a+) + $",
        r"(?x:(a+) +$)",
        r"(a{1,9}){1,90}$",
        "a*" * 12 + "$",
        "a?" * 60 + "a{60}$",
    ],
)
def test_a_runaway_is_stopped_on_any_thread(monkeypatch, pattern):
    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(patterns, "SECONDS", 0.05)
        assert pool.submit(verdict, "regex", "a" * 70 + "!", pattern=pattern).result() == "error"
        assert verdict("regex", "a" * 70 + "!", pattern=pattern) == "error"
    assert patterns.search("(b+)+", "abb") == (1, 3)


def test_a_runaway_on_a_long_text_is_stopped_and_named_as_written(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    found = finding("regex", "a" * 200_000, pattern=".*.*7")
    assert (found.verdict, found.evidence[:26]) == ("error", "The pattern .*.*7 took too")


def test_an_answer_of_ordinary_length_needs_no_process(monkeypatch):
    pytest.importorskip("resource")  # Windows has no timer, and always uses the helper
    monkeypatch.setattr(patterns, "_helper", None)
    assert patterns.search(r"INV-\d{5}", "x" * 3000 + "INV-00042") == (3000, 3009)


def test_both_routes_agree_with_re(monkeypatch):
    rng = random.Random(6)
    for _ in range(300):
        pattern = "".join(rng.choices(["a", "é+", "(a|b)*", r"\s?", "^", ".{1,2}", "(?:ab)+"], k=3))
        text = "".join(rng.choices("abé \n\ud800", k=20))
        monkeypatch.setattr(patterns, "_SHORT_TEXT", rng.choice([0, 100]))
        assert patterns.spans(pattern, text) == [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]
