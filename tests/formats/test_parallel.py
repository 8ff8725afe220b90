import gzip

import pytest

from dynmem.errors import DataError
from dynmem.example import Example
from dynmem.formats import read_examples


@pytest.fixture
def read_pair(tmp_path):
    def read(target_name, target):
        folder = tmp_path / "en+fr"
        folder.mkdir()
        (folder / "a.en").write_text("A dog runs.\nIt rains.\n")
        (folder / target_name).write_bytes(gzip.compress(target.encode()))
        return read_examples(f"{folder / 'a.en'}+{folder / target_name}")

    return read


@pytest.mark.parametrize(
    ("name", "into"), [("a.fr.gz", " into French"), ("a.pt-BR", " into Portuguese"), ("b", "")]
)
def test_the_target_suffix_names_the_language(read_pair, name, into):
    examples = read_pair(name, "Un chien court.\nIl pleut.\n\n")
    assert examples[1:] == [Example("It rains.", f"What is the translation{into}?", "Il pleut.")]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("Un.\n", r"a.en, line 2: .*a.fr ends before"),
        ("Un.\nDeux.\nTrois.\n", r"a.fr, line 3: .*a.en ends before"),
        ("\nDeux.\n", r"a.en, line 1: .*a.fr is blank"),
    ],
)
def test_files_that_do_not_match(read_pair, target, message):
    with pytest.raises(DataError, match=message):
        read_pair("a.fr", target)


@pytest.mark.parametrize(
    ("header", "into"),
    [("", ""), ("source\ttarget\n", ""), ("en\tfr\n", " into French"), ("English\tFrench\n", " into French")],
)
def test_two_columns(read, header, into):
    examples = read(f'{header}"Run," she said.\t« Cours », dit-elle.\nIt rains.\tIl pleut.\n')
    assert examples[0] == Example(
        '"Run," she said.', f"What is the translation{into}?", "« Cours », dit-elle."
    )
    assert len(examples) == 2
