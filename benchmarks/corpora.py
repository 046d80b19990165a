"""The real corpora, from the folder that SECTORWIRE_CORPORA names."""

import gzip
import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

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
