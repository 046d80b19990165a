import numpy as np
from scipy import sparse

from classifiers.records import Example, Recipe
from classifiers.training import train
from daemon.demo.sample import generate


def examples(count, seed=0):
    return [Example(each.id, each.title, each.body, each.labels, each.published_at) for each in generate(count, seed)]


def trained(archive, **choices):
    return train(archive, Recipe(**{"ner_pipeline": "builtin"} | choices))


def sectors_of(model, title, body="", recall_bias=0.0):
    return [sector for sector, _ in model.predict([title], [body], recall_bias).labels()[0]]


def companies_of(model, title, body=""):
    return model.predict([title], [body]).companies[0]


def random_matrix(rows, columns, density, seed):
    return sparse.random_array((rows, columns), density=density, format="csr", dtype=np.float32, rng=seed)
