"""Made-up streams of scores and words."""

import numpy as np

from monitoring.drift import DAY, Monitor, Rules
from monitoring.statistics import Size
from monitoring.stories import Stories, join

RULES = Rules(10_000, Size(0.02, 2), persistence_days=2)
USUAL = {1: 0.3, 2: 0.2, 3: 0.1, 4: 0.05, 5: 0.03, 6: 0.01, 7: 0.01}
A_DAY = 400


def stream(*spells, seed=0, word=None):
    """Each spell is a count of stories and the sectors' shares. Sector 7 has the `word`, if any, and no label."""
    random, parts, first = np.random.default_rng(seed), [], 0
    for count, shares in spells:
        sectors = random.choice([0, *shares], (count, 1), p=[1 - sum(shares.values()), *shares.values()])
        words = (random.integers(1, 200, (count, 8)) + 200 * np.arange(8)).astype(np.uint16)
        if word:
            words[sectors[:, 0] == 7, 0], sectors[sectors == 7] = word, 0
        at = np.arange(first, first := first + count)
        scores = np.where(sectors > 0, 0.95, 0).astype(np.float32)
        parts.append(Stories(at.astype(str).astype(object), at * DAY / A_DAY, words, sectors, scores, sectors > 0))
    return join(parts)


def shifts(stories):
    return Monitor(RULES).feed(stories)


def keys(shift):
    return [move.key for move in shift.moves]
