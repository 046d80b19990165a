"""The spaCy pipeline that tells companies from other names."""

import json
import re
from collections.abc import Iterator, MutableMapping, Sequence
from hashlib import blake2b
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from classifiers.errors import PipelineError
from classifiers.names.lexicon import SUFFIX, WORDS
from classifiers.records import Progress, silent

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BUILTIN = "builtin"
PREFERRED = "en_core_web_sm"
_BUILTIN_VERSION = "1"
_COMPANY_LABELS = {"ORG", "COMPANY"}
_NOT_NEEDED = ["tagger", "parser", "attribute_ruler", "lemmatizer", "morphologizer", "senter"]
_TRADES = """airlines airways bancorp bank bancshares brands capital chemical chemicals communications electric
    electronics energy enterprises entertainment financial foods group holding holdings industries insurance
    investments laboratories labs management mining motor motors networks partners petroleum pharmaceuticals
    railways resources securities semiconductor software steel stores systems technologies telecom therapeutics
    ventures"""
_OWNED = "shares stock shareholders ceo"
_LIVE_PIECE = re.compile(r"\S.{0,4999}(?!\S)|\S{5000}", re.DOTALL)
_OVERLONG_WORD = re.compile(r"\S{61,}")


class Context(NamedTuple):
    """A few words of an article, with a name at characters start:end."""

    text: str
    start: int
    end: int


def resolve_pipeline(name: str | None, inherited: str = BUILTIN) -> str:
    """The pipeline to use: the one named, else the serving model's, else the preferred one where it is installed.

    The first two must be there: a replica that lacks one must fail rather than quietly train a poorer model.
    """
    if name is None and inherited != BUILTIN:
        name = inherited
    if name is None:
        return PREFERRED if _version(PREFERRED) else BUILTIN
    if not _version(name):
        raise PipelineError(
            f"The spaCy pipeline {name!r} is not installed: run `python -m spacy download {name}` in sectorwire's "
            f"environment, or set SECTORWIRE_NER_PIPELINE to another, such as {BUILTIN!r}."
        )
    return name


def _version(name: str) -> str | None:
    if name == BUILTIN:
        return _BUILTIN_VERSION
    if (description := Path(name) / "meta.json").is_file():
        return str(json.loads(description.read_bytes()).get("version"))
    try:
        return metadata.version(name)
    except (metadata.PackageNotFoundError, ValueError):
        return None


def load_pipeline(name: str) -> "Language":
    import spacy

    if resolve_pipeline(name) == BUILTIN:
        return _builtin_pipeline()
    try:
        nlp = spacy.load(name, exclude=_NOT_NEEDED)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise PipelineError(f"The spaCy pipeline {name!r} cannot be loaded: {error}") from error
    if not any(_COMPANY_LABELS.intersection(labels) for labels in nlp.pipe_labels.values()):
        raise PipelineError(f"The spaCy pipeline {name!r} labels no entity ORG or COMPANY; name one that does.")
    if "tok2vec" in nlp.pipe_names and not getattr(nlp.get_pipe("tok2vec"), "listening_components", True):
        nlp.remove_pipe("tok2vec")
    return nlp


def _builtin_pipeline() -> "Language":
    """Rules only: a name is a company's if it ends in a legal form or a trade, or is said to have shares."""
    import spacy

    capital = {"TEXT": {"REGEX": "^[A-Z]"}, "IS_STOP": False}
    suffixes = [word for roles, words in WORDS.items() if roles & SUFFIX for word in words.split()]
    endings = [*_TRADES.split(), *suffixes, *(f"{suffix}." for suffix in suffixes)]
    name = capital | {"OP": "{1,5}"}
    patterns: list[list[dict[str, object]]] = [
        [name, {"TEXT": {"REGEX": "^[A-Z]"}, "LOWER": {"IN": endings}}],
        [name, {"LOWER": {"IN": ["'s", "’s"]}, "OP": "?"}, {"LOWER": {"IN": _OWNED.split()}}],
        [{"LOWER": {"IN": ["shares", "subsidiary", "unit", "ceo"]}}, {"LOWER": "of"}, name],
    ]
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": pattern} for pattern in patterns])  # type: ignore[attr-defined]
    return nlp


def _annotated(nlp: "Language", texts: Sequence[str]) -> Iterator["Doc"]:
    """Each document is valid only until the next is taken: the zone frees its new strings."""
    for first in range(0, len(texts), 256):
        with nlp.memory_zone():
            yield from nlp.pipe(texts[first : first + 256])


class Judge:
    """Says whether the name in a context is an organisation. spaCy is loaded only if a verdict is not in the cache."""

    def __init__(self, pipeline: str | None, verdicts: MutableMapping[int, bool], progress: Progress = silent) -> None:
        self.pipeline = resolve_pipeline(pipeline)
        self._identity = (self.pipeline, _version(self.pipeline))
        self._verdicts, self._progress = verdicts, progress
        self._nlp: Language | None = None

    def __call__(self, contexts: Sequence[Context]) -> list[bool]:
        keys = [self._key(context) for context in contexts]
        new = {key: context for key, context in zip(keys, contexts, strict=True) if key not in self._verdicts}
        if new:
            self._nlp = self._nlp or load_pipeline(self.pipeline)
            documents = _annotated(self._nlp, [context.text for context in new.values()])
            for done, (document, (key, context)) in enumerate(zip(documents, new.items(), strict=True), 1):
                self._verdicts[key] = any(
                    entity.label_ in _COMPANY_LABELS
                    and entity.start_char <= context.start < context.end <= entity.end_char
                    for entity in document.ents
                )
                if done % 256 == 0 or done == len(new):
                    self._progress("Judging names", done, len(new))
        return [self._verdicts[key] for key in keys]

    def _key(self, context: Context) -> int:
        digest = blake2b(repr((*self._identity, *context)).encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)


class LiveNer:
    """Runs the whole pipeline on every article: finds companies that no model knows, at a hundredth of the speed."""

    def __init__(self, pipeline: str | None) -> None:
        self._nlp = load_pipeline(resolve_pipeline(pipeline))

    def companies(self, titles: Sequence[str], bodies: Sequence[str]) -> list[list[str]]:
        # spaCy's tokeniser is quadratic in a word's length, and refuses a very long text.
        pieces = [
            (article, piece)
            for article, texts in enumerate(zip(titles, bodies, strict=True))
            for text in texts
            for piece in _LIVE_PIECE.findall(_OVERLONG_WORD.sub(" ", " ".join(text.split())))
        ]
        found: list[dict[str, None]] = [{} for _ in titles]
        documents = _annotated(self._nlp, [piece.encode(errors="replace").decode() for _, piece in pieces])
        for document, (article, _) in zip(documents, pieces, strict=True):
            found[article].update((entity.text, None) for entity in document.ents if entity.label_ in _COMPANY_LABELS)
        return [list(names) for names in found]
