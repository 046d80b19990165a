"""Which stories are most worth a person's label."""

from collections.abc import Collection, Mapping

import numpy as np

from monitoring.stories import WORD_KEYS, Array, Stories

RANDOM, DRIFTING, RARE, UNCERTAIN = "random", "drifting", "rare", "uncertain"
RARE_BELOW = 20
"""Labelled articles."""
DRIFTING_SHARE = 0.2
ALIKE = 0.5
"""Of two stories that share more of their words than this, the second is put last."""


def choose(
    stories: Stories,
    budget: int,
    labelled: Mapping[int, int],
    random_share: float,
    random: np.random.Generator,
    signals: Collection[int] = (),
    words: Collection[int] = (),
) -> list[tuple[int, str]]:
    """The index of each chosen story with the reason, given each sector's count of labels and what is surging.

    A story's worth is the sum over its candidates of p(1 - p) / √(the sector's count + 1). Each pick raises the counts
    by its probabilities, so that the next ones turn to other sectors.
    """
    budget = min(budget, len(stories))
    # Drawn first and from all stories, or they would be no fair sample.
    drawn = random.choice(len(stories), min(int(budget * random_share + random.random()), budget), replace=False)
    picks = [(int(at), RANDOM) for at in drawn]
    counts = np.ones(max(int(stories.sectors.max(initial=0)), *labelled, 0) + 1)
    counts[list(labelled)] += list(labelled.values())
    doubt = stories.scores.astype(np.float64) * (1 - stories.scores)
    novelty = np.ones(len(stories))
    novelty[drawn] = 0
    surging = np.isin(stories.words, list(words)).sum(axis=1, dtype=np.float64)
    for signal in signals:
        surging += stories.has(signal)
    for_drift = int((budget - len(picks)) * DRIFTING_SHARE)
    for turn in range(budget - len(picks)):
        worths = doubt / np.sqrt(counts[stories.sectors])
        worth = (worths.sum(axis=1) + 1e-9) * novelty
        drifting = turn < for_drift and (surging * novelty).any()
        at = int(np.argmax(worth * surging**2 if drifting else worth))
        is_rare = labelled.get(int(stories.sectors[at, worths[at].argmax()]), 0) < RARE_BELOW
        picks.append((at, DRIFTING if drifting else RARE if is_rare else UNCERTAIN))
        np.add.at(counts, stories.sectors[at], stories.scores[at])
        novelty[_alike(stories.words, at) & (novelty > 0)] = 0.01
        novelty[at] = 0
    random_places = random.permutation(len(picks)) < len(drawn)  # so that a queue left half done has its share
    targeted, fair = iter(picks[len(drawn) :]), iter(picks)
    return [next(fair if is_random else targeted) for is_random in random_places]


def _alike(words: Array, at: int) -> Array:
    own = np.zeros(WORD_KEYS, np.bool_)
    own[words[at]], own[0] = True, False
    return own[words].sum(axis=1) > ALIKE * own.sum()
