"""What skill-creator's review page needs of an iteration: a whole-number id for every folder that has outputs/."""

import json

from benchkit import RIGHT, SKILL_MD, WRONG, answer_all, approve, ask, bench, cases, cli, make_skill, write


def unlabelled(iteration):
    def has_id(folder):
        path = folder / "eval_metadata.json"
        return path.is_file() and isinstance(json.loads(path.read_text())["eval_id"], int)

    runs = [path.parent for path in iteration.rglob("outputs")]
    return [run for run in runs if not has_id(run) and not has_id(run.parent)]


def test_confirming_runs_are_labelled_without_another_report(tmp_path):
    skill = make_skill(tmp_path, cases(2))
    old = bench(skill)
    write(skill / "SKILL.md", SKILL_MD + "Guess.\n")
    new = bench(skill, lambda run: WRONG if (run["case"], run["run"]) == (1, 1) else f"{RIGHT} {run['id']}")
    cli("rebench", old, new, "--confirm", expect=3)
    answer_all(new)
    cli("check", new)
    assert list(new.glob("confirm/*/*/*/outputs")) and unlabelled(new) == []


def test_a_withdrawn_answer_is_labelled(tmp_path):
    iteration = approve(make_skill(tmp_path, cases(1)))
    first, *_ = answer_all(iteration)
    cli("check", iteration)
    ask("check", iteration, "--blocked", first["id"], expect=3)
    answer_all(iteration)
    cli("check", iteration)
    cli("report", iteration)
    assert list(iteration.glob("faults/*/outputs")) and unlabelled(iteration) == []
