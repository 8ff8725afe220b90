import json
import shutil

import pytest
import torch
import toy_tasks as toy

from dynmem import DynmemError, Reader
from dynmem.formats.vectors import read_vectors


@pytest.fixture
def encoder(tmp_path):
    """A tiny untrained BERT whose pieces are letters, with room for 32 of them."""
    transformers = pytest.importorskip("transformers")
    letters = "abcdefghijklmnopqrstuvwxyz.,!?"
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{c}" for c in letters),
        *toy.PRAISE,
        *toy.BLAME,
    ]
    folder = tmp_path / "encoder"
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("frozen", [False, True])
def test_an_encoder_learns_and_is_saved_whole(encoder, tmp_path, frozen):
    from safetensors.torch import load_file

    trained = Reader.train(toy.sentiment(200), encoder=encoder, freeze_encoder=frozen, epochs=20)
    original, name = load_file(encoder / "model.safetensors"), "encoder.layer.0.output.dense.weight"
    [now] = [value for key, value in trained.network.state_dict().items() if key.endswith(name)]
    assert torch.equal(now, original[name]) == frozen

    trained.save(tmp_path / "model")
    shutil.rmtree(encoder)
    loaded, test = Reader.load(tmp_path / "model"), toy.sentiment(30, seed=1)
    assert loaded.predict(test) == trained.predict(test)
    assert loaded.evaluate(test)["accuracy"] >= 0.9


def test_an_encoder_reads_titled_facts_and_fills_a_memory(encoder):
    reader, [example] = Reader.train(toy.articles(40), encoder=encoder, epochs=1), toy.articles(1, seed=1)
    assert reader.predict([example], min_confidence=0)[0].evidence[0].title in example.titles
    memory = reader.memory()
    memory.add(example.context)
    whole = reader.ask(example.context, example.question)
    assert memory.ask(example.question).weights[0] == pytest.approx(whole.weights[0], abs=1e-3)


def test_text_longer_than_the_encoder_is_read_in_windows(encoder):
    tagger = Reader.train(toy.entities(30), encoder=encoder, epochs=1)
    short, long = ({"context": "Ines flew to Oslo " * times, "question": toy.ENTITIES} for times in (1, 40))
    beside, whole = tagger.predict([short, long])
    assert len(whole.tags) == 160
    assert beside.confidence == pytest.approx(tagger.predict([short])[0].confidence, abs=1e-5)


def test_an_encoders_declared_sizes_are_checked_and_it_can_be_continued(encoder, tmp_path):
    Reader.train(toy.sentiment(30), encoder=encoder, epochs=1, out=tmp_path / "model")
    shutil.rmtree(encoder)
    continued = Reader.train(toy.entities(30), init=tmp_path / "model", freeze_encoder=True, epochs=1)
    old, new = (r.network.input.encoder[0].state_dict() for r in (Reader.load(tmp_path / "model"), continued))
    assert all(torch.equal(old[name], new[name]) for name in old)

    path = tmp_path / "model" / "dynmem.json"
    saved = path.read_text(encoding="utf-8")
    causes = {
        "vocab_size": "far beyond",
        "num_hidden_layers": "an encoder with",
        "hidden_act": "cannot be built",
    }
    for name, cause in causes.items():
        manifest = json.loads(saved)
        manifest["blueprint"]["pretrained"]["settings"][name] = 10**11
        path.write_text(json.dumps(manifest))
        with pytest.raises(DynmemError, match=cause):
            Reader.load(tmp_path / "model")


def test_a_folder_that_is_no_encoder(tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(DynmemError, match="cannot load the encoder"):
        Reader.train(toy.sentiment(30), encoder=tmp_path)


@pytest.mark.parametrize("model", ["fast", "dmn"])
def test_word_vectors_carry_over_to_words_that_training_never_saw(tmp_path, model):
    rows = [f"{word} 1 0.1" for word in (*toy.PRAISE, "superb")] + [
        f"{word} -1 0.1" for word in (*toy.BLAME, "dire")
    ]
    path = tmp_path / "vectors.txt"
    path.write_text("\n".join(rows))
    Reader.train(toy.sentiment(200), model=model, vectors=path, word_width=32, epochs=15).save(
        tmp_path / "model"
    )
    path.unlink()
    loaded = Reader.load(tmp_path / "model")
    assert [loaded.ask(f"A {word} film.", toy.SENTIMENT).text for word in ("superb", "dire")] == [
        "positive",
        "negative",
    ]


def test_glove_and_word2vec_files_read_alike(tmp_path):
    (tmp_path / "glove").write_text("the 1 2\n. . . 3 4\nThe 5 6\n")
    (tmp_path / "word2vec").write_text("3 2\r\nthe 1 2 \r\n\r\n. . . 3 4 \r\nThe 5 6 ")
    for name in ("glove", "word2vec"):
        vectors = read_vectors(tmp_path / name, ())
        assert {word: vector.tolist() for word, vector in vectors.items()} == {"the": [1, 2], ". . .": [3, 4]}


@pytest.mark.parametrize("line", ["cat 1", "cat 1 x", "cat 1 nan"])
def test_a_bad_vector_gets_its_line(tmp_path, line):
    (tmp_path / "vectors").write_text(f"the 1 2\n{line}\n")
    with pytest.raises(DynmemError, match="line 2: expected a word and 2 numbers"):
        read_vectors(tmp_path / "vectors", ())
