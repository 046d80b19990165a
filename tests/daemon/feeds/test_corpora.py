import gzip
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import pytest

from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.files import FileOptions, read
from daemon.feeds.settings import FeedSettings
from tests.daemon.feeds.examples import BODY, RCV1_STORY, REUTERS_SGML, TITLE, tarred, zipped


def test_reuters_archive_gives_the_modapte_stories_and_unpacks_nothing(read_saved: Callable, tmp_path: Path) -> None:
    (tmp_path / "in").mkdir()
    archive = gzip.compress(tarred("../reut2-000.sgm", REUTERS_SGML))
    train = Article(
        "1", "OSKMERE <OSK> DIGS", "It dug.", datetime(1987, 3, 2, 15, 1, 1, tzinfo=UTC), None, ("tin", "zinc")
    )
    test = Article("3", "", "Loose text.", labels=())
    assert read_saved("in/r.tar.gz", archive) == [train, test]
    assert read_saved("in/r.tar.gz", archive, FileOptions(split="test")) == [test]
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "r.tar.gz"]


@pytest.mark.parametrize(("split", "count"), [("train", 9603), ("test", 3299)])
def test_published_reuters_archive_gives_the_known_split(corpora: Path, split: str, count: int) -> None:
    def stories(name: str) -> dict[str, tuple]:
        articles = read(corpora / name, Decoder(FeedSettings()), FileOptions(split=split))
        return {
            a.id: (re.findall(r"[!-~]+", f"{a.title} {a.body}".replace("\x7f", "")), a.published_at, set(a.labels))
            for a in articles
        }

    published = stories("reuters21578.tar.gz")
    assert len(published) == count
    assert published == stories(f"reuters-{split}.jsonl.gz")


def test_rcv1_day_gives_stories_with_their_industry_codes(read_saved: Callable) -> None:
    uncoded = RCV1_STORY.replace(b"industries", b"topics")
    day = zipped({"10000newsML.xml": uncoded, "2286newsML.xml": RCV1_STORY, "10001newsML.xml": b"<newsitem"})
    story, other, bad = read_saved("19960820.zip", day)
    assert story == Article("2286", TITLE, BODY, datetime(1996, 8, 20, tzinfo=UTC), labels=("I64100",))
    assert other.labels == ()
    assert bad.file.endswith("19960820.zip:10001newsML.xml")
    assert read_saved("codes.zip", zipped({"industry_codes.txt": b""})) == []
