"""True labels from people, and the queue of articles that are worth one."""

from typing import Annotated

from msgspec import Meta

from daemon.http.backend import Call
from daemon.http.endpoints import Api, ById, Input, Limit
from daemon.learning import feedback, review
from daemon.learning.feedback import Given, PastLabel
from daemon.learning.review import Queue

api = Api("Labels")

ORIGIN = "api"


class ArticleLabels(Input):
    id: str
    sectors: Annotated[list[str], Meta(description="The article's whole set. An empty list says that it is in none.")]


class Feedback(Input):
    labels: Annotated[list[ArticleLabels], Meta(min_length=1, max_length=10_000)]
    confirm_new: Annotated[bool, Meta(description="Make a new sector even of a name that looks like a typo.")] = False


class Wanted(Input):
    limit: Limit = 20


@api.post("/feedback", "editor")
def give_feedback(call: Call, body: Feedback) -> Given:
    """Replace the sectors of articles, as one batch that can be revoked.

    An article need not have arrived yet. A label whose name is close to an existing one comes back in `held`.
    """
    given = {each.id: each.sectors for each in body.labels}
    return call.database.transact(
        lambda connection: feedback.give(connection, given, ORIGIN, call.actor, confirmed=body.confirm_new)
    )


@api.get("/feedback")
def list_feedback(call: Call, query: ById) -> list[PastLabel]:
    """List the labels that people gave an article, oldest first."""
    with call.database.read() as connection:
        return feedback.history(connection, query.id)


@api.post("/review", "editor")
def fill_review_queue(call: Call, body: Wanted) -> Queue:
    """Get the articles most worth labelling.

    Where too few wait, more are picked within the daily budget. Answer them through `/feedback`.
    """
    return review.queue(call.database, call.settings, body.limit)


@api.post("/review/skip", "editor")
def skip_review(call: Call, body: ById) -> ById:
    """Take an article out of the queue without a label."""
    call.database.transact(lambda connection: review.skip(connection, body.id))
    return body
