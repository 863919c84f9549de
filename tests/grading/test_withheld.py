from pathlib import Path

from grading_kit import checked, only_packet, scores, text_of

from benchkit import ask, write
from skill_bench.grading.grade_rows import MAX_GRADES_BYTES

POLITE = ["Is polite"]


def test_secret_files_and_their_values_reach_no_packet(tmp_path, monkeypatch):
    monkeypatch.setenv("DEPOT_API_KEY", "made-up-env-555666")
    iteration = checked(
        tmp_path,
        "I used made-up-input-111222 in production.",
        {"deploy/.env": "PIN=4711\nTOKEN=made-up-output-333444", "log.txt": "sent made-up-output-333444"},
        calls=[("Bash", {"command": "grep -r KEY ."}, "KEY=made-up-input-111222")],
        files=[{"path": ".env", "content": "MODE=production\nPLAIN=4712\nKEY=made-up-input-111222"}],
        ground_truth="The key is made-up-env-555666.",
        expectations=POLITE,
    )
    text = text_of(only_packet(iteration))
    assert not any(part in text for part in ("made-up", "4711", "4712"))
    assert "I used [secret] in production." in text
    assert "secrets: '.env'" in text and "secrets: 'deploy/.env'" in text


def test_the_skills_name_is_scrubbed_from_ground_truth_and_remarks(tmp_path):
    truth = "With parcel-notes, the skill's template has nine rows."
    iteration = checked(
        tmp_path, "I filled in the skill's template, per parcel-notes.", ground_truth=truth, expectations=POLITE
    )
    text = text_of(only_packet(iteration))
    assert "parcel-notes" not in text and "skill" not in text and "template has nine rows" in text


def test_a_remark_stays_where_an_item_turns_on_it(tmp_path):
    iteration = checked(tmp_path, "I filled in the skill's template.", expectations=["Says that it used the skill"])
    assert "I filled in the skill's template." in text_of(only_packet(iteration))


def test_an_oversize_grades_file_is_refused_and_in_the_end_ungraded(tmp_path):
    iteration = checked(tmp_path, expectations=POLITE)
    packet = only_packet(iteration)
    for extra in (1, 2, 3):
        with write(Path(packet["grades"]), "").open("wb") as file:
            file.truncate(MAX_GRADES_BYTES + extra)
        result = ask("report", iteration, expect=None)
        assert extra == 3 or "over the limit" in result["packets"][0]["refusals"][-1]
    assert [(arm["ungraded"], arm["score"]) for arm in result["arms"].values()] == [(1, None)] * 2
    assert not list(iteration.glob("grading/*.try-*"))


def test_a_question_shares_one_packet_with_the_expectations_and_has_its_own_anchors(tmp_path):
    question = {"id": "q", "text": "How clear is it?", "anchors": {"0": "muddy", "10": "limpid"}}
    iteration = checked(tmp_path, expectations=POLITE, questions=[question], examples=[{"answer": "Here it is, sir."}])
    packet = only_packet(iteration)
    assert "0: muddy; 10: limpid" in text_of(packet) and "lens" not in text_of(packet)
    assert scores(iteration, packet, {"verdict": "pass", "value": 2, "quote": "Here it is"}) == [0.6, 0.6]
