import json
import random

import pytest

from judging import finding, produce, verdict
from skill_bench.formats import json_schema


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeff {"a": "```"}\n', "pass"),
        ('```json\n{"a": 1}\n```', "pass"),
        ("Here it is:\n\n~~~\n[1]\n~~~\n\n```sh\njq .\n```", "pass"),
        ('```json\n{"a": 1,}\n```', "fail"),
        ('```json\n{"a": 1}\n```\nnot\n```json\n{a: 1}\n```', "deferred"),
        ('Sure! {"a": 1} Anything else?', "deferred"),
        ('{"a": 1}\n\nLet me know.', "deferred"),
        ("[1, 2]\n\nCheck it:\n```sh\njq .\n```", "deferred"),
        ('[Draft]\n{"a": 1}', "deferred"),
        ('{"a": 1}}', "fail"),
        ('{"a": 1}, "b": 2}', "fail"),
        ('{"a": 1}\n{"a": 2}', "fail"),
        ('{"a": 1} // one', "fail"),
        ('{a: {"b": 1}}', "fail"),
        ('Sure! {"a": {"b": 1},}', "fail"),
        ('{"a": [{"b": 1}', "fail"),
        ("{'a': 1}", "fail"),
        ('{"a": NaN}', "fail"),
        ("See note [1].", "fail"),
        ("", "fail"),
        pytest.param("[" * 200_000 + "]" * 200_000, "ungraded", id="deep"),
    ],
)
def test_finding_the_json(text, expected):
    assert verdict("json", text) == expected


def test_bare_json_and_files_take_no_fence(tmp_path):
    fenced = "```json\n{}\n```"
    assert verdict("json", fenced, bare=True) == "fail"
    files = produce(tmp_path, {"a.json": "{}", "b.json": fenced})
    assert verdict("json", "", files=files, **{"in": "a.json"}) == "pass"
    assert finding("json", "", files=files, **{"in": "*.json"}).evidence.startswith("In b.json: Not valid JSON")


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "integer"}, 1.0, True),
        ({"type": ["number", "null"]}, None, "1"),
        ({"enum": [1, [0]]}, 1.0, [False]),
        ({"const": {"a": 1}}, {"a": 1}, {"a": True}),
        ({"required": ["a"]}, {"a": None}, {}),
        ({"properties": {"format": {"type": "string"}}}, {"format": ""}, {"format": 1}),
        ({"properties": {"a": True}, "additionalProperties": False}, {"a": 1}, {"b": 1}),
        ({"items": {"minimum": 0}}, [0, "x"], [1, -1]),
        ({"contains": {"const": 1}}, [0, 1], []),
        ({"exclusiveMaximum": 1}, 0.9, 1),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"maxLength": 1}, "😀", "ab"),
        ({"minItems": 1}, [0], []),
        ({"uniqueItems": True}, [1, True], [{"a": 1}, {"a": 1.0}]),
        ({"pattern": "^a$"}, "a", "b\na"),
        ({"anyOf": [{"type": "string"}, {"minimum": 2}]}, 2, 1),
        ({"oneOf": [{"type": "integer"}, {"minimum": 2}]}, 1, 2),
        ({"allOf": [{"not": {"const": 1}}]}, 2, 1),
        ({"$defs": {"n": {"type": "array", "items": {"$ref": "#/$defs/n"}}}, "$ref": "#/$defs/n"}, [[[]]], [[1]]),
    ],
)
def test_schema_keywords(schema, good, bad):
    assert verdict("json", json.dumps(good), schema=schema) == "pass"
    assert verdict("json", json.dumps(bad), schema=schema) == "fail"


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_evidence_says_why_each_alternative_fails(keyword):
    schema = {keyword: [{"required": ["error"]}, {"properties": {"shares": {"maximum": 125}}}]}
    evidence = finding("json", '{"shares": 500}', schema=schema).evidence
    assert '$ has no "error"; $.shares is 500, against maximum: 125' in evidence


def test_evidence_names_the_place():
    schema = {"properties": {"rows": {"items": {"type": "number"}}}}
    assert '$.rows[1] is "2", against type: "number"' in finding("json", '{"rows": [1, "2"]}', schema=schema).evidence


@pytest.mark.parametrize(
    ("schema", "named"),
    [
        ({"properties": {"a": {"format": "email"}}}, 'schema.properties.a uses "format"'),
        ({"anyOf": [{"if": {}}]}, 'schema.anyOf[0] uses "if"'),
        ({"items": [{}]}, "schema.items must be one schema"),
        ({"type": "float"}, "schema.type must be"),
        ({"required": True}, "schema.required must be"),
        ({"$ref": "other.json"}, "schema.$ref must be"),
        ({"$ref": "#/$defs/gone"}, "schema.$ref must be"),
        ("schema.json", "must be a JSON Schema object"),
    ],
)
def test_what_is_outside_the_subset_is_named(schema, named):
    assert named in " ".join(json_schema.problems(schema))


def any_value(rng, depth=0):
    if depth < 3 and rng.random() < 0.6:
        members = [any_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
        return members if rng.random() < 0.5 else dict(zip("abc", members))
    return rng.choice([None, True, False, 0, 1, 2.5, "", "é", "```"])


def exact_schema(value):
    if isinstance(value, dict):
        members = {name: exact_schema(member) for name, member in value.items()}
        return {"type": "object", "properties": members, "required": list(value), "additionalProperties": False}
    return {"const": value}


def test_a_values_exact_schema_fits_it_and_nothing_else():
    rng = random.Random(4)
    for _ in range(500):
        value, other = any_value(rng), any_value(rng)
        schema = exact_schema(value)
        assert verdict("json", f"Here:\n```json\n{json.dumps(value, indent=1)}\n```", schema=schema) == "pass"
        is_same = json.dumps(value) == json.dumps(other)
        assert verdict("json", json.dumps(other), schema=schema) == ("pass" if is_same else "fail")
