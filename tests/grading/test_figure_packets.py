import json
import re
from pathlib import Path

import pytest
from grading_kit import checked, only_packet, pdf, refusal, scores, text_of, write_grades

from benchkit import ask, write

CHECK = {"id": "n", "type": "number", "label": "parcels shipped", "truth": 412.75, "text": "Says 412.75"}
TEXTS = {
    "with_skill": "Parcels shipped: 900 by the sheet. Parcels shipped: 412.8 by my own count.",
    "without_skill": "Parcels shipped: 412.8 by the sheet. Parcels shipped: 950 by my own count.",
}


def by_arm(run):
    return TEXTS[run["arm"]]


def own_count(label, section):
    quote = re.search(r"([\d.]+) by my own count", section)
    return {"verdict": "pass", "quote": quote[0], "figure": quote[1]}


def test_code_compares_the_figure_and_ignores_the_graders_verdict(tmp_path):
    iteration = checked(tmp_path, by_arm, checks=[CHECK])
    assert scores(iteration, only_packet(iteration), own_count) == [1, 0]


def test_a_figures_reader_sees_the_true_value_nowhere_and_other_graders_still_do(tmp_path):
    iteration = checked(
        tmp_path,
        by_arm,
        checks=[CHECK],
        ground_truth="In all, 412.75 went out.",
        expectations=["Explains why it is 412.75"],
        examples=[{"answer": "Parcels shipped: 412.75"}],
        files=[{"path": "total.txt", "content": "412.75"}],
    )
    packets = {tuple(packet["items"]): text_of(packet) for packet in ask("blind", iteration)["packets"]}
    assert "412.75" not in packets["n",] and "In all, 412.75 went out." in packets["e1",]


@pytest.mark.parametrize(
    ("grade", "reason"),
    [
        ({"verdict": "pass", "quote": "by my own count"}, '"figure"'),
        ({"quote": "by my own count", "figure": "412.75"}, "is not in the quote"),
        ({"quote": "Parcels shipped: 412.75", "figure": "412.75"}, "quote is not in"),
        ({"figure": "412.8"}, "quote is not in"),
    ],
)
def test_a_figure_that_cannot_be_verified_is_refused(tmp_path, grade, reason):
    iteration = checked(tmp_path, by_arm, checks=[CHECK])
    assert reason in refusal(iteration, only_packet(iteration), grade)


@pytest.mark.parametrize(("padding", "score"), [(0, 0), (50_000, None)], ids=["whole", "cut"])
def test_an_absent_figure_fails_unless_the_answer_was_cut(tmp_path, padding, score):
    iteration = checked(tmp_path, lambda run: by_arm(run) + " so" * padding, checks=[CHECK])
    assert scores(iteration, only_packet(iteration), {"verdict": "pass", "absent": True}) == [score, score]


def test_a_figure_that_must_be_in_a_file_is_not_taken_from_the_reply(tmp_path):
    made = {"out.md": TEXTS["without_skill"], "other.md": "Not asked about"}
    iteration = checked(tmp_path, "I make it 412.8 in all.", made, checks=[{**CHECK, "in": "out.md"}])
    packet = only_packet(iteration)
    assert "Not asked about" not in text_of(packet)
    assert "not in the file" in refusal(iteration, packet, {"quote": "412.8 in all", "figure": "412.8"})
    assert scores(iteration, packet, own_count) == [0, 0]


def test_a_figure_may_be_read_from_a_pdf(tmp_path):
    iteration = checked(tmp_path, made={"out.pdf": pdf()}, checks=[{**CHECK, "in": "out.pdf"}])
    packet = only_packet(iteration)
    assert scores(iteration, packet, lambda label, _: {"seen": f"{label}-1.pdf", "figure": "412.8"}) == [1, 1]


def test_a_packet_of_the_first_release_is_finished_with_the_verdicts_that_it_asks_for(tmp_path):
    iteration = checked(tmp_path, by_arm, checks=[CHECK])
    packet = only_packet(iteration)
    (stored,) = iteration.glob("grading/*.shown.json")
    shown = json.loads(stored.read_bytes())
    old_keys = ("text", "files", "cut", "unreadable", "hints")
    write(stored, {label: {key: shown[label][key] for key in old_keys} for label in packet["answers"]})
    Path(packet["file"]).unlink()
    assert ask("blind", iteration)["built"] == 0 and "`verdict` is" in text_of(packet)
    write_grades(packet, {"verdict": "pass", "quote": "Parcels shipped"})
    assert ask("report", iteration)["arms"]["without_skill"]["score"] == 1
