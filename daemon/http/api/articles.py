"""The stream's stored articles."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta
from starlette.exceptions import HTTPException

from daemon.http.backend import Call
from daemon.http.endpoints import Api, ById, Input, Limit, Name
from daemon.store import browsing
from daemon.store.browsing import ArticlePage, StoredArticle

api = Api("Articles")


class Search(Input):
    sector: Name | None = None
    company: Annotated[Name, Meta(description="Any part of a company's name.")] | None = None
    headline: Annotated[Name, Meta(description="Any part of the title.")] | None = None
    since: Annotated[datetime, Meta(tz=True, description="Only those received since.")] | None = None
    limit: Limit = 50
    cursor: Annotated[str, Meta(description="The `next` of the page before.")] | None = None


@api.get("/articles")
def list_articles(call: Call, query: Search) -> ArticlePage:
    """List stored articles with their current labels, newest first.

    One call searches a bounded stretch of the stream, so follow `next` until it is null.
    """
    with call.database.read() as connection:
        wanted = browsing.Filter(query.sector, query.company, query.headline, query.since)
        return browsing.page(connection, wanted, query.limit, query.cursor)


@api.get("/article")
def get_article(call: Call, query: ById) -> StoredArticle:
    """Get one stored article.

    The id is a parameter, since many feeds use URLs as ids.
    """
    with call.database.read() as connection:
        if article := browsing.get(connection, query.id):
            return article
    raise HTTPException(404, f"There is no article {query.id!r}, or it is withheld, killed or under embargo.")
