"""The README's commands work as they are written, and the manual is up to date."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from daemon.cli import app
from daemon.demo.sample import generate
from docs.make_reference import pages
from tests.daemon.support import Daemon, Site
from tests.services.process import free_port

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())


FIRST_STEPS, OWN_NEWS, LOOKING, PUBLIC_CORPUS = blocks("README.md", "sh")


@pytest.fixture
def clone(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A folder in which `make` has already installed this environment. It is the working folder."""
    (tmp_path / ".venv").mkdir()
    for name in ("Makefile", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    for name in ("bin", "lib", "pyvenv.cfg"):
        (tmp_path / ".venv" / name).symlink_to(Path(sys.prefix) / name)
    for name in ("installed", "installed-dev"):
        (tmp_path / ".venv" / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("SECTORWIRE_HTTP_PORT", str(free_port()))
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    return tmp_path


def shell(script: str) -> str:
    finished = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def test_the_demo_tells_the_whole_story_and_leaves_the_users_database_alone(clone, monkeypatch) -> None:
    monkeypatch.setenv("ARGS", f"{ROOT}/tests/test_demo.py -p no:cacheprovider")
    monkeypatch.setenv("SECTORWIRE_DATABASE_URL", f"sqlite:///{clone / 'real.db'}")
    output = shell(FIRST_STEPS)
    assert "sectorwire console" in output and " passed" in output
    assert not (clone / "real.db").exists()
    site = Site(clone, f"sqlite:///{clone}/sectorwire-demo/sectorwire-data/sectorwire.db")
    assert site.run("drift", "--json").json()["events"]
    assert site.rows("SELECT actor, outcome FROM rebuilds WHERE model_version = 2") == [("policy", "promoted")]
    before, after = map(float, re.findall(r"Micro-F1 .*?(\d\.\d+)", output))
    assert after > before + 0.03


def test_five_commands_lead_from_a_csv_and_a_topic_to_postgresql(
    clone, kafka, postgres_url, sample, monkeypatch
) -> None:
    with open("labelled.csv", "w", newline="") as file:
        file.write(blocks("README.md", "csv")[0])
        csv.writer(file).writerows(
            (each.id, each.title, each.body, ";".join(each.labels) or "[]") for each in generate(300)
        )
    site, topic = Site(clone, postgres_url), kafka.create_topic(partitions=2)
    site.run("publish", sample.stream, "--bootstrap-servers", kafka.bootstrap_servers, "--topic", topic)
    script = OWN_NEWS.replace("postgresql://USER:PASSWORD@HOST/NAME", f"'{postgres_url}'")
    *steps, last = script.replace("BROKER:9092 --topic news", f"{kafka.bootstrap_servers} --topic {topic}").splitlines()
    assert len(steps) < 5
    shell("\n".join(steps))
    with (clone / "log").open("w") as log, subprocess.Popen(last.split(), stderr=log) as process:
        try:
            Daemon(process, clone / "log").until(lambda: site.count() == 200)
            assert {row[:3] for row in site.classified_labels(sample.stream)} == set(
                site.rows(blocks("README.md", "sql")[0])
            )
            assert re.search(r"(?s)Daemon +running.*Stream articles +200.*latest 5 decode.*/#token=sw_", shell(LOOKING))
            (calls,) = blocks("docs/api.md", "sh")
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            answers = shell(calls.replace("8750", os.environ["SECTORWIRE_HTTP_PORT"]))
            assert '"labelled":1' in answers and '"error"' not in answers
        finally:
            process.terminate()


def test_the_steps_on_a_public_corpus(corpora, clone, monkeypatch) -> None:
    (clone / "reuters21578.tar.gz").symlink_to(corpora / "reuters21578.tar.gz")
    monkeypatch.setenv("SECTORWIRE_NER_PIPELINE", "builtin")  # all that a plain install has
    shell(PUBLIC_CORPUS)
    assert Site(clone, f"sqlite:///{clone}/sectorwire-data/sectorwire.db").count() == 3299


def test_the_reference_is_current() -> None:
    assert [path.name for path, text in pages().items() if path.read_text() != text] == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page: Path) -> None:
    def anchors(path: Path) -> set[str]:
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for name, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
    for words in re.findall(r"`sectorwire ([a-z][^`]*)`", page.read_text()):
        command, rest = get_command(app), words.split()
        while rest and re.fullmatch("[a-z]+", rest[0]) and hasattr(command, "commands"):
            command = command.commands.get(rest.pop(0))
            assert command, words
        flags = {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
        assert set(re.findall(r"--[\w-]+", words)) <= flags, words
