"""The labelled articles as training sees them: in time order, as features, names, labels and folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from classifiers.alphabet import alphabet
from classifiers.compiled import Array, loop
from classifiers.encoding import chunks
from classifiers.features import count_features
from classifiers.folds import assign_folds, training_lanes
from classifiers.lanes import WIDTH, load, store
from classifiers.memory import choose
from classifiers.names.matcher import Gazetteer, find_mentions
from classifiers.records import Example, Progress
from classifiers.rote import Named, find_named
from classifiers.rows import Packed, column_of, pack, span
from classifiers.text import Tokens, fingerprint, tokenise, tokens_of
from classifiers.vocabulary import Vocabulary, learn_vocabulary, weigh


@dataclass(frozen=True)
class Archive:
    sectors: tuple[str, ...]
    members: list[Array]
    """The articles of each sector, and last those that are in none."""
    folds: Array
    batches: Array
    natural: Array
    vocabulary: Vocabulary
    rows: Packed
    """One for each article, and then one for each sector, made from its name."""
    lengths: Array
    """In words."""
    named: Named

    def __len__(self) -> int:
        return len(self.folds)

    @cached_property
    def row_folds(self) -> Array:
        """A sector's name is in no fold."""
        return np.append(self.folds, np.full(len(self.sectors), -1))

    def hits(self, chosen: Array) -> tuple[Array, Array, Array]:
        """The features of the chosen rows; how many of the rows that each lane trains on have each; and of how many."""
        lanes, width = training_lanes(self.row_folds[chosen]), len(self.vocabulary.keys)
        most = min(width, (self.rows.starts[chosen + 1] - self.rows.starts[chosen]).sum()) + 1
        features, hits = np.empty(most, np.int32), np.zeros((most, WIDTH), np.float32)
        count = _count_hits(self.rows, chosen, lanes, np.zeros(width, np.int32), features, hits)
        return features[:count], hits[:count], lanes.sum(axis=0, dtype=np.float64)

    def naming(self, entities: int) -> sparse.csr_array:
        """(articles, entities)"""
        starts = self.named.starts[: len(self) + 1]
        named = self.named.entity[: starts[-1]]
        return sparse.csr_array((np.ones(len(named), np.int32), named, starts), (len(self), entities))

    def labels(self) -> sparse.csr_array:
        """(articles, sectors)"""
        return self.indicator(self.members[:-1])

    def indicator(self, members: Sequence[Array]) -> sparse.csr_array:
        """(articles, sectors), from some articles for each sector."""
        places = np.concatenate(members), np.repeat(np.arange(len(members)), [len(articles) for articles in members])
        return sparse.csr_array((np.ones(len(places[0]), np.int32), places), (len(self), len(members)))


def prepare(
    examples: Sequence[Example], sector_names: dict[str, str], gazetteer: Gazetteer, progress: Progress
) -> Archive:
    titles, bodies = [example.title for example in examples], [example.body for example in examples]

    def read(stage: str) -> Iterator[Tokens]:
        for place, text in chunks(titles, bodies):
            tokens = tokens_of(text, alphabet())
            fingerprint(tokens, prints[place])
            yield tokens
            progress(stage, place.stop, len(examples))

    prints = np.empty(len(examples), np.int64)
    vocabulary = learn_vocabulary(
        count_features(tokens, find_mentions(tokens, gazetteer.index)) for tokens in read("Counting words")
    )
    headings = tokenise(list(sector_names.values()), [""] * len(sector_names))
    rows, named, lengths = _Stack(), _Stack(), []
    for tokens in chain(read("Making features"), [headings]):
        mentions = find_mentions(tokens, gazetteer.index)
        rows.add(pack(weigh(count_features(tokens, mentions), vocabulary.weigher)))
        named.add(find_named(tokens, mentions))
        lengths.append(np.diff(tokens.sections[::2]))

    articles_of: dict[str | None, list[int]] = {sector: [] for sector in (*sector_names, None)}
    for article, example in enumerate(examples):
        for sector in set(example.labels) or (None,):
            articles_of[sector].append(article)
    members = [np.array(articles, np.int64) for articles in articles_of.values()]
    return Archive(
        sectors=tuple(sector_names),
        members=members,
        folds=assign_folds(prints, members),
        batches=np.array([example.batch for example in examples]),
        natural=np.array([example.natural for example in examples]),
        vocabulary=vocabulary,
        rows=Packed(*rows.fields()),
        lengths=np.concatenate(lengths),
        named=Named(*named.fields()),
    )


class _Stack:
    """Joins records whose first field holds the starts of rows. They grow in place, so nothing is held twice."""

    def __init__(self) -> None:
        self._sizes = [np.zeros(1, np.int64)]
        self._fields: list[tuple[bytearray, np.dtype]] = []

    def add(self, record: tuple[Array, ...]) -> None:
        self._sizes.append(np.diff(record[0]))
        self._fields = self._fields or [(bytearray(), field.dtype) for field in record[1:]]
        for (whole, _), piece in zip(self._fields, record[1:], strict=True):
            whole += piece.data

    def fields(self) -> list[Array]:
        return [np.cumsum(np.concatenate(self._sizes)), *(np.frombuffer(*field) for field in self._fields)]


@loop
def _count_hits(rows: Packed, chosen: Array, lanes: Array, number: Array, features: Array, hits: Array) -> int:
    """Numbers the features from 1 as it meets them, and gives their count."""
    count = 0
    for place in range(len(chosen)):
        for at in span(rows, chosen[place]):
            column = column_of(rows.entries[at])
            features[np.uint64(count)], count = column, count + (number[column] == 0)
            number[column] = own = choose(number[column] == 0, count, number[column])
            store(hits, own - 1, load(hits, own - 1) + load(lanes, place))
    return count
