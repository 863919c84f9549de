import json

import pytest
from skill_folders import link, make_skill

from skill_bench.commands import main
from skill_bench.skills.audit import audit

TRIED = "\n    try:\n        import yaml\n    except ImportError:\n        return "
HELD = {"scripts/sum.py": "import csv\n", "references/forms.md": "Fill them in."}
STANDARD, OFFLINE = "Python standard library only.", "It needs no network access."


@pytest.fixture
def audited(tmp_path):
    return lambda *args, **more: audit(make_skill(tmp_path / "ledger", *args, **more))


def codes(remarks):
    return [remark.code for remark in remarks]


@pytest.mark.parametrize(
    "body",
    [
        "Run `scripts/gone.py` first.",
        "Run scripts/gone.py to create the report.",
        "See [the guide](guide.md#top).",
        "![chart](<assets/a chart.png>)",
        "```bash\npython scripts/gone.py in.csv > out.md\n```",
        "```\n./scripts/gone.sh\n```",
        '```bash\npython3 "${CLAUDE_SKILL_DIR}/tools/gone.py"\n```',
        "| Page | Use |\n|---|---|\n| `references/gone.md` | Tax |",
        "Read references/Forms.md.",
        "- **references/file_layout.md**: the layout",
        "```bash\nuv run --with pillow scripts/gone.py\n```",
        "Use the letter in `templates/gone.docx`.",
    ],
)
def test_a_named_file_is_missing(audited, body):
    assert codes(audited(body, HELD).findings) == ["missing-file"]


@pytest.mark.parametrize(
    "body",
    [
        "Run `scripts/sum.py`, then see [forms](references/forms.md) and [the top](#top).",
        "See [the folder](references/), [the set](evals/evals.json) and [a site](https://example.com/scripts/a.py).",
        "Read `package.json` and `src/main.py`.",
        "Save the chart to `assets/chart.png`.",
        "Create `scripts/deploy.sh`.",
        "Helpers belong there, e.g. `scripts/rotate.py`.",
        "Run `scripts/<name>.py`, `scripts/*.py`, `scripts/stepN.py` or `scripts/my_script.py`.",
        "Write links as `[text](page.md)`.",
        "```markdown\nSee [more](more.md) and run scripts/other.py\n```",
        'A good pointer reads "See `references/errors.md` on a failure".',
        "That belongs to [tax](../tax/SKILL.md) and its `references/rates.md`.",
        "Run `git clone URL`, and in it read `assets/logo.svg`.",
    ],
)
def test_other_paths_are_no_finding(audited, body):
    assert audited(body, {**HELD, "evals/evals.json": "{}"}).findings == ()


def test_a_missing_file_gets_its_place_and_its_twin(audited):
    (finding,) = audited("Intro.\n\n```bash\ncd x\npython scripts/old/sum.py\n```", HELD).findings
    assert (finding.file, finding.line) == ("SKILL.md", 9)
    assert "Did you mean scripts/sum.py?" in finding.message


def test_only_pages_that_a_reader_is_led_to_are_read(audited):
    files = {"references/a.md": "See [b](b.md).", "references/b.md": "See [c](c.md).", "draft.md": "See [d](d.md)."}
    assert [finding.file for finding in audited("See references/a.md.", files).findings] == ["references/b.md"]


def test_a_file_in_the_repository_above_is_a_note(tmp_path):
    make_skill(tmp_path / "repo", files={"scripts/lint.rb": ""})
    result = audit(make_skill(tmp_path / "repo/skills/ledger", "Run `ruby scripts/lint.rb`."))
    assert (codes(result.findings), codes(result.notes)) == ([], ["missing-file"])


def test_a_link_that_leads_outside_is_a_finding(tmp_path):
    skill = make_skill(tmp_path / "ledger")
    link(skill / "shared", make_skill(tmp_path / "other"))
    assert [finding.file for finding in audit(skill).findings] == ["shared"]


@pytest.mark.parametrize(
    ("body", "name", "source", "code"),
    [
        (STANDARD, "a.py", "import pandas as pd", "dependency"),
        ("No third-party dependencies.", "a.py", "def f():\n    from yaml import load", "dependency"),
        ("Uses only the Python standard library.", "a.py", "importlib.import_module('numpy')", "dependency"),
        (STANDARD, "a.py", "try:\n    import lxml\nexcept ImportError:\n    sys.exit(1)", "dependency"),
        (STANDARD, "a.py", f"def main():{TRIED}1", "dependency"),
        (STANDARD, "a.py", f"def cli():{TRIED}FAILED\nraise SystemExit(cli())", "dependency"),
        (STANDARD, "a.py", "import pandas\nnewer syntax than ours", "dependency"),
        (STANDARD, "tool", "#!/usr/bin/env python3\nimport pandas", "dependency"),
        ("Standard library only, except pytest for tests.", "a.py", "import pandas", "dependency"),
        ("Zero dependencies.", "a.js", "const _ = require('lodash')", "dependency"),
        ("Sum it.", "a.py", '"""Sums a ledger. Stdlib only."""\nimport pandas', "dependency"),
        (f"{OFFLINE}\n\nAsk unless the network team agreed.", "a.py", "import ftplib", "network"),
        (OFFLINE, "a.py", "from urllib import request", "network"),
        ("Works fully offline.", "a.py", "import socket\nsocket.socket().connect((host, 80))", "network"),
        ("It never touches the network.", "a.py", "subprocess.run(['curl', url])", "network"),
        ("No network.", "a.sh", "page=$(curl -s $1)", "network"),
        (OFFLINE, "a.mjs", "await fetch(url)", "network"),
    ],
)
def test_a_broken_promise(audited, body, name, source, code):
    assert [(each.code, each.file) for each in audited(body, {f"scripts/{name}": source}).findings] == [
        (code, f"scripts/{name}")
    ]


@pytest.mark.parametrize(
    ("body", "source"),
    [
        ("Sum it.", "import requests"),
        (STANDARD, "import csv, tomllib, msvcrt, fcntl, sum\nfrom . import x\nfrom scripts import sum"),
        (STANDARD, "try:\n    import ujson\nexcept ImportError:\n    import json"),
        (STANDARD, f"def workers():{TRIED}1"),
        (STANDARD, f"def main():{TRIED}plain()"),
        (STANDARD, "if TYPE_CHECKING:\n    import pandas"),
        (STANDARD, "text = '''\nimport pandas\n'''"),
        (f"{STANDARD} Charts are optional, and need matplotlib.", "import matplotlib"),
        ("`sum.py` is stdlib only.", "import pandas"),
        ("## sum.py\nNo dependencies.", "import pandas"),
        ("The report is one HTML file with no external dependencies.", "import pandas"),
        ("| Backend | Needs | Good |\n|---|---|---|\n| chrome | Chrome | Zero dependencies |", "import pandas"),
        (OFFLINE, "import urllib.parse, http.server, socket\nsocket.gethostname()"),
        ("`--dry-run` makes no network request.", "import requests"),
        (f"{OFFLINE}\n\nThe optional link check goes online.", "import urllib.request"),
        ("If there is no network, stop.", "import requests"),
        ("It opens no connection, except for `fresh --links`.", "import urllib.request"),
    ],
)
def test_a_promise_that_holds_or_was_never_made(audited, body, source):
    assert audited(body, {**HELD, "scripts/a.py": source}).findings == ()


def test_a_promise_about_one_script_covers_what_it_imports(audited):
    files = {"scripts/sum.py": "import helper", "scripts/helper.py": "import pandas", "scripts/plot.py": "import numpy"}
    assert [finding.file for finding in audited("`sum.py` is stdlib only.", files).findings] == ["scripts/helper.py"]


def test_tests_fixtures_and_stated_exceptions_pass(audited):
    files = {f"tests/test_{n}.py": "import pytest" for n in range(200)}
    files |= {"fixtures/demo/SKILL.md": "Run scripts/gone.py", "scripts/links.py": "import urllib.request"}
    result = audited(f"{STANDARD} No network, except for `--links`.", files)
    assert (codes(result.findings), codes(result.notes)) == ([], ["upload", "upload", "network"])


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("name: Ledger_Sums\ndescription: x", "lower-case"),
        (f"name: {'a' * 65}\ndescription: x", "65 characters"),
        ("description: x", "no `name`"),
        ("name: ledger", "no `description`"),
        (f"name: ledger\ndescription: {'x' * 1025}", "1,025 characters"),
        ("name: ledger\ndescription: Sums <file>", "< or >"),
        ("name: ledger\ndescription: x\nallowed_tools: Read", "Did you mean `allowed-tools`"),
    ],
)
def test_a_breach_of_the_format(audited, header, words):
    (finding,) = audited(header=header).findings
    assert words in finding.message


def test_keys_that_only_an_upload_refuses_are_a_note(audited):
    result = audited(header=f"name: ledger\ndescription: {'x' * 1024}\nargument-hint: file\nversion: 1")
    assert (codes(result.findings), codes(result.notes)) == ([], ["upload"])


def test_too_many_files(audited):
    assert audited(files={f"data/{n}.csv": "" for n in range(199)}).findings == ()
    assert codes(audited(files={"data/last.csv": ""}).findings) == ["upload"]


@pytest.mark.parametrize(
    ("manifest", "key"),
    [("skills/ledger/.claude-plugin/plugin.json", ""), (".claude-plugin/plugin.json", ""), (None, "context: fork")],
)
def test_too_many_files_is_a_note_for_a_skill_that_is_not_uploaded(tmp_path, manifest, key):
    header = f"name: ledger\ndescription: Sums a ledger.\n{key}"
    skill = make_skill(tmp_path / "skills/ledger", files={f"data/{n}.csv": "" for n in range(200)}, header=header)
    if manifest:
        (tmp_path / manifest).parent.mkdir()
        (tmp_path / manifest).write_bytes(b"{}")
    result = audit(skill)
    assert result.findings == ()
    assert "Claude Code has no such limit" in result.notes[0 if manifest else 1].message


def test_rules(audited):
    body = """You must cite each row. Users don't always know the total. Never guess a date.
The must and never rules follow.

**Never:**
- Round a total

| Excuse | Answer |
|---|---|
| "It is small, don't check" | Always check. |

```
never = 1
```
"""
    assert [(rule.kind, rule.text, rule.line) for rule in audited(body).rules] == [
        ("must", "You must cite each row.", 5),
        ("never", "Never guess a date.", 5),
        ("never", "Never: Round a total", 9),
        ("must", "Always check.", 13),
    ]


def test_rules_that_say_neither_must_nor_never(audited):
    body = """```
NO TOTAL WITHOUT A SOURCE ROW
```
Only a signed order authorizes a refund. There is only one ledger. No figure leaves unchecked.

KEINE SUMME OHNE BELEG

**Ask before you delete a row.**

**Good to know.** Rows have dates.

| No ledger | Ask for one |
|---|---|
| No rows | Say so |

```sql
SELECT NAME FROM THE LEDGER
```
"""
    assert [(rule.kind, rule.text) for rule in audited(body).rules] == [
        ("other", "NO TOTAL WITHOUT A SOURCE ROW"),
        ("other", "Only a signed order authorizes a refund."),
        ("other", "No figure leaves unchecked."),
        ("other", "KEINE SUMME OHNE BELEG"),
        ("other", "Ask before you delete a row."),
    ]


def test_the_command_exits_1_on_a_finding_and_runs_nothing(tmp_path, capsys):
    files = {"scripts/a.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    assert main(["audit", str(make_skill(tmp_path / "good", f"{STANDARD} Never guess.", files))]) == 0
    assert "never SKILL.md:5: Never guess." in capsys.readouterr().out
    make_skill(tmp_path / "bad", "Run scripts/gone.py.")
    assert main(["audit", str(tmp_path), "--json"]) == 1
    skills = json.loads(capsys.readouterr().out)["skills"]
    assert [(skill["name"], len(skill["findings"])) for skill in skills] == [("bad", 1), ("good", 0)]
    assert not (tmp_path / "ran").exists()


def test_a_sample_page_that_the_skill_names_gives_rules_but_makes_no_claims(audited):
    found = audited("Follow `examples/memo.md`.", {"examples/memo.md": "Never use emoji. Run `scripts/theirs.py`."})
    assert [rule.text for rule in found.rules] == ["Never use emoji."] and not found.findings


def test_nodes_own_modules_are_no_dependencies(audited):
    modules = ("inspector/promises", "repl", "diagnostics_channel", "trace_events", "domain", "wasi", "punycode")
    source = "\n".join(f"require('{name}')" for name in modules)
    assert audited("Zero dependencies.", {**HELD, "scripts/a.js": source}).findings == ()
