import pytest

from benchmarks.grounded_rates import measure
from judging import finding, verdict
from skill_bench import checks
from skill_bench.model import Case, Input, Item, Truth

SHEET = "region,amount\nnorth,1200.50\nnorth,310.25\nsouth,845.00\nsouth,-120.00\n"
CASE = Case(
    1,
    "Our target was $2,500 and we have 48 staff.",
    inputs=(Input("q3.csv", content=SHEET), Input("notes.md", content="Churn was 4.2% in June.")),
    items=(Item("t", "number", truth=Truth(91_377.4, "a function")),),
)


@pytest.mark.parametrize(
    "text",
    [
        "The target was $2,500, for 48 staff.",
        "Churn was 4.2%.",
        "Lifetime value is about $91,000.",
        "Sales were $2,235.75, or $558.94 on average.",
        "North took $1,510.75, which is 67.6% of sales.",
        "Sales of $2,235.75 fell $264.25 short of $2,500.",
        "The largest order ($1,200.50) is 54% of the total; without it, sales are $1,035.25.",
        "The gap is $264.25.\n\nMuch later: $2,500 - $2,235.75 = $264.25.",
        "| Order | Amount |\n|-|-|\n| A | 1,200.50 |\n| B | 845.00 |\n| C | 310.25 |\n| Sum | 2,355.75 |",
        "On 2025-03-04 at 10:30, v2.1.0 fixed 3 bugs on line 212. Review within 30 days.",
        "```python\nlimit = 7731\n```",
        '```html\n<style>p {width: 640px}</style><img width="320">We have 48 staff.\n```',
        "## 2024 results\n\nIn 2023 customers left. The 2025 plan (2025–2027) is due by 2026, as it was in 1999.",
        "Founded: 1975. From 2019 to 2022, Q3 2021 orders fell. © 2024 Acme",
        "| Name | Year |\n|-|-|\n| Acme | 1975 |\n\n| Then | Staff |\n|-|-|\n| 2024 | 48 |",
    ],
)
def test_given_derived_and_incidental_figures_pass(text):
    assert verdict("grounded", text, case=CASE) == "pass"


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("Sales were $2,235.75, up 17.3% on last year.", "17.3%"),
        ("We have 48 staff and 312 customers.", "312"),
        ("South took $1,510.75.", "$1,510.75"),
        ("Margins are 48%.", "48%"),
        ("Trusted by 2000+ teams.", "2000"),
        ("We lost 1975 subscribers.", "1975"),
        ("Sold in 2000 new stores.", "2000"),
        ("**Employees:** 1950", "1950"),
        ("Headcount rose to 1950.", "1950"),
        ("| Year | Staff |\n|-|-|\n| 2024 | 1950 |", "1950"),
        *[(f"```{label}\nTrusted by 73,100 teams\n```", "73,100") for label in ("plaintext", "email", "linkedin")],
        ("```html\n<p>Trusted by 73,100 teams</p>\n```", "73,100"),
        ("Costs were $7,731. So costs were $7,731.", "$7,731"),
        ('```json\n{"profit": 7731}\n```', "7731"),
    ],
)
def test_an_invented_figure_is_deferred_with_its_passage(text, figure):
    found = finding("grounded", text, case=CASE)
    assert found.verdict == "deferred"
    assert f'{figure} in "' in found.evidence


def test_allowed_figures_pass():
    assert verdict("grounded", "It returns 404.") == "deferred"
    assert verdict("grounded", "It returns 404.", allow=[404]) == "pass"
    assert checks.problems(Item("c1", "grounded", spec={"allow": ["404"]}))


def test_a_sheet_with_decimal_commas_is_summed():
    case = Case(1, "Go.", inputs=(Input("a.csv", content="ort;betrag\nKöln;1.200,50\nBonn;310,25\n"),))
    assert verdict("grounded", "In all, 1,510.75.", case=case) == "pass"


def test_a_totals_row_is_not_counted_twice():
    case = Case(1, "Go.", inputs=(Input("a.csv", content=SHEET + "Total,2235.75\n"),))
    assert verdict("grounded", "The mean is $558.94.", case=case) == "pass"
    assert verdict("grounded", "Sales were $4,471.50.", case=case) == "deferred"


def test_an_unreadable_input_is_named():
    case = Case(1, "Go.", inputs=(Input("scan.pdf", content="%PDF-1.7\0\0\0"),))
    assert "scan.pdf" in finding("grounded", "The fee is $731.", case=case).evidence


def test_few_random_figures_get_through_a_large_sheet():
    needless, tried, missed = measure(size=300, sheets=5)
    assert needless <= 1
    assert sum(missed.values()) <= 0.08 * sum(tried.values())
