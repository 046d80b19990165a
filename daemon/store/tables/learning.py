"""What models are made from and watched by: sectors, labels, companies, models and drift."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from daemon.store.tables.base import KEY, SERIAL, Time, created_at, log_table, metadata, required

installation = Table(
    "installation",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("model_version", Integer, ForeignKey("models.version")),
    required("generation", BigInteger),
    required("pinned", Boolean),
    required("rolled_back", Boolean),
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
story_batches = log_table(
    "story_batches",
    required("model_version", Integer),
    required("stories", Integer),
    required("article_ids", JSON),
    required("candidates", LargeBinary),
    required("times", LargeBinary),
    required("sources", JSON),
    required("words", LargeBinary),
    Column("position", BigInteger, index=True),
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
    Column("promoted_at", Time),
    Column("replaced", Integer),
    required("last_label_id", BigInteger),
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
    required("news_time", Time),
    Column("lasting_at", Time),
    Column("ended_at", Time),
    Column("end_reason", Text),
)
story_counts = Table(
    "story_counts",
    metadata,
    Column("period", Time, primary_key=True),
    Column("source", KEY, primary_key=True),
    required("stories", BigInteger),
    required("sectors", JSON),
)
held_labels = Table(
    "held_labels",
    metadata,
    Column("article_id", KEY, primary_key=True),
    created_at(),
    required("names", JSON),
    required("origin", Text),
    required("actor", Text),
)
review_picks = Table(
    "review_picks",
    metadata,
    Column("article_id", KEY, primary_key=True),
    required("picked_at", Time, index=True),
    required("place", Integer),
    required("reason", Text),
    required("skipped", Boolean),
)
rebuilds = log_table(
    "rebuilds",
    required("cause", Text),
    required("actor", Text),
    required("outcome", Text),
    Column("started_at", Time),
    Column("finished_at", Time),
    Column("model_version", Integer),
    Column("reason", Text),
    Column("gate", JSON),
    Column("shadow", JSON),
)
