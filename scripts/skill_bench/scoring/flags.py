"""Reasons to doubt a bench that show in its runs."""

from collections import Counter
from collections.abc import Sequence

from ..model import Flag, RunResult


def run_flags(results: Sequence[RunResult]) -> list[Flag]:
    """Each run's own flags, repeats that are too alike to be independent, and a mix of models or runners."""
    flags = [
        Flag(flag.code, f"case {result.case}, {result.arm} run {result.run}: {flag.message}")
        for result in results
        for flag in result.flags
    ]
    digests = {(each.case, each.arm, each.run): each.digest for each in results if each.valid and each.digest}
    alike = Counter((case, arm, digest) for (case, arm, _), digest in digests.items())
    flags += [
        Flag(
            "identical-repeats",
            f"case {case}, {arm}: {count} runs gave an identical answer, as a cache or a copy would",
        )
        for (case, arm, _), count in alike.items()
        if count > 1
    ]
    models = {result.trace.model for result in results if result.trace.model}
    runners = {result.trace.runner for result in results if result.trace.runner}
    for what, used in (("models", models), ("runners", runners)):
        if len(used) > 1:
            flags.append(Flag(f"mixed-{what}", f"the runs used different {what}: {', '.join(sorted(used))}"))
    if len({result.trace.command for result in results} - {""}) > 1:
        flags.append(Flag("mixed-runners", "the runs used different agent commands. Approve again with --no-reuse"))
    return flags
