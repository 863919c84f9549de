"""How an English sentence stands towards some of its words: does it assert them, deny them, or only wonder?

Everything here reads `plain` text, and errs towards doubt: a cue that is wrongly seen costs one question to
a grader, while one that is missed costs a wrong verdict.
"""

import re
from dataclasses import dataclass
from re import Pattern
from typing import Literal

from .english import words
from .phrases import NEGATORS

Span = tuple[int, int]
Stance = Literal["asserted", "denied", "unsure"]

QUOTATION_WORDS = 3  # fewer words between quotation marks are a name, not somebody's statement


_CLAUSE_BREAK = re.compile(
    r";|(?<=\w{4})\. |\s?—\s?| (?:–|--?|\|) |,? (?:but|because|so|while|whereas|although|though|since) |, yet "
)
_PART_BREAK = re.compile(r",(?!\d|[^()]{0,80}\))| and (?=\w+ed |the |there |it |no |i )")

# Negation.
_FRESH_START = re.compile(  # a "no" does not reach past these
    r": |\)|(?:,|, and| and) (?=(?:an?|the|no|zero|two|three|\d+|it|i|there|which|is|was|has|had|added"
    r"|\w+ed (?:an?|the|all|every)) )"
)
_NEGATOR = words(rf"{NEGATORS}|0|nowhere|hardly|unnecessary|avoid\w*|skip\w*|free of|instead of|rather than")
_DENIES_NEXT = re.compile(rf"\b(?:{NEGATORS})\b(?! only| just)(?: (?!and\b|as\b|when\b|until\b)[\w.'/-]+){{0,3}} $")
_DENIES_PAST_ASIDE = re.compile(r"(?:no|none|neither)\b[^,]*, [^,]*, (?:has|have|had|is|are|was|were|$)")
_DENIES_LAST = re.compile(r" (?:nothing|none|no|zero)\b(?! fewer| less| longer)")

# Words that the writer does not stand behind.
_SUPPOSES = words(
    r"if|whether|unless|suppose|assum\w+|in case|whenever|wherever|next time|any that|hypothetical\w*"
    r"|where (?:\w+ (?:is|are) )?(?:missing|absent|needed)"
    r"|often|common(?:ly)?|typical(?:ly)?|usually|in general|generally|many \w+|tends? to"
    r"|according to|claim(?:s|ed)?|alleged\w*|supposed\w*|reportedly|you (?:said|mentioned|asked)"
    r"|(?:earlier|previous|prior|last|their) (?:audit|report|review)|competitor\w*|unverified|unconfirmed"
    r"|not (?:verif|confirm|check|test)\w*|not sure"
)
_HEDGES_NEXT = words(
    r"may|might|(?<!\bi )(?<!\bwe )(?<!\byou )(?:could|can|would)|maybe|perhaps|possibl[ey]|probabl[ey]|likely"
    r"|potential(?:ly)?|seems?|appears? to|looks?|suspect\w*|thought|expected|check(?:s|ed|ing)?(?!:)"
    r"|(?:look|audit|search)(?:ed|ing) for|test(?:s|ed)?(?!:)|scan(?:ned)?|verify|verified|confirm|ensure"
    r"|make sure|watch|monitor|prevent\w*|risk of|e\.g|for example|such as|says|said|warn\w*|told|always|when"
)
_GENERALISES = re.compile(r"[^,;]{0,20}? (?:can|may|might|would|hurts?|harms?|(?:is|are) (?:bad|when)|refers? to)\b")
_QUOTED = re.compile(r'"[^"]*"|(?<!\w)\'[^\']*\'(?!\w)')

# A claim that is raised and then dropped.
_DISMISSES = re.compile(
    r"false (?:alarm|positive)|not (?:an? |really an? )?(?:real )?(?:issue|problem|concern|bug|defect)|non-issue"
    r"|not (?:true|the case|needed|necessary|required|applicable)|n/a\b|ruled out|no (?:action|need)|i was wrong"
    r"|turn(?:s|ed) out|correction|retract|mistaken|by design|on purpose|intentional|deliberate|~~"
    r"|unnecessary|on closer|as before|identical to|you have (?:it|one|them)"
    r"|\b(?:is|are|was|were|looks?) (?:actually |all |both )?(?:fine|ok|okay|harmless)\b"
)
_ANSWERED_NO = re.compile(
    r"[^,;|]{0,40}?(?::|;| [—|(-]) ?(?:\w+: )?(?:none|no|0|not found|pass(?:ed)?|ok|✅|✓)(?: \w+)?(?: ?[.;,)|]|$)"
)
_TAKEN_BACK = re.compile(r"(?:no(?:$|[.,:;!]| —)|(?:but )?(?:it|they|this|that) \w+ (?:not|already)\b)")

# What may turn an all-clear around.
_CONTRAST = words(
    r"but|however|except\w*|although|though|yet|actually|apart from|other than|unlike|besides|otherwise|bar|save the"
    r"|another (?:matter|story)"
)
SINGLES_OUT = re.compile(
    r"(?:^|\b(?:has|have|lists?|covers?|exists?|the) )only "
    r"|\b(?:but (?:one|for|on)|except|\d+ (?:out )?of (?:the )?\d+)\b"
)
_REASSURES = re.compile(r"\w+ (?:is|are|was|were) (?:not missing|already|fine|there)\b")
_GOES_ON = re.compile(r"\W*(?:it|its|they|this|that|these|the same|same|so|nor|neither|likewise)\b")

# Headings and lead-ins, which colour all that stands under them.
PRAISING_TITLE = re.compile(
    r"^(?!.*\b(?:not(?! broken)|fix\w*|done|wrong|need\w*|next|add\w*|idea\w*)\b).*\b(?:working|works|good|strengths?"
    r"|fine|passed|passing|healthy|already|in place|solid|correct|alone|no (?:issues|problems|action|changes?))\b"
)
_DISTANT_TITLE = re.compile(
    r"\b(?:checklist|examples?|templates|hypothes[ei]s|glossary|best practices?|common|competitors?|archived"
    r"|imported|false|ruled out|non-issues?|not (?:an? )?(?:issues?|problems?|found|needed|recommended)|do not"
    r"|did not|avoid|checked|to (?:check|verify)|(?:look|looked|watch) for|none of|no evidence|if|unverified)\b"
)


@dataclass(frozen=True)
class Sentence:
    """A sentence in `plain` form, with the title above it and the sentence that continues it."""

    text: str
    title: str = ""
    following: str = ""

    def clause(self, span: Span) -> Span:
        return _piece(self.text, _CLAUSE_BREAK, (0, len(self.text)), span)

    def part(self, span: Span) -> Span:
        """The stretch between commas that holds the span."""
        return _piece(self.text, _PART_BREAK, self.clause(span), span)

    def clauses(self) -> list[str]:
        return _CLAUSE_BREAK.split(self.text)

    def stance(self, span: Span) -> Stance:
        """Whether the writer commits to the words in the span. Negators inside it are part of what is said."""
        start, end = span
        opening = self.clause(span)[0]
        before, after = self.text[opening:start], self.text[end:]
        if self._is_distant(span) or _HEDGES_NEXT.search(before) or _DENIES_PAST_ASIDE.match(before):
            return "unsure"
        reach = _piece(self.text, _FRESH_START, (opening, end), span)[0]
        negators = len(_NEGATOR.findall(self.text, reach, start))
        if negators + bool(_DENIES_LAST.match(after)) == 1 and (not negators or _DENIES_NEXT.search(before)):
            return "unsure" if self.says_more(start) else "denied"
        in_general = before.strip() in ("", "a", "an", "any") and _GENERALISES.match(
            self.text, end, self.clause(span)[1]
        )
        doubted = negators or _DENIES_LAST.match(after) or _ANSWERED_NO.match(after) or self._is_dismissed()
        return "unsure" if doubted or in_general else "asserted"

    def says_more(self, start: int = 0) -> bool:
        """Whether a "but", an "only", or a next sentence on the same matter could turn an all-clear around."""
        contrast = _CONTRAST.search(f"{self.text[start:]} {self.following[:40]}") or SINGLES_OUT.search(self.text)
        return bool(contrast or (_GOES_ON.match(self.following) and not _REASSURES.match(self.following)))

    def _is_dismissed(self) -> bool:
        waved_away = _DISMISSES.search(f"{self.text} {self.following}") or _TAKEN_BACK.match(self.following)
        return bool(waved_away or PRAISING_TITLE.search(self.title) or _DISTANT_TITLE.search(self.title))

    def _is_distant(self, span: Span) -> bool:
        """A question, a supposition, a rule of thumb, or somebody else's words."""
        quoted = any(
            quote.start() <= span[0] and span[1] <= quote.end() and len(quote[0].split()) >= QUOTATION_WORDS
            for quote in _QUOTED.finditer(self.text)
        )
        supposed = _SUPPOSES.search(self.text, 0, self.clause(span)[1] + len(" — but unless"))
        asked = re.search(r"\?(?:\s|$|\))", self.text)
        return bool(quoted or asked or supposed)


def _piece(text: str, breaks: Pattern[str], within: Span, span: Span) -> Span:
    """Narrows `within` to the breaks on either side of the span."""
    start, end = within
    for found in breaks.finditer(text, *within):
        if found.end() <= span[0]:
            start = found.end()
        elif found.start() >= span[1]:
            return start, found.start()
    return start, end
