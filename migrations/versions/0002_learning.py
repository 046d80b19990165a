"""What models are made from and watched by: sectors, labels, companies, models and drift."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

from migrations.columns import KEY, SERIAL, TIME, log_table, optional, required

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_sectors()
    _create_archive()
    _create_models()
    _create_coordination()
    _create_learning()


def _create_sectors() -> None:
    op.create_table(
        "sectors",
        sa.Column("id", sa.Integer, primary_key=True),
        *required(name=sa.Text, retired=sa.Boolean),
        *optional(title=sa.Text, parent_id=sa.Integer, merged_into=sa.Integer, current_id=sa.Integer),
    )
    op.create_table(
        "sector_names",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("sector_id", sa.Integer, sa.ForeignKey("sectors.id"), nullable=False),
    )


def _create_archive() -> None:
    op.create_table(
        "archive_texts",
        *required(article_id=KEY, fingerprint=sa.BigInteger, title=sa.Text, body=sa.Text),
        *optional(published_at=TIME, source=sa.Text),
        sa.PrimaryKeyConstraint("article_id", "fingerprint"),
    )
    log_table("label_batches", *required(origin=sa.Text, actor=sa.Text, note=sa.Text), *optional(revoked_at=TIME))
    op.create_table(
        "true_labels",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("batch_id", sa.BigInteger, sa.ForeignKey("label_batches.id"), nullable=False, index=True),
        sa.Column("article_id", KEY, nullable=False, index=True),
        *required(sector_ids=sa.JSON, sampled=sa.Boolean),
        *optional(fingerprint=sa.BigInteger),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ner_verdicts",
        sa.Column("key", SERIAL, primary_key=True, autoincrement=False),
        *required(is_company=sa.Boolean),
    )
    op.create_table(
        "listed_companies", sa.Column("name", KEY, primary_key=True), *required(aliases=sa.JSON, sector_ids=sa.JSON)
    )
    op.create_table("blocked_names", sa.Column("name", KEY, primary_key=True))


def _create_models() -> None:
    op.create_table(
        "models",
        sa.Column("version", sa.Integer, primary_key=True),
        *optional(promoted_at=TIME, replaced=sa.Integer),
        *required(created_at=TIME, last_label_id=sa.BigInteger, checksum=sa.Text, manifest=sa.JSON, sector_ids=sa.JSON),
        *required(weights=sa.LargeBinary, label_ids=sa.LargeBinary, out_of_fold=sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    installation = op.create_table(
        "installation",
        sa.Column("identity", sa.Text, primary_key=True),
        sa.Column("model_version", sa.Integer, sa.ForeignKey("models.version")),
        *required(
            generation=sa.BigInteger, pinned=sa.Boolean, rolled_back=sa.Boolean, taxonomy_generation=sa.BigInteger
        ),
    )
    first = {"identity": uuid4().hex, "generation": 0, "pinned": False, "rolled_back": False, "taxonomy_generation": 0}
    op.bulk_insert(installation, [first])


def _create_coordination() -> None:
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, primary_key=True),
        *required(holder=sa.Text, epoch=sa.BigInteger, expires_at=TIME),
    )
    op.create_table("monitor_state", sa.Column("name", sa.Text, primary_key=True), *required(state=sa.JSON))
    log_table(
        "drift_events",
        *required(position=sa.BigInteger, kind=sa.Text, sector_ids=sa.JSON, evidence=sa.JSON, news_time=TIME),
        *optional(model_version=sa.Integer, lasting_at=TIME, ended_at=TIME, end_reason=sa.Text),
    )
    log_table(
        "story_batches",
        *required(model_version=sa.Integer, stories=sa.Integer, article_ids=sa.JSON, candidates=sa.LargeBinary),
        *required(times=sa.LargeBinary, sources=sa.JSON, words=sa.LargeBinary),
        sa.Column("position", sa.BigInteger, index=True),
    )
    op.create_table(
        "story_counts",
        *required(period=TIME, source=KEY, stories=sa.BigInteger, sectors=sa.JSON),
        sa.PrimaryKeyConstraint("period", "source"),
    )


def _create_learning() -> None:
    op.create_table(
        "held_labels",
        sa.Column("article_id", KEY, primary_key=True),
        *required(created_at=TIME, names=sa.JSON, origin=sa.Text, actor=sa.Text),
    )
    op.create_table(
        "review_picks",
        sa.Column("article_id", KEY, primary_key=True),
        sa.Column("picked_at", TIME, nullable=False, index=True),
        *required(place=sa.Integer, reason=sa.Text, skipped=sa.Boolean),
    )
    log_table(
        "rebuilds",
        *required(cause=sa.Text, actor=sa.Text, outcome=sa.Text),
        *optional(started_at=TIME, finished_at=TIME, model_version=sa.Integer, reason=sa.Text),
        *optional(gate=sa.JSON, shadow=sa.JSON),
    )
