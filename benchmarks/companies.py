"""Lists the companies found most often, and compares recall with spaCy on every article: python -m benchmarks.companies

Whether a listed name is an organisation is for the reader to judge. No corpus here has its companies labelled, so
recall is measured against two stand-ins: the names that a regular expression finds before a legal suffix, and all that
spaCy calls an organisation. A name counts as found where it shares a word, other than a suffix, with one
that was found.
"""

import re
from collections import Counter
from collections.abc import Sequence

from benchmarks.corpora import read, texts
from classifiers.ner import BUILTIN, PREFERRED, LiveNer
from classifiers.records import Recipe
from classifiers.training import train

UNSEEN = 300
_EMPTY_WORDS = {"inc", "corp", "co", "ltd", "plc", "llc", "ag", "nv", "the", "and", "of", "s"}
_WITH_SUFFIX = re.compile(r"\b(?:[A-Z][\w&-]+ ){1,4}(?:Inc|Corp|Ltd|Plc|PLC|LLC|AG|NV)\b")


def recall(reference: Sequence[Sequence[str]], found: Sequence[Sequence[str]]) -> float:
    hits = [
        not words.isdisjoint(_words(" ".join(own)))
        for wanted, own in zip(reference, found, strict=True)
        for words in set(map(_words, wanted))
    ]
    return sum(hits) / len(hits)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.lower())) - _EMPTY_WORDS


def main() -> None:
    for corpus in ("reuters-train", "finance-2017-2020"):
        articles = read(corpus)
        archive, unseen = articles[:-UNSEEN], texts(articles[-UNSEEN:])
        marked = [_WITH_SUFFIX.findall(" ".join(body.split())) for body in unseen[1]]
        by_spacy = LiveNer(PREFERRED).companies(*unseen)
        print(f"{corpus}, spaCy on each article: recall {recall(marked, by_spacy):.2f} of names with a suffix\n")
        for pipeline in (PREFERRED, BUILTIN):
            model = train(archive, Recipe(ner_pipeline=pipeline)).model
            counts = Counter(name for names in model.predict(*texts(articles)).companies for name in names)
            found = model.predict(*unseen).companies
            print(f"{corpus}, {pipeline}: recall {recall(marked, found):.2f} of names with a suffix, ", end="")
            print(f"{recall(by_spacy, found):.2f} of spaCy's organisations")
            print("; ".join(name for name, _ in counts.most_common(100)))
            print(
                "Apple:",
                {getattr(model.company(name), "name", None) for name in ("Apple", "Apple Inc.", "APPLE INC")},
                "\n",
            )


if __name__ == "__main__":
    main()
