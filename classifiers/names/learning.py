"""Decides from a survey of the archive which names to keep, which are companies, and which are one entity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.compiled import Array
from classifiers.keytable import build_table, find_all
from classifiers.names.lexicon import PUBLIC, WORDS
from classifiers.names.matcher import COMMON_WORD, COMPANY_ALONE, COMPANY_IF_MARKED, Gazetteer, spell
from classifiers.names.runs import MARKED, OPENS_SENTENCE
from classifiers.names.survey import AFTER_DETERMINER, AFTER_IN, AS_ACTOR, FRAGMENT, Survey
from classifiers.ner import Context

Verdicts = Callable[[Sequence[Context]], list[bool]]

MOST_NAMES = 200_000
_PUBLIC_WORDS = frozenset(WORDS[PUBLIC].split())


@dataclass(frozen=True)
class _Names:
    """The kept names, and their sightings."""

    survey: Survey
    keys: Array
    rows: Array
    """Indices into the survey's sightings."""
    name: Array
    """For each row, an index into `keys`."""

    def having(self, trait: int) -> Array:
        return self.survey.sightings["traits"][self.rows] & trait != 0

    def articles(self, where: Array) -> sparse.csr_array:
        """(names, articles): whether the article has one of the given rows of the name."""
        places = self.name[where], self.survey.sightings["article"][self.rows[where]]
        return sparse.csr_array((np.ones(len(places[0]), np.bool_), places), (len(self.keys), len(self.survey.titles)))

    def count(self, where: Array) -> Array:
        return np.bincount(self.name[where], minlength=len(self.keys))

    def share(self, trait: int) -> Array:
        return self.count(self.having(trait)) / np.bincount(self.name, minlength=len(self.keys))

    def usual_row(self, until: str) -> Array:
        """For each name, the first sighting that has its most usual length. One with a legal suffix counts tenfold."""
        seen = self.survey.sightings[self.rows]
        forms, first, counts = np.unique(
            self.name.astype(np.int64) << 16 | np.minimum(seen[until] - seen["start"], 0xFFFF), True, False, True
        )
        order = np.lexsort((-counts * np.where(seen[until][first] > seen["end"][first], 10, 1), forms >> 16))
        return self.rows[first[order][np.unique(forms[order] >> 16, return_index=True)[1]]]


def learn_names(survey: Survey, judge: Verdicts) -> Gazetteer:
    boilerplate = _boilerplate(survey)
    names = _keep(survey, boilerplate)
    variants = survey.spellings(names.usual_row("end"), "end")
    marked = names.having(MARKED)
    marked_in, seen_in = names.articles(marked), names.articles(np.ones_like(marked))
    bare_count = names.count(~marked)
    common = survey.lower_case_count(names.keys) > 0.5 * names.count(marked | ~names.having(OPENS_SENTENCE))

    # A bare name is a company's where its articles also spell the company out, whatever spaCy makes of it.
    longer, share = _longer_forms(names, variants, marked_in, seen_in)
    spelled_out = np.diff(names.articles(marked & ~names.having(FRAGMENT)).indptr) / np.diff(seen_in.indptr)
    sure = (np.maximum(share, spelled_out) >= np.where(common, 0.5, 0.3)) | (bare_count == 0)
    # Otherwise it must be used as companies' names are, and then be marked now and then or pass the judge.
    public = np.array([not _PUBLIC_WORDS.isdisjoint(variant.lower().split()) for variant in variants], np.bool_)
    misused = (
        (names.share(AFTER_DETERMINER) > 0.3) | (names.share(AFTER_IN) > 0.1) | (_as_surname(names, seen_in) > 0.5)
    )
    plausible = ~sure & ~misused & ~public & ~common & (np.array([len(variant) for variant in variants]) > 1)
    plausible &= names.share(AS_ACTOR) >= 0.1
    marked_at_times = plausible & (np.maximum(share, spelled_out) >= 0.05)
    organisation = _judge_names(names, plausible & ~marked_at_times, judge)
    several_words = np.array([" " in variant for variant in variants], np.bool_)
    alone = (
        (sure & ~(common & (bare_count == 0)) & (several_words | (np.diff(seen_in.indptr) > 1)))
        | marked_at_times
        | organisation
    )
    # "Robert Co" and "International Ltd" are scraps of longer names, and their words are mostly in yet others.
    scrap = survey.capitalised_count(names.keys) > 10 + 6 * names.count(np.ones_like(marked))
    alone &= ~scrap
    merged = alone & (share >= 0.1) & ((share >= 0.5) | (share > spelled_out))
    if_marked = (alone | (spelled_out >= 0.5) | ~(misused | common)) & ~(scrap & common)

    root = np.where(merged, longer, np.arange(len(variants)))
    ticker, owner = _tickers(names)
    kept = alone[owner] & ~common[ticker] & (root[owner] != ticker)
    root[ticker[kept]], alone[ticker[kept]] = owner[kept], True
    for _ in range(3):
        root = root[root]
    roots, entity = np.unique(root, return_inverse=True)
    traits = COMPANY_ALONE * alone | COMPANY_IF_MARKED * if_marked | COMMON_WORD * common
    shown = survey.spellings(names.usual_row("suffix_end")[roots], "suffix_end")
    return Gazetteer(variants, entity.astype(np.int32), traits.astype(np.uint8), shown, names.keys[roots], boilerplate)


def _articles_by_key(keys: Array, articles: Array) -> tuple[Array, Array, Array]:
    """The distinct keys, the index of each given key among them, and how many articles each is in."""
    distinct, index = np.unique(keys, return_inverse=True)
    pairs = np.sort(index.astype(np.int64) << 32 | articles)  # many times as fast as `unique`, which would hash them
    return distinct, index, np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=len(distinct))


def _boilerplate(survey: Survey) -> Array:
    """Contexts that recur word for word, such as sign-offs and disclosures."""
    contexts, _, articles = _articles_by_key(survey.sightings["context"], survey.sightings["article"])
    return contexts[articles >= max(20, 0.005 * len(survey.titles))]


def _keep(survey: Survey, boilerplate: Array) -> _Names:
    """Names that have a legal suffix or ticker, or recur where a capital letter means something."""
    seen = survey.sightings
    keys, index, articles = _articles_by_key(seen["key"], seen["article"])
    counts = np.bincount(index, minlength=len(keys))
    usable = ~np.isin(seen["context"], boilerplate)
    # "Procter and Gamble" is one name if its parts seldom stand apart, unlike "Britain and France".
    joined = np.flatnonzero(seen["joined"])
    left = joined - 2 - seen["joined"][joined - 2]
    parts = np.minimum(counts[index[left]], counts[index[joined - 1]])
    usable[joined] &= (counts[index[joined]] >= 0.6 * parts) & (articles[index[joined]] > 1)
    usable[left[usable[joined]]] = usable[joined[usable[joined]] - 1] = False

    marked = np.bincount(index[usable & (seen["traits"] & MARKED != 0)], minlength=len(keys))
    inside = np.bincount(index[usable & (seen["traits"] & OPENS_SENTENCE == 0)], minlength=len(keys))
    ordinary = survey.lower_case_count(keys) > 20 * inside
    kept = np.flatnonzero((marked > 0) | ((inside > 0) & (articles > 1) & ~ordinary))
    kept = np.sort(kept[np.argsort(-articles[kept] - (marked[kept] > 0), kind="stable")[:MOST_NAMES]])
    rows = np.flatnonzero(usable & np.isin(index, kept))
    return _Names(survey, keys[kept], rows, np.searchsorted(kept, index[rows]))


def _longer_forms(
    names: _Names, variants: list[str], marked_in: sparse.csr_array, seen_in: sparse.csr_array
) -> tuple[Array, Array]:
    """For each name, the company that it best abbreviates, and the share of its articles that spell that one out.

    A company is abbreviated by its first words, its last word, its initials or its ticker.
    """
    _, beginnings, owners = spell(variants)
    initials = ["".join(word[0] for word in name.replace("-", " ").split() if word[0].isupper()) for name in variants]
    tickers = names.survey.sightings["ticker"][names.rows]
    everyone = np.arange(len(variants))
    shorts = [beginnings, spell(initials)[0], spell([f"{letters}C" for letters in initials])[0], tickers[tickers != 0]]
    shorts.append(names.survey.sightings["last_word"][names.rows[np.unique(names.name, return_index=True)[1]]])
    short = find_all(build_table(names.keys), np.concatenate(shorts))
    long = np.concatenate([owners, everyone, everyone, names.name[tickers != 0], everyone])
    lengths = np.array([len(variant) for variant in variants])
    of_place = np.array([variant.lower().split()[-2:-1] == ["of"] for variant in variants], np.bool_)
    short[len(short) - len(variants) :][of_place] = -1  # "Bank of India" is not "India"
    possible = (short >= 0) & (np.diff(marked_in.indptr)[long] > 0) & (lengths[short] < lengths[long])
    short, long = np.unique(np.stack([short[possible], long[possible]]), axis=1)

    spelled = marked_in[long].tocoo()
    together: Array = np.zeros(len(long))
    if spelled.nnz:
        together = np.bincount(spelled.row, seen_in[short[spelled.row], spelled.col], len(long))
    longer, share = everyone.copy(), np.zeros(len(variants))
    order = np.argsort(together, kind="stable")  # the best is assigned last
    longer[short[order]], share[short[order]] = long[order], (together / np.diff(seen_in.indptr)[short])[order]
    return longer, share


def _tickers(names: _Names) -> tuple[Array, Array]:
    """The names that are mostly written in brackets after one other, as "Apple (AAPL)", and those others."""
    ticker = find_all(build_table(names.keys), names.survey.sightings["ticker"][names.rows])
    known = (ticker >= 0) & (ticker != names.name)
    (ticker, owner), counts = np.unique(np.stack([ticker[known], names.name[known]]), axis=1, return_counts=True)
    usual = (2 * counts > np.bincount(ticker, counts)[ticker]) & (counts >= 0.2 * np.bincount(names.name)[ticker])
    return ticker[usual], owner[usual]


def _as_surname(names: _Names, seen_in: sparse.csr_array) -> Array:
    """The share of each name's articles in which it also ends a longer name, as "Smith" ends "Jane Smith"."""
    seen = names.survey.sightings
    longer = np.flatnonzero((seen["last_word"] != seen["key"]) & ~seen["joined"])
    name = find_all(build_table(names.keys), seen["last_word"][longer])
    places = name[name >= 0], seen["article"][longer[name >= 0]]
    ends_in = sparse.csr_array((np.ones(len(places[0]), np.bool_), places), seen_in.shape)
    return (ends_in * seen_in).sum(axis=1) / np.diff(seen_in.indptr)


def _judge_names(names: _Names, doubtful: Array, judge: Verdicts) -> Array:
    """The majority verdict on each doubtful name's first bare sightings: three, or one for a rare name.

    Taking the first keeps the cached verdicts valid as the archive grows.
    """
    usable = np.flatnonzero(doubtful[names.name] & ~names.having(MARKED | OPENS_SENTENCE))
    articles = names.survey.sightings["article"][names.rows[usable]]
    usable = usable[np.unique(names.name[usable].astype(np.int64) << 32 | articles, return_index=True)[1]]
    name = names.name[usable]
    place = np.arange(len(name)) - np.searchsorted(name, name)
    wanted = np.where(np.bincount(name, minlength=len(doubtful)) >= 5, 3, 1)
    votes = np.zeros(len(doubtful), np.int64)
    for turn in range(3):
        asked = (place == turn) & (turn < wanted[name]) & ((turn < 2) | (votes[name] == 1))
        votes[name[asked]] += np.array(judge(names.survey.contexts(names.rows[usable[asked]])), np.int64)
    return 2 * votes > wanted
