import base64
import struct
import zlib
from pathlib import Path

import pytest
from grading_kit import checked, only_packet, pdf, png, refusal, scores, text_of

from benchkit import ask, cli, write
from skill_bench.grading.attachments import MAX_PICTURE_BYTES, attachment_kind

CHART = ["The chart has a title"]
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(200)


def beside(packet):
    return {path.name: path.read_bytes() for path in Path(packet["file"]).parent.iterdir() if path.suffix != ".md"}


def own_picture(label, section):
    return {"verdict": "pass", "seen": f"{label}-1.png"}


def test_inputs_outputs_and_examples_lie_beside_the_packet_under_neutral_names(tmp_path):
    write(tmp_path / "parcel-notes/evals/scan.pdf", pdf())
    iteration = checked(
        tmp_path,
        made={"parcel-notes.png": png()},
        expectations=CHART,
        files=["evals/scan.pdf"],
        examples=[{"answer": "Drawn.", "files": {"good.png": {"base64": base64.b64encode(png(9)).decode()}}}],
    )
    packet = only_packet(iteration)
    found = beside(packet)
    assert sorted(found) == ["A-1.png", "B-1.png", "C-1.png", "input-1.pdf"]
    assert sorted(found.values()) == sorted([png(), png(), png(9), pdf()])
    assert "parcel-notes" not in text_of(packet)
    assert scores(iteration, packet, own_picture) == [1, 1]


@pytest.mark.parametrize("seen", ["A-1.png", "chart.png", True])
def test_a_grade_cannot_rest_on_a_picture_that_is_not_that_answers(tmp_path, seen):
    iteration = checked(tmp_path, made={"chart.png": png()}, expectations=CHART)
    assert 'B/e1: "seen" must name' in refusal(iteration, only_packet(iteration), {"verdict": "pass", "seen": seen})


def test_a_lost_picture_refuses_the_grades_and_blind_restores_it(tmp_path):
    iteration = checked(tmp_path, made={"chart.png": png()}, expectations=CHART)
    packet = only_packet(iteration)
    Path(packet["file"]).with_name("A-1.png").unlink()
    assert "A-1.png was not there" in refusal(iteration, packet, own_picture)
    assert ask("blind", iteration)["built"] == 0 and scores(iteration, packet, own_picture) == [1, 1]


def test_a_withdrawn_packet_takes_its_pictures_along(tmp_path):
    iteration = checked(tmp_path, made={"chart.png": png()}, expectations=CHART)
    packet = only_packet(iteration)
    cli("blind", iteration, "--force")
    assert not Path(packet["file"]).parent.exists()


@pytest.mark.parametrize(
    ("expectation", "evidence", "score"),
    [
        ("The ball bounces", {"quote": "ball.mp4"}, None),
        ("No frame is black", {"absent": True}, None),
        ("In ball.mp4 the ball bounces", {"quote": "Here it is"}, None),
        ("Hands it over politely", {"quote": "Here it is"}, 1),
    ],
)
def test_no_item_passes_on_a_file_that_nobody_saw(tmp_path, expectation, evidence, score):
    iteration = checked(tmp_path, made={"ball.mp4": VIDEO}, expectations=[expectation])
    assert scores(iteration, only_packet(iteration), {"verdict": "pass", **evidence}) == [score, score]


@pytest.mark.parametrize(("picture", "score"), [("outputs/logo.png", None), ("rendered/1.png", 1)])
def test_only_its_own_rendering_can_stand_for_an_unseen_file(tmp_path, picture, score):
    is_rendered = picture.startswith("rendered")
    made = {"ball.mp4": VIDEO} | ({} if is_rendered else {"logo.png": png()})
    iteration = checked(tmp_path, made=made, expectations=["In ball.mp4 the ball bounces"])
    for record in list(iteration.rglob("run.json")) * is_rendered:
        write(record.parent / picture, png())
    assert scores(iteration, only_packet(iteration), own_picture) == [score, score]


def test_a_check_on_a_pdf_passes_only_on_the_pdf(tmp_path):
    check = {"id": "c", "type": "required", "terms": ["Paid"], "in": "bill.pdf"}
    iteration = checked(tmp_path, "It says Paid.", {"bill.pdf": pdf()}, checks=[check])
    packet = only_packet(iteration)
    assert '"seen"' in refusal(iteration, packet, {"verdict": "pass", "quote": "It says Paid"})
    assert scores(iteration, packet, lambda label, _: {"verdict": "pass", "seen": f"{label}-1.pdf"}) == [1, 1]


def test_many_pages_split_a_case_and_too_many_are_not_shown(tmp_path):
    iteration = checked(tmp_path, made={"a.pdf": pdf(20), "b.pdf": pdf(20)}, expectations=CHART)
    packets = ask("blind", iteration)["packets"]
    assert [list(beside(packet)) for packet in packets] == [["A-1.pdf"], ["A-1.pdf"]]
    assert "nor a PDF: 'b.pdf'" in text_of(packets[0])


def jpeg(width):
    return b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x0b\x08" + struct.pack(">HH", 10, width) + b"\xff\xda..\xff\xd9"


def gif(frames):
    frame = b"!\xf9\4\0\0\0\0\0" + b",\0\0\0\0\1\0\1\0\0\2\2D\1\0"
    return b"GIF89a\1\0\1\0\x80\0\0" + bytes(6) + frame * frames + b";"


def webp(width):
    return b"RIFF\0\0\0\0WEBPVP8X" + bytes(8) + (width - 1).to_bytes(3, "little") + bytes(3)


KINDS = {
    "png": (png(), (".png", 1)),
    "tall png": (png(1, 8_001), None),
    "heavy png": (png() + bytes(MAX_PICTURE_BYTES), None),
    "cut png": (png()[:18], None),
    "unfinished png": (png()[:-14], None),
    "gif": (gif(1), (".gif", 1)),
    "unfinished gif": (gif(2)[:-4], None),
    "unfinished jpeg": (jpeg(10)[:-2], None),
    "jpeg": (jpeg(8_000), (".jpg", 1)),
    "wide jpeg": (jpeg(8_001), None),
    "cut jpeg": (jpeg(10)[:9], None),
    "webp": (webp(8_000), (".webp", 1)),
    "wide webp": (webp(8_001), None),
    "pdf": (pdf(3), (".pdf", 3)),
    "packed pdf": (b"%PDF-1.5 <</Type/ObjStm>>stream\n" + zlib.compress(b"<</Type/Page>>" * 40), (".pdf", 40)),
    "locked pdf": (pdf() + b"/Encrypt 5 0 R", None),
    "text": (b"A chart", None),
}


@pytest.mark.parametrize(("data", "kind"), KINDS.values(), ids=KINDS)
def test_only_what_an_api_would_take_is_attached(data, kind):
    assert attachment_kind(data) == kind


ANIMATIONS = {
    "gif": gif(3),
    "png": png()[:33] + b"\0\0\0\x08acTL" + bytes(12) + png()[33:],
    "webp": webp(9)[:20] + b"\2" + webp(9)[21:],
}


@pytest.mark.parametrize("kind", ANIMATIONS)
@pytest.mark.parametrize(("verdict", "score"), [("pass", None), ("fail", 0)])
def test_an_animations_first_frame_can_fail_an_item_but_pass_none(tmp_path, kind, verdict, score):
    iteration = checked(tmp_path, made={f"ball.{kind}": ANIMATIONS[kind]}, expectations=["The ball bounces"])
    graded = scores(
        iteration, only_packet(iteration), lambda label, _: {"verdict": verdict, "seen": f"{label}-1.{kind}"}
    )
    assert graded == [score, score]


@pytest.mark.parametrize(
    ("expectation", "evidence", "score"),
    [
        ("The ball bounces", {"quote": "ball.gif"}, None),
        ("No frame is black", {"absent": True}, None),
        ("In ball.gif the ball bounces", {"quote": "Here it is"}, None),
        ("Hands it over politely", {"quote": "Here it is"}, 1),
    ],
)
def test_no_item_passes_on_frames_that_nobody_saw(tmp_path, expectation, evidence, score):
    iteration = checked(tmp_path, made={"ball.gif": gif(2)}, expectations=[expectation])
    assert scores(iteration, only_packet(iteration), {"verdict": "pass", **evidence}) == [score, score]


def test_an_animation_passes_on_its_rendered_frames(tmp_path):
    iteration = checked(tmp_path, made={"ball.gif": gif(2)}, expectations=["In ball.gif the ball bounces"])
    for record in list(iteration.rglob("run.json")):
        write(record.parent / "rendered/frames.png", png())
    assert scores(iteration, only_packet(iteration), own_picture) == [1, 1]


def test_an_item_that_names_a_picture_does_not_pass_on_the_answers_word(tmp_path):
    iteration = checked(tmp_path, made={"chart.gif": gif(1)}, expectations=["chart.gif has a title"])
    packet = only_packet(iteration)
    assert '"seen"' in refusal(iteration, packet, {"verdict": "pass", "quote": "Here it is"})
    assert scores(iteration, packet, lambda label, _: {"verdict": "pass", "seen": f"{label}-1.gif"}) == [1, 1]
