"""Feeds damaged copies of every format to the decoder and the file readers, and stops at the first that escapes.

Run as `python -m benchmarks.fuzz_decoders [--rounds N] [--seed N]`.
"""

import argparse
import gzip
import json
import tempfile
from collections import Counter
from datetime import UTC
from pathlib import Path
from random import Random

from daemon.feeds.article import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, Article
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import CAUSES, DecodeError, FileError
from daemon.feeds.files import BadRecord, FileOptions, read
from daemon.feeds.settings import FeedSettings
from tests.daemon.feeds import examples
from tests.daemon.feeds.examples import OWN, dumps

DATES = ["Mon, 04 Mar 2024 11:00:00 +0100", "March 4, 2024 5:00 AM EST", "04.03.2024 10:00 +01:00", 1709546400]
MESSAGES = [
    *map(dumps, [OWN, examples.NINJS_1, examples.NINJS_2, examples.NINJS_3]),
    *(dumps({"title": "", "published_at": date}) for date in DATES),
    dumps(OWN | {"body": examples.HTML, "labels": "['A', 'B']"}),
    b"\0\0\0\0\x01" + dumps({"schema": {}, "payload": json.dumps(OWN)}),
    examples.G2_ITEM.encode(),
    examples.RCV1_STORY,
]
FILES = {
    "a.jsonl": b"\n".join(MESSAGES[:4]),
    "a.jsonl.gz": gzip.compress(dumps(OWN), mtime=0),
    "a.json": json.dumps([OWN, examples.NINJS_2], indent=1).encode(),
    "a.csv": examples.CSV.encode() * 2,
    "a": examples.CSV.encode() * 2,
    "a.xml": examples.G2_ITEM.encode(),
    "a.sgm": examples.REUTERS_SGML,
    "a.tar": examples.tarred("a.sgm", examples.REUTERS_SGML)[:2048],
    "a.zip": examples.zipped({"1.xml": examples.RCV1_STORY}),
}
TOKENS = [
    *(bytes([byte]) for byte in b'"\\{}[],:;<>&/-+.\r\n\t\0\xff09 '),
    *(rb"\u0000", rb"\ud83d", b"null", b"NaN", b"1e999", b"9" * 30, b"&#0;", b"&#xD800;", b"<!--", b"\xef\xbb\xbf"),
]
DECODERS = [
    Decoder(FeedSettings()),
    Decoder(FeedSettings(field_map={"title": "headlines.0.value|title", "body": "bodies.value|body"})),
    Decoder(FeedSettings(date_format="%d.%m.%Y %H:%M %z", label_separator=",", id_prefix="x:")),
]
OPTIONS = [FileOptions(), FileOptions(row_per_label=True, blank_is_no_sector=True), FileOptions(encoding="cp1252")]


def outcome(result: Article | BadRecord | DecodeError) -> str:
    """The cause of a refusal, or "article". Fails unless both databases would accept the result."""
    if isinstance(result, Article):
        names = [result.id, *(result.labels or ()), *([] if result.source is None else [result.source])]
        texts, times = [result.title, result.body], [result.published_at, result.updated_at, result.embargoed_until]
        assert all(0 < len(name) <= MAX_NAME_CHARACTERS for name in names)
        assert sum(map(len, texts)) <= MAX_TEXT_CHARACTERS and 0 <= (result.version or 0) < 2**63
        assert all(time.tzinfo is UTC and 1900 <= time.year <= 9000 for time in times if time)
        assert b"\0" not in "".join(names + texts).encode()
        return "article"
    assert result.cause in CAUSES and b"\0" not in result.detail.encode()
    return result.cause


def check_message(
    decoder: Decoder, payload: bytes | None, key: bytes | None = None
) -> list[tuple[str, Article | None]]:
    try:
        return [(outcome(article), article) for article in decoder.decode(payload, key)]
    except DecodeError as error:
        return [(outcome(error), None)]


def check_file(decoder: Decoder, path: Path, options: FileOptions) -> list[str]:
    try:
        return [outcome(record) for record in read(path, decoder, options)]
    except FileError:
        return ["unreadable file"]


def mutated(random: Random, original: bytes) -> bytes:
    content = bytearray(original)
    for _ in range(random.choice([1, 1, 2, 5])):
        start, donor = random.randint(0, len(content)), random.choice(MESSAGES)
        piece = random.choice(
            [b"", random.randbytes(1), random.choice(TOKENS), donor[random.randrange(len(donor)) :][:20]]
        )
        content[start : start + random.choice([0, 1, len(piece), 20])] = piece * random.choice([1, 1, 1, 1, 2, 1500])
    return bytes(content)


def fuzz(rounds: int, seed: int, folder: Path) -> Counter[str]:
    """Counts the outcomes of one message and one file a round."""
    random, outcomes = Random(seed), Counter[str]()
    for _ in range(rounds):
        decoder, message = random.choice(DECODERS), mutated(random, random.choice(MESSAGES))
        path = folder / random.choice(list(FILES))
        path.write_bytes(mutated(random, FILES[path.name]))
        try:
            outcomes.update(name for name, _ in check_message(decoder, message))
            outcomes.update(check_file(decoder, path, random.choice(OPTIONS)))
        except Exception as error:
            error.add_note(f"message: {message!r}\n{path.name}: {path.read_bytes()!r}")
            raise
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcomes = fuzz(arguments.rounds, arguments.seed, Path(folder))
    for name, count in outcomes.most_common():
        print(f"{count:>10,}  {name}")


if __name__ == "__main__":
    main()
