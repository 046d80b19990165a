import json
from contextlib import closing, suppress

from hypothesis import given
from hypothesis import strategies as st

from daemon.feeds.errors import DecodeError
from daemon.store.schema import open_database
from daemon.watch.feedback_topic import FeedbackTopic, decode
from monitoring.metrics import Metrics
from tests.daemon.service.support import offsets_in_sql, produce
from tests.daemon.support import eventually

VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=5)


def read_until(site, offsets):
    with closing(open_database(site.database_url)) as database:
        reader = FeedbackTopic(site.settings(), database, Metrics())
        with closing(reader):
            eventually(lambda: reader.turn() or offsets_in_sql(site) == offsets)


def in_force(site):
    return [(name, json.loads(ids)) for name, ids in site.rows("SELECT article_id, sector_ids FROM valid_labels")]


def test_feedback_is_taken_once_and_bad_messages_are_kept(site, kafka):
    topic = kafka.create_topic(partitions=2)
    site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_feedback_topic=topic)
    good = [b'{"id": 1, "labels": ["Banking"]}', b'{"id": "b", "labels": []}']
    produce(kafka, topic, [*good, b'{"id": "c"}', b"{", None, b'{"id": "d", "labels": ["Bankng"]}'], key=b"k")
    read_until(site, 6)
    assert in_force(site) == [("1", [1]), ("b", [])]
    assert (site.count("rejects"), site.count("held_labels")) == (2, 1)

    site.run("labels", "revoke", *(number for (number,) in site.rows("SELECT id FROM label_batches")))
    produce(kafka, topic, [b'{"id": "e", "labels": []}', b'{"id": "f", "labels": "none"}'], partitions=2)
    read_until(site, 8)
    assert sorted(in_force(site)) == [("e", []), ("f", [])]


@given(
    st.binary() | st.fixed_dictionaries({"id": VALUES, "labels": VALUES}).map(lambda each: json.dumps(each).encode())
)
def test_any_message_is_labels_or_a_reject(payload):
    with suppress(DecodeError):
        assert all(name and all(labels) for name, labels in decode(payload).items())
