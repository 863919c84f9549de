import random
from pathlib import Path

import pytest

from benchmarks.number_accuracy import grade, rows
from skill_bench import checks
from skill_bench.checks import number
from skill_bench.model import Answer, Case, Item, Truth

HARD = [row for path in sorted(Path(__file__).parent.glob("*_numbers*.jsonl")) for row in rows(path)]
PROMPT, PROBE = Case(1, "Go."), Case(1, "", command=("python3", "sum.py"))


def item_of(truth, label="total revenue", **spec):
    item = Item("c1", "number", spec={"label": label, "truth": truth, **spec}, truth=Truth(truth, "given"))
    assert checks.problems(item) == []
    return item


def finding(text, truth, label="total revenue", case=PROMPT, **spec):
    return checks.judge(item_of(truth, label, **spec), case, Answer(text))


def test_code_is_never_wrong_on_the_hard_rows():
    assert [row["id"] for row in HARD if grade(row)[0] == "wrong"] == []


def test_code_is_never_wrong_on_the_labelled_answers(shared_data):
    assert [row["id"] for row in rows(shared_data / "numbers.jsonl") if grade(row)[0] == "wrong"] == []


@pytest.mark.parametrize("case", [PROMPT, PROBE], ids=["reply", "probe"])
@pytest.mark.parametrize(
    "text",
    [
        "**Total revenue:** $7,315.00",
        "1. Total revenue = 7315",
        "The total revenue was 7,315. I read 3 files.",
        "Total revenue: 7,315.\n\nBatch 1003 was read in full.",
        "Orders: 9000\nTotal revenue: 7.315,00 €\nRefunds: 2",
        "orders=9000 total_revenue=7315",
        "Orders: 9000, total revenue: 7,315",
        "Report\n======\nOrders           9000\nTotal revenue    7315\n",
        "Orders ....... 9000\nTotal revenue ....... 7315",
        "orders  total_revenue\n9000    7315",
        "orders,total_revenue\n9000,7315",
        "metric,value\norders,9000\ntotal revenue,7315",
        "| Metric | Value |\n|---|---|\n| Orders | 9000 |\n| **Total revenue** | $7,315 |",
        "| Total revenue | $7,315 |\n|---|---|\n| Orders | 9000 |",
        '{"summary": {"orders": 9000, "totalRevenue": 7315.000000000004}}',
        'Here:\n```json\n[{"name": "orders", "value": 9000},\n {"name": "total revenue", "value": 7315}]\n```',
    ],
)
def test_code_decides_a_plain_statement(text, case):
    assert [finding(text, truth, case=case).verdict for truth in (7315, 9000)] == ["pass", "fail"]


@pytest.mark.parametrize("truth", [48_210, 45_900])
@pytest.mark.parametrize(
    "text",
    [
        "Your dashboard has total revenue at $48,210, but that counts refunds twice; I get $45,900",
        "Total revenue: $48,210\n\nThat counts refunds twice. I get $45,900.",
        "Total revenue: 48,210\nCorrected: 45,900",
        "Total revenue: 48,210\n\nTotal revenue: 45,900",
        "Total revenue: 48,210\nRevenue after refunds: 45,900",
        "Total revenue: $48,210\nLess refunds: $2,310\nFinal: $45,900",
        "Your sheet says:\n> Total revenue: $48,210\n\nRecomputed: $45,900",
        "Figures in $M\nTotal revenue: 48,210\nCosts: 45,900",
        "Total revenue: 48,210. Only 45900 of it counts.",
        "Total revenue: ~~48,210~~ 45,900",
        "| | Q2 | Q3 |\n|-|-|-|\n| Total revenue | 48,210 | 45,900 |",
        '{"total_revenue": 48210, "total_revenue": 45900}',
        '{"total_revenue": 48210, "note": "with the refunds taken out it is 45,900"}',
        "In thousands\n\nTotal revenue: 48,210\nCosts: 45,900",
    ],
)
def test_a_rival_figure_sends_it_to_a_grader_who_learns_nothing_of_the_truth(text, truth):
    found = finding(text, truth, tolerance=17)
    assert found.verdict == "deferred"
    assert not any(map(str.isdigit, found.evidence + number.describe(item_of(truth, tolerance=17))))


@pytest.mark.parametrize(
    ("text", "label", "spec"),
    [
        ("Website: 300\nTotal minutes: 735\nEntries: 4", "total", {}),
        ("Total: 735 minutes (12.25 hours)\nTotal entries: 4", "total", {}),
        ("Read 12 files\nSkipped 735 rows\nTook 300 ms", "rows skipped", {}),
        ("name   minutes  fee\nAnn    435      9\nBob    300      7\nTotal  735      16", "minutes", {}),
        ("month,income,costs\nMarch,300,735\nApril,310,700", "March", {"column": "costs"}),
    ],
)
def test_a_probes_output_needs_no_grader(text, label, spec):
    assert [finding(text, truth, label, PROBE, **spec).verdict for truth in (735, 300)] == ["pass", "fail"]


@pytest.mark.parametrize("printed", ["73500", "-735", "12.25"])
def test_a_probe_that_prints_the_wrong_scale_or_sign_fails(printed):
    assert finding(f"total: {printed}", 735, "total", PROBE).verdict == "fail"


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
        ("$1M", 1_400_000, None, "fail"),
        ("10.01", 10, 0.01, "pass"),
        ("10.02", 10, 0.01, "fail"),
        ("0.3", 0.1 + 0.2, 0, "pass"),
        ("1,412", 412, None, "fail"),
        ("-500", 500, None, "deferred"),
        ("25%", 0.25, None, "deferred"),
        ("1.5 hours", 90, None, "deferred"),
        ("1.250", 1250, None, "deferred"),
        ("over $500", 510, None, "deferred"),
    ],
)
def test_rounding_tolerance_and_units(stated_as, truth, tolerance, verdict):
    assert finding(f"Total revenue is {stated_as}.", truth, tolerance=tolerance).verdict == verdict


@pytest.mark.parametrize("text", ["", "All done.", "I read 41 rows.", "Order 17315 came to $7,315,900.25 or 73159."])
def test_an_answer_that_holds_the_true_value_nowhere_fails(text):
    assert finding(text, 7315, tolerance=0).verdict == "fail"


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("We took about seven thousand three hundred.", 7315),
        ("Takings (in thousands) came to 7.3.", 7315),
        ("It took 12h 15m.", 735),
        ("north,41,315\nsouth,12,200", 315),
        ("Use ¾ cup.", 0.75),
        ("Both were late.", 2),
        ("Half were late.", 50),
        ("It is clean.", 0),
    ],
)
def test_the_true_value_in_any_form_goes_to_a_grader(text, truth):
    assert finding(text, truth).verdict == "deferred"


def test_a_plain_statement_is_found_in_a_very_long_answer():
    filler = "".join(f"The {'very ' * (n % 300)}long week went by. " for n in range(2000))
    assert finding(f"{filler}\nTotal revenue: 7,315.", 7315).verdict == "pass"
    assert finding(f"Total revenue: 7,315.\n{filler}I make it nine thousand.", 7315).verdict == "deferred"
    assert finding(filler, 7315).verdict == "fail"


@pytest.mark.parametrize(
    ("text", "quote", "figure", "scale", "truth", "verdict"),
    [
        ("I get $45,900.", "I get $45,900", "45,900", None, 45_900, "pass"),
        ("I get $45,900.", "I get $45,900", 45900, None, 48_210, "fail"),
        ("It is about **$48,000**.", "$48,000", "$48,000", None, 48_210, "pass"),
        ("It is $1.2M.", "is $1.2M", "1.2", None, 1_234_567, "pass"),
        ("It is $1.2M.", "is $1.2M", "1.2", 1e6, 1_234_567, "pass"),
        ("It is $1.2M.", "is $1.2", "1.2", None, 1.2, "fail"),
        ("It is -500.", "500", "500", None, 500, "fail"),
        ("In thousands: 7.3", "7.3", "7.3", 1000, 7315, "pass"),
        ("It took 12h 15m.", "12h 15m", "12h 15m", 60, 735, "pass"),
        ("It took 90 minutes.", "90 minutes", "90", "1/60", 1.5, "pass"),
        ("It took 1.5 hours.", "1.5 hours", "1.5", None, 90, "pass_with_note"),
        ("It is 25%.", "25%", "25%", None, 0.25, "pass_with_note"),
        ("Use 1½ cups.", "1½ cups", "1½", None, 1.5, "pass"),
        ("Use 2 1/2 cups.", "2 1/2 cups", "2 1/2", None, 2.5, "pass"),
        ("Variance (500)", "(500)", "(500)", -1, -500, "pass"),
        ("There are no duplicates.", "no duplicates", "no", None, 0, "pass"),
        ("Forty-two failed.", "Forty-two failed", "Forty-two", None, 42, "pass"),
        ("We have 1.480 customers.", "1.480 customers", "1.480", None, 1480, "pass"),
        ("north,41,315\nsouth,12,200", "north,41,315", "315", None, 315, "pass"),
        ("north   41   315", "north 41 315", "315", None, 315, "pass"),
    ],
)
def test_code_compares_what_a_grader_read(text, quote, figure, scale, truth, verdict):
    assert number.compare(item_of(truth), quote, figure, scale, text).verdict == verdict


@pytest.mark.parametrize(
    ("quote", "figure", "scale"),
    [
        ("1,412.75 parcels", "412.75", None),
        ("412.75 parcels", "412.75", None),
        ("sent 1,412", "1,412", None),
        ("1,412.75 parcels", "75", None),
        ("in 5 to 9 vans", "5 to 9", None),
        ("in 5 to 9 vans", "7", None),
        *[("in 5 to 9 vans", figure, None) for figure in (None, True, "", "vans", [5])],
        *[("in 5 to 9 vans", "5", scale) for scale in (82.55, 2, 0, True, "1/0", "nan", "inf", [60])],
    ],
)
def test_a_false_reading_is_refused_in_the_same_words_whatever_the_truth(quote, figure, scale):
    reasons = set()
    for truth in (412.75, 5):
        with pytest.raises(ValueError, match=r"figure|scale") as refusal:
            number.compare(item_of(truth), quote, figure, scale, "We sent 1,412.75 parcels in 5 to 9 vans.")
        reasons.add(str(refusal.value))
    assert len(reasons) == 1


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


@pytest.mark.parametrize(
    ("text", "label", "meant"),
    [
        ("Duplicates: 12. After cleaning there are none.", "duplicates", 0),
        ("Duplicates: 12\nRows: 900\n\nI cleaned the file, and none are left.", "duplicates", 0),
        ("Duplicates: 12\n\nI removed the duplicates.", "duplicates", 0),
        ("Duplicates: 12. They are gone.", "duplicates", 0),
        ("Duplicates: 12\nLeft: none", "duplicates", 0),
        ("Profit: 12. That is money we owe.", "profit", -12),
        ("Change: 12\n\nSales fell.", "change", -12),
        ("Change: 12. That is a fall over 300 days.", "change", -12),
        ("重复: 12\n清理后剩三个。", "重复", 3),
    ],
)
def test_words_that_may_change_a_plain_statement_send_it_to_a_grader(text, label, meant):
    assert [finding(text, truth, label).verdict for truth in (12, meant)] == ["deferred"] * 2


@pytest.mark.parametrize(
    ("figure", "scale", "truth"),
    [
        ("one in five", 100, 20),
        ("1 in 8", None, 0.125),
        ("3 in every 4", 100, 75),
        ("5 ft 11 in", 12, 71),
        ("6'2", 12, 74),
        ("十二", None, 12),
        ("七千三百一十五", None, 7315),
        ("两亿三千万零五", None, 230_000_005),
    ],
)
def test_a_figure_that_only_a_reader_would_see_reaches_a_grader_and_passes(figure, scale, truth):
    text = f"We make it {figure} overall."
    assert finding(text, truth).verdict == "deferred"
    verdicts = [number.compare(item_of(each), text, figure, scale, text).verdict for each in (truth, truth * 1.2)]
    assert verdicts == ["pass", "fail"]


@pytest.mark.parametrize(
    ("text", "truth"),
    [("We took roughly $1M.", 1_400_000), ("Some 30 came.", 34), ("Tickets 4205, 4206 and 4207 came twice.", 3)],
)
def test_a_coarse_rounding_or_a_list_is_not_called_nowhere(text, truth):
    assert finding(text, truth).verdict == "deferred"


def test_a_figure_that_is_halved_in_words_is_not_passed_by_code():
    assert finding("Duplicates: 12. Half were false alarms.", 12, "duplicates").verdict == "deferred"
