import csv
import io
import random
import re
from decimal import Decimal

import pytest

from set_kit import codes, messages, review_case
from skill_bench.errors import BenchError
from skill_bench.model import Input
from skill_bench.testset.truth.aggregate import Query, aggregate
from skill_bench.testset.truth.cells import read_cell
from skill_bench.testset.truth.spreadsheet import read_sheet

SALES = """day,region,amount
2025-07-01,North,100
2025-07-15,south,20.5
2025-08-01,north,
2025-08-02,East,-7
,East,40
"""


def compute(text, operation="sum", column="amount", where=None, **options):
    query = Query(operation, column, where or {}, **options)
    truth, notes = aggregate(read_sheet(Input("a.csv", content=text), query.columns), query, "a.csv")
    return truth.value, " ".join(notes)


def review_truth(folder, truth, files, **options):
    return review_case(folder, files, checks=[{"type": "number", "label": "total", "truth": truth}], **options)


def truth_of(found):
    return found.suite.cases[0].items[-1].truth


@pytest.mark.parametrize(
    ("operation", "column", "where", "value"),
    [
        ("sum", "amount", None, 153.5),
        ("mean", "amount", None, 38.375),
        ("median", "amount", None, 30.25),
        ("min", "amount", None, -7),
        ("max", "amount", None, 100),
        ("count", "amount", None, 4),
        ("count", "*", None, 5),
        ("distinct", "region", None, 3),
        ("count", "*", {"day": ""}, 1),
        ("count", "*", {"amount": 20.5}, 1),
        ("sum", "amount", {"amount": {">": 20.5, "lte": 100}}, 140),
        ("sum", "amount", {"region": {"ne": "east", "in": ["south", "east"]}}, 20.5),
        ("sum", "amount", {"Region": "north"}, 100),
        ("sum", "amount", {"region": ["north", "east"]}, 133),
        ("sum", "amount", {"region": {"not": "east"}}, 120.5),
        ("sum", "amount", {"region": {"contains": "TH"}}, 120.5),
        ("sum", "amount", {"amount": {"above": 0, "below": 100}}, 60.5),
        ("sum", "amount", {"day": {"min": "2025-07-15", "max": "2025-08-02"}}, 13.5),
    ],
)
def test_aggregates_and_filters(operation, column, where, value):
    assert compute(SALES, operation, column, where)[0] == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("($1,200.50)", "-1200.5"),
        ("-$5", "-5"),
        ("$ -5", "-5"),
        ("5-", "-5"),
        ("\u22125", "-5"),
        ("1.200,50 €", "1200.5"),
        ("1\u00a0200,5", "1200.5"),
        ("CHF 1'200.50", "1200.5"),
        ("12,34,567", "1234567"),
        ("0,125", "0.125"),
        ("1.5E+3", "1500"),
        (".5", "0.5"),
        ("12.5%", "12.5"),
        ("Rs. 1,20,000.00", "120000"),
        ("1 200,50 р.", "1200.5"),
        ("￥1200", "1200"),
        ("-   €", "0"),
    ],
)
def test_cells_with_one_reading(text, value):
    assert set(read_cell(text).values.values()) == {Decimal(value)}


@pytest.mark.parametrize(
    "text", ["1.2.3", "12 apples", "2025-07-01", "01.02.2025", "1.2M", "1.5 MIO", "(5", "--5", "1 2", "inf"]
)
def test_cells_that_are_not_numbers(text):
    assert read_cell(text) is None


def test_any_spreadsheet_style_gives_the_same_sum_and_count(tmp_path):
    rng = random.Random(3)
    for _ in range(300):
        cents = [rng.randrange(-(10**8), 10**8) for _ in range(rng.randrange(1, 12))]
        marks, money = rng.choice([",.", ".,", " ,", "'."]), rng.choice(["{}", "{} €", "USD {}"])
        cells = [money.format(f"{n / 100:,.2f}".translate(str.maketrans(",.", marks))) for n in cents]
        rows = [[rng.choice(["Köln", 'a "b"', "c;d,e", "two\nlines"]), cell] for cell in cells]
        rows.insert(rng.randrange(len(rows) + 1), rng.choice([[], ["", ""]]))
        extra = rng.choice([[], ["Note"]])
        rows = [[*row, rng.choice(["", "late"])] if any(row) and extra else row for row in rows]
        title = rng.choice([[], [["Amount"]], [["Third quarter", ""], []]])
        out = io.StringIO()
        writer = csv.writer(out, delimiter=rng.choice(",;\t|"), lineterminator=rng.choice(["\n", "\r\n"]))
        writer.writerows([*title, ["Region", " Amount ", *extra], *rows])
        (tmp_path / "a.csv").write_bytes(out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
        for query, value in ((Query("sum", "amount", {}), sum(cents) / 100), (Query("count", "*", {}), len(cents))):
            sheet = read_sheet(Input("a.csv", tmp_path / "a.csv"), query.columns)
            assert aggregate(sheet, query, "a.csv")[0].value == value, out.getvalue()


def test_a_damaged_file_gives_a_value_or_a_message():
    rng = random.Random(4)
    outcomes = set()
    for _ in range(1000):
        cut = rng.randrange(len(SALES))
        text = SALES[:cut] + rng.choice(['"', ",", "\n", "\0", "\r", ";", "Total"]) + SALES[cut + rng.randrange(40) :]
        try:
            outcomes.add(type(compute(text, *rng.choice([("sum", "amount"), ("count", "*")]))[0]))
        except BenchError:
            outcomes.add(BenchError)
    assert outcomes == {float, BenchError}


@pytest.mark.parametrize(
    ("text", "value", "note"),
    [
        ("region,amount\na,10\nb,25\nTotal,35\n", 35, "line 4 (Total, 35) is a totals row"),
        ("region,amount\na,10\nb,25\n,35\n", 35, "is a totals row"),
        ("region,amount\na,1\na,2\na total,3\nb,4\nb,5\nb total,9\nGrand total,12\n", 12, "like 2 more"),
        ("region,amount\na,100\nb,200\nc,300\n", 600, "line 4 (c, 300) may be a totals row"),
        ("region,amount\na,10\nb,n/a\n", 10, "taken as no value"),
        ('region,amount\na,"1,200"\n', 1200, "taken to mark thousands"),
        ("region,amount\na,1\nregion,amount\nb,2\n", 3, "the header again"),
        ("region,amount\nTotal,42\na,10\nb,25\nc,7\n", 42, "line 2 (Total, 42) is a totals row"),
        ("r,item,amount\nn,a,10\nn,b,25\n,,35\ns,a,7\ns,b,8\n,,15\n,,50\n", 50, "line 4 (35), like 2 more, is a"),
        ("region,amount\na,10\nb,25\n,35\nSource: the till,\n", 35, "line 4 (35) is a totals row"),
        ("region,amount\na,1.200\nb,950\n", 951.2, "taken to mark decimals"),
        ("region,amount\na,1.23457E+11\n", 123457e6, "may have lost digits"),
        ("region,amount\na,1\n\nSource: the till\n", 1, "a footnote"),
    ],
)
def test_whatever_is_assumed_or_left_out_is_said(text, value, note):
    got, notes = compute(text)
    assert got == value
    assert note in notes


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("shop,amount\nTotal Wine,10\nb,25\n", 35),
        ("sep=;\nregion;amount\na;1.200\nb;2,5\n", 1202.5),
        ("amount\n1,5\n2,25\n", 3.75),
        ("region,amount\na,0.1\nb,0.2\n", 0.3),
        ("region,amount\na,100\nb,200\nc,300\nd,400\n", 1000),
        ("region,amount,note\na,5\nb,7\nc,1,late\n", 13),
        ("region,amount\na, $ 12.50 \nb, $ -   \n", 12.5),
        ("region,amount\na,\u200f12.50 ₪\nb,\u200f\u200e-3.00 ₪\n\x1a", 9.5),
    ],
)
def test_plain_files_get_no_remark(text, value):
    assert compute(text) == (value, "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("region;amount\na;1.200\n", "line 2: '1.200' .* two ways"),
        ("region;amount\na;1.5\nb;2,5\n", "both decimal points and decimal commas"),
        ("region,amount\na,$5\nb,€6\n", "mixes"),
        ("region,amount\na,5%\nb,0.06\n", "mixes"),
        ("region,amount\na,1,200\n", "line 2 has more cells"),
        ("region,amount,\na,1,200\n", "line 2 has more cells"),
        ("region,amount\na,about 5\n", "not a number"),
        ('region,amount\n"a,5\nb,6\n', "line 2 cannot be read"),
        ("region,amount\na,10\nTotal,99\n", "does not add up"),
        ("region,amuont\na,10\n", "Did you mean 'amuont'"),
        ("amount,amount\n1,2\n", "2 columns are named"),
        ("region,amount\n", "no row gives a number"),
        ("", "no rows"),
    ],
)
def test_what_is_ambiguous_is_refused(text, said):
    with pytest.raises(BenchError, match=said):
        compute(text)


@pytest.mark.parametrize(
    ("text", "line", "value"),
    [
        ("region,amount\na,10\nb,25\nc,1\nYhteensä,36\n", 5, 36),
        ("state,amount\nUSA,42\na,10\nb,25\nc,7\n", 2, 42),
        ("r;item;amount\nn;a;10\nn;b;25\nn Ergebnis;;35\ns;a;7\n", 4, 42),
        ("r,item,amount\nn,a,10\nn,b,25\nn Total,,36\ns,a,7\n", 4, 42),
        ("region,amount\na,10.4\nb,25.4\nc,7.4\n,43\n", 5, 43.2),
        ("region,amount\na,10\nb,25\nTotal,35\nVAT,7\n", 5, 35),
    ],
)
def test_a_row_that_is_probably_a_total_is_never_added_in(text, line, value):
    with pytest.raises(BenchError, match=f"line {line} .* may belong to the totals"):
        compute(text)
    assert compute(text, totals="drop")[0] == value


def test_the_remedies_in_those_messages_work():
    assert compute("region;amount\na;1.200\n", decimal=",") == (1200, "")
    assert compute("region,amount\na,10\nTotal,99\n", totals="drop") == (10, "")
    assert compute("region,amount\na,10\nTotal,99\n", totals="keep") == (109, "")
    assert compute("region,amount\na,10\nb,lost\n", where={"region": {"not": "b"}}) == (10, "")


def test_a_totals_row_is_not_counted_as_a_row():
    assert compute("region,amount\na,10\nb,25\nTotal,35\n", "count", "*")[0] == 2


def test_a_filter_that_misses_says_so():
    assert "Did you mean 'north'" in compute(SALES, "count", "*", {"region": "nroth"})[1]
    assert "no row contains 'ht'" in compute(SALES, "count", "*", {"region": {"contains": "ht"}})[1]
    assert "no row has 21 in" in compute(SALES, "count", "*", {"amount": 21})[1]
    assert "taken as 0.5%" in compute("rate,amount\n0.2%,1\n60%,2\n", where={"rate": {"min": 0.5}})[1]
    assert "merged cells" in compute("amount,region\n1,n\n5,\n2,s\n9,\n", where={"region": "n"})[1]
    assert "mixes $ and €" in compute("r,amount\na,$5\nb,€6\n", "count", "*", {"amount": {"min": 1}})[1]


@pytest.mark.parametrize(
    "days",
    [
        ("7/31/2025", "8/1/2025"),
        ("31/07/2025", "01/08/2025"),
        ("01.07.2025", "01.08.2025"),
        ("2025/7/31", "2025. 8. 1."),
        ("2025-07-31T23:59:00", "2025-08-01 10:00"),
    ],
)
def test_dates_are_read_in_the_order_that_their_column_shows(days):
    text = "day,amount\n{},1\n{},2\n".format(*days)
    assert compute(text, where={"day": {"min": "2025-08-01"}}) == (2, "")
    assert compute(text, where={"day": "2025-08-01"}) == (2, "")


@pytest.mark.parametrize("days", ["03/04/2025", "31/07/2025,1\n7/31/2025,1\n3/4/2025", "2025-31-07", "7/31/25"])
def test_a_date_that_the_column_does_not_settle_is_refused(days):
    with pytest.raises(BenchError, match="no sure date"):
        compute(f"day,amount\n{days},1\n", where={"day": {"min": "2025-01-01"}})


@pytest.mark.parametrize(
    ("text", "column", "note"),
    [
        ("Sales,Q3\nregion,amount\na,10\nb,25\n", "*", "line 2 (region, amount) does not look like data"),
        ("region,amount\na,10\nb,25\n\nitem,units\nc,3\n", "region", "line 5 (item, units) does not look"),
        ("day,region,amount\n1,a,1\nSource: the till\n", "*", "line 3 (Source: the till) does not look"),
        ("a,10\nb,25\n", "*", "line 1 holds the number 10"),
        ("12,250\n900\n", "*", "line 1 holds the number 12"),
    ],
)
def test_a_count_refuses_what_is_probably_not_data(text, column, note):
    with pytest.raises(BenchError, match=re.escape(note)):
        compute(text, "count", column)


def test_a_count_keeps_untidy_data_and_says_so():
    assert "'n/a' in 'amount' was counted" in compute("region,amount\na,1\nb,n/a\n", "count", "amount")[1]
    value, notes = compute("region,amount\na,1\nb,pending\nc,5\n", "count", "*")
    assert value == 3 and "line 3 (b, pending)" in notes
    assert compute("name,city,age\nAnn,Ulm,31\nBo,,\n", "count", "*", totals="keep")[0] == 2


def test_a_filter_that_would_pick_the_wrong_rows_is_refused():
    with pytest.raises(BenchError, match=r"For 2\.5%, write 2\.5\.$"):
        compute("rate,amount\n2.3%,1\n60%,2\n", where={"rate": {"above": 0.025}})
    with pytest.raises(BenchError, match="For 50%, write 50"):
        compute("rate,amount\n12%,1\n60%,2\n", where={"rate": {"min": 0.5}})
    with pytest.raises(BenchError, match="merged cells"):
        compute("region,amount\nn,1\n,5\ns,2\n,9\n", where={"region": "n"})


@pytest.mark.parametrize(
    "text",
    [
        "region;amount;note\na;1,5;\nb;2,5;late\nc;3,5;\n",
        "Sales, Q3\nBy Ann, Bo\nregion;amount\na;1,5\nb;2,5\nc;3,5\n",
        "id,tags\n1,a;b\n2,c;d\n3,e;f\n",
    ],
)
def test_a_count_finds_the_separator_without_a_column_to_look_for(text):
    assert compute(text, "count", "*") == (3, "")


def test_dropping_totals_names_the_doubtful_rows_that_go_with_them():
    value, notes = compute("region,amount\na,10\nb,25\nTotal,35\nVAT,7\n", totals="drop")
    assert (value, notes) == (35, "line 5 (VAT, 7) may be data, but was left out with the totals.")


def test_values_that_nearly_match_are_pointed_out():
    text = "city,amount\nKöln,1\nKoln.,2\n"
    assert "'koln.' in 'city' is nearly" in compute(text, where={"city": "Köln"})[1]
    assert "counted apart" in compute(text, "distinct", "city")[1]


def test_other_spellings_of_titles_digits_and_dates():
    text = "Sale Day,amount\n2025/07/01,１２．５\n2025.06.30,4\n"
    assert compute(text, where={"sale_day": {"min": "2025-07-01"}}) == (12.5, "")


def test_a_truth_names_the_rows_that_it_used(tmp_path):
    truth = {"csv": "evals/q3.csv", "sum": "amount", "where": {"region": "east"}}
    found = review_truth(tmp_path, truth, {"evals/q3.csv": SALES})
    assert truth_of(found).value == 33
    assert truth_of(found).source == "sum of amount over 2 of 5 rows of q3.csv where region is east"


def test_a_truth_may_read_an_inline_input(tmp_path):
    found = review_truth(tmp_path, {"csv": "a.csv", "max": "amount"}, {}, inputs=[{"path": "a.csv", "content": SALES}])
    assert truth_of(found).value == 100


@pytest.mark.parametrize(
    "truth",
    [
        {"csv": "q3.csv", "sum": "amount", "wehre": {}},
        {"csv": "q3.csv", "sum": "amount", "mean": "amount"},
        {"csv": "q3.csv", "sum": "*"},
        {"csv": "q3.csv", "sum": "amount", "where": {"amount": {"over": 1}}},
        {"module": "q3.csv"},
        "lots",
        True,
    ],
)
def test_a_malformed_truth_is_an_error(tmp_path, truth):
    found = review_truth(tmp_path, truth, {"q3.csv": SALES})
    assert "bad-truth" in codes(found.errors)
    assert truth_of(found) is None


def test_a_python_truth_runs_only_when_allowed(tmp_path):
    files = {
        "q3.csv": SALES,
        "evals/t.py": "def rows(inputs, args):\n    return len((inputs / args['file']).read_text().splitlines())\n",
    }
    truth = {"module": "evals/t.py", "function": "rows", "args": {"file": "q3.csv"}}
    looked_at = review_truth(tmp_path, truth, files, inputs=["q3.csv"])
    assert (truth_of(looked_at), looked_at.errors) == (None, ())
    assert truth_of(review_truth(tmp_path, truth, files, inputs=["q3.csv"], run_code=True)).value == 6


@pytest.mark.parametrize(("body", "said"), [("return '7'", "must return a number"), ("1 / 0", "ZeroDivisionError")])
def test_a_python_truth_that_gives_no_number_is_an_error(tmp_path, body, said):
    found = review_truth(tmp_path, {"module": "t.py", "function": "f"}, {"t.py": f"def f(): {body}"}, run_code=True)
    assert said in messages(found, "bad-truth")[0]


def test_a_comparison_written_as_a_value_is_refused_unless_a_cell_holds_it():
    with pytest.raises(BenchError, match="To compare"):
        compute(SALES, "count", "*", {"amount": ">60"})
    assert compute("age,n\n>60,1\n<60,2\n", "sum", "n", {"age": ">60"})[0] == 1


def test_filter_is_another_word_for_where(tmp_path):
    truth = {"csv": "a.csv", "sum": "amount", "filter": {"region": "east"}}
    assert truth_of(review_truth(tmp_path, truth, {"a.csv": SALES})).value == 33
    assert "mean the same" in review_truth(tmp_path, {**truth, "where": {}}, {"a.csv": SALES}).errors[0].message
