import csv
import io
import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.daemon.support import Site


@pytest.fixture
def other(tmp_path) -> Site:
    (folder := tmp_path / "other").mkdir()
    return Site(folder, f"sqlite:///{folder / 'sectorwire.db'}")


def test_export_gives_the_current_labels_and_no_formula(trained, sample) -> None:
    trained.run("run", "--from", sample.stream)
    trained.run("run", "--from", trained.write("one.jsonl", '{"id": "f", "title": "=1+1 café", "body": ""}'))
    lines = trained.run("export").lines()
    exported = {
        (line["id"], each["sector"], each["score"], line["model_version"]) for line in lines for each in line["sectors"]
    }
    assert (len(lines), exported) == (201, trained.stored_labels())
    assert len(trained.run("export", "--sector", "Mining").lines()) == sum(row[1] == "Mining" for row in exported)
    assert trained.run("export", "--since", "2999-01-01").out == ""
    assert "--since" in trained.refusal("export", "--since", "Tuesday")
    rows = list(csv.DictReader(io.StringIO(trained.run("export", "--format", "csv").out.removeprefix("\ufeff"))))
    assert (len(rows), rows[0]["id"], rows[0]["title"]) == (201, "f", "'=1+1 café")
    assert "has labels" in trained.refusal("import", trained.write("out.jsonl", trained.run("export").out))


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_an_exported_archive_imports_as_the_same_archive(trained, other, kind) -> None:
    other.run("import", other.write(f"archive.{kind}", trained.run("export", "--archive", "--format", kind).out))
    assert other.run("export", "--archive").lines() == trained.run("export", "--archive").lines()


def test_a_model_gives_the_same_labels_in_another_installation(trained, other, sample) -> None:
    file = trained.folder / "model.safetensors"
    trained.run("sectors", "rename", "Banking", "Banks")
    trained.run("models", "export", file)
    assert "new file" in trained.refusal("models", "export", file)
    assert other.run("models", "import", file, "--json").json()["serving"]
    assert other.classified_labels(sample.stream) == trained.classified_labels(sample.stream)
    assert other.run("models", "import", file, "--json").json() == {
        "model_version": 2,
        "serving": False,
        "new_sectors": [],
    }

    data = bytearray(file.read_bytes())
    data[-100] ^= 1
    file.write_bytes(data)
    for bad in (file, sample.train):
        assert "models export" in other.refusal("models", "import", bad)
    assert other.count("models") == 2


def test_status_watch_follows_the_stream_until_interrupted(trained, sample) -> None:
    command = [sys.executable, "-m", "daemon", "status", "--watch", "--json", "--interval", "0.2"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    environment = os.environ | trained.variables
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c) as watcher:
        try:
            reports = map(json.loads, watcher.stdout)
            assert next(reports)["articles"] == 0
            trained.run("run", "--from", sample.stream)
            assert any(report["articles"] == 200 for report in reports)
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(60) == 0
        finally:
            watcher.kill()
