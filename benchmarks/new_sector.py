"""How well 20 labels teach a sector that was withheld from training. `closed_loop` does the same through Kafka.

python -m benchmarks.new_sector
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import mean

from benchmarks import corpora
from classifiers.records import Example, Recipe
from classifiers.text import fingerprints
from classifiers.training import train

SECTORS = ("ship", "sugar", "coffee", "gold", "gnp")
ARCHIVE, SURGING, LABELS = 3000, 100, 20


@dataclass(frozen=True)
class Scenario:
    archive: list[Example]
    calm: list[Example]
    """The stream before the surge."""
    surge: list[Example]
    """One story in ten is of the sector."""
    feedback: list[Example]
    """The surge's first stories of the sector."""
    later: list[Example]
    """One in ten again, and none of them was seen before."""


def scenario(
    examples: Sequence[Example], sector: str, left_in: bool, archived: int = ARCHIVE, seed: int = 0
) -> Scenario:
    """`left_in` keeps the sector's old stories in the archive, without its label."""
    firsts = dict(zip(fingerprints(*corpora.texts(examples)).tolist()[::-1], range(len(examples))[::-1], strict=True))
    rest = [examples[at] for at in sorted(firsts.values()) if at >= archived]
    archive = [
        replace(each, labels=tuple(name for name in each.labels if name != sector))
        for each in examples[:archived]
        if left_in or sector not in each.labels
    ]
    inside, outside = ([each for each in rest if (sector in each.labels) == side] for side in (True, False))
    random = Random(seed)
    random.shuffle(outside)

    def mixed(stories: list[Example]) -> list[Example]:
        return random.sample([*stories, *(outside.pop() for _ in range(9 * len(stories)))], 10 * len(stories))

    surging = min(SURGING, len(inside) * 2 // 3)
    surge, later = mixed(inside[:surging]), mixed(inside[surging:])
    return Scenario(archive, outside[:2000], surge, [each for each in surge if sector in each.labels][:LABELS], later)


def reuters() -> list[Example]:
    return corpora.read("reuters-train") + corpora.read("reuters-test")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-only", action="store_true", help="leave the test split out, as when tuning")
    examples = corpora.read("reuters-train") if parser.parse_args().train_only else reuters()
    for left_in in (False, True):
        f1s = {}
        for sector in SECTORS:
            case = scenario(examples, sector, left_in)
            taught = [replace(each, batch=1) for each in case.feedback]
            model = train(case.archive + taught, Recipe(ner_pipeline="builtin")).model
            f1s[sector] = next(each.f1 for each in corpora.score(model, case.later).sectors if each.sector == sector)
        shown = ", ".join(f"{sector} {f1:.2f}" for sector, f1 in f1s.items())
        print(
            f"Old stories {'left in' if left_in else 'removed'}: mean F1 {mean(f1s.values()):.3f} ({shown})", flush=True
        )


if __name__ == "__main__":
    main()
