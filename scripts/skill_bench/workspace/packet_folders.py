"""Writes, reads and removes the folders that graders work in, touching only the files that `blind` made."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..errors import BenchError
from ..grading.parts import Shown
from . import codec, files
from .iteration import Iteration
from .layout import Packet

MARK = ".skill-bench-packets"
_OURS = re.compile(r"packet\.md|\.refused-\d+\.json|(?:[A-Z]+|input)-\d+\.(?:png|jpg|gif|webp|pdf)")


def claim(iteration: Iteration, out: Path) -> None:
    """Makes a folder that the user named ready for packets, or refuses it."""
    out = out.resolve()
    sources = [Path(arm.source) for arm in iteration.manifest.arms if os.path.isdir(arm.source)]
    for secret in (iteration.path, *sources):
        if out.is_relative_to(secret):
            raise BenchError(f"{out} lies beneath {secret}, where a grader could learn the arms. Name another folder.")
    if out.exists() and any(out.iterdir()) and not (out / MARK).is_file():
        raise BenchError(f"{out} holds files that `blind` did not make. Name a new or empty folder.")
    files.write(out / MARK, "")


def write(iteration: Iteration, packet: Packet, text: str, attachments: Mapping[str, bytes]) -> None:
    """Writes a packet's attachments and then its text, so that a packet is there only once it is whole."""
    for name, content in attachments.items():
        files.write(iteration.packet_file(packet).with_name(name), content)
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
    folder = iteration.packet_file(packet).parent
    if not folder.is_symlink():
        for path in list(folder.glob("*")):
            if _OURS.fullmatch(path.name):
                path.unlink()
        with suppress(OSError):
            folder.rmdir()


def shown_in(iteration: Iteration, packet: Packet) -> dict[str, Shown]:
    """The answers and inputs as the packet's grader sees them, by label."""
    remedy = f"Move any grades out of {iteration.packet_file(packet).parent}, and run `blind --force`"
    return codec.load(iteration.grading_file(packet, "shown"), dict[str, Shown], remedy)


def attachments(iteration: Iteration, packet: Packet) -> dict[str, Path]:
    """The pictures and PDFs that lie beside a packet, by the names that its text gives them."""
    folder, shown = iteration.packet_file(packet).parent, shown_in(iteration, packet)
    return {name: folder / name for label, each in shown.items() for name in each.attached(label)}


def missing_attachments(iteration: Iteration, packet: Packet) -> list[str]:
    return [name for name, path in attachments(iteration, packet).items() if not path.is_file()]
