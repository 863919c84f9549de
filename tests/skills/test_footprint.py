import json

import pytest
from skill_folders import make_skill

from skill_bench.commands import main
from skill_bench.skills.footprint import band, measure, tokens


def test_tokens_round_up_and_count_characters():
    assert [tokens(text) for text in ("", "a", "abcd", "abcde", "返品承認")] == [0, 1, 1, 2, 1]


@pytest.mark.parametrize(("resident", "name"), [(280, "light"), (281, "medium"), (1000, "medium"), (1001, "heavy")])
def test_bands(resident, name):
    assert band(resident) == name


def test_a_collection(tmp_path, capsys):
    header = "name: ab\ndescription: " + "d" * 38  # 69 characters with its two lines of dashes
    make_skill(tmp_path / "a", "x" * 31, {"more.md": "y" * 400, "run.py": "z" * 99, "evals/key.md": "k"}, header)
    make_skill(tmp_path / "b", "x" * 131, header=header)
    assert main(["footprint", str(tmp_path), "--json"]) == 0
    got = json.loads(capsys.readouterr().out)
    assert [skill["name"] for skill in got.pop("skills")] == ["ab", "ab"]
    assert got == {
        "skill_count": 2,
        "resident_tokens": 20,
        "activation_tokens_max": 33,
        "bundle_tokens": 25 + 100 + 50,
        "footprint_band": "light",
    }


def test_line_endings_change_nothing(tmp_path):
    page = make_skill(tmp_path / "s", "line\n" * 50) / "SKILL.md"
    before = measure(page)
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert measure(page) == before


def test_a_broken_header_is_measured_with_a_warning(tmp_path, capsys):
    assert main(["footprint", str(make_skill(tmp_path / "s", header="description: 'it's'"))]) == 0
    assert "without its header: line 2" in capsys.readouterr().out


def test_no_skill_is_bad_input(tmp_path, capsys):
    assert main(["footprint", str(tmp_path)]) == 2
    assert "no SKILL.md" in capsys.readouterr().err
