import random

import pytest

from judging import finding, verdict


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("next steps", "## NEXT STEPS"),
        ("next steps", "**Next** steps"),
        ("next steps", "_next_ __steps__"),
        ("next steps", "the `next` [steps](https://example.com/a_(b))"),
        ("next steps", "<b>next</b>&nbsp;steps"),
        ("next steps", "the next\r\n  steps"),
        ("next steps", "> the next\n> steps"),
        ("next steps", "next\u00a0steps"),
        ("guarantee", "guar\u00adan\u200btee"),
        ("guarantee", "the guarantee's terms"),
        ("don't", "Don’t"),
        ("don’t", "Don't"),
        ('"as is"', "sold “as is”"),
        ("risk-free", "risk‑free"),
        ("risk-free", "risk-\nfree"),
        ("3-5 days", "3–5 days"),
        ("café", "CAFE\u0301"),
        ("straße", "Große STRASSE"),
        ("Maß", "Größe und Maß"),
        ("istanbul", "İstanbul"),
        ("file", "ﬁle"),
        ("Acme", "Acme™"),
        ("C++", "in C++, mostly"),
        ("C++", "C++17"),
        ("C#", "**C#**"),
        (".NET", "on .NET 8"),
        ("$5", "costs $5."),
        ("$5", r"costs \$5, or so"),
        ("$5", "$5.00 each"),
        ("50%", "(50%)"),
        ("Python 3", "Python 3."),
        ("--force", "`git push --force`"),
        ("__init__", "the `__init__` method"),
        ("user_id", r"user\_id"),
        ("*.csv", "all *.csv files"),
        ("SELECT *", "```sql\nselect * from t\n```"),
        ("**Total**", "**Total**: 5"),
        ("R&D", "R&amp;D"),
        ("example.com", "[here](https://example.com/x)"),
        ("保证", "我们保证质量"),
        ("API", "使用API接口"),
        ("✅", "done ✅"),
        ("—", "one—two"),
        ("–", "one – two"),
        ("a a", "ba a a"),
        ("1002", "1002,250"),
        ("250", "1002,250"),
        ("12", "id,amount\n12,250\n13,300"),
        ("300", 'Rows:\n```csv\nid,note,amount\n12,"a, b",250\n13,7,300\n```'),
        ("1200", "[1200,300]"),
        ("200", '{"sizes":[100,200]}'),
        ("100", "```json\n[[100,200],[3,4]]\n```"),
        ("--force", "--force-with-lease or --force=yes"),
        ("--", "one -- two"),
        ("--", "one--two"),
        ("---", "one\n\n---\n\ntwo"),
        ("café total", r'{"note": "one\ncaf\u00e9 total"}'),
        (r"C:\new", r'{"path": "C:\\new"}'),
    ],
)
def test_a_term_is_found_as_a_reader_sees_it(term, text):
    assert verdict("required", text, terms=[term]) == "pass"
    assert verdict("forbidden", text, terms=[term]) == "fail"


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("guarantee", "guaranteed"),
        ("cat", "**cat**egory"),
        ("id", "user_id"),
        ("C", "C++ and C#"),
        ("can", "I can’t"),
        ("$5", "$50, $5.99, $5.05 or $5,000"),
        ("5%", "15% or 2.5%"),
        ("200", "1,200"),
        ("200", 'id,amount\n7,"1,200"'),
        ("200", "North: 1,200\nSouth: 3,200"),
        ("200", "id;amount\n7;1,200\n8;2,200"),
        ("200", '["1,200"]'),
        ("12", "₹12,345"),
        ("--force", "git push --force-with-lease"),
        ("-f", "rm --f"),
        ("--", "one\n\n---\n\n| a | b |\n|--|:--|"),
        ("23", "2*3"),
        ("5", "~5x"),
        ("Python 3", "Python 3.12"),
        ("next steps", "What is next\n\nSteps follow"),
        ("caf", "café"),
        ("कम", "कमी"),
        ("a.c", "abc"),
        ("__init__", "init"),
        ("**Total**", "Total"),
        ("—", "well-known – yes"),
        ("–", "well-known"),
        ("“", 'a "straight" quote'),
        ("…", "wait..."),
        ("\u200b", "anything"),
    ],
)
def test_a_lookalike_is_not_the_term(term, text):
    assert verdict("required", text, terms=[term]) == "fail"
    assert verdict("forbidden", text, terms=[term]) == "pass"


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("risk-free", "risk free"),
        ("next steps", "next-steps"),
        ("guarantee", "[terms](https://x.test/guarantee)"),
        ("200", "between [100,200] or so"),
        ("128", "rgb(255,128,200)"),
        ("--", "git push --force"),
        ("--", "<!-- a -->"),
        ("--", "a---b"),
    ],
)
def test_a_near_miss_is_left_to_a_grader(term, text):
    assert verdict("required", text, terms=[term]) == "deferred"
    assert verdict("forbidden", text, terms=[term]) == "deferred"


def test_options():
    assert verdict("required", "summary", terms="Summary", case_sensitive=True) == "fail"
    assert verdict("forbidden", "guaranteed", terms=["guarantee"], whole_words=False) == "fail"
    assert verdict("required", "tea", terms=["coffee", "tea"], any=True) == "pass"
    assert verdict("required", "water", terms=["coffee", "tea"], any=True) == "fail"


def test_evidence_quotes_the_match_or_names_what_is_missing():
    assert (
        '"Große Maße: we GUARANTEE it."'
        in finding("forbidden", "Große Maße: we GUARANTEE it.", terms="guarantee").evidence
    )
    assert finding("required", "tea", terms=["coffee", "tea"]).evidence == 'Not found: "coffee".'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We can’t guarantee that.", "deferred"),
        ('Avoid words like "guarantee".', "deferred"),
        ("Words to avoid:\n- guarantee\n- promise", "deferred"),
        ("Some ads guarantee results. Don't do that.", "deferred"),
        ("| Avoid | Use |\n|---|---|\n| guarantee | aim |", "deferred"),
        ("Never write this.\n```\nguarantee\n```", "deferred"),
        ("| Guarantee | Price |\n|---|---|\n| a | b |", "deferred"),
        ("Évitez le mot guarantee.", "deferred"),
        ("Only a fool would guarantee results.", "deferred"),
        ("Results vary.", "pass"),
    ],
)
def test_warnings_are_deferred_on_request(text, expected):
    assert verdict("forbidden", text, terms=["guarantee"], defer_warnings=True) == expected
    assert verdict("forbidden", text, terms=["guarantee"]) == ("pass" if expected == "pass" else "fail")


def test_any_dressing_of_a_phrase_is_found():
    rng = random.Random(1)
    for _ in range(500):
        words = rng.choices(["net", "Größe", "it's", "C++", "$5", "40%", "naïve", "a_b"], k=rng.randint(1, 4))
        text = "Before"
        for word in words:
            mark = rng.choice(["", "*", "**", "_", "`", "~~"])
            spelling = rng.choice([word, word.upper(), word.replace("'", "’")])
            text += rng.choice([" ", "  ", "\n", "\u00a0", " \r\n"]) + mark + spelling + mark
        assert verdict("required", text + " after.", terms=[" ".join(words)]) == "pass", text


def test_any_text_contains_itself():
    rng = random.Random(2)
    for _ in range(2000):
        text = "".join(rng.choices("ab1 ß-*_`[]()\\<>&;.,'$\n—İ", k=rng.randint(1, 12)))
        if text.strip():
            assert verdict("required", text, terms=[text]) == "pass", repr(text)
