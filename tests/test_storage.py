import json
import os
import shutil

import pytest
import torch

from dynmem import DynmemError, Reader
from dynmem.folder import holds_model
from dynmem.stories import generate_stories

MANY_TAGS = {"kind": "tags", "labels": [f"B-{number}" for number in range(3000)]}


def tiny(seed=0, count=20):
    return Reader.train(generate_stories(count, seed), epochs=1, width=8, word_width=8, passes=1, seed=seed)


@pytest.fixture(scope="module")
def reader():
    return tiny(count=60)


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


def test_truncated_weights_are_refused(folder):
    weights = folder / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(DynmemError, match="truncated"):
        Reader.load(folder)


def test_a_newer_format_is_refused_by_its_version(folder):
    edit_manifest(folder, lambda manifest: manifest.update(format_version=2, novelty=1))
    with pytest.raises(DynmemError, match="format version 2 by a newer dynmem"):
        Reader.load(folder)


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1}'])
def test_a_damaged_manifest(folder, text):
    (folder / "dynmem.json").write_text(text)
    with pytest.raises(DynmemError, match=r"dynmem\.json: the file is damaged"):
        Reader.load(folder)


def test_weights_of_another_model(folder, tmp_path):
    tiny().save(tmp_path / "other")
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


@pytest.mark.parametrize("replaces", [True, False])
def test_after_a_crash_at_any_moment_the_folder_is_the_old_model_or_the_new(
    reader, folder, tmp_path, monkeypatch, replaces
):
    new, target, moments = tiny(seed=1), folder if replaces else tmp_path / "new", []
    (folder / "notes.txt").write_text("mine")

    def copying_first(call):
        """A copy is what a kill would leave: an exception would let the writer tidy up."""

        def wrapped(*arguments, **options):
            moments.append(shutil.copytree(target, tmp_path / f"moment {len(moments)}"))
            return call(*arguments, **options)

        return wrapped

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "rmdir"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        new.save(target, overwrite=replaces)

    examples, seeds = generate_stories(3), []
    for moment in moments:
        if not (replaces or holds_model(moment)):
            new.save(moment)  # what the crash left is no obstacle
            seeds.append(0)
            continue
        opened = Reader.load(moment)
        seeds.append(opened.config.seed)
        assert opened.predict(examples) == (reader, new)[seeds[-1]].predict(examples)
        reader.save(moment, overwrite=True)
        assert Reader.load(moment).predict(examples) == reader.predict(examples)
        assert (moment / "notes.txt").exists() == replaces
    assert seeds == sorted(seeds)
    assert set(seeds) == {0, 1}


def test_sizes_far_beyond_the_weights_are_refused_before_they_are_allocated(folder, monkeypatch):
    huge = {"width": 4096, "word_width": 4096, "passes": 32, "layers": 8}
    edit_manifest(folder, lambda manifest: manifest["blueprint"]["config"].update(huge))
    made = []
    monkeypatch.setattr(
        torch.nn.Module, "register_parameter", spying(torch.nn.Module.register_parameter, made)
    )
    with pytest.raises(DynmemError, match="sizes far beyond"):
        Reader.load(folder)
    assert 0 < sum(made) < 10**7


def spying(register, sizes):
    def spy(module, name, parameter):
        sizes.append(0 if parameter is None else parameter.numel())
        register(module, name, parameter)

    return spy


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda blueprint: blueprint["config"].update(width=10), r"should be \[.*\], and is \[.*\]"),
        (lambda blueprint: blueprint["config"].update(passes=2), "is absent"),
        (
            lambda blueprint: blueprint["vocabulary"].update(vector_words=["a"], vector_width=10**12),
            "far beyond",
        ),
        (lambda blueprint: blueprint["skills"][0].update(answer=MANY_TAGS), "other answers"),
    ],
)
def test_a_declared_size_that_the_weights_do_not_have_is_named(folder, change, cause):
    edit_manifest(folder, lambda manifest: change(manifest["blueprint"]))
    with pytest.raises(DynmemError, match=cause):
        Reader.load(folder)
