"""The settings that say how a feed's messages become articles."""

from typing import Literal

from pydantic import BaseModel, Field

FieldName = Literal[
    "id", "title", "body", "published_at", "source", "labels", "version", "updated_at", "status", "embargoed_until"
]


class FeedSettings(BaseModel):
    field_map: dict[FieldName, str] = Field(
        default_factory=dict,
        description="Where each field of an article is in other JSON, or in a table: a name or dotted path, "
        "several separated by | (the first with a value is used), or an empty string for nowhere.",
    )
    key_is_id: bool = Field(
        default=False,
        description="The Kafka message key is the article's id, and a message with no value withdraws that article.",
    )
    id_prefix: str = Field(default="", description="Put before every id, to keep this feed apart from another.")
    ids_by_source: bool = Field(
        default=False, description="Put 'SOURCE:' before each id, for a topic whose sources use the same ids."
    )
    date_format: str | None = Field(
        default=None, description="A strptime pattern such as %d/%m/%Y, for dates that could be read two ways."
    )
    label_separator: str | None = Field(
        default=None, min_length=1, description="What separates labels given as one string. By default ; or |."
    )
