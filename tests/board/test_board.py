import importlib.util
from dataclasses import replace
from pathlib import Path

import pytest

from skill_bench.board import ranking
from skill_bench.model import Arm, Case, Item, Outcome, Rubric, RunResult, Suite, Trace
from skill_bench.scoring.scores import group_share

DEFECTS = tuple(Item(f"d{n}", "defect", group="detection") for n in range(20))
OTHERS = (Item("q", "question", group="judgment"), *(Item(t, t, group="execution") for t in ("file", "turns")))
CASE = Case(1, "Go.", items=(*DEFECTS, *OTHERS))
SUITE = Suite("s", (CASE,), Rubric("1", {"detection": 65, "judgment": 25, "execution": 10}))


def runs(arm, *found, case=1, rest="fail", **verdicts):
    """Runs that each find so many defects. The other items pass, unless they are named."""

    def result(number, count):
        said = {item.id: "pass" if n < count else rest for n, item in enumerate(DEFECTS)}
        said |= {item.id: verdicts.get(item.id, "pass") for item in OTHERS}
        return RunResult(case, arm, number, "", tuple(Outcome(case, arm, number, *each) for each in said.items()))

    return [result(number, count) for number, count in enumerate(found, 1)]


def build(*groups, suite=SUITE):
    results = [result for group in groups for result in group]
    names = dict.fromkeys(result.arm for result in results)
    built = ranking.build(suite, [Arm(name, "baseline" if name == "none" else "candidate") for name in names], results)
    return built, {row.arm.name: row for row in built.rows}


def benchmark(name):
    spec = importlib.util.spec_from_file_location(name, Path(__file__).parents[1] / "benchmarks" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_published_verdicts_give_all_ten_published_rows(shared_data):
    gaps = [gap for _, gap in benchmark("published_board").compare(shared_data / "seo-skill-bench")]
    assert gaps == pytest.approx([0] * 10, abs=1e-9)


def test_equal_entrants_seldom_win_though_one_usually_has_the_higher_median():
    simulation = benchmark("board_false_wins")
    wins, _, higher = simulation.rates(simulation.pivot_saas(), "all alike", size=5, runs=3, boards=100)
    assert wins <= 0.05 < 0.6 < higher


def test_clear_gaps_rank_and_small_ones_tie():
    _, rows = build(runs("near", 11, 9, 12), runs("none", 10, 9, 11), runs("poor", 1, 2, 0), runs("good", 19, 18, 20))
    assert [(name, row.ranks, row.standing, row.tied_with) for name, row in rows.items()] == [
        ("good", (1, 1), "beats", ()),
        ("near", (2, 3), "tie", ("none",)),
        ("none", (2, 3), "baseline", ("near",)),
        ("poor", (4, 4), "worse", ()),
    ]
    assert (rows["near"].lowest, rows["near"].composite, rows["near"].highest) == pytest.approx((0.6425, 0.7075, 0.74))


def test_runs_that_happen_to_agree_do_not_make_one_item_a_win():
    assert build(runs("a", 11, 11, 11), runs("none", 10, 10, 10))[1]["a"].standing == "tie"


def test_one_run_each_compares_nothing():
    row = build(runs("a", 20), runs("none", 0))[1]["a"]
    assert (row.standing, row.ranks) == ("unknown", (1, 2))


@pytest.mark.parametrize("known", ["pass", "fail", "ungraded"])
def test_turns_that_are_unknown_for_anyone_are_unmeasured_for_all(known):
    built, rows = build(runs("a", 20, 20, turns=known), runs("none", 20, 20, turns="ungraded"))
    assert [item.id for item in built.scales[1].unmeasured] == ["turns"]
    assert (built.out_of, rows["a"].composite, rows["none"].composite) == pytest.approx((0.95, 0.95, 0.95))


def test_a_normal_ending_is_no_turn_count():
    ended = [replace(result, trace=Trace("command", ending="done")) for result in runs("a", 20, 20)]
    assert build(ended, runs("none", 5, 6))[0].out_of == pytest.approx(0.95)


def test_a_component_that_nobody_has_leaves_the_scale():
    built, rows = build(runs("a", 10, q="ungraded"), runs("none", 0, q="ungraded"))
    assert (built.out_of, rows["a"].composite) == pytest.approx((0.75, 0.425))
    assert rows["a"].components == {"detection": 0.5, "judgment": None, "execution": 1}


def test_an_entrant_that_lacks_a_component_is_unranked_and_not_rescaled():
    built, rows = build(runs("a", 20, 20, q="ungraded"), runs("none", 5, 6))
    assert (list(rows), built.out_of) == (["none", "a"], 1)
    assert (rows["a"].composite, rows["a"].ranks, rows["a"].standing) == (None, None, "unknown")


def test_undecided_items_cannot_buy_a_win():
    row = build(runs("a", 10, 10, 10, rest="ungraded"), runs("none", 10, 9, 11))[1]["a"]
    assert (row.lift.verdict, row.standing, row.runs[0].undecided) == ("inconclusive", "unknown", 10)
    assert row.bounds == pytest.approx((0.675, 1))


def lost(arm, count, case=1):
    return [RunResult(case, arm, 10 + number, "", (), valid=False) for number in range(count)]


def test_lost_runs_can_buy_neither_a_win_nor_a_rank():
    assert build(runs("a", 20, 19, 20), runs("none", 10, 9, 11))[1]["a"].standing == "beats"
    _, rows = build(runs("a", 20, 19, 20), lost("a", 3), runs("none", 10, 9, 11))
    assert (rows["a"].standing, rows["a"].ranks, rows["none"].ranks) == ("unknown", (1, 2), (1, 2))


def test_an_entrant_with_no_score_keeps_first_place_open():
    _, rows = build(runs("a", 15, 16, 15), lost("b", 3), runs("none", 1, 2, 1))
    assert (rows["a"].standing, rows["a"].ranks, rows["b"].ranks) == ("beats", (1, 2), None)


def test_grades_that_everyone_lost_could_still_overturn_a_lead():
    assert build(runs("a", 16, 16, 16), runs("none", 10, 10, 10))[1]["a"].standing == "beats"
    _, rows = build(runs("a", 16, 16, 16, q="ungraded"), runs("none", 10, 10, 10, q="ungraded"))
    assert rows["a"].standing == "unknown"


def test_entrants_on_different_models_are_not_ranked():
    def on(model, results):
        return [replace(result, trace=Trace(model=model)) for result in results]

    _, rows = build(on("big", runs("a", 20, 20)), on("small", runs("b", 19, 20)), on("small", runs("none", 1, 2)))
    assert [(row.ranks, row.standing) for row in rows.values()] == [
        (None, "unknown"),
        (None, "beats"),
        (None, "baseline"),
    ]
    assert rows["a"].lift is None


def test_an_item_that_the_baseline_cannot_pass_gives_no_lead():
    results = [*runs("a", 9, 10, 11), *runs("none", 9, 10, 11, q="fail")]
    arms = [Arm("a", "candidate"), Arm("none", "baseline")]
    assert ranking.build(SUITE, arms, results).rows[0].standing == "beats"
    row = ranking.build(SUITE, arms, results, lambda item, *_: item.id == "q").rows[0]
    assert (row.standing, row.lift.estimate) == ("tie", pytest.approx(0))


def test_cases_count_alike_however_many_of_their_runs_were_scored():
    suite = replace(SUITE, cases=(CASE, replace(CASE, id=2)))
    _, rows = build(runs("a", 20, 20, 20), runs("a", 0, case=2), runs("none", 20, 20, 20), suite=suite)
    assert (rows["a"].composite, rows["none"].composite) == (pytest.approx(0.675), None)


@pytest.mark.parametrize(
    ("weights", "expected"), [((1, 1, 1), 0.6), ((1, 1, 1, 1), 0.7), ((5, 1, 1), 0.1), ((0.1, 0.2, 0.3), 0.7)]
)
def test_a_group_of_questions_takes_their_weighted_median(weights, expected):
    items = [Item(str(n), "question", weight=weight) for n, weight in enumerate(weights)]
    outcomes = [Outcome(1, "a", 1, item.id, "pass", value=value) for item, value in zip(items, (0.1, 0.6, 0.8, 1))]
    assert group_share(outcomes, items) == pytest.approx(expected)
