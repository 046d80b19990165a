import pytest

from tests.classifiers.support import examples, trained


@pytest.fixture(scope="session")
def archive():
    return examples(500)


@pytest.fixture(scope="session")
def unseen():
    return examples(150, seed=1)


@pytest.fixture(scope="session")
def model(archive):
    return trained(archive).model
