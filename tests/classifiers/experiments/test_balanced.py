import numpy as np

from classifiers.experiments.balanced import UNBALANCED, Classifiers
from classifiers.experiments.companies import naming_matrix
from classifiers.experiments.methods import STATISTICAL
from classifiers.experiments.terms import Terms


def test_words_and_companies_each_tell_some_sectors_and_their_union_tells_all():
    """Sectors 0 and 1 show in a word. Sectors 2 and 3 have one wording, and differ in their company."""
    sectors = np.arange(240) % 4
    terms = Terms.of([["oil", "gas", "deal", "deal"][sector], "news"] for sector in sectors)
    naming = naming_matrix([[[], [], ["Acme"], ["Birch"]][sector] for sector in sectors])
    labels = np.eye(4, dtype=bool)[sectors]
    given, truth = Classifiers(labels[:200], terms, naming, STATISTICAL).decisions(seed=0), labels[200:]
    assert len(given.keys() - {UNBALANCED}) == 17
    assert (given["Rote"] == truth & [False, False, True, True]).all()
    for method in STATISTICAL:
        assert (given[method] == truth).all(axis=0).tolist() == [True, True, False, False]
        assert (given[f"Rote then {method}"] == truth).all()
    assert (given["Rote ∪ NB+IG"] == truth).all()
