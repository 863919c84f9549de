import pytest

from skill_bench.runners.reply import reply_from

REPORT = "The north held steady, and none of its orders was refunded. " * 6


@pytest.mark.parametrize(
    ("messages", "kept"),
    [
        ([REPORT, "That is all."], [0, 1]),
        (["Total: 412.", "That is all."], [0, 1]),
        (["The total is 412. Let me save that.", "Now the second file:", "Saved as q3.csv."], [0, 2]),
        ([f"{REPORT}I'll save it now.", "I saved 2 files."], [0, 1]),
        ([REPORT, REPORT * 2], [0, 1]),
        (["The raw sum is 900. Let me take out the returns.", "Total: 412."], [1]),
        (["Let me check whether 900 is a flawless figure.", "It is not."], [1]),
        ([f"{REPORT}Let me look again.", REPORT * 2], [1]),
        (["I'll use the skill.", "", "Done."], [2]),
        (["Total: 412.", ""], [0]),
        ([], []),
    ],
)
def test_the_reply_is_kept_and_narration_is_not(messages, kept):
    assert reply_from(messages) == "\n\n".join(messages[position] for position in kept)
