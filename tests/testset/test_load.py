import copy
import random

import pytest

from set_kit import PLAIN_CASE, codes, make_skill, messages, review_case, review_set, write
from skill_bench.errors import BenchError
from skill_bench.lint import validation
from skill_bench.lint.cost import Plan
from skill_bench.lint.review import prepare, review
from skill_bench.model import Example
from skill_bench.testset import input_files, load

PYTHON_CHECK = {"type": "python", "module": "evals/mine.py", "function": "ok"}
FULL_SET = {
    "skill_name": "ledger-digest",
    "site": "evals/site",
    "rubric": {"version": "1", "groups": {"facts": 3}},
    "evals": [
        {
            "id": "a",
            "name": "refunds",
            "kind": "trap",
            "prompt": "Sum it up.",
            "expected_output": "About 30.",
            "files": ["evals/q3.csv", {"path": "n.txt", "content": "hi"}, {"path": "evals/site", "as": "."}],
            "expectations": [
                {"id": "dates", "text": "Notes the dates", "weight": 2, "critical": True, "group": "facts"}
            ],
            "assertions": [{"type": "file_contains", "path": "o.txt", "pattern": "x", "group": "facts"}],
            "checks": [
                {
                    "type": "number",
                    "label": "total",
                    "truth": {"csv": "q3.csv", "sum": "amount", "where": {"amount": {"min": 1}}},
                    "group": "facts",
                },
                {**PYTHON_CHECK, "group": "facts"},
            ],
            "questions": [{"text": "How clear?", "anchors": {"0": "mud", "10": "glass"}, "group": "facts"}],
            "examples": [{"answer": "Total: 1", "fails": ["c1"], "files": {"o.txt": "x"}}],
            "replies": ["Yes"],
            "tools": [],
            "mcp": {"books": {"command": "serve-books"}},
            "max_turns": 5,
        }
    ],
}
FULL_SET_FILES = {
    "evals/q3.csv": "amount\n10\n20\n",
    "evals/site/index.html": "<p>",
    "evals/mine.py": "import helper\ndef ok(answer): return True\n",
    "evals/helper.py": "",
}


def names(found):
    return [given.name for given in found.suite.cases[0].inputs]


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system does not allow links")


def test_every_key_reaches_the_suite(tmp_path):
    found = review_set(tmp_path, FULL_SET, FULL_SET_FILES)
    (case,) = found.suite.cases
    assert not found.errors
    assert "ignored-key" not in codes(found.warnings)
    assert (case.id, case.name, case.kind, case.ground_truth) == ("a", "refunds", "trap", "About 30.")
    assert names(found) == ["q3.csv", "n.txt", "index.html"]
    assert [item.id for item in case.items] == ["dates", "e2", "c1", "c2", "q1"]
    assert (case.items[0].weight, case.items[0].critical, case.items[2].truth.value) == (2, True, 30)
    assert case.items[4].spec == {"anchors": {"0": "mud", "10": "glass"}}
    assert all(item.text for item in case.items)
    assert case.examples == (Example("Total: 1", ("c1",), {"o.txt": "x"}),)
    assert (case.replies, case.tools, case.max_turns, list(case.mcp)) == (("Yes",), (), 5, ["books"])
    assert [module.name for module in found.modules] == ["helper.py", "mine.py"]
    assert (found.suite.rubric.groups, [page.name for page in found.suite.site]) == ({"facts": 3}, ["index.html"])


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places_in(value[key])


def test_a_wrong_value_anywhere_gives_a_message_and_no_crash(tmp_path):
    rng = random.Random(5)
    wrong = [None, True, -1, 10**200, 1.5, "", ".", "\0", "x" * 5000, "../..", [], [[]], [None], {}, {"a": {}}]
    skill = make_skill(tmp_path, None, FULL_SET_FILES)
    refused = 0
    for _ in range(200):
        document = copy.deepcopy(FULL_SET)
        holder, key = rng.choice(list(places_in(document)))
        holder[key] = rng.choice(wrong)
        try:
            found = review(write(skill / "evals/evals.json", document), None, run_code=False)
            refused += "error [" in validation.as_text(found, Plan())
        except BenchError:
            refused += 1
    assert 80 < refused < 200


@pytest.mark.parametrize("given", ["", "SKILL.md", "evals", "evals/evals.json"])
def test_a_set_finds_its_skill(tmp_path, given):
    skill = make_skill(tmp_path, [PLAIN_CASE])
    found = prepare(skill / given, None, run_code=False)
    assert (found.skill, found.path) == (skill, skill / "evals/evals.json")


def test_paths_are_from_the_skill_and_else_from_the_set(tmp_path):
    on_disk = {
        "a.csv": "root",
        "evals/a.csv": "set",
        "evals/b.csv": "set",
        "evals/d/e/f.txt": "deep",
        "evals/d/.git/x": "",
    }
    found = review_case(tmp_path, on_disk, inputs=["a.csv", "b.csv", "evals\\d", "a.csv"])
    read = {given.name: given.read() for given in found.suite.cases[0].inputs}
    assert (read, found.errors) == ({"a.csv": b"root", "b.csv": b"set", "d/e/f.txt": b"deep"}, ())


@pytest.mark.parametrize(
    "case",
    [
        {"inputs": ["../secret.csv"]},
        {"inputs": [{"path": "../x", "content": ""}]},
        {"inputs": [{"path": "/x", "content": ""}]},
        {"inputs": [{"path": "SKILL.md", "as": "C:\\x"}]},
        {"inputs": [{"path": "SKILL.md", "as": "./C:/x"}]},
        {"checks": [{**PYTHON_CHECK, "module": "../secret.csv"}]},
        {"checks": [{"type": "number", "label": "a", "truth": {"csv": "../secret.csv", "sum": "a"}}]},
        {"examples": [{"answer": "a", "files": {"../x": ""}}]},
    ],
)
def test_no_path_leads_outside(tmp_path, case):
    write(tmp_path / "secret.csv", "a\n1\n")
    assert codes(review_case(tmp_path, **case).errors) == ["outside-path"]


@pytest.mark.parametrize("entry", ["evals/data/out.csv", "evals/data"])
def test_no_link_leads_outside(tmp_path, entry):
    skill = make_skill(tmp_path, None, {"evals/data/in.csv": ""})
    link(skill / "evals/data/out.csv", write(tmp_path / "secret.csv", "a"))
    found = review_case(tmp_path, inputs=[entry])
    assert (codes(found.errors), names(found)) == (["outside-path"], [])


def test_a_link_inside_keeps_its_name_and_a_loop_is_refused(tmp_path):
    skill = make_skill(tmp_path, None, {"data/real.csv": ""})
    link(skill / "alias.csv", skill / "data/real.csv")
    assert names(review_case(tmp_path, inputs=["alias.csv"])) == ["alias.csv"]
    link(skill / "data/again", skill / "data")
    assert codes(review_case(tmp_path, inputs=["data"]).errors) == ["bad-path"]


def test_runs_never_get_the_set_or_any_case_s_modules(tmp_path):
    cases = [{**PLAIN_CASE, "files": ["evals"]}, {"prompt": "Other", "checks": [PYTHON_CHECK]}]
    found = review_set(tmp_path, {"evals": cases, "site": "evals"}, FULL_SET_FILES)
    assert names(found) == ["evals/q3.csv", "evals/site/index.html"]
    assert [page.name for page in found.suite.site] == ["q3.csv", "site/index.html"]
    assert "key-as-input" in codes(found.warnings)


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ({"prompt": " "}, "no-prompt"),
        ({"expectations": [], "expected_output": " "}, "no-items"),
        ({"checks": [{"id": "e1", "type": "json"}]}, "duplicate-id"),
        ({"inputs": ["nowhere.csv"]}, "missing-file"),
        ({"inputs": [{"path": "Answer.md", "content": ""}]}, "reserved-name"),
        ({"inputs": [{"path": "a", "content": "1"}, {"path": "A", "content": "2"}]}, "name-collision"),
        ({"inputs": [{"path": "a", "content": ""}, {"path": "a/b", "content": ""}]}, "name-collision"),
        ({"expectations": [{"text": "a", "weight": -1}]}, "bad-value"),
        ({"expectations": [""]}, "bad-value"),
        ({"max_turns": 1.5}, "bad-value"),
        ({"checks": [{"type": "regex", "pattern": "("}]}, "bad-check"),
        ({"checks": [{"type": "regx"}]}, "bad-check"),
        ({"examples": [{"answer": "a", "fails": ["e9"]}]}, "bad-example"),
    ],
)
def test_errors_in_a_case(tmp_path, case, code):
    found = review_case(tmp_path, **case)
    assert [(problem.code, problem.case) for problem in found.errors] == [(code, 1)]


def test_ids_that_a_command_line_cannot_tell_apart_are_duplicates(tmp_path):
    assert codes(review_set(tmp_path, [{**PLAIN_CASE, "id": 1}, {**PLAIN_CASE, "id": "1"}]).errors) == ["duplicate-id"]


def test_with_a_rubric_every_item_needs_one_of_its_groups(tmp_path):
    found = review_set(tmp_path, {"evals": [PLAIN_CASE], "rubric": {"groups": {"facts": 1}}})
    assert codes(found.errors) == ["bad-group"]
    assert "empty-group" in codes(found.warnings)


def test_stray_keys_are_named_with_a_guess(tmp_path):
    found = review_case(tmp_path, expectatoins=["a"], _why="x", checks=[{"type": "regex", "pattern": "a", "absnet": 1}])
    assert messages(found, "ignored-key") == [
        "the key 'expectatoins' is ignored. Did you mean 'expectations'?",
        "item c1: the key 'absnet' is ignored. Did you mean 'absent'?",
    ]


def test_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "MAX_CASES", 1)
    monkeypatch.setattr(input_files, "MAX_FILES", 1)
    assert codes(review_case(tmp_path, {"d/a": "", "d/b": ""}, inputs=["d"]).errors) == ["too-large"]
    assert codes(review_case(tmp_path, expectations=["a"] * 1001).errors) == ["too-large"]
    with pytest.raises(BenchError, match="2 cases, and the limit is 1"):
        review_set(tmp_path, [PLAIN_CASE] * 2)
