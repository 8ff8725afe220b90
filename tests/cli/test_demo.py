from dynmem.cli import demo
from dynmem.stories import generate_stories


def test_the_demo_story_is_not_among_its_training_stories():
    assert all(demo.STORY not in example.context for example in generate_stories(demo.TRAINING_QUESTIONS))


def test_the_demo_keeps_its_model_and_uses_it_again(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "TRAINING_QUESTIONS", 40)
    monkeypatch.setattr(demo, "TRAINING_MINUTES", 0.01)
    first, second = run("demo"), run("demo")
    assert (first.code, second.code) == (0, 0)
    assert "Training" in first.err
    assert "Training" not in second.err
    assert first.out.endswith(second.out)
    assert "Where is the football?" in second.out
    assert "ask demo-model" in second.out
