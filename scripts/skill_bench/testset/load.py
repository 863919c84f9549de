"""Turns a set's document into a Suite. Faults are logged; only a set that cannot be read at all raises."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import BenchError
from ..model import Case, CaseId, Input, Rubric, Suite
from . import change_reasons, default_rubric
from .command_lines import read_command, read_setup
from .dialects import synonyms
from .examples import read_examples
from .fields import REMARK_KEYS, Fields, Log, is_number
from .input_files import PathProblem, Roots, read_inputs
from .items import fallback_item, find_modules, read_items
from .probe_cases import probe_log, read_probes
from .source import Source
from .suspects import read_suspects
from .truth.compute import Truths
from .user_code import local_imports

MAX_CASES = 10_000
MAX_PERSON_CHARACTERS = 20_000  # of a case's `user`


def load(source: Source, log: Log, *, run_code: bool) -> tuple[Suite, tuple[Path, ...]]:
    """The suite, and every Python file that approving it would let run."""
    roots = source.roots
    top, entries = _top_level(source, log)
    truths = Truths(roots, run_code=run_code)
    cases = list(_cases(entries, roots, log))
    site, rubric = _site(top, roots), _rubric(top, cases)
    if not rubric.groups and default_rubric.applies(cases, log):
        cases, rubric = default_rubric.applied(cases, rubric.version)
    probes = read_probes(top, roots)
    suspects = tuple(read_suspects(top, source.skill, cases, probes))
    suite = Suite(" ".join(top.text("skill_name", "skill").split()), (), rubric, suspects=suspects)
    change_reasons.read_change_reasons(source, log)  # only `run --base` uses them, but their faults are shown now
    top.allow("version", "schema_version", change_reasons.KEY, *REMARK_KEYS)
    top.finish()

    code = _python_files([*cases, *probes], roots, log)
    secrets = {*source.own_files, *code}

    def completed(case: Case, its_log: Log) -> Case:
        return truths.resolved(replace(case, inputs=_without(secrets, case.inputs, its_log)), its_log)

    return replace(
        suite,
        cases=tuple(completed(case, log.of_case(case.id)) for case in cases),
        probes=tuple(completed(probe, probe_log(probe, log)) for probe in probes),
        site=_without(secrets, site, log.at("site")),
    ), code


def _top_level(source: Source, log: Log) -> tuple[Fields, Sequence[object]]:
    document = source.document
    if isinstance(document, dict) and not document.keys() & synonyms.CASE_LIST_KEYS:
        document = [document] if document.keys() & synonyms.PROMPT_KEYS else document
    if isinstance(document, list):
        document = {"evals": document}
    top = Fields(document if isinstance(document, dict) else {}, log)
    key, entries = top.raw(*synonyms.CASE_LIST_KEYS)
    if not isinstance(entries, list):
        raise BenchError(f'{source.path}: not a test set. It needs a list of cases: {{"evals": [{{"prompt": ...}}]}}.')
    if len(entries) > MAX_CASES:
        raise BenchError(f"{source.path}: {len(entries):,} cases, and the limit is {MAX_CASES:,}. Split the set.")
    if not entries:
        log.error("no-cases", f"{key!r} is empty. Add a case.")
    return top, entries


def _cases(entries: Sequence[object], roots: Roots, log: Log) -> Iterator[Case]:
    uses: Counter[str] = Counter()  # 1 and "1" are one id, since a command line cannot tell them apart
    for position, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            log.error("bad-value", f"case number {position} must be an object with a 'prompt'.")
            continue
        case_id = _case_id(entry, position, log)
        uses[str(case_id)] += 1
        if uses[str(case_id)] == 2:
            log.of_case(case_id).error("duplicate-id", "another case has this id. Give each its own.")
        yield _case(case_id, Fields(entry, log.of_case(case_id)), roots)


def _case_id(entry: Mapping[str, Any], position: int, log: Log) -> CaseId:
    given: Any = entry.get("id", entry.get("eval_id"))
    if is_number(given) and given == int(given):
        return int(given)
    if isinstance(given, (str, float)) and str(given).strip() and len(str(given).splitlines()) == 1:
        return str(given)
    if given is not None:
        log.of_case(position).error("bad-value", "'id' must be a whole number or one line of text.")
    return position


def _case(case_id: CaseId, fields: Fields, roots: Roots) -> Case:
    fields.allow("id", "eval_id", *REMARK_KEYS)
    prompt = fields.text(*synonyms.PROMPT_KEYS)
    if not prompt.strip():
        fields.log.error("no-prompt", "it has no 'prompt'. Write what the user would type.")
    ground_truth = _ground_truth(fields)
    items = read_items(fields) or fallback_item(ground_truth, fields.log)
    case = Case(
        id=case_id,
        prompt=prompt,
        name=" ".join(fields.text("name", "eval_name").split()),
        kind=fields.text("kind"),
        ground_truth=ground_truth,
        inputs=read_inputs(fields.entries(fields.raw(*synonyms.FILES_KEYS)[0]), roots, fields.log.at("files")),
        items=items,
        examples=tuple(read_examples(fields, items, roots)),
        modules=find_modules(items, roots, fields.log),
        replies=fields.texts("replies"),
        tools=fields.texts("tools") if fields.raw("tools")[1] is not None else None,
        mcp=fields.mapping("mcp"),
        max_turns=fields.count("max_turns"),
        user=_user(fields),
        setup=read_setup(fields),
        render=read_command(fields.raw("render")[1], fields.log.at("render")),
    )
    fields.finish()
    return case


def _user(fields: Fields) -> str:
    """The person whom a model plays. An object, such as {"role": ..., "knows": ...}, is passed on as its JSON."""
    given = fields.raw("user")[1]
    person = "" if given is None else synonyms.as_text(given).strip()
    if given is not None and not isinstance(given, (str, dict, list)):
        fields.log.error("bad-value", "'user' must be text that describes a person and what they know.")
    elif len(person) > MAX_PERSON_CHARACTERS:
        fields.log.error("too-large", f"'user' may have {MAX_PERSON_CHARACTERS:,} characters. Shorten it.")
    return person


def _ground_truth(fields: Fields) -> str:
    given = (fields.raw(key)[1] for key in synonyms.GROUND_TRUTH_KEYS)
    return "\n\n".join(synonyms.as_text(part) for part in given if part not in (None, [], {}))


def _python_files(cases: Sequence[Case], roots: Roots, log: Log) -> tuple[Path, ...]:
    """The modules that the cases name, and the local ones that those import."""
    named = {module for case in cases for module in case.modules.values()}
    code = set(named)
    for module in sorted(named):
        for imported in local_imports(module):
            try:
                code.add(roots.confined(imported, str(imported)))
            except PathProblem as problem:
                log.at(f"an import of {module.name}").error(problem.code, str(problem))
    return tuple(sorted(code))


def _without(secrets: set[Path], inputs: Sequence[Input], log: Log) -> tuple[Input, ...]:
    """The inputs less the set's own files and modules, which would give a run the answer key."""
    for given in inputs:
        if given.path in secrets:
            log.warn("key-as-input", f"{given.name!r} is part of the answer key, so runs do not get it.")
    return tuple(given for given in inputs if given.path not in secrets)


def _site(top: Fields, roots: Roots) -> tuple[Input, ...]:
    written = top.text("site")
    return read_inputs([{"path": written, "as": "."}], roots, top.log.at("site")) if written else ()


def _rubric(top: Fields, cases: Sequence[Case]) -> Rubric:
    fields = Fields(top.mapping("rubric"), top.log.at("rubric"))
    weights = Fields(fields.mapping("groups"), fields.log)
    rubric = Rubric(fields.text("version"), {group: weights.positive(group) or 1.0 for group in weights.values})
    fields.finish()
    if rubric.groups:
        _check_groups(frozenset(rubric.groups), cases, top.log)
    return rubric


def _check_groups(groups: frozenset[str], cases: Sequence[Case], log: Log) -> None:
    for case in cases:
        for item in case.items:
            if item.group not in groups:
                message = f"its 'group' must be one of the rubric's: {', '.join(sorted(groups))}."
                log.of_case(case.id).at(f"item {item.id}").error("bad-group", message)
    for group in sorted(groups - {item.group for case in cases for item in case.items}):
        log.at("rubric").warn("empty-group", f"no item is in the group {group!r}, so its weight counts for nothing.")
