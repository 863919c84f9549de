import pytest

from skill_bench.formats.tables import record_count


@pytest.mark.parametrize(
    "text",
    [
        "Netto;Brutto\n10,50;12,50\n20,00;23,80\n30,00;35,70\n",
        "Umsatz, netto\n\nNetto;Brutto\n10,50;12,50\n20,00;23,80\n30,00;35,70\n",
        "name\taddress\n" + "Lee, Ann\t1 High St, Leeds, UK\n" * 3,
        "name,tags\n" + "Ann,a;b;c;d\n" * 3,
        "name,note\n" + 'Ann,"a;b\nc;d"\n' * 3,
        "name\nAnn\nBo\nCy\n",
    ],
)
def test_marks_within_values_do_not_change_the_count_of_records(text):
    assert record_count(text) == 3
