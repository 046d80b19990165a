import numpy as np
import pytest
from sklearn.metrics import f1_score

from classifiers.evaluation import evaluate
from classifiers.records import Predictions

SECTORS = tuple("abcde")


@pytest.mark.parametrize("seed", range(3))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, scores = random.random((60, 5)) < [0.5, 0.3, 0.1, 0.2, 0], random.random((60, 5)).astype(np.float32)
    predictions = Predictions(SECTORS, np.tile(np.arange(5, dtype=np.int32), (60, 1)), scores, scores > 0.7, [])
    report = evaluate(predictions, [np.array(SECTORS)[row].tolist() for row in truth], dict.fromkeys("abce", 9))
    assert report.micro_f1 == pytest.approx(f1_score(truth, scores > 0.7, average="micro"))
    assert report.macro_f1 == pytest.approx(f1_score(truth, scores > 0.7, average="macro", labels=[0, 1, 2]))
    assert report.no_sector_labelled == pytest.approx((scores > 0.7)[~truth.any(axis=1)].any(axis=1).mean())
    assert report.unknown_sectors == ["d"]
