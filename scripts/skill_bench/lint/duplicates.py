"""Cases that ask the same thing of the same inputs, found without comparing every pair."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..model import Case

_ALIKE = 0.8  # of the words in either prompt, the share that is in both
_BINS = 24
_BINS_IN_A_KEY = 3
_RIVALS = 4  # compared for each key, which is what keeps the time linear
UNSPACED = re.compile(r"[\u3040-\u9fff]")  # Chinese and Japanese put no space between words
_WORD = re.compile(rf"{UNSPACED.pattern}|[^\W\u3040-\u9fff]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def near_duplicates(cases: Sequence[Case]) -> Iterator[tuple[Case, Case]]:
    """Each case that is like an earlier one, with that one."""
    buckets: defaultdict[object, list[tuple[Case, frozenset[str]]]] = defaultdict(list)
    settings: dict[object, int] = {}
    for case in cases:
        words = frozenset(words_of(case.prompt))
        setting = settings.setdefault((case.inputs, case.replies), len(settings))
        shared = [buckets[setting, key] for key in _keys(words)]
        twin = next((other for bucket in shared for other, its in bucket[-_RIVALS:] if _is_alike(words, its)), None)
        if twin:
            yield case, twin
        else:
            for bucket in shared:
                bucket.append((case, words))


def _keys(words: frozenset[str]) -> Iterator[tuple[int, ...]]:
    """MinHash keys for a prompt's words. Prompts that share most of their words are likely to share a key."""
    least = {code % _BINS: code for code in sorted((zlib.crc32(word.encode()) for word in words), reverse=True)}
    for first in range(0, _BINS, _BINS_IN_A_KEY):
        key = tuple(least[index] for index in range(first, first + _BINS_IN_A_KEY) if index in least)
        if key:
            yield key


def _is_alike(words: frozenset[str], others: frozenset[str]) -> bool:
    both = len(words & others)
    return both >= _ALIKE * (len(words) + len(others) - both)
