"""`make demo`: imports, trains and streams the sample with the real commands, then shows the labels from SQL."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from daemon.cli.output import show_table
from daemon.demo.sample import Sample, write_sample
from daemon.feeds.decode import Decoder
from daemon.feeds.files import BadRecord, read
from daemon.feeds.settings import FeedSettings

FOLDER = Path("sectorwire-demo")
SHOWN = 18
QUERY = "SELECT article_id, sector, score FROM article_labels ORDER BY score DESC"


def sectorwire(purpose: str, *arguments: str) -> None:
    """Runs a command in the demo's folder, and with none of the user's settings, which may name a real database."""
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("SECTORWIRE_")}
    environment |= {"SECTORWIRE_HTTP_PORT": "0", "SECTORWIRE_LOG_LEVEL": "warning"}
    print(f"\n{purpose}\n$ sectorwire {' '.join(arguments)}", flush=True)
    finished = subprocess.run([sys.executable, "-m", "daemon", *arguments], cwd=FOLDER, env=environment)
    if finished.returncode:
        sys.exit(finished.returncode)


def show_labels(sample: Sample) -> None:
    labels: dict[str, list[str]] = {}
    with closing(sqlite3.connect(FOLDER / "sectorwire-data" / "sectorwire.db")) as database:
        for article_id, sector, score in database.execute(QUERY):
            labels.setdefault(article_id, []).append(f"{sector} {score:.2f}")
    articles = [record for record in read(sample.stream, Decoder(FeedSettings())) if not isinstance(record, BadRecord)]
    print(f"\n4. Read the labels, here of the first {SHOWN} articles.\nsql> {QUERY}")
    rows = [(article.title, ", ".join(labels.get(article.id, ["no sector"]))) for article in articles[:SHOWN]]
    show_table(("Headline", "Sectors"), rows)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    sample = write_sample(FOLDER)
    print("This news is made up and model-labelled. It shows the steps, and says nothing about accuracy.")
    sectorwire("1. Add labelled articles to the archive.", "import", sample.train.name)
    sectorwire("2. Train a model. The first time, this also compiles the classifier.", "retrain", "--wait")
    sectorwire("3. Label a stream, here from a file in place of Kafka.", "run", "--from", sample.stream.name)
    show_labels(sample)
    program = Path(sys.executable).with_name("sectorwire")
    print(f"\nTo look further: cd {FOLDER} && {os.path.relpath(program, FOLDER)} classify {sample.stream.name}")


if __name__ == "__main__":
    main()
