"""The second paper's features: for each sector, the best tenth of the words, in tf-idf."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from classifiers.compiled import Array
from classifiers.dro import mutual_information
from classifiers.errors import TrainingError
from classifiers.experiments.learners import best_terms

TOPICS = 30


@dataclass(frozen=True)
class Topics:
    mixtures: Array
    """(articles, topics)"""
    words: Array
    """(topics, words): each topic's distribution."""

    @classmethod
    def of(cls, training: sparse.csr_array, articles: sparse.csr_array, seed: int) -> "Topics":
        """Both matrices hold raw counts."""
        lda = LatentDirichletAllocation(TOPICS, random_state=seed).fit(training)
        return cls(lda.transform(articles), lda.components_ / lda.components_.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Words:
    """Articles are numbered through the training data and then the test data. Only the first are learned from."""

    counts: sparse.csr_array
    lengths: Array
    training: int

    @classmethod
    def of(cls, titles: Sequence[str], bodies: Sequence[str], training: int) -> "Words":
        texts = [f"{title} {body}" for title, body in zip(titles, bodies, strict=True)]
        vectoriser = CountVectorizer(stop_words="english", min_df=3, token_pattern=r"[^\W\d]{2,}", dtype=np.float64)
        try:
            vectoriser.fit(texts[:training])
        except ValueError:
            raise TrainingError("No word is in three training articles: check that they have their text.") from None
        return cls(sparse.csr_array(vectoriser.transform(texts)), np.array([len(t.split()) for t in texts]), training)

    @cached_property
    def topics(self) -> Topics:
        """The corpus's, which serve all sectors and seeds."""
        return Topics.of(self.counts[: self.training], self.counts, seed=0)

    def problem(self, positive: Array) -> "Problem":
        terms, importance = best_terms(self._occurs, positive, mutual_information, -(-self.counts.shape[1] // 10))
        counts = self.counts[:, terms]
        weighting = TfidfTransformer(sublinear_tf=True).fit(counts[: self.training])
        weighted = sparse.csr_array(weighting.transform(counts))
        return Problem(
            self, positive, terms, importance, weighting, weighted[: self.training], weighted[self.training :]
        )

    @cached_property
    def _occurs(self) -> sparse.csr_array:
        return self.counts[: self.training].sign()


@dataclass(frozen=True)
class Problem:
    """One sector against the rest."""

    words: Words
    positive: Array
    terms: Array
    """The columns of `words` that the sector keeps."""
    importance: Array
    weighting: TfidfTransformer
    known: sparse.csr_array
    """(training articles, terms)"""
    unseen: sparse.csr_array
    """(test articles, terms)"""
