"""Reads a case's examples: answers whose verdicts are known, with the files that they produced."""

import base64
from collections.abc import Iterator, Sequence

from ..model import Example, Item
from .fields import Fields, did_you_mean
from .input_files import PathProblem, Roots, check_names, relative_name

MAX_BINARY_BYTES = 10 * 2**20  # in one example


def read_examples(case: Fields, items: Sequence[Item], roots: Roots) -> Iterator[Example]:
    item_ids = frozenset(item.id for item in items)
    for position, entry in enumerate(case.entries("examples"), 1):
        log = case.log.at(f"example {position}")
        if not isinstance(entry, dict) or not isinstance(entry.get("answer"), str):
            log.error("bad-example", "it must be an object with an 'answer', and the ids that it 'fails'.")
            continue
        fields = Fields(entry, log)
        try:
            texts, binaries = _files(fields, roots)
        except PathProblem as problem:
            log.error(problem.code, str(problem))
            texts, binaries = {}, {}
        example = Example(fields.text("answer"), fields.texts("fails"), texts, binaries)
        fields.finish()
        for name in example.fails:
            if name not in item_ids:
                log.error("bad-example", f"'fails' names {name!r}, which is no item.{did_you_mean(name, item_ids)}")
        yield example


def _files(example: Fields, roots: Roots) -> tuple[dict[str, str], dict[str, str]]:
    """The files that are given as text, and the others in base64."""
    texts, binaries, room = {}, {}, MAX_BINARY_BYTES
    for name, given in example.mapping("files").items():
        if isinstance(given, str):
            texts[relative_name(name)] = given
            continue
        content = _content(name, given, roots, room + 1)
        room -= len(content)
        if room < 0:
            raise PathProblem("too-large", f"its files may hold {MAX_BINARY_BYTES // 2**20} MB. Use smaller ones.")
        binaries[relative_name(name)] = base64.b64encode(content).decode("ascii")
    check_names([*texts, *binaries], example.log)
    return texts, binaries


def _content(name: str, given: object, roots: Roots, most: int) -> bytes:
    """The bytes of {"path": FILE}, read no further than `most`, or those of {"base64": TEXT}."""
    source = given if isinstance(given, dict) and len(given) == 1 else {}
    try:
        if isinstance(source.get("path"), str):
            with roots.find_file(source["path"]).open("rb") as file:
                return file.read(most)
        if isinstance(source.get("base64"), str):
            return base64.b64decode("".join(source["base64"].split()), validate=True)
    except (OSError, ValueError) as error:
        raise PathProblem("bad-example", f"the file {name!r} cannot be read ({error}). Correct it.") from None
    raise PathProblem("bad-example", f'give the file {name!r} as its text, {{"path": FILE}} or {{"base64": TEXT}}.')
