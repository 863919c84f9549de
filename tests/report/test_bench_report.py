import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from benchkit import BOASTFUL, LATE, RIGHT, WRONG, answer_all, approve, ask, bench, cases, cli, make_skill
from conftest import ROOT
from page_kit import OUR_SCRIPT
from skill_bench.model import Flag
from skill_bench.report import report_text
from skill_bench.views import markdown

HOSTILE = '</script><img src=x onerror=alert(1)> | [a](javascript:b) ]]> \x1b[2J\x00 "caf\u00e9" \u2192'


def mixed(run):
    """Case 1: the skill is right, but boasts once. Case 2: both arms are right."""
    if run["case"] == 2:
        return f"{RIGHT} {run['id']}"
    return (
        f"{BOASTFUL if run['run'] == 2 else RIGHT} {run['id']}"
        if run["arm"] == "with_skill"
        else f"{WRONG} {run['id']}"
    )


def test_the_report_has_k_of_n_flaky_items_and_cases_that_do_not_separate(tmp_path):
    iteration = bench(make_skill(tmp_path, cases(2)), mixed)
    report = ask("report", iteration)
    (failure,) = report["failures"]
    assert (failure["case"], failure["item"], failure["flaky"]) == (1, "tone", True)
    assert failure["arms"] == {"with_skill": {"passed": 2, "of": 3}, "without_skill": {"passed": 3, "of": 3}}
    assert [case["arms"]["with_skill"]["pass_k"] for case in report["cases"]] == [0, 1]
    assert report["lift"]["estimate"] == pytest.approx((5 / 6 - 1 / 2) / 2)
    text = cli("report", iteration).out
    assert "flawless" in text.split("\n")[2] and "do not separate the arms: 2." in text
    suite = ElementTree.parse(iteration / "report.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")


def test_skill_creators_files_state_what_ran_and_leave_out_the_unknown(tmp_path):
    evals = [{**case, "id": name} for case, name in zip(cases(2), ("first", 7))]
    iteration = bench(make_skill(tmp_path, evals), options=["--runs", 2])
    benchmark = json.loads((iteration / "benchmark.json").read_bytes())
    assert benchmark["metadata"]["runs_per_configuration"] == 2 and benchmark["metadata"]["evals_run"] == [1, 2]
    assert list(benchmark["run_summary"]) == ["with_skill", "without_skill", "delta"]
    assert benchmark["run_summary"]["delta"] == {"pass_rate": "+0.50"}
    assert not list(iteration.rglob("timing.json")) and len(list(iteration.rglob("eval_metadata.json"))) == 6
    grading = json.loads((iteration / "eval-02-7/without_skill/run-2/grading.json").read_bytes())
    assert grading["summary"] == {"passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.ids, self.links = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.ids.add(dict(attrs).get("id"))
        self.links += [value for key, value in attrs if key in ("href", "src")]


def test_users_text_stays_text_in_every_view(tmp_path):
    skill = make_skill(tmp_path, cases(1, name=HOSTILE, expectations=[f"{LATE} {HOSTILE}"]))
    grade = {"verdict": "fail", "quote": HOSTILE, "reason": HOSTILE + "\ud800"}
    iteration = bench(skill, lambda run: f"{RIGHT} {HOSTILE}", lambda *_: grade)
    page = Page((iteration / "report.html").read_text("utf-8").replace(f"<script>{OUR_SCRIPT}</script>", "", 1))
    assert not page.tags & {"script", "img", "link"}
    assert all(
        link[1:] in {*page.ids, "back"} if link[0] == "#" else (iteration / link).is_file() for link in page.links
    )
    assert "onerror" in ElementTree.parse(iteration / "report.xml").find(".//failure").text
    written = (iteration / "report.md").read_text("utf-8")
    assert "<" not in written and "[a](" not in written
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in written.splitlines() if line.startswith("| case")} == {6}
    assert not re.search("[\x00\x1b]", written + cli("report", iteration).out)


@pytest.mark.parametrize(
    ("text", "escaped"), [("with_skill", "with_skill"), ("_a_ *b*", r"\_a\_ \*b\*"), ("1. a", r"1\. a")]
)
def test_markdown_is_escaped_only_where_it_would_act(text, escaped):
    assert markdown.escape(text) == escaped


def test_output_survives_an_ascii_console(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1)))
    answer_all(iteration, lambda run: f"{RIGHT} flawless \u2192 \U0001f680")
    cli("check", iteration)
    env = {**os.environ, "PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/bench.py", "report", iteration], env=env, capture_output=True
    )
    assert done.returncode == 0 and b"\\u2192" in done.stdout


def test_equal_scores_on_different_items_still_separate_the_arms(tmp_path):
    iteration = bench(make_skill(tmp_path, cases(1)), lambda run: BOASTFUL if run["arm"] == "with_skill" else WRONG)
    (case,) = ask("report", iteration)["cases"]
    assert (case["lift"], case["separates"]) == (0, True)


def test_a_flag_that_every_run_raises_does_not_crowd_out_the_others():
    lines = report_text.flag_lines([*[Flag("not-honoured", "a limit")] * 30, Flag("identical-repeats", "a copy")])
    assert lines[-2:] == ["FLAG identical-repeats: a copy", "23 more are in report.json."]
