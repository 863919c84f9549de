"""The four nouns (case, arm, item, outcome) and the records that travel with them.

Throughout, None means unknown or unmeasured. It is never read as zero.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Optional, Union

CaseId = Union[int, str]
Role = Literal["candidate", "baseline"]
Ending = Literal["done", "turn_limit", "refusal", "truncated", "timeout"]
Severity = Literal["critical", "major", "minor"]

# deferred: code was unsure, so a grader decides. error: the harness failed.
# ungraded: nobody could decide. None of the three is ever scored.
Verdict = Literal["pass", "pass_with_note", "fail", "deferred", "error", "ungraded"]
PASSING = ("pass", "pass_with_note")
DECIDED = (*PASSING, "fail")

WITH_SKILL, WITHOUT_SKILL, OLD_SKILL = "with_skill", "without_skill", "old_skill"
EXPECTATION, QUESTION = "expectation", "question"  # the item types that only a grader can decide
BY_CODE, BY_USER = "code", "user"
DEFAULT_RUNS = 3
PROBE_SECONDS = 60.0  # unless a probe has a timeout


@dataclass(frozen=True)
class Truth:
    """A true value, and how it was obtained: "sum of amount over 41 of 43 rows of q3.csv"."""

    value: float
    source: str


@dataclass(frozen=True)
class Item:
    """One thing that an answer is held to. `spec` holds the fields that belong to its type."""

    id: str
    type: str
    text: str = ""
    weight: float = 1.0
    group: str = ""
    critical: bool = False
    spec: Mapping[str, Any] = field(default_factory=dict)
    truth: Optional[Truth] = None


@dataclass(frozen=True)
class Input:
    """A file that a run is given under the relative name `name`: a real file, or inline text."""

    name: str
    path: Optional[Path] = None
    content: str = ""

    def read(self) -> bytes:
        return self.path.read_bytes() if self.path else self.content.encode("utf-8")


@dataclass(frozen=True)
class Example:
    """An answer whose verdicts are known. One that fails nothing is known to be good."""

    answer: str
    fails: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    binary_files: Mapping[str, str] = field(default_factory=dict)  # in base64


@dataclass(frozen=True)
class Case:
    """A prompt, its input files and its items. A probe is a case that code runs, with a command for its prompt."""

    id: CaseId
    prompt: str
    name: str = ""
    kind: str = ""
    ground_truth: str = ""  # for graders only
    inputs: tuple[Input, ...] = ()
    items: tuple[Item, ...] = ()
    examples: tuple[Example, ...] = ()
    modules: Mapping[str, Path] = field(default_factory=dict)  # as the set names them, to the file
    replies: tuple[str, ...] = ()
    tools: Optional[tuple[str, ...]] = None
    mcp: Mapping[str, Any] = field(default_factory=dict)
    max_turns: Optional[int] = None
    user: str = ""  # the person whom a model plays in a conversation, and what they know
    setup: tuple[tuple[str, ...], ...] = ()  # commands that build the starting state from the inputs
    render: tuple[str, ...] = ()  # a command that turns what a run made into pictures
    command: tuple[str, ...] = ()  # a probe's, in place of the prompt
    exit_status: int = 0  # what a probe's command must exit with
    timeout: Optional[float] = None  # seconds, for a probe's command
    env: Mapping[str, str] = field(default_factory=dict)  # variables for a probe's command and setup
    stdin: str = ""  # for a probe's command


@dataclass(frozen=True)
class Suspect:
    """A bug that the set's designer saw by reading, and the probes and cases that are aimed at it."""

    title: str
    severity: Severity
    file: str
    wording: str
    harm: str = ""
    probe: str = ""
    case: Optional[CaseId] = None
    other_probes: tuple[str, ...] = ()  # stored apart from the first, so that a set frozen with one still opens
    other_cases: tuple[CaseId, ...] = ()

    @property
    def probes(self) -> tuple[str, ...]:
        return (self.probe, *self.other_probes) if self.probe else ()

    @property
    def cases(self) -> tuple[CaseId, ...]:
        return () if self.case is None else (self.case, *self.other_cases)


@dataclass(frozen=True)
class Rubric:
    """The weight of each group of items. With no groups, all items form one."""

    version: str = ""
    groups: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    """A test set. `site` holds the files served at {SITE_URL}."""

    skill_name: str
    cases: tuple[Case, ...]
    rubric: Rubric = Rubric()
    site: tuple[Input, ...] = ()
    probes: tuple[Case, ...] = ()
    suspects: tuple[Suspect, ...] = ()


@dataclass(frozen=True)
class Problem:
    """Something wrong with a test set. An error blocks approval; a warning does not."""

    code: str
    message: str
    case: Optional[CaseId] = None
    is_error: bool = False


@dataclass(frozen=True)
class Arm:
    """What is installed for a run: the names of its skills, and where they came from."""

    name: str
    role: Role
    skills: tuple[str, ...] = ()
    digest: str = ""
    source: str = ""
    title: str = ""  # an entrant's name on the board; other arms have none
    pin: str = ""  # the commit or package version that an entrant's source gave


@dataclass(frozen=True)
class Section:
    """A section of SKILL.md or a whole reference page, and the arm that lacks it."""

    arm: str
    title: str
    file: str
    line: int
    tokens: int


@dataclass(frozen=True)
class ToolCall:
    name: str
    input: Mapping[str, Any] = field(default_factory=dict)
    failed: bool = False
    result: str = ""  # what the tool gave back


@dataclass(frozen=True)
class Trace:
    """What is known of how a run went."""

    runner: str = ""
    model: Optional[str] = None
    seconds: Optional[float] = None
    tokens: Optional[int] = None
    last_request_only: bool = False  # `tokens` is the figure that a host is given, not the total
    cost: Optional[float] = None
    turns: Optional[int] = None
    ending: Optional[Ending] = None
    fired: Optional[bool] = None
    tool_calls: Optional[tuple[ToolCall, ...]] = None
    deleted: tuple[str, ...] = ()  # inputs that were gone when it ended
    command: str = ""  # a digest of the agent's command line, which may hold a secret


@dataclass(frozen=True)
class Answer:
    """What a run left behind. `files` are those that it made or changed, by their name under `folder`."""

    text: str
    files: Mapping[str, Path] = field(default_factory=dict)
    folder: Optional[Path] = None
    trace: Trace = Trace()


@dataclass(frozen=True)
class Outcome:
    """One verdict on one item of one run. A panel gives an item several."""

    case: CaseId
    arm: str
    run: int
    item: str
    verdict: Verdict
    evidence: str = ""  # code's account, or a grader's verified quote
    value: Optional[float] = None  # from 0 to 1, for an item that is more than pass or fail
    by: str = BY_CODE  # or BY_USER, or the grader's name
    reason: str = ""
    absent: bool = False  # the evidence is that something is not there

    @property
    def by_grader(self) -> bool:
        return self.by not in (BY_CODE, BY_USER)


@dataclass(frozen=True)
class Flag:
    """A reason to doubt a run or a bench. It is reported, and changes no verdict."""

    code: str
    message: str


@dataclass(frozen=True)
class RunResult:
    """All that was measured of one run. `votes` are its outcomes as cast; `outcomes` has one for each item."""

    case: CaseId
    arm: str
    run: int
    result_dir: str
    outcomes: tuple[Outcome, ...]
    votes: tuple[Outcome, ...] = ()
    score: Optional[float] = None
    valid: bool = True  # False if the harness failed on every try
    trace: Trace = Trace()
    digest: str = ""
    flags: tuple[Flag, ...] = ()
    faults: tuple[str, ...] = ()
    reused_from: str = ""
