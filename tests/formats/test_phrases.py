import pytest

from skill_bench.formats.phrases import any_phrase, plain


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("late fee", "A **Late** `fee`.", "late fee"),
        ("fee", "coffee and fees", None),
        ("fee*|charge", "the fees", "fees"),
        ("home-page", "the homepage", "homepage"),
        ("is not signed", "It isn’t signed", "is not signed"),
        ("# days", "within 1,000 days", "1,000 days"),
        ("# days", "0 days, or 0.0 days", None),
        ("term ... renews", "the term of 2.5 years renews", "term of 2.5 years renews"),
        ("term ... renews", "the term never renews", None),
        ("term ... renews", "the term ends, it renews", None),
        ("term ... renews", "term one two three four five renews", None),
        ("fee 200", "fee → 200", "fee → 200"),
        ("30 days", "1,030 days, 2.30 days, 130 days or 1,30 days", None),
        ("clause 2", "clause 2.1 and clause 21", None),
        ("clause 2*", "clause 21", None),
        ("clause 2", "see clause 2.", "clause 2"),
        ("c++", "in C++ code", "c++"),
        ("größe", "Die Größe", "größe"),
    ],
)
def test_phrases(phrase, text, found):
    match = any_phrase((phrase,)).search(plain(text))
    assert (match and match[0]) == found


def test_the_longest_phrase_wins_and_none_match_nothing():
    assert any_phrase(("fee", "fee clause")).search("a fee clause")[0] == "fee clause"
    assert any_phrase(()).search("anything") is None
