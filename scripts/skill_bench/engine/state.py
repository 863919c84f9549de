"""What an iteration is waiting for, and the one line that starts each sub-agent."""

from typing import NamedTuple

from ..views.text import command, one_line, plural
from ..workspace.layout import Layout, Packet, Run


class Pending(NamedTuple):
    layout: Layout
    runs: list[Run]  # still to be run
    finished: list[Run]  # for `check`: answered and not yet taken in, or with files to recover
    packets: list[Packet]  # still to be graded
    graded: list[Packet]  # graded, and not yet taken in

    @property
    def needs_site(self) -> bool:
        return bool(self.runs) and self.layout.site_dir.is_dir()

    def data(self) -> dict[str, object]:
        layout = self.layout
        runs = [
            {"id": run.id, "case": run.case, "arm": run.arm, "run": run.run}
            | {"folder": str(layout.folder(run)), "prompt": self.run_prompt(run)}
            for run in self.runs
        ]
        packets = [
            {"id": packet.id, "file": str(layout.packet_file(packet)), "grades": str(layout.grades_file(packet))}
            | {"answers": [seat.label for seat in packet.entries], "items": list(packet.items), "model": packet.model}
            | {"prompt": self.packet_prompt(packet), "refusals": list(packet.refusals)}
            for packet in self.packets
        ]
        return {"iteration": str(layout.path), "runs": runs, "packets": packets, "next": self.next_step()}

    def text(self) -> str:
        lines = []
        if self.runs:
            lines += [f"{plural(len(self.runs), 'run')} pending:", *map(self.run_prompt, self.runs)]
        if self.packets:
            lines.append(f"{plural(len(self.packets), 'packet')} pending:")
            lines += [(f"[{p.model}] " if p.model else "") + self.packet_prompt(p) for p in self.packets]
        return "\n".join([*lines, f"Next: {self.next_step()}"])

    def run_prompt(self, run: Run) -> str:
        return f"Do the task in {self.layout.task_file(run)}"

    def packet_prompt(self, packet: Packet) -> str:
        again = f" (the last grades were refused: {one_line(packet.refusals[-1], 120)})" if packet.refusals else ""
        return f"Grade {self.layout.packet_file(packet)} as it says{again}"

    def next_step(self) -> str:
        path = self.layout.path
        if self.runs:
            step = f"start one fresh sub-agent on each run's line; when they have returned, {command('check', path)}"
            return f"keep {command('serve', path)} running in the background; {step}" if self.needs_site else step
        if self.finished:
            return command("check", path)
        if not all(map(self.layout.is_whole, self.packets)):
            return f"a packet's file is damaged, so {command('blind', path)}"
        if self.packets:
            return (
                f"start one fresh sub-agent on each packet's line; when they have returned, {command('report', path)}"
            )
        return command("report", path)


def pending(layout: Layout) -> Pending:
    found = Pending(layout, [], [], [], [])
    seated = layout.packed_results()
    for run in layout.open_runs():
        answered = layout.has_answer(run) or layout.has_stored_answer(run) or run.result_dir in seated
        (found.finished if answered or not layout.is_laid_out(run) else found.runs).append(run)
    for packet in layout.packets():
        if packet.state == "pending":
            (found.graded if layout.grades_file(packet).exists() else found.packets).append(packet)
    return found
