"""Labelling a text that is not stored."""

from daemon.errors import InputError
from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.http.backend import Call
from daemon.http.endpoints import Api
from daemon.serving import Result

api = Api("Texts")


@api.post("/classify", "reader")
def classify(call: Call, body: bytes) -> Result:
    """Label one article, and store nothing.

    The body is read as a message of the topic would be. The answer is a line of `sectorwire classify`.
    """
    return call.labeller().results([_article(call, body)])[0]


def _article(call: Call, body: bytes) -> Article:
    articles = Decoder(call.settings).decode(body)
    if len(articles) != 1:
        raise InputError(f"The body holds {len(articles)} articles: send one at a time.")
    return articles[0]
