"""Small benches whose runs make files and tool calls, for the tests of what graders see."""

import json
import re
import struct
import zlib
from pathlib import Path

from benchkit import answer_all, approve, ask, cases, cli, make_skill, write


def png(width=8, height=8):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes(width + 1) * height))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def pdf(pages=1):
    return b"%PDF-1.4\n<< /Type /Pages >>\n" + b"<< /Type /Page >>\n" * pages + b"%%EOF\n"


def transcript(run, calls):
    """`calls` are (tool, input, result)."""
    events = [{"type": "user", "message": {"content": run["prompt"]}}]
    for n, (tool, given, result) in enumerate(calls):
        use = {"type": "tool_use", "id": f"t{n}", "name": tool, "input": given}
        back = {"type": "tool_result", "tool_use_id": f"t{n}", "content": result}
        events.append({"type": "assistant", "message": {"id": f"m{n}", "model": "m", "content": [use]}})
        events.append({"type": "user", "message": {"content": [back]}})
    last = {"id": "last", "model": "m", "content": [{"type": "text", "text": "done"}]}
    return "\n".join(map(json.dumps, [*events, {"type": "assistant", "message": last}]))


def checked(tmp_path, answer="Here it is.", made=None, calls=None, **case):
    """One case, run once in each arm. `answer`, `made` and `calls` may be functions of the run."""

    def of(run, value):
        return value(run) if callable(value) else value

    iteration = approve(make_skill(tmp_path, cases(1, **{"checks": [], **case})), "--runs", 1)
    for run in answer_all(iteration, lambda run: of(run, answer)):
        for name, content in (of(run, made) or {}).items():
            write(Path(run["folder"]) / name, content)
        if calls is not None:
            write(tmp_path / f"logs/{run['id']}.jsonl", transcript(run, of(run, calls)))
    cli("check", iteration, *["--transcripts", tmp_path / "logs"] * (calls is not None))
    return iteration


def only_packet(iteration):
    (packet,) = ask("blind", iteration)["packets"]
    return packet


def text_of(packet):
    return Path(packet["file"]).read_text("utf-8")


def write_grades(packet, grade):
    """`grade` is one grade's keys, or a function from an answer's label and section of the packet to them."""
    parts = re.split(r"^## Answer (\w+)$", text_of(packet), flags=re.M)
    rows = [
        {"answer": label, "item": item, "reason": "scripted", **(grade(label, section) if callable(grade) else grade)}
        for label, section in zip(parts[1::2], parts[2::2])
        for item in packet["items"]
    ]
    write(Path(packet["grades"]), {"grades": rows})


def scores(iteration, packet, grade):
    """The scores with and without the skill."""
    write_grades(packet, grade)
    arms = ask("report", iteration, expect=None)["arms"]
    return [arms[name]["score"] for name in ("with_skill", "without_skill")]


def refusal(iteration, packet, grade):
    write_grades(packet, grade)
    return ask("report", iteration, expect=3)["packets"][0]["refusals"][-1]
