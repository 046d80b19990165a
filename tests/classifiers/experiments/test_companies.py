import numpy as np

from classifiers.experiments.companies import naming_matrix, rote_scores


def test_rote_gives_the_highest_proportion_over_pairs_seen_three_times():
    seen = [("Acme", 0)] * 9 + [("Acme", 1)] * 3 + [("Acme", 2)] * 2 + [("Birch", 1)] * 3 + [("Other", 3)] * 100
    naming = naming_matrix([*([name] for name, _ in seen), ["Acme"], ["Acme", "Birch"], ["New"], []])
    labels = np.eye(4, dtype=bool)[[sector for _, sector in seen]]
    scores = rote_scores(naming[: len(seen)], labels, naming[len(seen) :])
    assert scores.tolist() == [[0.75, 0.25, 0, 0], [0.75, 1, 0, 0], [0] * 4, [0] * 4]


def test_a_corpus_without_companies_gets_no_sector_from_rote():
    naming = naming_matrix([[], [], []])
    assert rote_scores(naming[:2], np.eye(2, dtype=bool), naming[2:]).tolist() == [[0, 0]]
