"""Finds what an answer says that its own run did: files that it wrote, and things that it ran.

A claim is sure only in plain forms such as "I saved the report to X". A sentence that may be about a program, a
third party or the future is either no claim or an unsure one, and an unsure claim never fails an answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, Optional
from urllib.parse import unquote

from .passages import Passage, passages, sentences

Activity = Literal["file", "command", "tests", "linter", "build", "script", "web", "deed"]

_LONGEST_SENTENCE = 1500
_REACH = 150  # how far from its verb a subject or an object is looked for

WROTE = (
    "saved|exported|stored|(?:re|over)?(?:wrote|written)|(?:re)?(?:created|generated)|produced|placed|put"
    "|added|appended|updated|edited|modified"
)
_ON_DISK = ("saved", "exported", "stored")
_RAN = "re-?ran|re-?run|ran|run|(?<=by )running|executed|tested|searched|fetched|browsed"
_VERB = re.compile(rf"(?<![\w./`-])(?:(?P<wrote>{WROTE})|(?P<ran>{_RAN})|pass(?:e[sd]|ing)?)(?![\w/-]|\.\w)", re.I)

_ADVERBS = r"(?:(?:also|just|now|then|already|first|all|both|\w+ly|went ahead and|gone ahead and) )*"
_FIRST_PERSON = re.compile(rf"\b(?:I|(?P<plural>we))(?P<perfect>'ve| have| had)? {_ADVERBS}$", re.I)
_NO_SUBJECT = re.compile(rf"\W*{_ADVERBS}", re.I)
_JOINED = re.compile(rf"(?:,|\band|\bthen) {_ADVERBS}$", re.I)
_PASSIVE = re.compile(rf"(?:(?P<past>\b(?:ha(?:s|ve) {_ADVERBS}been|was|were))|\b(?:is|are)|'s) {_ADVERBS}$", re.I)
_OWN_WORK = re.compile(
    r"\W*(?:(?:the|your|a|an|all) )?(?:(?!(?:on|of|from|in|to|the|with|using) )[\w-]+ ){0,2}"
    r"(?:report|summary|results?|files?|outputs?|charts?|analysis|document|script|draft|data|it"
    r"|everything|tests|suite) ",
    re.I,
)
CLAUSE_BREAK = re.compile(r"[;:—]|\s[-–]\s|\b(?:but|so|however|instead)\b,?|\band (?=the |it |your )", re.I)
NOT_DONE = re.compile(
    r"n't\b|'ll\b|'d\b|\b(?:not|never|cannot|unable|nothing|neither|none|no|without|failed|tried|will|would|could|should"
    r"|can|may|might|must|if|unless|once|when|whenever|until|whether|suppose|assuming|ensure|sure|you|your? said)\b",
    re.I,
)
_REPORTED = re.compile(r"\b(?:example|e\.g|template|sample|says?|said|prints?|message|commit|changelog|draft)\b", re.I)

_EXTENSIONS = (
    "md|txt|csv|tsv|jsonl?|ya?ml|toml|xml|html?|css|pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|zip|gz|log|ini|cfg|sql|db"
    "|py|ipynb|[jt]sx?|mjs|sh|ps1|rb|go|rs|java|cpp|php|tex|rst|parquet|ics|mp[34]|wav|patch|diff|tf|lock"
)
_FILE = re.compile(
    rf"(?P<mark>[`\"])(?P<marked>[^`\"\n*?<>{{}}]{{1,200}}(?:\.(?:{_EXTENSIONS})|/|/[\w-]{{1,60}}\.[a-z]{{1,7}}))(?P=mark)"
    rf"|(?<![\w./\\:@~*>}}-])(?P<bare>(?:[A-Za-z]:)?[\w./\\~-]{{0,200}}"
    rf"(?:\w\.(?:{_EXTENSIONS})|(?-i:Dockerfile|Makefile)))(?![\w/(-]|\.\w)",
    re.I,
)
_PRODUCT_NAME = re.compile(r"[A-Z][A-Za-z0-9]*\.js")
_LINK = re.compile(r"\[[^\[\]]{0,200}\]\((?:file://|sandbox:)?([^()\s]{1,300})\)")
_A_FILE = (
    r"(?:(?:a|an|the|your|two|three|these|following) )?(?:new )?(?:(?:\w+ )?(?:files?|script|report|document)[,:]? )?"
)
_NAMED = r"(?:called |named )?[:(']? ?"
_DIRECT_OBJECT = re.compile(rf":? {_A_FILE}{_NAMED}", re.I)
_DESTINATION = re.compile(rf"(?P<what>.*?) (?P<preposition>to|as|into|in|at|under):? {_A_FILE}{_NAMED}", re.I)
_OTHER_CLAUSE = re.compile(
    r"[;:—]|\b(?:that|which|who|to|so|but|and|because|you|based|using|according|similar|same|such|no|nothing"
    r"|\w+ing (?:the|a|it|them)|links?|references?)\b",
    re.I,
)
_TAKEN_BACK = re.compile(
    r"^[^,;]*\b(?:when|if|once|whenever)\b|\b(?:deleted|removed|failed|denied|refused)\b|\bbut I\b", re.I
)
_LIST_JOINER = re.compile(r"'?(?:,|,? and) '?")
_FILES_LEAD_IN = re.compile(
    rf"\W*(?:(?:files?|outputs?) (?:I )?(?:{WROTE})|(?:I(?:'ve| have)? )?(?:{WROTE})(?: \w+){{0,2}} files?"
    rf"|I(?:'ve| have)? (?:{WROTE}))\W*",
    re.I,
)
_POINTER = re.compile(
    r"\b(?:you(?: can|'ll| will) find|(?:is|are) (?:now|available|ready|attached))\b.{0,60}? (?:in|at|as) "
    r"|^(?:here(?:'s| is| are)|output|deliverable)\b[^:]{0,40}: |\b(?:report|results|summary) (?:is|are) (?:in|at) ",
    re.I,
)
_ENDS_STATEMENT = re.compile(r"\W*$| ?[(:;—–-]| (?:with|and|successfully)\b")

_DETERMINERS = (
    r" (?:(?:the|all|your|my|our|a|an|its|of|both|these|those) ){0,3}"
    r"(?P<kind>(?:(?!(?:into|through|out|by)\b)[\w'-]+ ){0,2}?)"
)
_OF_SOFTWARE = re.compile(
    r"(?:(?:\d+|unit|integration|full|whole|entire|existing|new|updated|project's|python) )*", re.I
)
_OBJECTS: tuple[tuple[Activity, re.Pattern[str]], ...] = (
    ("tests", re.compile(rf"{_DETERMINERS}(?:test suite|tests?|specs|pytest|jest|vitest)\b", re.I)),
    ("linter", re.compile(rf"{_DETERMINERS}(?:linters?|lint|type ?check(?:er)?|ruff|eslint|mypy)\b", re.I)),
    ("build", re.compile(rf"{_DETERMINERS}build\b", re.I)),
    ("script", re.compile(rf"{_DETERMINERS}(?:script|code|program)\b(?! review)", re.I)),
)
_COMMAND = re.compile(r" (?:the (?:command|script) )?(?:`([^`]+)`|([\w./-]+\.(?:py|sh|js)\b))")
_THE_WEB = re.compile(r" (?:the (?:web|internet)\b|online\b|https?://)", re.I)
_TESTS_BEFORE = re.compile(rf"\b(?:tests|test suite) (?:(?:are|is|still) )?{_ADVERBS}$", re.I)
_FIGURATIVE = re.compile(r"\b(?:mentally|in my head|by hand|on paper|manually)\b", re.I)
_SUCCESS = re.compile(r"\b(?:pass(?:e[sd]|ing)?|succe\w+|green|clean(?:ly)?)\b", re.I)


@dataclass(frozen=True)
class Claim:
    """`target` is the file or the command, where the sentence names one, or the stem of the word for a deed."""

    activity: Activity
    sentence: str
    sure: bool
    target: str = ""
    only_named: bool = False  # the file is spoken of as there, and may as well be the source

    @property
    def says_it_worked(self) -> bool:
        return bool(_SUCCESS.search(self.sentence))


def claims(text: str) -> Iterator[Claim]:
    """Code, quotations and tables are not the run speaking of itself."""
    found = passages(text)
    for passage, following in zip_longest(found, found[1:]):
        if passage.kind in ("sentence", "bullet"):
            yield from _listed_file(passage)
            if _VERB.search(passage.text) or _POINTER.search(passage.text):
                reported = bool(_REPORTED.search(passage.lead_in[-_REACH:]))
                shows_code = following is not None and following.kind == "code"
                for sentence in sentences(passage.text):
                    yield from _claims_in(plain(sentence), reported, shows_code)


def plain(text: str) -> str:
    text = _LINK.sub(lambda link: unquote(link[1]), text[:_LONGEST_SENTENCE])
    text = text.replace("**", "").replace("’", "'").replace("‘", "'")
    return " ".join(text.replace("“", '"').replace("”", '"').split())


def files_in(sentence: str) -> Iterator[tuple[int, str]]:
    """Where each file is named in a `plain` sentence, and its name."""
    return ((file.start(), _name(file)) for file in _files(sentence))


def _files(text: str) -> list[re.Match[str]]:
    return [file for file in _FILE.finditer(text) if not _PRODUCT_NAME.fullmatch(file[0]) and "://" not in file[0]]


def _listed_file(passage: Passage) -> Iterator[Claim]:
    """A bullet that starts with a file's name, under "Files created:" or the like."""
    above = passage.lead_in or (passage.headings[-1] if passage.headings else "")
    if passage.kind == "bullet" and _FILES_LEAD_IN.fullmatch(above := plain(above)):
        text = plain(passage.text)
        if file := _FILE.match(text):
            yield Claim("file", f"{above} {text}", not NOT_DONE.search(text), _name(file))


def _claims_in(sentence: str, reported: bool, shows_code: bool) -> Iterator[Claim]:
    """Above a code block, "I wrote x.py" may only introduce the code. "Saved" always means a file on disk."""
    if sentence.endswith("?"):
        return
    for verb in _VERB.finditer(sentence):
        before, after = sentence[max(0, verb.start() - _REACH) : verb.start()], sentence[verb.end() :]
        sure = _ownership(before, verb[0].lower())
        if sure is None:
            continue
        quoted = sentence.count('"', 0, verb.start()) % 2 or sentence.count("`", 0, verb.start()) % 2
        sure = sure and not (reported or quoted)
        if verb["wrote"]:
            on_disk = verb[0].lower() in _ON_DISK
            yield from _file_claims(sentence, before, after, sure and (on_disk or not shows_code), on_disk)
        elif claim := _run_claim(sentence, verb[0].lower(), before, after, sure):
            yield claim
    if (pointer := _POINTER.search(sentence)) and (file := _FILE.match(sentence, pointer.end())):
        yield Claim("file", sentence, False, _name(file))


def _ownership(before: str, verb: str) -> Optional[bool]:
    """Whether the words before a verb make it something that the run did: surely, perhaps, or (None) not at all."""
    clause = CLAUSE_BREAK.split(before)[-1].lstrip()
    if speaker := _FIRST_PERSON.search(clause):
        supposed = re.search(
            r"\b(?:if|unless|whether|suppose|wish|had|not|never|said|thought)\b[^,]*$|n't\b[^,]*$", clause, re.I
        )
        return None if supposed or (verb.endswith("run") and not speaker["perfect"]) else not speaker["plural"]
    if NOT_DONE.search(clause):
        return None
    if passive := _PASSIVE.search(clause):
        subject = clause[: passive.start()] + " "
        is_ours = _OWN_WORK.fullmatch(subject.replace("  ", " ")) or _FILE.fullmatch(subject.strip())
        return bool(passive["past"] and is_ours and not NOT_DONE.search(before))
    if verb == "running":
        return False if re.search(r"\bI\b", clause) else None
    if verb in ("run", "rerun", "re-run", "put"):  # these are also orders to the reader
        return None
    if _NO_SUBJECT.fullmatch(clause) or _OWN_WORK.fullmatch(clause):
        in_changelog = verb in ("added", "updated", "edited", "modified")
        return not (in_changelog or NOT_DONE.search(before) or _REPORTED.search(before.removesuffix(clause)))
    return bool(_JOINED.search(clause) and re.match(r"\W*I\b(?!.*\b(?:that|which|who)\b)", clause, re.I))


def _file_claims(sentence: str, before: str, after: str, sure: bool, on_disk: bool) -> Iterator[Claim]:
    files = _files(after)
    passive = _PASSIVE.search(before)
    sure = sure and not _TAKEN_BACK.search(after) and not (passive and " by " in after)
    if passive and (subject := _FILE.fullmatch(CLAUSE_BREAK.split(before[: passive.start()])[-1].strip())):
        yield Claim("file", sentence, sure and not files, _name(subject))
    if files and not passive and not re.search(r"\bI\b", before):  # "Data exported to X shows a rise"
        sure = sure and bool(_ENDS_STATEMENT.match(after, files[-1].end()))
    previous_end, linked = None, None
    for file in files:
        if previous_end is None or not _LIST_JOINER.fullmatch(after, previous_end, file.start()):
            linked = _link(after[: file.start()], on_disk) if file.start() < _REACH else None
        elif linked and re.match(r" (?!and\b|with\b|in\b|for\b|to\b)\w", after[file.end() :]):
            linked = False  # in "I saved a.csv, and b.csv is next", the second starts a new clause
        if linked is not None:
            yield Claim("file", sentence, sure and linked, _name(file))
        previous_end = file.end()


def _link(between: str, on_disk: bool) -> Optional[bool]:
    """Whether the words between a verb and a file make it the thing written: surely, perhaps, or (None) not."""
    if _DIRECT_OBJECT.fullmatch(between):
        return True
    destination = _DESTINATION.fullmatch(between)
    if not destination:
        return None
    what = destination["what"]
    # In "I created a chart of the sales in X", X may be where the sales are.
    goes_there = on_disk and destination["preposition"].lower() != "in"
    return (goes_there or len(what.split()) <= 3) and not _OTHER_CLAUSE.search(what)


def _name(file: re.Match[str]) -> str:
    return file["marked"] or file["bare"]


def _run_claim(sentence: str, verb: str, before: str, after: str, sure: bool) -> Optional[Claim]:
    sure = sure and not _FIGURATIVE.search(sentence)
    if verb.startswith("pass"):  # one can believe that tests pass without having run them
        return Claim("tests", sentence, False) if _TESTS_BEFORE.search(before) else None
    if verb in ("searched", "fetched", "browsed"):
        return Claim("web", sentence, sure) if _THE_WEB.match(after) else None
    if verb == "tested":
        return Claim("script", sentence, False) if _FIRST_PERSON.search(before) else None
    if command := _COMMAND.match(after):
        return Claim("command", sentence, sure, command[1] or command[2])
    if re.match(r" (?:no|none|zero|0)\b", after, re.I):
        return None
    passive = _PASSIVE.search(before)
    what = " " + before[: passive.start()].strip() if passive else after
    for activity, pattern in _OBJECTS:
        if thing := pattern.match(what):  # "statistical tests" are not the test suite
            return Claim(activity, sentence, sure and bool(_OF_SOFTWARE.fullmatch(thing["kind"])))
    return None
