"""A labelled corpus, cut into training and test data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer

from classifiers.compiled import Array
from classifiers.errors import TrainingError
from classifiers.records import Example

FEWEST_TRAINING_ARTICLES = 20


@dataclass(frozen=True)
class Split:
    train: Sequence[Example]
    test: Sequence[Example]

    def __post_init__(self) -> None:
        if sum(bool(example.labels) for example in self.train) < FEWEST_TRAINING_ARTICLES or len(self.sectors) < 2:
            raise TrainingError(
                f"An experiment needs two sectors and {FEWEST_TRAINING_ARTICLES} training articles that have one: "
                "give it more."
            )
        if not self.test_labels.any():
            raise TrainingError("No test article is in a sector of the training data: check that the labels match.")
        trained_on = {(example.id, example.title, example.body) for example in self.train}
        if shared := [each.id for each in self.test if (each.id, each.title, each.body) in trained_on]:
            raise TrainingError(
                f"The training data hold {len(shared):,} of the test articles, such as {shared[0]!r}: take them out."
            )

    @classmethod
    def by_time(cls, examples: Sequence[Example]) -> "Split":
        """The latest quarter is the test data, less articles picked for review. Undated articles count as oldest.

        Articles of one time are shuffled, since a file without dates is often sorted by sector.
        """
        shuffled = [examples[at] for at in np.random.default_rng(0).permutation(len(examples))]
        ordered = sorted(shuffled, key=lambda each: each.published_at.timestamp() if each.published_at else -np.inf)
        cut = len(ordered) * 3 // 4
        return cls(ordered[:cut], [example for example in ordered[cut:] if example.natural])

    def largest(self, count: int) -> "Split":
        """With only that many sectors, and only the articles that have one of them."""
        kept = {sector for sector, _ in Counter(self.training_counts).most_common(count)}

        def narrow(examples: Sequence[Example]) -> list[Example]:
            return [replace(each, labels=tuple(sorted(own))) for each in examples if (own := kept & set(each.labels))]

        return Split(narrow(self.train), narrow(self.test))

    @cached_property
    def training_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(label for example in self.train for label in set(example.labels)).items()))

    @cached_property
    def sectors(self) -> tuple[str, ...]:
        """Those of the training data. A label that only the test data have is ignored."""
        return tuple(self.training_counts)

    @cached_property
    def train_labels(self) -> Array:
        return self.indicator([example.labels for example in self.train])

    @cached_property
    def test_labels(self) -> Array:
        return self.indicator([example.labels for example in self.test])

    def indicator(self, labels: Sequence[Sequence[str]]) -> Array:
        """(articles, sectors)"""
        known = [self.training_counts.keys() & set(own) for own in labels]
        return MultiLabelBinarizer(classes=self.sectors, sparse_output=True).fit_transform(known).astype(bool).toarray()

    def texts(self) -> tuple[list[str], list[str]]:
        """The titles and the bodies of the training articles, and then of the test articles."""
        examples = [*self.train, *self.test]
        return [example.title for example in examples], [example.body for example in examples]
