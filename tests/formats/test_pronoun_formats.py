import pytest

from dynmem.errors import DataError
from dynmem.example import Example

TEXT = "Ines rang Omar because her car broke."
GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"


@pytest.mark.parametrize(
    ("a", "b", "answer"),
    [("TRUE", "FALSE", "Ines"), ("false", "true", "Omar"), ("FALSE", "FALSE", "neither")],
)
def test_gap(read, a, b, answer):
    assert read(f"{GAP}1\t{TEXT}\ther\t23\tInes\t0\t{a}\tOmar\t10\t{b}\tnone\n") == [
        Example(TEXT, 'Who does "her" refer to?', answer, focus=(23, 26), choices=["Ines", "Omar", "neither"])
    ]


def test_gap_with_a_wrong_offset(read):
    with pytest.raises(DataError, match="line 2: the pronoun 'her' is not at offset"):
        read(f"{GAP}1\t{TEXT}\ther\t22\tInes\t0\tTRUE\tOmar\t10\tFALSE\tnone\n")


def test_winobias_asks_about_the_first_pronoun(read):
    line = "1 The pilot paid [the vet] as [she] had lent [her] van.\n"
    first, twin = read(line + line.replace("she", "he"))
    text = "The pilot paid the vet as she had lent her van."
    assert first == Example(text, 'Who does "she" refer to?', "the vet", focus=(26, 29))
    assert first.group == twin.group
