"""`formats/` has a model of the made-up, model-labelled sample in each format, with the answers that it gave."""

import gzip
import json
from pathlib import Path

import pytest

from classifiers.model import Model
from classifiers.packing import FORMAT

FOLDER = Path(__file__).with_name("formats")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_stored_model_gives_the_answers_that_it_always_gave(number):
    model = Model.from_bytes(gzip.decompress((FOLDER / f"{number}.model.gz").read_bytes()))
    for article in map(json.loads, (FOLDER / f"{number}.jsonl").read_text(encoding="utf-8").splitlines()):
        found = model.predict([article["title"]], [article["body"]])
        scores = {found.sectors[at]: score for at, score in zip(found.candidates[0], found.scores[0][:3], strict=False)}
        assert scores == pytest.approx(article["scores"], abs=1e-3)
        assert found.companies == [article["companies"]]
