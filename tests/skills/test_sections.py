"""Cutting a skill into the parts that `--ablate` leaves out."""

import pytest

from benchkit import write
from skill_bench.errors import BenchError
from skill_bench.skills.sections import cuts

HEADER = "---\nname: notes\n# a comment\ndescription: Notes.\n---\n"


def cut(folder, body, *others, encode=str.encode):
    files = {name: write(folder / name, "Text.\n") for name in others}
    return cuts({**files, "SKILL.md": write(folder / "SKILL.md", encode(HEADER + body))})


@pytest.mark.parametrize(
    ("body", "titles"),
    [
        ("# T\nIntro\n## A\n```bash\n# comment\n## more\n```\n## B\n~~~\n## C\n~~~\n", ["A", "B"]),
        ("## A\n````md\n```\n## Inner\n```\n````\n## B\nb\n", ["A", "B"]),
        ("# T\n## A\n### A1\nx\n### A2\ny\n## B\nz\n", ["A", "B"]),
        ("# T\n## Steps\n### One\nx\n### Two\ny\n", ["One", "Two"]),
        ("# T\n## A\nx\n## B\ny\n# Appendix\nz\n", ["A", "B", "Appendix"]),
        ("## Example\nx\n## Example\ny\n", ["Example (line 6)", "Example (line 8)"]),
        ("Title\n=====\n\nFirst\n-----\nx\n\nSecond\n------\ny\n", ["First", "Second"]),
        ("# T\n## Only\nx\n", ["Only"]),
        ("# T\nAll of it.\n", ["T"]),
        ("No heading.\n#hashtag\n", ["SKILL.md"]),
    ],
)
def test_the_sections_of_a_page(tmp_path, body, titles):
    found = cut(tmp_path, body)
    assert [each.section.title for each in found] == titles
    assert all(each.rest.startswith(HEADER) for each in found)


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_section_goes_with_its_subsections_and_nothing_else(tmp_path, encode):
    first, second = cut(tmp_path, "# T\nIntro\n## A\na\n### A1\nmore\n## B\nb\n", encode=encode)
    assert first.rest == HEADER + "# T\nIntro\n## B\nb\n"
    assert second.rest == HEADER + "# T\nIntro\n## A\na\n### A1\nmore\n"
    assert (first.section.line, first.section.tokens) == (8, 5)


def test_pages_are_parts_but_scripts_and_a_readme_that_nothing_names_are_not(tmp_path):
    others = ("references/a.md", "references/b.txt", "forms.md", "README.md", "CHANGELOG.md", "run.py", "data.txt")
    found = cut(tmp_path, "# T\nSee CHANGELOG.md.\n", *others)
    pages = [each.section.title for each in found if each.rest is None]
    assert pages == ["CHANGELOG.md", "forms.md", "references/a.md", "references/b.txt"]


def test_a_skill_with_no_body_is_refused(tmp_path):
    with pytest.raises(BenchError, match="nothing to leave out"):
        cut(tmp_path, "\n")
