"""`make demo`: the whole loop on made-up news, through the real commands and one running daemon."""

import csv
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from daemon.cli.output import show_table
from daemon.demo.sample import USUAL_MIX, as_lines, generate, write_articles
from daemon.feeds.article import Article

FOLDER = Path("sectorwire-demo")
NEW_SECTOR = "Mining"
BEFORE, AFTER = {**USUAL_MIX, NEW_SECTOR: 0}, {**USUAL_MIX, NEW_SECTOR: 28}
INTERVAL = timedelta(minutes=3)
SHOWN, REVIEWED = 10, 100
PATIENCE_SECONDS = 240
COMMAND = [sys.executable, "-m", "daemon"]
# None of the user's settings, which may name a real database.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.upper().startswith("SECTORWIRE_")} | {
    "SECTORWIRE_HTTP_PORT": "0",
    "SECTORWIRE_LOG_LEVEL": "error",
}


def news() -> list[list[Article]]:
    """The archive, the usual stream, the shifted one, and its sequel, which ends now."""
    parts = [(800, BEFORE), (3400, BEFORE), (1200, AFTER), (1600, AFTER)]
    start, stretches = datetime.now(UTC).replace(microsecond=0) - sum(count for count, _ in parts) * INTERVAL, []
    for seed, (count, mix) in enumerate(parts):
        stretches.append(generate(count, seed, mix, start, INTERVAL))
        start += count * INTERVAL
    return stretches


def step(words: str) -> None:
    print(f"\n{words}", flush=True)


def sectorwire(*arguments: str, capture: bool = False) -> bytes:
    """Shows the command and what it prints, unless that is captured."""
    if not capture:
        print(f"$ sectorwire {' '.join(arguments)}", flush=True)
    output = subprocess.PIPE if capture else None
    finished = subprocess.run([*COMMAND, *arguments], cwd=FOLDER, env=ENVIRONMENT, stdout=output)
    if finished.returncode:
        sys.exit(finished.returncode)
    return finished.stdout


def sql(query: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(FOLDER / "sectorwire-data" / "sectorwire.db", timeout=60)) as database:
        return database.execute(query, values).fetchall()


class Stream:
    """A daemon that reads its standard input in place of Kafka."""

    def __init__(self, daemon: subprocess.Popen[bytes]) -> None:
        self._daemon = daemon

    def send(self, articles: Sequence[Article]) -> None:
        assert self._daemon.stdin
        self._daemon.stdin.write(as_lines(articles, labelled=False))
        self._daemon.stdin.flush()
        self.wait_for("SELECT 1 FROM article_status WHERE article_id = ?", articles[-1].id)

    def wait_for(self, query: str, *values: object) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not sql(query, *values):
            if self._daemon.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The demo gave up waiting for: {query}")
            time.sleep(0.2)


def show_labels(articles: Sequence[Article]) -> None:
    query = "SELECT sector, score FROM article_labels WHERE article_id = ? ORDER BY score DESC"
    print(f"sql> {query}")
    labels = [", ".join(f"{sector} {score:.2f}" for sector, score in sql(query, each.id)) for each in articles]
    show_table(
        ("Headline", "Sectors"), [(a.title, found or "no sector") for a, found in zip(articles, labels, strict=True)]
    )


def review(articles: Sequence[Article]) -> None:
    """Fills in the review queue from the sample's own labels."""
    sectorwire("review", "export", "review.csv", "--limit", str(REVIEWED))
    truth, file = {each.id: ";".join(each.labels or ["none"]) for each in articles}, FOLDER / "review.csv"
    with file.open(encoding="utf-8-sig", newline="") as exported:
        rows = [row | {"labels": truth[row["id"]]} for row in csv.DictReader(exported)]
    with file.open("w", encoding="utf-8", newline="") as answered:
        csv.writer(answered).writerows([rows[0].keys(), *(row.values() for row in rows)])
    sectorwire("review", "import", file.name)


def compare(articles: Sequence[Article]) -> None:
    file = write_articles(FOLDER / "later.jsonl", articles)
    for version in ("1", "2"):
        report = json.loads(sectorwire("evaluate", file.name, "--model", version, "--json", capture=True))
        print(f"Micro-F1 of model {version}: {report['micro_f1']:.3f}")


def main() -> None:
    shutil.rmtree(FOLDER / "sectorwire-data", ignore_errors=True)
    (FOLDER / "review.csv").unlink(missing_ok=True)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "sectorwire.toml").write_text(f"review_daily_budget = {2 * REVIEWED}  # leaves some for the console\n")
    archive, usual, shifted, later = news()
    print("This news is made up and model-labelled. It shows the steps, and says nothing about accuracy.")

    step("1. Train on labelled articles. The first time, this also compiles the classifier.")
    sectorwire("import", write_articles(FOLDER / "train.jsonl", archive).name)
    sectorwire("retrain", "--wait")

    step("2. Label a week of news, here from a pipe in place of Kafka.\n$ sectorwire run --from - &")
    with subprocess.Popen(
        [*COMMAND, "run", "--from", "-"], cwd=FOLDER, env=ENVIRONMENT, stdin=subprocess.PIPE
    ) as daemon:
        stream = Stream(daemon)
        stream.send(usual)
        show_labels(usual[-SHOWN:])

        step(f"3. The news shifts to {NEW_SECTOR.lower()}, a sector that the model has never seen. The daemon notices.")
        stream.send(shifted)
        stream.wait_for("SELECT 1 FROM drift_events WHERE position > ?", len(usual))
        stream.wait_for("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM story_batches WHERE position IS NULL)")
        sectorwire("drift", "--limit", "2")

        step("4. It picks the articles most worth labelling. The demo answers, in place of an editor.")
        review(usual + shifted)

        step("5. The labels start a rebuild. The new model must pass the gate, and takes over with no restart.")
        stream.wait_for("SELECT 1 FROM rebuilds WHERE id > 1 AND outcome IN ('promoted', 'refused', 'failed')")
        if sql("SELECT model_version FROM installation") != [(2,)]:
            sectorwire("rebuilds")
            sys.exit("No new model was promoted.")
        sectorwire("models", "show", "2")

        step("6. The news goes on. Neither model has seen these articles.")
        stream.send(later)
        show_labels(later[-SHOWN:])
    if daemon.returncode:
        sys.exit(daemon.returncode)
    compare(later)
    program = shlex.quote(os.path.relpath(Path(sys.executable).with_name("sectorwire"), FOLDER))
    step(f"To open the console on this state:\n\n    cd {FOLDER} && {program} console\n")


if __name__ == "__main__":
    main()
