"""What a model says of itself: its data, its settings, its out-of-fold scores, and what the operator should know."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from classifiers.calibration import ENOUGH_OFF_TOPIC, OFF_TOPIC_SHARE
from classifiers.compiled import Array
from classifiers.evaluation import evaluate
from classifiers.names.matcher import Gazetteer
from classifiers.records import Example, Predictions, Recipe

_MOST_NAMED = 10


def describe(
    examples: Sequence[Example],
    out_of_fold: Predictions,
    pool_size: int,
    dro_biases: Array,
    gazetteer: Gazetteer,
    recipe: Recipe,
    pipeline: str,
) -> dict[str, Any]:
    sectors, truth = out_of_fold.sectors, [example.labels for example in examples]
    counts = Counter(label for labels in truth for label in set(labels))
    report = evaluate(out_of_fold, truth, counts)
    return {
        "data": {
            "articles": len(examples),
            "no_sector_articles": report.no_sector_articles,
            "sectors": len(sectors),
            "pool": pool_size,
            "rare_sectors": [sectors[at] for at in np.flatnonzero(~np.isnan(dro_biases))],
            "names": len(gazetteer.entities),
        },
        "settings": {
            "every_article_has_sector": recipe.every_article_has_sector,
            "seed": recipe.seed,
            "listed_companies": len(recipe.companies),
            "blocked_names": len(recipe.blocked_names),
        },
        "scores": {name: round(getattr(report, name), 4) for name in ("micro_f1", "macro_f1", "calibration_error")},
        "ner_pipeline": pipeline,
        "notices": [
            *_thin_sectors([sector for sector in sectors if counts[sector] == 0], "no labelled article"),
            *_thin_sectors([sector for sector in sectors if counts[sector] == 1], "only one labelled article"),
            *_off_topic(report.no_sector_articles, len(examples), recipe),
        ],
    }


def _thin_sectors(sectors: list[str], having: str) -> list[str]:
    more = f" and {len(sectors) - _MOST_NAMED} more" if len(sectors) > _MOST_NAMED else ""
    return [f"Sectors with {having} will often be missed: {', '.join(sectors[:_MOST_NAMED])}{more}."] * bool(sectors)


def _off_topic(count: int, articles: int, recipe: Recipe) -> list[str]:
    if recipe.every_article_has_sector or count >= min(ENOUGH_OFF_TOPIC, OFF_TOPIC_SHARE * articles):
        return []
    return [
        f"Only {count} of the archive's articles are in no sector, so the model is cautious, and still labels some "
        "off-topic news. Label a random sample of the stream, or set SECTORWIRE_EVERY_ARTICLE_HAS_SECTOR=true if the "
        "feed has none."
    ]
