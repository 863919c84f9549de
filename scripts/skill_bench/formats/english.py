"""Classes of English words, as pieces of regular expressions over `plain` text."""

import re
from re import Pattern

from .phrases import NEGATORS


def words(choices: str) -> Pattern[str]:
    """Matches any of the choices as whole words."""
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")


def verbs(listing: str) -> str:
    """Any regular form of the verbs in a list: "roll out" gives "rolls out", "rolled out" and "rolling out" too."""
    choices = []
    for entry in listing.split(", "):
        verb, _, particle = entry.partition(" ")
        endings = {"e": "(?:e[sd]?|ing)", "y": "(?:y|ie[sd]|ying)"}
        ending = endings.get(verb[-1], f"{verb[-1]}(?:e?s|{verb[-1]}?(?:ed|ing))?")
        choices.append(f"{verb[:-1]}{ending} {particle}".rstrip())
    return "|".join(choices)


PREPOSITION = r"on|in|for|to|from|at|of|with|across|into|inside|under|about|by|per|via|alongside|beside|like|as"
BE = r"is|are|was|were"

# Verbs, by what they do with their object.
HAVE = "has|have|had|builds?|" + verbs(
    "carry, contain, cover, declare, define, embed, emit, enumerate, expose, generate, give, include, list, mention, "
    "output, produce, provide, reference, render, return, serve, set, ship, show, specify, state, supply, use"
)
LACK = r"missing|absen(?:t|ce of)|lack of|left (?:out|off)|forg(?:ets|ot)|omit|" + verbs(
    "lack, omit, skip, exclude, ignore, leave out, leave off"
)
SUPPLY = r"wrote|(?<!a )set(?: up)?(?! the)|supplied|embedded|(?:could|would) (?:use|benefit from)|" + verbs(
    "add, append, attach, create, drop in, fill in, gain, implement, inject, insert, introduce, need, put, recommend, "
    "restore, roll out, suggest, wire in, wire up, write"
)
KEEP = "kept|rewrote|existing|" + verbs(
    "copy, delete, drop, erase, keep, lose, mirror, move, overwrite, port, preserve, reconcile, remove, replace, "
    "retain, shorten, strip, tighten, trim, update, validate, wipe"
)

# A word that shows a statement rather than a noun phrase. After an article, "-ed" makes an adjective.
FINITE = (
    rf"{BE}|has|have|had|do|does|did|will|would|can|should|now|still|kept|left|made|says?|said|lacks?|omits?|needs?"
    r"|requires?|stays?|remains?|(?<!\ba )(?<!\ban )(?<!\bthe )(?<![\w-])[a-z]+(?<!e)ed"
)

# "Add a better X" and "no duplicate X" take for granted that there is one, so these are no mere modifiers.
_PRESUPPOSING = (
    r"more|other|another|extra|additional|further|second|\w+(?:tt|ch|rt|ng|ar)er|existing|same|duplicate|broken"
    r"|wrong|correct|bad|invalid|empty|incorrect|reason|that|which|than"
)
_PLURAL = r"[a-z]+[^su' ]s"
MODIFIER = rf"(?!(?:{PREPOSITION}|{NEGATORS}|{FINITE}|{_PRESUPPOSING}|{_PLURAL}|an?|the)(?![\w'/-]))[^\s,;:—]+"
