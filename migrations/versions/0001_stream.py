"""The stream: articles, rejects and Kafka's positions."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import KEY, SERIAL, TIME, log_table, optional, required

revision = "0001"
down_revision = None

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
    _create_stream()
    if op.get_bind().dialect.name == "postgresql":
        for statement in POSTGRESQL_CURSOR:
            op.execute(statement)
    else:
        op.execute(SQLITE_CURSOR)


def _create_stream() -> None:
    log_table("changes", sa.Column("change_cursor", sa.BigInteger, index=True))
    op.create_table(
        "articles",
        sa.Column("id", KEY, primary_key=True),
        sa.Column("change_id", sa.BigInteger, nullable=False, index=True),
        sa.Column("received_at", TIME, nullable=False, index=True),
        *required(revisions=sa.Integer, model_version=sa.Integer, fingerprint=sa.BigInteger),
        *optional(published_at=TIME, updated_at=TIME, embargoed_until=TIME, version=sa.BigInteger, source=sa.Text),
        *required(status=sa.Text, revision=sa.LargeBinary, labels=sa.JSON, companies=sa.JSON),
        *required(candidates=sa.LargeBinary, title=sa.Text, body=sa.Text),
    )
    embargoed = sa.text("embargoed_until IS NOT NULL")
    op.create_index("embargo_ends", "articles", ["embargoed_until"], postgresql_where=embargoed, sqlite_where=embargoed)
    op.create_table("stories", sa.Column("fingerprint", SERIAL, primary_key=True, autoincrement=False))
    log_table(
        "rejects",
        *required(topic=sa.Text, partition_id=sa.Integer, message_offset=sa.BigInteger, payload_hash=sa.Text),
        *required(cause=sa.Text, detail=sa.Text, payload=sa.LargeBinary),
        *optional(message_key=sa.LargeBinary),
        *required(sent_at_ms=sa.BigInteger),
        sa.Column("forwarded", sa.Boolean, nullable=False, index=True),
        sa.UniqueConstraint("topic", "partition_id", "message_offset", "payload_hash", name="one_reject_a_message"),
    )
    op.create_table(
        "kafka_positions",
        *required(
            group_id=sa.Text, topic=sa.Text, partition_id=sa.Integer, next_offset=sa.BigInteger, topic_id=sa.Text
        ),
        sa.PrimaryKeyConstraint("group_id", "topic", "partition_id"),
    )
    op.create_table("bookmarks", sa.Column("name", sa.Text, primary_key=True), *required(position=sa.BigInteger))
