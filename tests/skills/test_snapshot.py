import pytest
from skill_folders import link, make_skill

from skill_bench.errors import BenchError
from skill_bench.skills import snapshot
from skill_bench.skills.snapshot import find_skills


def skill_files(folder):
    return snapshot.snapshot(folder).files


def test_answers_secrets_and_caches_are_left_out(tmp_path):
    kept = [".env.example", "references/evals/a.md", "scripts/a.py"]
    dropped = ["evals/evals.json", ".env", "scripts/.env.local", ".git/HEAD", "scripts/__pycache__/a.pyc"]
    skill = make_skill(tmp_path / "s", files=dict.fromkeys([*kept, *dropped, "env/pyvenv.cfg"], ""))
    assert list(skill_files(skill)) == sorted(["SKILL.md", *kept])


def test_a_link_is_followed_inside_but_not_round_a_loop_or_to_the_answers(tmp_path):
    skill = make_skill(tmp_path / "s", files={"evals/evals.json": "", "docs/a.md": ""})
    link(skill / "AGENTS.md", skill / "SKILL.md")
    link(skill / "docs/up", skill)
    link(skill / "answers", skill / "evals")
    assert list(skill_files(skill)) == ["AGENTS.md", "SKILL.md", "docs/a.md"]


def test_a_link_is_followed_only_within_the_repository(tmp_path):
    skill = make_skill(tmp_path / "s")
    link(skill / "out", make_skill(tmp_path / "other"))
    assert snapshot.snapshot(skill).left_out == {"out": snapshot.OUTSIDE_LINK}
    (tmp_path / ".git").mkdir()
    assert list(skill_files(skill)) == ["SKILL.md", "out/SKILL.md"]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES", "MAX_DEPTH"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(snapshot, limit, 1)
    with pytest.raises(BenchError, match=r"is past that|nested"):
        skill_files(make_skill(tmp_path / "s", files={"a/b.md": "text"}))


def test_a_skill_inside_a_skill_is_only_a_file(tmp_path):
    skill = make_skill(tmp_path / "s")
    make_skill(skill / "inner")
    assert find_skills(skill) == find_skills(skill / "SKILL.md") == find_skills(tmp_path) == [skill]


def test_a_collection_counts_each_skill_once_and_no_fixture(tmp_path):
    skills = [make_skill(tmp_path / name) for name in (".claude/skills/a", "group/b", "group/test")]
    make_skill(tmp_path / "tests/fake")
    link(tmp_path / "mirror", skills[1])
    assert find_skills(tmp_path) == skills


def test_a_plugins_skills_folder_hides_its_root_skill(tmp_path):
    plugin = make_skill(tmp_path / "p", files={".claude-plugin/plugin.json": "{}"})
    assert find_skills(plugin) == [plugin]
    inner = make_skill(plugin / "skills/a")
    assert find_skills(plugin) == [inner]
