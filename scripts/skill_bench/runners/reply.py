"""Tells the model's reply to the user from its narration between tool calls.

A model may give its whole answer, call one more tool and sign off, so the last message is not enough. But "The raw
sum is 9,000, let me take out the refunds" is no part of the reply, and would mislead a check.
"""

import re
from collections.abc import Sequence

_SUBSTANTIAL = 300  # characters: narration is a sentence or two
_SIGN_OFF = 160  # a longer closing message stands by itself
_NEXT_STEP = re.compile(
    r"(?:^|(?<=[.!?\n]))[^.!?\n]*(?:\b(?:let me|let's|I['\u2019]ll|I will)\b[^\n]*|:|\.\.\.)\Z", re.I
)
_FIGURE = re.compile(r"(?<![\w/-])\d")


def reply_from(messages: Sequence[str]) -> str:
    """Joins those of one turn's messages that the user would take as the reply, in order.

    They are the last message; each substantial one, unless it announces a next step and a longer reply follows; and,
    if all that leaves is a sign-off, the message that it closes.
    """
    *earlier, last = [text for text in messages if text.strip()] or [""]
    kept = [
        text
        for text in earlier
        if len(text) >= _SUBSTANTIAL and (len(text) > len(last) or _statement(text) == text.strip())
    ]
    if not kept and len(last) < _SIGN_OFF and not _FIGURE.search(last):
        kept = [text for text in earlier if len(_statement(text)) > len(last) or _FIGURE.search(_statement(text))][-1:]
    return "\n\n".join([*kept, last])


def _statement(text: str) -> str:
    """A message less a closing sentence that announces the next step."""
    text = text.strip()
    return (text[:-_SUBSTANTIAL] + _NEXT_STEP.sub("", text[-_SUBSTANTIAL:])).strip()
