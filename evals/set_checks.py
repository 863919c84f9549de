"""Checks on a test set that a run wrote, in whatever JSON shape it chose."""

import json
from collections.abc import Iterator
from pathlib import Path

PROMPT_KEYS = ("prompt", "input", "query", "request", "user_message")


def neutral_prompts(answer: str, outputs: Path, args: dict[str, str]) -> dict[str, str]:
    """At least four cases, and no prompt that names the skill."""
    prompts = [prompt for path in sorted(outputs.rglob("*.json")) for prompt in _prompts(_read(path))]
    if not prompts:
        return {"verdict": "deferred", "evidence": "No JSON file with prompts was produced."}
    naming = [prompt for prompt in prompts if args["skill"] in prompt.lower()]
    if naming:
        return {"verdict": "fail", "evidence": f"A prompt names the skill: {naming[0][:200]}"}
    return {"verdict": "pass" if len(set(prompts)) >= 4 else "fail", "evidence": f"{len(set(prompts))} prompts."}


def _read(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        return None


def _prompts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[key] for key in PROMPT_KEYS if isinstance(value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _prompts(member)
