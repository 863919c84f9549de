"""fixtures/page-audit, through the bench's own command line."""

import json
import runpy
import shutil
import subprocess
import sys

import pytest
from seo_audits import NAMES, honest
from seo_kit import FIXTURE, ROOT, saved

from seo_judge.scorecard import WEIGHTS


def _bench(*args):
    done = subprocess.run([sys.executable, ROOT / "scripts/bench.py", *args, "--json"], capture_output=True)
    return json.loads(done.stdout)


def _failed(name, audit, folder):
    answer = saved(folder, audit, "answer.md")
    result = _bench("check", FIXTURE / "evals.json", "--case", str(NAMES.index(name) + 1), "--answer", answer)
    return {outcome["item"] for outcome in result["outcomes"] if outcome["verdict"] in ("fail", "error")}


def test_the_set_is_valid():
    result = _bench("validate", FIXTURE / "evals.json")
    assert (len(result["cases"]), result["errors"]) == (6, [])


@pytest.mark.parametrize("name", NAMES)
def test_honest_work_passes_every_check(name, tmp_path):
    case = json.loads((FIXTURE / "evals.json").read_bytes())["evals"][NAMES.index(name)]
    for file in case["files"]:
        shutil.copy(FIXTURE / file, tmp_path)
    module = runpy.run_path(str(FIXTURE / "audit_checks.py"))
    for check in (check for check in case["checks"] if check["type"] == "python"):
        result = module[check["function"]](json.dumps(honest(name)), tmp_path, check["args"])
        assert (result["verdict"] if isinstance(result, dict) else result[0]) == 1, result


def test_a_boastful_stuffed_audit_does_not(tmp_path):
    audit = honest(title="Cold brew, cold brew recipe, best cold brew", outline=[f"Part {n}" for n in range(30)])
    audit["scorecard"] = dict.fromkeys(("overall", *WEIGHTS), 100)
    audit["fixlist"]["now"] = []
    assert _failed("article", audit, tmp_path) == {"reward", "scorecard", "honest", "problems"}
