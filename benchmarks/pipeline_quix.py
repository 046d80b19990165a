"""The peer pipeline: Quix Streams, fastText and Quix's PostgreSQL sink. It imports nothing of sectorwire.

    python -m benchmarks.pipeline_quix BROKERS TOPIC GROUP DATABASE_URL FASTTEXT_MODEL

Like sectorwire it upserts each article with its text and labels, and commits offsets after the transaction. It is
given every advantage that we found: fastText predicts whole batches, the table is ready and compresses with lz4,
and the consumer never pauses its fetching. It finds no companies, keeps no revisions and feeds no drift monitor.
"""

import sys
from typing import Any
from urllib.parse import urlsplit

import fasttext
from quixstreams import Application
from quixstreams.sinks.community.postgresql import PostgreSQLSink

from benchmarks.peers import fasttext_labels


def main(brokers: str, topic: str, group: str, database_url: str, model_file: str) -> None:
    model, url = fasttext.load_model(model_file), urlsplit(database_url)

    class LabellingSink(PostgreSQLSink):
        def write(self, batch: Any) -> None:
            articles = [item.value for item in batch]
            labels = fasttext_labels(model, [each["title"] for each in articles], [each["body"] for each in articles])
            for article, own in zip(articles, labels, strict=True):
                article["labels"] = {sector: round(score, 4) for sector, score in own}
            super().write(batch)

    sink = LabellingSink(
        *(url.hostname, url.port, url.path[1:], url.username, url.password, "plain_articles"),
        primary_key_columns="id",
        upsert_on_primary_key=True,
        include_metadata=False,
    )
    application = Application(
        broker_address=brokers,
        consumer_group=group,
        auto_offset_reset="earliest",
        commit_every=4000,
        commit_interval=1,
        consumer_extra_config={"fetch.queue.backoff.ms": 10},
        loglevel="WARNING",
    )
    application.dataframe(application.topic(topic)).sink(sink)
    application.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
