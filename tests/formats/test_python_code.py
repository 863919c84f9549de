import pytest

from skill_bench.formats.python_code import essence

SOURCE = b"import re\nLIMIT = 5\ndef size(a): return len(a)\ndef short(answer): return size(answer) < LIMIT\n"


@pytest.mark.parametrize(
    ("edited", "same"),
    [
        (b'"""Checks."""\n# note\n' + SOURCE.replace(b"\n", b"\r\n\r\n"), True),
        (SOURCE + b"import os\nOTHER = 1\ndef other(answer): return OTHER\n", True),
        (SOURCE.replace(b"5", b"500"), False),
        (SOURCE.replace(b"len(a)", b"0"), False),
        (SOURCE + b"def short(answer): return True\n", False),
        (SOURCE + b"if True:\n    LIMIT += 9\n", False),
        (SOURCE + b"from lenient import *\n", False),
        (SOURCE + b"def (", False),
    ],
)
def test_only_what_the_function_reaches_counts(edited, same):
    assert (essence(edited, "short") == essence(SOURCE, "short")) is same
