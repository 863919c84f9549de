"""What the pages hold, and what they must not. test_pages_in_chromium.py has how they behave."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

import board_kit
from benchkit import RIGHT, WRONG, answer_all, approve, ask, bench, cases, cli, make_skill, write
from page_kit import FAULTY, SOUND, chart, depot_bench, depot_skill, fix_and_rebench
from skill_bench.model import ToolCall
from skill_bench.report import addresses
from skill_bench.views import embedding, marks, prose
from skill_bench.views.redaction import Redactor
from skill_bench.workspace import codec
from skill_bench.workspace.iteration import Iteration


def read(path):
    return unescape(path.read_text("utf-8"))


def all_of(folder):
    return "".join(read(path) for path in folder.rglob("*") if path.is_file())


def overrule(iteration, *words):
    return ask("overrule", iteration, "--run", 1, "--reason", "I read it", *words)


def test_runs_past_the_limit_go_to_further_files_that_the_grid_links_to(tmp_path, monkeypatch):
    monkeypatch.setattr(addresses, "RUNS_IN_A_FILE", 13)
    iteration = bench(make_skill(tmp_path, cases(5)))
    grid = read(iteration / "report.html").partition("</main>")[0]
    links = re.findall(r'class="chip \w+" href="([^"#]*)#([^"]*)"', grid)
    assert len(set(links)) == 30 and {file for file, _ in links} == {"", "report-2.html", "report-3.html"}
    assert all(f'id="{anchor}"' in read(iteration / (file or "report.html")) for file, anchor in links)


def test_every_file_is_listed_and_what_is_cut_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "MAX_FILE_BYTES", 2000)

    def answer(run):
        for number in range(60):
            write(Path(run["folder"], f"note-{number}.txt"), f"Text of {number}.")
        write(Path(run["folder"], "large.png"), chart(1) + bytes(2000))
        write(Path(run["folder"], "rows.csv"), "n\n" + "7\n" * 510)
        return f"{RIGHT}\n\n" + "Vans left.\n" * 30_000 + "\nA flawless week."

    iteration = bench(make_skill(tmp_path, cases(1)), answer, options=["--quick"])
    write(next(iteration.rglob("outputs")).with_name("rendered") / "slide-1.png", chart(2))
    page = read(Path(ask("report", iteration)["html"]))
    assert all(f"Text of {number}." in page for number in range(60)) and page.count("data:image/png") == 1
    assert all(said in page for said in ("it is over", "10 more are not shown", "the first 200,000 are shown"))
    assert "A flawless week.</mark>" in page and "rendered/slide-1.png" in page


def test_tool_calls_show_but_no_secret_or_path(tmp_path):
    inputs = [{"path": ".env", "content": "PAY_TOKEN=made-up-111222"}]
    iteration = approve(make_skill(tmp_path / "a&b_c_", cases(1, files=inputs)), "--quick")
    answer_all(iteration, lambda run: f"flawless {run['folder']}/a.csv {iteration} {Path.home()}/b made-up-111222")
    cli("check", iteration)
    opened = Iteration(iteration)
    (run,) = opened.plan()
    calls = [
        ToolCall("Bash", {"command": f"ls {tmp_path}"}, True, f"No such crate in {opened.root}"),
        ToolCall("Read", {"file_path": "conf/id_rsa"}, result="made-up-key"),
    ]
    codec.save(iteration / run.result_dir / "calls.json", calls)
    opened.store_record(run, replace(opened.record(run.result_dir), has_calls=True), sync=False)
    cli("report", iteration, expect=None)
    page = read(iteration / "report.html")
    assert all(words in page for words in ("No such crate in WORKSPACE", "./a.csv", "~/b", "Read: withheld"))
    assert "made-up" not in page and tmp_path.name not in page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/work/runs/0123456789/a.csv", "./a.csv"),
        ("file:///home/ann/my%20skill/x", "file://SKILL/x"),
        ("~/.claude/projects/-home-ann-work/x", "~/.claude/projects/WORKSPACE/x"),
        (r'"a\n/home/ann/other"', r'"a\n.../other"'),
        ("at /var/folders/zz/T/sbw-a1b2c3d4/w/x", "at TEMP/w/x"),
        ("https://a.example/home/ann/work and /home/anna, /tmp/x", None),
    ],
)
def test_a_path_is_replaced_however_it_is_spelt(text, shown):
    if not Path("/home").is_absolute():
        pytest.skip("these are POSIX paths")
    assert Redactor({"/home/ann/work": "WORKSPACE", "/home/ann/my skill": "SKILL"})(text) == (shown or text)


@pytest.mark.parametrize(
    ("answer", "quote", "marked"),
    [
        ("| Total | **412** |\n|---|---|\n", "total | 412", "Total412"),
        ("It was 4120, and then 412.", "412", "412"),
        ("A & B <i> won, by far, today", "a & b <i> won ... today", "A & B <i> wontoday"),
        ("Do see our new [guide](http://a.example) for all of that", "Do see our new guide for all of that", "of that"),
    ],
)
def test_a_quote_is_marked_across_markdown(answer, quote, marked):
    drawn, placed = marks.apply(prose.render(answer), [marks.Mark(quote, "fail", "a")])
    assert unescape("".join(re.findall("<mark[^>]*>(.*?)</mark>", drawn))).endswith(marked) and placed == {"a"}
    assert "</mark>0" not in drawn and drawn.count('id="a"') == 1


def test_an_overrule_rebuilds_the_pages_that_rest_on_it_and_queues_no_run(tmp_path):
    skill = depot_skill(tmp_path, 2)
    old = depot_bench(skill, 2)
    new = fix_and_rebench(skill, old, 2)
    page = read(new / "rebench.html")
    assert f"+ {SOUND}" in page and "data:image/png" in page and "--confirm --item tone" in page
    plan = (new / "plan.json").read_bytes()
    done = overrule(new, "--case", 1, "--item", "e1", "--verdict", "fail")
    assert done["rebuilt"] == [str(new / "report.html"), str(new / "rebench.html")]
    report = read(new / "report.html")
    assert all(words in report for words in ("1 verdict overruled.", "I read it", "First graded by"))
    lift = re.search(r"a lift of (.*?\))", report)[1]
    assert lift in read(new / "rebench.html") and lift not in page and (new / "plan.json").read_bytes() == plan
    bug = next(each["id"] for each in ask("report", old)["bugs"] if each["title"] == "It boasts")
    assert str(old / "report.html") in ask("overrule", new, "--bug", bug, "--reason", "House style")["rebuilt"]
    assert "House style" in read(old / "report.html")


def test_the_page_for_buyers_states_what_weakens_it_and_holds_nothing_of_the_skill_or_key(tmp_path):
    iteration = depot_bench(depot_skill(tmp_path, 2), 2)
    overrule(iteration, "--case", 1, "--item", "count", "--verdict", "pass")
    cli("overrule", iteration, "--bug", ask("report", iteration)["bugs"][0]["id"], "--reason", "House style")
    shared = ask("report", iteration, "--share", tmp_path / "public")["shared"]
    page, badge = read(Path(shared)), read(tmp_path / "public/badge.svg")
    assert all(
        words in page for words in ("1 from a failure to a pass", "dismissed 1 bug", "Still open: 3 bugs", "95%")
    )
    assert Iteration(iteration).arm("with_skill").digest in page
    assert "not ready" in badge and "3 open bugs, 1 dismissed, 1 overruled" in badge
    private = ("depot", "Farflung", "flawless", "Returns", "Parcels", "I read it", "House", FAULTY, tmp_path.name)
    assert [words for words in private if words in all_of(tmp_path / "public")] == []


def test_a_smoke_test_or_a_second_try_cannot_pass_for_more(tmp_path):
    skill = make_skill(tmp_path, cases(1))
    bench(skill, lambda run: WRONG)
    iteration = approve(skill, "--smoke", "--no-reuse")
    answer_all(iteration, lambda run: RIGHT)
    cli("check", iteration)
    cli("report", iteration, "--share", tmp_path / "public")
    assert "smoke test, review" in read(tmp_path / "public/badge.svg")
    assert all(said in read(tmp_path / "public/index.html") for said in ("Smoke test", "benched 1 other time"))


def test_sharing_replaces_only_its_own_files_and_stays_out_of_the_workspace(tmp_path):
    iteration = bench(make_skill(tmp_path, cases(1)))
    mine = write(tmp_path / "site/index.html", "Mine")
    for folder in (iteration, iteration.parent / "public", tmp_path, mine.parent):
        assert "--share" in cli("report", iteration, "--share", folder, expect=2).err
    assert mine.read_text("utf-8") == "Mine"
    for _ in range(2):
        cli("report", iteration, "--share", tmp_path / "public")


def test_a_board_keeps_its_links_after_an_overrule_and_shares_only_receipts(tmp_path):
    approval = board_kit.enter(board_kit.make_key(tmp_path), board_kit.make_roster(tmp_path, "keen"))
    iteration, board = board_kit.play(approval, {"keen": [8, 8, 7], "without_skill": [2, 3, 2]})
    links = set(re.findall(r'href="report.html#([^"]+)', read(iteration / "board.html")))
    overrule(iteration, "--case", 1, "--arm", "keen", "--item", "roof", "--verdict", "fail")
    page, report = read(iteration / "board.html"), read(iteration / "report.html")
    assert "1 verdict overruled." in page and 'href="board.html"' in report
    assert len(links) == 6 and all(f"#{link}" in page and f'id="{link}"' in report for link in links)
    for verb in ("board", "report"):
        cli(verb, iteration, "--share", tmp_path / verb)
        shared = all_of(tmp_path / verb)
        assert board["entrants"][0]["digest"][:12] in shared and "1 overruled" in read(
            tmp_path / verb / "badges/keen.svg"
        )
        private = ("roof", "Survey the house", "Look closely", "mend first", "report.html", tmp_path.name)
        assert [words for words in private if words in shared] == []
