"""Times the default model beside fastText, in turn and on the same input. It needs the `peers` extra, and Linux.

    python -m benchmarks.speed [PART…] [--scale 0.1]

With no part named it runs all of them, the pipeline's and the API's benchmarks too.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from typing import Any

import fasttext
import numpy as np
from sklearn.metrics import f1_score

from benchmarks import peers
from benchmarks.corpora import indicator, read, synthetic, texts, write
from classifiers.ner import PREFERRED, LiveNer
from classifiers.records import Example, Recipe
from classifiers.training import train

BATCH, PASSES, ROUNDS = 2000, 15, 3
CORES = os.cpu_count() or 1
SECTORWIRE, FASTTEXT = (sys.executable, "-m", "daemon"), (sys.executable, peers.__file__)


def run(*command: object, output: Path | None = None, **variables: str) -> tuple[float, int]:
    """A command's seconds, and its peak memory in MB."""
    with tempfile.NamedTemporaryFile("r") as peak, open(output or os.devnull, "wb") as sink:
        # A child's own peak starts from its parent's, so a small process stands between.
        between = sys.executable, "-S", "-c", _MEASURE, peak.name
        began = time.perf_counter()
        subprocess.run([*between, *map(str, command)], env=os.environ | variables, stdout=sink, check=True)
        return time.perf_counter() - began, int(peak.read()) >> 10


_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[2:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open(sys.argv[1], "w"))"""


def quality(labels: Sequence[Sequence[str]], test: Sequence[Example], archive: Sequence[Example]) -> str:
    sectors = sorted({label for each in archive for label in each.labels})
    truth, given = indicator([each.labels for each in test], sectors), indicator(labels, sectors)
    macro = f1_score(truth, given, average="macro", labels=np.flatnonzero(truth.any(axis=0)))
    return f"F1 {f1_score(truth, given, average='micro'):.3f} / {macro:.3f}"


def report(name: str, ours: str, peer: str, ratio: float) -> None:
    print(f"{name}: {ratio:.1f}×\n    sectorwire  {ours}\n    peer        {peer}", flush=True)


class Corpus:
    """An archive and unseen articles, with both systems trained on it through their usual ways."""

    def __init__(self, name: str, archive: list[Example], unseen: list[Example], folder: Path) -> None:
        self.name, self.archive, self.unseen, self.folder = name, archive, unseen, folder / name
        self.folder.mkdir()

    def sectorwire(self, *arguments: object, output: Path | None = None) -> tuple[float, int]:
        return run(*SECTORWIRE, *arguments, output=output, SECTORWIRE_DATABASE_URL=self.url)

    @property
    def url(self) -> str:
        return f"sqlite:///{self.folder / 'sectorwire.db'}"

    @cached_property
    def file(self) -> Path:
        return write(self.archive, self.folder / "archive.jsonl")

    @cached_property
    def first_seconds(self) -> float:
        """Of the import and the first retrain, which judges the names."""
        return self.sectorwire("import", self.file)[0] + self.sectorwire("retrain")[0]

    def train_fasttext(self) -> tuple[float, int]:
        return run(*FASTTEXT, "train", self.folder / "fasttext.bin", self.file)

    @property
    def weights(self) -> Path:
        if not (self.folder / "fasttext.bin").exists():
            self.train_fasttext()
        return self.folder / "fasttext.bin"

    def model(self) -> Any:
        from daemon.serving import load_labeller
        from daemon.settings.model import ModelSettings
        from daemon.store.schema import open_database

        assert self.first_seconds
        return load_labeller(open_database(self.url), ModelSettings()).model


def labelling(corpus: Corpus) -> None:
    """Text to labels, and for us companies too, in CPU time on one core."""
    model, peer, unseen = corpus.model(), fasttext.load_model(str(corpus.weights)), corpus.unseen[:20_000]
    batches = [texts(unseen[first : first + BATCH]) for first in range(0, len(unseen), BATCH)]
    systems: list[Callable[..., list]] = [
        lambda *batch: model.predict(*batch).labels(),
        lambda *batch: peers.fasttext_labels(peer, *batch),
    ]
    scores = [
        quality([list(dict(own)) for batch in batches for own in system(*batch)], unseen, corpus.archive)
        for system in systems
    ]
    gc.collect()
    gc.freeze()
    seconds: list[list[float]] = [[], []]
    for _ in range(PASSES):
        for system, own in zip(systems, seconds, strict=True):
            began = time.process_time()
            for batch in batches:
                system(*batch)
            own.append(time.process_time() - began)
    rates = [len(unseen) / median(own) for own in seconds]
    lines = [f"{rate:,.0f} articles a second, {score}" for rate, score in zip(rates, scores, strict=True)]
    report(f"Text to labels, {corpus.name}", *lines, rates[0] / rates[1])


def in_turn(name: str, ours: Callable[[], tuple[float, int]], peer: Callable[[], tuple[float, int]]) -> None:
    """Whole processes."""
    medians = np.median([(ours(), peer()) for _ in range(ROUNDS)], axis=0)
    report(name, *(f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in medians), medians[1, 0] / medians[0, 0])


def classify(corpus: Corpus) -> None:
    """From JSON Lines to JSON Lines."""
    assert corpus.first_seconds
    output, peer_output, weights = corpus.folder / "labels.jsonl", corpus.folder / "peer.jsonl", corpus.weights
    for count in (1, len(corpus.unseen) // 10, len(corpus.unseen)):
        file = write(corpus.unseen[:count], corpus.folder / "unseen.jsonl", labels=False)
        in_turn(
            f"classify, {count:,} articles of {corpus.name}",
            partial(corpus.sectorwire, "classify", file, output=output),
            partial(run, *FASTTEXT, "classify", weights, file, output=peer_output),
        )
        assert [json.loads(line)["id"] for line in output.open()] == [each.id for each in corpus.unseen[:count]]


def retrain(corpus: Corpus) -> None:
    """With its gate, and the names already judged."""
    assert corpus.first_seconds
    name = f"Retrain on {len(corpus.archive):,} articles of {corpus.name}, {CORES} cores"
    in_turn(name, partial(corpus.sectorwire, "retrain"), corpus.train_fasttext)


def first_import(corpus: Corpus) -> None:
    ner, sample = LiveNer(PREFERRED), corpus.archive[:500]
    began = time.perf_counter()
    ner.companies(*texts(sample))
    peer = (time.perf_counter() - began) * len(corpus.archive) / len(sample)
    ours = corpus.first_seconds
    name = f"First import and retrain of {len(corpus.archive):,} articles, against {PREFERRED} on each"
    report(name, f"{ours:.0f} s", f"{peer:.0f} s, from its rate on {len(sample)}", peer / ours)


def growth(articles: int, folder: Path) -> None:
    for count, sectors in ((articles, 200), (10 * articles, 200), (articles, 2000)):
        corpus = Corpus(f"{count} in {sectors}", synthetic(count, sectors), [], folder)
        print(f"{count:,} articles in {sectors:,} sectors:")
        for name, *command in (("import", "import", corpus.file), ("first retrain", "retrain"), ("next", "retrain")):
            seconds, peak = corpus.sectorwire(*command)
            print(f"    {name:<15}{seconds:.0f} s, {peak:,} MB", flush=True)


def main() -> None:
    everything = ["retrain", "labelling", "classify", "import", "growth", "pipeline", "http"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(everything))
    parser.add_argument("--scale", type=float, default=1, help="of every corpus, for a quick run")
    arguments = parser.parse_args()
    parts = arguments.parts or everything
    if unknown := set(parts) - set(everything):
        parser.error(f"there is no part {unknown.pop()!r}")

    def some(articles: list[Example]) -> list[Example]:
        return articles[: int(len(articles) * arguments.scale)]

    with tempfile.TemporaryDirectory() as name:
        finance, folder = read("finance-2017-2020"), Path(name)
        short = Corpus("Reuters", some(read("reuters-train")), some(read("reuters-test")), folder)
        long = Corpus("finance", some(finance[:3190]), some(finance[3190:]), folder)
        sizes = (int(count * arguments.scale) for count in (60_000, 200_000))
        large = Corpus("synthetic", synthetic(next(sizes)), synthetic(next(sizes), seed=1), folder)
        train(short.archive[:200], Recipe(ner_pipeline="builtin")).model.predict(["Compiles"], ["the kernels"])
        jobs = {
            "retrain": (retrain, [short, large]),
            "labelling": (labelling, [short, long, large]),
            "classify": (classify, [large]),
            "import": (first_import, [large]),
        }
        for part, (job, corpora) in jobs.items():
            for corpus in corpora if part in parts else ():
                job(corpus)
        if "growth" in parts:
            growth(len(large.archive), folder)
    for part, module in (("pipeline", "kafka_to_postgres"), ("http", "http_latency")):
        if part in parts:
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


if __name__ == "__main__":
    main()
