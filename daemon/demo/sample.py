"""Made-up news about fictional companies, for the demo and the tests.

The sample is model-labelled: a language model wrote its phrases and chose their sectors. Scores on it say nothing
about accuracy on real news.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random

import msgspec

from daemon.demo import phrases
from daemon.demo.phrases import Subject
from daemon.feeds.article import Article

NO_SECTOR = ""
USUAL_MIX: Mapping[str, float] = {
    "Banking": 20,
    "Oil and gas": 16,
    "Retail": 13,
    "Automobiles": 11,
    "Pharmaceuticals": 9,
    "Semiconductors": 7,
    "Airlines": 5,
    "Mining": 3,
    NO_SECTOR: 16,
}
"""How often each sector leads a story. `{**USUAL_MIX, "Mining": 30}` is a surge, and a weight of 0 withholds one."""
START = datetime(2025, 1, 6, tzinfo=UTC)

_COMPANIES_A_SECTOR = 24


def _invent_names() -> tuple[dict[str, list[str]], list[str]]:
    random = Random(0)
    words = ["".join(parts) for parts in product(phrases.NAME_STARTS, phrases.NAME_ENDS)]
    random.shuffle(words)
    companies = {
        sector: [
            f"{words.pop()} {random.choice([*subject.trades, 'Group', 'Holdings'])} "
            f"{random.choice(phrases.LEGAL_SUFFIXES)}"
            for _ in range(_COMPANIES_A_SECTOR)
        ]
        for sector, subject in phrases.SECTORS.items()
    }
    return companies, words[:40]


COMPANIES, _TOWNS = _invent_names()
_FAME = [1 / rank for rank in range(1, _COMPANIES_A_SECTOR + 1)]


def generate(
    count: int,
    seed: int = 0,
    mix: Mapping[str, float] = USUAL_MIX,
    start: datetime = START,
    interval: timedelta = timedelta(minutes=10),
) -> list[Article]:
    """Labelled articles in time order. Each seed gives its own ids, and all share one world of companies."""
    random = Random(seed)
    articles = []
    for number in range(count):
        first, second = random.choices(list(mix), list(mix.values()), k=2)
        sectors = [first] if first else []
        if first and second not in (first, NO_SECTOR) and random.random() < 0.15:
            sectors.append(second)
        title, sentences = _business_story(random, sectors) if sectors else _other_story(random)
        if second and random.random() < 0.25:
            sentences += _sentences(random, [phrases.ASIDE], 1, "", phrases.SECTORS[second])
        article = Article(
            id=f"sample-{seed}-{number}",
            title=title,
            body=" ".join(sentences),
            published_at=start + number * interval,
            source=random.choice(phrases.SOURCES),
            labels=tuple(sorted(sectors)),
        )
        articles.append(article)
    return articles


def _business_story(random: Random, sectors: list[str]) -> tuple[str, list[str]]:
    company, *partners = (random.choices(COMPANIES[sector], _FAME)[0] for sector in sectors)
    name, subject = company.rpartition(" ")[0], phrases.SECTORS[sectors[0]]
    is_corporate = random.random() < 0.3  # then little but the company's name tells the sector
    event = random.choice(phrases.CORPORATE_EVENTS if is_corporate else subject.events)
    details = _sentences(random, phrases.SUBJECT_SENTENCES, random.randint(0, 1 if is_corporate else 4), name, subject)
    details += _sentences(random, phrases.CORPORATE_SENTENCES + phrases.NEUTRAL_SENTENCES, 3, name, subject)
    for partner in partners:
        details.append(f"It is working with {partner} on {random.choice(phrases.SECTORS[sectors[1]].things)}.")
    random.shuffle(details)
    return f"{name} {event}", [f"{company} {event}, according to a statement from its head office.", *details]


def _other_story(random: Random) -> tuple[str, list[str]]:
    town, subject = random.choice(_TOWNS), random.choice(phrases.OFF_TOPIC)
    details = _sentences(random, phrases.SUBJECT_SENTENCES, random.randint(2, 4), town, subject)
    details += _sentences(random, phrases.NEUTRAL_SENTENCES, 2, town, subject)
    return f"{town} {random.choice(subject.events)}", details


def _sentences(random: Random, patterns: list[str], count: int, name: str, subject: Subject) -> list[str]:
    return [
        pattern.format(
            name=name,
            thing=random.choice(subject.things),
            worry=random.choice(subject.worries),
            town=random.choice(_TOWNS),
            number=random.randint(2, 40),
        )
        for pattern in random.sample(patterns, count)
    ]


def as_lines(articles: Iterable[Article], labelled: bool = True) -> bytes:
    kept = [article if labelled else msgspec.structs.replace(article, labels=None) for article in articles]
    return msgspec.json.Encoder().encode_lines(kept)


def write_articles(path: Path, articles: Iterable[Article], labelled: bool = True) -> Path:
    """Saves JSON Lines, and gives the path back."""
    path.write_bytes(as_lines(articles, labelled))
    return path


@dataclass(frozen=True)
class Sample:
    train: Path
    test: Path
    stream: Path
    """The articles of `test`, without their labels."""


def write_sample(folder: Path) -> Sample:
    """800 articles to train on, and the 200 that came next."""
    later = generate(200, seed=1, start=START + timedelta(days=7))
    return Sample(
        train=write_articles(folder / "train.jsonl", generate(800)),
        test=write_articles(folder / "test.jsonl", later),
        stream=write_articles(folder / "stream.jsonl", later, labelled=False),
    )
