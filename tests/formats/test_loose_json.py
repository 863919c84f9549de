import contextlib
import json
import random

import pytest

from skill_bench.errors import BenchError
from skill_bench.formats import loose_json
from skill_bench.formats.loose_json import parse

AWKWARD_STRINGS = ["", "http://a/b", "/* no */", ", ]", '",}', "\\", "né 😀", "a\nb"]


def random_value(rng, depth=0):
    kind = rng.randrange(4 if depth < 4 else 2)
    if kind < 2:
        return rng.choice([*AWKWARD_STRINGS, 0, -1.5, 10**20, True, None])
    members = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if kind == 2 else {f"{rng.choice(AWKWARD_STRINGS)}{n}": member for n, member in enumerate(members)}


def written_loosely(value, rng):
    def gap():
        return rng.choice(["", " ", "\r\n", " // it's \"odd, ]\n", '/* ",\n// */'])

    if not isinstance(value, (list, dict)):
        return gap() + json.dumps(value, ensure_ascii=False) + gap()
    if isinstance(value, list):
        brackets, parts = "[]", [written_loosely(member, rng) for member in value]
    else:
        brackets, parts = "{}", [f"{written_loosely(k, rng)}:{written_loosely(v, rng)}" for k, v in value.items()]
    return brackets[0] + ",".join(parts) + ("," if parts and rng.random() < 0.5 else "") + gap() + brackets[1]


def test_comments_commas_and_encodings_never_change_the_value():
    rng = random.Random(1)
    for _ in range(300):
        value = [random_value(rng)]
        data = written_loosely(value, rng).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert parse(data, "x") == value


def test_damaged_text_is_refused_or_read_as_plain_json_would():
    rng = random.Random(2)
    compared = 0
    for _ in range(1000):
        text = json.dumps([random_value(rng), random_value(rng)], ensure_ascii=False)
        cut = rng.randrange(len(text))
        text = text[:cut] + rng.choice(["", ",", '"', "/*", "}", "\\", "1"]) + text[cut + rng.randrange(3) :]
        with contextlib.suppress(BenchError, json.JSONDecodeError):
            assert parse(text.encode(), "x") == json.loads(text)
            compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b" \n", "empty"),
        (b'{"a": 1\n "b": 2}', "line 2, column 2: not JSON: a comma"),
        (b"/* one\ntwo */\n{'a': 1}", "line 3, column 2: .* double quote"),
        (b'{"a": "\\d"}', "backslash"),
        (b'{"a": [1, 2', "ends early"),
        (b"[1] /* open", "never closed"),
        (b"[,]", "a value should be here"),
        (b"[1,,]", "not JSON"),
        (b'{"b": {"a": 0},\n"a": 1,\n"a": 2}', "line 3: 'a' is given twice"),
        (b'{"x": {"a": 1, "a": 2}} "', "given twice"),
        (b"[NaN]", "NaN is not a number"),
        (b"[1e999]", "not a number"),
        (b"9" * 5000, "not a number"),
        (b"[" * 101 + b"]" * 101, "nested more than 100"),
        (b"[" * 200_000, "nested more than 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_gets_its_place_and_cause(data, said):
    with pytest.raises(BenchError, match=f"set.json.*{said}"):
        parse(data, "set.json")


def test_the_limits_themselves_are_allowed(monkeypatch):
    assert parse(b"[" * 100 + b"]" * 100, "x")
    monkeypatch.setattr(loose_json, "MAX_BYTES", 3)
    assert parse(b"[1]", "x") == [1]
    with pytest.raises(BenchError, match="larger than"):
        parse(b"[10]", "x")


def test_a_repeat_that_loses_nothing_is_allowed():
    assert parse(b'{"a": 1, "a": 1, "//": "x", "//": "y"}', "x")["a"] == 1


def test_a_markdown_fence_is_dropped():
    assert parse(b'\n```json\n["```",]\n```\n', "x") == ["```"]


def test_half_an_emoji_becomes_writable():
    assert parse(rb'["\ud83d", "\ud83d\ude00"]', "x") == ["\ufffd", "😀"]
