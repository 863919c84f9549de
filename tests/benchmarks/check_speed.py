"""Times the code checks: many small answers, then each type on one 5 MB answer.

Run it as `python3 tests/benchmarks/check_speed.py`.
Times are by the clock, since patterns search a long text in a helper process.
"""

import json
import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench import checks
from skill_bench.model import Answer, Case, Item

WORDS = ["the", "report", "shows", "revenue", "for", "each", "region", "and", "month", "with", "notes", "on", "risk"]
USUAL = [
    ("required", {"terms": ["Summary"]}),
    ("forbidden", {"terms": ["guaranteed"]}),
    ("regex", {"pattern": r"INV-\d{5}"}),
    ("length", {"unit": "words", "min": 100, "max": 900}),
    ("json", {}),
    ("required", {"terms": ["next steps"]}),
]
PATTERNS = [("regex", {"pattern": each}) for each in (r"INV-\d{5}", r"(?i)total:\s+\d+", "2024", r"^## (\w+ )+")]
OTHERS = [
    ("length", {"unit": "sentences", "max": 9}),
    ("count", {"of": "links", "min": 1}),
    ("forbidden", {"terms": ["risk"], "defer_warnings": True}),
    ("claims", {}),
]
SECTION = "## Part {}\n\nIt’s **no** risk. I saved it to `a{}.md`; see [this](https://a.test).\n\n- one\n- two\n\n"


def seconds(specs, texts):
    case, items = Case(1, "Go."), [Item("c", kind, spec=spec) for kind, spec in specs]
    start = time.perf_counter()
    verdicts = {checks.judge(item, case, answer).verdict for answer in map(Answer, texts) for item in items}
    assert "error" not in verdicts
    return time.perf_counter() - start


def main():
    rng = random.Random(1)
    bodies = (" ".join(rng.choices(WORDS, k=550)) for _ in range(2000))
    small = [json.dumps({"id": "INV-00042", "title": "Summary", "end": "Next Steps", "body": body}) for body in bodies]
    print(f"2,000 answers of {len(small[0]):,} characters, six checks: {seconds(USUAL, small):.2f} s")
    print(f"The same answers, four patterns: {seconds(PATTERNS, small):.2f} s")
    large = "".join(SECTION.format(n, n) for n in range(50_000))
    print(f"One answer of {len(large):,} characters, the same six: {seconds(USUAL, [large]):.2f} s")
    for kind, spec in OTHERS:
        print(f"  {kind} {json.dumps(spec)}: {seconds([(kind, spec)], [large]):.2f} s")


if __name__ == "__main__":
    main()
