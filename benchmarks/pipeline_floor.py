"""The floor that Kafka and SQL set: kafka-python to an upsert of the text, with no labelling at all.

    python -m benchmarks.pipeline_floor BROKERS TOPIC GROUP DATABASE_URL

One batch is written, by COPY and one statement, while the next is read. Offsets are committed after it.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import msgspec
import psycopg
from kafka import KafkaConsumer, OffsetAndMetadata

MERGE = """
    INSERT INTO plain_articles (id, title, body, published_at) SELECT * FROM incoming ORDER BY id
    ON CONFLICT (id) DO UPDATE SET title = excluded.title, body = excluded.body, published_at = excluded.published_at
"""


class Article(msgspec.Struct, gc=False):
    id: str
    title: str
    body: str
    published_at: datetime


def store(connection: psycopg.Connection, articles: list[Article]) -> None:
    with connection.cursor().copy("COPY incoming FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(["text", "text", "text", "timestamptz"])
        for article in articles:
            copy.write_row(msgspec.structs.astuple(article))
    connection.execute(MERGE)
    connection.commit()


def main(brokers: str, topic: str, group: str, database_url: str) -> None:
    sys.setswitchinterval(0.0005)
    options = {"auto_offset_reset": "earliest", "enable_auto_commit": False, "metrics_enabled": False}
    sizes = {"fetch_max_bytes": 8 << 20, "max_partition_fetch_bytes": 4 << 20}
    consumer = KafkaConsumer(topic, bootstrap_servers=brokers, group_id=group, **options, **sizes)
    connection, writer, decode = (
        psycopg.connect(database_url),
        ThreadPoolExecutor(1),
        msgspec.json.Decoder(Article).decode,
    )
    connection.execute(
        'CREATE TEMPORARY TABLE incoming (id text COLLATE "C", title text, body text COMPRESSION lz4, '
        "published_at timestamptz) ON COMMIT DELETE ROWS"
    )
    storing, offsets = None, {}
    while True:
        polled = consumer.poll(200, 4000)
        articles = [decode(record.value) for records in polled.values() for record in records]
        if storing:
            storing.result()
            consumer.commit(offsets)
        storing = writer.submit(store, connection, articles) if articles else None
        offsets = {
            partition: OffsetAndMetadata(records[-1].offset + 1, "", -1) for partition, records in polled.items()
        }


if __name__ == "__main__":
    main(*sys.argv[1:])
