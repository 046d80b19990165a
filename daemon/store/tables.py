"""The tables as SQLAlchemy Core sees them. A test keeps them equal to what the migrations create."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    column,
    table,
)


class Time(TypeDecorator[datetime]):
    """An aware time, which SQLite holds as UTC with no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC)


SERIAL = BigInteger().with_variant(Integer(), "sqlite")
KEY = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()


def required(name: str, *kind: Any, **options: Any) -> Column:
    return Column(name, *kind, nullable=False, **options)


def created_at() -> Column:
    return required("created_at", Time, default=lambda: datetime.now(UTC))


def log_table(name: str, *parts: Any) -> Table:
    """A table whose rows have a rising id and a creation time."""
    return Table(name, metadata, Column("id", SERIAL, primary_key=True), created_at(), *parts)


installation = Table(
    "installation",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("model_version", Integer, ForeignKey("models.version")),
    required("generation", BigInteger),
    required("pinned", Boolean),
    required("taxonomy_generation", BigInteger),
)
sectors = Table(
    "sectors",
    metadata,
    Column("id", Integer, primary_key=True),
    required("name", Text),
    required("retired", Boolean),
    Column("title", Text),
    Column("parent_id", Integer),
    Column("merged_into", Integer),
    Column("current_id", Integer),
)
sector_names = Table(
    "sector_names",
    metadata,
    Column("key", KEY, primary_key=True),
    required("sector_id", Integer, ForeignKey("sectors.id")),
)
changes = log_table("changes", Column("change_cursor", BigInteger, index=True))
articles = Table(
    "articles",
    metadata,
    Column("id", KEY, primary_key=True),
    required("change_id", BigInteger, index=True),
    required("received_at", Time),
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
)
stories = Table("stories", metadata, Column("fingerprint", SERIAL, primary_key=True, autoincrement=False))
story_batches = log_table(
    "story_batches",
    required("model_version", Integer),
    required("stories", Integer),
    required("article_ids", JSON),
    required("candidates", LargeBinary),
    required("claimed", Boolean, index=True),
)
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
    UniqueConstraint("topic", "partition_id", "message_offset", "payload_hash", name="one_reject_a_message"),
)
kafka_positions = Table(
    "kafka_positions",
    metadata,
    Column("group_id", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("partition_id", Integer, primary_key=True),
    required("next_offset", BigInteger),
)
archive_texts = Table(
    "archive_texts",
    metadata,
    Column("article_id", KEY, primary_key=True),
    Column("fingerprint", BigInteger, primary_key=True),
    required("title", Text),
    required("body", Text),
    Column("published_at", Time),
    Column("source", Text),
)
label_batches = log_table(
    "label_batches",
    required("origin", Text),
    required("actor", Text),
    required("note", Text),
    Column("revoked_at", Time),
)
true_labels = Table(
    "true_labels",
    metadata,
    Column("id", SERIAL, primary_key=True),
    required("batch_id", BigInteger, ForeignKey("label_batches.id"), index=True),
    required("article_id", KEY, index=True),
    required("sector_ids", JSON),
    required("sampled", Boolean),
    Column("fingerprint", BigInteger),
)
ner_verdicts = Table(
    "ner_verdicts",
    metadata,
    Column("key", SERIAL, primary_key=True, autoincrement=False),
    required("is_company", Boolean),
)
listed_companies = Table(
    "listed_companies",
    metadata,
    Column("name", KEY, primary_key=True),
    required("aliases", JSON),
    required("sector_ids", JSON),
)
blocked_names = Table("blocked_names", metadata, Column("name", KEY, primary_key=True))
models = Table(
    "models",
    metadata,
    Column("version", Integer, primary_key=True),
    created_at(),
    required("checksum", Text),
    required("manifest", JSON),
    required("sector_ids", JSON),
    required("weights", LargeBinary),
    required("label_ids", LargeBinary),
    required("out_of_fold", LargeBinary),
)
leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    required("holder", Text),
    required("epoch", BigInteger),
    required("expires_at", Time),
)
monitor_state = Table("monitor_state", metadata, Column("name", Text, primary_key=True), required("state", JSON))
drift_events = log_table(
    "drift_events",
    required("position", BigInteger),
    required("kind", Text),
    required("sector_ids", JSON),
    required("evidence", JSON),
    Column("model_version", Integer),
    Column("ended_at", Time),
    Column("end_reason", Text),
)
audit_log = log_table("audit_log", required("actor", Text), required("action", Text), required("detail", JSON))

# Views
valid_labels = table("valid_labels", *(column(each.name, each.type) for each in true_labels.c), column("origin"))
visible_articles = table("visible_articles", *(column(each.name, each.type) for each in articles.c))
article_labels = table("article_labels", *map(column, ("article_id", "sector", "score", "origin", "model_version")))
