"""The stream: articles, rejects and Kafka's positions."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from daemon.store.tables.base import KEY, SERIAL, Time, log_table, metadata, required

_EMBARGOED = text("embargoed_until IS NOT NULL")

changes = log_table("changes", Column("change_cursor", BigInteger, index=True))
articles = Table(
    "articles",
    metadata,
    Column("id", KEY, primary_key=True),
    required("change_id", BigInteger, index=True),
    required("received_at", Time, index=True),
    required("revisions", Integer),
    required("model_version", Integer),
    required("fingerprint", BigInteger),
    Column("published_at", Time),
    Column("updated_at", Time),
    Column("embargoed_until", Time),
    Column("version", BigInteger),
    Column("source", Text),
    required("status", Text),
    required("revision", LargeBinary),
    required("labels", JSON),
    required("companies", JSON),
    required("candidates", LargeBinary),
    required("title", Text),
    required("body", Text),
    Index("embargo_ends", "embargoed_until", postgresql_where=_EMBARGOED, sqlite_where=_EMBARGOED),
)
stories = Table("stories", metadata, Column("fingerprint", SERIAL, primary_key=True, autoincrement=False))
rejects = log_table(
    "rejects",
    required("topic", Text),
    required("partition_id", Integer),
    required("message_offset", BigInteger),
    required("payload_hash", Text),
    required("cause", Text),
    required("detail", Text),
    required("payload", LargeBinary),
    Column("message_key", LargeBinary),
    required("sent_at_ms", BigInteger),
    required("forwarded", Boolean, default=False, index=True),
    UniqueConstraint("topic", "partition_id", "message_offset", "payload_hash", name="one_reject_a_message"),
)
kafka_positions = Table(
    "kafka_positions",
    metadata,
    Column("group_id", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("partition_id", Integer, primary_key=True),
    required("next_offset", BigInteger),
    required("topic_id", Text),
)
bookmarks = Table("bookmarks", metadata, Column("name", Text, primary_key=True), required("position", BigInteger))
