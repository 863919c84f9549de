import csv
import io
import random
import re

import pytest

from skill_bench.formats.passages import passages, sentences
from skill_bench.formats.tables import cells, grid

REPORT = """# Report
## Sales
It went well. Details:
- North
  - 120 units

| Item | Cost |
|---|---|
| a \\| b | 5 |

```json
{"a": 1}
```
## Notes
> Quoted.
"""


@pytest.mark.parametrize("text", [REPORT, "\ufeff" + REPORT.replace("\n", "\r\n")])
def test_each_passage_knows_its_kind_and_what_stands_above_it(text):
    found = passages(text)
    assert [passage.kind for passage in found] == [
        *("heading", "heading", "sentence", "sentence", "bullet", "bullet", "row", "code", "heading", "quote")
    ]
    north, units, row, code, _, quote = found[4:]
    assert (north.lead_in, units.lead_in, units.line) == ("Details:", "North", 5)
    assert (row.header, row.cells, row.headings) == (("Item", "Cost"), ("a | b", "5"), ("Report", "Sales"))
    assert (code.language, code.text) == ("json", '{"a": 1}')
    assert quote.headings == ("Report", "Notes")


def test_wrapped_lines_are_joined_and_short_ones_are_not():
    wrapped = "The figure that we were asked for, once refunds are taken out,\nis 500 in all."
    assert len(passages(wrapped)) == 1
    assert len(passages("revenue 500\ncosts 300")) == 2


def test_an_unclosed_fence_runs_to_the_end():
    assert [passage.text for passage in passages("```\n# not a heading")] == ["# not a heading"]


def test_abbreviations_and_decimals_end_no_sentence():
    text = "It is approx. 4.5 vs. 3, e.g. Rome. It took 40 ms. **Done.** See No. 5."
    assert sentences(text) == ["It is approx. 4.5 vs. 3, e.g. Rome.", "It took 40 ms.", "**Done.**", "See No. 5."]


def test_no_word_of_any_text_is_lost_or_repeated():
    rng = random.Random(1)
    openings = ["", "", "# ", "- ", "  * ", "1. ", "> ", "```\n", "---\n", "\n", "**"]
    for _ in range(500):
        text = "".join(f"{rng.choice(openings)}W{n}{rng.choice(['. ', ':', ' '])}\n" for n in range(12))
        assert re.findall(r"W\d+", " ".join(each.text for each in passages(text))) == re.findall(r"W\d+", text), text


def test_any_table_is_read_back():
    rng = random.Random(2)
    for _ in range(300):
        width = rng.randint(2, 5)
        rows = [tuple(f"h{n}" for n in range(width))]
        rows += [tuple(rng.choices(["a b", "1,200.50", "-3", "x"], k=width)) for _ in range(rng.randint(1, 4))]
        out = io.StringIO()
        csv.writer(out, delimiter=rng.choice(",;\t")).writerows(rows)
        assert grid(out.getvalue().splitlines()) == rows
        assert cells(f"| {' | '.join(rows[-1])} |") == rows[-1]


@pytest.mark.parametrize("divider", ["***", "* * *", "*****", "_ _ _", "- - -"])
def test_a_divider_is_neither_a_bullet_nor_a_sentence(divider):
    assert [each.text for each in passages(f"One.\n\n{divider}\n\nTwo.")] == ["One.", "Two."]
