"""Does the gate keep out scrambled labels, and let good ones in? Through the real commands, on SQLite.

python -m benchmarks.bad_feedback
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks import corpora
from classifiers.records import Example
from tests.daemon.support import Site

ARCHIVE = 3000


def scrambled(examples: Sequence[Example], share: float = 1) -> list[Example]:
    """A share of the articles exchange their labels."""
    count = int(share * len(examples))
    labels = Random(0).sample([each.labels for each in examples[:count]], count)
    return [*(replace(each, labels=own) for each, own in zip(examples, labels, strict=False)), *examples[count:]]


def try_batch(site: Site, name: str, batch: Sequence[Example], clean: Path) -> None:
    """Starts from model 1 and the first import alone, and leaves them so."""
    number = site.run("import", corpora.write(batch, site.folder / "batch.jsonl"), "--json").json()["batch"]
    rebuilt = site.run("retrain", "--wait", "--json").json()
    print(f"{name}: {rebuilt['outcome']}; on clean data {scores(site, rebuilt['model_version'], clean)}")
    print("".join(f"    {reason}\n" for reason in rebuilt["gate"]["reasons"][:3]), end="", flush=True)
    site.run("labels", "revoke", number)
    site.run("models", "promote", 1)


def mistaken(site: Site, examples: Sequence[Example]) -> list[Example]:
    lines = site.run("classify", corpora.write(examples, site.folder / "later.jsonl")).lines()
    given = [{each["sector"] for each in line["sectors"]} for line in lines]
    return [each for each, sectors in zip(examples, given, strict=True) if sectors != set(each.labels)]


def scores(site: Site, version: int, clean: Path) -> str:
    report = site.run("evaluate", clean, "--model", version, "--json").json()
    return f"{100 * report['micro_f1']:.1f} / {100 * report['macro_f1']:.1f}"


def main() -> None:
    examples = corpora.read("reuters-train")
    archive, later = examples[:ARCHIVE], examples[ARCHIVE:]
    swapped = {"crude": "ship", "ship": "crude"}
    batches = {
        **{f"{size} scrambled": scrambled(later[:size]) for size in (20, 50, 200, 1000)},
        "1000, half scrambled": scrambled(later[:1000], 0.5),
        "1000, a fifth scrambled": scrambled(later[:1000], 0.2),
        "300 of the archive scrambled": scrambled(archive[:300]),
        "1000 with two sectors swapped": [
            replace(e, labels=tuple(swapped.get(n, n) for n in e.labels)) for e in later[:1000]
        ],
        "300 all in no sector": [replace(each, labels=()) for each in later[:300]],
        **{f"{size} clean": later[:size] for size in (20, 200, 1000)},
    }
    with tempfile.TemporaryDirectory(prefix="sectorwire-") as folder:
        site = Site(Path(folder), f"sqlite:///{folder}/sectorwire.db")
        clean = corpora.write(later[-3000:], site.folder / "clean.jsonl")
        site.run("import", corpora.write(archive, site.folder / "archive.jsonl"))
        site.run("retrain", "--wait")
        print(f"The serving model, as micro / macro F1 on clean data: {scores(site, 1, clean)}")
        batches["200 corrections of the model's mistakes"] = mistaken(site, later[:-3000])[:200]
        for name, batch in batches.items():
            try_batch(site, name, batch, clean)
        rebuilt = site.run("retrain", "--wait", "--json").json()
        print(f"With every batch revoked: {rebuilt['outcome']}; {scores(site, rebuilt['model_version'], clean)}")


if __name__ == "__main__":
    main()
