from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.corpora import score
from classifiers import stretching
from classifiers.ensemble import SECTORS_AT_ONCE
from classifiers.errors import TrainingError
from classifiers.records import Example
from tests.classifiers.support import examples, sectors_of, trained


def test_model_depends_on_neither_threads_nor_the_order_of_the_archive(archive, model):
    assert trained(archive[::-1], threads=1).model.to_bytes() == model.to_bytes()


def test_two_hundred_articles_are_enough(archive, unseen):
    assert score(trained(archive[:200]).model, unseen).micro_f1 > 0.8


def test_out_of_fold_scores_know_nothing_of_their_own_labels(archive):
    random = np.random.default_rng(0)
    noise = [replace(each, labels=("a",) if random.random() < 0.1 else ()) for each in archive]
    held_out = trained(noise + [replace(each, id=f"copy {each.id}") for each in noise]).out_of_fold
    assert held_out.scores[:500][[bool(each.labels) for each in noise]].mean() < 0.2


def test_sector_with_one_example_is_served_and_reported(archive):
    lone = Example("lone", "Zinc smelter shuts", "The zinc smelter will cast no more ingots.", ("Zinc",))
    model = trained([*archive, lone]).model
    assert sectors_of(model, "Zinc smelter opens", "Ingots are cast at the zinc smelter.") == ["Zinc"]
    assert any("one labelled article" in notice and "Zinc" in notice for notice in model.manifest["notices"])


def test_one_article_for_each_sector_gives_a_model_that_works():
    stories = {"oil": "Crude oil barrels and pipelines", "banks": "Loans and deposits", "air": "Jets and airports"}
    model = trained([Example(sector, text, text, (sector,)) for sector, text in stories.items()]).model
    assert [sectors_of(model, text, text) for text in stories.values()] == [[sector] for sector in stories]


@pytest.mark.parametrize("count", [SECTORS_AT_ONCE, SECTORS_AT_ONCE + 3])
def test_sectors_that_are_trained_in_different_passes_are_all_served(count):
    topics = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}") for number in range(count)]
    model = trained(
        [Example(f"{topic}{n}", topic, f"{topic} news", (topic,)) for topic in topics for n in range(4)]
    ).model
    assert [sectors_of(model, topic, f"{topic} news") for topic in topics] == [[topic] for topic in topics]


def test_svm_with_more_features_than_it_may_have_keeps_the_telling_ones(archive, unseen, model, monkeypatch):
    monkeypatch.setattr(stretching, "COMMON_FEATURES", 20)
    monkeypatch.setattr(stretching, "MOST_OWN_FEATURES", 200)
    small = trained(archive).model
    assert np.bincount(small.scorer.columns).max() <= 220 < np.bincount(model.scorer.columns).max()
    assert score(small, unseen).micro_f1 > score(model, unseen).micro_f1 - 0.03


words = st.lists(st.sampled_from(["oil", "Bank", "Acme Inc", "said", "and", "."]), max_size=6).map(" ".join)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(words, words, st.sets(st.sampled_from("ab?")), st.integers(0, 1)), max_size=8), st.booleans())
def test_any_archive_trains_or_is_refused(records, every):
    archive = [Example(str(n), t, b, tuple(labels), batch=batch) for n, (t, b, labels, batch) in enumerate(records)]
    if not any(each.labels for each in archive):
        with pytest.raises(TrainingError, match="import"):
            trained(archive)
        return
    result = trained(archive, every_article_has_sector=every)
    assert len(result.out_of_fold) == len(archive)
    assert np.isfinite(result.model.predict(["oil"], ["Acme Inc said"]).scores).all()


def test_archive_with_no_off_topic_news_still_abstains(archive, unseen):
    on_topic = [each for each in archive if each.labels]
    cautious, told = trained(on_topic).model, trained(on_topic, every_article_has_sector=True).model
    assert score(cautious, unseen).no_sector_labelled < 0.4 < score(told, unseen).no_sector_labelled
    assert "random sample" in cautious.manifest["notices"][-1]


def test_older_articles_are_no_sure_negatives_for_a_new_sector(archive, unseen):
    older = [replace(each, labels=tuple(set(each.labels) - {"Banking"})) for each in archive]
    newer = [each for each in examples(300, seed=2) if "Banking" in each.labels][:20]

    def f1(batch):
        report = score(trained(older + [replace(each, batch=batch) for each in newer]).model, unseen)
        return next(sector.f1 for sector in report.sectors if sector.sector == "Banking")

    assert f1(batch=1) > f1(batch=0) + 0.3


def test_labels_from_the_wrong_column_are_refused_at_once():
    with pytest.raises(TrainingError, match="limit"):
        trained([Example(str(number), "", "", (str(number),)) for number in range(10_001)])
