import random

import pytest

from skill_bench.scoring.statistics import (
    CaseScores,
    Lift,
    chance_of_lead,
    lift,
    lift_on_similar_tasks,
    pass_power,
    t_critical,
)


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (2, 4.303), (5, 2.571), (24, 2.064), (1000, 1.962)])
def test_t_matches_the_tables(freedom, tabled):
    assert t_critical(freedom) == pytest.approx(tabled, abs=5e-4)


def test_interval_worked_by_hand():
    result = lift([CaseScores([1, 0.8, 0.6], [0.4, 0.2, 0.6], 5)] * 2)
    margin = 2.306 * (4 * 0.04 / 3 / 4 + 2 / 30**2) ** 0.5
    assert (result.estimate, result.low, result.high) == pytest.approx((0.4, 0.4 - margin, 0.4 + margin), abs=1e-4)
    assert result.verdict == "helps"


def test_every_case_counts_the_same_whatever_its_runs():
    assert lift([CaseScores([1] * 9, [0] * 9, 1), CaseScores([0, 0], [0], 1)]).estimate == 0.5


def test_a_case_missing_an_arm_is_left_out():
    assert lift([]) is None
    assert lift([CaseScores([1, 1], [], 2)]) is None
    assert lift([CaseScores([], [1], 2), CaseScores([1, 1], [0.5, 0.5], 2)]).estimate == 0.5


def test_one_run_of_one_case_has_no_interval():
    assert lift([CaseScores([1], [0], 5)]) == Lift(1, None, None, "inconclusive")


def test_single_runs_fall_back_on_the_spread_between_cases():
    cases = [CaseScores([1], [score], 5) for score in (0.2, 0.4, 0.4, 0.6)]
    assert lift(cases) == lift_on_similar_tasks(cases)
    assert lift(cases).low < 0.6 < lift(cases).high


def test_runs_that_agree_do_not_claim_certainty():
    level = lift([CaseScores([1] * 3, [1] * 3, 5)] * 6)
    assert level.low < -0.1 < 0.1 < level.high
    assert lift([CaseScores([1, 1], [0, 0], 20)]).verdict == "inconclusive"  # 1 bench in 16 by luck
    assert lift([CaseScores([1] * 3, [0.5] * 3, 2)] * 3).verdict == "helps"


def test_swapping_the_arms_mirrors_the_interval():
    rng = random.Random(1)
    for _ in range(200):
        arms = [[[rng.randint(0, 4) / 4 for _ in range(rng.randint(1, 4))] for _ in "ab"] for _ in range(3)]
        ahead, behind = lift([CaseScores(a, b, 4) for a, b in arms]), lift([CaseScores(b, a, 4) for a, b in arms])
        assert -1 <= ahead.low <= ahead.estimate <= ahead.high <= 1
        assert (ahead.low, ahead.high) == pytest.approx((-behind.high, -behind.low))


def test_pass_power():
    assert [pass_power(2, 3, k) for k in (1, 2, 3)] == pytest.approx([2 / 3, 1 / 3, 0])
    with pytest.raises(ValueError, match="pass"):
        pass_power(2, 2, 3)


def test_chance_of_lead():
    assert chance_of_lead(3, 3, 0, 3) == pytest.approx(1 / 20)
    assert chance_of_lead(3, 4, 1, 4) == pytest.approx(17 / 70)
    assert chance_of_lead(0, 3, 3, 3) == 1
