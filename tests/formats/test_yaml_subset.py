import json
import random
import textwrap

import pytest

from skill_bench.formats.yaml_subset import MAX_CHARACTERS, YamlError, parse

READINGS = [
    ("", None),
    ("# only a comment", None),
    ("a: 1\nb: -2.5\nc: true\nd: ~\ne:\nf: no\ng: 2026-03-06\nh: 1.0.1",
     {"a": 1, "b": -2.5, "c": True, "d": None, "e": None, "f": "no", "g": "2026-03-06", "h": "1.0.1"}),
    ("a: http://x/#top, C# too # a comment", {"a": "http://x/#top, C# too"}),
    ("a: one\n  two\n\n  - three\nb: x", {"a": "one two\n- three", "b": "x"}),
    ("a:\n  on the next\n  line", {"a": "on the next line"}),
    ("a: 'it''s\n  here'", {"a": "it's here"}),
    ('a: "x\\ty \\"z\\" \\u00e9\\\n  \\ end \\ud83d\\ude00"', {"a": 'x\ty "z" é end 😀'}),
    ("a: |\n  one\n    two\n  # kept\n\nb: 1", {"a": "one\n  two\n# kept\n", "b": 1}),
    ("a: >-\n  one\n  two\n\n  three\n    four\n  five", {"a": "one two\nthree\n  four\nfive"}),
    ("a: |+\n  one\n\nb: |2-\n    two\nc: |\nd: 1", {"a": "one\n\n", "b": "  two", "c": "", "d": 1}),
    ("a:\n- 1\n- - 2\n  - 3\n-\nb: 4", {"a": [1, [2, 3], None], "b": 4}),
    ("graders:\n  - type: regex\n    pattern: |\n      \\d+\n  - {type: llm, weight: 2}",
     {"graders": [{"type": "regex", "pattern": "\\d+\n"}, {"type": "llm", "weight": 2}]}),
    ('a: {"b":[1,{"c":"d"}], e, 2: x}', {"a": {"b": [1, {"c": "d"}], "e": None, "2": "x"}}),
    ("a: [\n  Read, # first\n  Bash(git:*),\n  k: v,\n]", {"a": ["Read", "Bash(git:*)", {"k": "v"}]}),
    ("a: &base\n  x: 1\n  y: 2\nb:\n  <<: *base\n  y: 3", {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}),
    ("\ufeff---\r\na: 1\r\n'b c': 2\r\n...\r\n", {"a": 1, "b c": 2}),
    ("a: 1\na: 2", {"a": 2}),
]  # fmt: skip

REFUSALS = [
    ("a: 1\nb: Use when: x", 2, "colon"),
    ("a: @x", 1, "cannot start with '@'"),
    ("a: 'x", 1, "never closed"),
    ("a: 'x\nb: 'y'", 1, "not indented"),
    ("a: [1,\n  2", 1, "never closed"),
    ('a: "\\d"', 1, "not an escape"),
    ("a:\n\tb: 1", 2, "tab"),
    ("a:\n    b: 1\n  c: 2", 3, "line up"),
    ("a: 1\nstray words", 2, "key: value"),
    ("a: > text", 1, "next line"),
    ("a: !!python/object x", 1, "not supported"),
    ("a: *nowhere", 1, "anchor"),
    ("a: 1\n---\nb: 2", 3, "second document"),
    ("[" * 10_000, 1, "deeper"),
    ("- " * 10_000, 1, "deeper"),
    ("x" * (MAX_CHARACTERS + 1), 1, "longer"),
]


@pytest.mark.parametrize(("text", "value"), READINGS)
def test_reads(text, value):
    assert parse(text) == value


@pytest.mark.parametrize(("text", "line", "cause"), REFUSALS, ids=[cause for _, _, cause in REFUSALS])
def test_refuses_with_line_and_cause(text, line, cause):
    with pytest.raises(YamlError, match=f"case.yaml, line {line}: .*{cause}"):
        parse(text, "case.yaml")


def test_aliases_cannot_multiply_without_bound():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(YamlError, match="aliases expand"):
        parse("\n".join(["a0: &a0 x", *levels]))


def random_text(rng):
    return "".join(rng.choices([*"ab é😀:#-'\"\\[]{},&*|>\n\t", ": ", " #", "- ", "---"], k=rng.randrange(10)))


def random_value(rng, depth=0):
    kind = rng.randrange(5 if depth < 4 else 3)
    if kind == 3:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 4:
        return {random_text(rng): random_value(rng, depth + 1) for _ in range(rng.randrange(4))}
    return rng.choice([None, True, False, rng.randrange(-99, 99), 1.5]) if kind == 2 else random_text(rng)


def written(value, rng):
    """What follows `key:` or `-`, in a style chosen at random."""
    if isinstance(value, (list, dict)) and value and rng.random() < 0.8:
        pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
        lines = [("-" if key is None else json.dumps(key) + ":") + written(item, rng) for key, item in pairs]
        return rng.choice(["\n", " # note\n", "\n\n"]) + textwrap.indent("\n".join(lines), "  ", lambda line: True)
    if isinstance(value, str) and "\n" not in value and rng.random() < 0.5:
        return " '" + value.replace("'", "''") + "'"
    if isinstance(value, str) and value.strip() == value and value and rng.random() < 0.7:
        return " |2-\n" + "\n".join("  " + line for line in value.split("\n"))
    return " " + json.dumps(value, ensure_ascii=rng.random() < 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_any_value_survives_any_style(seed):
    rng = random.Random(seed)
    for _ in range(300):
        value = random_value(rng)
        text = "top:" + written(value, rng) + "\nend: 1"
        assert parse(text) == {"top": value, "end": 1}, text
        assert parse(text.replace("\n", "\r\n")) == {"top": value, "end": 1}, text
        assert parse(json.dumps(value, indent=rng.choice([None, 2]))) == value


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_is_read_or_refused_at_one_of_its_lines(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(600):
        text = rng.choice(READINGS)[0]
        at = rng.randrange(len(text) + 1)
        text = text[:at] + random_text(rng) + text[at + rng.randrange(3) :]
        try:
            json.dumps(parse(text))
        except YamlError as error:
            refused += 1
            assert 1 <= error.line <= len(text.splitlines()), text
    assert 0 < refused < 600
