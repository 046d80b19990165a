import base64
import json
from pathlib import Path

import pytest
from sqlalchemy import select

from daemon.feeds.decode import Decoder
from daemon.feeds.files import read
from daemon.feeds.mentions import Mentions
from daemon.feeds.settings import FeedSettings
from daemon.service.file_source import FileSource
from daemon.store.tables.base import metadata
from tests.daemon.service.support import ids, replica, story
from tests.daemon.support import Site


def stream(site: Site, *lines: bytes) -> str:
    """Run the lines through the loop, and give all that the database then holds."""
    (site.folder / "feed.jsonl").write_bytes(b"\n".join(lines))
    with replica(site, FileSource(read(site.folder / "feed.jsonl", Decoder(site.settings())), 100)) as running:
        while running.loop.step():
            pass
        with running.database.read() as connection:
            return repr([list(map(tuple, connection.execute(select(table)))) for table in metadata.sorted_tables])


def test_rejects_are_listed_and_shown_as_text(stored: Site) -> None:
    assert stored.run("rejects", "list").out == "There are no rejects.\n"
    stream(stored, story("a"), b"{\x1b[2J", b"\xff\0", b"{")
    listed = stored.run("rejects", "list", "--cause", "syntax", "--limit", "1", "--json").json()
    assert (listed["causes"], [each["offset"] for each in listed["rejects"]]) == ({"syntax": 2, "encoding": 1}, [4])
    assert "feed.jsonl, line 3" in stored.run("rejects", "list").out
    assert "{\\x1b[2J" in stored.run("rejects", "show", 1).out
    assert stored.run("rejects", "show", 1, "--raw").out == "{\x1b[2J"
    assert base64.b64decode(stored.run("rejects", "show", 2, "--json").json()["payload_base64"]) == b"\xff\0"
    assert "no reject 9" in stored.refusal("rejects", "show", 9)
    assert "no cause" in stored.refusal("rejects", "list", "--cause", "typo")


def test_replay_stores_what_can_now_be_read_and_overwrites_nothing_newer(stored: Site) -> None:
    other_names = [json.dumps({"id": name, "title": "Bank raises rates", "text": "Old."}).encode() for name in "ab"]
    stream(stored, *other_names, b"{")
    stream(stored, story("b", body="Corrected."))
    assert stored.run("rejects", "replay", "--json").json()["accepted"] == 0
    assert stored.run("rejects", "replay", "--map", "body=text", "--dry-run", "--json").json()["accepted"] == 2
    assert ids(stored) == {"b"}
    assert "Accepted 2 messages; 1 still" in stored.run("rejects", "replay", "--map", "body=text").out
    assert stored.rows("SELECT id, body FROM articles ORDER BY id") == [("a", "Old."), ("b", "Corrected.")]
    assert ({label[0] for label in stored.stored_labels()}, stored.count("rejects")) == ({"a", "b"}, 1)


@pytest.mark.parametrize("choice", [("--id", "a-1"), ("--source", "Wire")])
def test_purge_erases_the_text_everywhere_and_a_redelivery_restores_none(stored: Site, choice: tuple) -> None:
    secret = {"title": "Bank raises rates", "body": "Zorvath Corp said hushword.", "source": "Wire"}
    lines = story("a-1", **secret), story("a-1", **secret, status="?"), story("a-1", **secret)[:-3] + b'e"'
    others = story("a-12", source="Wireless"), story("a-12", source="Wireless", status="?", body="Wire on a-1")
    stored.run("import", stored.write("labelled.jsonl", story("a-1", **secret, labels=["Banking"]).decode()))
    assert stream(stored, *lines, *others).count("hushword") == 4
    assert stored.run("purge", *choice, "--dry-run", "--json").json() == {
        "articles": 1,
        "archive_texts": 1,
        "rejects": 2,
    }
    assert "Erased 1 article, 1 archived text and 2 rejects" in stored.run("purge", *choice).out

    assert not any(b"hushword" in file.read_bytes() for file in Path(stored.folder).glob("sectorwire.db*"))
    everything = stream(stored, *lines, *others, story("a-1", **secret, version=99))
    assert ("hushword" in everything, "Zorvath" in everything, "Wire on a-1" in everything) == (False, False, True)
    assert {label[0] for label in stored.stored_labels()} == {"a-12"}


@pytest.mark.parametrize("arguments", [(), ("--id", " ")])
def test_purge_of_nothing_is_refused(site: Site, arguments: tuple) -> None:
    assert "--source" in site.refusal("purge", *arguments)


@pytest.mark.parametrize(
    ("payload", "found"),
    [
        (b'{"id": 7, "title": [], "body": ""}', True),
        (b'{"id": 8, "version": 7, "title": [], "body": ""}', False),
        (b'{"id": "http:\\/\\/x\\/\\u00e9?a&b", "ti', True),
        ('<newsItem guid="http://x/é?a&amp;b">'.encode(), True),
        (b'{"id":"7","title":"cut', True),
        (b'{"id": 8, "title": "Up 7 points", "tags": [6,7,8], "bo', False),
        (b"Title,7,Body,too many", True),
        (b"17,Up 7 points,7 more", False),
    ],
)
def test_reject_is_matched_by_its_own_id_or_else_by_any_spelling(payload: bytes, found: bool) -> None:
    mentions = Mentions(Decoder(FeedSettings(id_prefix="feed/")), ["feed/7", "feed/http://x/é?a&b"], [])
    assert mentions(payload, None) is found
