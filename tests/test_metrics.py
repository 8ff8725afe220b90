from random import Random

import pytest
import sacrebleu

from dynmem.bio import entity_ranges, is_bio, may_follow
from dynmem.errors import DataError
from dynmem.example import Example
from dynmem.metrics import Scores
from dynmem.result import Answer, Evidence


def gather(*trials):
    scores = Scores()
    for trial in trials:
        scores.add(*trial)
    return scores


def score(*trials):
    """The scores of the answers themselves."""
    scores = gather(*trials).to_dict()
    return {name: scores[name] for name in scores.keys() - {"declined", "calibration_error"}}


def answered(label, text, **fields):
    return Example("Ines rang Omar, and neither spoke.", "Who?", label, **fields), Answer(text, 1.0)


def tagged(expected, found):
    tokens = ["word"] * len(expected)
    example = Example(" ".join(tokens), "Tags?", tokens=tokens, tags=expected)
    return example, Answer(found and " ".join(found), 1.0, tokens=found and tokens, tags=found)


def random_tags(random, prefixes):
    tagset = ["O", "O", *(f"{prefix}-{name}" for prefix in prefixes for name in ("PER", "creative-work"))]
    return random.choices(tagset, k=9)


def test_no_examples_give_no_scores():
    assert score() == {"examples": 0}


def test_calibration_error_weighs_each_bin_and_leaves_out_declining():
    example = Example("Ines slept.", "Who?", "Ines")
    given = [("Ines", 0.95), ("Omar", 0.95), ("Ines", 0.55), ("Ines", 1.0), (None, 0.2)]
    scores = gather(*((example, Answer(*answer)) for answer in given))
    assert scores.reliability() == [(1, 0.55, 1), pytest.approx((3, 2.9 / 3, 2 / 3))]
    assert scores.to_dict()["calibration_error"] == pytest.approx((0.45 + 0.9) / 4)
    assert scores.to_dict()["declined"] == 0.2


def test_evidence_is_sufficient_when_it_gives_the_same_answer_right_or_wrong():
    example = Example(["a.", "b.", "c."], "Who?", "a", evidence=[0])
    answer = Answer("b", 1.0, evidence=[Evidence(index, "", 1, 1.0, None) for index in (1, 2)])
    scores = score((example, answer, Answer("b", 1.0)), (example, answer, Answer("a", 1.0)))
    assert (scores["evidence_sufficiency"], scores["evidence_size"]) == (0.5, 2)


def test_accuracy_ignores_only_case_and_white_space():
    assert score(answered("Red  barn", " red barn\n")) == {"examples": 1, "accuracy": 1, "answer_f1": 1}
    assert score(answered("red barn", "red barn."))["accuracy"] == 0


@pytest.mark.parametrize(("label", "text"), [("lamp,key", "key,lamp"), ("n,e", "e,n")])
def test_order_counts_for_accuracy_but_not_for_answer_f1(label, text):
    assert score(answered(label, text)) == {"examples": 1, "accuracy": 0, "answer_f1": 1}


@pytest.mark.parametrize(
    ("label", "text", "f1"),
    [("the red barn", "barn", 0.5), ("n,n", "n,e", 0.5), ("厨房", "书房", 0.5), ("+", "-", 0), ("+", "+", 1)],
)
def test_answer_f1_is_word_overlap(label, text, f1):
    assert score(answered(label, text))["answer_f1"] == pytest.approx(f1)


@pytest.mark.parametrize(
    ("label", "text", "right"), [(None, None, 1), ("loft", None, 0), (None, "loft", 0), (None, "", 0)]
)
def test_declining_is_right_only_for_a_null_label(label, text, right):
    assert score(answered(label, text)) == {"examples": 1, "accuracy": right, "answer_f1": right}


def test_evidence_f1_is_a_mean_over_the_examples_that_have_evidence():
    def pair(expected, found):
        evidence = [Evidence(index, "", 1, 1.0, None) for index in found]
        return Example(["A fact."] * 4, "Where?", "loft", expected), Answer("loft", 1.0, evidence=evidence)

    scores = score(pair([0, 2], [2, 0]), pair([0, 2], [2]), pair([1], []), pair(None, [3]))
    assert scores["evidence_f1"] == pytest.approx((1 + 2 / 3 + 0) / 3)


def test_tags_are_scored_for_each_token():
    scores = score(tagged(["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"]), tagged(["NOUN"], None))
    assert scores == {"examples": 2, "accuracy": 0.75}


def test_tags_do_not_drown_other_answers():
    assert score(tagged(["NOUN"] * 9, ["NOUN"] * 9), answered("Ines", "Omar"))["accuracy"] == 0.5


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_entities_match_seqeval(prefixes):
    seqeval = pytest.importorskip("seqeval.metrics.sequence_labeling")
    random = Random(0)
    expected = [random_tags(random, prefixes) for _ in range(300)]
    found = [tags[:5] + random_tags(random, prefixes)[5:] for tags in expected]
    for tags in expected:
        assert entity_ranges(tags) == [(name, a, b + 1) for name, a, b in seqeval.get_entities(tags)]
    assert score(*map(tagged, expected, found))["entity_f1"] == pytest.approx(
        seqeval.f1_score(expected, found)
    )


def test_entity_f1_counts_false_alarms_and_skips_parts_of_speech():
    scores = score(tagged(["B-PER"], ["B-PER"]), tagged(["O"], ["B-LOC"]), tagged(["NOUN"], ["NOUN"]))
    assert scores["entity_f1"] == pytest.approx(2 / 3)


def test_a_run_of_a_bare_tag_is_one_entity():
    assert entity_ranges(["YEAR", "YEAR", "B-PER", "O"]) == [("YEAR", 0, 2), ("PER", 2, 3)]


def test_is_bio():
    assert is_bio(["O", "B-PER", "I-PER", "YEAR"])
    assert not is_bio(["NOUN", "VERB"])
    assert not is_bio(["O", "B-PER", "I-LOC"])  # I-LOC could never be reached


def test_an_inside_tag_follows_only_its_own_entity():
    previous_tags = [None, "O", "B-LOC", "B-PER", "I-PER"]
    assert [tag for tag in previous_tags if may_follow(tag, "I-PER")] == ["B-PER", "I-PER"]
    assert all(may_follow(tag, "B-PER") and may_follow(tag, "O") for tag in previous_tags)


def test_choice_f1_counts_a_decision_for_each_candidate():
    outcomes = [("Ines", "Ines"), ("Ines", "Omar"), ("Omar", "neither"), ("neither", "neither")]
    scores = score(*(answered(*outcome, choices=["Ines", "Omar", "neither"]) for outcome in outcomes))
    assert scores["choice_f1"] == pytest.approx(2 * (1 / 2) * (1 / 3) / (1 / 2 + 1 / 3))


def test_bleu_is_sacrebleu_on_generated_answers_only():
    references = ["Un chien court dans le parc.", "Deux enfants jouent au ballon."]
    texts = ["un chien court dans un parc.", "Deux enfants jouent au ballon."]
    pairs = [
        (Example("", "French?", reference), Answer(text, 1.0, generated=True))
        for reference, text in zip(references, texts, strict=True)
    ]
    expected = sacrebleu.corpus_bleu(texts, [references], lowercase=True).score
    assert score(*pairs, answered("Ines", "Omar"))["bleu"] == pytest.approx(expected)


def test_an_unlabelled_example_is_named():
    with pytest.raises(DataError, match=r"rows\.jsonl:3: .*no answer"):
        score(answered(None, "Ines", labelled=False, source="rows.jsonl:3"))
