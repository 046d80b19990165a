"""Which revision of an article is the newest, whatever the order in which they come."""

from struct import Struct

from daemon.feeds.article import Article

_pack = Struct(">?QdQq").pack  # big-endian, so that the bytes sort as the numbers do

FINAL = b"\xff"
"""Above every rank."""


def rank(article: Article, arrival: int, fingerprint: int) -> bytes:
    """The revision with the greatest rank wins.

    A kill is final, since it may carry no version to compare. Then come the version, the update or else the
    publication time, the time of sending, and last the text's fingerprint, which settles any tie.
    """
    time = article.updated_at or article.published_at
    return _pack(
        article.status == "canceled",
        0 if article.version is None else article.version + 1,
        max(time.timestamp(), 0.0) if time else 0.0,
        arrival,
        fingerprint,
    )
