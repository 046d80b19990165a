"""From candidates' probabilities to the sectors that an article is given."""

from dataclasses import dataclass

import numpy as np

from classifiers.compiled import Array, kernel


@dataclass(frozen=True)
class Decider:
    thresholds: Array
    """By trained sector."""
    shown_as: Array
    """Each trained sector's index among the model's sectors: shared where merged, and -1 where retired."""
    every_article_has_sector: bool

    def thresholds_at(self, recall_bias: float) -> Array:
        odds = self.thresholds / (1 - self.thresholds) * np.exp(-np.clip(recall_bias, -20, 20))
        return (odds / (1 + odds)).astype(np.float32)

    def __call__(self, sectors: Array, scores: Array, recall_bias: float = 0.0) -> tuple[Array, Array, Array]:
        """The candidates as shown, their scores and whether each is chosen, most probable first."""
        return _decide(sectors, scores, self.thresholds_at(recall_bias), self.shown_as, self.every_article_has_sector)


@kernel
def _decide(
    sectors: Array, scores: Array, thresholds: Array, shown_as: Array, at_least_one: bool
) -> tuple[Array, Array, Array]:
    """A candidate that is retired, or merged with a better one, goes last with a score of zero."""
    shown, ranked = np.zeros(sectors.shape, np.int32), np.zeros(sectors.shape, np.float32)
    chosen = np.zeros(sectors.shape, np.bool_)
    for article in range(len(sectors)):
        count = 0
        for place in range(sectors.shape[1]):
            trained, score = sectors[article, place], scores[article, place]
            sector, passes = shown_as[trained], score >= thresholds[trained]
            if sector < 0 or score <= 0:
                continue
            at = 0
            while at < count and shown[article, at] != sector:
                at += 1
            score, passes = max(score, ranked[article, at]), passes or chosen[article, at]
            count += at == count
            while at > 0 and score > ranked[article, at - 1]:
                shown[article, at], ranked[article, at] = shown[article, at - 1], ranked[article, at - 1]
                chosen[article, at] = chosen[article, at - 1]
                at -= 1
            shown[article, at], ranked[article, at], chosen[article, at] = sector, score, passes
        if at_least_one and count and not chosen[article].any():
            chosen[article, 0] = True
    return shown, ranked, chosen
