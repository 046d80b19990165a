"""Times `--help`, `status` and each view of the console in Chromium, with many articles stored.

    python -m benchmarks.console_speed [--articles N] [--sqlite]

The articles are reuters-test's, each with a fresh id and sentence, stored by `sectorwire run --from`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.http_latency import messages, running
from tests.daemon.support import Daemon, Site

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


def load(site: Site, daemon: Daemon, count: int) -> None:
    daemon.process.stdin.writelines(islice(messages("reuters-test"), count))
    daemon.process.stdin.flush()
    daemon.until(lambda: site.rows("SELECT count(*) FROM articles") == [(count,)])
    while site.count("story_batches WHERE position IS NULL"):
        time.sleep(1)


def measure(site: Site, link: str) -> None:
    for command in ("--help", "status"):
        options = {"env": os.environ | site.variables, "cwd": site.folder, "check": True, "capture_output": True}
        timed(f"sectorwire {command}", partial(subprocess.run, [sys.executable, "-m", "daemon", command], **options))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        page.wait_for_selector(".tiles")
        searches = [
            f"articles?{query}" for query in ("sector=earn", "sector=rye", "company=nobody", "headline=nothing")
        ]
        for view in ("overview", "overview?days=365", "articles", *searches, "review", "models", "try", "activity"):
            timed(view, partial(open_view, page, view))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    arguments = parser.parse_args()
    with running(arguments.sqlite) as (site, daemon, address, token):
        load(site, daemon, arguments.articles)
        measure(site, f"{address}/#token={token}")


if __name__ == "__main__":
    main()
