"""The command line and the MCP server."""

import io
import json
import os
import subprocess
import sys

import pytest
from seo_audits import honest
from seo_kit import FIXTURE, OFFLINE, ROOT, SEO, saved

from scripted_api import claude_bin, in_order, say, use
from seo_judge import mcp
from seo_judge.cli import main
from seo_judge.tools import TOOLS

PAGE = str(FIXTURE / "article/page.html")


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_prints_one_object(tool, tmp_path, capsys):
    answer = ["--answer", str(saved(tmp_path, honest()))] if "answer" in TOOLS[tool].options else []
    assert main([tool, PAGE, "--offline", *answer]) == 0
    assert isinstance(json.loads(capsys.readouterr().out), dict)


def test_bad_input_exits_2_with_a_remedy(tmp_path, capsys):
    assert main(["lint_rewrites", PAGE, "--offline", "--answer", str(saved(tmp_path, '{"title": "a",}'))]) == 2
    output = capsys.readouterr()
    assert (output.out, "line 1 column" in output.err) == ("", True)


@pytest.mark.parametrize("flag", ["--timeout=0", "--timeout=nan", "--serp-limit=-1"])
def test_limits_must_be_positive(flag):
    with pytest.raises(SystemExit, match="2"):
        main(["score", PAGE, "--offline", flag])


def test_output_is_utf8_on_any_console(tmp_path):
    command = [sys.executable, SEO, "extract_meta", saved(tmp_path, "<title>緑茶</title>")]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}, check=True)
    assert json.loads(done.stdout)["title"] == "緑茶"


def test_the_package_stands_alone():
    assert not [path for path in (ROOT / "scripts/seo_judge").glob("*.py") if "skill_bench" in path.read_text("utf-8")]


def _talk(*messages):
    lines = [text if isinstance(text, str) else json.dumps({"jsonrpc": "2.0", **text}) for text in messages]
    replies = io.BytesIO()
    mcp.serve(io.BytesIO("\n".join(lines).encode()), replies, OFFLINE)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def _use(name, **arguments):
    (reply,) = _talk({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
    return reply["result"]["isError"], reply["result"]["content"][0]["text"]


def test_a_session_outlives_bad_messages():
    hello, *errors, listing = _talk(
        {"id": 0, "method": "initialize", "params": {"protocolVersion": "2024-11-05"}},
        {"method": "notifications/initialized"},
        "{",
        "7",
        {"id": 1, "method": "resources/list"},
        {"id": 2, "method": "tools/call", "params": {"name": "judge"}},
        {"id": "last", "method": "tools/list"},
    )
    assert hello["result"]["protocolVersion"] == "2024-11-05"
    assert [reply["error"]["code"] for reply in errors] == [-32700, -32600, -32601, -32602]
    assert {tool["name"] for tool in listing["result"]["tools"]} == set(TOOLS) - {"judge"}


def _stateless(method, version="2026-07-28", capabilities=True, **params):
    meta = {"protocolVersion": version, **({"clientCapabilities": {}} if capabilities else {})}
    params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    return _talk({"id": 1, "method": method, "params": params})[0]


def test_a_client_needs_no_handshake(monkeypatch):
    monkeypatch.chdir(FIXTURE)
    offer, listing = _stateless("server/discover")["result"], _stateless("tools/list")["result"]
    called = _stateless("tools/call", name="extract_meta", arguments={"target": PAGE})["result"]
    assert offer["supportedVersions"][0] == "2026-07-28"
    assert {"ttlMs", "cacheScope"} <= offer.keys() & listing.keys()
    assert [result["resultType"] for result in (offer, listing, called)] == ["complete"] * 3
    assert json.loads(called["content"][0]["text"])["title"] == "Cold brew"


def test_versions_are_agreed_or_refused():
    error = _stateless("tools/list", "1900-01-01")["error"]
    assert (error["code"], error["data"]["requested"]) == (-32022, "1900-01-01")
    assert "2026-07-28" in error["data"]["supported"]
    assert _stateless("tools/list", capabilities=False)["error"]["code"] == -32602
    (hello,) = _talk({"id": 0, "method": "initialize", "params": {"protocolVersion": "2026-07-28"}})
    assert hello["result"]["protocolVersion"] == "2025-11-25"


def test_calls_and_their_faults(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    saved(tmp_path / "work", "<h1>Green tea</h1>")
    saved(tmp_path, "<title>Private</title>")
    failed, text = _use("lint_rewrites", target="page.html", answer={"title": "Green tea"})
    assert (failed, json.loads(text)["findings"][0]["code"]) == (False, "length")
    assert _use("score")[0]
    assert _use("score", target=7) == (True, "target must be a string.")
    assert "outside" in _use("fetch_page", target="../page.html")[1]
    assert "outside" in _use("score", target="page.html", psi="../page.html")[1]


def test_claude_code_uses_the_server(claude_api, tmp_path):
    saved(tmp_path, "<title>Green tea from Uji</title>")
    claude_api.script = in_order(
        use("mcp__seo__extract_meta", target="page.html"),
        use("mcp__seo__lint_rewrites", target="page.html", answer={"title": "Green tea"}),
        say("Done."),
    )
    config = {"mcpServers": {"seo": {"command": sys.executable, "args": [str(SEO), "mcp", "--offline"]}}}
    command = [claude_bin(), "-p", "--strict-mcp-config", "--mcp-config", json.dumps(config)]
    command += ["--tools", "Read", "--allowedTools", "mcp__seo"]  # without tool search, every tool is listed at once
    subprocess.run(command, input=b"Audit page.html", cwd=tmp_path, capture_output=True, check=True, timeout=120)
    last = claude_api.requests[-1]
    assert sum(name.startswith("mcp__seo__") for name in last.tools) == 14
    assert '"title": "Green tea from Uji"' in last.text
    assert "It has 9 characters" in last.text
