import pytest

from judging import finding, produce, verdict

DOCUMENT = """\
# Title

Read [the guide](https://a.test/x_(y)), https://b.test and [the notes][n]. Not `https://c.test`, [1] or ![p](p.png).

- one
* two
1. three

---

Subtitle
--------

| a | b |
|---|---|
| 1 | 2 |
| 3 | 4 |

```sh
# a comment
- no bullet https://d.test
```

[n]: https://e.test
"""


@pytest.mark.parametrize(
    ("unit", "text", "count"),
    [
        ("words", "", 0),
        ("words", "# Big title\n\n- it's well-known\n1. costs $1,200.50", 6),
        ("words", "|a|b|\n|---|---|\n|1|2|", 4),
        ("words", "one—two – three 🎉\u00a0naïve", 4),
        ("words", "```python\nx = 1\n```", 2),
        ("words", "See [the guide](https://a.test/b).", 3),
        ("chars", " cafe\u0301\r\nx\n", 6),
        ("lines", "one\r\n\r\ntwo\n", 2),
        ("sentences", "# Title\n\nDr. Li paid $3.50, e.g. in cash. Why? Nobody knows!\n\n```sh\nA. B.\n```", 3),
        ("sentences", "It was founded by John F. Kennedy.", 1),
        ("sentences", "Ask J. K. Rowling, or Acme Inc. in May.", 1),
        ("sentences", "We chose plan B. It took 40 ms. We left the U.S. Then it ended.", 4),
        ("sentences", "Sales rose. iPhone sales fell.", 2),
        ("sentences", "Sales rose.[1] Costs fell.[^2][3] Good.²", 3),
        ("sentences", '"Why?" he asked. 好。好。', 3),
        ("sentences", "```text\nWe shipped. It works.\n```", 2),
        ("sentences", "- One point. And more.\n- Another.", 3),
    ],
)
def test_length(unit, text, count):
    assert verdict("length", text, unit=unit, min=count, max=count) == "pass"
    assert verdict("length", text, unit=unit, min=count + 1) == "fail"


@pytest.mark.parametrize(
    ("of", "count"), [("bullets", 3), ("headings", 2), ("table_rows", 2), ("links", 3), ("code_blocks", 1)]
)
def test_count(of, count):
    assert verdict("count", DOCUMENT, of=of, min=count, max=count) == "pass"
    assert verdict("count", DOCUMENT, of=of, max=count - 1) == "fail"


@pytest.mark.parametrize(
    ("kind", "text", "spec"),
    [
        ("count", "- a\n  - b\n- c", {"of": "bullets", "max": 2}),
        ("count", "**Summary**\n\nText.", {"of": "headings", "min": 1}),
        ("count", "**1. One**\ntext\n\n### 2. Two\ntext", {"of": "bullets", "min": 2}),
        ("count", "✅ a\n⚠️ b", {"of": "bullets", "min": 2}),
        ("count", "a) one\nb) two", {"of": "bullets", "max": 0}),
        ("count", "<ul><li>a</li></ul>", {"of": "bullets", "min": 1}),
        ("count", "- mine\n\n> - theirs", {"of": "bullets", "max": 1}),
        ("count", "```markdown\n# Title\n```", {"of": "headings", "min": 1}),
        ("count", "```csv\na,b\n1,2\n```", {"of": "table_rows", "min": 1}),
        ("length", "```\nWe shipped. It works.\n```", {"unit": "sentences", "max": 1}),
        ("length", "Sales rose. npm broke.", {"unit": "sentences", "min": 2}),
        ("length", "Take Vitamin C. Doctors agree.", {"unit": "sentences", "max": 1}),
        ("length", "**four**", {"unit": "chars", "max": 4}),
        ("length", "Hi Sam,\n\nIt is done.", {"unit": "sentences", "max": 1}),
        ("length", "我们保证质量很好", {"unit": "words", "min": 4}),
    ],
)
def test_a_miss_that_depends_on_how_one_counts_is_deferred(kind, text, spec):
    assert verdict(kind, text, **spec) == "deferred"


def test_evidence_gives_the_count_and_the_limits():
    assert finding("length", "a b c", max=2).evidence == "Words: 3; wanted at most 2."


def test_empty_matches_are_not_counted():
    assert verdict("count", "a1 b22", pattern=r"\d*", min=2, max=2) == "pass"


def test_regex_anchors_match_at_each_line():
    assert verdict("regex", "x\r\nTotal: 5\r\ny", pattern=r"^Total: \d$") == "pass"
    assert verdict("regex", "total", pattern="Total") == "fail"
    assert verdict("regex", "total", pattern="(?i)Total") == "pass"
    found = finding("regex", "key sk-123 here", pattern=r"sk-\d+", absent=True)
    assert (found.verdict, found.evidence) == ("fail", 'Matched in "key sk-123 here".')


@pytest.mark.parametrize(("of", "count"), [("bullets", 3), ("headings", 2), ("table_rows", 2), ("links", 3)])
def test_a_quoted_draft_is_counted(of, count):
    quoted = "\n".join(f"> {line}" for line in DOCUMENT.split("\n"))
    assert verdict("count", quoted, of=of, min=count, max=count) == "pass"


@pytest.mark.parametrize("rows", ['a,b\n1,"x\ny"\n\n3\n', "Title\n\na;b\n1,5;2\n3;4", "name\nAl\nBo\n"])
def test_a_csv_has_table_rows(tmp_path, rows):
    files = produce(tmp_path, {"o.csv": rows})
    assert verdict("count", "", files=files, of="table_rows", min=2, max=2, **{"in": "*.csv"}) == "pass"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(r"\?\Z", "pass"), (r"\AOk", "pass"), (r"[^?]\Z", "fail"), (r"\n\Z", "pass"), (r"[^\n]\Z", "fail")],
)
def test_a_text_ends_at_its_last_visible_character_unless_the_pattern_asks(pattern, expected):
    assert verdict("regex", "\nOk?\n\n", pattern=pattern) == expected
    assert verdict("count", "\nOk?\n\n", pattern=pattern, min=1) == expected


def test_a_long_text_without_spaces_is_not_surely_short():
    assert verdict("length", "这是一个很长的句子。" * 200, max=50) == "deferred"


@pytest.mark.parametrize(
    ("limits", "expected"),
    [({"max": 9}, "fail"), ({"min": 9}, "pass"), ({"min": 9000, "max": 9000}, "pass"), ({"min": 9001}, "fail")],
)
def test_a_very_long_answer_gets_the_verdict_of_its_whole_count(limits, expected):
    text = "- One point.\n" * 9000
    assert verdict("count", text, of="bullets", **limits) == expected
    assert verdict("length", text, unit="sentences", **limits) == expected
