import pytest

from dynmem.errors import DataError
from dynmem.example import Example

STORY = (
    "1 Mary went to the shed.\n2 Mary took the milk.\n3 Where is Mary? \tshed\t1\n4 Mary took the pear.\n"
    "5 What is Mary carrying?\tmilk,pear\t4 2\n6 How many things has Mary?\t2\t2 4\n"
    "1 Bo ran to the red barn.\n2 Where is Bo?\tred barn\t1\n"
)


def test_each_question_has_the_facts_so_far_and_its_evidence_in_order(read):
    facts = ["Mary went to the shed.", "Mary took the milk.", "Mary took the pear."]
    assert read(STORY) == [
        Example(facts[:2], "Where is Mary?", "shed", [0]),
        Example(facts, "What is Mary carrying?", "milk,pear", [2, 1]),
        Example(facts, "How many things has Mary?", "2", [1, 2]),
        Example(["Bo ran to the red barn."], "Where is Bo?", "red barn", [0]),
    ]


@pytest.mark.parametrize("spaces", [" ", "    "])
def test_spaces_serve_for_tabs(read, spaces):
    assert read(STORY.replace("\t", spaces)) == read(STORY)


def test_a_question_needs_no_answer_or_evidence(read):
    asked, answered = read("1 Bo went to dock 4.\n2 Where is Bo?\n3 Where is Bo?\tdock 4\n")
    assert not asked.labelled
    assert (answered.answer, answered.evidence) == ("dock 4", None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("3 Who?\tBo\t2", "supporting fact 2 is not"),
        ("Bo left.", "is a number and"),
        ("2 Bo left.", "follows 2"),
    ],
)
def test_faults(read, line, cause):
    with pytest.raises(DataError, match=f"line 3: .*{cause}"):
        read(f"1 Bo ran.\n2 Who ran?\tBo\t1\n{line}\n")


def test_lines_of_equal_length_are_not_mistaken_for_tag_columns(read):
    (example,) = read("1 Bo ran home .\n2 Al ran off .\n3 Who ran ? Bo\n")
    assert example.answer == "Bo"
