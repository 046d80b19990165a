import pytest

from classifiers.experiments.split import Split
from classifiers.records import Example
from daemon.demo.sample import generate


@pytest.fixture(scope="session")
def news():
    """Made-up articles in eight sectors, of which three are under a tenth of the whole."""
    return Split.by_time([Example(a.id, a.title, a.body, a.labels, a.published_at) for a in generate(600)])


@pytest.fixture
def split_of():
    """A split with no text, from each article's labels as a string of letters."""

    def make(train, test):
        return Split(
            *(
                [Example(f"{part}{at}", "", "", tuple(own)) for at, own in enumerate(labels)]
                for part, labels in (("train", train), ("test", test))
            )
        )

    return make
