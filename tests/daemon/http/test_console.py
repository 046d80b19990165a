"""The console in a real browser, served by `sectorwire console`."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from daemon.demo.sample import generate, write_articles
from daemon.feeds.article import Article
from tests.daemon.support import PATIENCE_SECONDS
from tests.services.process import HOST

MARKUP = "<script>document.title='taken'</script><img src=x onerror=alert(1)>"

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, trained) -> Iterator[Page]:
    """Signed in as an operator. A script error, or a request to another host, fails the test."""
    # The decoder strips real tags, and turns these entities into the text of some.
    escaped = MARKUP.replace("<", "&lt;").replace(">", "&gt;")
    stream = [
        *generate(200, seed=1),
        Article("markup", f"<b>{escaped}</b>", f"<p>{escaped} mortgage lending</p>", source=MARKUP),
    ]
    trained.run("run", "--from", write_articles(trained.folder / "stream.jsonl", stream, labelled=False))
    command, environment = [sys.executable, "-m", "daemon", "console"], os.environ | trained.variables
    stranger = socket.create_server((HOST, 0))  # it has the console's port, so the link must lead elsewhere
    environment["SECTORWIRE_HTTP_PORT"] = str(stranger.getsockname()[1])
    with (
        stranger,
        subprocess.Popen(command, env=environment, cwd=trained.folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            link, faults = server.stdout.readline().strip(), []
            with browser.new_page() as page:
                page.set_default_timeout(PATIENCE_SECONDS * 1000)
                page.on("pageerror", lambda error: faults.append(error))
                page.on("request", lambda sent: sent.url.startswith(link.partition("#")[0]) or faults.append(sent.url))
                page.on("dialog", lambda dialog: dialog.accept())
                page.goto(link)
                expect(page.get_by_role("heading", name="Sector mix")).to_be_visible()
                assert "token" not in page.url
                yield page
            assert faults == []
        finally:
            server.terminate()
    assert server.returncode == 0


def go(page: Page, view: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def test_an_operator_labels_by_keyboard_retrains_and_rolls_back(page, trained) -> None:
    def press(*keys: str, done: int) -> None:
        for key in keys:
            page.keyboard.press(key)
        expect(page.get_by_text(f"{done} done,")).to_be_visible()

    go(page, "Review")
    press(done=0)
    ids = [row[0] for row in trained.rows("SELECT article_id FROM review_picks ORDER BY place")]
    for place, choice in enumerate(page.locator(".choice").all(), 1):
        if choice.get_attribute("aria-pressed") == "true":
            page.keyboard.press(str(place))
    press("/", *"mining", "Enter", "Enter", done=1)
    press("n", done=2)
    press("s", done=3)
    assert trained.rows("SELECT article_id FROM true_labels WHERE article_id LIKE 'sample-1-%' ORDER BY id") == [
        (ids[0],),
        (ids[1],),
    ]
    assert trained.rows("SELECT article_id, sector FROM article_labels WHERE origin = 'person'") == [(ids[0], "Mining")]

    go(page, "Models")
    page.get_by_role("button", name="Retrain").click()
    serving = page.get_by_role("row").filter(has=page.get_by_text("serving", exact=True))
    expect(serving).to_contain_text("Model 2")
    page.get_by_role("button", name="Roll back").click()
    expect(serving).to_contain_text("Model 1")
    assert trained.run("status", "--json").json()["model_version"] == 1
    go(page, "Activity")
    expect(page.get_by_role("row").filter(has_text="roll back model")).to_contain_text("-console-")
    go(page, "Overview")
    expect(page.get_by_text("A rollback stops automatic promotions")).to_be_visible()
    expect(page.locator(".mark.swap")).to_have_count(2)


def test_markup_stays_text_and_an_editor_cannot_change_models(page, trained) -> None:
    go(page, "Articles")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(".headline").first).to_have_text(MARKUP)
    assert page.locator("main script, main img").count() == 0
    page.get_by_placeholder("Sector", exact=True).fill("Airlines")
    page.keyboard.press("Enter")
    expect(page.locator(".article").filter(has_not_text="Airlines")).to_have_count(0)
    expect(page.locator(".reason").filter(has_text="Airlines")).to_contain_text("chosen")

    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill("sw_wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The token is unknown")).to_be_visible()
    page.get_by_label("Token").fill(trained.run("tokens", "create", "ana", "--role", "editor").out)
    page.keyboard.press("Enter")
    go(page, "Models")
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()
    go(page, "Try a text")
    page.get_by_label("Headline").fill("Bank raises savings rates as mortgage lending and customer deposits grow")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator(".reason").first).to_contain_text("Banking")
