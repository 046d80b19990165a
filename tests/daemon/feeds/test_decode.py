import json
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from daemon.feeds.article import MAX_MESSAGE_BYTES, MAX_TEXT_CHARACTERS, Article
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.settings import FeedSettings
from tests.daemon.feeds.examples import BODY, G2_ITEM, HTML, NINJS_1, NINJS_2, NINJS_3, OWN, TITLE, dumps

PUBLISHED = datetime(2024, 3, 4, 10, tzinfo=UTC)
STORY = Article("a1", TITLE, BODY, PUBLISHED, labels=("Retail",))
REVISION = replace(
    STORY,
    labels=None,
    version=10,
    updated_at=PUBLISHED.replace(hour=11),
    status="withheld",
    embargoed_until=datetime(2200, 1, 1, tzinfo=UTC),
)


def decode(message: object, key: bytes | None = None, **settings: Any) -> list[Article]:
    payload = message if message is None or isinstance(message, bytes) else dumps(message)
    return Decoder(FeedSettings(**settings)).decode(payload, key)


def own(**changes: object) -> Article:
    (article,) = decode(OWN | changes)
    return article


@pytest.mark.parametrize(
    "message",
    [
        OWN,
        [OWN],
        {"status": "ok", "articles": [OWN]},
        {"schema": {"type": "struct"}, "payload": OWN},
        {"schema": None, "payload": json.dumps(OWN)},
        b"\0\0\0\0\x07" + dumps(OWN),
        b"\xef\xbb\xbf " + dumps(OWN),
        OWN | {"body": HTML},
        OWN | {"id": " a1 ", "labels": [" Retail", "RETAIL ", ""], "uri": "other", "extra": {"ignored": [1]}},
    ],
)
def test_own_json_is_read_in_any_wrapping(message: object) -> None:
    assert decode(message) == [STORY]


@pytest.mark.parametrize("message", [NINJS_1, NINJS_2, NINJS_3, G2_ITEM.encode()])
def test_agency_formats_give_revision_status_and_embargo(message: object) -> None:
    assert decode(message) == [REVISION]


def test_own_json_gives_revision_status_and_embargo() -> None:
    times = {"updated_at": "2024-03-04T11:00:00Z", "embargoed_until": "2200-01-01"}
    assert own(labels=None, version="10", status="Withheld", **times) == REVISION


@pytest.mark.parametrize(
    "message",
    [
        {"id": "a1", "uri": "other", "status": "killed"},
        {"uri": "a1", "pubstatus": "canceled"},
        b'<newsItem guid="a1"><itemMeta><pubStatus qcode="stat:canceled"/></itemMeta></newsItem>',
    ],
)
def test_kill_needs_no_text(message: object) -> None:
    assert [(article.id, article.status) for article in decode(message)] == [("a1", "canceled")]


def test_news_message_gives_its_text_items() -> None:
    items = G2_ITEM + G2_ITEM.replace("ninat:text", "ninat:picture") + G2_ITEM.replace('"a1"', '"a2"')
    assert decode(f"<newsMessage><itemSet>{items}</itemSet></newsMessage>".encode()) == [
        REVISION,
        replace(REVISION, id="a2"),
    ]


def test_embargo_with_no_end_holds() -> None:
    (article,) = decode(G2_ITEM.replace("2200-01-01T00:00:00Z", "").encode())
    assert article.embargoed_until == datetime(9000, 1, 1, tzinfo=UTC)


def test_xml_never_reads_another_file(tmp_path: Path) -> None:
    outside = tmp_path / "outside.dtd"
    outside.write_text('<!ENTITY word "leaked">')
    item = '<newsItem guid="a"><contentMeta><headline>&word; &eacute;</headline></contentMeta></newsItem>'
    assert decode(f'<!DOCTYPE newsItem SYSTEM "{outside}">{item}'.encode())[0].title == "&word; é"
    with pytest.raises(DecodeError, match="never expanded"):
        decode(f'<!DOCTYPE newsItem [<!ENTITY word SYSTEM "{outside}">]>{item}'.encode())


BAD_MESSAGES = {
    "number": (b"1", "not_an_article", "found 1"),
    "null": (b"null", "not_an_article", "found null"),
    "brace": (b"{", "syntax", "character 2"),
    "empty": (b"", "syntax", "empty"),
    "empty array": ([], "not_an_article", "a list"),
    "no text": ({"id": "a"}, "not_an_article", "no title or body"),
    "unmapped body": ({"title": "T", "content": "B"}, "not_an_article", "'content'"),
    "unmapped title": ({"headline": "T", "body": "B"}, "not_an_article", "'headline'"),
    "deep JSON": (b"[" * 200_000, "too_deep", "nested"),
    "deep field": (b'{"id":"a","x":' + b"[" * 200_000, "too_deep", "nested"),
    "deep XML": (b"<a>" * 201, "too_deep", "200 levels"),
    "entities": (b'<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>', "unsafe_xml", "entities"),
    "other XML": (b"<rss/>", "not_an_article", "'rss'"),
    "Latin-1": ('{"id":"a","title":"é","body":""}'.encode("latin-1"), "encoding", "0xE9"),
    "registry Avro": (b"\0\0\0\0\x01\x04a1", "unsupported_format", "Avro"),
    "registry Protobuf": (b"\0\0\0\0\x01\0\n\x02a1", "unsupported_format", "Protobuf"),
    "Avro file": (b"Obj\x01\x04", "unsupported_format", "Avro"),
    "huge number": (b"9" * 5000, "syntax", "digits"),
    "huge message": (b" " * (MAX_MESSAGE_BYTES + 1), "too_large", "16,777,216 bytes"),
    "huge text": (OWN | {"body": "x" * MAX_TEXT_CHARACTERS}, "too_large", "1,000,000 characters"),
    "huge markup": (OWN | {"body": "<br>" * 1_300_000}, "too_large", "5,000,000 characters"),
    "huge id": (OWN | {"id": "x" * 3000}, "too_large", "512 characters"),
    "many labels": (OWN | {"labels": list(map(str, range(1001)))}, "too_large", "1,000 sectors"),
    "boolean id": (OWN | {"id": True}, "invalid_field", "id is True"),
    "object body": (OWN | {"body": {"text": "B"}}, "invalid_field", "body is an object"),
    "unknown status": (OWN | {"status": "spiked"}, "invalid_field", "'spiked'"),
    "unreadable embargo": (OWN | {"embargoed_until": "later"}, "invalid_field", "'later'"),
    "one label or two": (OWN | {"labels": "Oil, gas"}, "invalid_field", "label_separator"),
    "placeholder": (OWN | {"title": "[Removed]"}, "not_an_article", "removed"),
}


@pytest.mark.parametrize(("message", "cause", "words"), BAD_MESSAGES.values(), ids=BAD_MESSAGES)
def test_bad_message_is_refused_with_its_cause(message: object, cause: str, words: str) -> None:
    with pytest.raises(DecodeError, match=words) as refusal:
        decode(message)
    assert refusal.value.cause == cause


def test_text_is_made_safe_for_databases() -> None:
    article = own(title="a\0b \ud83d", source="s\0", labels=["x\ud83d"])
    assert (article.title, article.source, article.labels) == ("a b \ufffd", "s", ("x\ufffd",))
    assert len({own(id=name).id for name in ("a", "a\0", "a\ud83d", "a\ud83e")}) == 4


def test_missing_labels_are_not_empty_labels() -> None:
    assert [own(labels=value).labels for value in (None, float("nan"), "", [" "], [])] == [None, None, None, None, ()]


def test_integer_id_is_its_digits() -> None:
    assert own(id=42).id == own(id=42.0).id == "42"


def test_article_without_id_is_named_by_its_words() -> None:
    assert own(id=None).id == own(id="", body=f" {BODY}\r\n", published_at=None).id != own(id=None, body="Else").id


def test_key_is_the_id_only_by_a_setting() -> None:
    assert decode(OWN, b"k") == [STORY]
    assert decode(None, b"k") == decode(None, key_is_id=True) == []
    assert decode(OWN, b"k", key_is_id=True) == [replace(STORY, id="k")]
    assert decode(None, b"k", key_is_id=True, id_prefix="x/") == [Article("x/k", "", "", status="canceled")]


def test_sources_can_be_kept_apart() -> None:
    assert decode(OWN | {"source": "wire"}, ids_by_source=True)[0].id == "wire:a1"
    with pytest.raises(DecodeError, match="no source"):
        decode({"id": "a1", "status": "canceled"}, ids_by_source=True)


def test_paths_reach_into_objects_and_lists() -> None:
    message = {"n": {"ids": [7, 8]}, "title": "T", "parts": [{"text": "A"}, {"text": "B"}], "status": "odd"}
    field_map = {"id": "missing|n.ids.1", "body": "parts.text", "status": ""}
    assert decode(message, field_map=field_map) == [Article("8", "T", "A\nB")]


VENDOR_MESSAGES = {
    "NewsAPI": {
        "source": {"id": None, "name": "Wire"},
        "url": "7",
        "title": TITLE,
        "content": None,
        "description": BODY,
        "publishedAt": "2024-03-04T10:00:00Z",
    },
    "Benzinga": {
        "data": {
            "action": "Created",
            "content": {"id": 7, "title": TITLE, "body": HTML, "created": "Mon, 04 Mar 2024 06:00:00 -0400"},
        }
    },
    "Alpaca": {"id": 7, "headline": TITLE, "content": HTML, "summary": "S", "created_at": "2024-03-04T10:00:00Z"},
    "RSS as JSON": {"link": "7", "title": TITLE, "summary": HTML, "published": "Mon, 04 Mar 2024 10:00:00 GMT"},
}


def documented_settings(vendor: str) -> dict[str, Any]:
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text()
    return tomllib.loads(re.findall(rf"```toml\n(# {vendor}\n.*?)```", manual, re.DOTALL)[0])


@pytest.mark.parametrize("vendor", VENDOR_MESSAGES)
def test_documented_mapping_reads_its_vendor(vendor: str) -> None:
    (article,) = decode(VENDOR_MESSAGES[vendor], **documented_settings(vendor))
    assert replace(article, source=None) == Article("7", TITLE, BODY, PUBLISHED)


def test_documented_mapping_reads_a_benzinga_deletion() -> None:
    message = {"data": {"action": "deleted", "content": {"id": 7}}}
    assert decode(message, **documented_settings("Benzinga")) == [Article("7", "", "", status="canceled")]


def test_iptc_examples_are_read(corpora: Path) -> None:
    read = {path.name: decode(path.read_bytes())[0] for path in sorted((corpora / "ninjs").glob("*.json"))}
    assert read.pop("1.0-pubstatus_canceled.json") == Article("023_pubstatus_canceled", "", "", status="canceled")
    first, second, third = (article for name, article in read.items() if "SimpleText" in name)
    assert (
        (first.id, first.title, first.body)
        == (second.id, second.title, second.body)
        == (third.id, third.title, third.body)
    )
    assert first.body.startswith("GROSSETO")
    dpa = read["3.0-dpa_text.json"]
    assert (dpa.version, dpa.source, dpa.updated_at) == (2, "dpa", datetime(2019, 5, 10, 14, 2, 28, tzinfo=UTC))
    for article in read.values():
        assert article.title and article.body and article.published_at and article.status == "usable"
        assert "<" not in article.body
