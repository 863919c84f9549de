"""The pages in a real browser: links, marks, keys, frames, hostile text, narrow screens, and no request."""

import os
import shlex
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import board_kit
from benchkit import WRONG, ask, bench, cases, cli, make_skill, write
from page_kit import REMARK, depot_bench, depot_skill, fix_and_rebench

IS_IN_VIEW = """element => {
    const box = element.getClientRects()[0];
    return Boolean(box) && element.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2));
}"""


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="the tests in a browser need `pip install playwright`")
    program = os.environ.get("CHROMIUM_BIN") or shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH, and CHROMIUM_BIN does not name it")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="module")
def depot(browser, tmp_path_factory):
    """The iterations before and after a fix."""
    skill = depot_skill(tmp_path_factory.mktemp("it's here"), 4)
    old = depot_bench(skill, 4)
    return old, fix_and_rebench(skill, old, 4)


@pytest.fixture
def visit(browser):
    """Opens a page. Afterwards, no script of ours may have failed."""
    contexts, errors = [], []

    def opened(path, width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []


def shown_runs(page):
    return page.locator(".run:visible > h3").all_inner_texts()


def wait_until_in_view(page, locator):
    page.wait_for_function(IS_IN_VIEW, arg=locator.element_handle())


def test_every_link_of_every_page_leads_somewhere(depot, visit):
    old, new = depot
    pages = {path.as_uri(): visit(path) for path in (old / "report.html", new / "report.html", new / "rebench.html")}
    ids = {uri: page.eval_on_selector_all("[id]", "all => all.map(each => each.id)") for uri, page in pages.items()}
    for uri, page in pages.items():
        assert len(ids[uri]) == len(set(ids[uri]))
        links = page.eval_on_selector_all("a:not([download])", "all => all.map(each => each.href)")
        reached = {link.replace("'", "%27").partition("#")[::2] for link in links}
        assert all(anchor in ("", "back", *ids[file]) for file, anchor in reached)
        assert {file for file, _ in reached} >= ({*pages} if "rebench" in uri else {(new / "rebench.html").as_uri()})


@pytest.mark.parametrize("has_script", [True, False])
def test_a_bugs_evidence_opens_its_run_at_the_marked_quote_beside_the_baseline(depot, visit, has_script):
    page = visit(depot[0] / "report.html", java_script_enabled=has_script)
    assert page.locator(".lines mark").all_inner_texts()[:2] == [
        "Call a good week flawless.",
        "Count returns as shipped, and",
    ]
    page.get_by_role("link", name="case 4 run 2 failed tone").click()
    assert sorted(shown_runs(page)) == ["with_skill, run 2", "without_skill, run 1"]
    marks = page.locator(".candidate:visible mark.fail")
    assert "".join(marks.all_text_contents()) == "In all, a flawless week."
    assert marks.first.evaluate(IS_IN_VIEW)
    task = page.locator(".task:visible").inner_text()
    assert all(words in task for words in ("How did depot 4 do?", "leaves 412", "Farflung"))


def test_keys_step_through_the_runs_and_escape_returns_to_the_same_place(depot, visit):
    page = visit(depot[0] / "report.html")
    chip = page.locator(".grid .chip").first
    chip.focus()
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    page.wait_for_selector(".sheet:focus")
    page.mouse.move(600, 300)
    page.mouse.wheel(0, 50_000)
    page.keyboard.press("ArrowRight")
    page.wait_for_selector(".run:target > h3:text('with_skill, run 2')")
    for _ in range(6):
        page.keyboard.press("Shift+ArrowRight")
    wait_until_in_view(page, page.locator(".run:target mark.fail", has_text="flawless"))
    page.keyboard.press("Escape")
    page.wait_for_selector(".grid .chip:focus")
    assert place > 0 and (shown_runs(page), page.evaluate("scrollY")) == ([], place)


def test_a_page_that_is_sent_alone_still_shows_the_files(depot, visit, tmp_path):
    page = visit(Path(shutil.copy(depot[0] / "report.html", tmp_path)))
    page.get_by_role("link", name="worked round it").click()
    run = page.locator(".candidate:visible")
    assert run.locator("mark:target").inner_text() == REMARK
    assert run.locator("img").evaluate("picture => picture.naturalWidth") == 300
    assert run.frame_locator("iframe[sandbox]").locator("h1").inner_text() == "Depot summary"
    assert run.locator("iframe[src^='blob:']").count() == 1
    assert run.locator(".file td").all_inner_texts() == ["shipped", "412", "returned", "488"]


def test_the_copied_command_overrules_that_grade(visit, tmp_path):
    iteration = bench(make_skill(tmp_path / "it's here", cases(1)), lambda run: WRONG)
    page = visit(iteration / "report.html", permissions=["clipboard-read", "clipboard-write"])
    page.locator(".grid .chip").nth(1).click()
    page.locator(".run:target summary", has_text="Overrule").click()
    page.locator(".run:target button:visible").click()
    page.wait_for_selector("button:text('Copied')")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))[1:]
    assert "reason" in cli(*words, expect=2).err
    done = ask(*words[:-1], "Returns count here")
    assert (done["run"], done["item"], done["verdict"]) == (2, "count", "pass")
    page.reload()
    shown = page.locator(".run:target").inner_text()
    assert "Returns count here" in shown and "the true value is 412" in shown


def test_hostile_answers_and_files_run_nothing_and_request_nothing(visit, tmp_path):
    connections = []

    class Listener(HTTPServer):
        def verify_request(self, request, address):
            connections.append(address)
            return False

    with Listener(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        hostile = (
            f"<p id=seen>Seen</p><script>seen.textContent='Ran';top.ran=1;fetch('{url}')</script><img src={url}"
            f" onerror='top.ran=1'><link rel=preconnect href={url}><meta http-equiv=refresh content='0;url={url}'>"
            f"<iframe src={url}></iframe><style>@import '{url}';p{{background:url({url})}}</style><a href={url}>Go</a>"
        )

        def answer(run):
            write(Path(run["folder"], "page.html"), hostile)
            write(
                Path(run["folder"], "plot.svg"), f"<svg xmlns='http://www.w3.org/2000/svg'><image href='{url}'/></svg>"
            )
            return f"{WRONG} </pre></template>{hostile} ![a]({url}) [b](javascript:top.ran=1)"

        page = visit(bench(make_skill(tmp_path, cases(1)), answer) / "report.html")
        page.locator(".grid .chip").first.click()
        frame = page.frame_locator(".run:target iframe")
        frame.locator("a").click(force=True)
        page.wait_for_timeout(500)
        assert frame.locator("#seen").inner_text() == "Seen" and page.evaluate("window.ran") is None
        assert hostile in page.locator(".run:target > .pane").inner_text()
        assert page.locator(".pane a").count() == 0 and connections == []
        server.shutdown()


def test_on_a_phone_nothing_is_wider_than_the_screen_and_a_boards_verdicts_show(depot, visit, tmp_path):
    names = [f"house-survey-professional-edition-{number}" for number in (1, 2)]
    approval = board_kit.enter(board_kit.make_key(tmp_path), board_kit.make_roster(tmp_path, *names))
    board, _ = board_kit.play(approval, {names[0]: [8, 8, 7], names[1]: [3, 4, 2], "without_skill": [2, 3, 2]})
    cli("report", depot[0], "--share", tmp_path / "public")
    for path in (depot[0] / "report.html", depot[1] / "rebench.html", tmp_path / "public/index.html"):
        assert visit(path, 390).evaluate("document.documentElement.scrollWidth") == 390
    page = visit(board / "board.html", 390)
    assert page.get_by_role("link", name="beats the baseline").evaluate(IS_IN_VIEW)
    assert set(names) <= set(page.locator(".plot > span").all_inner_texts())
    page.get_by_role("link", name="run 3").first.click()
    page.wait_for_selector(f".run:target > h3:text('{names[0]}, run 3')")
