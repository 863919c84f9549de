import random

import pytest

from skill_bench.formats.numbers import figures, uses_decimal_comma


def values(text):
    return [figure.value for figure in figures(text, uses_decimal_comma(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-$5, $-6 and −7", [-5, -6, -7]),
        ("42–58 or 4-8", [42, 58, 4, 8]),
        ("1,2,3", [1, 2, 3]),
        ("1,250", [1250]),
        ("1,250 kg für 3,50 €", [1.25, 3.5]),
        ("$5m but 5m", [5e6, 5]),
        ("₹2.5 crore, 3bn, 40¢", [2.5e7, 3e9, 0.4]),
        ("1.8 × 10⁻³ and 7.45E-03", [0.0018, 0.00745]),
        ("one hundred and fifty; half a million; two dozen", [150, 500_000, 24]),
        ("2025-06-14 09:00 v4.2.1 p99 post-1 #12 3rd 127.0.0.1:80 March 3, 2024 https://a.test/5", []),
        ("7f3a90c1d2 45e3ab4567 45e1234567", []),
        ("9e999 and " + "1" * 50, []),
    ],
)
def test_figures(text, expected):
    assert values(text) == expected


def test_any_value_is_read_back_from_any_notation():
    rng = random.Random(1)
    for _ in range(2000):
        value = round(rng.uniform(-1, 1) * 10 ** rng.randrange(1, 11), 2)
        group, point = rng.choice([(",", "."), (".", ","), (" ", ","), ("'", "."), ("\u202f", "."), ("", ".")])
        digits = f"{abs(value):,.2f}".translate({ord(","): group, ord("."): point})
        before, after = rng.choice([("", ""), ("$", ""), ("EUR ", ""), ("", " €"), ("", "%")])
        written = f"{'-' if value < 0 else ''}{before}{digits}{after}"
        text = f"It was {written}, they say."
        (figure,) = figures(text)
        assert (figure.value, text[figure.start : figure.end]) == (value, written)


def test_spans_are_ordered_and_apart_in_any_text():
    rng = random.Random(2)
    pieces = [*"0123456789.,-$%e km/:^٣²", "million", "one ", " hundred", "×10"]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=15))
        edges = [edge for figure in figures(text) for edge in (figure.start, figure.end)]
        assert edges == sorted(edges), text


@pytest.mark.parametrize(
    "path",
    ["/tmp/q8/0/runs/d39", "`~/work2/7/out.csv`", "(../logs1/12/a.txt)", "./v2/3/x", "C:\\Users\\ann\\2\\14.txt"],
)
def test_a_path_holds_no_figure(path):
    assert [each.value for each in figures(f"Saved in {path}. It costs $5 /user/month for 3 / 4 seats.")] == [5, 3, 4]
