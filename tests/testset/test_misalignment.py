import csv
import io
import random

import pytest

from skill_bench.errors import BenchError
from skill_bench.model import Input
from skill_bench.testset.truth.aggregate import Query, aggregate
from skill_bench.testset.truth.spreadsheet import read_sheet

SUM, COUNT = Query("sum", "amount", {}), Query("count", "*", {})


def value_of(text, query=SUM):
    return aggregate(read_sheet(Input("a.csv", content=text), query.columns), query, "a.csv")[0].value


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("region,amount,note\na,1,200,\nb,950,\nc,1,\n", "line 2: 1,200 may be one number"),
        ("name,city,amount\nAnn,Ulm,1\nBo,Ulm,Rom,\nCy,Rom,2\n", "line 3 has 4 cells"),
        ("region,amount,note\na,1,200\nb,950,late\n", "line 2: 1,200 may be one number"),
        ("region,amount,note\na,1,200\nb,950,\nc,7,late\n", "line 2: 1,200 may be one number"),
        ("region,amount,note\na,$1,200.50\nb,$950\n", r"line 2: \$1,200.50 may be one number"),
        ("region,amount,tip\na,12,250\nb,950\nc,40,5\n", "line 2: 12,250 may be one number"),
        ("region,amount,note\na,12,50\nb,9\n", "line 2: 12,50 may be one number"),
        ("region,amount,qty,note\na,1,200,3\nb,950,2,\n", "line 2: 1,200 may be one number"),
        ("day,region,amount\n1,a,10\n2,b 25\n3,c,7\n", "line 3 has 2 cells"),
        ("name,amount,note\nAnn,4,\nSmith, John,5\nBo,7,late\n", "line 3 .* separator inside a cell"),
        ("name;amount;note\nAnn;4;\nSmith;John;5\nBo;7;late\n", "line 3 .* separator inside a cell"),
        ("name,city,amount\nAnn,Ulm,4\nSmith, John,Rom\nBo,Bern\n", "line 3 .* separator inside a cell"),
        ('item,amount\n"pipe,5\nnut,6\nbolt 3",7\n', "joins lines 2 to 4"),
        ('item,amount\n"pipe,5\nbolt 3",7\nnut,1\n', "joins lines 2 to 3"),
        ('item,amount,note\na,5,"late\nb,6,\nc,7,late"\nd,1,\n', "joins lines 2 to 4"),
    ],
)
@pytest.mark.parametrize("query", [SUM, COUNT])
def test_shifted_and_swallowed_rows_are_refused(text, said, query):
    with pytest.raises(BenchError, match=said):
        value_of(text, query)


def test_rows_of_words_that_a_quote_swallows_are_refused():
    with pytest.raises(BenchError, match="joins lines 2 to 4"):
        value_of('name,city\nAnn,"Ulm\nBo,Rom\nCy,Bern"\nDi,Graz\n', COUNT)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('region,amount,note\na,"1,200"\nb,950\n', 2150),
        ("region,amount,tip\na,12, 250\nb,950,\n", 962),
        ("qty,amount\n5,200\n7,300\n", 500),
        ("id,amount,note\n1,200,late\n2,300\n3,450\n", 950),
        ("id,amount,credit\n1,,200\n2,300,\n3,150,\n", 450),
        ("region,amount,tip\na,50,10\nb,20,\n", 70),
        ('address,amount\n"12 High St,\nLeeds",5\n"Ulm",6\n', 11),
        ('item,amount,note\na,5,"late, again\nsee mail, 3 May"\nb,6,\n', 11),
        ("region,item,amount\na,x,10\nb,y,25\nTotal,35\n", 35),
        ('item,amount\n3" pipe,5\n4" pipe,6\n', 11),
    ],
)
def test_sound_files_that_look_alike_are_read(text, value):
    assert value_of(text) == value


def random_table(rng):
    """The header, the rows and the sum. The last column is often blank."""
    header = ["name", *rng.sample(["day", "amount", "qty"], 3), "note"]
    makers = {
        "name": lambda: rng.choice(["Ann", "Bo Li", "Cy"]),
        "day": lambda: f"2025-07-{rng.randint(10, 28)}",
        "amount": lambda: str(rng.choice([rng.randint(61, 999), rng.randint(1000, 99999)])),
        "qty": lambda: str(rng.randint(1, 9)),
        "note": lambda: rng.choice(["", "", "late"]),
    }
    rows = [[makers[title]() for title in header] for _ in range(rng.randint(4, 12))]
    return header, rows, sum(int(row[header.index("amount")]) for row in rows)


def test_one_stray_comma_or_pair_of_quotes_never_gives_a_wrong_value():
    rng, refused = random.Random(11), 0
    for _ in range(400):
        header, rows, total = random_table(rng)
        first, second = sorted(rng.sample(range(len(rows)), 2))
        fault, column = rng.choice(["thousands", "name", "quotes"]), header.index("amount")
        if fault == "thousands":
            rows[first][column] = f"{int(rows[first][column]):,}"
        elif fault == "name":
            rows[first][0] = "Smith, John"
        else:
            column = rng.randrange(len(header))
            rows[first][column], rows[second][column] = '"' + rows[first][column], rows[second][column] + '"'
        ends = rng.choice(["", ","])  # whether rows leave out their blank last cells
        text = "\n".join(",".join(row).rstrip(ends) for row in (header, *rows))
        try:
            assert value_of(text) == total, text
        except BenchError:
            refused += 1
    assert refused > 300


def test_a_table_that_a_spreadsheet_saved_is_not_refused():
    rng = random.Random(12)
    for _ in range(400):
        header, rows, total = random_table(rng)
        rng.choice(rows)[rng.choice([0, -1])] = rng.choice(["Smith, John", 'the 3" one', "two,\nlines", "a\nb\nc, d"])
        saved = io.StringIO()
        csv.writer(saved).writerows([header, *rows])
        assert value_of(saved.getvalue()) == total, saved.getvalue()


def notes_on(text):
    return aggregate(read_sheet(Input("a.csv", content=text), SUM.columns), SUM, "a.csv")[1]


@pytest.mark.parametrize(
    "text",
    [
        "region,amount,note\na,1,200\nb,2,450\nc,14,310\n",
        "region,amount,note\na,12,50\nb,9,00\n",
        "price,qty,amount,note\n1,050,3,20\n2,400,5,45\n",
        "name,qty,amount,note\nSmith, John,2,40\nLi, Bo,3,75\n",
    ],
)
def test_a_shift_that_every_row_shares_is_named(text):
    (note,) = notes_on(text)
    assert "every row has a pair such as" in note


def test_a_shared_shift_that_no_sound_file_could_show_is_refused():
    with pytest.raises(BenchError, match="every row has a pair"):
        value_of("region,amount,note\na,$1,200.50\nb,$2,050.25\n")


@pytest.mark.parametrize(
    "text",
    [
        "qty,amount\n5,200\n7,300\n",
        "id,qty,amount\n1,200,5\n2,300,9\n",
        "name, amount, note\nAnn, 4, late\nBo, 7, ok\n",
        'name,amount,note\n"Smith, John",4,late\n"Li, Bo",7,ok\n',
        "region,amount,age\na,12,50\nb,9,31\n",
        "region,amount,code\na,12,250\nb,9,7\n",
    ],
)
def test_a_sound_file_gets_no_word_of_a_shared_shift(text):
    assert notes_on(text) == []


@pytest.mark.parametrize("amounts", [("412", "323", "735"), ("19.99", "5.25", "25.24")])
def test_a_last_row_that_adds_two_others_beyond_chance_is_refused(amounts):
    text = "region,amount\nnorth,{}\nsouth,{}\nboth,{}\n".format(*amounts)
    with pytest.raises(BenchError, match=r"line 4 .* may belong to the totals"):
        value_of(text)
    assert value_of(text, Query("sum", "amount", {}, totals="drop")) == float(amounts[-1])


def test_small_multiples_of_one_price_are_data():
    assert value_of("order,amount\na,19.99\nb,39.98\nc,59.97\n") == 119.94
