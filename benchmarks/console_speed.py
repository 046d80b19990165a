"""Times `--help`, `status` and each view of the console in Chromium, with many articles stored.

    python -m benchmarks.console_speed TRAIN_FILE TEXT_FILE [--articles N] [--sqlite]

The articles are TEXT_FILE's, each with a fresh id and sentence, stored by `sectorwire run --from`.
"""

import argparse
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.http_latency import installation, serving
from benchmarks.kafka_to_postgres import COMMAND, messages

ROUNDS = 5


def timed(title: str, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{title:<40} median {median(seconds):.2f} s, slowest {max(seconds):.2f} s", flush=True)


def open_view(page: Page, view: str) -> None:
    """From the change of address until the view is drawn with all of its data."""
    page.evaluate(
        """view => new Promise(done => {
            const main = document.querySelector("main");
            new MutationObserver(() => requestAnimationFrame(done)).observe(main, {childList: true});
            history.replaceState(null, "", "#" + view);
            dispatchEvent(new HashChangeEvent("hashchange"));
        })""",
        view,
    )
    if failures := page.locator(".notice.bad").all_inner_texts():
        raise SystemExit(failures)


def load(environment: dict[str, str], texts: Path, count: int) -> None:
    environment["SECTORWIRE_REBUILD_AUTOMATICALLY"] = "false"
    with subprocess.Popen([*COMMAND, "run", "--from", "-"], env=environment, stdin=subprocess.PIPE) as loader:
        loader.stdin.writelines(line + b"\n" for line in islice(messages(texts), count))


def measure(environment: dict[str, str]) -> None:
    run = partial(subprocess.run, env=environment, check=True, capture_output=True, text=True)
    print(run([*COMMAND, "status"]).stdout)
    for command in ("--help", "status"):
        timed(f"sectorwire {command}", partial(run, [*COMMAND, command]))
    with serving(environment, "serve") as (_, made), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(made["link"])
        page.wait_for_selector(".tiles")
        open_view(page, "articles")
        sector = page.locator("#sectors option").last.get_attribute("value")
        searches = [
            f"articles?sector={sector}",
            "articles?company=no such company",
            "articles?headline=no such words",
        ]
        for view in ("overview", "overview?days=365", "articles", *searches, "review", "models", "try", "activity"):
            timed(view, partial(open_view, page, view))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path, help="labelled articles to train on")
    parser.add_argument("texts", type=Path, help="articles to make the stream from")
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    arguments = parser.parse_args()
    with installation(arguments.train, arguments.sqlite) as environment:
        load(environment, arguments.texts, arguments.articles)
        measure(environment)


if __name__ == "__main__":
    main()
