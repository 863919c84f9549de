import random

import pytest

from judging import CASE, finding, produce, verdict
from skill_bench import checks
from skill_bench.model import Answer, Case, Item, ToolCall, Trace

PDF = b"%PDF-1.7 hello"


@pytest.mark.parametrize(
    ("kind", "spec", "named"),
    [
        ("requried", {}, "not a check type"),
        ("required", {"terms": []}, '"terms"'),
        ("required", {"terms": [2024]}, '"terms"'),
        ("forbidden", {"terms": [" "]}, '"terms"'),
        ("regex", {"pattern": "("}, '"pattern"'),
        ("regex", {"pattern": "a", "absent": "false"}, '"absent"'),
        ("regex", {"pattern": "a", "in": "../x"}, "outside"),
        ("length", {"unit": "pages", "max": 1}, '"unit"'),
        ("length", {"min": 0}, "cannot fail"),
        ("length", {"max": "200"}, '"max"'),
        ("length", {"min": 3, "max": 2}, "swap"),
        ("count", {"of": "links", "pattern": "a", "min": 1}, "either"),
        ("file", {"path": "C:\\x"}, "outside"),
        ("file", {"path": "{a,b}" * 30}, "alternatives"),
        ("file", {"path": "node_modules/**", "absent": True}, "never collected"),
        ("regex", {"pattern": "a", "in": ".git\\hooks\\pre-commit"}, "never collected"),
        ("tool", {"name": "Bash", "absent": True, "min": 1}, '"absent"'),
        ("tool", {"name": "Bash", "before": {"tool": "Read"}}, '"before"'),
        ("python", {"module": "a.py", "function": "f()"}, '"function"'),
    ],
)
def test_a_bad_spec_is_named(kind, spec, named):
    assert named in " ".join(checks.problems(Item("c1", kind, spec=spec)))


def test_any_spec_is_refused_or_judged_without_a_fault():
    rng = random.Random(3)
    values = [None, True, 0, 2, -1, 1.5, float("inf"), "", "a", "words", "links", "(", [], ["a"], [[]], {}, {"a": 1}]
    answer = Answer("a [b](c)", trace=Trace(tool_calls=(ToolCall("a"),)))
    for _ in range(5000):
        kind = rng.choice(["required", "forbidden", "regex", "length", "count", "json", "file", "tool"])
        spec = {key: rng.choice(values) for key in sorted(checks.known_fields(kind)) if rng.random() < 0.4}
        item = Item("c1", kind, spec=spec)
        if not checks.problems(item):
            assert checks.describe(item)
            assert checks.judge(item, CASE, answer).verdict != "error", item


def test_judge_never_raises(tmp_path):
    assert checks.judge(Item("e1", "expectation"), CASE, Answer("")).verdict == "deferred"
    assert checks.judge(Item("c1", "nonsense"), CASE, Answer("")).verdict == "error"
    assert verdict("file", "", files={"a": tmp_path / "gone"}, path="a", contains="x") == "error"


def test_the_authors_text_is_kept():
    assert checks.describe(Item("c1", "json", text="Is a record")) == "Is a record"


def test_in_reads_files_instead_of_the_answer(tmp_path):
    files = produce(tmp_path, {"a.md": "alpha", "sub/b.md": "beta".encode("utf-16"), "c.pdf": PDF})

    def aimed(kind, glob, **spec):
        return verdict(kind, "gamma", files=files, **{"in": glob}, **spec)

    assert aimed("required", "*.md", terms=["alpha", "beta"]) == "pass"
    assert aimed("required", "*.md", terms=["gamma"]) == "fail"
    assert aimed("forbidden", "missing.md", terms=["gamma"]) == "fail"
    assert aimed("length", "*.md", max=1) == "pass"
    assert aimed("required", "*.pdf", terms=["hello"]) == "deferred"
    assert [aimed("required", "*", terms=term) for term in ("alpha", "hello")] == ["pass", "deferred"]
    assert [aimed("forbidden", "*", terms=term) for term in ("alpha", "hello")] == ["fail", "deferred"]


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        *[(glob, True) for glob in ("*.tsx", "src/**/*.tsx", "**/app/*", "src/", "src", "*.{js,tsx}", "[id].tsx")],
        *[(glob, True) for glob in ("./src/app/*", "src\\app\\*.tsx", "src/**/app/**/*.tsx")],
        *[(glob, False) for glob in ("src/*.tsx", "src/*", "./*.tsx", "app/*.tsx", "*.ts", "[id].tsx/")],
    ],
)
def test_globs(tmp_path, glob, matches):
    files = produce(tmp_path, {"src/app/[id].tsx": ""})
    assert verdict("file", "", files=files, path=glob) == ("pass" if matches else "fail")
    assert verdict("file", "", files=files, path=glob, absent=True) == ("fail" if matches else "pass")


def test_a_file_that_nobody_can_read_is_ungraded(tmp_path):
    files = produce(tmp_path, {"a.bin": bytes(range(256))})
    assert verdict("forbidden", "", files=files, terms=["x"], **{"in": "a.bin"}) == "ungraded"
    assert verdict("file", "", files=files, path="a.bin", contains="x") == "ungraded"


def test_one_file_must_hold_all_the_contents(tmp_path):
    files = produce(tmp_path, {"a.csv": "Region,total\r\n", "b.csv": "north", "c.pdf": PDF})
    assert verdict("file", "", files=files, path="*.csv", contains=["region", "tot"], pattern="total$") == "pass"
    assert verdict("file", "", files=files, path="*.csv", contains=["region", "north"]) == "fail"
    assert verdict("file", "", files=files, path="*.csv", contains="south", absent=True) == "pass"
    assert verdict("file", "", files=files, path="*.pdf", contains="hello", absent=True) == "deferred"
    assert "a.csv, b.csv, c.pdf" in finding("file", "", files=files, path="d.txt").evidence


@pytest.mark.parametrize(
    ("trace", "budget", "expected"),
    [
        (Trace(ending="turn_limit"), None, "fail"),
        (Trace(ending="done"), None, "pass"),
        (Trace(ending="done"), 3, "ungraded"),
        (Trace(ending="timeout", turns=2), 3, "fail"),
        (Trace(turns=3), 3, "pass"),
        (Trace(turns=4), 3, "fail"),
        (Trace(turns=4), None, "ungraded"),
        (Trace(), 3, "ungraded"),
    ],
)
def test_turns(trace, budget, expected):
    assert verdict("turns", "", case=Case(1, "Go.", max_turns=budget), trace=trace) == expected


def test_evidence_never_quotes_a_secret_file(tmp_path):
    files = produce(tmp_path, {".env": "API_KEY=hunter2-7315\n"})
    for found, expected in (
        (finding("file", "", files=files, path=".env", contains="API_KEY"), "pass"),
        (finding("forbidden", "", files=files, terms=["API_KEY"], **{"in": ".env"}), "fail"),
        (finding("json", "", files=files, **{"in": ".env"}), "fail"),
    ):
        assert (found.verdict, found.evidence) == (expected, "The evidence is withheld, since .env may hold secrets.")
