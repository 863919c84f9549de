"""A subset of JSON Schema. A keyword outside it is refused by name, since ignoring one would pass bad answers."""

import json
import math
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, Optional
from urllib.parse import unquote

from . import patterns

MAX_DEPTH = 50

_TYPES = {
    "null": type(None),
    "boolean": bool,
    "integer": int,
    "number": float,
    "string": str,
    "array": list,
    "object": dict,
}
_TYPE_NAMES = {kind: name for name, kind in _TYPES.items()}
_NOTES = (
    "$schema",
    "$id",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
)
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_LISTED_SCHEMAS = ("allOf", "anyOf", "oneOf")
_SINGLE_SCHEMAS = ("items", "additionalProperties", "contains", "not")
_BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_SIZES = {
    "minLength": (str, operator.ge),
    "maxLength": (str, operator.le),
    "minItems": (list, operator.ge),
    "maxItems": (list, operator.le),
    "minProperties": (dict, operator.ge),
    "maxProperties": (dict, operator.le),
}


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


# What each keyword's value must be, in words and as a test.
_KEYWORDS: dict[str, tuple[str, Callable[[Any], object]]] = {
    **dict.fromkeys((*_NOTES, "const"), ("anything", lambda value: True)),
    **dict.fromkeys(_NAMED_SCHEMAS, ("an object of schemas", lambda value: isinstance(value, dict))),
    **dict.fromkeys((*_LISTED_SCHEMAS, "enum"), ("a list, not empty", lambda value: isinstance(value, list) and value)),
    **dict.fromkeys(_SINGLE_SCHEMAS, ("one schema", lambda value: isinstance(value, (dict, bool)))),
    **dict.fromkeys(_BOUNDS, ("a number", _is_number)),
    **dict.fromkeys(_SIZES, ("a whole number", lambda value: _is_number(value) and value >= 0 and value % 1 == 0)),
    "multipleOf": ("a number above 0", lambda value: _is_number(value) and value > 0),
    "type": (
        f"among {', '.join(_TYPES)}",
        lambda value: value and all(name in tuple(_TYPES) for name in _listed(value)),
    ),
    "required": ("a list of names", lambda value: isinstance(value, list) and all(type(name) is str for name in value)),
    "uniqueItems": ("true or false", lambda value: isinstance(value, bool)),
    "pattern": ("a Python regular expression", lambda value: patterns.problem(value) is None),
    "$ref": ('a place in this schema, such as "#/$defs/row"', lambda value: isinstance(value, str)),
}


def problems(schema: object) -> list[str]:
    """What is wrong with a schema, or lies outside the subset."""
    return list(_problems(schema, schema, "schema", 0))


def first_fault(value: object, schema: object) -> Optional[str]:
    """The first way in which a parsed value does not fit a sound schema, with its place."""
    return next(_Validator(schema).faults(value, schema, "$"), None)


def _problems(schema: object, root: object, path: str, depth: int) -> Iterator[str]:
    if isinstance(schema, bool):
        return
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        yield f"{path} must be a JSON Schema object, nested at most {MAX_DEPTH} deep"
        return
    for keyword, value in schema.items():
        if keyword not in _KEYWORDS:
            yield f'{path} uses "{keyword}", which is not supported; remove it, or use "pattern" or a python check'
        elif not _KEYWORDS[keyword][1](value) or (keyword == "$ref" and _resolve(root, value) is None):
            yield f"{path}.{keyword} must be {_KEYWORDS[keyword][0]}"
        else:
            for name, inner in _inner_schemas(keyword, value):
                yield from _problems(inner, root, f"{path}.{keyword}{name}", depth + 1)


def _inner_schemas(keyword: str, value: Any) -> list[tuple[str, object]]:
    if keyword in _NAMED_SCHEMAS:
        return [(f".{name}", inner) for name, inner in value.items()]
    if keyword in _LISTED_SCHEMAS:
        return [(f"[{index}]", inner) for index, inner in enumerate(value)]
    return [("", value)] if keyword in _SINGLE_SCHEMAS else []


def _resolve(root: Any, reference: str) -> object:
    """Only places that `problems` has read can be referred to. Nothing is ever fetched."""
    start, *steps = (step.replace("~1", "/").replace("~0", "~") for step in unquote(reference).split("/"))
    if start != "#" or len(steps) % 2:
        return None
    for keyword, name in zip(steps[::2], steps[1::2]):
        named = root.get(keyword) if keyword in _NAMED_SCHEMAS and isinstance(root, dict) else None
        root = named.get(name) if isinstance(named, dict) else None
    return root


class _Validator:
    def __init__(self, root: object) -> None:
        self.root = root

    def faults(self, value: Any, schema: Any, path: str) -> Iterator[str]:
        if isinstance(schema, bool):
            if not schema:
                yield f"{path} is not allowed"
            return
        for broken in _broken_rules(value, schema):
            yield f"{path} is {_shown(value)}, against {broken}: {_shown(schema[broken])}"
        if isinstance(value, dict):
            yield from self.member_faults(value, schema, path)
        elif isinstance(value, list):
            yield from self.item_faults(value, schema, path)
        yield from self.combined_faults(value, schema, path)

    def fits(self, value: object, schema: object) -> bool:
        return next(self.faults(value, schema, ""), None) is None

    def member_faults(self, value: Mapping[str, object], schema: Mapping[str, Any], path: str) -> Iterator[str]:
        yield from (f'{path} has no "{name}"' for name in schema.get("required", ()) if name not in value)
        named, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        for name, member in value.items():
            yield from self.faults(member, named.get(name, others), f"{path}.{name[:60]}")

    def item_faults(self, value: list[object], schema: Mapping[str, Any], path: str) -> Iterator[str]:
        if "items" in schema:
            for index, member in enumerate(value):
                yield from self.faults(member, schema["items"], f"{path}[{index}]")
        if "contains" in schema and not any(self.fits(member, schema["contains"]) for member in value):
            yield f"{path} has no item that fits {_shown(schema['contains'])}"

    def combined_faults(self, value: object, schema: Mapping[str, Any], path: str) -> Iterator[str]:
        if "$ref" in schema:
            yield from self.faults(value, _resolve(self.root, schema["$ref"]), path)
        for inner in schema.get("allOf", ()):
            yield from self.faults(value, inner, path)
        if "anyOf" in schema and not any(self.fits(value, inner) for inner in schema["anyOf"]):
            yield self._fits_none(value, schema["anyOf"], path)
        if "oneOf" in schema and (fitting := sum(self.fits(value, inner) for inner in schema["oneOf"])) != 1:
            several = f"{path} is {_shown(value)}, which fits {fitting} of oneOf"
            yield several if fitting else self._fits_none(value, schema["oneOf"], path)
        if "not" in schema and self.fits(value, schema["not"]):
            yield f"{path} is {_shown(value)}, against not: {_shown(schema['not'])}"

    def _fits_none(self, value: object, choices: Sequence[Any], path: str) -> str:
        """Says why a value fits none of the choices, by the first fault that each of the first few finds."""
        faults = (next(self.faults(value, inner, path)) for inner in choices[:3])
        return f"{path} fits no alternative: {'; '.join(faults)}" + "; and so on" * (len(choices) > 3)


def _broken_rules(value: Any, schema: Mapping[str, Any]) -> Iterator[str]:
    """The keywords that this value itself breaks. Each applies only to the type of value that it is about."""
    return (keyword for keyword, rule in schema.items() if not _keeps(value, keyword, rule))


def _keeps(value: Any, keyword: str, rule: Any) -> bool:
    if keyword == "type":
        return not _type_names(value).isdisjoint(_listed(rule))
    if keyword in ("enum", "const"):
        return _identity(value) in map(_identity, rule if keyword == "enum" else [rule])
    if keyword in _SIZES:
        kind, compare = _SIZES[keyword]
        return not isinstance(value, kind) or compare(len(value), rule)
    if keyword in _BOUNDS and type(value) in (int, float):
        return bool(_BOUNDS[keyword](value, rule))
    if keyword == "multipleOf" and _is_number(value):
        return Fraction(str(value)) % Fraction(str(rule)) == 0  # as written, so that 19.99 is a multiple of 0.01
    if keyword == "pattern" and isinstance(value, str):
        return patterns.search(rule, value, flags=0) is not None
    if keyword == "uniqueItems" and rule and isinstance(value, list):
        return len(set(map(_identity, value))) == len(value)
    return True


def _type_names(value: object) -> set[str]:
    is_whole = type(value) is int or (isinstance(value, float) and value.is_integer())
    return {"integer", "number"} if is_whole else {_TYPE_NAMES[type(value)]}


def _identity(value: object) -> Hashable:
    """Equal as JSON sees it: 1 is 1.0, but true is not 1."""
    if isinstance(value, dict):
        return frozenset((name, _identity(member)) for name, member in value.items())
    if isinstance(value, list):
        return ("list", *map(_identity, value))
    return (isinstance(value, bool), value)


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else text[:77] + "..."
