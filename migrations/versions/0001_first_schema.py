"""The tables, and the views that SQL readers use."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

from migrations.views import create_views

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)

# A change gets its cursor during COMMIT, under a lock that is held until the commit is visible. So cursors
# appear in rising order, and a client that stalls in mid-transaction never holds the lock.
POSTGRESQL_CURSOR = (
    "CREATE SEQUENCE change_cursors OWNED BY changes.change_cursor",
    """
    CREATE FUNCTION assign_change_cursor() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('sectorwire change cursor'));
        UPDATE changes SET change_cursor = nextval('change_cursors') WHERE id = NEW.id;
        RETURN NULL;
    END $$
    """,
    """
    CREATE CONSTRAINT TRIGGER assign_change_cursor AFTER INSERT ON changes
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION assign_change_cursor()
    """,
)
# SQLite has one writer at a time, so its ids are already in commit order.
SQLITE_CURSOR = """
    CREATE TRIGGER assign_change_cursor AFTER INSERT ON changes
    BEGIN UPDATE changes SET change_cursor = NEW.id WHERE id = NEW.id; END
"""


def upgrade() -> None:
    _create_sectors()
    _create_stream()
    _create_archive()
    _create_models()
    _create_coordination()
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE articles ALTER COLUMN body SET COMPRESSION lz4")
        for statement in POSTGRESQL_CURSOR:
            op.execute(statement)
    else:
        op.execute(SQLITE_CURSOR)
    create_views()


def _required(**types: sa.types.TypeEngine | type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: sa.types.TypeEngine | type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind) for name, kind in types.items()]


def _log_table(name: str, *parts: sa.schema.SchemaItem) -> None:
    """A table whose rows have a creation time, and a rising id that is never used again."""
    serial = sa.Column("id", SERIAL, primary_key=True)
    op.create_table(name, serial, *_required(created_at=TIME), *parts, sqlite_autoincrement=True)


def _create_sectors() -> None:
    op.create_table(
        "sectors",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(name=sa.Text, retired=sa.Boolean),
        *_optional(title=sa.Text, parent_id=sa.Integer, merged_into=sa.Integer, current_id=sa.Integer),
    )
    op.create_table(
        "sector_names",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("sector_id", sa.Integer, sa.ForeignKey("sectors.id"), nullable=False),
    )


def _create_stream() -> None:
    _log_table("changes", sa.Column("change_cursor", sa.BigInteger, index=True))
    op.create_table(
        "articles",
        sa.Column("id", KEY, primary_key=True),
        sa.Column("change_id", sa.BigInteger, nullable=False, index=True),
        *_required(received_at=TIME, revisions=sa.Integer, model_version=sa.Integer, fingerprint=sa.BigInteger),
        *_optional(published_at=TIME, updated_at=TIME, embargoed_until=TIME, version=sa.BigInteger, source=sa.Text),
        *_required(status=sa.Text, revision=sa.LargeBinary, labels=sa.JSON, companies=sa.JSON),
        *_required(candidates=sa.LargeBinary, title=sa.Text, body=sa.Text),
    )
    op.create_table("stories", sa.Column("fingerprint", SERIAL, primary_key=True, autoincrement=False))
    _log_table(
        "story_batches",
        *_required(model_version=sa.Integer, stories=sa.Integer, article_ids=sa.JSON, candidates=sa.LargeBinary),
        sa.Column("claimed", sa.Boolean, nullable=False, index=True),
    )
    _log_table(
        "rejects",
        *_required(topic=sa.Text, partition_id=sa.Integer, message_offset=sa.BigInteger, payload_hash=sa.Text),
        *_required(cause=sa.Text, detail=sa.Text, payload=sa.LargeBinary),
        *_optional(message_key=sa.LargeBinary),
        sa.UniqueConstraint("topic", "partition_id", "message_offset", "payload_hash", name="one_reject_a_message"),
    )
    op.create_table(
        "kafka_positions",
        *_required(group_id=sa.Text, topic=sa.Text, partition_id=sa.Integer, next_offset=sa.BigInteger),
        sa.PrimaryKeyConstraint("group_id", "topic", "partition_id"),
    )


def _create_archive() -> None:
    op.create_table(
        "archive_texts",
        *_required(article_id=KEY, fingerprint=sa.BigInteger, title=sa.Text, body=sa.Text),
        *_optional(published_at=TIME, source=sa.Text),
        sa.PrimaryKeyConstraint("article_id", "fingerprint"),
    )
    _log_table("label_batches", *_required(origin=sa.Text, actor=sa.Text, note=sa.Text), *_optional(revoked_at=TIME))
    op.create_table(
        "true_labels",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("batch_id", sa.BigInteger, sa.ForeignKey("label_batches.id"), nullable=False, index=True),
        sa.Column("article_id", KEY, nullable=False, index=True),
        *_required(sector_ids=sa.JSON, sampled=sa.Boolean),
        *_optional(fingerprint=sa.BigInteger),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ner_verdicts",
        sa.Column("key", SERIAL, primary_key=True, autoincrement=False),
        *_required(is_company=sa.Boolean),
    )
    op.create_table(
        "listed_companies", sa.Column("name", KEY, primary_key=True), *_required(aliases=sa.JSON, sector_ids=sa.JSON)
    )
    op.create_table("blocked_names", sa.Column("name", KEY, primary_key=True))


def _create_models() -> None:
    op.create_table(
        "models",
        sa.Column("version", sa.Integer, primary_key=True),
        *_required(created_at=TIME, checksum=sa.Text, manifest=sa.JSON, sector_ids=sa.JSON),
        *_required(weights=sa.LargeBinary, label_ids=sa.LargeBinary, out_of_fold=sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    installation = op.create_table(
        "installation",
        sa.Column("identity", sa.Text, primary_key=True),
        sa.Column("model_version", sa.Integer, sa.ForeignKey("models.version")),
        *_required(generation=sa.BigInteger, pinned=sa.Boolean, taxonomy_generation=sa.BigInteger),
    )
    first = {"identity": uuid4().hex, "generation": 0, "pinned": False, "taxonomy_generation": 0}
    op.bulk_insert(installation, [first])


def _create_coordination() -> None:
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, primary_key=True),
        *_required(holder=sa.Text, epoch=sa.BigInteger, expires_at=TIME),
    )
    op.create_table("monitor_state", sa.Column("name", sa.Text, primary_key=True), *_required(state=sa.JSON))
    _log_table(
        "drift_events",
        *_required(position=sa.BigInteger, kind=sa.Text, sector_ids=sa.JSON, evidence=sa.JSON),
        *_optional(model_version=sa.Integer, ended_at=TIME, end_reason=sa.Text),
    )
    _log_table("audit_log", *_required(actor=sa.Text, action=sa.Text, detail=sa.JSON))
