"""The first paper's features: unigrams and bigrams, where a selected bigram hides the unigrams inside it."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.compiled import Array
from classifiers.experiments.tagging import GAP


@dataclass(frozen=True)
class Terms:
    """Every occurrence of a word, as its article, its unigram and the two bigrams that it may be part of."""

    shape: tuple[int, int]
    """Articles and terms."""
    article: Array
    unigram: Array
    ending: Array
    """The bigram that ends at this word, or -1."""
    beginning: Array

    @classmethod
    def of(cls, articles: Iterable[Sequence[str]]) -> "Terms":
        numbers: dict[tuple[str, ...], int] = {}
        occurrences, count = array("i"), 0
        for count, words in enumerate(articles, 1):
            for before, word in zip([GAP, *words], words, strict=False):
                if word != GAP:
                    ending = -1 if before == GAP else numbers.setdefault((before, word), len(numbers))
                    occurrences.extend((count - 1, numbers.setdefault((word,), len(numbers)), ending))
        article, unigram, ending = np.array(occurrences).reshape(-1, 3).T.copy()
        return cls((count, len(numbers)), article, unigram, ending, np.roll(ending, -1))

    def occurs(self) -> sparse.csr_array:
        """(articles, terms): 1 where the article has the term at all."""
        return self._presence(self.unigram, self.ending, self.shape[1])

    def features(self, selected: Array) -> sparse.csr_array:
        """(articles, selected): the same, but a unigram counts only where it stands outside every selected bigram."""
        column = np.full(self.shape[1] + 1, -1, np.int32)
        column[selected] = np.arange(len(selected))
        bigram = column[self.ending]
        outside = (bigram < 0) & (column[self.beginning] < 0)
        return self._presence(np.where(outside, column[self.unigram], -1), bigram, len(selected))

    def _presence(self, unigram: Array, bigram: Array, width: int) -> sparse.csr_array:
        columns = np.concatenate([unigram, bigram])
        found = np.flatnonzero(columns >= 0)
        places = self.article.take(found, mode="wrap"), columns[found]
        return sparse.csr_array((np.ones(len(found), np.bool_), places), (self.shape[0], width)).astype(np.float64)
