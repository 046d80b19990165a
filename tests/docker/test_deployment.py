"""What can be checked of the deployment with no Docker engine and no running systemd."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from daemon.settings import Settings

DOCKER = Path(__file__).parents[2] / "docker"


def run(program: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)


def test_alert_rules_pass_their_unit_tests() -> None:
    for arguments in (("check", "config", "prometheus.yml"), ("test", "rules", "alerts.test.yml")):
        outcome = run("promtool", *arguments[:2], DOCKER / "prometheus" / arguments[2])
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr


def test_the_stack_needs_passwords_of_its_own_and_listens_on_loopback(tmp_path: Path) -> None:
    folder = Path(shutil.copytree(DOCKER, tmp_path / "docker", ignore=shutil.ignore_patterns(".env")))
    command = ("docker-compose", "--file", folder / "compose.yaml", "config", "--format", "json")
    assert "make-passwords" in run(*command).stderr
    for _ in range(2):
        subprocess.run(folder / "make-passwords", check=True)
    services = json.loads(run(*command).stdout)["services"]
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    password, variables = (
        services["postgres"]["environment"]["POSTGRES_PASSWORD"],
        services["sectorwire"]["environment"],
    )
    assert len(password) == 48 and password in variables["SECTORWIRE_DATABASE_URL"]
    Settings(**{name.removeprefix("SECTORWIRE_").lower(): value for name, value in variables.items()})


def test_systemd_accepts_the_unit(tmp_path: Path) -> None:
    unit = tmp_path / "sectorwire.service"
    unit.write_text(
        (DOCKER / "systemd" / unit.name).read_text().replace("/opt/sectorwire/bin/sectorwire", sys.executable)
    )
    outcome = run("systemd-analyze", "verify", unit)
    assert (outcome.returncode, unit.name in outcome.stderr) == (0, False), outcome.stderr
