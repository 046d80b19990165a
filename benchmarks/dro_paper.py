"""The product's DRO in the set-up of its paper, on Reuters-21578: python -m benchmarks.dro_paper

Each class keeps the top 10% of words by mutual information, in tf-idf, for a linear SVM with hinge loss. As in the
paper's table, the very low group is the classes with fewer than 15 training stories, and a class with no test story and
no prediction scores 1.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.corpora import indicator, read
from classifiers.dro import LatentSpace, copies_for, expected_score, mutual_information
from classifiers.records import Example
from classifiers.solver import as_matrix, as_rows

SHARE = 0.10
GROUPS = {"low": range(15, 481), "very low": range(15)}
PAPER = {"low": {"none": 0.633, "DRO": 0.766}, "very low": {"none": 0.426, "DRO": 0.568}}


def _svm(matrix: sparse.csr_array, positive: np.ndarray) -> LinearSVC:
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LinearSVC(loss="hinge", tol=0.01, random_state=0).fit(matrix, positive)


def decisions(
    train: Sequence[Example], test: Sequence[Example], sectors: Sequence[str], seeds: int
) -> dict[str, np.ndarray]:
    """By method, (seeds, test stories, sectors)."""
    vectoriser = TfidfVectorizer(
        sublinear_tf=True, stop_words="english", min_df=3, token_pattern=r"[^\W\d]{2,}", norm=None
    )
    texts = [[f"{example.title} {example.body}" for example in part] for part in (train, test)]
    whole = sparse.csr_array(vectoriser.fit_transform(texts[0])), sparse.csr_array(vectoriser.transform(texts[1]))
    lengths = [np.array([len(text.split()) for text in part]) for part in texts]
    occurs, labels = (whole[0] > 0).astype(np.int32), indicator([example.labels for example in train], sectors)
    found = {method: np.zeros((seeds, len(test), len(sectors)), bool) for method in ("none", "DRO", "DRO, sampled")}
    for column, positive in enumerate(labels.T):
        importance = mutual_information(positive @ occurs, ~positive @ occurs, positive.sum(), (~positive).sum())
        terms = np.argsort(-importance)[: len(importance) // 10]
        known, unseen = (normalize(matrix[:, terms]) for matrix in whole)
        found["none"][:, :, column] = _svm(known, positive).predict(unseen)
        space, copies = LatentSpace.of(as_rows(known), importance[terms]), copies_for(positive, SHARE)
        width = len(terms) + len(train)
        for seed in range(seeds):
            svm = _svm(as_matrix(space.expand(as_rows(known), copies, lengths[0], seed), width), positive[copies])
            w, g, s, q = space.expectation(svm.coef_[0]).T
            dots = unseen @ w + svm.intercept_, unseen @ g, unseen @ s, unseen**2 @ q
            found["DRO"][seed, :, column] = [expected_score(*each) > 0 for each in zip(*dots, lengths[1], strict=True)]
            sampled = space.expand(as_rows(unseen), np.arange(len(test)), lengths[1], seed)
            found["DRO, sampled"][seed, :, column] = as_matrix(sampled, width) @ svm.coef_[0] + svm.intercept_ > 0
    return found


def f1_scores(truth: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """Macro and micro, averaged over seeds."""
    hits, totals = 2 * (truth & given).sum(axis=1), truth.sum(axis=0) + given.sum(axis=1)
    return np.where(totals, hits / np.maximum(totals, 1), 1).mean(), (hits.sum(axis=1) / totals.sum(axis=1)).mean()


def main(seeds: int = 5) -> None:
    train, test = read("reuters-train"), read("reuters-test")
    names, counts = np.unique([label for example in train for label in example.labels], return_counts=True)
    for group, sizes in GROUPS.items():
        sectors = [name for name, count in zip(names, counts.tolist(), strict=True) if count in sizes]
        truth = indicator([example.labels for example in test], sectors)
        for method, given in decisions(train, test, sectors, seeds).items():
            paper = PAPER[group][method.partition(",")[0]]
            macro, micro = f1_scores(truth, given)
            print(f"{len(sectors)} {group:9} {method:13} macro {macro:.3f} (paper {paper:.3f})  micro {micro:.3f}")


if __name__ == "__main__":
    main()
