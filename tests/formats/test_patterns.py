import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from judging import verdict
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
def test_a_runaway_is_stopped_off_the_main_thread(monkeypatch, pattern):
    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(patterns, "SECONDS", 0.05)
        assert pool.submit(verdict, "regex", "a" * 70 + "!", pattern=pattern).result() == "error"
    assert patterns.search("(b+)+", "abb") == (1, 3)


def test_searches_share_one_process():
    patterns.search("a", "a")
    first = patterns._helper._process.pid
    assert patterns.search(r"INV-\d{5}", "x" * 3000 + "INV-00042") == (3000, 3009)
    assert patterns._helper._process.pid == first


def test_the_helper_agrees_with_re():
    rng = random.Random(6)
    for _ in range(300):
        pattern = "".join(rng.choices(["a", "é+", "(a|b)*", r"\s?", "^", ".{1,2}", "(?:ab)+"], k=3))
        text = "".join(rng.choices("abé \n\ud800", k=20))
        assert patterns.spans(pattern, text) == [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]
