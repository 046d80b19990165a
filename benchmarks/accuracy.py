"""The default recipe's accuracy on the published test splits: python -m benchmarks.accuracy [PART…]

The parts are default, abstaining, permuted and ablation. Figures are micro / macro F1, as a mean over seeds.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from benchmarks.corpora import indicator, read, score, texts
from classifiers.evaluation import Report
from classifiers.experiments.testsets import permuted_test_sets
from classifiers.records import Example, Recipe
from classifiers.training import train

SEEDS = 3
RECIPES = {"reuters": Recipe(), "ohsumed": Recipe(every_article_has_sector=True)}
ABLATIONS = (("balance", "archive"), ("archive",), ("Rote",), ("DRO",), ("combiner",))
_verdicts: dict[int, bool] = {}


def measure(archive: Sequence[Example], test: Sequence[Example], recipe: Recipe, seeds: int = SEEDS) -> list[Report]:
    return [score(train(archive, replace(recipe, seed=seed), _verdicts).model, test) for seed in range(seeds)]


def abstaining_archives(archive: Sequence[Example]) -> dict[str, list[Example]]:
    on_topic, off_topic = [each for each in archive if each.labels], [each for each in archive if not each.labels]
    added = [off_topic[at] for at in np.random.default_rng(0).permutation(len(off_topic))[:300]]
    return {"no off-topic story": on_topic, "300 off-topic stories": on_topic + added}


def tuned_scikit_learn(archive: Sequence[Example], test: Sequence[Example], sectors: Sequence[str]) -> np.ndarray:
    """tf-idf and `LinearSVC`, with the class weights, C and threshold that do best on the archive's last quarter."""
    vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    known, unseen = (
        use([f"{each.title} {each.body}" for each in part])
        for use, part in ((vectoriser.fit_transform, archive), (vectoriser.transform, test))
    )
    labels, cut = indicator([each.labels for each in archive], sectors), len(archive) * 3 // 4

    def margins(rows: slice, others: object, **options: object) -> np.ndarray:
        return np.column_stack(
            [
                LinearSVC(tol=0.01, random_state=0, **options).fit(known[rows], own).decision_function(others)
                if own.any()
                else np.full(others.shape[0], -np.inf)
                for own in labels[rows].T
            ]
        )

    trials = []
    for options in ({"C": 1}, {"C": 1, "class_weight": "balanced"}, {"C": 0.2, "class_weight": "balanced"}):
        held_out = margins(slice(cut), known[cut:], **options)
        for threshold in np.arange(-0.7, 0.3, 0.1):
            trials.append((sum(_f1(labels[cut:], held_out > threshold)), options, threshold))
    _, options, threshold = max(trials, key=lambda trial: trial[0])
    return margins(slice(None), unseen, **options) > threshold


def permuted(archive: Sequence[Example], test: Sequence[Example], recipe: Recipe, count: int = 50) -> dict[str, tuple]:
    """For each system, micro- and macro-F1 on the original test set, and on each permuted one."""
    found = train(archive, recipe, _verdicts).model.predict(*texts(test))
    labels = [each.labels for each in test]
    truth, subsets = indicator(labels, found.sectors), permuted_test_sets(labels, count)
    given = {
        "sectorwire": indicator([list(dict(own)) for own in found.labels()], found.sectors),
        "scikit-learn": tuned_scikit_learn(archive, test, found.sectors),
    }
    return {
        name: (_f1(truth, own), np.array([_f1(truth[subset], own[subset]) for subset in subsets]))
        for name, own in given.items()
    }


def _f1(truth: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    present = np.flatnonzero(truth.any(axis=0))
    return f1_score(truth, given, average="micro"), f1_score(truth, given, average="macro", labels=present)


def _show(name: str, reports: list[Report]) -> None:
    micro, macro = np.array([(report.micro_f1, report.macro_f1) for report in reports]).T
    line = f"{name:48} {micro.mean():.3f} / {macro.mean():.3f}  (± {micro.std():.3f} / {macro.std():.3f})"
    line += f"  calibration error {np.mean([report.calibration_error for report in reports]):.3f}"
    if reports[0].no_sector_articles:
        line += f"  off-topic labelled {np.mean([report.no_sector_labelled for report in reports]):.1%}"
    print(line, flush=True)


def main(parts: Sequence[str]) -> None:
    for corpus, recipe in RECIPES.items():
        archive, test = read(f"{corpus}-train"), read(f"{corpus}-test")
        if "default" in parts:
            _show(corpus, measure(archive, test, recipe))
            few = [archive[at] for at in np.random.default_rng(0).permutation(len(archive))[:200]]
            _show(f"{corpus}, 200 articles", measure(few, test, recipe))
        if "abstaining" in parts and corpus == "reuters":
            for name, narrowed in abstaining_archives(archive).items():
                _show(f"{corpus}, {name}", measure(narrowed, test, recipe))
        if "permuted" in parts:
            for name, (original, sets) in permuted(archive, test, recipe).items():
                print(f"{corpus}, {name}: original {np.round(original, 3)}, permuted {sets.mean(axis=0).round(3)}")
        if "ablation" in parts:
            for without in ABLATIONS:
                _show(
                    f"{corpus} without {' and '.join(without)}",
                    measure(archive, test, replace(recipe, without=without)),
                )
    if "ablation" in parts:  # the only corpus here whose labels follow from its companies
        stories, recipe = read("finance-2017-2020"), RECIPES["ohsumed"]
        for without in ((), *ABLATIONS):
            reports = measure(stories[:3190], stories[3190:], replace(recipe, without=without))
            _show(f"finance without {' and '.join(without) or 'anything'}", reports)


if __name__ == "__main__":
    main(sys.argv[1:] or ["default", "abstaining", "permuted", "ablation"])
