import pytest

from skill_bench.reading.absence import absence
from skill_bench.reading.stance import Sentence


def marked(text, **context):
    """A sentence, and the span between its brackets."""
    return Sentence(text.replace("[", "").replace("]", ""), **context), (text.index("["), text.index("]") - 1)


@pytest.mark.parametrize(
    ("text", "context", "stance"),
    [
        ("the valve [leaks].", {}, "asserted"),
        ("the pump is not new, but the valve [leaks].", {}, "asserted"),
        ("no valve [leaks].", {}, "denied"),
        ("the valve [leaks] nothing.", {}, "denied"),
        ("no valve [leaks], except the last.", {}, "unsure"),
        ("it is not true that no valve [leaks].", {}, "unsure"),
        ("the valve probably [leaks].", {}, "unsure"),
        ("replace it if the valve [leaks].", {}, "unsure"),
        ("which valve [leaks]?", {}, "unsure"),
        ('the log reads "the valve [leaks] badly".', {}, "unsure"),
        ("the valve [leaks].", {"following": "false alarm."}, "unsure"),
        ("the valve [leaks].", {"title": "ruled out"}, "unsure"),
    ],
)
def test_stance(text, context, stance):
    sentence, span = marked(text, **context)
    assert sentence.stance(span) == stance


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the tank has no [gauge].", "no gauge"),
        ("no tank has a [gauge].", "no tank has a gauge"),
        ("there is no vent, drain or [gauge].", "no vent, drain or gauge"),
        ("the [gauge] on the tank is missing.", "gauge on the tank is missing"),
        ("add a vent and a [gauge] to the tank.", "add a vent and a gauge"),
        ("the [gauge] is missing a needle.", None),
        ("there are no [gauge] faults.", None),
        ("add a needle to the [gauge].", None),
        ("no tank lacks a [gauge].", "lacks a gauge"),
        ("add another [gauge].", None),
    ],
)
def test_absence(text, words):
    sentence, span = marked(text)
    found = absence(sentence, span)
    assert (found and sentence.text[slice(*found)]) == words
