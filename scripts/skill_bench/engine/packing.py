"""Builds packets for the items that code left to a grader."""

import base64
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Optional

from ..checks import number
from ..checks.shared import produced
from ..errors import BenchError
from ..formats.documents import decode
from ..grading import blinding_leaks
from ..grading.calls import SkillLoading, show_calls
from ..grading.graders import FIGURES, GRADES, LENSES, packet_kinds
from ..grading.packet_text import PacketText
from ..grading.packets import PER_PACKET, label, shuffled, split_into_packets
from ..grading.parts import ANSWER_LIMIT, CONTROLS_LIMIT, INPUTS, INPUTS_LIMIT, MAX_FILES, RENDERED, Shown, Size
from ..grading.scrub import Scrubber, commands_in, graded_wording
from ..grading.showing import Files, secret_masker, show
from ..model import BY_CODE, BY_USER, EXPECTATION, QUESTION, Answer, Case, Example, Item, RunResult
from ..workspace import codec, files, packet_folders
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH, CONFIRM, Packet, PacketEntry, new_id
from ..workspace.results import collect
from .verdicts import attachments as attachments
from .verdicts import missing_attachments, shown_in, take_in_grades


@dataclass(frozen=True)
class Options:
    out: Optional[Path] = None
    per_packet: int = PER_PACKET
    models: Sequence[Optional[str]] = (None,)  # one grader for each; the lenses take them in turn


class _Grader(NamedTuple):
    name: str
    model: Optional[str]
    kind: str  # of the packets that it takes


def blind(iteration: Iteration, options: Options, *, force: bool = False) -> list[Packet]:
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
        for stage in (BENCH, CONFIRM):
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
    """Measures it over every case, even when only one case's packets were rebuilt."""
    seen: dict[str, list[str]] = defaultdict(list)
    for builder in builders:
        for result_dir, shown in builder.answers.items():
            seen[builder.results[result_dir].arm].append("\n".join([*shown.quotable, *shown.unseen]))
    codec.save(iteration.view("blinding.json"), blinding_leaks.measure(seen))


def _graders(models: Sequence[Optional[str]]) -> list[_Grader]:
    graders = [_Grader(f"grader-{n}", model, kind) for n, model in enumerate(models, 1) for kind in (GRADES, FIGURES)]
    return graders + [_Grader(lens, models[index % len(models)], lens) for index, lens in enumerate(LENSES)]


def _builders(iteration: Iteration, stage: str, existing: Sequence[Packet], options: Options) -> Iterator["_Builder"]:
    """One for each case that has deferred items in this stage."""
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
        options: Options,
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
        """A question that a panel has begun stays with the panel, whatever the default is now."""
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


class PacketContents:
    """One case's answers, inputs and controls as graders see them. All are scrubbed by the same rules."""

    def __init__(self, iteration: Iteration, case: Case, results: Sequence[RunResult]) -> None:
        self.iteration, self.case = iteration, case
        self._arms = {result.result_dir: iteration.arm(result.arm) for result in results}
        self._skills = {skill for arm in iteration.manifest.arms for skill in arm.skills}
        self._input_files: Files = {each.name: each.read for each in case.inputs}

    def answer(self, result_dir: str, hints: Mapping[str, str]) -> Shown:
        """A run's text, files and tool calls. `hints` has code's reason for each item that it left to a grader."""
        answer, scrub = self._answers[result_dir], self._run_scrubber(result_dir)
        own = self._run_files(result_dir)
        shown = show(answer.text, own, ANSWER_LIMIT, scrub, self._targets(answer, list(hints), own))
        if answer.trace.tool_calls is not None:
            calls, left_out = show_calls(answer.trace.tool_calls, self._loading, [*self._input_files, *own], scrub)
            cut = (f"{left_out:,} tool calls after the first {len(calls) // 2}",) * bool(left_out)
            shown = replace(shown, calls=calls, cut=shown.cut + cut)
        deleted = tuple(map(scrub, answer.trace.deleted[:MAX_FILES]))
        return replace(shown, hints={item: scrub(hint) for item, hint in hints.items()}, deleted=deleted)

    def figures(self, result_dir: str, item_ids: Sequence[str]) -> Shown:
        """Only where these items' figures may stand: the run's text, and the files that the items name."""
        answer, available = self._answers[result_dir], self._available_files(result_dir)
        targets = self._targets(answer, item_ids, available)
        named = {name: available[name] for names in targets.values() for name in names}
        shown = show(answer.text, named, ANSWER_LIMIT, self._run_scrubber(result_dir), targets)
        return replace(shown, figures_only=True)

    def controls(self, indexes: Sequence[int]) -> dict[int, Shown]:
        """These of the case's examples, which share one limit on their attachments."""
        shown, room = {}, CONTROLS_LIMIT
        for index in indexes:
            example = self.case.examples[index]
            shown[index] = show(example.answer, _example_files(example), room, self._scrub)
            used = shown[index].size
            room = Size(room.chars, room.pages - used.pages, room.bytes - used.bytes)
        return shown

    @cached_property
    def inputs(self) -> Shown:
        return show("", self._input_files, INPUTS_LIMIT, self._mask)

    def write(self, packet: Packet, shown: Mapping[str, Shown]) -> None:
        """Writes the packet's text and attachments into its folder. `shown` is by label."""
        case, answers = self.case, {entry.label: shown[entry.label] for entry in packet.entries}
        items = [item for item in case.items if item.id in packet.items]
        figures_only = any(each.figures_only for each in answers.values())
        text = PacketText(
            request=[self._mask(turn) for turn in (case.prompt, *case.replies)],
            ground_truth="" if figures_only else self._ground_truth(),
            items=[
                replace(item, text=self._mask(_figure_asked(item) if figures_only else item.text)) for item in items
            ],
            inputs=shown.get(INPUTS, Shown("")),
            answers=answers,
            asked={entry.label: entry.items for entry in packet.entries},
            tag=new_id()[:6],
            lens=packet.grader if packet.grader in LENSES else "",
            figure_rules=number.HOW_TO_READ if figures_only else "",
        )
        sources = {INPUTS: self._input_files}
        for entry in packet.entries:
            if entry.example is not None:
                sources[entry.label] = _example_files(case.examples[entry.example])
            elif answers[entry.label].attachments:
                sources[entry.label] = self._available_files(entry.result_dir)
        attachments = {
            name: sources[label][attachment.source]()
            for label, each in shown.items()
            for name, attachment in each.attached(label).items()
        }
        packet_folders.write(self.iteration, packet, str(text), attachments)

    def _ground_truth(self) -> str:
        truths = [
            f"- {item.spec.get('label', item.id)}: {item.truth.value:.12g}" for item in self.case.items if item.truth
        ]
        return "\n".join([self._scrub(self.case.ground_truth), *truths]).strip()

    def _targets(self, answer: Answer, item_ids: Sequence[str], available: Files) -> dict[str, list[str]]:
        """The files that each item with an `in` is about. That may be an input which the run left as it was."""
        targets = {}
        for item in self.case.items:
            if item.id in item_ids and (glob := item.spec.get("in")):
                given = produced.untouched(self.case, answer, glob)
                untouched = [given.name] if given and given.name in available else []
                targets[item.id] = produced.matching(answer, glob) or untouched
        return targets

    def _run_files(self, result_dir: str) -> Files:
        """The pictures rendered from a run's work, then the files that it made or changed."""
        folder = self.iteration.path / result_dir
        pictures = sorted(folder.glob(f"{RENDERED}/**/*"), key=lambda path: (len(str(path)), path))  # 2 before 10
        rendered = {path.relative_to(folder).as_posix(): path for path in pictures if path.is_file()}
        return {name: path.read_bytes for name, path in {**rendered, **self._answers[result_dir].files}.items()}

    def _available_files(self, result_dir: str) -> Files:
        return {**self._input_files, **self._run_files(result_dir)}

    def _scrub(self, text: str) -> str:
        return self._scrubber.for_run("", self._hidden_folders)(self._mask(text))

    def _run_scrubber(self, result_dir: str) -> Callable[[str], str]:
        scrub = self._scrubber.for_run(self.iteration.record(result_dir).workdir, self._hidden_folders)
        return lambda text: scrub(self._mask(text))

    @property
    def _hidden_folders(self) -> list[str]:
        sources = (arm.source for arm in self.iteration.manifest.arms)
        return [str(self.iteration.root), *filter(os.path.isabs, sources)]

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        return {result_dir: self.iteration.answer(result_dir) for result_dir in self._arms}

    @cached_property
    def _skill_files(self) -> Files:
        found = (each for arm in self.iteration.manifest.arms for each in self.iteration.skill_files(arm.name).items())
        return {name: path.read_bytes for name, path in found}

    @cached_property
    def _mask(self) -> Callable[[str], str]:
        return secret_masker([self._input_files, self._skill_files, *map(self._run_files, self._arms)])

    @cached_property
    def _scrubber(self) -> Scrubber:
        unaided = (self._answers[result_dir].text for result_dir, arm in self._arms.items() if not arm.skills)
        return Scrubber(
            self._skill_files,
            keep=f"{graded_wording(self.case, self._skills)}\n{commands_in(unaided)}",
            arms=(*self._skills, *(arm.name for arm in self.iteration.manifest.arms if arm.skills)),
            made=(name for answer in self._answers.values() for name in answer.files),
        )

    @cached_property
    def _loading(self) -> SkillLoading:
        pages = (decode(read()) for name, read in self._skill_files.items() if name.endswith(".md"))
        return SkillLoading(self._skills, pages)


def _example_files(example: Example) -> Files:
    texts: Files = {name: partial(files.encoded, text) for name, text in example.files.items()}
    return {**texts, **{name: partial(base64.b64decode, text) for name, text in example.binary_files.items()}}


def _figure_asked(item: Item) -> str:
    """What a figure's reader is asked for. The item's own text may state the true value, so it is not used."""
    return number.describe(item) + (f" (in the file {item.spec['in']})" if item.spec.get("in") else "")
