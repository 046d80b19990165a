import re
import subprocess
import sys
import tomllib

from daemon.settings import Settings
from tests.daemon.support import Site
from tests.services.process import HOST, free_port


def states(site: Site, *flags: object) -> dict[str, str]:
    outcome = site.attempt("doctor", "--json", *flags)
    assert outcome.status == (0 if outcome.json()["ok"] else 1)
    return {check["name"]: check["state"] for check in outcome.json()["checks"]}


def test_init_writes_a_private_file_whose_comments_are_the_defaults(site) -> None:
    site.run("init", "--topic", "wire")
    file = site.folder / "sectorwire.toml"
    assert file.stat().st_mode & 0o777 == 0o600
    assert tomllib.loads(file.read_text()) == {"kafka_topic": "wire"}
    assert set(re.findall(r"(?m)^(?:# )?(\w+) =", file.read_text())) == set(Settings.model_fields)
    before = site.settings()
    file.write_text(re.sub(r"(?m)^# (\w+ = .)", r"\1", file.read_text()))
    assert site.settings() == before
    assert "already there" in site.refusal("init")


def test_init_writes_nothing_for_a_bad_flag(site) -> None:
    assert "kafka_topic" in site.refusal("init", "--topic", "two words")
    assert "postgresql://" in site.refusal("init", "--database-url", "mysql://db/news")
    assert not (site.folder / "sectorwire.toml").exists()


def test_config_show_names_sources_and_hides_secrets(site) -> None:
    site.write("sectorwire.toml", 'kafka_sasl_password = "hunter2"\nkafka_topic = "wire"')
    site.configure(database_url="postgresql://ann:hunter2@db/news?password=hunter2", kafka_ssl_key_password="hunter2")
    assert "hunter2" not in site.run("config", "show").out + site.run("config", "show", "--json").out
    shown = site.run("config", "show", "--json", "--changed").json()
    assert shown["kafka_topic"] == {"value": "wire", "source": "sectorwire.toml"}
    assert shown["database_url"] == {"value": "(hidden)", "source": "SECTORWIRE_DATABASE_URL"}
    assert "batch_size" not in shown


def test_doctor_changes_nothing_and_goes_on_past_failures(site) -> None:
    site.configure(kafka_bootstrap_servers=f"{HOST}:{free_port()}", kafka_connect_timeout=0.2, ner_pipeline="absent")
    assert states(site) == {"database": "ok", "model": "failed", "ner": "failed", "broker": "failed"}
    assert list(site.folder.iterdir()) == []


def test_doctor_previews_messages_and_commits_nothing(trained, kafka, sample) -> None:
    trained.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic="absent")
    assert states(trained)["topic"] == "failed"
    trained.configure(kafka_topic=kafka.create_topic(partitions=2))
    assert states(trained)["messages"] == "warning"
    trained.run("publish", sample.stream)
    report = trained.run("doctor", "--json", "--messages", 8).json()
    expected = {
        line["id"]: [each["sector"] for each in line["sectors"]]
        for line in trained.run("classify", sample.stream).lines()
    }
    assert [message["sectors"] == expected[message["id"]] for message in report["messages"]] == [True] * 8
    assert trained.count() == trained.count("kafka_positions") == 0

    trained.configure(field_map='{"title": "heading", "body": "words"}')
    outcome = trained.attempt("doctor")
    assert (outcome.status, outcome.out.count("REJECT not_an_article")) == (1, 5)


def test_help_imports_no_heavy_library() -> None:
    check = "import sys, daemon.cli; print(*{'numpy', 'sqlalchemy', 'pydantic', 'kafka', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""


def test_commands_complete_in_the_shell(site) -> None:
    site.variables |= {"_SECTORWIRE_COMPLETE": "complete_bash", "COMP_WORDS": "sectorwire tok", "COMP_CWORD": "1"}
    assert site.run().out.split() == ["tokens"]
