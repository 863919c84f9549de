import pytest

from skill_bench.regression.staged import MOST_RUNS, RunsNeeded, chance_of_luck, newly_fails, runs_to_trust_fix, weigh
from skill_bench.scoring.summary import Tally


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        ((3, 3), (2, 3), RunsNeeded(3, 5)),
        ((3, 3), (4, 5), "cleared"),
        ((3, 3), (0, 3), RunsNeeded(5, 5)),
        ((5, 5), (0, 5), "confirmed"),
        ((3, 3), (3, 5), RunsNeeded(7, 7)),
        ((0, 5), (0, 5), "cleared"),
        ((0, 0), (2, 3), RunsNeeded(5, 5)),
        ((19, 20), (14, 20), "watch"),
        ((100, 100), (85, 100), "confirmed"),
    ],
)
def test_steps(old, new, step):
    assert weigh(Tally(*old), Tally(*new)) == step


def test_every_request_adds_a_run_and_none_passes_the_cap():
    tallies = [Tally(passes, runs) for runs in range(MOST_RUNS + 3) for passes in range(runs + 1)]
    for old in tallies:
        for new in tallies:
            step = weigh(old, new)
            if isinstance(step, RunsNeeded):
                assert step.old > old.of or step.new > new.of
                assert step.new <= MOST_RUNS and step.old <= max(old.of, MOST_RUNS)


@pytest.mark.parametrize(
    ("old", "new", "fails"), [(3, 3, False), (3, 2, True), (2, 2, False), (2, 1, True), (1, 0, False)]
)
def test_strict_rule(old, new, fails):
    assert newly_fails(Tally(old, 3), Tally(new, 3)) is fails


def test_a_rare_bug_needs_more_clean_runs():
    assert chance_of_luck(Tally(2, 3), 3) == pytest.approx(8 / 27)
    assert [runs_to_trust_fix(Tally(passes, 3)) for passes in range(3)] == [1, 3, 8]
    assert runs_to_trust_fix(Tally(99, 100)) == MOST_RUNS
