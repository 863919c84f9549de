"""Decides which of a case's answers share a packet, and in what order."""

import hashlib
import math
from collections.abc import Mapping, Sequence

from .parts import PACKET_LIMIT, Size

PER_PACKET = 12


def shuffled(keys: Sequence[str], salt: str) -> list[str]:
    """The keys in a seeded order that, unlike the random module's, is the same on every Python."""
    return sorted(keys, key=lambda key: hashlib.sha256(f"{salt}/{key}".encode()).digest())


def split_into_packets(
    arms: Mapping[str, Sequence[str]], sizes: Mapping[str, Size], per_packet: int, salt: str
) -> list[list[str]]:
    """Splits a case's answers into the fewest packets within the limits, each arm's spread evenly among them."""
    answers = [key for arm in sorted(arms) for key in shuffled(arms[arm], salt)]
    for count in range(math.ceil(len(answers) / per_packet), len(answers)):
        packets = [answers[start::count] for start in range(count)]
        if all(PACKET_LIMIT.holds([sizes[key] for key in packet]) for packet in packets):
            return packets
    return [[key] for key in answers]


def label(index: int) -> str:
    """An answer's label: A to Z, then AA, AB and so on."""
    return (label(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
