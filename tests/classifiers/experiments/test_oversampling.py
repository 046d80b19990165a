import numpy as np

from benchmarks.corpora import read
from classifiers.dro import copies_for
from classifiers.experiments.oversamplers import dro, plain
from classifiers.experiments.oversampling import oversampled
from classifiers.experiments.split import Split
from classifiers.experiments.words import Words
from classifiers.records import silent


def test_only_sectors_below_alpha_are_oversampled(news):
    given = oversampled(news, ["None", "DRO"], [0.1], [0], silent)
    changed = (given["DRO", 0.1] != given["None", None]).any(axis=(0, 1))
    assert changed.any()
    assert (news.train_labels.mean(axis=0)[changed] < 0.1).all()


def test_dro_finds_more_of_the_rare_classes_of_reuters(corpora):
    split = Split(read("reuters-train", corpora), read("reuters-test", corpora))
    words, rare = Words.of(*split.texts(), len(split.train)), np.argsort(-split.train_labels.sum(axis=0))[35:45]
    problems, truth = [words.problem(split.train_labels[:, sector]) for sector in rare], split.test_labels[:, rare].T

    def micro_f1(given):
        return 2 * (given & truth).sum() / (np.sum(given) + truth.sum())

    with_dro = micro_f1([dro(each, copies_for(each.positive, 0.1), 0) for each in problems])
    assert with_dro > micro_f1([plain(each) for each in problems]) + 0.05
