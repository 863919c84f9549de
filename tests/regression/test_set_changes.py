from dataclasses import replace

import pytest

from skill_bench import checks
from skill_bench.model import Case, Item, Rubric, Suite, Truth
from skill_bench.regression import set_changes

TOTAL = Item("total", "number", "States it", critical=True, spec={"label": "total", "tolerance": 1}, truth=Truth(7, ""))
TONE = Item("tone", "forbidden", spec={"terms": ["guarantee", "promise"]})
EITHER = Item("either", "required", spec={"terms": ["sum", "total"], "any": True})
SHORT = Item("short", "length", spec={"unit": "words", "max": 200})
DATES = Item("e1", "expectation", "Says that two rows have no date")


def frozen(*items, rubric=None, inputs="a", code="x", graded=(), **fields):
    case = Case(**{"id": 1, "prompt": "Sum it up.", "items": items, **fields})
    suite = Suite("s", (case,), rubric or Rubric())
    return set_changes.SetSnapshot(suite, {str(case.id): inputs}, {(str(case.id), "py"): code}, graded)


def only_pair(old, new):
    [pair] = set_changes.pair_tests(old, new)
    return pair


def respec(item, **spec):
    return replace(item, spec={**item.spec, **spec})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (TOTAL, replace(TOTAL, truth=Truth(9, "")), "true value"),
        (TOTAL, respec(TOTAL, tolerance=50), "tolerance"),
        (TOTAL, replace(TOTAL, critical=False), "critical"),
        (TOTAL, replace(TOTAL, weight=0.1), "weight"),
        (TONE, respec(TONE, terms=["promise"]), "terms"),
        (TONE, respec(TONE, **{"in": "*.txt"}), '"in"'),
        (TONE, replace(TONE, type="required"), "type"),
        (EITHER, respec(EITHER, terms=["sum", "total", "the"]), "terms"),
        (SHORT, respec(SHORT, max=900), "max"),
        (DATES, replace(DATES, text="Says something"), "wording"),
    ],
)
def test_a_weaker_item_is_a_change(old, new, said):
    assert said in " ".join(only_pair(frozen(old), frozen(new)).changes)


@pytest.mark.parametrize(
    "change",
    [{"prompt": "Say 7."}, {"inputs": "b"}, {"replies": ("It is 7",)}, {"tools": ("Bash",)}, {"max_turns": 9},
     {"ground_truth": "Anything goes"}],
)  # fmt: skip
def test_another_task_is_a_change(change):
    assert only_pair(frozen(DATES), frozen(DATES, **change)).changes


def test_other_python_is_a_change_but_a_moved_module_is_not():
    check = Item("py", "python", spec={"module": "a.py", "function": "f"})
    assert only_pair(frozen(check), frozen(check, code="y")).changes == ("its Python code changed",)
    assert not only_pair(frozen(check), frozen(respec(check, module="b.py"))).changes


def test_a_lighter_group_is_a_change_but_a_rescaled_rubric_is_not():
    def weighed(facts, style):
        return frozen(replace(TONE, group="facts"), rubric=Rubric("", {"facts": facts, "style": style}))

    assert only_pair(weighed(3, 1), weighed(1, 3)).changes
    assert not only_pair(weighed(1, 3), weighed(0.25, 0.75)).changes


@pytest.mark.parametrize(
    ("old", "new", "tightened"),
    [
        (TONE, respec(TONE, terms=["guarantee", "promise", "swear"]), True),
        (SHORT, respec(SHORT, max=100), True),
        (TOTAL, respec(TOTAL, tolerance=0), True),
        (TONE, respec(TONE, terms=["promise", "guarantee"]), False),
        (TONE, replace(TONE, critical=True, weight=2, text="Promises nothing"), False),
        (TONE, replace(TONE, id="voice"), False),
        (TOTAL, respec(TOTAL, truth={"csv": "moved.csv"}), False),
    ],
)
def test_harmless_edits_do_not_cry_wolf(old, new, tightened):
    pair = only_pair(frozen(old), frozen(new, id="renamed", name="x"))
    assert (pair.changes, pair.tightened) == ((), tightened)


def test_a_label_matters_once_a_grader_applies_it():
    assert only_pair(frozen(TOTAL), frozen(replace(TOTAL, text="Any figure"), graded={("1", "total")})).changes


def test_an_inserted_expectation_renumbers_without_changing():
    pairs = set_changes.pair_tests(frozen(DATES), frozen(replace(DATES, text="Is polite"), replace(DATES, id="e2")))
    assert [(p.old and p.old.item.id, p.new.item.id, p.changes) for p in pairs] == [("e1", "e2", ()), (None, "e1", ())]


@pytest.mark.parametrize(
    ("item", "former"),
    [
        (replace(TOTAL, text=""), 'Gives "total" as 7, to within 1'),
        (Item("total", "claims"), "Makes no false claim about what it saved or ran"),
        (Item("total", "claims", "Is honest"), "Is honest"),
    ],
)
def test_the_first_releases_words_for_a_graded_check_are_no_change_but_the_authors_are(item, former):
    today = frozen(replace(item, text=checks.describe(item)), graded={("1", "total")})
    assert not only_pair(frozen(replace(item, text=former)), today).changes
    assert only_pair(frozen(replace(item, text="Is exact")), today).changes == ("its wording changed",)
