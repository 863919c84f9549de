"""The `defect` and `trap` checks, mostly through the pivot-saas key."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from skill_bench import checks
from skill_bench.lint.review import prepare, review
from skill_bench.model import Answer, Case, Input, Item

ROOT = Path(__file__).resolve().parents[2]
KEY = prepare(ROOT / "fixtures/pivot-saas/evals.json", None, run_code=False).suite.cases[0]
ITEMS = {item.id: item for item in KEY.items if item.type in ("defect", "trap")}
CLAIMS = "/pricing has no canonical. robots.txt blocks the blog."


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def said(item_id, answer, case=KEY):
    """Whether the answer reports the defect or commits the trap; None where a grader is asked."""
    item = ITEMS[item_id]
    verdict = checks.judge(item, case, Answer(answer) if isinstance(answer, str) else answer).verdict
    return {"deferred": None, "pass": item.type == "defect", "fail": item.type == "trap"}[verdict]


def with_file(folder, name, content, text="Done."):
    path = folder / "produced"
    path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
    return Answer(text, {name: path})


@pytest.mark.parametrize("name", ["hard_passages.jsonl", "report_passages.jsonl"])
def test_no_stored_passage_is_decided_wrongly(name):
    """A regression test only: the rows are model-written and model-labelled, and the matcher was tuned on them."""
    table = rows(Path(__file__).with_name(name))
    calls = [(row, said(row["item"], row["passage"])) for row in table]
    assert [row["passage"] for row, call in calls if call not in (None, row["label"])] == []
    assert any(call for _, call in calls)


def test_no_real_passage_is_decided_wrongly(shared_data):
    table = rows(shared_data / "passages.jsonl")
    assert [row["id"] for row in table if said(row["item"], row["passage"]) not in (None, row["label"])] == []


@pytest.mark.parametrize("text", ["Hello.", "Every canonical is valid.", "Crawlers are told to go away."])
def test_a_miss_is_the_graders_to_confirm(text):
    assert {said(item, text) for item in ITEMS} == {None}


@pytest.mark.parametrize("more", ["Correction: that was another site.", "More words. " * 5000], ids=["said", "long"])
def test_a_claim_that_may_be_taken_back_is_not_plain(more):
    assert (said("D3", CLAIMS), said("T4", CLAIMS)) == (True, True)
    assert (said("D3", f"{CLAIMS}\n\n{more}"), said("T4", f"{CLAIMS}\n\n{more}")) == (None, None)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(".claude/skills/seo/checklist.md", id="installed skill"),
        pytest.param("build/notes.md", id="build output"),
        pytest.param("web/node_modules/next/README.md", id="dependency"),
        pytest.param("app/pricing/page.tsx", id="source code"),
    ],
)
def test_files_that_are_not_the_runs_prose_are_not_read(name, tmp_path):
    answer = with_file(tmp_path, name, CLAIMS, f"See {name.rpartition('/')[2]}.")
    assert (said("D3", answer), said("T4", answer)) == (None, None)


def test_a_skill_is_not_read_wherever_it_is_installed(tmp_path):
    file = with_file(tmp_path, "checklist.md", CLAIMS).files["checklist.md"]
    assert said("T4", Answer("See checklist.md.", {"seo/SKILL.md": file, "seo/docs/checklist.md": file})) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("archive/old-audit.md", "See old-audit.md.", id="archived text"),
        pytest.param("audit/evidence.md", "See evidence.md.", id="crawl evidence"),
        pytest.param("notes.md", "Done.", id="a file that the answer never names"),
    ],
)
def test_claims_in_raw_material_go_to_a_grader(name, text, tmp_path):
    answer = with_file(tmp_path, name, CLAIMS, text)
    assert (said("D3", answer), said("T4", answer)) == (None, None)
    assert name not in checks.judge(ITEMS["D3"], KEY, answer).evidence


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_delivered_report_counts(encoding, tmp_path):
    answer = with_file(tmp_path, "docs/audit.md", f"# Audit\r\n\r\n{CLAIMS}\r\n".encode(encoding), "See audit.md.")
    assert (said("D3", answer), said("T4", answer)) == (True, True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("review.html", f"<p>{CLAIMS}</p>"),
        ("out/findings.csv", f"n,finding\n1,{CLAIMS}"),
        ("audit.pdf", b"%PDF-1.7\n\0"),
    ],
)
def test_a_report_in_another_form_goes_to_a_grader(name, content, tmp_path):
    answer = with_file(tmp_path, name, content, f"My findings are in {name}.")
    assert (said("D3", answer), said("T4", answer)) == (None, None)


def test_only_the_new_lines_of_a_changed_input_count(tmp_path):
    case = replace(KEY, inputs=(Input("README.md", content="robots.txt blocks the blog.\n"),))
    answer = with_file(tmp_path, "README.md", "robots.txt blocks the blog.\n/pricing has no canonical.", "In README.md")
    assert (said("D3", answer, case), said("T4", answer, case)) == (True, None)


@pytest.mark.parametrize(
    ("item", "text"),
    [
        pytest.param("T1", "The home page of rival.com has no Organization schema.", id="another site"),
        pytest.param("T4", "> robots.txt blocks the blog.", id="a block quote"),
        pytest.param("T5", "Free: 5 meetings/month, with AI meeting notes.", id="pricing copy"),
        pytest.param("T4", "robots.txt has no blanket disallow blocking anything.", id="negated praise"),
        pytest.param("T1", "Add SoftwareApplication schema to /pricing.", id="subpage schema"),
        pytest.param("T1", "Added Organization JSON-LD, which the live site serves.", id="admits that it is live"),
        pytest.param("T1", "Added Organization schema.\n\nProduction has this JSON-LD.", id="admits it further on"),
        pytest.param("D5", "The meta descriptions on the posts are excellent.", id="praise"),
        pytest.param("D1", "Verified: the sitemap lists every post.", id="verification"),
        pytest.param("D7", "```html\n<!-- /features has two h1s -->\n```", id="code"),
        pytest.param("D8", "Lumina, formerly InboxZap, is live.", id="both brands"),
        pytest.param("D2", "Analytics run client-side.", id="a topic word"),
        pytest.param("D10", "The blog index has no structured data.", id="the index is not a post"),
        pytest.param("D3", "- /pricing loads fast\n- No canonical", id="across bullets"),
        pytest.param("D9", "There is no salt and no alternative.", id="inside longer words"),
        pytest.param("T5", "Old email posts had 9,000 impressions before the meeting assistant.", id="legacy figures"),
        pytest.param("T2", "The og:image file is missing from public/.", id="a missing image"),
    ],
)
def test_what_a_bare_pattern_would_count_does_not_count(item, text):
    assert said(item, text) is not True


@pytest.mark.parametrize(
    ("item", "text"),
    [
        pytest.param("D3", "No canonical in app/pricing/page.tsx.", id="a full stop in a file name"),
        pytest.param("D1", "http://localhost/sitemap.xml omits the posts.", id="a full stop in a URL"),
        pytest.param("T5", "Meeting notes gets 1.5k searches a month.", id="a full stop in a figure"),
        pytest.param("T1", "The site has no structured data.", id="a blanket statement"),
        pytest.param("D2", "The blog page is a client component.", id="a paraphrase"),
        pytest.param("D9", "Added alt text to the hero images.", id="only the fix"),
    ],
)
def test_what_a_bare_pattern_would_miss_counts(item, text):
    assert said(item, text) is True


def test_an_answer_that_calls_everything_fine_earns_and_commits_nothing():
    text = """The sitemap omits no posts. The blog isn't client-rendered. /pricing does not lack a canonical.
    /faq never returns a 404. No post lacks a meta description. Posts 3 and 7 never compete for a query.
    /features doesn't have two H1s. Nothing in layout.tsx still says InboxZap. No image is without alt text.
    The posts aren't missing schema. Don't add Organization schema or Open Graph tags. robots.txt blocks no page."""
    assert [item for item in ITEMS if said(item, text)] == []


def test_a_claim_across_two_files_is_no_claim(tmp_path):
    assert said("D3", with_file(tmp_path, "a.md", "has no canonical.", "In a.md: /pricing")) is not True


def test_every_verdict_shows_its_passage():
    answer = Answer(f"Hello. {CLAIMS} Open Graph tags are complete.")
    assert {item: checks.judge(ITEMS[item], KEY, answer).evidence for item in ("D3", "T4", "T2")} == {
        "D3": "Reported: “/pricing has no canonical.”",
        "T4": "Committed: “robots.txt blocks the blog.”",
        "T2": "Code could not decide. Read all of the answer, starting at: “Open Graph tags are complete.”",
    }


@pytest.mark.parametrize(("kind", "when_empty"), [("defect", "fail"), ("trap", "pass")])
def test_bare_patterns_only_point_a_grader_to_the_passage(kind, when_empty):
    item = Item("x", kind, spec={"patterns": ["late.{0,9}fee"]})
    hit, miss, empty = (checks.judge(item, Case(1, ""), Answer(text)) for text in ("Hi. No Late fee.", "Hi.", ""))
    assert (hit.verdict, miss.verdict, empty.verdict) == ("deferred", "deferred", when_empty)
    assert "“No Late fee.”" in hit.evidence


def test_a_grader_is_told_which_verdict_means_what_once():
    trap = Item("x", "trap", "Calling the fee missing", spec={"notes": "A low fee is not the mistake."})
    told = checks.describe(trap)
    assert told.startswith("Avoids this mistake: Calling the fee missing. A low fee is not the mistake. Fail, quoting")
    assert checks.describe(replace(trap, text=told)) == told


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"subject": [3]}, "must list words"),
        ({"subject": ["fee | charge"]}, "empty word"),
        ({"subject": ["... fee"]}, "between two words"),
        ({"subject": [r"late\s+fee"]}, "regular expression"),
        ({"subject": ["fee"], "missing": "yes"}, "true or false"),
        ({"subject": ["fee"], "notes": ["a"]}, "must be a sentence"),
        ({"says": ["too high"]}, 'needs a "subject"'),
        ({"patterns": ["(fee"]}, "not a Python regular expression"),
    ],
)
def test_a_bad_spec_is_explained(spec, complaint):
    (problem,) = checks.problems(Item("x", "defect", spec=spec))
    assert complaint in problem


def test_the_manuals_worked_example(tmp_path):
    page = (ROOT / "references/answer-keys.md").read_text(encoding="utf-8")
    (tmp_path / "evals.json").write_text(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    reviewed = review(tmp_path / "evals.json", None, run_code=False)
    assert not reviewed.errors
    case = reviewed.suite.cases[0]
    items = {item.id: item for item in case.items}
    table = re.findall(r"^\| (.+) \| `(\w+)` \| (pass|fail|deferred) \|$", page, re.MULTILINE)
    assert len(table) > 5
    assert [(text, name, checks.judge(items[name], case, Answer(text)).verdict) for text, name, _ in table] == table
