"""The second paper's methods. Each trains one sector's SVM, and gives its decisions on the test articles.

`copies` is the training rows to use: each negative once, and the positives in turn until they make up the share α.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from imblearn.over_sampling import SMOTE, BorderlineSMOTE
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from classifiers.compiled import Array
from classifiers.dro import LatentSpace
from classifiers.experiments.learners import fit_svm, svm_decisions
from classifiers.experiments.words import Problem, Topics
from classifiers.rare_scorer import expected_score
from classifiers.rows import as_matrix, as_rows

Oversampler = Callable[[Problem, Array, int], Array]

NEIGHBOURS = 5


def plain(problem: Problem) -> Array:
    return svm_decisions(problem.known, problem.positive, problem.unseen)


def random_copies(problem: Problem, copies: Array, seed: int) -> Array:
    drawn = np.random.default_rng(seed).choice(np.flatnonzero(problem.positive), len(copies) - len(problem.positive))
    return _with_positives(problem, problem.known[drawn])


def interpolated(kind: type[SMOTE], problem: Problem, copies: Array, seed: int) -> Array:
    """A sector of five articles or fewer uses the neighbours it has, and a lone article is copied."""
    neighbours = min(NEIGHBOURS, int(problem.positive.sum()) - 1)
    if not neighbours:
        return random_copies(problem, copies, seed)
    wanted = {True: int(problem.positive[copies].sum())}
    sampler = kind(sampling_strategy=wanted, k_neighbors=neighbours, random_state=seed)
    resampled, _ = sampler.fit_resample(sparse.csr_matrix(problem.known), problem.positive)
    return _with_positives(problem, sparse.csr_array(resampled[len(problem.positive) :]))


def decom(problem: Problem, copies: Array, seed: int) -> Array:
    """Whole articles, each as long as a random positive, are drawn from one mixture of the sector's own topics."""
    own = problem.words.counts[np.flatnonzero(problem.positive)][:, problem.terms]
    topics, random = Topics.of(own, sparse.csr_array(own.sum(axis=0)[None]), seed), np.random.default_rng(seed)
    sizes = random.choice(own.sum(axis=1).astype(int), len(copies) - len(problem.positive))
    counts = random.multinomial(sizes, topics.mixtures[0] @ topics.words)
    return _with_positives(problem, problem.weighting.transform(sparse.csr_array(counts, dtype=np.float64)))


def ldo(problem: Problem, copies: Array, seed: int) -> Array:
    """Latent words come from the article's topic mixture. That is DRO's two-step draw, with topics for its terms."""
    topics = problem.words.topics
    vocabulary = topics.words[:, problem.terms]
    space = LatentSpace.of(as_rows(sparse.csr_array(vocabulary.T)), vocabulary.sum(axis=1))
    return _with_latent_words(problem, copies, space, sparse.csr_array(topics.mixtures), seed)


def dro(problem: Problem, copies: Array, seed: int) -> Array:
    space = LatentSpace.of(as_rows(problem.known), problem.importance)
    return _with_latent_words(problem, copies, space, sparse.vstack([problem.known, problem.unseen]), seed)


def dro_as_served(problem: Problem, copies: Array, seed: int) -> Array:
    """The product's form: the latent block has no idf, and a test article's draw is replaced by its expectation."""
    known, unseen, lengths = as_rows(problem.known), problem.unseen, problem.words.lengths
    space = LatentSpace.of(known, problem.importance)
    expanded = as_matrix(space.expand(known, copies, lengths, seed), sum(problem.known.shape))
    weights, bias = fit_svm(expanded, problem.positive[copies])
    w, g, s, q = space.expectation(weights).T
    dots = unseen @ w + bias, unseen @ g, unseen @ s, unseen**2 @ q, lengths[len(problem.positive) :]
    return np.array([expected_score(*each) > 0 for each in zip(*dots, strict=True)])


def _with_positives(problem: Problem, synthetic: sparse.csr_array) -> Array:
    positive = np.append(problem.positive, np.ones(synthetic.shape[0], np.bool_))
    return svm_decisions(sparse.vstack([problem.known, synthetic], format="csr"), positive, problem.unseen)


def _with_latent_words(
    problem: Problem, copies: Array, space: LatentSpace, sources: sparse.csr_array, seed: int
) -> Array:
    """Each copy and each test article gains a latent block, drawn through its row of `sources`, in tf-idf."""
    chosen = np.append(copies, np.arange(len(problem.positive), sources.shape[0]))
    drawn = space.expand(as_rows(sources), chosen, problem.words.lengths, seed)
    latent = as_matrix(drawn, sources.shape[1] + space.size)[:, sources.shape[1] :]
    latent = TfidfTransformer().fit(latent[: len(copies)]).transform(latent)
    expanded = sparse.hstack([sparse.vstack([problem.known[copies], problem.unseen]), latent], format="csr")
    return svm_decisions(expanded[: len(copies)], problem.positive[copies], expanded[len(copies) :])


BY_NAME: dict[str, Oversampler] = {
    "RO": random_copies,
    "SMOTE": partial(interpolated, SMOTE),
    "BSMOTE": partial(interpolated, BorderlineSMOTE),
    "DECOM": decom,
    "LDO": ldo,
    "DRO": dro,
    "DRO-served": dro_as_served,
}
