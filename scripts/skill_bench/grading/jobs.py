"""Groups pending packets into jobs, one for each grader to start. `status` imports it, so it imports little."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Optional, Union

JOB_CHARS, JOB_PACKETS = 160_000, 12
ATTACHMENT_CHARS = 6_000  # a picture takes about as much of a grader's context as this much text
ATTACHMENT_SUFFIXES = (".png", ".jpg", ".gif", ".webp", ".pdf")
_OPEN_JOBS = 50  # only the latest are tried, so that thousands of packets are grouped quickly


class PendingPacket(NamedTuple):
    id: str
    size: int  # in characters: see `packet_size`
    case: Union[int, str]
    model: Optional[str] = None


def group_into_jobs(packets: Iterable[PendingPacket]) -> list[list[str]]:
    """The packet ids of each job. Each packet joins the first job that can take it, those hardest to place first.

    A job is for one model, and has at most one packet of any case. Otherwise a second grader or lens would be no
    second opinion, and the reader of a case's figures would see their true values in its other packet.
    """
    jobs: list[list[PendingPacket]] = []
    waiting = list(packets)
    per_case = Counter(each.case for each in waiting)
    for packet in sorted(waiting, key=lambda each: (-per_case[each.case], -each.size)):
        job = next((job for job in jobs[-_OPEN_JOBS:] if _can_take(job, packet)), None)
        if job is None:
            jobs.append([packet])
        else:
            job.append(packet)
    return [[packet.id for packet in job] for job in jobs]


def packet_size(packet_file: Path) -> int:
    """How much there is to read in a packet's folder. A missing packet counts as empty."""
    if not packet_file.is_file():
        return 0
    attached = sum(path.suffix in ATTACHMENT_SUFFIXES for path in packet_file.parent.iterdir())
    return packet_file.stat().st_size + attached * ATTACHMENT_CHARS


def _can_take(job: list[PendingPacket], packet: PendingPacket) -> bool:
    return (
        len(job) < JOB_PACKETS
        and job[0].model == packet.model
        and sum(each.size for each in job) + packet.size <= JOB_CHARS
        and all(each.case != packet.case for each in job)
    )
