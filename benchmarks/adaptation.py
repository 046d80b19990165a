"""The backtest on Reuters-21578: a frozen model, one taught by review's picks, and one by twice as many random labels.

python -m benchmarks.adaptation [--seeds 3] [--train-only]
"""

import argparse
from statistics import mean

from benchmarks import corpora
from classifiers.records import Recipe, silent
from daemon.feeds.article import Article
from daemon.learning.backtest import backtest
from daemon.learning.replay import Plan
from daemon.settings import Settings

PLANS = {"review, 10%": Plan(2000, 0.1, 4), "random, 20%": Plan(2000, 0.2, 4, at_random=True)}
HELD_OUT = 2000


def articles(name: str) -> list[Article]:
    return [Article(e.id, e.title, e.body, e.published_at, labels=e.labels) for e in corpora.read(name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--train-only", action="store_true", help="hold out the end of the training split, to tune on")
    options = parser.parse_args()
    stream = articles("reuters-train")
    stream, test = (
        (stream[:-HELD_OUT], stream[-HELD_OUT:]) if options.train_only else (stream, articles("reuters-test"))
    )
    for name, plan in PLANS.items():
        recipes = (Recipe(ner_pipeline="builtin", seed=seed) for seed in range(options.seeds))
        runs = [backtest(stream, test, Settings.model_construct(), recipe, plan, silent) for recipe in recipes]
        outcomes = [each.outcome for run in runs for each in run.rebuilds]
        print(
            f"{name}: {runs[0].labels_given} labels; {outcomes.count('promoted')} of {len(outcomes)} rebuilds promoted"
        )
        for reason in filter(None, (each.reason for run in runs for each in run.rebuilds)):
            print(f"  Refused: {reason}")
        for part in ("stream", "test"):
            for model in ("frozen", "adaptive"):
                scores = [getattr(getattr(run, part), model) for run in runs]
                micro, macros = mean(each.micro_f1 for each in scores), [each.macro_f1 for each in scores]
                each_seed = " ".join(f"{100 * each:.1f}" for each in macros)
                print(
                    f"  {part:6} {model:8} micro {100 * micro:.1f}  macro {100 * mean(macros):.1f} ({each_seed})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
