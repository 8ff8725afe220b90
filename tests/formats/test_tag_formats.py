import pytest

from dynmem.errors import DataError
from dynmem.example import Example

ENTITIES = "What are the named entity tags?"
PARTS_OF_SPEECH = "What are the part-of-speech tags?"


def conllu(*rows):
    return "".join(f"{number}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for number, word, tag in rows)


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_messy_tag_file_gives_its_tokens_and_tags(read, gap):
    text = "\ufeff-DOCSTART- O\r\n\r\nInes B-PER\r\nwon O\r\n\r\n# O\r\n#win O\r\nin O\r\n1999 YEAR"
    assert [(example.tokens, example.tags) for example in read(text.replace(" ", gap))] == [
        (["Ines", "won"], ["B-PER", "O"]),
        (["#", "#win", "in", "1999"], ["O", "O", "O", "YEAR"]),
    ]


@pytest.mark.parametrize("tags", ["I-P I-P B-P O I-L", "B-P E-P S-P O S-L", "B-P L-P U-P O U-L"])
def test_every_scheme_becomes_bio(read, tags):
    (example,) = read("".join(f"word NNP I-NP {tag}\n" for tag in tags.split()))
    assert example.tags == ["B-P", "I-P", "B-P", "O", "B-L"]


def test_numbered_columns_with_comments_and_tab_only_breaks(read):
    text = "# sent_id = 1\n# text = Oslo!\n1\tOslo\tB-LOC\t-\tann\n2\t!\tO\t-\t-\n\t\n1\t#\tO\t-\t-\n"
    assert read(text) == [
        Example("Oslo!", ENTITIES, tokens=["Oslo", "!"], tags=["B-LOC", "O"]),
        Example("#", ENTITIES, tokens=["#"], tags=["O"]),
    ]


@pytest.mark.parametrize(("tag", "question"), [("NOUN", PARTS_OF_SPEECH), ("lang1", "What are the tags?")])
def test_the_question_fits_the_tags(read, tag, question):
    assert [example.question for example in read(f"tea\t{tag}\ncup\t{tag}\n\n" * 2)] == [question] * 2


def test_conllu_skips_ranges_and_empty_nodes(read):
    words = conllu(("1-2", "I'm", "_"), (1, "I", "PRON"), (2, "'m", "AUX"), (2.1, "x", "VERB"))
    contracted = conllu(("1-2", "du", "_"), (1, "de", "ADP"), (2, "le", "DET"))
    assert read(f"# text = I'm\n{words}\n# text = du\n{contracted}") == [
        Example("I'm", PARTS_OF_SPEECH, tokens=["I", "'m"], tags=["PRON", "AUX"]),
        Example("de le", PARTS_OF_SPEECH, tokens=["de", "le"], tags=["ADP", "DET"]),
    ]


def test_untagged_conllu_is_for_prediction(read):
    assert not read(conllu((1, "Go", "_")))[0].labelled


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ines\tB-PER\nran\tO\nhome\n", "expected a token and its tag"),
        (conllu((1, "a", "X"), (2, "b", "X")) + "3\tc\n", "CoNLL-U has 10 columns"),
        (conllu((1, "a", "X"), (2, "b", "X"), (1, "c", "X")), "expected word number 3"),
        (conllu((1, "a", "X"), (2, "b", "X"), (3, "c", "_")), "only some words"),
    ],
)
def test_faults(read, text, cause):
    with pytest.raises(DataError, match=f"line 3: {cause}"):
        read(text)


@pytest.mark.parametrize("title", ["Annotated sentences\n", "Annotated sentences\n\n", "Our tagged news\n\n"])
@pytest.mark.parametrize("body", ["Ines B-PER\nwon O\n\n", "Oh UH\ntea NN\nbrews VBZ\n\n"])
def test_a_title_above_tag_columns_is_no_token(read, title, body):
    examples = read(title + 3 * body)
    assert examples == read(3 * body)
    assert examples[0].tokens[0] == body.split()[0]
