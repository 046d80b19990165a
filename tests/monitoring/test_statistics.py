import numpy as np
import pytest
from river.drift import ADWIN
from scipy.stats import chi2_contingency

from monitoring.statistics import adwin_cut, g_statistic


def test_g_statistic_equals_scipys():
    expected = chi2_contingency([[40, 960], [50, 4950]], correction=False, lambda_="log-likelihood").statistic
    assert g_statistic(40, 1000, 50, 5000) == pytest.approx(expected)


def test_compiled_core_cuts_where_rivers_public_adwin_does():
    shown = np.random.default_rng(0).random(6000) < np.repeat([0.01, 0.1, 0.4], 2000)
    detector, cuts = ADWIN(), []
    for seen, value in enumerate(shown.tolist(), 1):
        detector.update(float(value))
        if detector.drift_detected:
            cuts.append(seen - detector.width)
    assert len(cuts) > 1 and adwin_cut(shown) == cuts[-1]
