import json

import pytest

from skill_bench.grading import grades
from skill_bench.grading.grade_rows import Refusal
from skill_bench.grading.parts import Shown
from skill_bench.model import EXPECTATION, Case, Item

ROW = {"answer": "A", "item": "e1", "verdict": "pass_with_note", "quote": "two rows", "reason": "why"}
SOUND = json.dumps({"grades": [ROW]})


def read(text, item_ids=("e1",)):
    case = Case(1, "Go.", items=tuple(Item(item_id, EXPECTATION, "Says so") for item_id in item_ids))
    shown = {"A": Shown("There are two rows.")}
    return grades.read(text.encode(), case, shown, {"A": item_ids[:1]}, compare=None)


def changed(**fields):
    return json.dumps({"grades": [{**ROW, **fields}]})


@pytest.mark.parametrize(
    "text",
    [
        changed(answer="a"),
        changed(answer="Answer A"),
        changed(item="E1 "),
        changed(verdict="Pass with note"),
        changed(verdict="pass-with-note"),
        f"Here are my grades:\n{SOUND}\ndone",
        f"{SOUND}\nI read {{all}} of it.",
        f"My grades: {json.dumps([ROW])}. That is all.",
        f"Here:\n```JSON\n{SOUND}\n```",
        f"It says:\n```\nThere are two rows.\n```\nSo:\n```json\n{SOUND}\n```",
    ],
)
def test_a_slip_of_form_costs_no_second_grader(text):
    assert read(text) == read(SOUND) == [grades.Grade("A", "e1", "pass_with_note", "two rows", "why")]


@pytest.mark.parametrize(
    "text", [changed(answer="B"), changed(verdict="passable"), changed(quote=["two rows"]), f"{SOUND}\n{SOUND}"]
)
def test_what_is_in_doubt_is_still_refused(text):
    with pytest.raises(Refusal):
        read(text)


def test_a_grader_that_corrects_itself_is_not_taken_at_its_first_word():
    with pytest.raises(Refusal, match="disagree"):
        read(f"```json\n{SOUND}\n```\nWait, I misread:\n```json\n{changed(verdict='fail')}\n```")


@pytest.mark.parametrize("first", [SOUND, f"```json\n{SOUND}\n```"])
def test_a_correction_in_the_prose_is_not_dropped(first):
    with pytest.raises(Refusal, match="more than one place"):
        read(f"{first}\nCorrection: {json.dumps({**ROW, 'verdict': 'fail'})}")


def test_an_id_that_could_be_either_of_two_is_neither():
    with pytest.raises(Refusal, match="no grade"):
        read(changed(item="TONE"), ("tone", "Tone"))
