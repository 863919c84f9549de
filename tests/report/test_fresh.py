import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchkit import COUNT, SKILL_MD, TONE, approve, ask, cases, cli, make_skill, write
from skill_bench.model import Case
from skill_bench.report.links import links_in

FROM_CSV = {**COUNT, "truth": {"csv": "evals/depot.csv", "sum": "parcels"}}
FROM_PYTHON = {**COUNT, "truth": {"module": "evals/truth.py", "function": "count"}}


@pytest.fixture
def skill(tmp_path):
    folder = make_skill(tmp_path, cases(1, checks=[FROM_CSV, TONE], files=["evals/depot.csv"]))
    write(folder / "evals/depot.csv", "day,parcels\nMon,400\nTue,12\n")
    return folder


def stale(iteration, *options):
    return [(each["subject"], each["message"]) for each in ask("fresh", iteration, *options, expect=1)["stale"]]


def test_untouched_files_are_fresh_and_nothing_is_written(skill):
    iteration = approve(skill)
    before = sorted(skill.parent.rglob("*"))
    assert ask("fresh", iteration) == {"fresh": True, "stale": [], "unchecked": []}
    assert sorted(skill.parent.rglob("*")) == before


def test_a_changed_input_and_the_true_value_that_follows(skill):
    iteration = approve(skill)
    write(skill / "evals/depot.csv", "day,parcels\nMon,400\nTue,20\n")
    changed, truth = stale(iteration)
    assert changed == ("input", "depot.csv changed")
    assert truth[0] == "truth" and "was 412 and is now 420" in truth[1]


def test_a_changed_skill(skill):
    iteration = approve(skill, "--runs", 2)
    write(skill / "SKILL.md", SKILL_MD.replace("name: parcel-notes", "name: parcels"))
    (skill / "scripts/count_boxes.py").rename(skill / "scripts/count.py")
    messages = ["SKILL.md changed", "scripts/count.py is new", "scripts/count_boxes.py is gone"]
    assert stale(iteration) == [("skill", message) for message in messages]
    assert cli("fresh", iteration, expect=1).out.rstrip().endswith("--runs 2")


def test_a_changed_set(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(2)))
    first, _, third = cases(3)
    make_skill(tmp_path, [{**first, "prompt": "And now?", "checks": [COUNT, {**TONE, "terms": ["best"]}]}, third])
    got = [(each["case"], each["message"]) for each in ask("fresh", iteration, expect=1)["stale"]]
    assert got == [(1, "its prompt changed"), (1, "item tone changed"), (2, "it was removed"), (3, "it is new")]


def test_originals_that_are_gone_are_stale_and_no_error(skill):
    iteration = approve(skill)
    (skill / "evals/depot.csv").unlink()
    assert ("input", "depot.csv is gone") in stale(iteration)
    shutil.rmtree(skill)
    assert [subject for subject, _ in stale(iteration)] == ["set", "skill"]


def test_only_approved_python_recomputes_a_true_value(tmp_path):
    skill = make_skill(tmp_path, cases(1, checks=[FROM_PYTHON]))
    ledger = write(tmp_path / "ledger", "412")
    module = write(skill / "evals/truth.py", f"def count():\n    return int(open({str(ledger)!r}).read())\n")
    iteration = approve(skill)
    assert ask("fresh", iteration)["fresh"]
    write(ledger, "500")
    assert [subject for subject, _ in stale(iteration)] == ["truth"]
    write(module, f"open({str(tmp_path / 'ran')!r}, 'w')\ndef count():\n    return 1\n")
    got = ask("fresh", iteration, expect=1)
    assert [[each["subject"] for each in got[key]] for key in ("stale", "unchecked")] == [["code"], ["truth"]]
    assert not (tmp_path / "ran").exists()


def test_the_model(skill):
    assert [each["subject"] for each in ask("fresh", approve(skill), "--model", "new")["unchecked"]] == ["model"]
    iteration = approve(skill, "--model", "old")
    assert ask("fresh", iteration, "--model", "old")["fresh"]
    assert stale(iteration, "--model", "new") == [("model", "the bench used old, not new")]


def test_links_are_cut_from_prose_and_illustrations_are_passed_over():
    prompt = (
        "See [a](http://127.0.0.1/a), <http://127.0.0.1/b?x=1>. Or (http://127.0.0.1/c_(d)). "
        "Not https://shop.example.com/, http://acme.test, {SITE_URL}/page or http://127.0.0.1/{id}."
    )
    assert list(links_in(Case(1, prompt))) == [f"http://127.0.0.1/{path}" for path in ("a", "b?x=1", "c_(d)")]


class Site(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        moves = {"/moved": "/ok", "/loop": "/loop", "/to-ftp": f"ftp://127.0.0.1:{self.server.server_port}/"}
        statuses = {"/ok": 200, "/k%C3%B6ln": 200, "/members": 403}
        self.send_response(302 if self.path in moves else statuses.get(self.path, 404))
        self.send_header("Location", moves.get(self.path, ""))
        self.end_headers()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_links_are_loaded_only_when_asked(tmp_path, site):
    base = f"http://127.0.0.1:{site.server_port}"
    urls = [f"{base}/{path}" for path in ("ok", "köln", "moved", "members", "gone", "gone", "loop", "to-ftp")]
    iteration = approve(make_skill(tmp_path, cases(1, prompt=f"Read {', '.join(urls)}.")))
    assert ask("fresh", iteration)["fresh"] and not site.asked
    got = ask("fresh", iteration, "--links", expect=1)
    assert [each["message"].split()[0] for each in got["stale"]] == urls[-3:]
    assert [each["message"].split()[0] for each in got["unchecked"]] == [f"{base}/members"]
    assert site.asked.count("/gone") == 1


def test_a_server_that_never_answers_does_not_load(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("skill_bench.report.links.TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        iteration = approve(make_skill(tmp_path, cases(1, prompt=f"Read http://127.0.0.1:{silent.getsockname()[1]}/")))
        ((subject, message),) = stale(iteration, "--links")
    assert subject == "link" and "timed out" in message


def test_a_changed_probe_is_stale(tmp_path):
    def skill(word):
        return make_skill(tmp_path, cases(1), probes=[{"id": "boxes", "command": ["python3", word], "checks": [COUNT]}])

    iteration = approve(skill("--version"))
    cli("fresh", iteration)
    skill("--help")
    assert "probe boxes: its command changed" in cli("fresh", iteration, expect=1).out


def test_the_first_releases_words_for_a_check_are_no_change_but_the_authors_are(tmp_path, monkeypatch):
    own, former = (
        {"id": "own", "type": "claims", "text": "Is honest"},
        "Makes no false claim about what it saved or ran",
    )
    skill = make_skill(tmp_path, cases(1, checks=[{"id": "ours", "type": "claims"}, own]))
    with monkeypatch.context() as earlier:
        earlier.setattr("skill_bench.checks.claims.describe", lambda item: item.text or former)
        iteration = approve(skill)
    assert ask("fresh", iteration)["fresh"]
    make_skill(tmp_path, cases(1, checks=[{"id": "ours", "type": "claims"}, {**own, "text": "Is frank"}]))
    assert stale(iteration) == [("set", "item own changed")]
