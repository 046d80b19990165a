"""The compact form in which candidate scores are stored: seven bytes a candidate, by sector id."""

import numpy as np
from numpy.typing import NDArray

from classifiers.records import Predictions

CANDIDATE = np.dtype([("sector_id", "<u4"), ("score", "<f2"), ("chosen", "?")])


def pack(predictions: Predictions, sector_ids: NDArray[np.integer]) -> NDArray[np.void]:
    """An (n, k) array of `CANDIDATE`, given the id of each of the predictions' sectors."""
    packed = np.empty(predictions.candidates.shape, CANDIDATE)
    packed["sector_id"] = sector_ids[predictions.candidates]
    packed["score"] = predictions.scores
    packed["chosen"] = predictions.chosen
    return packed


def unpack(stored: bytes, articles: int = 1) -> NDArray[np.void]:
    """The (articles, k) array back from its bytes. `Taxonomy.current` says what each id counts as today."""
    return np.frombuffer(stored, CANDIDATE).reshape(articles, -1)
