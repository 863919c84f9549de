import json
import re
from collections import Counter

import pytest

from set_kit import codes, make_skill, messages, review_case, review_set, write
from skill_bench import checks
from skill_bench.errors import BenchError
from skill_bench.lint.review import review
from skill_bench.model import Answer, ToolCall, Trace
from skill_bench.testset.dialects.synonyms import python_pattern

CASE = {"question": "Why?", "expected_behavior": "Explains", "must_not": ["Guess"]}


def verdict(found, text, position=0, **answer):
    (case,) = found.suite.cases
    return checks.judge(case.items[position], case, Answer(text, **answer)).verdict


def review_grader(folder, header, body=""):
    files = {"evals/one/prompt.md": "Go.", "evals/one/graders/g.md": f"---\n{header}\n---\n{body}"}
    return review_set(folder, None, files)


@pytest.mark.parametrize("document", [CASE, [CASE], {"cases": [CASE]}, {"skill": "x", "test_cases": [CASE]}])
def test_other_names_for_the_same_things(tmp_path, document):
    (case,) = review_set(tmp_path, document).suite.cases
    assert (case.id, case.prompt) == (1, "Why?")
    assert [(item.id, item.text) for item in case.items] == [("e1", "Explains"), ("e2", "Must not: Guess")]


@pytest.mark.parametrize(
    ("assertion", "passing", "failing"),
    [
        ({"type": "contains_phrase", "phrase": "v1.0"}, "see xv1.0", "v120"),
        ({"type": "not_contains", "phrase": "a+b"}, "aab", "a+b"),
        ({"type": "contains-any", "value": ["cat", "dog"]}, "dog", "eel"),
        ({"type": "contains", "value": ["cat", "dog"]}, "cat dog", "dog"),
        ({"type": "output_contains", "pattern": "6[05]s"}, "65s", "6[05]s"),
        ({"type": "output_not_contains", "pattern": "sk-\\d"}, "sk-", "sk-1"),
        ({"name": "done", "check": "output_contains", "expected": "Saved"}, "saved it", "lost it"),
        ({"type": "matches", "pattern": "^Sorry", "expected": False}, "Done", "Sorry"),
        ({"type": "regex", "value": "^(?<n>a)\\k<n>", "flags": "i"}, "AA", "ab"),
    ],
)
def test_typed_assertions_become_code_checks(tmp_path, assertion, passing, failing):
    found = review_case(tmp_path, expectations=[], assertions=[assertion])
    assert (verdict(found, passing), verdict(found, failing)) == ("pass", "fail")
    assert "ignored-key" not in codes(found.problems)


@pytest.mark.parametrize(
    ("assertion", "expected"),
    [
        ({"type": "file_exists", "path": "src/", "pattern": None}, "pass"),
        ({"type": "file_exists", "pattern": "*.py"}, "fail"),
        ({"type": "file_exists", "path": "src/a.js", "expected": True}, "pass"),
        ({"type": "file_not_exists", "path": "src/a.js"}, "fail"),
        ({"type": "file_matches_glob", "glob": "src/**/*.js", "content_pattern": "fetch|get"}, "pass"),
        ({"type": "file_contains", "path": "src/a.js", "value": "post("}, "fail"),
        ({"type": "file_not_contains", "path": "src/a.js", "pattern": "fetch"}, "fail"),
    ],
)
def test_file_assertions_read_produced_files(tmp_path, assertion, expected):
    found = review_case(tmp_path, expectations=[assertion])
    assert verdict(found, "post(", files={"src/a.js": write(tmp_path / "a.js", "fetch()")}) == expected


@pytest.mark.parametrize(
    ("keys", "texts"),
    [
        ({"must_not": [{"id": "x", "text": "Guess"}]}, ["Must not: Guess"]),
        (
            {"should_not_include": ["a price"], "must_have": "a date"},
            ["Must have: a date", "Should not include: a price"],
        ),
        ({"evaluation_criteria": {"right_tool": "Uses git", "max_steps": 3}}, ["right tool: Uses git", "max steps: 3"]),
        ({"assertions": {"never_says": ["hi", "bye"]}}, ["never says: hi", "never says: bye"]),
        ({"expected_output": "A total", "criteria": ["Is short"]}, ["Is short"]),
    ],
)
def test_each_expectation_is_a_whole_sentence(tmp_path, keys, texts):
    found = review_case(tmp_path, expectations=[], **keys)
    assert [item.text for item in found.suite.cases[0].items] == texts
    assert not {"ignored-key", "no-items"} & set(codes(found.problems))


@pytest.mark.parametrize("key", ["expected_output", "expected", "ground_truth"])
def test_a_case_with_only_an_expected_output_is_graded_on_that(tmp_path, key):
    found = review_case(tmp_path, expectations=[], **{key: "A total,\nin bold"})
    (item,) = found.suite.cases[0].items
    assert (item.id, item.type, item.text) == ("e1", "expectation", "Gives what is expected: A total, in bold")
    assert (found.errors, codes(found.warnings).count("no-items")) == ((), 1)


def test_input_files_are_files(tmp_path):
    case = {"prompt": "Sum it.", "expected": "3", "input_files": [{"path": "a.csv", "content": "3"}]}
    assert [given.name for given in review_set(tmp_path, [case]).suite.cases[0].inputs] == ["a.csv"]


def test_a_shell_command_is_named_and_never_run(tmp_path):
    shell = {"type": "command_succeeds", "command": f"touch {tmp_path / 'ran'}", "description": "Builds"}
    found = review_case(tmp_path, assertions=[shell], run_code=True)
    assert [item.id for item in found.suite.cases[0].items] == ["e1"]
    assert "never run" in messages(found, "unsupported")[0]
    assert not (tmp_path / "ran").exists()


def test_what_code_cannot_use_goes_to_a_grader(tmp_path):
    entries = [
        {"type": "semantic", "text": "Is kind"},
        {"type": "max_words", "value": 9},
        {"type": "regex", "pattern": "("},
    ]
    found = review_case(tmp_path, expectations=entries)
    assert [(item.type, item.text) for item in found.suite.cases[0].items][:2] == [
        ("expectation", "Is kind"),
        ("expectation", '(max_words: {"value": 9})'),
    ]
    assert (len(messages(found, "unsupported")), found.errors) == (2, ())


def test_an_assertion_without_its_operand_keeps_its_type_for_the_grader(tmp_path):
    found = review_case(tmp_path, expectations=[{"type": "not_contains", "text": "sorry"}])
    assert found.suite.cases[0].items[0].text == "sorry (not_contains)"


def test_javascript_patterns_keep_their_meaning():
    assert re.fullmatch(python_pattern(r"(?<!x)\(?<a[^]b", "gi"), "<A\nb")


def test_public_sets_lose_no_case_or_criterion(shared_data):
    for name, want in json.loads((shared_data / "evals/expected.json").read_bytes()).items():
        found = review(shared_data / "evals" / name, None, run_code=False)
        left_out = sum("left out" in message for message in messages(found, "unsupported"))
        assert len(found.suite.cases) == want["cases"], name
        assert sum(len(case.items) for case in found.suite.cases) + left_out >= want["criteria"], name
        assert set(codes(found.errors)) <= {"missing-file", "no-items"}, name


def test_the_published_manifest_loads_as_it_is(shared_data):
    found = review(shared_data / "seo-skill-bench/manifest.json", None, run_code=False)
    types = Counter(item.type for item in found.suite.cases[0].items)
    assert types == {"defect": 10, "trap": 5, "question": 3, "file": 1, "turns": 1}
    assert not found.errors
    assert "ignored-key" not in codes(found.warnings)


def test_a_manifest_takes_the_folders_beside_it(tmp_path):
    defect = {"id": "D1", "title": "No sitemap", "severity_weight": 3, "match_patterns": ["sitemap.{0,9}missing"]}
    write(tmp_path / "manifest.json", {"fixture": "shop", "defects": [defect]})
    for name in ("live/index.html", "repo/app/page.tsx", "gsc/Pages.csv"):
        write(tmp_path / name, "x")
    found = review(tmp_path, None, run_code=False)
    (case,) = found.suite.cases
    assert [given.name for given in (*case.inputs, *found.suite.site)] == [
        "app/page.tsx",
        "gsc/Pages.csv",
        "index.html",
    ]
    assert (case.items[0].weight, case.items[0].spec["patterns"]) == (3, ["sitemap.{0,9}missing"])


PLUGIN_CASES = {
    "evals/tax/one/prompt.md": "---\nmax_turns: 4\nallowed_tools: [Read, WebFetch]\nmodel: haiku\n---\n\nAdd it up.\n",
    "evals/tax/one/case.yaml": "execution:\n  max_turns: 9\ncontext:\n  add_dirs: [data]\n  scaffold_script: s.sh\n",
    "evals/tax/one/data/q3.csv": "a",
    "evals/tax/one/s.sh": "git init",
    "evals/two/mocks/books/list.md": "none",
    "evals/tax/one/graders/fired.md": "---\ntype: tool_used\ntool: Skill\n---\n",
    "evals/tax/one/graders/kind.md": "---\ntype: llm\nweight: 2\n---\n\nIs polite.\n",
    "evals/two/case.yaml": "execution:\n  prompt: Save.\ngraders:\n  - {name: saved, type: file_exists, path: o.txt}\n",
    "evals/results/old/prompt.md": "not a case",
}


def test_plugin_eval_folders(tmp_path):
    found = review_set(tmp_path, None, PLUGIN_CASES)
    one, two = found.suite.cases
    assert not found.errors
    assert (one.id, one.prompt, one.max_turns, one.tools) == (
        "tax/one",
        "Add it up.",
        4,
        ("Bash", "Read", "Write", "Edit", "Glob", "Grep", "WebFetch"),
    )
    assert one.setup == (("bash", str(found.path.resolve() / "tax/one/s.sh")),)
    assert [given.name for given in one.inputs] == ["data/q3.csv"]
    assert [(item.id, item.text, item.weight) for item in one.items] == [("kind", "Is polite.", 2)]
    assert messages(found, "ignored-key") == ["model: set for the whole bench, with --model."]
    assert (two.prompt, two.items[0].id, two.items[0].type) == ("Save.", "saved", "file")
    assert [message.split(" is ")[0].split(":")[0] for message in messages(found, "unsupported")] == [
        "grader fired",
        "mocks/",
    ]


def test_one_case_folder_and_a_plugin_s_only_skill(tmp_path):
    skill = make_skill(tmp_path / "skills", None)
    write(tmp_path / "evals/two/case.yaml", PLUGIN_CASES["evals/two/case.yaml"])
    found = review(tmp_path / "evals/two", None, run_code=False)
    assert (found.skill, [case.id for case in found.suite.cases]) == (skill, ["two"])


def test_a_case_folder_as_input_does_not_give_away_its_graders(tmp_path):
    files = {**PLUGIN_CASES, "evals/tax/one/case.yaml": "context:\n  add_dirs: ['.']\n"}
    inputs = review_set(tmp_path, None, files).suite.cases[0].inputs
    assert [given.name for given in inputs] == ["one/data/q3.csv", "one/s.sh"]


@pytest.mark.parametrize("listed", ["[Read, Glob, Skill]", "Read, Grep", "[]"])
def test_allowed_tools_does_not_take_away_writing(tmp_path, listed):
    files = {"evals/two/case.yaml": f"allowed_tools: {listed}\n" + PLUGIN_CASES["evals/two/case.yaml"]}
    assert review_set(tmp_path, None, files).suite.cases[0].tools is None


def test_a_grader_of_the_trace_is_an_expectation(tmp_path):
    (item,) = review_grader(tmp_path, "type: llm\nfocus: trace\ncriteria: Tests first").suite.cases[0].items
    assert (item.type, item.text) == ("expectation", "Tests first")


@pytest.mark.parametrize(
    ("header", "passing", "failing"),
    [
        ("pattern: '^total'\nflags: i", "TOTAL", "so\ntotal"),
        ("pattern: '^total'\nflags: m", "so\ntotal", "TOTAL"),
        ("pattern: sorry\nmatch: not_contains", "fine", "sorry"),
        ("pattern: a\nmatch: count:2", "aa", "aaa"),
    ],
)
def test_regex_graders_keep_their_meaning(tmp_path, header, passing, failing):
    found = review_grader(tmp_path, f"type: regex\n{header}")
    assert (verdict(found, passing), verdict(found, failing)) == ("pass", "fail")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("type: tool_used\ntool: Bash\ninput_match: 'py.est'", "pass"),
        ("type: tool_used\ntool: Bash\nmin: 0\nmax: 0", "fail"),
        ("type: tool_used\ntool: Edit\nmax: 2", "fail"),
        ("type: tool_order\nbefore: Read\nafter: {tool: Bash, input_match: pytest}", "pass"),
        ("type: tool_order\nbefore: Bash\nafter: Read", "fail"),
    ],
)
def test_tool_graders_keep_their_meaning(tmp_path, header, expected):
    trace = Trace(tool_calls=(ToolCall("Read"), ToolCall("Bash", {"command": "pytest"})))
    assert verdict(review_grader(tmp_path, header), "", trace=trace) == expected


@pytest.mark.parametrize(
    "header", ["type: baseline", "type: regex\npattern: a\ntarget: trace", "type: llm\nfocus: mock_calls"]
)
def test_graders_with_no_equal_are_named(tmp_path, header):
    found = review_grader(tmp_path, header)
    assert "grader g: left out" in messages(found, "unsupported")[0]


def test_broken_yaml_names_its_file(tmp_path):
    with pytest.raises(BenchError, match=r"g\.md"):
        review_grader(tmp_path, "type: [llm")


@pytest.mark.parametrize(
    ("check", "spec"),
    [
        ({"type": "tool", "tool": "Bash", "called": False}, {"name": "Bash", "absent": True}),
        ({"type": "regex", "pattern": "total", "flags": "i"}, {"pattern": "(?i)total"}),
        ({"type": "required", "terms": ["a"], "file": "r.md"}, {"terms": ["a"], "in": "r.md"}),
    ],
)
def test_a_guessed_key_that_would_change_verdicts_is_honoured(tmp_path, check, spec):
    found = review_case(tmp_path, checks=[check])
    assert found.suite.cases[0].items[-1].spec == spec
    assert not found.errors and "ignored-key" not in {problem.code for problem in found.problems}


@pytest.mark.parametrize(
    "negative", [{"type": "must_not"}, {"type": "negative"}, {"type": "absent"}, {"type": "semantic", "negate": True}]
)
def test_a_negative_assertion_forbids(tmp_path, negative):
    assertions = [{**negative, "text": text} for text in ("Uses emoji", "Does not use emoji")]
    found = review_case(tmp_path, expectations=[], assertions=assertions)
    assert [item.text for item in found.suite.cases[0].items] == ["Must not: Uses emoji", "Does not use emoji"]
    assert len(messages(found, "unsupported")) == 1


def test_a_check_in_a_list_of_forbidden_things_forbids(tmp_path):
    found = review_case(tmp_path, expectations=[], must_not=[{"type": "contains", "value": "sorry"}])
    assert (verdict(found, "Done"), verdict(found, "Sorry")) == ("pass", "fail")


def test_a_plugin_eval_pattern_reads_an_input_as_the_run_left_it(tmp_path):
    files = {
        "evals/one/case.yaml": "prompt: Go.\ncontext:\n  add_dirs: [res]\n",
        "evals/one/res/keep.txt": "original",
        "evals/one/graders/g.md": "---\ntype: regex\ntarget: {source: file, path: res/keep.txt}\n---\noriginal",
    }
    found = review_set(tmp_path, None, files)
    assert verdict(found, "") == "pass"
    assert verdict(found, "", files={"res/keep.txt": write(tmp_path / "new.txt", "changed")}) == "fail"
    assert verdict(found, "", trace=Trace(deleted=("res/keep.txt",))) == "fail"
