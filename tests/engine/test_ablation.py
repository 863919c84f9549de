"""`--ablate`, from approval to its report, with the test as the host's sub-agents."""

import re
from collections import Counter
from pathlib import Path

from benchkit import (
    LATE,
    RIGHT,
    SKILL_MD,
    WRONG,
    answer_all,
    approve,
    ask,
    bench,
    cases,
    cli,
    grade_all,
    make_skill,
    says_late,
    write,
)

BODY = "\n## Method\n\nLeave out returns.\n\n## Sales\n\nCall the week flawless.\n\n## History\n\nBegun in May.\n"
EFFECTS = {"Method": "needed", "Sales": "harmful", "History": "none_seen", "references/late.md": "needed"}


def skill_in(folder, count=2):
    skill = make_skill(folder, cases(count, expectations=[LATE]))
    write(skill / "SKILL.md", SKILL_MD + BODY)
    write(skill / "references/late.md", "Say what was late.\n")
    return skill


def follows(run):
    """Does what the pages in its folder say."""
    told = "".join(page.read_text("utf-8") for page in Path(run["folder"]).rglob("*.md"))
    said = [RIGHT if "Leave out returns" in told else WRONG, "A flawless week." * ("flawless" in told)]
    return " ".join([*said, "Some parcels were late." * ("what was late" in told), f"Reference {run['id']}."])


def finish(iteration, answer=follows, grade=says_late):
    """Does what each Next line says, short of the inspection. Gives the report and the runs that were made."""
    made = []
    for _ in range(12):
        made += answer_all(iteration, answer)
        cli("check", iteration, expect=None)
        cli("blind", iteration, expect=None)
        grade_all(iteration, grade)
        if (done := cli("report", iteration, "--json", expect=None)).code != 3:
            return done.data, made
    raise AssertionError("it never ends")


def effects(report):
    return {row["title"]: row["effect"] for row in report["sections"]}


def test_each_part_gets_its_effect_and_only_what_moved_gets_more_runs(tmp_path):
    skill = skill_in(tmp_path)
    cost = ask("validate", skill, "--ablate", "--workspace", tmp_path / "work")["cost"]
    iteration = approve(skill, "--ablate")
    assert cost["runs"] == len(ask("status", iteration)["runs"]) == 2 * (2 * 3 + 4)
    report, made = finish(iteration)
    assert effects(report) == EFFECTS and report["sections_noticed"] == 0.75 and report["flags"] == []
    runs = Counter(run["arm"] for run in made)
    assert [runs[row["arm"]] for row in report["sections"]] == [4, 4, 2, 4]
    assert len(made) <= cost["runs"] + cost["further_runs"]
    for page in ("report.md", "report.html"):
        text = (iteration / page).read_text("utf-8")
        assert "does not mean safe to cut" in text and "Tested on 6 items of case 1, 2, in 2 runs" in text


def test_the_skills_own_results_are_those_of_a_plain_bench(tmp_path):
    plain = ask("report", bench(skill_in(tmp_path / "plain", 1), follows))
    report, made = finish(approve(skill_in(tmp_path / "ablated", 1), "--ablate"))
    assert sum(run["arm"] == "with_skill" for run in made) > 3 and effects(report) == EFFECTS
    for key in ("arms", "lift", "cases", "readiness", "flags", "footprint"):
        assert report[key] == plain[key]
    assert [bug["title"] for bug in report["bugs"]] == [bug["title"] for bug in plain["bugs"]]
    assert "sections" not in plain


def test_both_sides_share_a_blind_packet_so_a_harsh_grader_makes_no_part_needed(tmp_path):
    iteration = approve(skill_in(tmp_path, 4), "--ablate")
    answer_all(iteration, follows)
    cli("check", iteration)
    packets = ask("blind", iteration)["packets"]
    assert sorted(len(packet["answers"]) for packet in packets) == [6] * 4 + [3 + 4] * 4
    for packet in packets:
        text = Path(packet["file"]).read_text("utf-8")
        assert not re.search("without_part|with_skill|ablate/|History", text)
    harsh = [packet for packet in packets if len(packet["answers"]) == 7]
    grade_all(iteration)
    for packet in harsh:
        rows = [
            {"answer": label, "item": item, "reason": "scripted", "verdict": "fail", "absent": True}
            for label in packet["answers"]
            for item in packet["items"]
        ]
        write(Path(packet["grades"]), {"grades": rows})
    assert effects(finish(iteration)[0])["History"] == "none_seen"


def test_a_part_whose_runs_are_lost_gets_no_verdict(tmp_path):
    iteration = approve(skill_in(tmp_path), "--ablate")
    for _ in range(2):
        lost = [
            run["id"] for run in ask("status", iteration)["runs"] if (run["arm"], run["case"]) == ("without_part_03", 2)
        ]
        cli("check", iteration, "--ran", *lost, expect=3)
    report, _ = finish(iteration)
    assert effects(report) == {**EFFECTS, "History": None}
    assert report["arms"]["with_skill"]["failed_runs"] == 0
    assert "at least 3 of 4 parts" in cli("report", iteration).out


def test_adding_it_to_a_bench_reuses_that_bench_and_dropping_it_asks_for_a_fresh_sample(tmp_path):
    skill = skill_in(tmp_path)
    first = bench(skill, follows)
    second = approve(skill, "--ablate")
    assert {run["arm"][:12] for run in ask("status", second)["runs"]} == {"without_part"}
    assert ask("rebench", first, second, expect=None)["verdict"] == "pass"
    assert effects(finish(second)[0]) == EFFECTS
    assert Counter(run["arm"] for run in ask("status", approve(skill))["runs"]) == {"with_skill": 6}


def test_a_quick_bench_can_be_ablated(tmp_path):
    report, _ = finish(approve(skill_in(tmp_path, 1), "--ablate", "--quick"))
    assert effects(report) == EFFECTS and report["arms"]["with_skill"]["runs"] == 1


def test_what_cannot_be_ablated_is_refused_before_any_iteration_is_made(tmp_path):
    skill, words = skill_in(tmp_path), ("--ablate", "--workspace", tmp_path / "work")
    assert "--smoke" in cli("approve", skill, *words, "--smoke", expect=2).err
    write(skill / "SKILL.md", SKILL_MD + "".join(f"\n## Rule {n}\n\nText.\n" for n in range(40)))
    assert "41 sections and pages, and --ablate takes 40" in cli("approve", skill, *words, expect=2).err
    assert not list(tmp_path.glob("work/*iteration*"))


def test_against_says_where_each_version_is_better(tmp_path):
    old, new = skill_in(tmp_path / "old"), skill_in(tmp_path / "new")
    write(new / "SKILL.md", SKILL_MD)
    iteration = bench(new, follows, options=("--against", old))
    changes = [(each["case"], each["item"], each["change"]) for each in ask("report", iteration)["changes"]]
    assert changes == [(1, "count", "worse"), (2, "count", "worse"), (1, "tone", "better"), (2, "tone", "better")]
    assert "did worse on: case 1 count (0/3, was 3/3), case 2" in cli("report", iteration).out
    for page in ("report.md", "report.html"):
        assert "Where the versions differ" in (iteration / page).read_text("utf-8")


def test_a_stale_bench_is_approved_again_with_the_same_scope(tmp_path):
    skill = skill_in(tmp_path)
    iteration = approve(skill, "--ablate", "--quick", "--case", 2)
    write(skill / "SKILL.md", SKILL_MD)
    assert cli("fresh", iteration, expect=1).out.strip().endswith("--runs 1 --quick --ablate --case 2")
