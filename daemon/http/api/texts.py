"""Labelling a text that is not stored."""

from dataclasses import dataclass

from classifiers.explain import Explanation
from daemon.errors import InputError
from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.settings import FeedSettings
from daemon.http.backend import Call
from daemon.http.endpoints import Api
from daemon.serving import Result

api = Api("Texts")
_decoder = Decoder(FeedSettings())  # the topic's field_map must not change what callers send


@dataclass(frozen=True)
class Explained(Explanation):
    model_version: int


@api.post("/classify", "reader")
def classify(call: Call, body: bytes) -> Result:
    """Label one article, and store nothing.

    The body is an article in sectorwire's JSON, ninjs or NewsML-G2. The answer is a line of `sectorwire classify`.
    """
    return call.labeller().results([_article(body)])[0]


@api.post("/explain", "reader")
def explain(call: Call, body: bytes) -> Explained:
    """Say why an article gets its sectors, and which came close."""
    article, labeller = _article(body), call.labeller()
    found = labeller.model.explain(article.title, article.body, labeller.recall_bias)
    return Explained(found.sectors, found.companies, labeller.version)


def _article(body: bytes) -> Article:
    articles = _decoder.decode(body)
    if len(articles) != 1:
        raise InputError(f"The body holds {len(articles)} articles: send one at a time.")
    return articles[0]
