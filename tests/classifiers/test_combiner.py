import numpy as np
import pytest

from classifiers.combiner import Cases, _loss, fit_combiner, probabilities
from classifiers.decision import Decider


def cases(count, seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(count, 3)).astype(np.float32)
    chance = 1 / (1 + np.exp(-(2 * inputs[:, 0] + 2 * np.abs(inputs[:, 1]) - 2)))
    sectors = random.integers(2, size=count, dtype=np.int32)
    return Cases(inputs, sectors, random.random(count) < chance, np.ones(count, np.float32)), chance


def test_scores_are_the_true_probabilities_even_where_those_are_not_linear():
    combiner, (fresh, chance) = fit_combiner(cases(10_000, 0)[0], 2, 0), cases(1000, 1)
    assert np.abs(probabilities(combiner, fresh.inputs[None], fresh.sectors[None]) - chance).mean() < 0.02


def test_gradient_matches_the_change_in_loss():
    random, some = np.random.default_rng(0), cases(50, 0)[0]
    shapes = 4, (4, 8), (1, 8), 2
    parameters, direction = ([random.normal(0, 0.5, shape).astype(np.float32) for shape in shapes] for _ in range(2))

    def loss(step):
        slopes = tuple(map(np.zeros_like, parameters))
        return _loss(some, tuple(p + step * d for p, d in zip(parameters, direction, strict=True)), slopes), slopes

    slope = sum((each * way).sum() for each, way in zip(loss(0)[1], direction, strict=True))
    assert (loss(1e-3)[0] - loss(-1e-3)[0]) / 2e-3 == pytest.approx(slope, rel=0.02)


@pytest.mark.parametrize(("always", "chosen"), [(False, [False, False]), (True, [True, False])])
def test_best_candidate_is_forced_only_where_every_article_has_a_sector(always, chosen):
    decider = Decider(np.float32([0.4, 0.4]), np.int32([0, 1]), always)
    sectors, _, given = decider(np.int32([[0, 1]]), np.float32([[0.1, 0.2]]))
    assert (sectors.tolist(), given.tolist()) == ([[1, 0]], [chosen])
