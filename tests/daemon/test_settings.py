from pathlib import Path

import pytest

from daemon.errors import SettingsError
from daemon.settings import load_settings


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_flags_beat_variables_which_beat_the_file(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("sectorwire.toml").write_text('kafka_topic = "file"\nbatch_size = 1\nhttp_port = 1\n[field_map]\nid = "guid"')
    monkeypatch.setenv("SECTORWIRE_BATCH_SIZE", "2")
    monkeypatch.setenv("SECTORWIRE_HTTP_PORT", "2")
    settings = load_settings(http_port=3, kafka_topic=None)
    assert (settings.kafka_topic, settings.batch_size, settings.http_port) == ("file", 2, 3)
    assert settings.field_map == {"id": "guid"}


def test_defaults_are_local() -> None:
    settings = load_settings()
    assert (settings.resolved_database_url(), settings.http_host) == (
        "sqlite:///sectorwire-data/sectorwire.db",
        "127.0.0.1",
    )


def test_misspelt_setting_names_the_nearest() -> None:
    Path("sectorwire.toml").write_text('kafka_topik = "news"')
    with pytest.raises(SettingsError, match="nearest is 'kafka_topic'"):
        load_settings()


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("HTTP_PORT", "eighty", "SECTORWIRE_HTTP_PORT"),
        ("RECALL_BIAS", "nan", "recall_bias"),
        ("FIELD_MAP", "{", "field_map"),
        ("KAFKA_BOOTSTRAP_SERVERS", "ann:hunter2@broker", "kafka_bootstrap_servers"),
        ("CONFIG", "missing.toml", "missing.toml"),
    ],
)
def test_bad_value_names_its_setting(monkeypatch: pytest.MonkeyPatch, variable: str, value: str, words: str) -> None:
    monkeypatch.setenv(f"SECTORWIRE_{variable}", value)
    with pytest.raises(SettingsError, match=words) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_misspelt_variable_and_table_name_the_nearest(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SECTORWIRE_DATABSE_URL", "postgresql://ann:hunter2@db/news")
    with pytest.raises(SettingsError, match=r"^[^@]*nearest is SECTORWIRE_DATABASE_URL"):
        load_settings()
    Path("sectorwire.toml").write_text('[kafka]\ntopic = "news"')
    with pytest.raises(SettingsError, match="nearest is 'kafka_topic'"):
        load_settings()


def test_variables_that_kubernetes_makes_are_no_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    link = "tcp://10.0.0.1:8750"
    made = {"SERVICE_HOST": "10.0.0.1", "PORT": link, "PORT_8750_TCP_PROTO": "tcp", "METRICS_PORT": link}
    for name, value in made.items():
        monkeypatch.setenv(f"SECTORWIRE_{name}", value)
    assert load_settings().metrics_port is None
