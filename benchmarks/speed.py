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
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from statistics import median
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from benchmarks import peers
from benchmarks.corpora import indicator, read, synthetic, texts, write
from classifiers.ner import PREFERRED, LiveNer
from classifiers.records import Example, Recipe
from classifiers.training import train

BATCH, ROUNDS = 2000, 5
CORES = os.cpu_count() or 1
SECTORWIRE = sys.executable, "-m", "daemon"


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
    def first_seconds(self) -> float:
        """Of the import and the first retrain, which judges the names."""
        file = write(self.archive, self.folder / "archive.jsonl")
        return self.sectorwire("import", file)[0] + self.sectorwire("retrain")[0]

    @cached_property
    def fasttext(self) -> tuple[Any, float]:
        began = time.perf_counter()
        model = peers.train_fasttext(self.archive, CORES)
        return model, time.perf_counter() - began

    def model(self) -> Any:
        from daemon.serving import load_labeller
        from daemon.settings.model import ModelSettings
        from daemon.store.schema import open_database

        assert self.first_seconds
        return load_labeller(open_database(self.url), ModelSettings()).model


def labelling(corpus: Corpus) -> None:
    """Text to labels, and for us companies too, in CPU time on one core."""
    model, peer, unseen = corpus.model(), corpus.fasttext[0], corpus.unseen[:20_000]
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
    for _ in range(3 * ROUNDS):
        for system, own in zip(systems, seconds, strict=True):
            began = time.process_time()
            for batch in batches:
                system(*batch)
            own.append(time.process_time() - began)
    rates = [len(unseen) / median(own) for own in seconds]
    lines = [f"{rate:,.0f} articles a second, {score}" for rate, score in zip(rates, scores, strict=True)]
    report(f"Text to labels, {corpus.name}", *lines, rates[0] / rates[1])


def classify(corpus: Corpus) -> None:
    """Whole processes, from JSON Lines to JSON Lines."""
    assert corpus.first_seconds
    output, weights = corpus.folder / "labels.jsonl", corpus.folder / "fasttext.bin"
    corpus.fasttext[0].save_model(str(weights))
    for count in (1, len(corpus.unseen)):
        file = write(corpus.unseen[:count], corpus.folder / "unseen.jsonl", labels=False)
        turns = [
            (corpus.sectorwire("classify", file, output=output), run(sys.executable, peers.__file__, weights, file))
            for _ in range(3)
        ]
        assert [json.loads(line)["id"] for line in output.open()] == [each.id for each in corpus.unseen[:count]]
        ours, peer = np.median(turns, axis=0)
        lines = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in (ours, peer)]
        report(f"classify, {count:,} articles of {corpus.name}", *lines, peer[0] / ours[0])


def retrain(corpus: Corpus) -> None:
    """The whole command, with its gate, against fastText's training call alone."""
    assert corpus.first_seconds
    (seconds, peak), peer = corpus.sectorwire("retrain"), corpus.fasttext[1]
    name = f"Retrain on {len(corpus.archive):,} articles of {corpus.name}, {CORES} cores"
    report(name, f"{seconds:.1f} s, {peak} MB", f"{peer:.1f} s", peer / seconds)


def first_import(corpus: Corpus) -> None:
    ner, sample = LiveNer(PREFERRED), corpus.archive[:500]
    began = time.perf_counter()
    ner.companies(*texts(sample))
    peer = (time.perf_counter() - began) * len(corpus.archive) / len(sample)
    ours = corpus.first_seconds
    name = f"First import and retrain of {len(corpus.archive):,} articles, against {PREFERRED} on each"
    report(name, f"{ours:.0f} s", f"{peer:.0f} s, from its rate on {len(sample)}", peer / ours)


def _train_alone(articles: int, sectors: int) -> tuple[float, float, int]:
    archive = synthetic(articles, sectors)
    began, spent = time.perf_counter(), time.process_time()
    train(archive, Recipe(ner_pipeline="builtin"))
    return time.perf_counter() - began, time.process_time() - spent, getrusage(RUSAGE_SELF).ru_maxrss >> 10


def growth(articles: int) -> None:
    for size in ((articles, 200), (10 * articles, 200), (articles, 2000)):
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            seconds, cpu, peak = process.submit(_train_alone, *size).result()
        name = f"Training on {size[0]:,} articles in {size[1]:,} sectors"
        print(f"{name}: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak:,} MB", flush=True)


def main() -> None:
    everything = ["labelling", "classify", "retrain", "import", "growth", "pipeline", "http"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(everything))
    parser.add_argument("--scale", type=float, default=1, help="of every corpus, for a quick run")
    arguments = parser.parse_args()
    parts = arguments.parts or everything
    if unknown := set(parts) - set(everything):
        parser.error(f"there is no part {unknown.pop()!r}")

    def some(articles: list[Example]) -> list[Example]:
        return articles[: int(len(articles) * arguments.scale)]

    if "growth" in parts:  # first, while this process is small
        growth(int(60_000 * arguments.scale))
    with tempfile.TemporaryDirectory() as name:
        finance, folder = read("finance-2017-2020"), Path(name)
        short = Corpus("Reuters", some(read("reuters-train")), some(read("reuters-test")), folder)
        long = Corpus("finance", some(finance[:3190]), some(finance[3190:]), folder)
        sizes = (int(count * arguments.scale) for count in (60_000, 200_000))
        large = Corpus("synthetic", synthetic(next(sizes)), synthetic(next(sizes), seed=1), folder)
        train(short.archive[:200], Recipe(ner_pipeline="builtin")).model.predict(["Compiles"], ["the kernels"])
        jobs = {
            "labelling": (labelling, [short, long, large]),
            "classify": (classify, [large]),
            "retrain": (retrain, [short, large]),
            "import": (first_import, [large]),
        }
        for part, (job, corpora) in jobs.items():
            for corpus in corpora if part in parts else ():
                job(corpus)
    for part, module in (("pipeline", "kafka_to_postgres"), ("http", "http_latency")):
        if part in parts:
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


if __name__ == "__main__":
    main()
