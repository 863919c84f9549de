"""Building packets for whatever code left undecided."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Optional

from ..errors import BenchError
from ..formats.documents import document_text
from ..grading import blinding_leaks
from ..grading import packets as sheets
from ..grading.packets import LENSES, Sheet, Shown
from ..grading.scrub import Scrubber, case_wording, commands_in, renamed
from ..model import BY_CODE, BY_USER, EXPECTATION, QUESTION, Case, Example, RunResult
from ..workspace import codec, packet_folders
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM, Packet, PacketEntry, new_id
from ..workspace.results import collect
from .verdicts import shown_in, take_in_grades


@dataclass(frozen=True)
class Options:
    out: Optional[Path] = None
    per_packet: int = sheets.PER_PACKET
    models: Sequence[Optional[str]] = (None,)  # one grader for each; the lenses take them in turn


@dataclass(frozen=True)
class _Grader:
    name: str
    model: Optional[str]

    def takes(self, item_type: str) -> bool:
        return (item_type == QUESTION) == (self.name in LENSES)


def blind(iteration: Iteration, options: Options, *, force: bool = False) -> list[Packet]:
    """Returns the new packets. `force` first withdraws those that have no accepted grades."""
    if options.per_packet < 1:
        raise BenchError(f"--per-packet is {options.per_packet}. Give 1 or more.")
    with iteration.locked():
        out = packet_folders.claim(iteration, options.out) if options.out else ""
        if force:
            _withdraw(iteration)
        existing = iteration.packets()
        for packet in existing:
            if packet.state == "pending" and not iteration.is_whole(packet):
                _write(iteration, packet, shown_in(iteration, packet))
        covered = {
            (packet.grader, seat.result_dir, item)
            for packet in existing
            for seat in packet.entries
            for item in seat.items
        }
        built: list[Packet] = []
        for stage in (BENCH, CONFIRM):
            builders = [_Builder(iteration, case, stage, results, out) for case, results in _by_case(iteration, stage)]
            for builder in builders:
                for grader in _graders(options.models):
                    built += builder.packets(grader, covered, options.per_packet)
            if stage == BENCH and built:
                _measure_blinding(iteration, builders)
        if built:
            iteration.save_packets([*existing, *built])
        return built


def blinding(iteration: Iteration) -> Optional[blinding_leaks.Blinding]:
    path = iteration.view("blinding.json")
    return (
        codec.load(path, blinding_leaks.Blinding, "Remove it: only the measure of blinding is kept there")
        if path.exists()
        else None
    )


def _withdraw(iteration: Iteration) -> None:
    take_in_grades(iteration)  # grades that are waiting to be read must not be lost
    packets = iteration.packets()
    iteration.save_packets([packet for packet in packets if packet.state == "graded"])
    for packet in packets:
        if packet.state != "graded":
            packet_folders.remove(iteration, packet)


def _measure_blinding(iteration: Iteration, builders: Sequence["_Builder"]) -> None:
    """Over every case, even when only one case's packets are rebuilt."""
    seen: dict[str, list[str]] = defaultdict(list)
    for builder in builders:
        for result_dir, shown in builder.shown.items():
            seen[builder.results[result_dir].arm].append("\n".join(shown.parts))
    codec.save(iteration.view("blinding.json"), blinding_leaks.measure(seen))


def _write(iteration: Iteration, packet: Packet, answers: Mapping[str, Shown]) -> None:
    case = iteration.case(packet.case)
    sheet = Sheet(
        case=case,
        items=[item for item in case.items if item.id in packet.items],
        inputs=sheets.input_texts(case),
        answers={seat.label: answers[seat.label] for seat in packet.entries},
        asked={seat.label: seat.items for seat in packet.entries},
        tag=new_id()[:6],
        lens=packet.grader if packet.grader in LENSES else "",
    )
    packet_folders.write(iteration, packet, sheet.text())


def _graders(models: Sequence[Optional[str]]) -> list[_Grader]:
    graders = [_Grader(f"grader-{number}", model) for number, model in enumerate(models, 1)]
    return graders + [_Grader(lens, models[index % len(models)]) for index, lens in enumerate(LENSES)]


def _by_case(iteration: Iteration, stage: str) -> list[tuple[Case, list[RunResult]]]:
    results: dict[str, list[RunResult]] = defaultdict(list)
    for result in collect(iteration, stage):
        if _deferred(result):
            results[str(result.case)].append(result)
    return [(case, results[str(case.id)]) for case in iteration.suite.cases if str(case.id) in results]


def _deferred(result: RunResult) -> dict[str, str]:
    """The items that code left to a grader, with its reasons."""
    overruled = {vote.item for vote in result.votes if vote.by == BY_USER}
    votes = (vote for vote in result.votes if vote.by == BY_CODE and vote.item not in overruled)
    return {vote.item: vote.evidence for vote in votes if vote.verdict == "deferred"}


class _Builder:
    """Builds one case's packets."""

    def __init__(self, iteration: Iteration, case: Case, stage: str, results: Sequence[RunResult], out: str) -> None:
        self.iteration, self.case, self.stage, self.out = iteration, case, stage, out
        self.results = {result.result_dir: result for result in results}
        self.salt = f"{iteration.manifest.seed}/{stage}/{case.id}"

    def packets(self, grader: _Grader, covered: set[tuple[str, str, str]], per_packet: int) -> list[Packet]:
        mine = [item.id for item in self.case.items if grader.takes(item.type)]
        asked: dict[str, tuple[str, ...]] = {}
        arms: dict[str, list[str]] = defaultdict(list)
        for result_dir, result in self.results.items():
            deferred = _deferred(result)
            items = tuple(item for item in mine if item in deferred and (grader.name, result_dir, item) not in covered)
            if items:
                asked[result_dir] = items
                arms[result.arm].append(result_dir)
        if not asked:
            return []
        sizes = {result_dir: self.shown[result_dir].size for result_dir in asked}
        hands = sheets.split_into_packets(arms, sizes, per_packet, self.salt)
        return [self._packet(grader, {result_dir: asked[result_dir] for result_dir in hand}) for hand in hands]

    @cached_property
    def shown(self) -> dict[str, Shown]:
        iteration, manifest = self.iteration, self.iteration.manifest
        answers = {result_dir: iteration.answer(result_dir) for result_dir in self.results}
        unaided = (
            answers[result_dir].text for result_dir, each in self.results.items() if not iteration.arm(each.arm).skills
        )
        scrubber = Scrubber(
            (name for arm in manifest.arms for name in iteration.skill_files(arm.name)),
            keep=f"{case_wording(self.case)}\n{commands_in(unaided)}",
            arms=(arm.name for arm in manifest.arms if arm.skills),
            made=(name for answer in answers.values() for name in answer.files),
        )
        hidden = [str(iteration.root), *(arm.source for arm in manifest.arms if os.path.isabs(arm.source))]
        shown = {}
        for result_dir, answer in answers.items():
            scrub = scrubber.for_run(iteration.record(result_dir).workdir, hidden)
            texts = {name: document_text(name, path.read_bytes()) for name, path in answer.files.items()}
            hints = {item: scrub(hint) for item, hint in _deferred(self.results[result_dir]).items()}
            fitted = sheets.fit(scrub(answer.text), renamed(texts, scrub), hints)
            shown[result_dir] = replace(fitted, deleted=answer.trace.deleted[: sheets.MAX_FILES])
        return shown

    def _packet(self, grader: _Grader, asked: Mapping[str, tuple[str, ...]]) -> Packet:
        items = [item for item in self.case.items if any(item.id in ids for ids in asked.values())]
        shared = tuple(
            item.id for item in items if item.type == EXPECTATION or all(item.id in ids for ids in asked.values())
        )
        seats = {result_dir: PacketEntry("", ids, result_dir) for result_dir, ids in asked.items()}
        shown = {result_dir: self.shown[result_dir] for result_dir in asked}
        for index, example in enumerate(self.case.examples):
            ids = tuple(item.id for item in items if item.id in shared or item.id in example.fails)
            if grader.name not in LENSES and _is_control(example, ids):
                seats[f"example-{index}"] = PacketEntry("", ids, example=index)
                shown[f"example-{index}"] = sheets.fit(example.answer, example.files, {})
        order = sheets.shuffled(list(seats), f"{self.salt}/{grader.name}")
        labelled = tuple(seats[key]._replace(label=sheets.label(index)) for index, key in enumerate(order))
        item_ids = tuple(item.id for item in items)
        packet = Packet(new_id(), self.case.id, self.stage, grader.name, labelled, item_ids, self.out, grader.model)
        answers = {seat.label: shown[key] for seat, key in zip(labelled, order)}
        codec.save(self.iteration.grading_file(packet, "shown"), answers)
        _write(self.iteration, packet, answers)
        return packet


def _is_control(example: Example, asked: Sequence[str]) -> bool:
    """An example whose stated failures were all settled by code could tell nothing of the grader."""
    return any(item in example.fails for item in asked) if example.fails else bool(asked)
