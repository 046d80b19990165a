"""Whatever comes in, out come articles that a database accepts, or a refusal."""

from datetime import UTC
from pathlib import Path
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz_decoders import check_message, fuzz
from daemon.feeds.decode import Decoder
from daemon.feeds.settings import FeedSettings, FieldName
from tests.daemon.feeds.examples import NINJS_1, NINJS_2, OWN, dumps

AWKWARD = ["\0", "\ud83d", " ", "<p>", "</b>", "&amp;", "<", "a", "É", "canceled", "7", ";", "[]"]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join)
TIMES = st.datetimes(timezones=st.sampled_from([None, UTC]) | st.timezones()).map(lambda time: time.isoformat())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS | TIMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["value", "role", "name"]), inner),
    max_leaves=4,
)
NAMES = st.sampled_from([*get_args(FieldName), *NINJS_1, *NINJS_2, "schema", "payload"])
DECODER = Decoder(FeedSettings())


@settings(max_examples=300)
@given(st.sampled_from([OWN, NINJS_1, NINJS_2, {}]), st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_value_in_any_field(record: dict, changes: dict) -> None:
    check_message(DECODER, dumps(record | changes))


@settings(max_examples=300)
@given(
    st.dictionaries(st.sampled_from(["id", "title", "body", "source"]), TEXTS, max_size=2),
    st.dictionaries(st.sampled_from(["published_at", "updated_at", "embargoed_until"]), TIMES, max_size=1),
    st.fixed_dictionaries({}, optional={"labels": st.lists(TEXTS, max_size=2), "version": st.integers()}),
)
def test_short_cut_for_own_json_changes_no_result(texts: dict, times: dict, rest: dict) -> None:
    payload = dumps(OWN | texts | times | rest)
    # The second time, the decoder knows the source and the labels.
    assert (
        check_message(DECODER, payload) == check_message(DECODER, payload) == check_message(DECODER, b"[%s]" % payload)
    )


@given(st.none() | st.binary(), st.none() | st.binary())
def test_any_bytes_with_any_key(payload: bytes | None, key: bytes | None) -> None:
    check_message(Decoder(FeedSettings(key_is_id=True)), payload, key)


def test_mutated_messages_and_files(tmp_path: Path) -> None:
    outcomes = fuzz(rounds=2000, seed=0, folder=tmp_path)
    assert {"article", "syntax", "encoding", "invalid_field", "not_an_article", "unreadable file"} <= set(outcomes)
