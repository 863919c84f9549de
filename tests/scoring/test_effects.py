"""The verdict on one part of a skill, and the runs that it asks for."""

import runpy

import pytest

from conftest import ROOT
from skill_bench.model import QUESTION, Case, Item, Outcome, RunResult, Trace
from skill_bench.scoring.effects import effect_of

CASE = Case(1, "", items=(Item("total", "regex"),))
VERDICTS = {"+": "pass", "-": "fail", "?": "error", "t": "fail", "u": "fail"}


def runs(marks, model=None):
    """+ passed, - failed, ? was lost, t timed out, and in u the skill did not fire."""
    return [
        RunResult(
            1,
            "",
            n,
            "",
            (Outcome(1, "", n, "total", VERDICTS[mark]),),
            trace=Trace(model=model, ending="timeout" if mark == "t" else None, fired=mark != "u"),
        )
        for n, mark in enumerate(marks)
    ]


@pytest.mark.parametrize(
    ("whole", "without", "effect", "wanted"),
    [
        ("+++", "+", "none_seen", []),
        ("+++", "-", None, [(1, 2, 2)]),
        ("+++", "-+", "none_seen", []),
        ("+++", "--", None, [(1, 4, 6)]),
        ("++++++", "----", "needed", []),
        ("------", "++++", "harmful", []),
        ("+++++++-", "--+---+-", None, []),
        ("+++", "?", None, []),
        ("???", "+", None, []),
        ("++++++", "-???", None, [(1, 6, 8)]),
        ("+?????", "----", None, [(1, 6, 8)]),
        ("+++", "-+??", None, []),
        ("++++++", "tttt", None, []),
        ("+++", "u", None, [(1, 2, 2)]),
        ("++++++", "uuuu", None, []),
        ("uuu", "u", None, []),
    ],
)
def test_the_effect_and_the_next_runs(whole, without, effect, wanted):
    found = effect_of([CASE], runs(whole), runs(without))
    assert (found.effect, found.wanted) == (effect, wanted)
    assert bool(found.doubt) == (effect is None)


def test_another_model_gives_no_verdict():
    found = effect_of([CASE], runs("++++++", "one"), runs("----", "other"))
    assert found.effect is None and "different models" in found.doubt


def test_a_question_that_drops_three_points_is_noticed():
    def rated(value, count):
        return [RunResult(1, "", n, "", (Outcome(1, "", n, "q", "pass", value=value),)) for n in range(count)]

    assert effect_of([Case(1, "", items=(Item("q", QUESTION),))], rated(0.9, 6), rated(0.6, 4)).effect == "needed"


def test_simulated_skills_meet_the_targets():
    figures = runpy.run_path(str(ROOT / "tests/benchmarks/section_effects.py"))["measure"]("usual", 30, seed=5)
    assert figures["false needed"] <= 0.02 and figures["needed found"] >= 0.9
