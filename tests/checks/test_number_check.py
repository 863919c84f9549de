import random
from pathlib import Path

import pytest

from benchmarks.number_accuracy import grade, rows
from skill_bench import checks
from skill_bench.formats.quantities import stated
from skill_bench.model import Answer, Case, Item, Truth

HARD = [row for path in sorted(Path(__file__).parent.glob("hard_numbers_*.jsonl")) for row in rows(path)]
LEFT_TO_A_GRADER = {"1-20", "2-78", "3-10", "3-11", "3-13", "3-26", "4-4"}


def finding(text, truth, label="total revenue", **spec):
    item = Item("c1", "number", spec={"label": label, "truth": truth, **spec}, truth=Truth(truth, "given"))
    assert checks.problems(item) == []
    return checks.judge(item, Case(1, "Go."), Answer(text))


@pytest.mark.parametrize("row", HARD, ids=lambda row: row["id"])
def test_hard_case(row):
    result, evidence = grade(row)
    assert result == "right" or (result == "deferred" and row["id"] in LEFT_TO_A_GRADER), evidence


def test_the_labelled_answers_meet_the_target(shared_data):
    results = [grade(row)[0] for row in rows(shared_data / "numbers.jsonl")]
    assert results.count("right") >= 0.85 * len(results)
    assert results.count("wrong") <= 0.03 * len(results)


@pytest.mark.parametrize(
    ("stated_as", "truth", "tolerance", "verdict"),
    [
        ("about $1.2M", 1_234_567, None, "pass"),
        ("about $1.2M", 1_234_567, 100, "fail"),
        ("about $1.2M", 1_290_000, None, "fail"),
        ("about $48,000", 48_210, None, "pass"),
        ("$48,000", 48_210, None, "fail"),
        ("$48,210", 48_210.4, None, "pass"),
        ("$48,210.50", 48_210.4, None, "fail"),
        ("$1M", 1_400_000, None, "deferred"),
        ("10.01", 10, 0.01, "pass"),
        ("10.02", 10, 0.01, "fail"),
        ("0.3", 0.1 + 0.2, 0, "pass"),
        ("-500", 500, None, "fail"),
        ("25%", 0.25, None, "deferred"),
        ("1.5 hours", 90, None, "deferred"),
        ("1.250", 1250, None, "deferred"),
        ("over $500", 510, None, "deferred"),
    ],
)
def test_rounding_tolerance_and_units(stated_as, truth, tolerance, verdict):
    assert finding(f"Total revenue is {stated_as}.", truth, tolerance=tolerance).verdict == verdict


@pytest.mark.parametrize("text", ["", "All done.", "I read 41 rows.", "Total revenue is not available."])
def test_an_answer_with_no_such_figure_fails(text):
    assert finding(text, 7315).verdict == "fail"


def test_the_true_value_elsewhere_does_not_rescue_a_wrong_figure():
    found = finding("Costs were 7,315. Total revenue was 9,000.", 7315)
    assert found.verdict == "fail"
    assert "Total revenue was 9,000" in found.evidence


def test_a_figure_under_another_name_goes_to_a_grader_with_its_passage():
    found = finding("Takings came to 7,315.", 7315)
    assert found.verdict == "deferred"
    assert "Takings came to 7,315" in found.evidence


@pytest.mark.parametrize("truth", [100, 200])
def test_two_values_are_deferred_whichever_is_true(truth):
    found = finding("Total revenue: 100\n\nTotal revenue: 200", truth)
    assert found.verdict == "deferred"
    assert "100" in found.evidence
    assert "200" in found.evidence


def test_past_the_limit_only_the_full_label_is_read_and_then_a_grader_decides(monkeypatch):
    monkeypatch.setattr(stated, "MAX_PARSED", 300)
    stores = "".join(f"Revenue in store {n} was ${n}.\n" for n in range(50))
    assert finding(f"{stores}Total revenue: 7,315.", 7315).verdict == "pass"
    assert finding(stores.replace("Revenue", "Total revenue"), 7315).verdict == "deferred"
    assert finding("Total revenue: 7,315.\n" * 50, 7315).verdict == "pass"


@pytest.mark.parametrize(
    "fault",
    [{"label": " "}, {"aliases": [3]}, {"column": 2024}, {"truth": None}, {"tolerance": "1%"}, {"tolerance": -1}],
)
def test_a_bad_field_is_named(fault):
    (problem,) = checks.problems(Item("c1", "number", spec={"label": "total", "truth": 1, **fault}))
    assert next(iter(fault)) in problem


def test_a_truth_that_was_never_computed_is_a_harness_error():
    item = Item("c1", "number", spec={"label": "total", "truth": {"module": "m.py", "function": "f"}})
    assert checks.judge(item, Case(1, "Go."), Answer("Total: 1")).verdict == "error"


def test_shuffled_fragments_never_crash_the_reader():
    rng = random.Random(1)
    for row in rng.choices(HARD, k=600):
        pieces = (row["answer"] + " " + rng.choice(HARD)["answer"]).split(" ")
        text = " ".join(rng.sample(pieces, len(pieces)) if rng.random() < 0.5 else pieces[rng.randrange(3) :])
        label = rng.choice([row["label"], row["label"], "(", "%", "the"])
        assert finding(text, 5, label, column=row.get("column")).verdict != "error", text


def test_unrelated_paragraphs_change_no_verdict():
    noise = "The van left depot 9 on 2025-03-04 at 07:45, carrying 61 crates.\n\n"
    for row in HARD:
        if not row["answer"].startswith("{"):
            assert grade({**row, "answer": f"{noise}{row['answer']}\n\n{noise}"})[0] == grade(row)[0], row["id"]
