import random

import pytest

from skill_bench.grading import packets
from skill_bench.grading.parts import ANSWER_LIMIT, PACKET_LIMIT, Size
from skill_bench.grading.quotes import QuoteSource
from skill_bench.grading.scrub import Scrubber
from skill_bench.grading.showing import show

ANSWER = """## Result

**Total revenue:** $7,315.20 \u2014 down -4% on \u201clast week\u201d, which isn\u2019t bad \U0001f680.

| Region | Sales |
|---|---|
| North | 1,200 |

- See [the ledger](https://example.com/a_b) for _two undated_ rows.
- \u58f2\u4e0a\u306f\u597d\u8abf\u3067\u3059
"""


@pytest.mark.parametrize(
    "quote",
    [
        "Total revenue: $7,315.20",
        "total\n  revenue",
        'on "last week", which isn\'t bad',
        "Total revenue ... two undated rows",
        "Total revenue: [\u2026] down -4%",
        "North | 1,200",
        "See the ledger for two unda",
        "dger for two undated ro\u2026",
        "See the ledger for two undated rows.",
        "[the ledger](https://example.com/a_b)",
        "\u2014",
        "\U0001f680",
        "\u597d\u8abf",
    ],
)
def test_a_faithful_quote_is_found(quote):
    assert QuoteSource([ANSWER]).holds(quote)


@pytest.mark.parametrize(
    "quote",
    [
        "Total revenue: $7,315.21",
        "revenue: $7,315",
        "315.20",
        "down 4%",
        "which is bad",
        "two undated rows ... Total revenue",
        "Total ... down ... North ... rows",
        "dated rows",
        "Region | Sales | North | 1,20",
        "315.20 down -4% on last week",
        "...",
        " ",
        "|",
        "**",
        "\U0001f600",
    ],
)
def test_an_unfaithful_or_empty_quote_is_not(quote):
    assert not QuoteSource([ANSWER]).holds(quote)


@pytest.mark.parametrize(
    ("answer", "quote"),
    [
        ("1. First do a\n2. Then do b", "First do a Then do b"),
        ("Tom &amp; Jerry win", "Tom & Jerry win"),
        ("\ud569\uacc4\ub294 7315\uc6d0\uc785\ub2c8\ub2e4", "7315\uc6d0"),
    ],
)
def test_a_quote_may_give_the_answer_as_it_reads(answer, quote):
    assert QuoteSource([answer]).holds(quote)


def test_any_run_of_whole_words_is_found_however_it_is_wrapped():
    rng, words = random.Random(1), [word for word in ANSWER.split() if any(map(str.isalnum, word))]
    text = " ".join(words)
    for _ in range(200):
        start = rng.randrange(len(words))
        assert QuoteSource([text]).holds(rng.choice([" ", "\n", "  "]).join(words[start : start + rng.randint(1, 8)]))


FILES = [
    "sales-summary/SKILL.md",
    "sales-summary/scripts/tally_rows.py",
    "sales-summary/README.md",
    "sales-summary/out.csv",
]


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("Using the `sales-summary` skill", "Using the [redacted]"),
        ("the Sales Summary skill says", "the [redacted] says"),
        ("I ran scripts/tally_rows.py, per SKILL.md.", "I ran [redacted], per [redacted]."),
        ("python .skills/sales-summary/scripts/x.py now", "python [redacted] now"),
        ("Saved to /w/runs/ab/out/memo.md in /w/runs/ab.", "Saved to out/memo.md in .."),
        ("see /w/iteration-1/set.json", "see [redacted]"),
        ("# Sales summary\nSee README.md and out.csv", None),
        ("Saved as sales-summary.md and q3-sales-summary.csv", "Saved as [redacted].md and q3-[redacted].csv"),
        ("With _sales-summary_ and __tally_rows.py__", "With [redacted] and [redacted]"),
        (r"I ran tally\_rows.py", "I ran [redacted]"),
        ("Skill(sales-summary) was loaded", "[redacted] was loaded"),
        ("I used the skill's template, as this skill says", "I used the [redacted] template, as this [redacted] says"),
        ("Practise the skill of listening: a key skill in the skill set", None),
        ("presales-summary, my_tally_rows", None),
        ("Total:  1,200\n\n  - a_b", None),
    ],
)
def test_scrubbing_hides_the_arm_and_nothing_else(text, scrubbed):
    scrub = Scrubber(FILES, keep="", made=["out.csv", "sales-summary.md"]).for_run("/w/runs/ab", ["/w"])
    assert scrub(text) == (scrubbed or text)


def test_a_name_that_is_a_word_or_is_being_graded_stays():
    assert Scrubber(["pdf/SKILL.md"], "").for_run("", [])("The pdf skill made a PDF.") == "The [redacted] made a PDF."
    assert Scrubber(FILES, "runs tally_rows.py").for_run("", [])("ran tally_rows.py") == "ran tally_rows.py"


def test_a_file_named_after_the_skill_is_no_trace_of_it():
    assert Scrubber(FILES, "").traces("Saved as sales-summary.md") == []


def test_files_whose_names_are_masked_alike_are_both_shown():
    scrub = Scrubber(FILES, "").for_run("", [])
    files = {"sales-summary": lambda: b"one", "sales_summary": lambda: b"two"}
    assert list(show("", files, ANSWER_LIMIT, scrub).files.values()) == ["one", "two"]


def test_splitting_keeps_every_answer_within_the_caps_and_the_arms_even():
    rng, choices = random.Random(2), [Size(100, 0, 0), Size(9_000, 1, 4_000_000), Size(100, 12, 10), ANSWER_LIMIT]
    for _ in range(100):
        arms = {arm: [f"{arm}{n}" for n in range(rng.randint(1, 15))] for arm in "ab"}
        sizes = {key: rng.choice(choices) for keys in arms.values() for key in keys}
        most = rng.randint(1, 12)
        hands = packets.split_into_packets(arms, sizes, most, "salt")
        assert sorted(key for hand in hands for key in hand) == sorted(sizes)
        for hand in hands:
            assert len(hand) <= most and all(sum(sizes[key][n] for key in hand) <= PACKET_LIMIT[n] for n in range(3))
        for arm in arms:
            counts = [sum(key.startswith(arm) for key in hand) for hand in hands]
            assert max(counts) - min(counts) <= 1


def test_labels_go_past_z():
    assert [packets.label(index) for index in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]


def test_a_heap_of_files_does_not_crowd_out_the_answer():
    shown = show("a" * 20_000, {f"f{n}": lambda: b"b" * 5_000 for n in range(500)}, ANSWER_LIMIT, str)
    assert len(shown.text) == 20_000 and shown.size.chars <= ANSWER_LIMIT.chars
    assert shown.cut[-1] == "440 more files" and "the answer" not in shown.cut


def test_a_quote_from_a_json_file_may_start_after_an_escaped_line_break():
    source = QuoteSource([r'{"prompt": "Answer this:\n\nI bought a kettle."}'])
    assert (
        source.holds("I bought a kettle.") and source.holds(r"this:\n\nI bought") and source.holds("this:\n\nI bought")
    )


@pytest.mark.parametrize("loss", ["-$500", "\u2212\u20ac500", "\u2013$500", "\u2013500", "-US$ 500", "-EUR 500", "-.5"])
def test_a_quote_cannot_turn_a_loss_into_a_profit(loss):
    lost, gained = f"Net result: {loss}", f"Net result: {loss[1:]}"
    assert QuoteSource([lost]).holds(lost) and QuoteSource([lost]).holds(f"-{loss[1:]}")
    assert not QuoteSource([lost]).holds(gained) and not QuoteSource([gained]).holds(lost)


@pytest.mark.parametrize("answer", ["$5-$500", "$5\u2013$500", "- $500", "Rent - $500", "Rent --$500"])
def test_a_range_a_bullet_or_a_dash_is_no_minus(answer):
    assert QuoteSource([answer]).holds("$500")
