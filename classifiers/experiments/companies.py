"""The Rote classifier as the first paper has it: companies alone, and no smoothing."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from classifiers.compiled import Array
from classifiers.rote import learn_rote

FEWEST_SIGHTINGS = 3


def naming_matrix(companies: Sequence[Sequence[str]]) -> sparse.csr_array:
    """(articles, companies), with one more company that no article names, so that there is always a column."""
    names = sorted({name for own in companies for name in own} | {""})
    return sparse.csr_array(MultiLabelBinarizer(classes=names, sparse_output=True).fit_transform(companies))


def rote_scores(known: sparse.csr_array, labels: Array, unseen: sparse.csr_array) -> Array:
    """(unseen articles, sectors): each sector's highest proportion over the companies that the article names."""
    rote = learn_rote(known, sparse.csr_array(labels.astype(np.int32)))
    counts = np.where(rote.counts >= FEWEST_SIGHTINGS, rote.counts, 0.0)
    table = sparse.csr_array((counts, rote.sectors, rote.starts), (known.shape[1], labels.shape[1]))
    article, company = unseen.nonzero()
    proportions = normalize(table, norm="l1")[company].tocoo()
    scores = np.zeros((unseen.shape[0], labels.shape[1]))
    np.maximum.at(scores, (article[proportions.row], proportions.col), proportions.data)
    return scores
