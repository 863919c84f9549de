"""How many faults `audit` finds when they are planted in real skills.

    python tests/benchmarks/audit_planted_faults.py FOLDER_OF_SKILLS...

Each skill is copied, and damaged in each way that applies to it. A fault is found if it brings a new finding.
"""

import re
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.skills.audit import audit
from skill_bench.skills.frontmatter import read_page
from skill_bench.skills.snapshot import find_skills, listing


def remove_named(folder):
    def plant(skill):
        text = read_page(skill / "SKILL.md")
        named = [name for name in listing(skill).files if name.startswith(folder) and name in text]
        if named:
            (skill / named[0]).unlink()
        return bool(named)

    return plant


def break_promise(promise, statement):
    def plant(skill):
        scripts = [path for path in sorted(skill.glob("scripts/*.py")) if not path.name.startswith("test_")]
        if scripts:
            scripts[0].write_text(f"{read_page(scripts[0])}\n{statement}\n", encoding="utf-8")
            page = skill / "SKILL.md"
            page.write_text(f"{read_page(page)}\n\n# Requirements\n\n{promise}\n", encoding="utf-8")
        return bool(scripts)

    return plant


def break_header(skill):
    page = skill / "SKILL.md"
    text, count = re.subn(r"(?m)^name:", "summary: 'it's broken'\nname:", read_page(page), count=1)
    page.write_text(text, encoding="utf-8")
    return bool(count)


FAULTS = {
    "a named script is removed": remove_named("scripts/"),
    "a named reference is removed": remove_named("references/"),
    "a package breaks a promise": break_promise("Standard library only.", "import polars"),
    "a connection breaks a promise": break_promise("No network access.", "import ftplib"),
    "the header is broken": break_header,
}


@contextmanager
def copy_of(source):
    with tempfile.TemporaryDirectory() as scratch:
        skill = Path(scratch) / source.name
        for name, path in {**listing(source).files, "SKILL.md": source / "SKILL.md"}.items():
            (skill / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, skill / name)
        yield skill


def findings(skill):
    return {finding.message for finding in audit(skill).findings}


def main():
    planted, found = Counter(), Counter()
    for source in (skill for folder in sys.argv[1:] for skill in find_skills(Path(folder))):
        with copy_of(source) as skill:
            before = findings(skill)
        for fault, plant in FAULTS.items():
            with copy_of(source) as skill:
                if not plant(skill):
                    continue
                planted[fault] += 1
                if findings(skill) - before:
                    found[fault] += 1
                else:
                    print(f"missed in {source}: {fault}")
    for fault in FAULTS:
        print(f"{found[fault]:>4} of {planted[fault]:>4}  {fault}")


if __name__ == "__main__":
    main()
