import pytest

from dynmem.errors import DataError
from dynmem.example import Example

TREES = "(1 (2 It) (1 (1 (2 is) (1 n't)) (4 fun)))\n(2 (2 -LRB-) (2 (2 1\u00a01\\/2) (4 fun)))\n"


def test_sentences_read_as_people_type_them(read):
    assert read(TREES) == [
        Example(["It isn't fun"], "What is the sentiment?", "negative"),
        Example(["( 1\u00a01/2 fun"], "What is the sentiment?", "neutral"),
    ]


def test_two_classes_of_distinct_phrases_grouped_by_tree(read):
    examples = read(TREES, phrases=True, classes=2)
    assert sorted((example.text, example.answer) for example in examples) == [
        ("It isn't fun", "negative"),
        ("fun", "positive"),
        ("isn't", "negative"),
        ("isn't fun", "negative"),
        ("n't", "negative"),
    ]
    assert len({example.group for example in examples} - {None}) == 1


@pytest.mark.parametrize(
    ("tree", "cause"),
    [("(2 (2 a)", "not closed"), ("(2 a))", "outside the tree"), ("(7 a)", "0 to 4"), ("(2 )", "no word")],
)
def test_faults(read, tree, cause):
    with pytest.raises(DataError, match=f"line 3: .*{cause}"):
        read(TREES + tree)
