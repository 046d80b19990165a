"""The real corpora, from the folder that SECTORWIRE_CORPORA names."""

import gzip
import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import numpy as np

from classifiers.evaluation import Report, evaluate
from classifiers.model import Model
from classifiers.records import Example


def read(name: str, folder: Path | None = None) -> list[Example]:
    """Such as "reuters-train"."""
    if folder is None and "SECTORWIRE_CORPORA" not in os.environ:
        raise SystemExit("Set SECTORWIRE_CORPORA to the folder of corpora.")
    with gzip.open(Path(folder or os.environ["SECTORWIRE_CORPORA"]) / f"{name}.jsonl.gz") as lines:
        return [
            Example(
                record["id"],
                record["title"],
                record["body"],
                tuple(record["labels"]),
                time and datetime.fromisoformat(time),
            )
            for record in map(json.loads, lines)
            for time in [record.get("published_at")]
        ]


def texts(examples: Sequence[Example]) -> tuple[list[str], list[str]]:
    return [example.title for example in examples], [example.body for example in examples]


def indicator(labels: Sequence[Sequence[str]], sectors: Sequence[str]) -> np.ndarray:
    """(articles, sectors)"""
    return np.array([[sector in own for sector in sectors] for own in map(set, labels)])


def score(model: Model, examples: Sequence[Example]) -> Report:
    return evaluate(model.predict(*texts(examples)), [example.labels for example in examples], model.training_counts)


def synthetic(count: int, sectors: int = 200, seed: int = 0) -> list[Example]:
    """A corpus of any size, for speed only: about 190 words and 1.6 sectors an article, and no text twice.

    Each sector owns some real stories and some made-up companies. An article is three passages, two from its sectors'
    stories and one from any, with its company put in and a tenth of its words changed at random. Corpora with one
    number of sectors share those owners, so a model trained with one seed can label another.
    """
    stories = [
        words
        for name in ("reuters-train", "finance-2017-2020")
        for each in read(name)
        if len(words := each.body.split()[:400]) > 70
    ]
    vocabulary, random = [word for words in stories for word in words], np.random.default_rng(seed)
    shares = 1 / (np.arange(sectors) + 5)
    own_sectors = random.choice(sectors, (count, 3), p=shares / shares.sum())
    label_counts = random.choice([1, 2, 3], count, p=[0.55, 0.3, 0.15])
    start, examples = datetime(2020, 1, 1, tzinfo=UTC), []
    for number, (drawn, label_count) in enumerate(zip(own_sectors.tolist(), label_counts.tolist(), strict=True)):
        own, picks = drawn[:label_count], random.integers(1 << 30, size=8).tolist()
        words: list[str] = []
        for at, sector in enumerate((own[0], own[-1], picks[6])):
            story = stories[(sector + sectors * (picks[at] % max(1, len(stories) // sectors))) % len(stories)]
            first = picks[3 + at] % (len(story) - 62)
            words += story[first : first + 62]
        for place, other in (random.random((18, 2)) * [len(words), len(vocabulary)]).astype(int).tolist():
            words[place] = vocabulary[other]
        company = _made_up_name(own[len(own) // 2] + sectors * int(random.pareto(0.7)))
        words[0], words[70] = f"{company} Corp said", f"{company}'s"
        title, labels = " ".join([company, *words[5:12]]), tuple(f"sector {sector}" for sector in sorted(set(own)))
        examples.append(Example(f"{seed}-{number}", title, " ".join(words), labels, start + timedelta(minutes=number)))
    return examples


def _made_up_name(number: int) -> str:
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return "".join(syllables[number // len(syllables) ** place % len(syllables)] for place in range(4)).title()


def write(examples: Sequence[Example], path: Path, labels: bool = True) -> Path:
    """As JSON Lines."""
    fields = ["id", "title", "body", "published_at", *["labels"] * labels]
    with path.open("wb") as file:
        file.writelines(
            msgspec.json.encode({name: getattr(each, name) for name in fields}) + b"\n" for each in examples
        )
    return path
