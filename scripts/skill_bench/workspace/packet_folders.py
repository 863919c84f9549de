"""Packets' folders: the only place where Skill Bench deletes anything."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import BenchError
from . import files
from .iteration import Iteration
from .layout import Packet

MARK = ".skill-bench-packets"


def claim(iteration: Iteration, out: Path) -> str:
    """Makes a folder that the user named ready for packets, or refuses it."""
    out = out.resolve()
    sources = [Path(arm.source) for arm in iteration.manifest.arms if os.path.isdir(arm.source)]
    for secret in (iteration.path, *sources):
        if out.is_relative_to(secret):
            raise BenchError(f"{out} lies beneath {secret}, where a grader could learn the arms. Name another folder.")
    if out.exists() and any(out.iterdir()) and not (out / MARK).is_file():
        raise BenchError(f"{out} holds files that `blind` did not make. Name a new or empty folder.")
    files.write(out / MARK, "")
    return str(out)


def write(iteration: Iteration, packet: Packet, text: str) -> None:
    files.write(iteration.packet_file(packet), text)


def set_aside(iteration: Iteration, packet: Packet) -> None:
    """Moves refused grades out of the next grader's sight, and tells that grader why they were refused."""
    path = iteration.packet_file(packet)
    notice = f"\nEarlier grades for this packet were refused: {packet.refusals[-1]}\n"
    with suppress(FileNotFoundError):
        text = path.read_bytes().decode("utf-8", "replace")
        if not text.endswith(notice):
            files.write(path, text + notice)
    grades = iteration.grades_file(packet)
    grades.replace(grades.with_name(f".refused-{len(packet.refusals)}.json"))


def remove(iteration: Iteration, packet: Packet) -> None:
    """Removes only the files that were made for this packet. Anything else stays, and so does its folder."""
    path = iteration.packet_file(packet)
    if not path.parent.is_symlink():
        for each in (path, *path.parent.glob(".refused-*.json")):
            each.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
