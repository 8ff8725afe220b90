import json

import pytest

from dynmem import DynmemError, Reader
from dynmem.stories import generate_stories


@pytest.fixture
def folder(reader, tmp_path):
    reader.save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(folder, change):
    path = folder / "dynmem.json"
    manifest = json.loads(path.read_text(encoding="utf-8"))
    change(manifest)
    path.write_text(json.dumps(manifest))


def test_a_loaded_model_answers_exactly_as_the_saved_one(reader, folder):
    loaded, examples = Reader.load(folder), generate_stories(20, seed=5)
    assert loaded.predict(examples) == reader.predict(examples)
    assert (loaded.config, loaded.summary) == (reader.config, reader.summary)
    assert sorted(path.name for path in folder.parent.rglob("*")) == [
        "dynmem.json",
        "model",
        "weights.safetensors",
    ]


def test_case_19_truncated_weights(folder):
    weights = folder / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(DynmemError, match="truncated"):
        Reader.load(folder)


def test_case_19_a_newer_format(folder):
    edit_manifest(folder, lambda manifest: manifest.update(format_version=2, novelty=1))
    with pytest.raises(DynmemError, match="format version 2 by a newer dynmem"):
        Reader.load(folder)


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1}'])
def test_a_damaged_manifest(folder, text):
    (folder / "dynmem.json").write_text(text)
    with pytest.raises(DynmemError, match=r"dynmem\.json: the file is damaged"):
        Reader.load(folder)


def test_weights_of_another_model(folder, tmp_path):
    Reader.train(generate_stories(20), epochs=1).save(tmp_path / "other")
    (tmp_path / "other" / "weights.safetensors").replace(folder / "weights.safetensors")
    with pytest.raises(DynmemError, match="not those of the model"):
        Reader.load(folder)


def test_a_folder_that_is_no_model(tmp_path):
    with pytest.raises(DynmemError, match=r"it has no dynmem\.json"):
        Reader.load(tmp_path)
    with pytest.raises(DynmemError, match="no such folder"):
        Reader.load(tmp_path / "absent")


def test_saving_destroys_nothing_unasked(reader, folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(DynmemError, match="already here"):
        reader.save(folder)
    with pytest.raises(DynmemError, match="other files"):
        reader.save(folder.parent, overwrite=True)
    reader.save(folder, overwrite=True)
    assert (folder / "notes.txt").read_text() == "mine"
    assert Reader.load(folder).config == reader.config
