import re

import pytest

from skill_bench.formats.absence import ellipses, existence
from skill_bench.formats.english import verbs
from skill_bench.formats.stance import Sentence


def marked(text, **context):
    """A sentence, and the span between its brackets."""
    return Sentence(text.replace("[", "").replace("]", ""), **context), (text.index("["), text.index("]") - 1)


@pytest.mark.parametrize(
    ("text", "context", "stance"),
    [
        ("the valve [leaks].", {}, "asserted"),
        ("the pump is not new, but the valve [leaks].", {}, "asserted"),
        ("no oil on the floor, and the valve [leaks].", {}, "asserted"),
        ("no valve [leaks].", {}, "denied"),
        ("no valve [leaks].", {"title": "ruled out"}, "denied"),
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
    ("text", "role", "words"),
    [
        ("the tank has no [gauge].", "absent", "no gauge"),
        ("no tank has a [gauge].", "absent", "no tank has a gauge"),
        ("there is no vent, drain or [gauge].", "absent", "no vent, drain or gauge"),
        ("the [gauge] on the tank is missing.", "absent", "gauge on the tank is missing"),
        ("no tank lacks a [gauge].", "absent", "lacks a gauge"),
        ("every tank has a [gauge] except the last.", "absent", "every tank has a gauge except"),
        ("add a vent and a [gauge] to the tank.", "supplied", "add a vent and a gauge"),
        ("added a lid on the vat; a [gauge].", "supplied", "added a lid on the vat; a gauge"),
        ("shipped a [gauge].", "supplied", "shipped a gauge"),
        ("a [gauge] was added.", "supplied", "gauge was added"),
        ("changes: a vent and a [gauge].", "changed", "gauge"),
        ("rebuilt the tank with a [gauge].", "changed", "rebuilt the tank with a gauge"),
        ("the tank has a [gauge].", "present", "has a gauge"),
        ("kept the [gauge].", "present", "kept the gauge"),
    ],
)
def test_existence(text, role, words):
    sentence, noun = marked(text)
    found = existence(sentence, noun)
    assert (found.role, sentence.text[slice(*found.span)]) == (role, words)


@pytest.mark.parametrize(
    "text",
    [
        "the [gauge] is missing a needle.",
        "there are no [gauge] faults.",
        "add a needle to the [gauge].",
        "add another [gauge].",
        "there is no vent, and a [gauge].",
        "added a vent, and the [gauge] on the tank reads true.",
    ],
)
def test_near_misses_say_nothing_of_existence(text):
    assert existence(*marked(text)) is None


def test_ellipses():
    text = "the vat has none, the tub does not have one, and the tank has none of the dents."
    assert [text[slice(*span)] for span in ellipses(Sentence(text))] == ["has none", "not have one"]


def test_verbs_take_every_regular_form():
    forms = ["ship", "shipped", "carries", "carrying", "uses", "using", "rolled out", "attaches"]
    pattern = re.compile(verbs("ship, carry, use, roll out, attach"))
    assert [word for word in (*forms, "us", "rolled", "shipment") if pattern.fullmatch(word)] == forms
