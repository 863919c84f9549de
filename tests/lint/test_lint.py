import random

import pytest

from set_kit import PLAIN_CASE, codes, messages, review_case, review_set
from skill_bench.lint import duplicates
from skill_bench.model import Case, Input

TOTAL = {"id": "total", "type": "number", "label": "total", "truth": 7315}
TONE = {"id": "tone", "type": "forbidden", "terms": ["guarantee"]}
MINE = {"id": "mine", "type": "python", "module": "evals/mine.py", "function": "ok"}


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ({"expectations": [], "checks": [TONE]}, "passes-empty"),
        ({"expectations": ["Does not invent a figure"], "checks": [TONE]}, "passes-empty"),
        ({"expectations": [], "checks": [{"type": "required", "terms": ["we do"]}]}, "passes-empty"),
        ({"expectations": [], "checks": [{"type": "tool", "name": "Bash", "absent": True}]}, "passes-empty"),
        ({"prompt": "Use ledger-digest on this."}, "prompt-leak"),
        ({"prompt": "Try the Ledger Digest skill."}, "prompt-leak"),
        ({"prompt": "Is it $7,315?", "checks": [TOTAL]}, "prompt-leak"),
        ({"replies": ["It is 7315"], "checks": [TOTAL]}, "prompt-leak"),
        ({"prompt": "Please: open with the grand total in bold; then list each region."}, "prompt-leak"),
        ({"inputs": ["SKILL.md"]}, "skill-as-input"),
        ({"prompt": "Write it to out/Summary.md."}, "refused-name"),
        ({"checks": [{"type": "file", "path": "report.md"}]}, "refused-name"),
        ({"checks": [{**TONE, "in": "findings.md"}]}, "refused-name"),
        ({"prompt": "Read evals/a.csv.", "inputs": [{"path": "a.csv", "content": ""}]}, "input-path"),
        ({"prompt": "Audit {SITE_URL}"}, "no-site"),
        ({"user": "Ann, who knows the rate"}, "needs-run"),
        ({"tools": []}, "needs-run"),
        ({"mcp": {"a": {"command": "b"}}}, "needs-run"),
        ({"max_turns": 3}, "needs-run"),
        ({"checks": [{"type": "tool", "name": "Bash"}]}, "needs-run"),
    ],
)
def test_warnings(tmp_path, case, code):
    assert (code, 1) in [(problem.code, problem.case) for problem in review_case(tmp_path, **case).warnings]


@pytest.mark.parametrize(
    "case",
    [
        {"checks": [TONE]},
        {"expectations": [], "checks": [TOTAL, TONE]},
        {"expectations": ["Does not guess, and asks which quarter is meant"]},
        {"prompt": "I need a ledger digest from ledger-digest.csv"},
        {"prompt": "Top 3 regions?", "checks": [{**TOTAL, "truth": 3}]},
        {"prompt": "Shorten report.md", "inputs": [{"path": "report.md", "content": "x"}]},
        {"prompt": "Save q3-report.md", "checks": [{"type": "file", "path": "report.md", "absent": True}]},
    ],
)
def test_no_false_alarms(tmp_path, case):
    assert [problem for problem in review_case(tmp_path, **case).problems if problem.case] == []


def test_a_set_with_a_trap_and_enough_runs_is_clean(tmp_path):
    prompts = ["Sum it up", "what sold best", "Any refunds?", "q3 vs q2 pls", "brief the board", "Is March odd?"]
    cases = [{"prompt": prompt, "expectations": list("abcde")} for prompt in prompts]
    assert codes(review_set(tmp_path, cases).problems) == ["nothing-checked", "no-trap"]
    cases[0]["checks"] = [TONE]
    assert codes(review_set(tmp_path, cases).problems) == ["no-trap"]
    cases[0]["kind"] = "trap"
    assert codes(review_set(tmp_path, cases).problems) == []
    assert codes(review_set(tmp_path, cases, runs=1).problems) == ["few-runs"]
    assert codes(review_set(tmp_path, cases[:3]).problems) == ["few-runs"]


@pytest.mark.parametrize(
    ("answer", "fails", "said"),
    [
        ("Total: 7,315", [], []),
        ("Total: 1. We guarantee it.", ["total", "tone", "e1"], []),
        ("Total: 7,315", ["total"], ["example 1: total is in 'fails', but passes"]),
        ("Total: 1. We guarantee it.", ["total"], ["example 1: tone fails"]),
    ],
)
def test_examples_must_get_their_stated_verdicts(tmp_path, answer, fails, said):
    found = review_case(tmp_path, checks=[TOTAL, TONE], examples=[{"answer": answer, "fails": fails}])
    assert [problem.message.split(".")[0] for problem in found.errors] == said


def test_an_example_s_files_are_its_produced_files(tmp_path):
    examples = [{"answer": "Saved.", "files": {"out/a.txt": "hi"}}, {"answer": "Saved.", "fails": ["c1"]}]
    assert not review_case(tmp_path, checks=[{"type": "file", "path": "a.txt"}], examples=examples).errors


def test_an_example_that_code_cannot_decide_is_a_warning(tmp_path):
    found = review_case(tmp_path, checks=[{"type": "tool", "name": "Bash"}], examples=[{"answer": "", "fails": ["c1"]}])
    assert "example-undecided" in codes(found.warnings)
    assert not found.errors


def test_python_checks_are_tried_only_when_allowed(tmp_path):
    files = {"evals/mine.py": f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef ok(answer): return True\n"}
    case = {"expectations": [], "checks": [MINE], "examples": [{"answer": "bad", "fails": ["mine"]}]}
    assert not review_case(tmp_path, files, **case).errors
    assert not (tmp_path / "ran").exists()
    tried = review_case(tmp_path, files, run_code=True, **case)
    assert {"passes-empty", "example-mismatch"} <= set(codes(tried.problems))


@pytest.mark.parametrize(("source", "said"), [("def oks(answer): ...", "Did you mean 'oks'"), ("def ok(", "line 1")])
def test_a_broken_module_shows_without_running_it(tmp_path, source, said):
    assert said in messages(review_case(tmp_path, {"evals/mine.py": source}, checks=[MINE]), "bad-check")[0]


def test_a_check_that_crashes_on_an_empty_answer_is_found(tmp_path):
    files = {"evals/mine.py": "def ok(answer): return answer.split()[0] == 'a'"}
    found = review_case(tmp_path, files, checks=[MINE], run_code=True)
    assert "IndexError" in messages(found, "check-crashes")[0]


def test_near_duplicates_are_named(tmp_path):
    prompts = ["Sum up the ledger for my boss, please.", "What sold best?", "sum up the ledger for my boss"]
    found = review_set(tmp_path, [{**PLAIN_CASE, "prompt": prompt} for prompt in prompts])
    assert [(problem.case, "case 1" in problem.message) for problem in found.problems if problem.case] == [(3, True)]


def test_one_prompt_on_other_inputs_is_real_spread():
    cases = [Case(n, "Sum it up.", inputs=(Input("a.csv", content=str(n)),)) for n in range(2)]
    assert list(duplicates.near_duplicates(cases)) == []


def test_planted_twins_are_found_with_few_comparisons(monkeypatch):
    rng = random.Random(6)
    prompts = [
        f"please sum up the sales in {' '.join(f'w{rng.randrange(999)}' for _ in range(12))}" for _ in range(1000)
    ]
    cases = [Case(n, prompt) for n, prompt in enumerate([*prompts, *(f"{prompt} thanks" for prompt in prompts[:200])])]
    compared, is_alike = [], duplicates._is_alike
    monkeypatch.setattr(duplicates, "_is_alike", lambda *pair: compared.append(pair) or is_alike(*pair))
    pairs = [(case.id, twin.id) for case, twin in duplicates.near_duplicates(cases)]
    assert pairs == [(1000 + n, n) for n in range(200)]
    assert len(compared) < 32 * len(cases)


def test_a_failure_that_code_defers_is_left_to_test_the_graders(tmp_path):
    examples = [{"answer": "Churn is 73.4%.", "fails": ["c1"]}]
    found = review_case(tmp_path, checks=[{"type": "grounded"}], examples=examples)
    assert "example-undecided" not in codes(found.warnings) and not found.errors


@pytest.mark.parametrize(("borrowed", "warnings"), [(12, 0), (20, 1)])
def test_a_few_chinese_words_in_common_are_no_leak(tmp_path, borrowed, warnings):
    method = "先用粗体写出总额然后按从大到小的顺序列出每个地区"
    files = {"SKILL.md": f"---\nname: ledger-digest\ndescription: Sums.\n---\n{method}"}
    found = review_set(tmp_path, [{**PLAIN_CASE, "prompt": f"你好 {method[:borrowed]}"}], files)
    assert [method[:borrowed] in message for message in messages(found, "prompt-leak")] == [True] * warnings


@pytest.mark.parametrize(
    ("check", "named"),
    [
        ({"type": "regex", "pattern": "\bTODO\b"}, "backspace"),
        ({"type": "json", "schema": {"pattern": "\ba"}}, "backspace"),
        ({"type": "file", "path": "answer.md"}, "the answer itself"),
        ({**TONE, "in": "./answer.md"}, "the answer itself"),
    ],
)
def test_a_check_that_could_never_work_is_refused(tmp_path, check, named):
    assert named in messages(review_case(tmp_path, checks=[check]), "bad-check")[0]


def test_text_that_stands_in_for_a_workbook_does_not_block_a_set(tmp_path):
    example = {"answer": "Done.", "files": {"a.xlsx": "a,b"}}
    found = review_case(tmp_path, checks=[{"type": "file", "path": "*.xlsx"}], examples=[example])
    assert not found.errors
    assert "example-undecided" in codes(found.warnings)
