"""Builds packets for the items that code left to a grader."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Optional

from ..errors import BenchError
from ..grading import blinding_leaks
from ..grading.graders import FIGURES, GRADES, LENSES, packet_kinds
from ..grading.packets import PER_PACKET, label, shuffled, split_into_packets
from ..grading.parts import INPUTS, Shown
from ..model import BY_CODE, BY_USER, EXPECTATION, QUESTION, Case, Item, RunResult
from ..workspace import codec, packet_folders
from ..workspace.iteration import Iteration
from ..workspace.layout import ABLATE, BENCH, CONFIRM, Packet, PacketEntry, new_id
from ..workspace.packet_folders import missing_attachments, shown_in
from ..workspace.results import collect
from .packet_contents import PacketContents
from .verdicts import take_in_grades


@dataclass(frozen=True)
class PackingOptions:
    out: Optional[Path] = None
    per_packet: int = PER_PACKET
    models: Sequence[Optional[str]] = (None,)  # one grader for each; the lenses take them in turn


class _Grader(NamedTuple):
    name: str
    model: Optional[str]
    kind: str  # of the packets that it takes


def blind(iteration: Iteration, options: PackingOptions, *, force: bool = False) -> list[Packet]:
    """Builds a packet for whatever has none, mends damaged ones, and returns the new ones.

    `force` first withdraws the packets that have no accepted grades. A smoke test has only packets of figures.
    """
    if options.per_packet < 1:
        raise BenchError(f"--per-packet is {options.per_packet}. Give 1 or more.")
    with iteration.locked():
        if options.out:
            packet_folders.claim(iteration, options.out)
        if force:
            _withdraw(iteration)
        existing = iteration.packets()
        for packet in existing:
            if packet.state == "pending" and (not iteration.is_whole(packet) or missing_attachments(iteration, packet)):
                _write_again(iteration, packet)
        graders = [each for each in _graders(options.models) if each.kind == FIGURES or not iteration.manifest.smoke]
        built: list[Packet] = []
        for stage in (BENCH, CONFIRM, ABLATE):
            builders = list(_builders(iteration, stage, existing, options))
            built += [packet for builder in builders for grader in graders for packet in builder.packets(grader)]
            if stage == BENCH and built:
                _measure_blinding(iteration, builders)
        if built:
            iteration.save_packets([*existing, *built])
        return built


def blinding(iteration: Iteration) -> Optional[blinding_leaks.Blinding]:
    """What still separated the arms when packets were last built. None if none were."""
    path, remedy = iteration.view("blinding.json"), "Remove it: only the measure of blinding is kept there"
    return codec.load(path, blinding_leaks.Blinding, remedy) if path.exists() else None


def _withdraw(iteration: Iteration) -> None:
    take_in_grades(iteration)  # grades that are waiting to be read must not be lost
    packets = iteration.packets()
    iteration.save_packets([packet for packet in packets if packet.state == "graded"])
    for packet in packets:
        if packet.state != "graded":
            packet_folders.remove(iteration, packet)


def _write_again(iteration: Iteration, packet: Packet) -> None:
    results = [each for each in collect(iteration, packet.stage) if each.case == packet.case and each.valid]
    contents, shown = PacketContents(iteration, iteration.case(packet.case), results), shown_in(iteration, packet)
    if INPUTS not in shown:  # the first release did not store them
        shown[INPUTS] = contents.inputs
        codec.save(iteration.grading_file(packet, "shown"), shown)
    contents.write(packet, shown)


def _measure_blinding(iteration: Iteration, builders: Sequence["_Builder"]) -> None:
    """Stores what still separates the arms, over every case, even when only one case's packets were rebuilt."""
    seen: dict[str, list[str]] = defaultdict(list)
    for builder in builders:
        for result_dir, shown in builder.answers.items():
            seen[builder.results[result_dir].arm].append("\n".join([*shown.quotable, *shown.unseen]))
    codec.save(iteration.view("blinding.json"), blinding_leaks.measure(seen))


def _graders(models: Sequence[Optional[str]]) -> list[_Grader]:
    graders = [_Grader(f"grader-{n}", model, kind) for n, model in enumerate(models, 1) for kind in (GRADES, FIGURES)]
    return graders + [_Grader(lens, models[index % len(models)], lens) for index, lens in enumerate(LENSES)]


def _builders(
    iteration: Iteration, stage: str, existing: Sequence[Packet], options: PackingOptions
) -> Iterator["_Builder"]:
    """A packet builder for each case that has deferred items in this stage."""
    results: dict[str, list[RunResult]] = defaultdict(list)
    for result in collect(iteration, stage):
        if _deferred(result):
            results[str(result.case)].append(result)
    packets: dict[str, list[Packet]] = defaultdict(list)
    for packet in existing:
        packets[str(packet.case)].append(packet)
    for case in iteration.suite.cases:
        if str(case.id) in results:
            yield _Builder(iteration, case, stage, results[str(case.id)], packets[str(case.id)], options)


def _deferred(result: RunResult) -> dict[str, str]:
    """The items that code left to a grader, with its reasons."""
    overruled = {vote.item for vote in result.votes if vote.by == BY_USER}
    votes = (vote for vote in result.votes if vote.by == BY_CODE and vote.item not in overruled)
    return {vote.item: vote.evidence for vote in votes if vote.verdict == "deferred"}


class _Builder:
    """Builds the packets that one case still lacks."""

    def __init__(
        self,
        iteration: Iteration,
        case: Case,
        stage: str,
        results: Sequence[RunResult],
        existing: Sequence[Packet],
        options: PackingOptions,
    ) -> None:
        self.iteration, self.case, self.stage, self.options = iteration, case, stage, options
        self.results = {result.result_dir: result for result in results}
        self.contents = PacketContents(iteration, case, results)
        self.salt = f"{iteration.manifest.seed}/{stage}/{case.id}"
        self.covered = {
            (packet.grader, entry.result_dir, item)
            for packet in existing
            for entry in packet.entries
            for item in entry.items
        }
        self.with_panel = {item for packet in existing if packet.grader in LENSES for item in packet.items}

    def packets(self, grader: _Grader) -> list[Packet]:
        mine = [item.id for item in self.case.items if grader.kind in self._kinds(item)]
        asked: dict[str, tuple[str, ...]] = {}
        arms: dict[str, list[str]] = defaultdict(list)
        for key, result in self.results.items():
            deferred = _deferred(result)
            items = tuple(item for item in mine if item in deferred and (grader.name, key, item) not in self.covered)
            if items:
                asked[key] = items
                arms[result.arm].append(key)
        if not asked:
            return []
        is_figures = grader.kind == FIGURES
        shown = {key: self.contents.figures(key, asked[key]) if is_figures else self.answers[key] for key in asked}
        groups = split_into_packets(arms, {key: shown[key].size for key in asked}, self.options.per_packet, self.salt)
        return [self._packet(grader, {key: asked[key] for key in group}, shown) for group in groups]

    @cached_property
    def answers(self) -> dict[str, Shown]:
        return {key: self.contents.answer(key, _deferred(result)) for key, result in self.results.items()}

    def _kinds(self, item: Item) -> Sequence[str]:
        """The kinds of packet that an item goes into.

        A question that a panel has begun stays with the panel, whatever the default is now.
        """
        return tuple(LENSES) if item.id in self.with_panel else packet_kinds(item, self.case)

    def _packet(self, grader: _Grader, asked: Mapping[str, tuple[str, ...]], answers: Mapping[str, Shown]) -> Packet:
        items = [item for item in self.case.items if any(item.id in ids for ids in asked.values())]
        entries = {key: (PacketEntry("", ids, key), answers[key]) for key, ids in asked.items()}
        controls = self._controls(items, asked) if grader.kind == GRADES else {}
        for index, control in self.contents.controls(list(controls)).items():
            entries[f"example-{index}"] = PacketEntry("", controls[index], example=index), control
        order = [entries[key] for key in shuffled(list(entries), f"{self.salt}/{grader.name}")]
        labelled = tuple(entry._replace(label=label(index)) for index, (entry, _) in enumerate(order))
        shown = {label(index): each for index, (_, each) in enumerate(order)}
        shown[INPUTS] = Shown("") if grader.kind == FIGURES else self.contents.inputs
        out = str(self.options.out.resolve()) if self.options.out else ""
        item_ids = tuple(item.id for item in items)
        packet = Packet(new_id(), self.case.id, self.stage, grader.name, labelled, item_ids, out, grader.model)
        codec.save(self.iteration.grading_file(packet, "shown"), shown)
        self.contents.write(packet, shown)
        return packet

    def _controls(self, items: Sequence[Item], asked: Mapping[str, Sequence[str]]) -> dict[int, tuple[str, ...]]:
        """The examples that can test this packet's grader, each with the items to ask of it.

        One is asked what all the answers are asked, so that it does not stand out, and its stated failures.
        """
        shared = {
            each.id for each in items if each.type == EXPECTATION or all(each.id in ids for ids in asked.values())
        }
        with_verdict = {item.id for item in items if item.type != QUESTION}
        return {
            index: tuple(item.id for item in items if item.id in shared or item.id in example.fails)
            for index, example in enumerate(self.case.examples)
            if with_verdict.intersection(example.fails or shared)
        }
