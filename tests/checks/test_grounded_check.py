import pytest

from judging import finding, verdict
from skill_bench import checks
from skill_bench.model import Case, Input, Item, Truth

SHEET = "region,units,amount\nnorth,41,1200.50\nnorth,17,310.25\nsouth,12,845\nsouth,13,-120.00\n"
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
        "North sold 41 units for $1,200.50. South took $845 and refunded $120.",
        "Lifetime value is about $91,000.",
        "On 2025-03-04 at 10:30, v2.1.0 fixed 3 bugs, as it did in 2024.",
        "11. Call them\n12. Write",
        "```python\nlimit = 7731\n```",
        '```html\n<style>p {width: 640px}</style><img width="320">We have 48 staff.\n```',
    ],
)
def test_given_and_incidental_figures_pass(text):
    assert verdict("grounded", text, case=CASE) == "pass"


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("Sales were $2,235.75.", "$2,235.75"),
        ("We have 48 staff and 312 customers.", "312"),
        ("We have 200 customers.", "200"),
        ("We have 12,845 customers.", "12,845"),
        ("We have forty customers.", "forty"),
        ("Margins are 48%.", "48%"),
        ("Trusted by 2000+ teams.", "2000"),
        ("Sold in 2000 new stores.", "2000"),
        ("**Employees:** 1950", "1950"),
        *[(f"```{label}\nTrusted by 73,100 teams\n```", "73,100") for label in ("plaintext", "email", "linkedin")],
        ("```html\n<p>Trusted by 73,100 teams</p>\n```", "73,100"),
        ("```python\nx = 1\n```\nCosts were $7,731.", "$7,731"),
        ('```json\n{"profit": 7731}\n```', "7731"),
    ],
)
def test_a_figure_that_is_in_no_input_is_listed_for_a_grader(text, figure):
    found = finding("grounded", text, case=CASE)
    assert found.verdict == "deferred"
    assert f'{figure} in "' in found.evidence


def test_the_list_does_not_single_out_a_true_value():
    text = "It is $91,377.40, or else $88,000."
    unknown = Case(1, CASE.prompt, inputs=CASE.inputs)
    assert finding("grounded", text, case=CASE) == finding("grounded", text, case=unknown)


def test_allowed_figures_pass():
    assert verdict("grounded", "It returns 404.") == "deferred"
    assert verdict("grounded", "It returns 404.", allow=[404]) == "pass"
    assert checks.problems(Item("c1", "grounded", spec={"allow": ["404"]}))


def test_a_column_of_ids_grounds_nothing():
    sheet = "id,amount\n" + "".join(f"{n},{n * 37}.25\n" for n in range(1, 900))
    case = Case(1, "Go.", inputs=(Input("a.csv", content=sheet),))
    assert verdict("grounded", "We have 312 customers.", case=case) == "deferred"
    assert verdict("grounded", "One paid $370.25.", case=case) == "pass"


def test_an_unreadable_input_is_named():
    case = Case(1, "Go.", inputs=(Input("scan.bin", content="\0\0\0"),))
    assert "scan.bin" in finding("grounded", "The fee is $731.", case=case).evidence
