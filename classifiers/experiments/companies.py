"""Rote as the first paper has it: the product's companies, without its other names, smoothing or test of the odds."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from classifiers.compiled import Array

FEWEST_SIGHTINGS = 3


def naming_matrix(companies: Sequence[Sequence[str]]) -> sparse.csr_array:
    """(articles, companies), with one more company that no article names, so that there is always a column."""
    names = sorted({name for own in companies for name in own} | {""})
    return sparse.csr_array(MultiLabelBinarizer(classes=names, sparse_output=True).fit_transform(companies))


def rote_scores(known: sparse.csr_array, labels: Array, unseen: sparse.csr_array) -> Array:
    """(unseen articles, sectors): each sector's highest proportion over the companies that the article names."""
    counts = known.T @ sparse.csr_array(labels, dtype=np.float64)
    counts.data[counts.data < FEWEST_SIGHTINGS] = 0
    article, company = unseen.nonzero()
    proportions = normalize(counts.tocsr(), norm="l1")[company].tocoo()
    scores = np.zeros((unseen.shape[0], labels.shape[1]))
    np.maximum.at(scores, (article[proportions.row], proportions.col), proportions.data)
    return scores
