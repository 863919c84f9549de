"""`install` and `package`: what they write, and what they leave alone."""

import os
import zipfile
from pathlib import Path

import pytest

from benchkit import ask, cli, write
from skill_bench.errors import BenchError
from skill_bench.shipping import bundle, shipped
from skill_bench.shipping.installing import RECEIPT, for_upload, install
from skill_bench.workspace import files

OLD = {"SKILL.md": b"old", "scripts/kept.py": b"same", "scripts/dropped.py": b"gone"}
NEW = {"SKILL.md": b"new", "scripts/kept.py": b"same", "scripts/added.py": b"added"}


def held(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != RECEIPT)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_install_places_the_whole_skill_in_the_users_skills_folder():
    folder = Path(ask("install")["folder"])
    assert folder == Path.home() / ".claude/skills/skill-bench"
    assert held(folder) == shipped.contents()
    assert "is current" in cli("install").out


def test_install_follows_claude_config_dir_unless_given_a_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert Path(ask("install")["folder"]) == tmp_path / "config/skills/skill-bench"
    assert Path(ask("install", "--to", "~/my skills")["folder"]) == Path.home() / "my skills/skill-bench"


def test_an_update_replaces_its_own_files_and_deletes_nothing(tmp_path):
    install(OLD, tmp_path)
    write(tmp_path / "notes.md", "mine")
    done = install(NEW, tmp_path)
    assert (done.written, done.left_over) == (2, ("scripts/dropped.py",))
    assert held(tmp_path) == {**OLD, **NEW, "notes.md": b"mine"}


@pytest.mark.parametrize("name", ["SKILL.md", "scripts/kept.py", "scripts/added.py", "scripts/added.py/inner"])
def test_a_users_file_in_the_way_stops_the_whole_update(tmp_path, name):
    install(OLD, tmp_path)
    write(tmp_path / name, "mine")
    with pytest.raises(BenchError, match="nothing was changed"):
        install(NEW, tmp_path)
    assert held(tmp_path) == {**OLD, name: b"mine"}


@pytest.mark.parametrize("name", ["skill-bench", "skill-bench/SKILL.md", "skill-bench/.git/HEAD"])
def test_what_install_did_not_place_is_refused(tmp_path, name):
    write(tmp_path / name, "mine")
    assert "did not place it" in cli("install", "--to", tmp_path, expect=2).err
    assert held(tmp_path) == {name: b"mine"}


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_nothing_is_written_through_a_link(tmp_path):
    install({"SKILL.md": b"old"}, tmp_path / "skill")
    (tmp_path / "mine").mkdir()
    (tmp_path / "skill/scripts").symlink_to(tmp_path / "mine")
    with pytest.raises(BenchError, match="link"):
        install(NEW, tmp_path / "skill")
    assert held(tmp_path / "mine") == {}


@pytest.mark.parametrize("writes", range(4))
@pytest.mark.parametrize("then", [OLD, NEW])
def test_an_install_that_was_cut_short_can_be_repeated(tmp_path, monkeypatch, writes, then):
    allowed, real = iter(range(writes)), files.write

    def write_until_full(*arguments, **options):
        if next(allowed, None) is None:
            raise OSError("No space left on device")
        real(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(files, "write", write_until_full)
        install(OLD, tmp_path)
    assert not (tmp_path / "SKILL.md").exists()
    install(then, tmp_path)
    assert held(tmp_path).items() >= then.items()


def test_the_zip_keeps_an_uploads_rules_and_is_the_same_each_time(tmp_path):
    path = tmp_path / "new folder/skill.zip"
    count = ask("package", "--out", path)["files"]
    first = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    assert len(names) == count <= 200
    assert {name.split("/")[0] for name in names} == {"skill-bench"}
    assert [name for name in names if name.lower().endswith("skill.md")] == ["skill-bench/SKILL.md"]
    assert [name for name in names if "/." in name or name.endswith((".zip", ".pyc"))] == []
    cli("package", "--out", path)
    assert path.read_bytes() == first


def test_package_replaces_no_file_of_the_users(tmp_path):
    write(tmp_path / "notes.txt", "mine")
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a", "mine")
    before = held(tmp_path)
    for path in (tmp_path / "notes.txt", tmp_path / "other.zip", tmp_path):
        assert "Name a new file" in cli("package", "--out", path, expect=2).err
    assert held(tmp_path) == before


def test_package_refuses_to_pass_the_limit():
    with pytest.raises(BenchError, match="200 files"):
        for_upload({**shipped.contents(), **{f"fixtures/mine/{n}.csv": b"" for n in range(200)}})


def test_the_bundle_gives_back_every_byte():
    contents = {"empty": b"", "no newline": b"x", "naïve/b.py": b"\r\n\n\xff\n", **shipped.contents()}
    assert bundle.unpack(bundle.pack(contents)) == contents


def test_a_fixture_that_is_not_there(tmp_path):
    with pytest.raises(BenchError, match="Install it again"):
        shipped.fixture("dem", tmp_path)
