"""fastText, the fastest peer, in the best fair set-up that we found. It needs the `peers` extra.

As a script it does the job of `sectorwire retrain` or `classify`:

    python benchmarks/peers.py train|classify MODEL FILE

It imports nothing of sectorwire, so that it also runs in another environment.
"""

import os
import string
import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import fasttext
import msgspec

PREFIX = "__label__"
THRESHOLD = 0.3
_PLAIN = bytes.maketrans(
    (string.ascii_uppercase + string.punctuation + "\n").encode(),
    (string.ascii_lowercase + " " * (len(string.punctuation) + 1)).encode(),
)


def prepare(title: str, body: str) -> str:
    """Lower case and no punctuation. A table of bytes is several times as fast as a regular expression."""
    return f"{title} {body}".encode().translate(_PLAIN).decode()


def train_fasttext(examples: Iterable[Any], threads: int = 1, epochs: int = 50) -> Any:
    """One-vs-all, in 100 dimensions, on records that have `title`, `body` and `labels`."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for each in examples:
            print(
                *(PREFIX + label.replace(" ", "~") for label in each.labels), prepare(each.title, each.body), file=file
            )
        file.flush()
        return fasttext.train_supervised(
            file.name, loss="ova", dim=100, epoch=epochs, lr=0.5, thread=threads, verbose=0
        )


def fasttext_labels(model: Any, titles: Sequence[str], bodies: Sequence[str]) -> list[list[tuple[str, float]]]:
    """Each article's sectors with their scores."""
    labels, scores = model.predict(list(map(prepare, titles, bodies)), k=-1, threshold=THRESHOLD)
    return [
        [(label[len(PREFIX) :].replace("~", " "), score) for label, score in zip(names, values.tolist(), strict=True)]
        for names, values in zip(labels, scores, strict=True)
    ]


class _Article(msgspec.Struct):
    id: str
    title: str
    body: str
    labels: tuple[str, ...] = ()


def _train(model_file: str, file: str) -> None:
    with open(file, "rb") as lines:
        train_fasttext(map(msgspec.json.Decoder(_Article).decode, lines), os.cpu_count() or 1).save_model(model_file)


def _classify(model_file: str, file: str) -> None:
    model, decoder, encoder = fasttext.load_model(model_file), msgspec.json.Decoder(_Article), msgspec.json.Encoder()
    with open(file, "rb") as lines:
        while articles := list(map(decoder.decode, islice(lines, 2000))):
            labels = fasttext_labels(model, [each.title for each in articles], [each.body for each in articles])
            results = [
                {"id": each.id, "model_version": 1, "sectors": [{"sector": s, "score": round(p, 4)} for s, p in own]}
                for each, own in zip(articles, labels, strict=True)
            ]
            sys.stdout.buffer.write(encoder.encode_lines(results))


if __name__ == "__main__":
    {"train": _train, "classify": _classify}[sys.argv[1]](*sys.argv[2:])
