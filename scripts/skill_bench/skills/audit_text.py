"""What `footprint` and `audit` print."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..views.text import command, one_line, plural
from .audit import Audit
from .contents import Remark
from .footprint import LIGHT_UP_TO, MEDIUM_UP_TO, Footprint

RULES_SHOWN = 40  # the host pays for every line; --json has them all


def footprint_text(footprint: Footprint, path: Path) -> str:
    bands = f"light up to {LIGHT_UP_TO:,} resident tokens, medium up to {MEDIUM_UP_TO:,}"
    lines = [
        f"{plural(footprint.skill_count, 'skill')}: {footprint.footprint_band} ({bands})",
        f"  resident   {footprint.resident_tokens:>9,} tokens  names and descriptions, in every conversation",
        f"  activation {footprint.activation_tokens_max:>9,} tokens  the largest body, when its skill fires",
        f"  bundle     {footprint.bundle_tokens:>9,} tokens  all Markdown, if every page is read",
    ]
    if footprint.skill_count > 1:
        lines += ["", f"{'resident':>10} {'activation':>11} {'bundle':>10}  skill"]
        lines += [
            f"{cost.resident_tokens:>10,} {cost.activation_tokens:>11,} {cost.bundle_tokens:>10,}  "
            + one_line(cost.name)
            for cost in sorted(footprint.skills, key=lambda cost: -cost.resident_tokens)
        ]
    lines += [f"warning: {cost.path}: {problem}" for cost in footprint.skills for problem in cost.problems]
    return "\n".join([*lines, f"Next: {command('audit', path)}"])


def audit_text(audits: Sequence[Audit]) -> str:
    """What `audit` prints. Notes and rules are listed for one skill, and only counted for a collection."""
    lines = []
    for audit in audits:
        listed = {"finding": audit.findings, "note": audit.notes, "rule": audit.rules}
        counts = ", ".join(plural(len(entries), noun) for noun, entries in listed.items())
        lines.append(f"{one_line(audit.name)} ({audit.folder}): {counts}")
        lines += [_remark_line("finding", remark) for remark in audit.findings]
        if len(audits) == 1:
            lines += [_remark_line("note", remark) for remark in audit.notes]
            lines += _rule_lines(audit)
    first = next((audit for audit in audits if audit.findings), audits[0])
    if len(audits) > 1:
        step = f"for one skill's notes and rules, {command('audit', first.folder)}"
    else:
        suspects = ", with each finding as a suspect" * bool(first.findings)
        step = f"write the test set{suspects}, then {command('validate', first.folder / 'evals' / 'evals.json')}"
    return "\n".join([*lines, f"Next: {step}"])


def _remark_line(label: str, remark: Remark) -> str:
    location = f"{remark.file}:{remark.line}" if remark.line else remark.file
    return f"  {label} [{remark.code}] {location}: {one_line(remark.message, 400)}"


def _rule_lines(audit: Audit) -> Iterator[str]:
    if audit.rules:
        yield "Possible rules, to write traps for:"
    for rule in sorted(audit.rules, key=lambda rule: rule.kind == "other")[:RULES_SHOWN]:
        yield f"  {rule.kind:<5} {rule.file}:{rule.line}: {one_line(rule.text)}"
    if len(audit.rules) > RULES_SHOWN:
        yield f"  and {len(audit.rules) - RULES_SHOWN:,} more, which --json lists"
    yield "They are found by wording, so some, above all under `other`, are no rules. Read the skill for more."
