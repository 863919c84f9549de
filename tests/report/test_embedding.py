import pytest

from skill_bench.views.embedding import MAX_CHARACTERS, MAX_ROWS, Embedder


@pytest.mark.parametrize("over", [0, 1])
@pytest.mark.parametrize(
    ("name", "start", "piece", "limit"),
    [("a.csv", "a,b\n", "1,2\n", MAX_ROWS), ("a.txt", "", " ", MAX_CHARACTERS), ("a.html", "", " ", MAX_CHARACTERS)],
)
def test_a_file_is_linked_only_if_it_is_cut(name, start, piece, limit, over):
    drawn, _ = Embedder().file(name, (start + piece * (limit + over)).encode(), str, link="outputs/a")
    assert ('href="outputs/a"' in drawn) == bool(over)
