import random
import shutil
import subprocess

import pytest

from skill_bench.brief.fixes import Fix
from skill_bench.brief.patch import applied, find_wording, make_patch


def edit(old, new, file="SKILL.md"):
    return Fix("F", "skill_defect", (), file=file, old=old, new=new)


def git_apply(folder, files, fixes):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    patch = make_patch(fixes, files).encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch, cwd=folder, check=True)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\nb\nc\n", "b", "b\nmore", "a\nb\nmore\nc\n"),
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"),
        ("a\r\nb\r\n", "\nb", "\nc", "a\r\nc\r\n"),
        ("a\r\nb\nc\n", "b", "x", "a\r\nx\nc\n"),
        ("a\nb", "b", "b\nc", "a\nb\nc"),
        ("a\nb", "a", "x", "x\nb"),
        ("a\nb", "b", "b\n", "a\nb\n"),
        ("\ufeff---\ncafé\u2028日本\f\n", "日本", "🙂", "\ufeff---\ncafé\u2028🙂\f\n"),
        ("-- a\n++ b\n", "-- a", "\\1 $&", "\\1 $&\n++ b\n"),
    ],
)
def test_git_applies_it_byte_for_byte(tmp_path, before, old, new, after):
    assert git_apply(tmp_path, {"SKILL.md": before.encode()}, [edit(old, new)]) == {"SKILL.md": after.encode()}


def test_several_files_in_a_subfolder_of_a_repository(tmp_path):
    if shutil.which("git"):
        subprocess.run(["git", "init", "-q", str(tmp_path)], check=True)
    files = {"SKILL.md": b"one two\n", "références/my notes.md": b"three"}
    fixes = [
        edit("two", "2"),
        edit("one", "two"),
        edit("three", "3", "références/my notes.md"),
        edit("", "4\n", "a/b.py"),
    ]
    expected = {"SKILL.md": b"two 2\n", "références/my notes.md": b"3", "a/b.py": b"4\n"}
    assert git_apply(tmp_path / "skills" / "x", files, fixes) == expected


def test_random_edits(tmp_path):
    rng = random.Random(4)
    files, fixes, expected = {}, [], {}
    for name in (f"{n}.md" for n in range(60)):
        end = rng.choice(["\n", "\r\n"])
        text = end.join(f"<{n}>" + end * rng.randrange(3) for n in range(20)) + rng.choice(["", end])
        files[name] = text.encode()
        for n in rng.sample(range(20), 4):
            fixes.append(edit(f"<{n}>", rng.choice(["é", "x\ny", "x\n\n"]), name))
            text = text.replace(f"<{n}>", fixes[-1].new.replace("\n", end))
        expected[name] = text.encode()
    assert git_apply(tmp_path, files, fixes) == expected


def test_overlapping_places_both_count():
    assert find_wording("aa", "aaa") == [(0, 2), (1, 3)]


@pytest.mark.parametrize(
    ("old", "new", "now", "state"),
    [
        ("Be brief.", "Be brief.\nAdd up.", "Hi. Be brief.\r\nAdd up.", "applied"),
        ("Be brief.", "Be brief.\nAdd up.", "Hi. Be brief.", "not applied"),
        ("Be brief.", "Be exact.", "Hi. Be precise.", "reworded"),
        ("Hi. Be brief.", "Hi.", "Hi. Be brief.", "not applied"),
        ("Hi. Be brief.", "Hi.", "Hi.", "applied"),
    ],
)
def test_whether_wording_was_applied(old, new, now, state):
    assert applied(edit(old, new), {"SKILL.md": b"Hi. Be brief."}, {"SKILL.md": now.encode()}) == state
